//! From a raw frame to one that may be shown to a model.

use image::{GrayImage, RgbaImage};

use super::cover::{Found, Rewritten};
use super::encode::{self, MaskedImage};
use super::error::Result;
use super::frame::blank;
use super::grid::Grid;
use super::join::{Joined, Located};
use super::passage::Passage;
use super::rewrite::{self, Unplaced};
use super::sights::{self, Writing};
use super::{
    Frame, Hidden, Line, Mark, Ocr, PaintedBox, PixelRect, ShownText, boxes, join, label, marks,
    passage, redraw,
};
use crate::stamp::Stamp;
use crate::text::Source;
use crate::{Kind, Masked, Origin, Span, Vault};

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
    /// Redraws every line that holds a value, with the placeholder that it has in text too.
    /// If OCR or a detector fails, there is no image.
    pub fn redact(&mut self, ocr: &mut Ocr, frame: &Frame, origin: &Origin) -> Result<Redacted> {
        let mut grey = frame.grey()?;
        let known_scale = frame.scale.filter(|scale| (0.5..=8.0).contains(scale));
        let shapes = sights::shapes(&grey, known_scale.unwrap_or(1.0).max(1.0));
        let mut areas = sights::codes(&grey, &shapes);
        areas.iter().for_each(|(code, _)| blank(&mut grey, *code));
        areas.extend(
            ocr.faces
                .find(&grey)?
                .into_iter()
                .map(|it| (it, Hidden::Face)),
        );
        areas.extend(frame.secure.iter().map(|it| (*it, Hidden::SecureField)));
        areas.extend(frame.blank.iter().map(|it| (*it, Hidden::Blanked)));
        let is_under = |areas: &[(PixelRect, Hidden)], rect: PixelRect| {
            areas
                .iter()
                .any(|(area, _)| area.shared_area(rect) == rect.area())
        };

        let mut read = ocr.recognize(&grey)?;
        read.retain(|line| !is_under(&areas, line.rect));
        let joined = join::correct(&mut read, frame);
        let (found, unplaced) = self.scan_frame(&read, &grey, &joined, origin)?;
        let mut lines = rewrite::all(&read, &found, unplaced, &joined.unconfirmed, &grey);

        let scale = known_scale.unwrap_or_else(|| guess_scale(&read));
        for sight in sights::of_people(frame, &grey, &shapes, &writing(&lines, scale)) {
            if !is_under(&areas, sight.0) {
                areas.push(sight);
            }
        }
        // What was read of a signature or of initials gives them away too.
        let is_a_sight = |rect: PixelRect| {
            areas.iter().any(|(area, kind)| {
                matches!(kind, Hidden::Face | Hidden::Signature)
                    && area.shared_area(rect) * 2 >= rect.area()
            })
        };
        lines
            .iter_mut()
            .filter(|it| is_a_sight(it.rect))
            .for_each(|it| it.text = Masked::default());

        let mut image = frame.opaque();
        let visible = |(rect, kind): (PixelRect, _)| {
            Some(PaintedBox::new(rect.intersection(frame.bounds())?, kind))
        };
        let areas: Vec<_> = areas.into_iter().filter_map(visible).collect();
        // First, so that no line's background or room depends on what they hide, and last, to be on top.
        let paint =
            |image: &mut RgbaImage| areas.iter().for_each(|it| boxes::paint(image, it, scale));
        paint(&mut image);
        redraw::lines(&mut image, &mut lines, scale);
        paint(&mut image);
        ocr.prepare()?;

        let stamp = self.mint.stamp(origin);
        let (mut boxes, mut masked) = (Vec::new(), Vec::new());
        for mut line in lines {
            line.text.stamp = stamp;
            boxes.extend(line.hidden);
            masked.extend((!line.text.is_empty()).then_some((line.text, line.rect)));
        }
        boxes.extend(areas);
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
        grey: &GrayImage,
        joined: &Joined,
        origin: &Origin,
    ) -> Result<(Vec<Found>, Vec<Unplaced>)> {
        let grid = Grid::of(lines, grey);
        let mut labels = label::of_lines(lines, &grid);
        for text in &joined.texts {
            if let (Some(line), Some(label)) = (text.line, &text.shown.label)
                && !label.is_empty()
            {
                labels[line] = Some(label);
            }
        }
        let passages = passage::gather(lines, &labels, &grid);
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
            if spans.iter().any(|span| is_lost(&span)) {
                unplaced.push(Unplaced {
                    rect: *rect,
                    values: spans
                        .iter()
                        .map(|it| PaintedBox::of_span(*rect, it))
                        .collect(),
                    line: (!is_name && !text.trim().contains('\n'))
                        .then(|| Stamp::default().swapping(text, &spans)),
                });
            }
        }
        let mut by_line = vec![Found::default(); lines.len()];
        for (passage, spans) in passages.iter().zip(found) {
            passage.share_out(&spans, &mut by_line);
        }
        for (line, found) in lines.iter().zip(&mut by_line) {
            self.add_remnants(line, found);
        }
        Ok((by_line, unplaced))
    }
}

fn writing(lines: &[Rewritten], scale: f32) -> Writing {
    let is_a_person = |it: &PaintedBox| {
        matches!(
            it.kind,
            Hidden::Value(Kind::Person | Kind::Email | Kind::Id)
        )
    };
    let those =
        |is: &dyn Fn(&&Rewritten) -> bool| lines.iter().filter(is).map(|it| it.rect).collect();
    Writing {
        print: those(&|line| line.is_element || line.rect.height as f32 <= 22.0 * scale),
        people: those(&|line| line.hidden.iter().any(is_a_person)),
        scale,
    }
}

/// An ordinary line of text has about 12 points of ink.
fn guess_scale(lines: &[Line]) -> f32 {
    let mut heights: Vec<_> = lines.iter().map(|line| line.rect.height).collect();
    heights.sort_unstable();
    heights
        .get(heights.len().saturating_sub(1) / 3)
        .map_or(1.0, |&usual| (usual as f32 / 11.5).round().clamp(1.0, 8.0))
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
