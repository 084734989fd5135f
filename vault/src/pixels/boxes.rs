//! What was hidden, and where.

use image::RgbaImage;

use super::PixelRect;
use super::draw::{self, BLACK, Colour};
use crate::{Kind, Span};

pub(super) const GREY: Colour = [208, 208, 208];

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
    /// A barcode of any other kind.
    Barcode,
    /// A face or an avatar.
    Face,
    /// Handwriting, such as a signature.
    Signature,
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
            Self::Barcode => "BARCODE",
            Self::Face => "FACE",
            Self::Signature => "SIGNATURE",
        }
    }
}

/// An area of which no pixel is left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PaintedBox {
    /// Where it is. For text, that is its whole line.
    pub rect: PixelRect,
    /// What was there.
    pub kind: Hidden,
    /// What stands for it.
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

/// Paints a grey box over an area that was not read, with its kind on it.
pub(super) fn paint(image: &mut RgbaImage, painted: &PaintedBox, scale: f32) {
    let size = (painted.rect.height as f32 - 3.0 * scale).clamp(8.0 * scale, 16.0 * scale);
    let fit = painted.rect.width as f32 / draw::text_width(&painted.placeholder, size);
    draw::fill(image, painted.rect, GREY);
    draw::text(
        image,
        painted.rect,
        &painted.placeholder,
        size * (fit / 0.8).clamp(0.6, 1.0),
        BLACK,
    );
}
