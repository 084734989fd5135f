//! Addresses that lead to one person by their form: a network card's, a device's and a wallet's.

use super::Scan;
use crate::Kind;
use crate::text::{Shape, Text, before};

/// Six pairs, and the marks between them.
const HARDWARE_TOKENS: usize = 11;
/// The lengths of its groups.
const UUID: [usize; 5] = [8, 4, 4, 4, 12];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    for (index, token) in text.tokens().iter().enumerate() {
        let end = match token.len() {
            1 | 2 if is_a_hardware_address(text, index) => index + HARDWARE_TOKENS,
            8 if is_a_devices_id(text, index) => index + UUID.len() * 2 - 1,
            42.. if token.shape == Shape::Mixed && is_a_wallet(text.word(index)) => index + 1,
            _ => continue,
        };
        if (index..end).all(|at| scan.is_free(at)) {
            scan.add(index..end, Kind::Id);
        }
    }
}

/// `a4:83:e7:2b:91:0c`. `arp` drops a leading nought, and Windows writes dashes.
fn is_a_hardware_address(text: &Text, start: usize) -> bool {
    let (mark, end) = (text.word(start + 1), start + HARDWARE_TOKENS);
    if !text.joins(start + 1, ":-") || text.joins(before(start, 1), mark) || text.joins(end, mark) {
        return false;
    }
    let octet = |at: usize| {
        let fits = text.at(at).len() == 2 || text.at(at).len() == 1 && mark == ":";
        let is_joined = at == start || text.joins(at - 1, mark);
        u8::from_str_radix(text.word(at), 16)
            .ok()
            .filter(|_| fits && is_joined)
    };
    let Some(octets) = (start..end)
        .step_by(2)
        .map(octet)
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    // With its lowest bit set it is a group's, as a broadcast is. With dashes, digits alone are a date and a time.
    octets[0] % 2 == 0
        && octets[1..].iter().any(|it| *it != 0)
        && (mark == ":" || text.written(start..end).contains(char::is_alphabetic))
}

/// `Hardware UUID: …`. Any other UUID is a file's or a request's.
fn is_a_devices_id(text: &Text, start: usize) -> bool {
    let is_a_group = |(group, length): (usize, &usize)| {
        let at = start + 2 * group;
        text.at(at).len() == *length && (group == 0 || text.joins(at - 1, "-"))
    };
    let mut earlier = (1..=4).map(|back| before(start, back));
    let is_its_label = |at: usize| {
        let owner = before(at, 1 + usize::from(text.joins(before(at, 1), "_-")));
        text.is(at, &["udid", "idfa", "ioplatformuuid"])
            || text.is(at, &["uuid", "id", "identifier"])
                && text.is(owner, &["hardware", "platform", "advertising"])
    };
    UUID.iter().enumerate().all(is_a_group)
        && (earlier.find(|at| !text.is_mark(*at, ":=\""))).is_some_and(is_its_label)
}

/// Ethereum's, and Bitcoin's in Bech32. The older form is found as a random string.
fn is_a_wallet(word: &str) -> bool {
    let is_ethereums = |digits: &str| {
        digits.len() == 40
            && digits.bytes().all(|it| it.is_ascii_hexdigit())
            && !["00000000", "ffffffff"]
                .iter()
                .any(|it| digits.contains(it))
    };
    word.strip_prefix("0x").is_some_and(is_ethereums)
        || ["bc1q", "bc1p", "ltc1q"]
            .iter()
            .any(|it| word.starts_with(it))
}
