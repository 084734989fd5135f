//! IPv4 and IPv6 addresses. Loopback addresses and netmasks say nothing about anyone, and stay.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::Scan;
use crate::Kind;
use crate::text::{Gap, Text, before};

/// `ffff:` seven times over, and an IPv4 tail.
const MAX_V6_TOKENS: usize = 24;

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    let marks = text.those(|it| it.is_mark(".:") & (it.gap == Gap::None));
    for start in marks.map(|mark| before(mark, 1)) {
        if text.at(start).len() <= 4
            && scan.is_free(start)
            && let Some(end) = v6(text, start).or_else(|| v4(text, start))
        {
            scan.add(start..end, Kind::Ip);
        }
    }
}

fn v4(text: &Text, start: usize) -> Option<usize> {
    let end = start + 7;
    let continues = |mark, number| text.joins(mark, ".") && text.at(number).is_digits();
    if !text.at(start).is_digits()
        || continues(before(start, 1), before(start, 2))
        || continues(end, end + 1)
    {
        return None;
    }
    let address: Ipv4Addr = text.as_str().get(text.bytes(start..end))?.parse().ok()?;
    // `AssemblyVersion("4.0.0.0")`.
    let is_a_label = |at: usize| {
        text.is(at, &["v", "build", "release", "firmware"])
            || text.word(at).trim_end_matches("ID").ends_with("ersion")
            || text.is(at, &["version"])
    };
    // `"GPSVersionID": "2.3.0.0"`, `Version ID : 2.3.0.0`.
    let mut words = (1..=6).map(|back| before(start, back));
    let key = words.find(|at| !text.is_mark(*at, "\":=") && !text.is(*at, &["id"]));
    let is_version = (1..=3)
        .map(|back| before(start, back))
        .chain(key)
        .any(is_a_label)
        || text.joins(before(start, 1), "/") && text.at(before(start, 2)).is_capitalised();
    (!is_version && !address.is_loopback() && !matches!(address.octets()[0], 0 | 255))
        .then_some(end)
}

fn v6(text: &Text, start: usize) -> Option<usize> {
    if !text.is_mark(start + 1, ":") || text.joins(before(start, 1), "_") {
        return None;
    }
    let is_part = |index: usize| {
        text.is_mark(index, ":.")
            || text.at(index).is_alphanumeric()
                && text
                    .word(index)
                    .bytes()
                    .all(|byte| byte.is_ascii_hexdigit())
    };
    let len = (start..start + MAX_V6_TOKENS)
        .take_while(|index| is_part(*index) && (*index == start || text.glued(*index)))
        .count();
    // The sentence's own full stop or colon may follow.
    (start + len.saturating_sub(2).max(4)..=start + len)
        .rev()
        .find(|end| {
            let written = text.written(start..*end);
            let groups = written.split(':').filter(|group| !group.is_empty());
            // `a::b` and `[1::2]` are code.
            let is_substantial =
                groups.clone().count() >= 2 && groups.clone().any(|group| group.len() >= 3);
            // `x:1000:1000::` is from `/etc/passwd`.
            let is_a_record = written.ends_with("::") && text.joins(before(start, 1), ":");
            is_substantial
                && !is_a_record
                && written.contains(|character: char| character.is_ascii_digit())
                && written
                    .parse::<Ipv6Addr>()
                    .is_ok_and(|address| !address.is_loopback())
        })
}
