//! Opaque boxes, and the placeholders written on them.

use image::RgbaImage;

use super::draw::{self, BLACK, Colour};
use super::{Line, PixelRect};
use crate::{Kind, Span};

const VALUE: Colour = [255, 240, 170];
const OTHER: Colour = [208, 208, 208];
/// The height, in points, of a box whose label both a model and OCR can read.
const LEGIBLE_HEIGHT: f32 = 16.0;

/// What a box hides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hidden {
    /// A value that the vault holds, and can restore.
    Value(Kind),
    /// Text that OCR could not read with confidence, so that no detector could judge it.
    Unreadable,
    /// A password field.
    SecureField,
    /// An area that must not be captured.
    Blanked,
    /// A QR code.
    QrCode,
    /// A face.
    Face,
}

impl Hidden {
    /// A name in capitals, such as `EMAIL` or `QR`.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Value(kind) => kind.as_str(),
            Self::Unreadable => "UNREADABLE",
            Self::SecureField => "PASSWORD",
            Self::Blanked => "HIDDEN",
            Self::QrCode => "QR",
            Self::Face => "FACE",
        }
    }
}

/// An area of which no pixel is left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PaintedBox {
    /// Where it is.
    pub rect: PixelRect,
    /// What was there.
    pub kind: Hidden,
    /// What is written on it: a placeholder, or the masked text of a line that is redrawn whole.
    pub placeholder: String,
}

impl PaintedBox {
    pub(super) fn new(rect: PixelRect, kind: Hidden) -> Self {
        Self {
            rect,
            placeholder: format!("[{}]", kind.as_str()),
            kind,
        }
    }

    pub(super) fn of_span(rect: PixelRect, span: &Span) -> Self {
        Self {
            rect,
            kind: Hidden::Value(span.kind.clone()),
            placeholder: span.placeholder.clone(),
        }
    }
}

/// Grows boxes that are tight around text: always past its soft edges, and then as far as their
/// labels need, but only into room that no word or other box has.
pub(super) fn make_room(boxes: &mut [PaintedBox], lines: &[Line], bounds: PixelRect, scale: f32) {
    let edge = scale.ceil() as u32;
    for index in 0..boxes.len() {
        let ink = boxes[index].rect;
        let around = ink.grown(200 * edge, 20 * edge);
        let words = lines
            .iter()
            .filter(|line| line.rect.shared_area(around) > 0)
            .flat_map(|line| &line.words);
        let mut taken: Vec<_> = words
            .map(|word| word.rect)
            .chain(boxes.iter().map(|other| other.rect))
            .collect();
        taken.retain(|other| other.shared_area(around) > 0 && *other != ink);

        let height = ((LEGIBLE_HEIGHT * scale) as u32).max(ink.height + 4 * edge);
        let across: Vec<_> = taken
            .iter()
            .filter(|other| other.gap_across(ink) == 0 && !other.is_level_with(ink))
            .collect();
        let above = across
            .iter()
            .filter(|other| other.y < ink.y)
            .map(|other| other.bottom())
            .fold(0, u32::max);
        let below = across
            .iter()
            .filter(|other| other.y > ink.y)
            .map(|other| other.y)
            .fold(bounds.bottom(), u32::min);
        let spare = height - ink.height;
        let top = ink
            .y
            .saturating_sub(spare / 2)
            .max(above)
            .min(ink.y.saturating_sub(1));
        let bottom = (top + height).min(below).max(ink.bottom() + 1);
        let tall = PixelRect::between(ink.x, top, ink.right(), bottom);

        let width =
            draw::text_width(&boxes[index].placeholder, font_size(tall, scale)) as u32 + 8 * edge;
        let beside: Vec<_> = taken
            .iter()
            .filter(|other| other.is_level_with(tall))
            .collect();
        let before = beside
            .iter()
            .filter(|other| other.x < ink.x)
            .map(|other| other.right() + edge)
            .fold(0, u32::max);
        let after = beside
            .iter()
            .filter(|other| other.right() > ink.right())
            .map(|other| other.x.saturating_sub(edge));
        let least = ink.grown(edge + 1, 0);
        let right = (least.x + width)
            .min(after.fold(bounds.right(), u32::min))
            .max(least.right());
        // Growing to the left is a last resort, as columns are read by their left edges.
        let left = right
            .saturating_sub(width * 9 / 10)
            .max(before)
            .min(least.x);
        boxes[index].rect = tall
            .with_columns(left, right)
            .intersection(bounds)
            .unwrap_or(ink);
    }
}

fn font_size(rect: PixelRect, scale: f32) -> f32 {
    (rect.height as f32 - 3.0 * scale).clamp(8.0 * scale, 20.0 * scale)
}

/// Fills every box before writing on any, so that boxes that touch spoil no label.
pub(super) fn paint(image: &mut RgbaImage, boxes: &[PaintedBox], scale: f32) {
    for painted in boxes {
        let colour = if matches!(painted.kind, Hidden::Value(_)) {
            VALUE
        } else {
            OTHER
        };
        draw::fill(image, painted.rect, colour);
    }
    for painted in boxes {
        let (mut label, mut size) = (painted.placeholder.as_str(), font_size(painted.rect, scale));
        let fit =
            |label: &str, size: f32| painted.rect.width as f32 / draw::text_width(label, size);
        if fit(label, size) < 0.75 {
            // A placeholder restores without its brackets too.
            label = label.trim_matches(['[', ']']);
        }
        size = (size * (fit(label, size) / 0.8).min(1.0)).max(size.min(10.0 * scale));
        draw::text(image, painted.rect, label, size, BLACK);
    }
}
