//! The start of a number whose end another window or a narrow column hides: "P: 515-196".

use std::collections::HashSet;

use super::Scan;
use super::digits::{Cue, cue_before};
use crate::Kind;
use crate::text::{Gap, Source, Text, before};

/// The most tokens in such a number.
const LONGEST: usize = 12;

/// Its key gives it away, by naming such numbers or by standing before a whole one on the same screen.
pub(super) fn find(scans: &mut [Scan]) {
    let on_screen = |scan: &Scan| scan.text.source == Source::Ocr;
    let mut keys = HashSet::new();
    for scan in scans.iter().filter(|scan| on_screen(scan)) {
        let whole = (scan.findings.iter())
            .filter(|it| matches!(it.kind, Kind::Phone | Kind::Card | Kind::Ssn | Kind::Id));
        let text = scan.text;
        keys.extend(whole.filter_map(|it| key_before(text, text.tokens_in(&it.range).start)));
    }
    for scan in scans.iter_mut().filter(|scan| on_screen(scan)) {
        let text = scan.text;
        for start in 0..text.len() {
            let Some(key) = key_before(text, start) else {
                continue;
            };
            let in_number = |at: &usize| {
                (text.at(*at).is_digits() || text.is_mark(*at, "+()-./"))
                    && text.at(*at).gap <= Gap::Space
                    && scan.is_free(*at)
            };
            let end = start + (start..start + LONGEST).take_while(in_number).count();
            let groups = (start..end).filter(|at| text.at(*at).is_digits());
            let digits: usize = groups.clone().map(|at| text.at(at).len()).sum();
            let (Some(first), Some(last)) = (groups.clone().min(), groups.max()) else {
                continue;
            };
            // "Mobile: 1200" may be a count.
            let is_named = || {
                digits >= 5
                    && matches!(
                        cue_before(text, first),
                        Some(Cue::Phone | Cue::Card | Cue::Ssn)
                    )
            };
            if text.at(end).gap >= Gap::Wide && digits >= 2 && (keys.contains(key) || is_named()) {
                scan.add(start..last + 1, Kind::Number);
            }
        }
    }
}

fn key_before<'t>(text: &'t Text, start: usize) -> Option<&'t str> {
    let key = before(start, 2);
    (text.is_mark(before(start, 1), ":") && text.at(key).is_word()).then(|| text.word(key))
}
