//! A small portrait is too coarse for a face detector, and may be a drawing or initials.

use std::collections::HashSet;
use std::ops::Range;

use image::{Rgba, RgbaImage};

use super::Writing;
use crate::pixels::PixelRect;

/// In points. A larger portrait is left to the face detector.
const LARGEST: f32 = 160.0;
/// A shape is sampled on a grid with this many points a side.
const GRID: u32 = 16;
/// An app's icon is shaded too, but in fewer tones.
const RICH: usize = 40;
/// Each is next to the one before.
const CORNERS: [(f32, f32); 4] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];

pub(super) fn is_one(image: &RgbaImage, shape: PixelRect, writing: &Writing) -> bool {
    let (short, long) = (shape.width.min(shape.height), shape.width.max(shape.height));
    long as f32 <= LARGEST * writing.scale
        && (long * 3 <= short * 4 && is_whole(image, shape, writing)
            || long <= short * 4 && is_cut_off(image, shape))
}

/// Reads a shape from -1 to 1 each way.
fn sampler(image: &RgbaImage, shape: PixelRect) -> impl Fn(f32, f32) -> Rgba<u8> + Copy {
    let within = |start: u32, length: u32, share: f32| {
        start + ((share + 1.0) / 2.0 * (length - 1) as f32) as u32
    };
    move |x, y| {
        *image.get_pixel(
            within(shape.x, shape.width, x),
            within(shape.y, shape.height, y),
        )
    }
}

fn middle(at: impl Fn(f32, f32) -> Rgba<u8>) -> Vec<Rgba<u8>> {
    let step = |index: u32| (index as f32 / (GRID - 1) as f32 - 0.5) * 1.4;
    (0..GRID * GRID)
        .map(|it| at(step(it % GRID), step(it / GRID)))
        .collect()
}

fn tones(pixels: &[Rgba<u8>]) -> usize {
    let tones = pixels.iter().map(|it| [it[0] / 12, it[1] / 12, it[2] / 12]);
    tones.collect::<HashSet<_>>().len()
}

fn percent(pixels: &[Rgba<u8>], counts: impl Fn(Rgba<u8>) -> bool) -> usize {
    pixels.iter().filter(|it| counts(**it)).count() * 100 / pixels.len()
}

fn is_whole(image: &RgbaImage, shape: PixelRect, writing: &Writing) -> bool {
    let (at, long) = (sampler(image, shape), shape.width.max(shape.height));
    let inside = middle(at);
    let (tones, skin) = (tones(&inside), percent(&inside, is_skin));
    let drifts = |pair: &&[Rgba<u8>]| (3..=60).contains(&distance(pair[0], pair[1]));
    let is_tonal = inside.windows(2).filter(drifts).count() * 2 >= inside.len();
    let is_photograph = is_tonal && tones >= 14;

    let is_outside = |pixel: Rgba<u8>| distance(pixel, at(-1.0, -1.0)) <= 10;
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
    let is_rich = tones >= RICH;
    let is_portrait = if is_round {
        is_rich || skin >= 3
    } else {
        is_rich && skin >= 10
    };
    (is_photograph && is_portrait) || (is_by_a_name && (is_round || is_photograph))
}

/// A round portrait that is scrolled half out of view, or is half behind a window, is round on one side.
fn is_cut_off(image: &RgbaImage, shape: PixelRect) -> bool {
    let is_cut_disc = |ground: Rgba<u8>| {
        let is_ground = |pixel| distance(pixel, ground) <= 10;
        let Some(body) = without_stubs(image, shape, is_ground) else {
            return false;
        };
        let at = sampler(image, body);
        let inside = middle(at);
        // A page is flatter than any part of a photograph.
        let is_flat = |x, y| distance(at(x, y), ground) <= 2;
        let is_bare = CORNERS.map(|(x, y)| is_flat(x, y) && is_flat(x * 0.85, y * 0.85));
        (0..4).any(|it| is_bare[it] && is_bare[(it + 1) % 4])
            && percent(&inside, is_ground) <= 20
            && tones(&inside) >= RICH
            && percent(&inside, is_skin) >= 10
    };
    let at = sampler(image, shape);
    CORNERS.into_iter().any(|(x, y)| is_cut_disc(at(x, y)))
}

/// The edge that cuts a portrait off is part of its outline for a little way on each side.
fn without_stubs(
    image: &RgbaImage,
    shape: PixelRect,
    is_ground: impl Fn(Rgba<u8>) -> bool,
) -> Option<PixelRect> {
    let is_drawn = |x: u32, y: u32| !is_ground(*image.get_pixel(x, y));
    let (columns, rows) = (shape.x..shape.right(), shape.y..shape.bottom());
    let (x, width) = thick_part(columns, |x| {
        rows.clone().filter(|y| is_drawn(x, *y)).count()
    })?;
    let (y, height) = thick_part(rows, |y| (x..x + width).filter(|x| is_drawn(*x, y)).count())?;
    Some(PixelRect::new(x, y, width, height))
}

/// The start and the length of the longest stretch that is thicker than a line.
fn thick_part(places: Range<u32>, thickness: impl Fn(u32) -> usize) -> Option<(u32, u32)> {
    let thick = Vec::from_iter(places.filter(|it| thickness(*it) > 3));
    let longest = thick
        .chunk_by(|a, b| a + 1 == *b)
        .max_by_key(|it| it.len())?;
    Some((longest[0], longest.len() as u32))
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
