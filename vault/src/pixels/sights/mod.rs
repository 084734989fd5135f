//! Finds what is personal and is not text: codes, avatars and signatures.

mod avatar;
mod barcode;
mod qr;
mod signature;

use image::GrayImage;

use super::frame::row;
use super::{Frame, Hidden, PixelRect, blobs};

/// The least step in grey that outlines a shape.
const EDGE: u8 = 20;
/// A straight edge of this many points is a rule or a border, which would tie shapes together.
const RULE: f32 = 48.0;
/// Nothing here is smaller, in points.
const SMALLEST: f32 = 16.0;

/// Codes of any kind. They are found before text is read, so that their bars are not taken for it.
pub(super) fn codes(grey: &GrayImage, shapes: &[PixelRect]) -> Vec<(PixelRect, Hidden)> {
    let mut codes = Vec::from_iter(qr::find(grey).into_iter().map(|it| (it, Hidden::QrCode)));
    for code in barcode::find(grey, shapes) {
        let holds = |(other, _): &(PixelRect, _)| other.shared_area(code) * 5 >= code.area() * 3;
        if !codes.iter().any(holds) {
            codes.push((code, Hidden::Barcode));
        }
    }
    codes
}

/// What is known of an image's text.
pub(super) struct Writing {
    /// The lines that are as low as ordinary print.
    pub(super) print: Vec<PixelRect>,
    /// The lines that name a person.
    pub(super) people: Vec<PixelRect>,
    /// Pixels to a point.
    pub(super) scale: f32,
}

/// Avatars and signatures, which the text around them helps to tell.
pub(super) fn of_people(
    frame: &Frame,
    grey: &GrayImage,
    shapes: &[PixelRect],
    writing: &Writing,
) -> Vec<(PixelRect, Hidden)> {
    let mut found = Vec::<(PixelRect, Hidden)>::new();
    for &shape in shapes {
        let holds = |(other, _): &(PixelRect, _)| other.shared_area(shape) == shape.area();
        if (shape.height as f32) < SMALLEST * writing.scale || found.iter().any(holds) {
            continue;
        }
        if avatar::is_one(&frame.image, shape, writing) {
            found.push((shape.grown(2, 2), Hidden::Face));
        } else if signature::is_one(grey, shape, writing) {
            found.push((signature::whole(shape, shapes, writing), Hidden::Signature));
        }
    }
    found
}

/// The bounds of each connected outline, the largest first.
pub(super) fn shapes(grey: &GrayImage, scale: f32) -> Vec<PixelRect> {
    const ACROSS: u8 = 1;
    const DOWN: u8 = 2;
    let (width, rule) = (grey.width() as usize, (RULE * scale) as usize);
    let mut edges = vec![0_u8; grey.len()];
    let mut streaks = vec![0..0; width];
    for y in 1..grey.height() as usize {
        let (above, here) = (row(grey, y as u32 - 1), row(grey, y as u32));
        let line = &mut edges[y * width..][..width];
        for (((edge, pixel), left), up) in line[1..]
            .iter_mut()
            .zip(&here[1..])
            .zip(here)
            .zip(&above[1..])
        {
            *edge = (u8::from(pixel.abs_diff(*left) >= EDGE) * ACROSS)
                | (u8::from(pixel.abs_diff(*up) >= EDGE) * DOWN);
        }
        for start in (0..width).step_by(64) {
            let end = (start + 64).min(width);
            if edges[y * width..][start..end] == [0; 64][..end - start] {
                continue;
            }
            for x in start..end {
                if edges[y * width + x] & ACROSS == 0 {
                    continue;
                }
                let streak = &mut streaks[x];
                *streak = if streak.end == y { streak.start } else { y }..y + 1;
                match streak.len().cmp(&rule) {
                    std::cmp::Ordering::Less => {}
                    std::cmp::Ordering::Equal => {
                        streak.clone().for_each(|y| edges[y * width + x] &= !ACROSS)
                    }
                    std::cmp::Ordering::Greater => edges[y * width + x] &= !ACROSS,
                }
            }
        }
        let line = &mut edges[y * width..][..width];
        if here != above {
            let runs = line.chunk_by_mut(|a, b| a & DOWN == b & DOWN);
            for run in runs.filter(|run| run.len() >= rule && run[0] & DOWN != 0) {
                run.iter_mut().for_each(|edge| *edge &= !DOWN);
            }
        }
    }
    let mut shapes = blobs::connect(&edges, width);
    shapes.sort_by_key(|shape| std::cmp::Reverse(shape.area()));
    shapes
}
