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
    let offset = |part: &str| part.as_ptr().addr() - all.as_ptr().addr();
    for index in text.of_class(Class::KEYWORD) {
        let end = text.at(index).range().end;
        let colon = index + 1 + usize::from(text.is_mark(index + 1, "\"'"));
        let values = if end <= done {
            continue;
        } else if text.is(index, &["cookie"]) && text.is_mark(colon, ":") {
            let header = header(slice(all, text.at(colon).range().end..all.len()));
            done = offset(header) + header.len();
            in_header(header)
        } else if matches!(text.word(index), "TRUE" | "FALSE") && text.at(index).gap == Gap::Wide {
            Vec::from_iter(in_jar(slice(all, end..all.len())))
        } else {
            continue;
        };
        for value in values.into_iter().filter(|it| may_be_a_key(it)) {
            let bytes = offset(value)..offset(value) + value.len();
            scan.push(Finding::new(bytes, Kind::Secret, Rank::Form));
        }
    }
}

/// The pairs after a header's colon, to the end of their line or of the string that they are in.
fn header(rest: &str) -> &str {
    let rest = rest.trim_start_matches([' ', '"', '\'']);
    let ends = |(at, mark): &(usize, &str)| {
        let quotes_a_value =
            slice(rest, 0..*at).ends_with('=') || slice(rest, at + 1..rest.len()).starts_with(';');
        mark.trim().is_empty() || !quotes_a_value
    };
    let end = rest.match_indices(['"', '\'', '\r', '\n']).find(ends);
    slice(rest, 0..end.map_or(rest.len(), |(at, _)| at))
}

/// `theme=dark; sid=k9f2mq7zx1`.
fn in_header(pairs: &str) -> Vec<&str> {
    let is_a_setting = |name: &str| {
        SETTINGS
            .iter()
            .any(|it| name.trim().eq_ignore_ascii_case(it))
    };
    (pairs.split(';').filter_map(|it| it.split_once('=')))
        .filter(|(name, _)| !is_a_setting(name))
        .map(|(_, value)| value.trim_matches([' ', '"']))
        .collect()
}

/// A line as curl saves it, after its second field.
fn in_jar(rest: &str) -> Option<&str> {
    let mut fields = rest.strip_prefix('\t')?.split('\t');
    fields.next().filter(|path| path.starts_with('/'))?;
    fields.next().filter(|it| matches!(*it, "TRUE" | "FALSE"))?;
    fields.nth(2)?.lines().next()
}

fn may_be_a_key(value: &str) -> bool {
    value.len() >= SHORTEST && value.contains(char::is_numeric) && !value.contains([' ', '{', '$'])
}
