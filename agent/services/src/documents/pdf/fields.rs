//! What was filled into a form or typed onto a page, each answer after its label.

use hayro_interpret::RectExt;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::Rect;

use super::blocks::{shared_height, shared_width};
use super::ink::{text_at, upright};
use super::lines::Line;
use crate::text::one_line;

/// A printed label is at most so many points from its answer.
const REACH: f64 = 150.0;

pub(super) fn of(page: &Page, printed: &[Line]) -> Option<String> {
    let notes = page.raw().get::<Array>("Annots")?;
    let written = |note: Dict| {
        let parent = note.get::<Dict>("Parent").unwrap_or_default();
        let inherited = |key| text_at(&note, key).or_else(|| text_at(&parent, key));
        let (answer, name) = match note.get::<Name>("Subtype")?.as_str() {
            "Widget" => (inherited("V").or_else(|| chosen(&note))?, inherited("T")),
            "FreeText" => (text_at(&note, "Contents")?, None),
            _ => return None,
        };
        let area = upright(page).transform_rect_bbox(note.get::<object::Rect>("Rect")?.to_kurbo());
        let label = inherited("TU").or_else(|| label_of(area, printed)).or(name);
        let answer = Some(one_line(&answer)).filter(|it| !it.is_empty())?;
        Some(match label {
            Some(label) => format!(
                "{}: {answer}",
                one_line(label.trim_end_matches([':', '_', '.', ' ']))
            ),
            None => answer,
        })
    };
    let answers = Vec::from_iter(notes.filter_iter::<Dict>().filter_map(written));
    (!answers.is_empty()).then(|| answers.join("\n"))
}

/// The state of a tick box or a radio button that is on.
fn chosen(button: &Dict) -> Option<String> {
    let state = button.get::<Name>("AS")?;
    (state.as_str() != "Off").then(|| state.as_str().to_owned())
}

/// The nearest text to the left, or just above. A tick box has its own to the right.
fn label_of(answer: Rect, printed: &[Line]) -> Option<String> {
    let is_tick_box = answer.width() < 2.0 * answer.height();
    let distance = |line: &Line| {
        let area = line.area;
        if shared_height(area, answer) > 0.0 && (area.x0 < answer.x0 || is_tick_box) {
            -shared_width(area, answer)
        } else if shared_width(area, answer) > 0.0 && area.y1 < answer.center().y {
            10.0 * (answer.y0 - area.y1)
        } else {
            f64::INFINITY
        }
    };
    let near = printed.iter().filter(|it| distance(it) < REACH);
    let nearest = near.min_by(|one, two| distance(one).total_cmp(&distance(two)));
    nearest.map(|it| it.text.clone())
}
