//! Paths and files' names, where people's names are joined to other words: `Invoice_Ana_Lee.pdf`.

use std::ops::Range;

use super::bytes::{is_a_link, is_in_a_path};
use super::layer::{Role, Swap};
use super::run_together::parted;
use super::{slice, word_hash, zone_length};
use crate::lexicon::{Class, class_of, dictionary};

/// The endings of files that people name, and programs seldom do.
const DOCUMENTS: &[&str] = &[
    "csv", "doc", "docx", "eml", "heic", "ics", "jpeg", "jpg", "key", "m4a", "mov", "mp3", "mp4",
    "msg", "numbers", "odp", "ods", "odt", "pages", "pdf", "png", "ppt", "pptx", "rtf", "tif",
    "tiff", "txt", "vcf", "wav", "xls", "xlsx", "zip",
];
/// These follow a name so often that the model takes them for a part of it.
const AFTER_A_NAME: &[&str] = &["cv", "resume", "résumé"];
const LINKS: [char; 3] = ['_', '-', '.'];
const SLASHES: [char; 2] = ['/', '\\'];

pub(super) fn find(text: &str, swaps: &mut Vec<Swap>) {
    let bytes = text.as_bytes();
    let is_edge = |it: &u8| !is_in_a_path(*it);
    let mut end = 0;
    while let Some(sign) = bytes[end..]
        .windows(2)
        .position(|pair| is_a_link(pair[0]) && is_in_a_path(pair[1]))
        .map(|at| end + at)
    {
        let mut start = (bytes[..sign].iter().rposition(is_edge)).map_or(0, |at| at + 1);
        end = (bytes[sign..].iter().position(is_edge)).map_or(bytes.len(), |at| sign + at);
        let path = slice(text, start..end);
        let mut zone_end = 0;
        for part in path.split(SLASHES) {
            zone_end = zone_length(slice(text, start..end)).map_or(zone_end, |it| start + it);
            if start >= zone_end {
                open_up(text, start..start + part.len(), swaps);
            }
            start += part.len() + 1;
        }
    }
}

/// Sets a folder's or a file's name on a line of its own, with spaces between its words.
fn open_up(text: &str, place: Range<usize>, swaps: &mut Vec<Swap>) {
    let whole = slice(text, place.clone()).trim_end_matches('.');
    let is_in = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    let document = (whole.rsplit_once('.')).filter(|(_, ending)| is_in(DOCUMENTS, ending));
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    // `Chrome/120.0.0.0` is a version only with its slash.
    let slashes = [place.start.saturating_sub(1), place.end]
        .map(|at| at..at + 1)
        .into_iter()
        .filter(|at| slice(text, at.clone()).starts_with(SLASHES) && !is_digit(at.end));
    let is_joined = whole.contains('_') || slashes.clone().next().is_some();
    let name = match document {
        Some((name, _)) => name,
        None if is_joined && whole.split(LINKS).any(is_capitalised) => whole,
        None => return,
    };
    let ending = document.map(|_| place.start + name.len()..place.start + whole.len());
    // A blank line, since an address runs on over a single break.
    swaps.extend(slashes.chain(ending).map(|it| Swap::markup(it, "\n\n")));
    let (mut start, mut is_leading) = (place.start, true);
    for word in name.split(LINKS) {
        let (link, here) = (start.saturating_sub(1)..start, start..start + word.len());
        is_leading &= is_plain(word);
        // The parts of a date or a serial number stay together, or they would read as a phone's.
        if start > place.start && !(is_digit(start.saturating_sub(2)) && is_digit(start)) {
            swaps.push(Swap::markup(link, " "));
        }
        if is_in(AFTER_A_NAME, word) {
            swaps.push(Swap::markup(here, "\n"));
        } else if is_leading {
            // The capitals of `Offer_Letter_Ana_Lee` would draw its first words into the name.
            swaps.push(Swap::new(here, word.to_lowercase(), Role::Respelt));
        } else if let Some(read) = document.and_then(|_| parted(word)) {
            swaps.push(Swap::new(here, read, Role::Respelt));
        }
        start += word.len() + 1;
    }
}

fn is_plain(word: &str) -> bool {
    dictionary::contains(word)
        && !class_of(word_hash(word)).has(Class::WORD_NAME | Class::WORD_GIVEN)
}

fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase)
        && word.len() > 2
        && !letters.any(|it| it.is_uppercase() || it.is_ascii_digit())
}
