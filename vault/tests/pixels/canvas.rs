//! Draws screens for the tests, and judges what redaction left of them.

use std::path::PathBuf;
use std::sync::Arc;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use hushgate_vault::pixels::{Frame, Ocr, PixelRect, Redacted};
use hushgate_vault::{Detector, Origin, Settings, Vault};
use image::{Rgba, RgbaImage};

pub(crate) const BLACK: [u8; 3] = [20, 20, 20];
pub(crate) const WHITE: [u8; 3] = [255, 255, 255];

/// Positions and sizes are in points. What it returns is in pixels.
pub(crate) struct Canvas {
    pub(crate) image: RgbaImage,
    pub(crate) ink: [u8; 3],
    pub(crate) size: f32,
    pub(crate) font: &'static [u8],
    scale: u32,
}

impl Canvas {
    pub(crate) fn new(width: u32, height: u32) -> Self {
        Self::scaled(width, height, 1, WHITE)
    }

    pub(crate) fn scaled(width: u32, height: u32, scale: u32, [red, green, blue]: [u8; 3]) -> Self {
        let image =
            RgbaImage::from_pixel(width * scale, height * scale, Rgba([red, green, blue, 255]));
        Self {
            image,
            ink: BLACK,
            size: 14.0,
            font: dejavu::sans::regular(),
            scale,
        }
    }

    pub(crate) fn fill(
        &mut self,
        [x, y, width, height]: [u32; 4],
        [red, green, blue]: [u8; 3],
    ) -> PixelRect {
        let rect = PixelRect::new(
            x * self.scale,
            y * self.scale,
            width * self.scale,
            height * self.scale,
        );
        for (x, y) in pixels(rect) {
            self.image.put_pixel(x, y, Rgba([red, green, blue, 255]));
        }
        rect
    }

    pub(crate) fn text(&mut self, x: u32, y: u32, text: &str) -> PixelRect {
        let [rect] = self.parts(x, y, [text]);
        rect
    }

    /// Writes one line, and returns the bounds of each of its parts.
    pub(crate) fn parts<const N: usize>(
        &mut self,
        x: u32,
        y: u32,
        parts: [&str; N],
    ) -> [PixelRect; N] {
        let font = FontRef::try_from_slice(self.font).unwrap();
        let font = font.as_scaled(self.size * self.scale as f32 * font.height_unscaled() / 2048.0);
        let (mut pen, top) = ((x * self.scale) as f32, y * self.scale);
        parts.map(|part| {
            let left = pen as u32;
            for letter in part.chars() {
                let mut glyph = font.scaled_glyph(letter);
                glyph.position = point(pen, top as f32 + font.ascent().round());
                pen += font.h_advance(glyph.id);
                let Some(shape) = font.outline_glyph(glyph) else {
                    continue;
                };
                let corner = shape.px_bounds().min;
                shape.draw(|x, y, coverage| {
                    let pixel = self
                        .image
                        .get_pixel_mut(corner.x as u32 + x, corner.y as u32 + y);
                    for (under, ink) in pixel.0.iter_mut().zip(self.ink) {
                        *under = (f32::from(*under)
                            + (f32::from(ink) - f32::from(*under)) * coverage.min(1.0))
                            as u8;
                    }
                });
            }
            PixelRect::new(
                left,
                top,
                pen as u32 - left,
                font.height().ceil() as u32 + 1,
            )
        })
    }

    pub(crate) fn frame(&self) -> Frame {
        Frame::new(self.image.clone())
    }

    pub(crate) fn redact(&self) -> Redacted {
        redact(&self.frame())
    }

    /// Fails unless every pixel of ink in `rect` is under a box with this placeholder, and was replaced.
    #[track_caller]
    pub(crate) fn assert_covered(&self, redacted: &Redacted, rect: PixelRect, placeholder: &str) {
        let boxes = || {
            redacted
                .boxes()
                .iter()
                .filter(|painted| painted.placeholder == placeholder)
        };
        let ink = self.ink_in(rect);
        let left = ink
            .iter()
            .filter(|&&at| !boxes().any(|painted| painted.rect.contains(at)))
            .count();
        assert_eq!(
            left,
            0,
            "{placeholder} leaves ink in {rect:?}: {:?} {:?}",
            lines(redacted),
            redacted.boxes()
        );
        assert!(
            self.unchanged(redacted, &ink) * 5 < ink.len(),
            "{placeholder} was not painted"
        );
    }

    /// Fails unless the ink in `rect` is as it was, but for its very edge.
    #[track_caller]
    pub(crate) fn assert_spared(&self, redacted: &Redacted, rect: PixelRect) {
        let ink = self.ink_in(rect);
        let spared = self.unchanged(redacted, &ink) * 10 >= ink.len() * 9;
        assert!(
            spared,
            "{rect:?} was painted over: {:?} {:?}",
            lines(redacted),
            redacted.boxes()
        );
    }

    fn unchanged(&self, redacted: &Redacted, ink: &[(u32, u32)]) -> usize {
        ink.iter()
            .filter(|&&(x, y)| redacted.image().get_pixel(x, y) == self.image.get_pixel(x, y))
            .count()
    }

    fn ink_in(&self, rect: PixelRect) -> Vec<(u32, u32)> {
        let differs = |&(x, y): &(u32, u32)| {
            let (pixel, ground) = (
                self.image.get_pixel(x, y),
                self.image.get_pixel(x, rect.y - 1),
            );
            pixel
                .0
                .iter()
                .zip(ground.0)
                .any(|(pixel, ground)| pixel.abs_diff(ground) > 40)
        };
        let ink: Vec<_> = pixels(rect).filter(differs).collect();
        assert!(!ink.is_empty(), "nothing was drawn in {rect:?}");
        ink
    }
}

pub(crate) fn pixels(rect: PixelRect) -> impl Iterator<Item = (u32, u32)> {
    (rect.y..rect.y + rect.height)
        .flat_map(move |y| (rect.x..rect.x + rect.width).map(move |x| (x, y)))
}

/// With no name model.
pub(crate) fn vault() -> Vault {
    Vault::new(Arc::new(Detector::new(Settings::default()).unwrap()))
}

fn models() -> Option<PathBuf> {
    std::env::var_os("HUSHGATE_MODELS").map(PathBuf::from)
}

/// The best engine, or Tesseract where the variable `ONLY_TESSERACT` is set.
pub(crate) fn ocr() -> Ocr {
    Ocr::new(
        models()
            .filter(|_| std::env::var_os("ONLY_TESSERACT").is_none())
            .as_deref(),
    )
}

pub(crate) fn screen() -> Origin {
    Origin::Outside("screen".into())
}

pub(crate) fn redact(frame: &Frame) -> Redacted {
    vault().redact(&mut ocr(), frame, &screen()).unwrap()
}

pub(crate) fn lines(redacted: &Redacted) -> Vec<&str> {
    redacted
        .lines()
        .iter()
        .map(|(text, _)| text.as_str())
        .collect()
}

/// All that OCR finds in a frame.
pub(crate) fn read(frame: &Frame) -> String {
    let lines = Ocr::new(models().as_deref()).read(frame).unwrap();
    lines
        .iter()
        .map(|line| line.text.expose())
        .collect::<Vec<_>>()
        .join("\n")
}
