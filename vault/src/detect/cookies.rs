//! The values in a `Cookie` header, and in a line of a cookie jar. Each may be the key to an account.

use super::{Finding, Rank, Scan};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, slice};

/// In bytes. A shorter one is a preference.
const SHORTEST: usize = 8;
const SETTINGS: [&str; 4] = ["expires", "domain", "path", "max-age"];

pub(super) fn find(scan: &mut Scan) {
    let (text, mut done) = (scan.text, 0);
    let all = text.as_str();
    for index in text.of_class(Class::KEYWORD) {
        let start = text.at(index).range().start;
        let read = match text.word(index) {
            _ if start < done => continue,
            "TRUE" | "FALSE" if text.at(index).gap == Gap::Wide => in_jar,
            _ if text.is(index, &["cookie"]) && text.is_mark(index + 1, ":\"'") => in_header,
            _ => continue,
        };
        let line = slice(all, start..all.len())
            .lines()
            .next()
            .unwrap_or_default();
        done = start + line.len();
        for value in read(line).into_iter().filter(|it| may_be_a_key(it)) {
            let start = value.as_ptr().addr() - all.as_ptr().addr();
            scan.push(Finding::new(
                start..start + value.len(),
                Kind::Secret,
                Rank::Form,
            ));
        }
    }
}

/// `Cookie: theme=dark; sid=k9f2mq7zx1`, to the end of the string if it is in one.
fn in_header(line: &str) -> Vec<&str> {
    let (_, rest) = line.split_once(':').unwrap_or_default();
    let rest = rest.trim_start_matches([' ', '"', '\'']);
    let ends = |at: &usize| {
        !slice(rest, 0..*at).ends_with('=') && !slice(rest, at + 1..rest.len()).starts_with(';')
    };
    let end = rest.match_indices(['"', '\'']).map(|(at, _)| at).find(ends);
    let pairs = slice(rest, 0..end.unwrap_or(rest.len())).split(';');
    let is_a_setting = |name: &str| {
        SETTINGS
            .iter()
            .any(|it| name.trim().eq_ignore_ascii_case(it))
    };
    (pairs.filter_map(|it| it.split_once('=')))
        .filter(|(name, _)| !is_a_setting(name))
        .map(|(_, value)| value.trim_matches([' ', '"']))
        .collect()
}

/// A line as curl saves it, from its second field on.
fn in_jar(line: &str) -> Vec<&str> {
    match Vec::from_iter(line.splitn(6, '\t'))[..] {
        [_, path, "TRUE" | "FALSE", _, _, value] if path.starts_with('/') => vec![value],
        _ => Vec::new(),
    }
}

fn may_be_a_key(value: &str) -> bool {
    value.len() >= SHORTEST && value.contains(char::is_numeric) && !value.contains([' ', '{', '$'])
}
