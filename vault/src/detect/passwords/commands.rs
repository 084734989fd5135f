//! Passwords that a command takes as an argument.

use std::ops::Range;

use super::MAX_VALUE_BYTES;
use crate::text::{Gap, Shape, Text, before, slice};

/// Where the password stands.
#[derive(Clone, Copy)]
enum Stands {
    /// `-psunflower`.
    OnTheFlag,
    /// So many arguments after the flag.
    After(usize),
    /// `-u akim:sunflower`.
    AfterTheUser,
}

/// Programs, their flag, and its password.
const FLAGS: &[(&[&str], &[&str], Stands)] = &[
    (&["curl"], &["u", "user"], Stands::AfterTheUser),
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
    (&["zip", "unzip"], &["P"], Stands::After(1)),
    (&["security", "ldapsearch"], &["w"], Stands::After(1)),
    (&["redis"], &["a"], Stands::After(1)),
    (&["openssl"], &["k"], Stands::After(1)),
    (&["networksetup"], &["setairportnetwork"], Stands::After(3)),
];
/// In tokens, from the program to its flag.
const REACH: usize = 32;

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
    let is_short = !text.is_mark(before(dash, 1), "-");
    let earlier = (dash.saturating_sub(REACH)..dash).rev();
    let command =
        earlier.take_while(|at| text.at(at + 1).gap < Gap::Line && !text.is_mark(*at, "|;&"));
    let &(.., stands) = FLAGS.iter().find(|(programs, flags, stands)| {
        let is_its = match stands {
            Stands::OnTheFlag => is_short && flags.iter().any(|it| word.starts_with(it)),
            _ => flags.contains(&word),
        };
        is_its
            && command
                .clone()
                .any(|at| text.is(at, programs) && !text.joins(before(at, 1), "."))
    })?;
    let end = text.at(flag).range().end;
    let value = match stands {
        Stands::OnTheFlag => argument(text, end + 1 - word.len())?,
        Stands::After(count) => {
            (0..count).try_fold(end..end, |last, _| next_argument(text, last.end))?
        }
        Stands::AfterTheUser => {
            let login = next_argument(text, end)?;
            login.start + slice(text.as_str(), login.clone()).find(':')? + 1..login.end
        }
    };
    let is_named = slice(text.as_str(), value.clone()).starts_with(['$', '<', '-']);
    (!value.is_empty() && !is_named).then_some(value)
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
            .trim_end_matches(['"', '\'', '`'])
            .len(),
    };
    let start = start + usize::from(quote.is_some());
    Some(start..start + length)
}
