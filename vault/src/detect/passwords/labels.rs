//! The words that say that a secret follows.

use crate::detect::digits::is_code_label;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, Token, before, ends_in};

/// Words before "key" that make it a secret.
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "license",
    "licence",
    "product",
    "encryption",
    "signing",
    "auth",
    "master",
    "recovery",
    "account",
    "app",
];
/// Those that make it a network's password.
const NETWORKS: &[&str] = &[
    "wifi",
    "fi",
    "wlan",
    "wireless",
    "network",
    "wpa",
    "wpa2",
    "wep",
    "shared",
    "preshared",
];
/// How a name in code or config ends when it holds a secret.
const NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "sharedkey",
];
const USERS: &[&str] = &["username", "user", "login"];
/// In tokens, from "security question" to its answer.
const LONGEST_QUESTION: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// Its value may be any word at all.
    Password,
    /// Its value is long or odd.
    Key,
}

pub(super) fn at(text: &Text, index: usize) -> Option<Label> {
    let is_a_label = if text.has(index, Class::SECRET_CUE | Class::CODE_CUE) {
        true
    } else if text.has(index, Class::SECRET_HINT) {
        return qualified(text, index);
    } else {
        may_be_a_name(text.at(index)) && {
            let word = text.word(index);
            NAME_ENDINGS.iter().any(|it| ends_in(word, it))
        }
    };
    is_a_label.then(|| {
        let word = text.word(index);
        let is_a_password = word.to_ascii_lowercase().contains("pass")
            || ends_in(word, "sharedkey")
            || text.is(index, &["pw", "pwd"])
            || text.is_foreign(index, Class::SECRET_CUE);
        if is_a_password {
            Label::Password
        } else {
            Label::Key
        }
    })
}

#[inline(always)]
pub(super) fn may_be_one(token: &Token) -> bool {
    token
        .class
        .has(Class::SECRET_CUE | Class::CODE_CUE | Class::SECRET_HINT)
        | may_be_a_name(token)
}

fn may_be_a_name(token: &Token) -> bool {
    (token.len() > 7) & !token.class.has(Class::ORDINARY)
}

/// A word that is a label only by what stands beside it.
fn qualified(text: &Text, index: usize) -> Option<Label> {
    let in_name = text.joins(before(index, 1), "_-");
    let previous = before(index, 1 + usize::from(in_name));
    let follows = |words| text.is(previous, words);
    let is_asked = || {
        let is_secret =
            |at| text.is(at, &["question"]) && text.is(before(at, 1), &["security", "secret"]);
        (index.saturating_sub(LONGEST_QUESTION)..index).any(is_secret)
    };
    let is_a_password = match text.word(index).to_ascii_lowercase().as_str() {
        "basic" => {
            return text
                .is(before(index, 2), &["authorization"])
                .then_some(Label::Key);
        }
        "code" => {
            let is_vague = text.is(
                before(index, 1),
                &["the", "this", "my", "your", "in", "use"],
            );
            return (is_code_label(text, index) && !is_vague).then_some(Label::Key);
        }
        "key"
            if follows(NETWORKS)
                || follows(&["security"]) && text.is(before(previous, 1), NETWORKS) =>
        {
            true
        }
        "key" => {
            return (follows(KEY_KINDS) || in_name && text.word(index) == "KEY")
                .then_some(Label::Key);
        }
        "pass" if text.word(index) == "PASS" => in_name || is_in_a_session(text, index),
        "pass" => {
            text.is_mark(index + 1, ":=") && text.at(index + 2).shape == Shape::Mixed
                || follows_a_user(text, index)
        }
        "answer" => follows(&["security", "secret"]) || text.is_mark(index + 1, ":") && is_asked(),
        "word" => follows(&["memorable", "secret"]),
        // SQL's.
        "identified" => {
            text.is(index + 1, &["by"])
                && (text.is_mark(index + 2, "'\"") || text.is(before(index, 2), &["user"]))
                && (text.at(index).shape == Shape::Upper || text.is_mark(before(index, 1), "'"))
        }
        "hint" => follows(&["password"]),
        // In a list of ciphers, `!PSK:` is one of them.
        _ => {
            (text.is_mark(index + 1, ":=") || text.joins(before(index, 1), "."))
                && !text.is_mark(before(index, 1), "!+:")
        }
    };
    is_a_password.then_some(Label::Password)
}

/// `username akim and password…`, where the user is no plain word.
pub(super) fn follows_a_user(text: &Text, label: usize) -> bool {
    let user = before(
        label,
        1 + usize::from(text.is(before(label, 1), &["and", ",", "/"])),
    );
    let mut start = user;
    while text.joins(before(start, 1), "._-@") {
        start -= 2;
    }
    let lead = before(
        start,
        1 + usize::from(text.is(before(start, 1), &[":", "is"])),
    );
    text.is(lead, USERS)
        && text.at(user).is_alphanumeric()
        && (start < user || !text.is_plain_word(user))
}

/// `machine example.org login akim password sunflower`, on one line or on three.
pub(super) fn is_in_netrc(text: &Text, label: usize) -> bool {
    let near = || label.saturating_sub(32)..label;
    let names_a_host = |at: usize| {
        text.word(at) == "machine" && text.at(at).gap >= Gap::Line && text.joins(at + 2, ".-")
    };
    near().any(names_a_host) && near().any(|at| text.word(at) == "login")
}

/// FTP's and POP's `USER akim`, and then `PASS sunflower`. A test's report has no user before it.
pub(super) fn is_in_a_session(text: &Text, label: usize) -> bool {
    let mut near = label.saturating_sub(32)..label;
    text.word(label) == "PASS"
        && text.at(label + 1).gap == Gap::Space
        && near.any(|at| {
            text.word(at) == "USER"
                && text.at(at + 1).gap == Gap::Space
                && text.at(at + 1).shape != Shape::Upper
        })
}
