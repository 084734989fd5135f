//! A diff by words, which has the old text and the new in one line: `PIN: [-4821-]{+9377+}`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::layer::{Layer, Swap};
use super::markup::pattern;
use super::{Signs, slice};

/// In bytes, at each end of a change.
const BRACKET: usize = 2;

/// The text before the changes, and after them.
pub(super) fn sides(text: &str, signs: Signs) -> [Option<Layer>; 2] {
    // A pattern may have either bracket alone, as in `[-+-]`.
    let is_a_diff = || text.contains("-]{+") || text.contains("@@ -");
    if !(signs.marks.has_any("[{") && signs.marks.has_any("+") && is_a_diff()) {
        return [None, None];
    }
    let changes = changes(text);
    ["[", "{"].map(|kept| {
        let mut swaps = Vec::new();
        for &Range { start, end } in &changes {
            if slice(text, start..end).starts_with(kept) {
                let brackets = [start..start + BRACKET, end - BRACKET..end];
                swaps.extend(brackets.map(|it| Swap::markup(it, "")));
            } else {
                swaps.push(Swap::markup(start..end, ""));
            }
        }
        Layer::of(text, swaps)
    })
}

/// Each with its brackets. None runs over a line's end.
fn changes(text: &str) -> Vec<Range<usize>> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[-|-\]|\{\+|\+\}|\n"));
    let (mut changes, mut open) = (Vec::new(), None);
    for mark in MARK.find_iter(text) {
        match (open, mark.as_str()) {
            (None, "[-") => open = Some((mark.start(), "-]")),
            (None, "{+") => open = Some((mark.start(), "+}")),
            (Some((start, close)), found) if found == close => {
                changes.push(start..mark.end());
                open = None;
            }
            (_, "\n") => open = None,
            _ => {}
        }
    }
    changes
}
