//! Passwords that only their place in a record shows: PostgreSQL's `.pgpass`, a hash in `shadow` or
//! `.htpasswd`, the text of a Wi-Fi network's QR code, and a call that signs in.

use std::ops::Range;

use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Text, before, slice};

/// In bytes. No record is longer.
const LONGEST: usize = 512;
/// Even MD5's has 22 letters, after its salt.
const SHORTEST_HASH: usize = 22;
const SHORTEST_PASSWORD: usize = 5;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    if !text.has_any_mark(":$") {
        return;
    }
    for index in text.those(|it| it.is_mark("$") | it.class.has(Class::KEYWORD) | it.starts_line())
    {
        let token = text.at(index);
        let opens_a_hash = text.is_mark(index, "$")
            && text.at(index + 1).is_alphanumeric()
            && !text.joins(index, "$");
        let reader: fn(&str) -> Option<Range<usize>> = if opens_a_hash {
            in_hash
        } else if text.is(index, &["wifi"]) {
            in_network
        } else if token.starts_line() && text.has_any_mark(":") {
            in_pgpass
        } else {
            continue;
        };
        let start = token.range().start;
        if let Some(found) = reader(line_from(text, start)).filter(|_| scan.is_free(index)) {
            let bytes = start + found.start..start + found.end;
            scan.push(Finding::new(bytes, Kind::Secret, Rank::Form));
        }
    }
}

fn line_from<'t>(text: &'t Text, start: usize) -> &'t str {
    let all = text.as_str();
    let near = slice(all, start..all.floor_char_boundary(start + LONGEST));
    near.lines().next().unwrap_or_default()
}

/// `$6$salt$hash`, as `crypt` writes it. A weak password can be worked out from one.
fn in_hash(line: &str) -> Option<Range<usize>> {
    let is_inside = |it: &u8| it.is_ascii_alphanumeric() || b"$./+=,-".contains(it);
    let hash = slice(line, 0..line.bytes().take_while(is_inside).count());
    let mut fields = hash.strip_prefix('$')?.split('$');
    let (scheme, last) = (fields.next()?, fields.next_back()?);
    let is_a_scheme = scheme.starts_with(|it: char| it.is_ascii_digit()) && scheme.len() <= 2
        || ["y", "gy", "apr1", "sha1", "scrypt"].contains(&scheme)
        || scheme.starts_with("argon2")
        || scheme.starts_with("pbkdf2");
    (is_a_scheme && fields.next().is_some() && last.len() >= SHORTEST_HASH).then_some(0..hash.len())
}

/// `WIFI:T:WPA;S:Home;P:sunflower;;`, where a backslash makes a semicolon part of the password.
fn in_network(line: &str) -> Option<Range<usize>> {
    line.strip_prefix("WIFI:")?;
    let start = line.find(";P:").or_else(|| line.find(":P:"))? + ";P:".len();
    let mut is_escaped = false;
    let is_inside = |it: &u8| {
        let goes_on = is_escaped || *it != b';';
        is_escaped = !is_escaped && *it == b'\\';
        goes_on
    };
    let length = line.bytes().skip(start).take_while(is_inside).count();
    (length > 0).then_some(start..start + length)
}

/// `host:5432:database:user:password`. A search's `file:12:…` has a slash or spaces, and a time only digits.
fn in_pgpass(line: &str) -> Option<Range<usize>> {
    let line = line.trim_end();
    let is_a_name = |field: &str| {
        let is_inside = |it: u8| it.is_ascii_alphanumeric() || b"._-@".contains(&it);
        field == "*" || !field.is_empty() && field.bytes().all(is_inside)
    };
    let is_a_word =
        |field: &str| is_a_name(field) && !field.bytes().all(|it| it.is_ascii_hexdigit());
    let mut fields = line.splitn(5, ':');
    fields.next().filter(|host| is_a_name(host))?;
    (fields.next()).filter(|port| *port == "*" || port.parse().is_ok_and(|it: u16| it >= 1024))?;
    fields.next().filter(|database| is_a_word(database))?;
    fields.next().filter(|user| is_a_word(user))?;
    let password = fields.next().filter(|it| !it.is_empty() && *it != "*")?;
    (!password.contains(' ')).then_some(line.len() - password.len()..line.len())
}

/// What follows a user in a call that signs in: `login("akim", "sunflower")`, `auth=("akim", "sunflower")`.
pub(super) fn find_in_calls(scan: &mut Scan) {
    const CALLS: [&str; 5] = ["login", "auth", "authenticate", "credential", "credentials"];
    let text = scan.text;
    for open in text.those(|it| it.is_mark("(")) {
        let name = before(open, 1 + usize::from(text.is_mark(before(open, 1), "=")));
        if !text.is_mark(open + 1, "\"'") {
            continue;
        }
        let name = text.word(name).to_ascii_lowercase();
        let arguments = line_from(text, text.at(open).range().end);
        if let Some(found) =
            second_string(arguments).filter(|_| CALLS.iter().any(|it| name.ends_with(it)))
        {
            let start = text.at(open).range().end;
            scan.push(Finding::new(
                start + found.start..start + found.end,
                Kind::Secret,
                Rank::Form,
            ));
        }
    }
}

/// The second of just two, unless it only says what goes there.
fn second_string(arguments: &str) -> Option<Range<usize>> {
    let quote = arguments.chars().next()?;
    let mut parts = arguments.split(quote).skip(1);
    let (user, comma, password) = (parts.next()?, parts.next()?, parts.next()?);
    let is_closed = comma.trim() == "," && parts.next()?.starts_with(')');
    let is_a_stand_in = password.len() < SHORTEST_PASSWORD
        || password.contains([' ', '{', '<'])
        || password.to_lowercase().contains("pass");
    let start = user.len() + comma.len() + 3;
    (is_closed && !is_a_stand_in).then_some(start..start + password.len())
}
