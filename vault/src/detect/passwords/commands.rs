//! Passwords that a command takes as an argument.

use std::ops::Range;

use super::MAX_VALUE_BYTES;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before, slice};

/// Where the password stands.
#[derive(Clone, Copy)]
enum Stands {
    /// `-psunflower`.
    OnTheFlag,
    /// So many arguments after the flag.
    After(usize),
    /// After this mark, in `-u akim:sunflower` or `-U akim%sunflower`.
    AfterTheUser(char),
    /// `-passin pass:sunflower`. OpenSSL's other sources are files and variables.
    AfterItsSource,
}

/// Programs, their flag, and its password.
const FLAGS: &[(&[&str], &[&str], Stands)] = &[
    (&["curl"], &["u", "user"], Stands::AfterTheUser(':')),
    (
        &["mysql", "mysqldump", "mariadb", "7z", "7za", "7zz", "unrar"],
        &["p"],
        Stands::OnTheFlag,
    ),
    (
        &["sshpass", "mongosh", "login", "keychain"],
        &["p"],
        Stands::After(1),
    ),
    (&["zip", "unzip", "security"], &["P"], Stands::After(1)),
    (&["keygen"], &["N", "P"], Stands::After(1)),
    (
        &["keytool", "jarsigner"],
        &["storepass", "keypass", "srcstorepass", "deststorepass"],
        Stands::After(1),
    ),
    (&["lftp"], &["u"], Stands::AfterTheUser(',')),
    (&["dscl"], &["passwd"], Stands::After(2)),
    (&["security", "ldapsearch"], &["w"], Stands::After(1)),
    (&["redis"], &["a"], Stands::After(1)),
    (&["openssl"], &["k"], Stands::After(1)),
    (
        &["openssl"],
        &["pass", "passin", "passout", "password"],
        Stands::AfterItsSource,
    ),
    (&["smbclient"], &["U"], Stands::AfterTheUser('%')),
    (&["htpasswd"], &["b", "bc", "cb", "bB"], Stands::After(3)),
    (&["networksetup"], &["setairportnetwork"], Stands::After(3)),
];
/// In tokens, from the program to its flag.
const REACH: usize = 32;
/// In bytes, where the program is unknown.
const SHORTEST_UNLISTED: usize = 5;

/// The password that goes with the flag at `flag`, which is the token after a dash.
pub(super) fn after_flag(text: &Text, flag: usize) -> Option<Range<usize>> {
    let dash = before(flag, 1);
    if !text.is_mark(dash, "-")
        || !text.glued(flag)
        || text.joins(dash, "-")
        || text.is_mark(before(dash, 1), "\\") && text.glued(dash)
    {
        return None;
    }
    let word = text.word(flag);
    if word == "S" && text.is(before(dash, 1), &["sudo"]) {
        return piped_into(text, dash - 1);
    }
    let is_short = !text.is_mark(before(dash, 1), "-");
    let earlier = (dash.saturating_sub(REACH)..dash).rev();
    let command =
        earlier.take_while(|at| text.at(at + 1).gap < Gap::Line && !text.is_mark(*at, "|;&"));
    let listed = FLAGS.iter().find(|(programs, flags, stands)| {
        let is_its = match stands {
            Stands::OnTheFlag => is_short && flags.iter().any(|it| word.starts_with(it)),
            _ => flags.contains(&word),
        };
        is_its
            && command
                .clone()
                .any(|at| text.is(at, programs) && !text.joins(before(at, 1), "."))
    });
    let end = text.at(flag).range().end;
    let Some(&(.., stands)) = listed else {
        return (is_short && text.is(flag, &["p"])).then(|| beside_a_user(text, flag))?;
    };
    let value = match stands {
        Stands::OnTheFlag => argument(text, end + 1 - word.len())?,
        Stands::After(count) => {
            (0..count).try_fold(end..end, |last, _| next_argument(text, last.end))?
        }
        Stands::AfterTheUser(mark) => {
            let login = next_argument(text, end)?;
            login.start + slice(text.as_str(), login.clone()).find(mark)? + 1..login.end
        }
        Stands::AfterItsSource => {
            let source = next_argument(text, end)?;
            let password = slice(text.as_str(), source.clone()).strip_prefix("pass:")?;
            source.end - password.len()..source.end
        }
    };
    given(text, value)
}

/// In any program, the `-p` that a `-u` stands beside, unless it gives a port, a process or a path.
fn beside_a_user(text: &Text, flag: usize) -> Option<Range<usize>> {
    /// Their `-p` takes a priority or a property, or asks for the password.
    const OTHERS: &[&str] = &["journalctl", "systemctl", "mysql", "mysqldump", "mariadb"];
    let is_inside = |at: &usize| text.at(at + 1).gap < Gap::Line && !text.is_mark(*at, "|;&");
    let earlier = (flag.saturating_sub(REACH)..flag)
        .rev()
        .take_while(is_inside);
    let later = (flag..flag + REACH).take_while(is_inside);
    let is_the_user = |at: usize| {
        let is_a_flag = text.is_mark(before(at, 1), "-") && !text.glued(at - 1) && text.glued(at);
        // In `sudo -u ana mkdir -p`, the two are different programs'.
        is_a_flag
            && !text.is(before(at, 2), &["sudo"])
            && text.is(at, &["u"])
            && text.at(at + 1).gap == Gap::Space
            && !text.is_mark(at + 1, "-")
    };
    let is_another = |at: usize| text.is(at, OTHERS);
    if !earlier.clone().chain(later).any(is_the_user)
        || earlier.clone().any(is_another)
        || text.glued(flag + 1)
    {
        return None;
    }
    let value = given(text, next_argument(text, text.at(flag).range().end)?)?;
    let written = slice(text.as_str(), value.clone());
    let is_a_word = written.len() >= SHORTEST_UNLISTED && written.contains(char::is_alphabetic);
    (is_a_word && !written.contains(['/', ':', '='])).then_some(value)
}

/// The argument, unless it is a variable, a stand-in or the next flag.
fn given(text: &Text, value: Range<usize>) -> Option<Range<usize>> {
    let is_named = slice(text.as_str(), value.clone()).starts_with(['$', '<', '-']);
    (!value.is_empty() && !is_named).then_some(value)
}

/// The password of a command that takes it by its place, with no flag. `word` is a word of the command.
pub(super) fn by_place(text: &Text, word: usize) -> Option<Range<usize>> {
    let skip = |count: usize| {
        let end = text.at(word).range().end;
        (0..count).try_fold(end..end, |last, _| next_argument(text, last.end))
    };
    let value = match text.word(word) {
        "chpasswd" => {
            let login = piped_into(
                text,
                word - usize::from(text.is(before(word, 1), &["sudo"])),
            )?;
            login.start + slice(text.as_str(), login.clone()).find(':')? + 1..login.end
        }
        "passphrase" if text.written(word.checked_sub(2)?..word) == "wpa_" => skip(2)?,
        "SecureString"
            if text.is_mark(word + 1, "\"'") && text.is(before(word, 2), &["convertto"]) =>
        {
            skip(1)?
        }
        _ => return None,
    };
    given(text, value)
}

/// What is echoed into the program at `program`: `echo sunflower | sudo -S`.
fn piped_into(text: &Text, program: usize) -> Option<Range<usize>> {
    let pipe = Some(before(program, 1)).filter(|it| text.is_mark(*it, "|"))?;
    let earlier = (pipe.saturating_sub(REACH)..pipe).rev();
    let mut line = earlier.take_while(|at| text.at(at + 1).gap < Gap::Line);
    let echo = line.find(|at| text.is(*at, &["echo", "printf"]))?;
    let value = next_argument(text, text.at(echo).range().end)?;
    let is_a_format = slice(text.as_str(), value.clone()).starts_with('%');
    given(
        text,
        value.start..value.end.min(text.at(pipe).range().start),
    )
    .filter(|_| !is_a_format)
}

/// Whether `label` ends a flag of any program, and its argument is at `start`: `--db-password sunflower`.
pub(super) fn is_an_argument(text: &Text, label: usize, start: usize) -> bool {
    const OF_A_MANUAL: &[&str] = &[
        "option",
        "options",
        "flag",
        "flags",
        "argument",
        "parameter",
        "switch",
        "arg",
        "pass",
        "pwd",
        "str",
    ];
    let first = (label.saturating_sub(REACH)..=label).rfind(|at| !text.glued(*at));
    // "--password requires a value".
    let is_prose = text.is_plain_word(start)
        && (text.is(start + 1, &["the", "a", "an"]) || text.word(start).ends_with("ly"));
    // Help has `--password PASSWORD`, or sets its remark further off.
    first.is_some_and(|at| text.is_mark(at, "-"))
        && start == label + 1
        && text.at(start).range().start == text.at(label).range().end + 1
        && text.at(start).is_alphanumeric()
        && text.at(start).shape != Shape::Upper
        && !text.is(start, OF_A_MANUAL)
        && !is_prose
}

/// Whether the line is a command that ends in this label and its value: `defaults write app password sunflower`.
pub(super) fn is_set_by_one(text: &Text, label: usize, start: usize) -> bool {
    const VERBS: &[&str] = &["set", "setenv", "setx", "write", "config", "modify"];
    let mut near = (label.saturating_sub(REACH)..label).rev();
    let Some(first) = near.find(|at| text.at(*at).gap >= Gap::Line) else {
        return false;
    };
    let is_apart = |at: &usize| !text.glued(*at) && !text.glued(at + 1);
    let mut words = (first..label).filter(is_apart);
    let end = (start + 1..start + REACH).find(|at| !text.glued(*at));
    // A sentence has small words, and no name such as `wifi-sec.psk` or `org.example.app`.
    let is_a_command = (first..label).any(|at| text.joins(at, "._"))
        && !words.clone().any(|at| text.has(at, Class::FUNCTION));
    is_a_command
        && words.any(|at| VERBS.contains(&text.word(at)))
        && start == label + 1
        && text.at(start).is_alphanumeric()
        && end.is_some_and(|end| text.at(end).gap >= Gap::Line)
}

/// The argument after the one that ends at the byte `end`, or at its closing quote.
fn next_argument(text: &Text, end: usize) -> Option<Range<usize>> {
    let rest = text.as_str().get(end..)?;
    let gap = rest.strip_prefix(['"', '\'', '=']).unwrap_or(rest);
    argument(
        text,
        end + rest.len() - gap.trim_start_matches([' ', '\t']).len(),
    )
}

/// The argument at the byte `start`, without its quotes.
fn argument(text: &Text, start: usize) -> Option<Range<usize>> {
    let all = text.as_str();
    let rest = slice(all, start..all.floor_char_boundary(start + MAX_VALUE_BYTES));
    let rest = rest.lines().next()?;
    let quote = rest.chars().next().filter(|it| "\"'".contains(*it));
    let length = match quote {
        Some(quote) => rest.split(quote).nth(1)?.len(),
        None => (rest.split(char::is_whitespace).next()?)
            .trim_end_matches(['"', '\'', '`', ';'])
            .len(),
    };
    let start = start + usize::from(quote.is_some());
    Some(start..start + length)
}
