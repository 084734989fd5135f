//! Fills, outlines and text. Whatever falls outside the image is dropped.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScale, point};
use image::RgbaImage;

use super::PixelRect;

pub(super) type Colour = [u8; 3];

pub(super) const BLACK: Colour = [0, 0, 0];
pub(super) const WHITE: Colour = [255, 255, 255];

#[expect(clippy::expect_used, reason = "the font is part of the program")]
static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("DejaVu Sans is a font")
});
const UNITS_PER_EM: f32 = 2048.0;

pub(super) fn fill(image: &mut RgbaImage, rect: PixelRect, [red, green, blue]: Colour) {
    let Some(rect) = rect.intersection(PixelRect::of_size(image.dimensions())) else {
        return;
    };
    let width = image.width() as usize;
    let rows = image.as_chunks_mut().0.chunks_exact_mut(width);
    for row in rows.skip(rect.y as usize).take(rect.height as usize) {
        row[rect.x as usize..rect.right() as usize].fill([red, green, blue, 255]);
    }
}

/// A frame just outside `rect`.
pub(super) fn outline(image: &mut RgbaImage, rect: PixelRect, thickness: u32, colour: Colour) {
    let outer = rect.grown(thickness, thickness);
    for side in [
        PixelRect::between(outer.x, outer.y, outer.right(), rect.y),
        PixelRect::between(outer.x, rect.bottom(), outer.right(), outer.bottom()),
        rect.with_columns(outer.x, rect.x),
        rect.with_columns(rect.right(), outer.right()),
    ] {
        fill(image, side, colour);
    }
}

/// The width of `text` in a font of this size.
pub(super) fn text_width(text: &str, size: f32) -> f32 {
    let units: f32 = text
        .chars()
        .map(|letter| FONT.h_advance_unscaled(FONT.glyph_id(letter)))
        .sum();
    units * size / UNITS_PER_EM
}

/// Writes `text` in the middle of `rect`, narrowed if it would not fit.
pub(super) fn text(image: &mut RgbaImage, rect: PixelRect, text: &str, size: f32, colour: Colour) {
    let natural = text_width(text, size);
    let narrowing = ((rect.width as f32 - size / 3.0) / natural).clamp(0.1, 1.0);
    let pen = rect.x as f32 + (rect.width as f32 - natural * narrowing) / 2.0;
    write(image, rect, pen, text, (size, narrowing), colour);
}

/// Writes `text` from the column `pen` on, half way down `rect`.
pub(super) fn write(
    image: &mut RgbaImage,
    rect: PixelRect,
    mut pen: f32,
    text: &str,
    (size, narrowing): (f32, f32),
    colour: Colour,
) {
    let Some(clip) = rect.intersection(PixelRect::of_size(image.dimensions())) else {
        return;
    };
    let height = size * FONT.height_unscaled() / UNITS_PER_EM;
    let scale = PxScale {
        x: height * narrowing,
        y: height,
    };
    // Brackets reach 0.76 of the size above the baseline, and the underscore 0.24 below it.
    let baseline = (rect.y as f32 + rect.height as f32 / 2.0 + 0.26 * size).round();
    for letter in text.chars() {
        let id = FONT.glyph_id(letter);
        let glyph = id.with_scale_and_position(scale, point(pen, baseline));
        pen += FONT.h_advance_unscaled(id) * size * narrowing / UNITS_PER_EM;
        let Some(shape) = FONT.outline_glyph(glyph) else {
            continue;
        };
        let corner = shape.px_bounds().min;
        shape.draw(|x, y, coverage| {
            let (x, y) = (
                x.wrapping_add_signed(corner.x as i32),
                y.wrapping_add_signed(corner.y as i32),
            );
            if clip.contains((x, y)) {
                // Thin strokes are darkened, as small text has no hinting here.
                let coverage = (coverage * 1.25).min(1.0);
                for (under, ink) in image.get_pixel_mut(x, y).0.iter_mut().zip(colour) {
                    *under =
                        (f32::from(*under) * (1.0 - coverage) + f32::from(ink) * coverage) as u8;
                }
            }
        });
    }
}
