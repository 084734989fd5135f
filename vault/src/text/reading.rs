//! The other ways in which a text can be read, each with the way back to what was written.

use std::ops::Range;

use zeroize::Zeroizing;

use super::layer::{Layer, Role, Unit};
use super::{
    Signs, Source, Text, changes, decode, file_names, margins, markup, rich, rulers, run_together,
    slice, statements, wraps,
};

/// JSON in a URL in Base64 is three deep.
const MOST_LAYERS: usize = 3;

#[derive(Clone)]
pub(crate) struct Reading {
    text: Zeroizing<String>,
    /// From the outermost in.
    layers: Vec<Vec<Unit>>,
}

impl Reading {
    /// The text as a program decodes it, as a web form does, and as a person is shown it. None takes
    /// another's place: a plus may be part of an address, and a tag may hold a value.
    pub(crate) fn others(text: &Text) -> impl Iterator<Item = Self> {
        let (written, signs, source) = (text.original(), text.written, text.source);
        let read = |layer| Self::of(layer).decoded();
        let decoded = decode::escapes(written, signs).map(read);
        let form = decode::plus_signs(written, signs).map(read);
        let unquoted = markup::strings(written, signs).map(read);
        let shown = match unquoted.as_ref().or(decoded.as_ref()) {
            Some(base) => without_markup(&base.text, Signs::of(&base.text), source)
                .map(|layer| base.clone().then(layer)),
            None => without_markup(written, signs, source).map(Self::of),
        };
        let rich = rich::shown(written, signs).map(Self::of);
        let [old, new] = changes::sides(written, signs).map(|it| it.map(Self::of));
        let parted = statements::parted(written, signs).map(Self::of);
        [decoded, form, shown.or(unquoted), rich, old, new, parted]
            .into_iter()
            .flatten()
    }

    fn of(layer: Layer) -> Self {
        Self {
            text: layer.text,
            layers: vec![layer.units],
        }
    }

    fn then(mut self, layer: Layer) -> Self {
        self.text = layer.text;
        self.layers.push(layer.units);
        self
    }

    fn decoded(mut self) -> Self {
        while self.layers.len() < MOST_LAYERS
            && let Some(inner) = decode::escapes(&self.text, Signs::of(&self.text))
        {
            self = self.then(inner);
        }
        self
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it differs from what is `written` only by reading such line breaks as spaces.
    pub(crate) fn only_joins(
        &self,
        written: &str,
        is_such: impl Fn(&Range<usize>) -> bool,
    ) -> bool {
        let is_a_join = |unit: &Unit| {
            slice(&self.text, unit.read.clone()) == " "
                && slice(written, unit.written.clone()).trim().is_empty()
                && is_such(&unit.written)
        };
        matches!(&self.layers[..], [units] if units.iter().all(is_a_join))
    }

    /// The parts of a value that markup cuts it into. Masked one by one, they leave the markup whole,
    /// so a file that a model writes back keeps its tags and its margins.
    pub(crate) fn pieces(&self, value: Range<usize>) -> Vec<Range<usize>> {
        let units = self.layers.last().map_or(&[][..], Vec::as_slice);
        let inside = units[units.partition_point(|unit| unit.read.end <= value.start)..]
            .iter()
            .take_while(|unit| unit.read.start < value.end)
            .filter(|unit| unit.role == Role::Markup);
        let (mut pieces, mut start) = (Vec::new(), value.start);
        for unit in inside {
            pieces.push(start..unit.read.start);
            start = unit.read.end;
        }
        if pieces.is_empty() {
            return vec![value];
        }
        pieces.push(start..value.end);
        let trimmed = pieces.into_iter().filter_map(|piece| {
            let whole = slice(&self.text, piece.clone());
            let kept = whole.trim_matches(|it: char| it.is_whitespace() || it == ',');
            let start = piece.start + (kept.as_ptr().addr() - whole.as_ptr().addr());
            (kept.contains(char::is_alphanumeric)).then_some(start..start + kept.len())
        });
        trimmed.collect()
    }

    /// Where the escape starts that ends at this written offset.
    pub(crate) fn escape_before(&self, end: usize) -> Option<usize> {
        let units = self.layers.first()?;
        let unit = units.get(units.partition_point(|unit| unit.written.end < end))?;
        (unit.written.end == end && unit.role == Role::Escape).then_some(unit.written.start)
    }

    /// Where these bytes were written, and the highest role of what they were read from.
    pub(crate) fn written(&self, mut range: Range<usize>) -> (Range<usize>, Option<Role>) {
        let mut role = None;
        for units in self.layers.iter().rev() {
            let first = units.partition_point(|unit| unit.read.end <= range.start);
            let end = units
                .partition_point(|unit| unit.read.start < range.end)
                .max(first);
            let after = |passed: usize, offset: usize| match units[..passed].last() {
                Some(unit) => unit.written.end + offset.saturating_sub(unit.read.end),
                None => offset,
            };
            let start = match units.get(first) {
                Some(unit) if unit.read.start <= range.start => unit.written.start,
                _ => after(first, range.start),
            };
            role = role.max(units[first..end].iter().map(|unit| unit.role).max());
            range = start..after(end, range.end);
        }
        (range, role)
    }
}

fn without_markup(text: &str, signs: Signs, source: Source) -> Option<Layer> {
    let mut swaps = Vec::new();
    // Each needs one of its marks, and most text has few of them.
    if signs.has_lines && margins::may_be_in(text, signs.marks) {
        margins::find(text, &mut swaps);
    }
    if signs.has_lines && signs.marks.has_any("-=") {
        rulers::find(text, &mut swaps);
    }
    if signs.marks.has_any("<*]") {
        markup::find(text, &mut swaps);
    }
    if signs.marks.has_any(":") && signs.marks.has_any("*_}']") {
        markup::around_labels(text, &mut swaps);
    }
    if signs.marks.has_any("_") {
        markup::blanks(text, &mut swaps);
    }
    if signs.has_link {
        file_names::find(text, &mut swaps);
    }
    if signs.marks.has_any("#") {
        run_together::hashtags(text, &mut swaps);
    }
    if signs.has_mixed {
        run_together::numbers(text, &mut swaps);
    }
    if signs.has_lines {
        wraps::find(text, signs.marks, source, &mut swaps);
    }
    Layer::of(text, swaps)
}
