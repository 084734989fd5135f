//! Numbers and grid lines for the user's own screen.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{Rgba, RgbaImage};

use crate::error::Doing;
use crate::platform::Patch;
use crate::{Area, Point, Result};

/// Black on yellow reads on any background.
const PAPER: Rgba<u8> = Rgba([0xff, 0xe1, 0x00, 0xff]);
/// The height of a number, in points.
const SIZE: f32 = 18.0;

/// Each number has its top left corner at its point. `scale` is the pixels to a point.
pub(crate) fn patches(
    numbers: &[(usize, Point)],
    lines: &[Area],
    scale: f32,
) -> Result<Vec<Patch>> {
    let font = FontRef::try_from_slice(dejavu::sans::bold()).doing("draw the numbers")?;
    let font = font.as_scaled(SIZE * scale);
    let line = |area: &Area| Patch {
        area: *area,
        image: RgbaImage::from_pixel(
            area.width.max(1.0) as u32,
            area.height.max(1.0) as u32,
            PAPER,
        ),
    };
    let number = |(number, at): &(usize, Point)| {
        let (text, step, margin) = (
            number.to_string(),
            font.h_advance(font.glyph_id('0')),
            2.0 * scale,
        );
        let mut image = RgbaImage::from_pixel(
            (step * text.len() as f32 + 2.0 * margin) as u32,
            (SIZE * scale) as u32,
            PAPER,
        );
        for (place, digit) in text.chars().enumerate() {
            let mut glyph = font.scaled_glyph(digit);
            glyph.position = point(margin + step * place as f32, font.ascent());
            let Some(outline) = font.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, ink| {
                if let Some(pixel) =
                    image.get_pixel_mut_checked(x + corner.x as u32, y + corner.y as u32)
                {
                    pixel.0[..3]
                        .iter_mut()
                        .for_each(|channel| *channel = (f32::from(*channel) * (1.0 - ink)) as u8);
                }
            });
        }
        // On X11 a point is a pixel.
        let points = |pixels: u32| {
            pixels as f32
                / if cfg!(target_os = "macos") {
                    scale
                } else {
                    1.0
                }
        };
        Patch {
            area: Area::new(at.x, at.y, points(image.width()), points(image.height())),
            image,
        }
    };
    Ok(lines
        .iter()
        .map(line)
        .chain(numbers.iter().map(number))
        .collect())
}
