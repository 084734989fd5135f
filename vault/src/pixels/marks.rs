//! What helps a model to point: numbered marks, rulers and the last click.

use image::RgbaImage;

use super::PixelRect;
use super::draw::{self, BLACK, Colour, WHITE};

/// Dark enough for white digits. Neighbours differ, so that a number is matched to its frame.
const COLOURS: [Colour; 4] = [[176, 0, 96], [0, 72, 186], [0, 100, 56], [112, 40, 168]];
const CLICK: Colour = [230, 0, 0];
const GRID: u32 = 1000;

/// A control that a model may pick by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The number shown.
    pub number: u32,
    /// The control's bounds, in the frame's pixels.
    pub rect: PixelRect,
}

/// Draws on a redacted image, and keeps off its text where it can.
pub(super) struct Overlay<'a> {
    image: &'a mut RgbaImage,
    /// The image's pixels to one of the frame's.
    shrink: f32,
    /// The image's pixels to a point.
    unit: f32,
    /// Text, and the numbers drawn so far.
    taken: Vec<PixelRect>,
}

impl<'a> Overlay<'a> {
    pub(super) fn new(
        image: &'a mut RgbaImage,
        shrink: f32,
        scale: f32,
        text: impl Iterator<Item = PixelRect>,
    ) -> Self {
        let taken = text.map(|rect| rect.scaled(shrink)).collect();
        Self {
            image,
            shrink,
            unit: (scale * shrink).max(1.0),
            taken,
        }
    }

    pub(super) fn marks(&mut self, marks: &[Mark]) {
        let (bounds, shrink) = (self.bounds(), self.shrink);
        let visible = marks
            .iter()
            .filter_map(|mark| Some((mark.number, mark.rect.scaled(shrink).intersection(bounds)?)));
        let colour = |number: u32| COLOURS[number as usize % COLOURS.len()];
        let mut framed = Vec::new();
        for (number, mut rect) in visible {
            // A frame must not strike through a box that is a little larger than its text.
            let near = rect.grown(self.points(6), self.points(6));
            let level = self
                .taken
                .iter()
                .filter(|text| text.shared_area(near) * 4 >= text.area() * 3);
            rect = level.fold(rect, |rect, text| rect.union(text.grown(2, 1)));
            draw::outline(self.image, rect, self.unit as u32, colour(number));
            framed.push((number, rect));
        }
        for (number, rect) in framed {
            let text = number.to_string();
            let (width, height) = self.tag_size(&text, 12);
            let (left, above) = (rect.x.saturating_sub(width), rect.y.saturating_sub(height));
            let corners = [
                (rect.x, rect.y),
                (left, rect.y),
                (rect.x, above),
                (rect.right().saturating_sub(width), rect.y),
                (rect.right(), rect.y),
                (rect.x, rect.bottom()),
            ];
            let places =
                corners.map(|(x, y)| self.kept_inside(PixelRect::new(x, y, width, height)));
            if let Some(place) = places
                .into_iter()
                .min_by_key(|&place| self.hidden_by(place))
            {
                self.tag(place, &text, 12, colour(number));
            }
        }
    }

    /// The rulers lie over the image, as a margin would shift the grid that a model answers in.
    pub(super) fn rulers(&mut self) {
        let (width, height) = self.image.dimensions();
        let (length, thickness) = (self.points(4), self.points(1));
        for step in (100..GRID).step_by(100) {
            let along = |side: u32| (u64::from(side) * u64::from(step) / u64::from(GRID)) as u32;
            let (x, y) = (along(width), along(height));
            let text = step.to_string();
            let (tag_width, tag_height) = self.tag_size(&text, 10);
            let (tag_x, tag_y) = (
                x.saturating_sub(tag_width / 2),
                y.saturating_sub(tag_height / 2),
            );
            let (far_x, far_y) = (width.saturating_sub(length), height.saturating_sub(length));
            let edges = [
                (PixelRect::new(x, 0, thickness, length), (tag_x, length)),
                (
                    PixelRect::new(x, far_y, thickness, length),
                    (tag_x, far_y.saturating_sub(tag_height)),
                ),
                (PixelRect::new(0, y, length, thickness), (length, tag_y)),
                (
                    PixelRect::new(far_x, y, length, thickness),
                    (far_x.saturating_sub(tag_width), tag_y),
                ),
            ];
            for (tick, (x, y)) in edges {
                draw::outline(self.image, tick, thickness, WHITE);
                draw::fill(self.image, tick, BLACK);
                let place = PixelRect::new(x, y, tag_width, tag_height);
                if self.hidden_by(place) == 0 {
                    self.tag(place, &text, 10, [64, 64, 64]);
                }
            }
        }
    }

    /// The middle stays clear, to show what was clicked.
    pub(super) fn cross(&mut self, (x, y): (u32, u32)) {
        let PixelRect { x, y, .. } = PixelRect::new(x, y, 0, 0).scaled(self.shrink);
        let (near, far) = (self.points(7), self.points(15));
        let spot = PixelRect::new(x, y, 0, 0).grown(self.points(1), self.points(1));
        for arm in [
            spot.with_columns(x.saturating_sub(far), x.saturating_sub(near)),
            spot.with_columns(x.saturating_add(near), x.saturating_add(far)),
            PixelRect::between(
                spot.x,
                y.saturating_sub(far),
                spot.right(),
                y.saturating_sub(near),
            ),
            PixelRect::between(
                spot.x,
                y.saturating_add(near),
                spot.right(),
                y.saturating_add(far),
            ),
        ] {
            draw::outline(self.image, arm, 1, WHITE);
            draw::fill(self.image, arm, CLICK);
        }
    }

    fn tag(&mut self, place: PixelRect, text: &str, size: u32, colour: Colour) {
        draw::fill(self.image, place, colour);
        // Digits have no descenders, so they sit lower than the middle of other text.
        let lowered = PixelRect {
            y: place.y + self.points(1),
            ..place
        };
        draw::text(self.image, lowered, text, size as f32 * self.unit, WHITE);
        self.taken.push(place);
    }

    fn tag_size(&self, text: &str, size: u32) -> (u32, u32) {
        (
            draw::text_width(text, size as f32 * self.unit) as u32 + self.points(5),
            self.points(size + 1),
        )
    }

    fn hidden_by(&self, place: PixelRect) -> u64 {
        self.taken
            .iter()
            .map(|taken| taken.shared_area(place))
            .sum()
    }

    fn kept_inside(&self, rect: PixelRect) -> PixelRect {
        let x = rect.x.min(self.image.width().saturating_sub(rect.width));
        let y = rect.y.min(self.image.height().saturating_sub(rect.height));
        PixelRect { x, y, ..rect }
    }

    fn bounds(&self) -> PixelRect {
        PixelRect::of_size(self.image.dimensions())
    }

    fn points(&self, points: u32) -> u32 {
        (points as f32 * self.unit).round() as u32
    }
}
