//! Makes one list of lines from what OCR read and from the values that an app says it shows.

use image::GrayImage;

use super::cover::{self, Found, Rewritten};
use super::frame::row;
use super::line::in_reading_order;
use super::{Hidden, Line, PaintedBox, PixelRect, Word};
use crate::Masked;

/// An element with a value that OCR's words can't be trusted to account for.
pub(super) struct Unplaced {
    pub(super) rect: PixelRect,
    /// At least one.
    pub(super) values: Vec<PaintedBox>,
    /// Its masked text, if it draws just that, as one line.
    pub(super) line: Option<Masked>,
}

/// From the top. `unconfirmed` are the words that no app vouches for.
pub(super) fn all(
    read: &[Line],
    found: &[Found],
    unplaced: Vec<Unplaced>,
    unconfirmed: &[PixelRect],
    grey: &GrayImage,
) -> Vec<Rewritten> {
    let (mut elements, mut vague) = (Vec::new(), Vec::new());
    for Unplaced { rect, values, line } in unplaced {
        let rect = rect.intersection(PixelRect::of_size(grey.dimensions()));
        // One that shows nothing hides nothing.
        let Some(rect) = rect.filter(|rect| !is_flat(grey, *rect)) else {
            continue;
        };
        match line {
            Some(text) => elements.push(Rewritten {
                rect,
                text,
                hidden: values,
                is_element: true,
            }),
            None => vague.extend(
                values
                    .into_iter()
                    .next()
                    .map(|it| PaintedBox { rect, ..it }),
            ),
        }
    }
    elements.dedup_by(|a, b| a.rect == b.rect);
    let is_inside = |word: PixelRect, area: PixelRect| {
        word.shared_area(area) * 2 >= word.area().min(area.area())
    };
    let is_redrawn = |word: &Word| {
        (elements.iter()).any(|it| word.rect.shared_area(it.rect) * 2 >= word.rect.area())
    };
    let mut lines = Vec::new();
    for (line, found) in read.iter().zip(found) {
        let words: Vec<_> = line.placed_words().collect();
        let is_cut = line.words.iter().any(is_redrawn);
        for part in words.split(|(_, word)| is_redrawn(word)) {
            let Some(rewritten) = cover::words(line, part, found) else {
                continue;
            };
            let is_value = |bytes: &std::ops::Range<usize>| {
                (found.spans.iter())
                    .any(|it| it.range.start < bytes.end && bytes.start < it.range.end)
            };
            let doubtful: Vec<_> = (part.iter())
                .filter(|(bytes, word)| unconfirmed.contains(&word.rect) && !is_value(bytes))
                .map(|(_, word)| word)
                .collect();
            // A misreading of the value may be close enough to give it away.
            let misread =
                (vague.iter()).find(|it| doubtful.iter().any(|word| is_inside(word.rect, it.rect)));
            // A cell's text can run on past the cell. A lone mark is a gridline or a button's icon.
            let runs_on = is_cut
                && doubtful
                    .iter()
                    .any(|it| it.text.expose().chars().count() > 1);
            let rect = rewritten.rect;
            lines.push(match misread {
                Some(value) => Rewritten::hiding(PaintedBox {
                    rect,
                    ..value.clone()
                }),
                None if runs_on => Rewritten::hiding(PaintedBox::new(rect, Hidden::Unreadable)),
                None => rewritten,
            });
        }
        // A word may stick out of its element.
        let is_in = |word: &Word| {
            elements
                .iter()
                .any(|it| it.rect.shared_area(word.rect) == word.rect.area())
        };
        for word in line.words.iter().filter(|it| is_redrawn(it) && !is_in(it)) {
            let element = elements
                .iter()
                .max_by_key(|it| it.rect.shared_area(word.rect));
            lines.extend(
                element
                    .and_then(|it| it.hidden.first())
                    .map(|value| Rewritten {
                        text: Masked::default(),
                        ..Rewritten::hiding(PaintedBox {
                            rect: word.rect,
                            ..value.clone()
                        })
                    }),
            );
        }
    }
    let words = || read.iter().flat_map(|line| &line.words);
    vague.retain(|it| !words().any(|word| is_inside(word.rect, it.rect)));
    let unread = vague.into_iter().map(|it| Rewritten {
        is_element: true,
        ..Rewritten::hiding(it)
    });
    lines.extend(elements.into_iter().chain(unread));
    in_reading_order(&mut lines, |line| line.rect);
    lines
}

fn is_flat(grey: &GrayImage, rect: PixelRect) -> bool {
    let first = row(grey, rect.y)[rect.x as usize];
    (rect.y..rect.bottom()).all(|y| {
        row(grey, y)[rect.x as usize..rect.right() as usize]
            .iter()
            .all(|&pixel| pixel == first)
    })
}
