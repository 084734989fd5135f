//! Ties a value to the label beside it, above it, or at the head of its column.
//!
//! On a screen, only position says that `4821` is a PIN. Position can mislead, as an empty
//! password field has a button under it, so a value must also look like what its label names.

use super::grid::Grid;
use super::{Line, PixelRect};
use crate::detect::{Part, address_in};
use crate::labels::{Field, Shape, as_label};

/// Whether this wording leaves no doubt, so that its line is masked whole, as a field is.
pub(super) fn is_for_a_field(wording: &str) -> bool {
    [Part::Street, Part::Town, Part::Postcode, Part::Name]
        .map(Part::label)
        .contains(&wording)
}

/// The wording of each line's label, where it has one.
pub(super) fn of_lines(lines: &[Line], grid: &Grid) -> Vec<Option<&'static str>> {
    let labels = Vec::from_iter(lines.iter().map(|line| as_labels(line.text.expose())));
    let mut found = vec![None; lines.len()];
    let each =
        (labels.iter().enumerate()).flat_map(|(line, all)| all.iter().map(move |it| (line, *it)));
    for (label, (wording, shape)) in each {
        let fits = |&line: &usize| {
            let text = lines[line].text.expose();
            labels[line].is_empty() && !names_a_part_of_an_address(text) && shape.fits(text)
        };
        let rect = lines[label].rect;
        let cells = column_under(lines, rect).into_iter();
        let cells: Vec<_> = cells
            .take_while(|&line| labels[line].is_empty())
            .filter(fits)
            .collect();
        // In a row of headers, what stands beside one is the next.
        let is_another = |line: usize| {
            line != label && !labels[line].is_empty() && lines[line].rect.is_level_with(rect)
        };
        let is_a_header = cells.len() >= 2 && (0..lines.len()).any(is_another);
        // `City/state/zip:` has a field for each.
        let fields = lines[label].text.expose().split('/').count();
        let row = std::iter::successors(to_the_right(lines, rect), |it| {
            to_the_right(lines, lines[*it].rect)
        });
        let row = row
            .take(fields)
            .take_while(|it| !is_a_header && labels[*it].is_empty());
        let beside = Vec::from_iter(row.filter(fits));
        // Text that a box's padding has moved in may be the value, whatever stands further along the
        // label's row. Labels that end flush are moved in too.
        let is_boxed = |it: PixelRect| {
            it.x >= rect.x + rect.height / 3 && it.right().abs_diff(rect.right()) > rect.height / 3
        };
        for value in cells
            .into_iter()
            .filter(|it| beside.is_empty() || is_boxed(lines[*it].rect))
        {
            found[value].get_or_insert(wording);
        }
        for value in beside {
            found[value] = Some(wording);
        }
    }
    for row in &grid.rows {
        let cells = Vec::from_iter(row.iter().map(|line| lines[*line].text.expose()));
        for (column, part) in address_in(&cells) {
            found[row[column]].get_or_insert(part.label());
        }
    }
    found
}

/// The labels in a line, which slashes may part.
fn as_labels(text: &str) -> Vec<(&'static str, Shape)> {
    // A path has slashes too.
    let parts = text
        .split('/')
        .filter(|_| text.contains('/') && text.ends_with(':'));
    let mut labels = Vec::new();
    for part in parts.chain([text]) {
        let field = as_field(part);
        // A street may have a number, or only a name.
        let is_settled = field.is_some_and(|(wording, _)| wording != Part::Street.label());
        labels.extend(
            field
                .into_iter()
                .chain(as_label(part).filter(|_| !is_settled)),
        );
    }
    labels
}

/// The labels that no detector reads by their wording.
fn as_field(text: &str) -> Option<(&'static str, Shape)> {
    let field = Field::after_key(text)?;
    if field.is_a_name() {
        Some((Part::Name.label(), Shape::Words))
    } else if field.is_street() && field.is_certain() {
        Some((Part::Street.label(), Shape::Words))
    } else if field.is_town() {
        Some((Part::Town.label(), Shape::Name))
    } else if field.is_postcode() {
        // In a list of files, `ZIP` has a size beside it.
        let digits = if text.eq_ignore_ascii_case("zip") {
            5
        } else {
            2
        };
        Some((Part::Postcode.label(), Shape::Digits(digits)))
    } else {
        field.is_one_word().then_some(("Username", Shape::Login))
    }
}

/// Under an empty field's label comes the next field's.
fn names_a_part_of_an_address(text: &str) -> bool {
    const WORDS: &str = "postcode post postal zip code state province region county country district apartment suite unit optional or";
    let mut words = text
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty());
    words.all(|word| WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
}

fn to_the_right(lines: &[Line], label: PixelRect) -> Option<usize> {
    let is_beside = |rect: PixelRect| {
        rect.x >= label.right()
            && rect.is_level_with(label)
            && rect.gap_across(label) <= 60 * label.height
    };
    (0..lines.len())
        .filter(|&line| is_beside(lines[line].rect))
        .min_by_key(|&line| lines[line].rect.x)
}

/// The line under a label, and those after it for as long as they are rows of a table.
fn column_under(lines: &[Line], label: PixelRect) -> Vec<usize> {
    // A field's border and padding, or an avatar, move its text in a little.
    let is_aligned = |rect: PixelRect| {
        rect.y >= label.bottom()
            && (rect.x.abs_diff(label.x) <= 3 * label.height
                || rect.right().abs_diff(label.right()) <= label.height)
    };
    let is_in_row = |rect: PixelRect| {
        let is_beside = |other: PixelRect| {
            other != rect && other.center().1.abs_diff(rect.center().1) * 3 <= rect.height
        };
        lines.iter().any(|other| is_beside(other.rect))
    };
    let (mut column, mut last) = (Vec::new(), label);
    for line in (0..lines.len()).filter(|&line| is_aligned(lines[line].rect)) {
        let rect = lines[line].rect;
        let is_table = || {
            is_in_row(label)
                && is_in_row(last)
                && is_in_row(rect)
                && rect.gap_down(last) <= 6 * label.height
        };
        if !(if column.is_empty() {
            rect.gap_down(label) <= 4 * label.height
        } else {
            is_table()
        }) {
            break;
        }
        column.push(line);
        last = rect;
    }
    column
}
