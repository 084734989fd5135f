//! From a raw frame to one that may be shown to a model.

use image::{GrayImage, RgbaImage};

use super::cover::Found;
use super::encode::{self, MaskedImage};
use super::error::Result;
use super::frame::row;
use super::join::{Joined, Located};
use super::passage::Passage;
use super::{
    Frame, Hidden, Line, Mark, Ocr, PaintedBox, PixelRect, ShownText, boxes, cover, join, label,
    marks, ocr, passage, qr,
};
use crate::stamp::Stamp;
use crate::text::Source;
use crate::{Masked, Origin, Span, Vault};

/// An image with its values painted over, at its own size.
pub struct Redacted {
    image: RgbaImage,
    boxes: Vec<PaintedBox>,
    lines: Vec<(Masked, PixelRect)>,
    /// Pixels to a point.
    scale: f32,
    stamp: Stamp,
}

impl Vault {
    /// Paints over every value in the frame, with the placeholder that it has in text too.
    /// If OCR or a detector fails, there is no image.
    pub fn redact(&mut self, ocr: &mut Ocr, frame: &Frame, origin: &Origin) -> Result<Redacted> {
        let grey = frame.grey()?;
        let mut areas = unread_areas(frame, &grey)?;
        let mut lines = ocr.recognize(&grey)?;
        lines.retain(|line| {
            !areas
                .iter()
                .any(|area| area.rect.shared_area(line.rect) == line.rect.area())
        });
        let joined = join::correct(&mut lines, frame);
        let (found, unplaced) = self.scan_frame(&lines, &joined, origin)?;

        let (mut boxes, mut masked) = (Vec::new(), Vec::new());
        for (line, found) in lines.iter().zip(found) {
            let (painted, text) = cover::line(line, &found);
            boxes.extend(painted);
            masked.push((text, line.rect));
        }
        let mut redrawn = Vec::new();
        for Unplaced { value, line } in unplaced {
            match line {
                Some(line) => redrawn.extend(redraw(value, line, &grey)),
                None => cover_unplaced(value, &joined, &lines, &grey, &mut boxes, &mut masked),
            }
        }
        for (erased, _) in &redrawn {
            let lies_in = |rect: PixelRect| rect.shared_area(erased.rect) * 2 >= rect.area();
            for (line, (text, _)) in lines.iter().zip(&mut masked) {
                // A misreading may still be close enough to give the value away.
                if line.words.iter().any(|word| lies_in(word.rect)) {
                    *text = Masked::default();
                }
            }
            boxes.retain(|painted| painted.rect.shared_area(erased.rect) < painted.rect.area());
            // Two labels in one place can't be read.
            let shares_its_place = |painted: &&mut PaintedBox| {
                painted.rect.shared_area(erased.rect) * 4
                    >= painted.rect.area().min(erased.rect.area())
            };
            boxes
                .iter_mut()
                .filter(shares_its_place)
                .for_each(|painted| painted.placeholder.clear());
        }
        masked.extend(
            redrawn
                .iter()
                .map(|(erased, text)| (text.clone(), erased.rect)),
        );
        masked.sort_by_key(|(_, rect)| rect.y);
        masked.retain(|(text, _)| !text.is_empty());
        let stamp = self.mint.stamp(origin);
        masked.iter_mut().for_each(|(text, _)| text.stamp = stamp);

        let scale = frame
            .scale
            .filter(|scale| (0.5..=8.0).contains(scale))
            .unwrap_or_else(|| guess_scale(&lines));
        boxes::make_room(&mut boxes, &lines, frame.bounds(), scale);
        boxes.extend(redrawn.into_iter().map(|(erased, _)| erased));
        boxes.append(&mut areas);
        let mut image = frame.image.clone();
        for pixel in image.as_chunks_mut::<4>().0 {
            // As one word, this is vectorised.
            *pixel = (u32::from_le_bytes(*pixel) | 0xff00_0000).to_le_bytes();
        }
        boxes::paint(&mut image, &boxes, scale);
        ocr.prepare()?;
        Ok(Redacted {
            image,
            boxes,
            lines: masked,
            stamp,
            scale,
        })
    }

    /// Refuses an image that another vault has redacted.
    pub fn check_image(&self, image: &MaskedImage) -> crate::Result<()> {
        self.check(image.stamp)
    }

    /// The spans of each line, and the values that OCR's words can't be trusted to cover.
    fn scan_frame(
        &mut self,
        lines: &[Line],
        joined: &Joined,
        origin: &Origin,
    ) -> Result<(Vec<Found>, Vec<Unplaced>)> {
        let mut labels = label::of_lines(lines);
        for text in &joined.texts {
            if let (Some(line), Some(label)) = (text.line, &text.shown.label)
                && !label.is_empty()
            {
                labels[line] = Some(label);
            }
        }
        let passages = passage::gather(lines, &labels);
        // Other text that was found whole is in the lines already.
        let is_field = |text: &Located| text.shown.label.is_some();
        let partial: Vec<&Located> = (joined.texts.iter())
            .filter(|text| is_field(text) || text.lacks_any_of(&(0..usize::MAX)))
            .collect();
        let extras: Vec<_> = partial.iter().map(|text| Passage::of(text.shown)).collect();

        // Exact text goes first, as a value restores in its first spelling.
        let inputs: Vec<_> = (extras.iter().map(Passage::as_field))
            .chain(passages.iter().map(Passage::input))
            .collect();
        let mut found = self.scan_inputs(&inputs, origin, Source::Ocr)?.into_iter();

        let mut unplaced = Vec::new();
        for ((text, extra), spans) in partial.iter().zip(&extras).zip(found.by_ref()) {
            let own = |span: Span| Span {
                range: span.range.start - extra.label..span.range.end - extra.label,
                ..span
            };
            let spans: Vec<_> = spans.into_iter().map(own).collect();
            // Squiggles, gridlines and a caret spoil OCR where people write, so it counts for nothing there.
            let is_lost = |span: &&Span| is_field(text) || text.lacks_any_of(&span.range);
            let ShownText {
                text,
                rect,
                is_name,
                ..
            } = text.shown;
            unplaced.extend(spans.iter().find(is_lost).map(|span| {
                Unplaced {
                    value: PaintedBox::of_span(*rect, span),
                    line: (!is_name && !text.trim().contains('\n'))
                        .then(|| Stamp::default().swapping(text, &spans)),
                }
            }));
        }
        let mut by_line = vec![Found::default(); lines.len()];
        for (passage, spans) in passages.iter().zip(found) {
            for (line, bytes) in &passage.lines {
                let within = |offset: usize| offset.clamp(bytes.start, bytes.end) - bytes.start;
                let inside = spans
                    .iter()
                    .filter(|span| within(span.range.start) < within(span.range.end));
                let moved = |span: &Span| Span {
                    range: within(span.range.start)..within(span.range.end),
                    ..span.clone()
                };
                by_line[*line] = Found {
                    continues: inside.clone().any(|span| span.range.start < bytes.start),
                    spans: inside.map(moved).collect(),
                };
            }
        }
        Ok((by_line, unplaced))
    }
}

/// A value that an app shows somewhere in an element.
struct Unplaced {
    /// With the element's bounds.
    value: PaintedBox,
    /// The element's masked text, if it draws just that, as one line.
    line: Option<Masked>,
}

/// A box over all of an element, with its masked line written on it. One that shows nothing needs none.
fn redraw(value: PaintedBox, line: Masked, grey: &GrayImage) -> Option<(PaintedBox, Masked)> {
    let rect = value
        .rect
        .intersection(PixelRect::of_size(grey.dimensions()))?;
    let erased = PaintedBox {
        rect,
        placeholder: line.as_str().trim().to_owned(),
        ..value
    };
    (!is_flat(grey, rect)).then_some((erased, line))
}

/// What is hidden without being read.
fn unread_areas(frame: &Frame, grey: &GrayImage) -> Result<Vec<PaintedBox>> {
    let kinds = [
        (qr::find(grey), Hidden::QrCode),
        (ocr::faces(grey)?, Hidden::Face),
        (frame.secure.clone(), Hidden::SecureField),
        (frame.blank.clone(), Hidden::Blanked),
    ];
    let mut areas = Vec::new();
    for (rects, kind) in kinds {
        let visible = rects
            .into_iter()
            .filter_map(|rect| rect.intersection(frame.bounds()));
        areas.extend(visible.map(|rect| PaintedBox::new(rect, kind.clone())));
    }
    Ok(areas)
}

/// An app shows a value in an element, but OCR did not find it there. It may be scrolled out of
/// sight or misread, so whatever in the element is not accounted for is hidden.
fn cover_unplaced(
    value: PaintedBox,
    joined: &Joined,
    lines: &[Line],
    grey: &GrayImage,
    boxes: &mut Vec<PaintedBox>,
    masked: &mut [(Masked, PixelRect)],
) {
    let Some(element) = value
        .rect
        .intersection(PixelRect::of_size(grey.dimensions()))
    else {
        return;
    };
    let is_inside =
        |rect: &PixelRect| rect.shared_area(element) * 2 >= rect.area().min(element.area());
    let mut rects = Vec::new();
    for (line, (text, _)) in lines
        .iter()
        .zip(masked)
        .filter(|(line, _)| line.rect.shared_area(element) > 0)
    {
        let is_hidden = |word: PixelRect| {
            boxes.iter().any(|other| {
                other.kind != Hidden::Unreadable && other.rect.shared_area(word) == word.area()
            })
        };
        let words = line.words.iter().map(|word| word.rect);
        let doubtful = words.filter(|word| {
            is_inside(word) && joined.unconfirmed.contains(word) && !is_hidden(*word)
        });
        if let Some(rect) = doubtful.reduce(PixelRect::union) {
            // The misreading may still be close enough to give the value away.
            *text = Stamp::default().on(&value.placeholder);
            rects.push(rect);
        }
    }
    let has_words = lines
        .iter()
        .flat_map(|line| &line.words)
        .any(|word| is_inside(&word.rect));
    if !has_words && !is_flat(grey, element) {
        rects.push(element);
    }
    for rect in rects {
        boxes.retain(|other| other.rect.shared_area(rect) < other.rect.area());
        boxes.push(PaintedBox {
            rect,
            ..value.clone()
        });
    }
}

fn is_flat(grey: &GrayImage, rect: PixelRect) -> bool {
    let first = row(grey, rect.y)[rect.x as usize];
    (rect.y..rect.bottom()).all(|y| {
        row(grey, y)[rect.x as usize..rect.right() as usize]
            .iter()
            .all(|&pixel| pixel == first)
    })
}

/// An ordinary line of text has about 12 points of ink.
fn guess_scale(lines: &[Line]) -> f32 {
    let mut heights: Vec<_> = lines.iter().map(|line| line.rect.height).collect();
    heights.sort_unstable();
    heights.get(heights.len() / 2).map_or(1.0, |&median| {
        (median as f32 / 11.5).round().clamp(1.0, 8.0)
    })
}

impl Redacted {
    /// The redacted pixels.
    pub fn image(&self) -> &RgbaImage {
        &self.image
    }

    /// What was painted over.
    pub fn boxes(&self) -> &[PaintedBox] {
        &self.boxes
    }

    /// The masked text of each line, from the top, and where the line is. A value that wraps
    /// shows in its first line only.
    pub fn lines(&self) -> &[(Masked, PixelRect)] {
        &self.lines
    }

    /// The image with numbered marks, a ruler from 0 to 1000 along each edge, and a cross at the
    /// last click, scaled and encoded within Bedrock's limits. Positions are in the frame's pixels.
    pub fn for_model(&self, marks: &[Mark], last_click: Option<(u32, u32)>) -> Result<MaskedImage> {
        let mut view = encode::for_viewing(&self.image, self.scale);
        let shrink = view.width() as f32 / self.image.width() as f32;
        let text = self.lines.iter().map(|(_, rect)| *rect).chain(
            self.boxes
                .iter()
                .filter(|painted| matches!(painted.kind, Hidden::Value(_)))
                .map(|painted| painted.rect),
        );
        let mut overlay = marks::Overlay::new(&mut view, shrink, self.scale, text);
        overlay.marks(marks);
        overlay.rulers();
        if let Some(click) = last_click {
            overlay.cross(click);
        }
        encode::within_limits(view, self.stamp)
    }

    /// The image with nothing added, at its own size unless that is over Bedrock's limits.
    pub fn encode(&self) -> Result<MaskedImage> {
        encode::within_limits(self.image.clone(), self.stamp)
    }
}
