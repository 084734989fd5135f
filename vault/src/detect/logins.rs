//! User names that their place gives away: a home folder, a prompt, a listing, a command, a profile's address.

use std::ops::Range;

use super::handles::{is_somebody, whole};
use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Text, before};

/// What follows the at sign of a package or a branch.
const RELEASES: &[&str] = &[
    "latest", "next", "main", "master", "stable", "beta", "nightly", "canary",
];
/// What stands before the slash that a profile's name follows.
const PROFILES: &[&str] = &[
    "facebook.com",
    "instagram.com",
    "linkedin.com/in",
    "reddit.com/u",
    "reddit.com/user",
    "t.me",
    "twitter.com",
    "x.com",
    "bsky.app/profile",
    "paypal.me",
    "venmo.com/u",
];
/// Those whose `-u` names a user.
const PROGRAMS: &[&str] = &["curl", "mariadb", "mysql", "mysqldump", "psql", "sudo"];
/// Apple names a device after its owner: `Anas-MacBook-Air`.
const DEVICES: &[&str] = &["macbook", "mbp", "imac", "mac", "iphone", "ipad", "air"];
/// In tokens: a prompt's host and folder, or a command up to a flag.
const REACH: usize = 24;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for tokens in text.keyword("machine").filter_map(|at| in_netrc(text, at)) {
        scan.push(Finding::new(text.bytes(tokens), Kind::Person, Rank::Guess));
    }
    if !(text.has_any_mark("@/\\$=-") || text.has_lines && text.as_str().contains("Host")) {
        return;
    }
    for index in text.those(|it| it.is_mark("@/\\$(-") | it.starts_line()) {
        let token = text.at(index);
        let mut kind = Kind::Person;
        let found = match token.shape {
            Shape::Mark(b'@') if text.joins(index, "@") => {
                kind = Kind::Email;
                on_host(text, index)
            }
            Shape::Mark(b'/' | b'\\') => in_path(text, index),
            Shape::Mark(b'$') => in_prompt(text, index),
            Shape::Mark(b'(') => after_number(text, index),
            Shape::Mark(b'-') if text.glued(index + 1) => (in_device(text, index)
                .or_else(|| after_flag(text, index + 1)))
            .or_else(|| in_listing(text, index)),
            Shape::Title if token.gap >= Gap::Line => in_ssh_settings(text, index),
            _ => None,
        };
        if let Some(tokens) = found.filter(|it| it.clone().all(|at| scan.is_free(at))) {
            scan.push(Finding::new(text.bytes(tokens), kind, Rank::Guess));
        }
    }
}

fn user_at(text: &Text, index: usize) -> Option<Range<usize>> {
    let tokens = text
        .at(index)
        .is_alphanumeric()
        .then(|| whole(text, index))?;
    is_somebody(text, &tokens).then_some(tokens)
}

/// The tokens before `index` on its line, nearest first.
fn earlier<'t>(text: &'t Text, index: usize) -> impl Iterator<Item = usize> + 't {
    let near = (index.saturating_sub(REACH)..index).rev();
    near.take_while(|at| text.at(at + 1).gap < Gap::Line)
}

/// `/Users/akim`, `C:\Users\akim`, `linkedin.com/in/akim`.
fn in_path(text: &Text, slash: usize) -> Option<Range<usize>> {
    let folder = before(slash, 1);
    let is_home =
        ["Users", "home"].contains(&text.word(folder)) && text.is_mark(before(folder, 1), "/\\");
    let is_a_profile = || {
        let sites = [3, 5].map(|back| text.written(before(slash, back)..slash));
        sites.iter().any(|it| PROFILES.contains(it))
    };
    let start = slash + 1 + usize::from(text.is_mark(slash + 1, "\\"));
    (text.glued(start) && (is_home || is_a_profile())).then(|| user_at(text, start))?
}

/// `akim@laptop`, as prompts and logins have it.
fn on_host(text: &Text, at: usize) -> Option<Range<usize>> {
    let (user, host) = (whole(text, at - 1), whole(text, at + 1));
    let is_host = text.at(host.start).len() > 2
        && text.word(host.start).starts_with(char::is_alphabetic)
        && !text.is(host.start, RELEASES)
        && !text.word(host.start).starts_with("sha");
    let is_user = text.word(user.start).starts_with(char::is_lowercase)
        && !text.is_mark(before(user.start, 1), "/")
        && !text.has(user.start, Class::PRODUCT);
    (is_host && is_user && is_somebody(text, &user)).then_some(user.start..host.end)
}

/// `laptop:Documents akim$`, which is bash's on a Mac.
fn in_prompt(text: &Text, dollar: usize) -> Option<Range<usize>> {
    let ends = text.glued(dollar) && !text.glued(dollar + 1);
    let user = ends.then(|| user_at(text, before(dollar, 1)))??;
    let has_host = |at: usize| text.is_mark(at, ":") && text.glued(at) && text.glued(at + 1);
    (text.at(user.start).gap == Gap::Space && earlier(text, user.start).any(has_host))
        .then_some(user)
}

/// `uid=501(akim)`.
fn after_number(text: &Text, bracket: usize) -> Option<Range<usize>> {
    let is_an_id = text.is(before(bracket, 3), &["uid"]) && text.at(before(bracket, 1)).is_digits();
    is_an_id.then(|| user_at(text, bracket + 1))?
}

fn in_device(text: &Text, dash: usize) -> Option<Range<usize>> {
    let owner = before(dash, 1);
    let is_named = text.joins(dash, "-")
        && text.is(dash + 1, DEVICES)
        && text.at(owner).shape == Shape::Title
        && text.word(owner).ends_with('s')
        && !text.has(owner, Class::PRODUCT);
    is_named.then_some(owner..dash)
}

/// `mysql -u akim`.
fn after_flag(text: &Text, flag: usize) -> Option<Range<usize>> {
    let is_named = text.is(flag, &["u", "user", "username"])
        && text.at(flag + 1).gap == Gap::Space
        && earlier(text, flag).any(|at| text.is(at, PROGRAMS));
    is_named.then(|| user_at(text, flag + 1))?
}

/// `drwxr-xr-x@ 5 akim staff`, from any dash in it.
fn in_listing(text: &Text, dash: usize) -> Option<Range<usize>> {
    const MODE: usize = "drwxr-xr-x".len();
    if !text.word(dash + 1).starts_with(['-', 'r', 'w', 'x']) {
        return None;
    }
    let start = (dash.saturating_sub(MODE)..=dash)
        .rev()
        .find(|at| !text.glued(*at))?;
    let links = (dash + 1..=dash + MODE + 1).find(|at| !text.glued(*at))?;
    let mode = text.written(start..links).trim_end_matches(['@', '+', '.']);
    let is_a_mode = mode.len() == MODE && mode.bytes().all(|it| b"-dlrwxsStT".contains(&it));
    let is_a_row = is_a_mode && text.at(links).is_digits() && text.at(links + 1).gap < Gap::Line;
    is_a_row.then(|| user_at(text, links + 1))?
}

/// `machine example.com login akim`, on one line or several.
fn in_netrc(text: &Text, key: usize) -> Option<Range<usize>> {
    let login = (key + 2..key + REACH)
        .find(|at| !text.glued(*at))
        .filter(|it| text.is(*it, &["login"]))?;
    let user = user_at(text, login + 1)?;
    (!text.glued(user.end)).then_some(user)
}

/// `User akim`, on a line of its own.
fn in_ssh_settings(text: &Text, key: usize) -> Option<Range<usize>> {
    let is_set = text.is(key, &["user"]) && text.at(key + 1).gap < Gap::Line;
    let user = (is_set
        && text
            .word(key + 1)
            .starts_with(|it: char| it.is_ascii_lowercase()))
    .then(|| user_at(text, key + 1))??;
    let has_host = (key.saturating_sub(2 * REACH)..key).any(|at| text.word(at).starts_with("Host"));
    (has_host && text.at(user.end).gap >= Gap::Line).then_some(user)
}
