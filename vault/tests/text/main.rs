//! Text masking, through the vault's public interface.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod accounts;
mod cards;
mod conversation;
mod finding;
mod formats;
mod keys;
mod labels;
mod languages;
mod linking;
mod lists;
mod markup;
mod names;
mod nesting;
mod notation;
mod parts;
mod places;
mod properties;
mod restoring;
mod structure;
mod tables;
mod terminal;

use std::sync::Arc;

use hushgate_vault::{Detector, Origin, Settings, Vault};

const MOST_CUTS: usize = 8;

fn vault_with(settings: Settings) -> Vault {
    Vault::new(Arc::new(Detector::new(settings).unwrap()))
}

/// A vault with no name model.
fn vault() -> Vault {
    vault_with(Settings::default())
}

fn mail() -> Origin {
    Origin::Outside("Mail".to_owned())
}

fn mask(vault: &mut Vault, text: &str) -> String {
    vault.mask(text, &Origin::User).unwrap().to_string()
}

fn restore(vault: &Vault, text: &str) -> String {
    vault.restore(text).unwrap().text.expose().to_owned()
}

/// Checks texts whose values are marked as `«KIND value»`: exactly those are masked, as that kind.
#[track_caller]
fn check_with(new_vault: impl Fn() -> Vault, cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        let mut parts = case.split(['«', '»']);
        let mut text = parts.next().unwrap().to_owned();
        while let (Some(value), Some(after)) = (parts.next(), parts.next()) {
            text.extend([value.split_once(' ').unwrap().1, after]);
        }
        let (_, spans) = new_vault().mask_with_spans(&text, &Origin::User).unwrap();
        for span in spans.iter().rev() {
            text.insert(span.range.end, '»');
            text.insert_str(span.range.start, &format!("«{} ", span.kind));
        }
        if text != *case {
            wrong.push(format!("wanted {case:?}\n   got {text:?}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn check(cases: &[&str]) {
    check_with(vault, cases);
    // Output is cut short anywhere, and a reader that has met its mark must not look past the end.
    for case in cases.iter().map(|it| it.replace(['«', '»'], "")) {
        for (at, _) in case.match_indices([':', '=', '(', '"']).take(MOST_CUTS) {
            let cut = format!("1\n{}", case.get(..=at).unwrap());
            let mut vault = vault();
            let masked = mask(&mut vault, &cut);
            assert!(vault.restore(&masked).is_ok(), "{cut:?}");
        }
    }
}
