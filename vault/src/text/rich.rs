//! RTF as TextEdit saves it, whose control words stand between a label and its value, and inside names.

use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use regex::{Captures, Regex};

use super::Signs;
use super::layer::{Layer, Role, Swap};
use super::markup::pattern;

/// `None` unless the text is RTF, or some lines of it.
pub(super) fn shown(text: &str, signs: Signs) -> Option<Layer> {
    static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
        // A character by its number may have another after it, for older readers.
        pattern(
            r"\\u(?<unit>-?\d{1,5}) ?(?:\?|\\'3f)?|\\'(?<byte>[0-9a-f]{2})|\\(?<word>[a-z]+)(?:-?\d+)? ?|\\(?<sign>\r?\n|[\\{}])|[{}\r\n]",
        )
    });
    let is_rich = || {
        [r"{\rtf1", r"\pard", r"\cf0 "]
            .iter()
            .any(|it| text.contains(it))
    };
    if !signs.marks.has_any("\\") || !is_rich() {
        return None;
    }
    let (mut swaps, mut in_table) = (Vec::new(), false);
    for control in CONTROL.captures_iter(text) {
        let written = control.get_match().range();
        swaps.push(match letter(&control) {
            Some(letter) => Swap::new(written, letter, Role::Escape),
            None => Swap::markup(written, spacing(&control, &mut in_table)),
        });
    }
    Layer::of(text, swaps)
}

fn letter(control: &Captures) -> Option<char> {
    if let Some(byte) = control.name("byte") {
        let byte = [u8::from_str_radix(byte.as_str(), 16).ok()?];
        return WINDOWS_1252
            .decode_without_bom_handling(&byte)
            .0
            .chars()
            .next();
    }
    if let Some(unit) = control.name("unit") {
        let unit: i32 = unit.as_str().parse().ok()?;
        return char::from_u32(unit.rem_euclid(0x1_0000).unsigned_abs());
    }
    let sign = control.name("sign")?.as_str().chars().next();
    sign.filter(char::is_ascii_punctuation)
}

fn spacing(control: &Captures, in_table: &mut bool) -> &'static str {
    let word = control.name("word").map(|it| it.as_str());
    *in_table = word == Some("intbl") || *in_table && !matches!(word, Some("row" | "pard"));
    match word {
        Some("cell" | "tab") => "\t",
        // A cell's last paragraph may have an end of its own.
        Some("par") if *in_table => "",
        Some("par" | "line" | "row") => "\n",
        None if control.name("sign").is_some() => "\n",
        _ => "",
    }
}
