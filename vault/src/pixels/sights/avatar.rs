//! A small portrait is too coarse for a face detector, and may be a drawing or initials.

use std::collections::HashSet;

use image::{Rgba, RgbaImage};

use super::Writing;
use crate::pixels::PixelRect;

/// In points. A larger portrait is left to the face detector.
const LARGEST: f32 = 160.0;
/// A shape is sampled on a grid with this many points a side.
const GRID: u32 = 16;

pub(super) fn is_one(image: &RgbaImage, shape: PixelRect, writing: &Writing) -> bool {
    let (short, long) = (shape.width.min(shape.height), shape.width.max(shape.height));
    if long * 3 > short * 4 || long as f32 > LARGEST * writing.scale {
        return false;
    }
    // From -1 to 1 each way.
    let at = |x: f32, y: f32| {
        let within = |start: u32, length: u32, share: f32| {
            start + ((share + 1.0) / 2.0 * (length - 1) as f32) as u32
        };
        *image.get_pixel(
            within(shape.x, shape.width, x),
            within(shape.y, shape.height, y),
        )
    };
    let step = |index: u32| (index as f32 / (GRID - 1) as f32 - 0.5) * 1.4;
    let inside: Vec<_> = (0..GRID * GRID)
        .map(|it| at(step(it % GRID), step(it / GRID)))
        .collect();
    let tones: HashSet<_> = inside
        .iter()
        .map(|it| [it[0] / 12, it[1] / 12, it[2] / 12])
        .collect();
    let drifts = |pair: &&[Rgba<u8>]| (3..=60).contains(&distance(pair[0], pair[1]));
    let is_tonal = inside.windows(2).filter(drifts).count() * 2 >= inside.len();
    let is_photograph = is_tonal && tones.len() >= 14;
    let skin = inside.iter().filter(|it| is_skin(**it)).count() * 100 / inside.len();

    let corners = [at(-1.0, -1.0), at(1.0, -1.0), at(-1.0, 1.0), at(1.0, 1.0)];
    let is_outside = |pixel: Rgba<u8>| distance(pixel, corners[0]) <= 10;
    let ring = |radius: f32| {
        let turns =
            (0..24_u8).map(|turn| (f32::from(turn) * std::f32::consts::TAU / 24.0).sin_cos());
        turns
            .filter(|(sin, cos)| !is_outside(at(cos * radius, sin * radius)))
            .count()
    };
    let shoulders = [
        at(-0.85, -0.85),
        at(0.85, -0.85),
        at(-0.85, 0.85),
        at(0.85, 0.85),
    ];
    let is_round = shoulders.into_iter().filter(|it| is_outside(*it)).count() >= 3
        && ring(0.75) >= if is_photograph { 16 } else { 22 };

    let is_by = |line: &PixelRect| {
        let is_beside = line.is_level_with(shape) && line.gap_across(shape) <= 2 * long;
        let is_under = line.gap_across(shape) == 0 && line.gap_down(shape) <= long / 2;
        line.shared_area(shape) * 2 < shape.area() && (is_beside || is_under)
    };
    let is_by_a_name = writing.people.iter().any(is_by);
    // An app's icon is shaded too, but in few tones.
    let is_rich = tones.len() >= 40;
    let is_portrait = if is_round {
        is_rich || skin >= 3
    } else {
        is_rich && skin >= 10
    };
    (is_photograph && is_portrait) || (is_by_a_name && (is_round || is_photograph))
}

fn distance(a: Rgba<u8>, b: Rgba<u8>) -> u8 {
    (0..3).map(|it| a[it].abs_diff(b[it])).fold(0, u8::max)
}

/// Skin of any shade has much the same hue (Chai and Ngan, 1999).
fn is_skin(Rgba([red, green, blue, _]): Rgba<u8>) -> bool {
    let [red, green, blue] = [red, green, blue].map(f32::from);
    let bluish = 128.0 - 0.169 * red - 0.331 * green + 0.5 * blue;
    let reddish = 128.0 + 0.5 * red - 0.419 * green - 0.081 * blue;
    (77.0..=127.0).contains(&bluish) && (133.0..=173.0).contains(&reddish)
}
