//! A bank's MT940 statement, whose numbered marks run into its values: `?31DE89…?32Pond`.

use std::sync::LazyLock;

use regex::Regex;

use super::Signs;
use super::layer::{Layer, Swap};
use super::markup::pattern;

/// A payment's details without their marks, and with the other party's labelled.
pub(super) fn parted(text: &str, signs: Signs) -> Option<Layer> {
    static DETAILS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r":86:\d{3}\?\d\d.*(?:\n[^:\n].*)*"));
    // A line is cut at 65 characters, wherever that falls.
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\?(?:\r?\n)?\d(?:\r?\n)?\d|\r?\n"));
    if !(signs.marks.has_any("?") && signs.marks.has_any(":")) {
        return None;
    }
    let mut swaps = Vec::new();
    for details in DETAILS.find_iter(text) {
        for mark in MARK.find_iter(details.as_str()) {
            let read = match mark.as_str().replace(['\r', '\n'], "").as_str() {
                "?31" => "\nAccount number: ",
                "?32" => "\nFull name: ",
                // The second carries on the name.
                "" | "?33" => "",
                "?34" => "\n",
                _ => "; ",
            };
            swaps.push(Swap::markup(
                details.start() + mark.start()..details.start() + mark.end(),
                read,
            ));
        }
    }
    Layer::of(text, swaps)
}
