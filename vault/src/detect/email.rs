//! Email addresses: written, dictated, or with the gaps that OCR leaves.

use super::{Scan, spoken};
use crate::Kind;
use crate::lexicon::Class;
use crate::text::{Gap, Shape, Source, Text, before, is_unspaced};

/// The most tokens on either side of the `@`.
const MAX_TOKENS: usize = 64;
/// File types, as in `icon@2x.png`.
const NOT_DOMAINS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "service",
];
/// Words after which `X at host.com` is an address, and not a place on a site.
const LEAD_INS: &[&str] = &[
    "email", "mail", "address", "to", "cc", "bcc", "is", "from", "contact", "invite", "add",
];

pub(super) fn find(scan: &mut Scan) {
    let text = scan.text;
    if !(text.has_any_mark("@%") || text.may_have(Class::AT_SIGN) || text.source == Source::Ocr) {
        return;
    }
    // As it is written, encoded, said and misread.
    for index in text.those(|it| it.is_mark("@%") | it.may_be(&["at", "©", "®"])) {
        let token = text.at(index);
        if !scan.is_free(index) {
            continue;
        }
        if text.is_mark(index, "@") || (text.source == Source::Ocr && text.is(index, &["©", "®"]))
        {
            written(scan, index);
            if scan.is_free(index) && text.glued(index) {
                dictated(scan, index);
            }
        } else if text.is_mark(index, "%")
            && text.word(index + 1).starts_with("40")
            && token.gap == Gap::None
        {
            // `%40` is how a URL spells `@`; the host's first label is part of the next token.
            written(scan, index);
        } else if text.is(index, &["at"]) {
            dictated(scan, index);
        }
    }
}

fn written(scan: &mut Scan, at: usize) {
    let text = scan.text;
    let ocr = text.source == Source::Ocr;
    let near = |index| text.at(index).gap <= Gap::Space;
    let touching = text.glued(at) && text.glued(at + 1);
    // "look @ example.com" and "thanks @ana.b" are not addresses, but "ana @ example.com" is.
    let spaced = near(at) && near(at + 1) && !text.has(before(at, 1), Class::ORDINARY);
    if !(touching || spaced)
        || !scan.is_free(before(at, 1))
        || !text.at(before(at, 1)).is_alphanumeric() && !text.is_mark(before(at, 1), "_-")
    {
        return;
    }
    // `ana @ example . com` is spaced out to get past robots.
    let is_spaced_out = !text.glued(at + 1) && text.is_mark(at + 2, ".") && !text.glued(at + 2);
    let Some(end) = host_end(text, at + 1, ocr || is_spaced_out)
        .filter(|end| touching || text.has(end - 1, Class::DOMAIN))
        .or_else(|| {
            // OCR drops dots, and a narrow column cuts the host short.
            let cut =
                text.is(at + 2, &["…"]) || (text.is_mark(at + 2, ".") && text.is_mark(at + 3, "."));
            let dotless = ocr
                && ["com", "org", "net"]
                    .iter()
                    .any(|end| text.word(at + 1).ends_with(end));
            (touching && text.at(at + 1).is_word() && (cut || dotless)).then_some(at + 2)
        })
    else {
        return;
    };

    let mut start = at - 1;
    while at - start < MAX_TOKENS && scan.is_free(before(start, 1)) {
        let previous = start - 1;
        let part = text.at(previous).is_alphanumeric()
            && !text.word(previous).starts_with(is_unspaced)
            || text.is_mark(previous, "._-+%")
            || text.joins(previous, "'") && text.at(before(previous, 1)).len() == 1;
        let ellipsis = text.is_mark(previous, ".") && text.is_mark(start, ".");
        let split_by_ocr = ocr && near(start) && text.is_mark(start, "._") && text.glued(start + 1);
        if !part || ellipsis || !(text.glued(start) || split_by_ocr) {
            break;
        }
        start = previous;
    }
    while start + 1 < at && !text.at(start).is_alphanumeric() {
        start += 1;
    }
    let is_git_remote = text.is(start, &["git"]) && start + 1 == at;
    if is_git_remote {
        return;
    }
    if (start + 1..end).all(|index| text.glued(index)) && !text.is(at, &["©", "®"]) {
        scan.add(start..end, Kind::Email);
    } else {
        let usable = (start..end).map(|index| if index == at { "@" } else { text.word(index) });
        scan.add_dictated(start..end, Kind::Email, usable.collect());
    }
}

/// Where the host name that starts at `start` ends, if it has a dot and a top-level domain.
fn host_end(text: &Text, start: usize, ocr: bool) -> Option<usize> {
    let mut end = None;
    let mut label = start;
    while label < start + MAX_TOKENS && text.at(label).is_alphanumeric() {
        let mut mark = label + 1;
        while text.is_mark(mark, "-") && text.is_mark(mark + 1, "-") && mark < label + 3 {
            mark += 1;
        }
        let next = mark + 1;
        let loose = ocr
            && end.is_none()
            && text.is_mark(mark, ".,")
            && text.at(next).gap <= Gap::Space
            && text.has(next, Class::DOMAIN);
        if !(loose || text.is_mark(mark, ".-") && text.glued(mark) && text.glued(next)) {
            break;
        }
        let ending = text.at(next);
        if !text.is_mark(mark, "-")
            && (ending.is_word() || ocr && ending.is_alphanumeric())
            && ending.len() >= 2
        {
            end = (!text.is(next, NOT_DOMAINS)).then_some(next + 1);
        }
        label = next;
    }
    end
}

/// `jane dot doe at example dot com`, `Jsmith92 at example.com`, `jane [at] example [dot] com`.
fn dictated(scan: &mut Scan, at: usize) {
    let text = scan.text;
    let bracketed = is_bracketed(text, at);
    let pad = usize::from(bracketed);
    let Some((end, host, said_dot)) = dictated_host(text, at + 1 + pad) else {
        return;
    };
    let mut last = before(at, 1 + pad);
    if text.is_mark(last, ",") {
        last = before(last, 1);
    }
    if !text.at(last).is_alphanumeric() || !scan.is_free(last) {
        return;
    }

    let is_letter = |index| {
        text.at(index).len() == 1 && text.at(index).is_word() && !text.joins(before(index, 1), "'")
    };
    let is_number = |index| text.has(index, Class::NUMBER) || text.at(index).is_digits();
    let is_name = |index| text.at(index).is_word() && !text.has(index, Class::ORDINARY);
    let mut start = last;
    let mut joined = false;
    while last - start < MAX_TOKENS && text.at(start).gap <= Gap::Space {
        let previous = before(start, 1);
        let pad = usize::from(is_bracketed(text, before(start, 2)));
        let joiner = before(previous, pad);
        let joins = symbol(text, joiner).is_some() || text.joins(previous, "._-+");
        let next = if joins && text.at(before(joiner, 1 + pad)).is_alphanumeric() {
            joined = true;
            joiner - 1 - pad
        } else if text.is_mark(previous, ",.") && is_letter(start) && is_letter(before(start, 2)) {
            start - 2
        } else if is_letter(previous) && (is_letter(start) || !text.is(previous, &["a", "i"]))
            || is_number(start) && (is_number(previous) || is_name(previous))
            || is_name(start) && is_name(previous) && text.is(before(previous, 1), LEAD_INS)
        {
            previous
        } else {
            break;
        };
        if !scan.is_free(next) {
            break;
        }
        start = next;
    }

    let introduced = text.is(before(start, 1), LEAD_INS) || text.is_mark(before(start, 1), ":");
    let ordinary = (start..=last).all(|index| text.has(index, Class::ORDINARY));
    let role = text.is(
        last,
        &[
            "info", "support", "sales", "admin", "hello", "contact", "billing", "office", "team",
        ],
    );
    // Mail archives write `<kai at example.net>`.
    let enclosed = bracketed || text.is_mark(before(start, 1), "<") && text.is_mark(end, ">");
    let is_login = text.at(last).has_digit()
        || text.at(last).shape == Shape::Lower
            && !text.is_plain_word(last)
            && !text.has(last, Class::PRODUCT);
    let is_address = if ordinary && !joined {
        enclosed || role && (introduced || said_dot)
    } else {
        enclosed || introduced || joined || said_dot || is_login
    };
    if is_address {
        let usable = format!("{}@{host}", spell(text, start..last + 1)).to_lowercase();
        scan.add_dictated(start..end, Kind::Email, usable);
    }
}

/// The end of a dictated host, its written form, and whether a dot in it was a word.
fn dictated_host(text: &Text, start: usize) -> Option<(usize, String, bool)> {
    let (mut index, mut said_dot, mut found) = (start, false, None);
    if text.has(start, Class::FUNCTION) && text.at(start).len() > 1 && !text.is(start, &["me"])
        || text.is(start, &["www"])
    {
        return None;
    }
    // Speech splits a host's first label: "g mail", "hot mail".
    if text.at(index).is_word() && text.is(index + 1, &["mail", "cloud", "look"]) {
        index += 1;
    }
    while index < start + MAX_TOKENS
        && text.at(index).is_alphanumeric()
        && text.at(index).gap <= Gap::Space
    {
        let pad = usize::from(is_bracketed(text, index + 2));
        let joiner = symbol(text, index + 1 + pad);
        if joiner.is_none() && !text.joins(index + 1, ".-") {
            break;
        }
        let is_dot = joiner == Some('.') || text.is_mark(index + 1, ".");
        said_dot |= joiner == Some('.');
        index += 2 + 2 * pad;
        let spelled = (index..index + 3)
            .take_while(|at| text.at(*at).len() == 1 && text.at(*at).is_word())
            .count();
        if is_dot && (spelled >= 2 || text.has(index, Class::DOMAIN)) {
            index += spelled.saturating_sub(1);
            found = Some(index + 1);
        }
    }
    let end = found.filter(|end| !text.joins(*end, "/"))?;
    Some((end, spell(text, start..end), said_dot))
}

fn is_bracketed(text: &Text, index: usize) -> bool {
    text.is_mark(before(index, 1), "[({") && text.is_mark(index + 1, "])}")
}

fn symbol(text: &Text, index: usize) -> Option<char> {
    let names = [
        ("dot", '.'),
        ("period", '.'),
        ("underscore", '_'),
        ("dash", '-'),
        ("hyphen", '-'),
        ("plus", '+'),
    ];
    names
        .into_iter()
        .find(|(name, _)| text.is(index, &[name]))
        .map(|(_, symbol)| symbol)
}

/// Writes dictated tokens as the characters that they stand for.
fn spell(text: &Text, tokens: std::ops::Range<usize>) -> String {
    let mut written = String::new();
    let mut index = tokens.start;
    while index < tokens.end {
        if let Some((digits, next)) =
            spoken::read_group(text, index).filter(|_| !text.is(index, &["o"]))
        {
            written.push_str(&digits);
            index = next;
            continue;
        }
        match symbol(text, index) {
            Some(symbol) => written.push(symbol),
            None if text.at(index).is_alphanumeric() || text.joins(index, "._-+") => {
                written.push_str(text.word(index))
            }
            None => {}
        }
        index += 1;
    }
    written
}
