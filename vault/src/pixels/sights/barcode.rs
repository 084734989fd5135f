//! Finds barcodes by how they look, so the symbology makes no difference and nothing is decoded.

use image::GrayImage;

use super::qr::changes;
use crate::pixels::PixelRect;

/// The shortest code in use, EAN-8, has 43 bars and spaces. A turned one shows fewer to one row.
const FEWEST_BARS: usize = 30;
/// Bars must go on unchanged for this many pixels, which the letters of a line never do.
const SHORTEST_BAR: u32 = 12;
/// A code in two dimensions changes colour at least this often, across and down.
const FEWEST_CHANGES: usize = 7;
/// In pixels, for ordinary print at twice the usual scale.
const TALLEST_LETTER: u32 = 40;

pub(super) fn find(grey: &GrayImage, shapes: &[PixelRect]) -> Vec<PixelRect> {
    let blocks = shapes
        .iter()
        .filter(|it| is_speckled(grey, **it) && !is_in_a_word(**it, shapes));
    let blocks = joined(blocks.map(|it| it.grown(it.height / 8, it.height / 8)));
    // A stacked code's start and stop bars stand apart from its blocks.
    let blocks = blocks.map(|it| {
        it.grown(
            if it.width > 2 * it.height {
                it.width / 5
            } else {
                0
            },
            0,
        )
    });
    let bars = [false, true].map(|is_turned| Plane { grey, is_turned }.bars());
    // Guard bars are longer than the rest.
    let bars =
        joined(bars.into_iter().flatten()).map(|it| it.grown(0, it.height.min(it.width) / 20));
    joined(bars.chain(blocks)).collect()
}

/// Letters that touch are speckled too. Other letters stand close by, where a code has a clear margin.
fn is_in_a_word(block: PixelRect, shapes: &[PixelRect]) -> bool {
    let is_a_letter = |it: &PixelRect| {
        it.is_level_with(block)
            && it.gap_across(block) * 6 <= block.height
            && it.shared_area(block) * 2 < it.area()
            && (block.height / 3..block.height).contains(&it.height)
    };
    block.height <= TALLEST_LETTER && shapes.iter().any(is_a_letter)
}

fn joined(parts: impl Iterator<Item = PixelRect>) -> impl Iterator<Item = PixelRect> {
    let mut wholes = Vec::<PixelRect>::new();
    for mut part in parts {
        while let Some(at) = wholes.iter().position(|it| it.shared_area(part) > 0) {
            part = part.union(wholes.swap_remove(at));
        }
        wholes.push(part);
    }
    wholes.into_iter()
}

/// The image, or the image with its rows and columns swapped.
struct Plane<'a> {
    grey: &'a GrayImage,
    is_turned: bool,
}

impl Plane<'_> {
    fn size(&self) -> (u32, u32) {
        let (width, height) = self.grey.dimensions();
        if self.is_turned {
            (height, width)
        } else {
            (width, height)
        }
    }

    fn at(&self, x: u32, y: u32) -> Option<u8> {
        let (x, y) = if self.is_turned { (y, x) } else { (x, y) };
        Some(self.grey.get_pixel_checked(x, y)?[0])
    }

    /// Stretches of bars that a row crosses.
    fn bars(&self) -> Vec<PixelRect> {
        let (width, height) = self.size();
        let (mut found, mut edges) = (Vec::new(), Vec::new());
        for y in (0..height).step_by(6) {
            changes((0..width).filter_map(|x| self.at(x, y)), &mut edges);
            let runs: Vec<_> = edges.windows(2).map(|it| it[0]..it[1]).collect();
            // A code ends at a space that is wider than any in it.
            let goes_on = |a: &std::ops::Range<u32>, b: &std::ops::Range<u32>| {
                a.len().max(b.len()) <= 6 * a.len().min(b.len()) + 2
            };
            for bars in runs.chunk_by(goes_on).filter(|it| it.len() >= FEWEST_BARS) {
                let inner = &bars[1..bars.len() - 1];
                let (left, right) = (inner[0].start, inner[inner.len() - 1].end);
                // Hatching and rulers are regular.
                let differs = |it: &&[std::ops::Range<u32>]| {
                    it[0].len().max(it[2].len()) * 2 >= it[0].len().min(it[2].len()) * 3
                };
                let is_varied = inner.windows(3).filter(differs).count() * 4 >= inner.len();
                let slants = (-12..=12_i8).map(|it| f32::from(it) / 12.0);
                let mut slants = slants.filter(|_| is_varied);
                if let Some(slant) = slants.find(|it| self.goes_on(left..right, y, *it)) {
                    // A wide bar beside a narrow one may have ended the stretch early.
                    let widest = 5 * (right - left) as usize / inner.len();
                    let is_bar = |it: &&std::ops::Range<u32>| it.len() <= widest;
                    let before = runs.iter().rev().skip_while(|it| it.start >= left);
                    let after = runs.iter().skip_while(|it| it.end <= right);
                    let left = before.take_while(is_bar).last().map_or(left, |it| it.start);
                    let right = after.take_while(is_bar).last().map_or(right, |it| it.end);
                    let reach = 8 + (slant.abs() * (right - left) as f32 / 2.0) as u32;
                    let part = PixelRect::between(left, y, right, y + SHORTEST_BAR);
                    found.push(part.grown(reach - 4, reach + 6));
                }
            }
        }
        let turned = |it: PixelRect| PixelRect::new(it.y, it.x, it.height, it.width);
        if self.is_turned {
            found.into_iter().map(turned).collect()
        } else {
            found
        }
    }

    /// Whether the rows below repeat this part of a row, moved along by `slant` in each.
    fn goes_on(&self, columns: std::ops::Range<u32>, y: u32, slant: f32) -> bool {
        // Two lines of print can match by chance, but the space between them cannot.
        (1..=SHORTEST_BAR).rev().all(|down| {
            let shift = (slant * down as f32).round() as i32;
            let differs = |x: &u32| {
                let pair = self
                    .at(*x, y)
                    .zip(self.at(x.wrapping_add_signed(shift), y + down));
                pair.is_none_or(|(a, b)| a.abs_diff(b) > 80)
            };
            let allowed = columns.len() / if slant == 0.0 { 12 } else { 7 };
            let darkest = columns.clone().filter_map(|x| self.at(x, y));
            columns.clone().filter(differs).nth(allowed).is_none() && is_half_ink(darkest)
        })
    }
}

fn is_half_ink(pixels: impl Iterator<Item = u8> + Clone) -> bool {
    let (low, high) = pixels
        .clone()
        .fold((255, 0), |(low, high), it| (it.min(low), it.max(high)));
    let dark = pixels.clone().filter(|it| *it < low.midpoint(high)).count();
    high.saturating_sub(low) >= 110 && (30..=70).contains(&(dark * 100 / pixels.count()))
}

/// A block of two tones, busy in every row and column, where a paragraph has clear rows.
fn is_speckled(grey: &GrayImage, block: PixelRect) -> bool {
    const SAMPLES: u32 = 12;
    if block.width.min(block.height) < 24 {
        return false;
    }
    let pixel = |x, y| grey.get_pixel(x, y)[0];
    let place = |start: u32, length: u32, index: u32| start + length * (index + 2) / (SAMPLES + 3);
    let across = |index| {
        let y = place(block.y, block.height, index);
        (block.x..block.right()).map(move |x| pixel(x, y))
    };
    let down = |index| {
        let x = place(block.x, block.width, index);
        (block.y..block.bottom()).map(move |y| pixel(x, y))
    };
    let mut found = Vec::new();
    let mut is_busy = |line: &mut dyn Iterator<Item = u8>, fewest: usize| {
        changes(line, &mut found);
        found.len() - 2 >= fewest
    };
    // The start and stop bars of a stacked code run its whole height.
    let rows = (0..SAMPLES)
        .filter(|it| is_busy(&mut across(*it), FEWEST_CHANGES))
        .count();
    let columns = (0..SAMPLES)
        .filter(|it| is_busy(&mut down(*it), FEWEST_CHANGES / 2))
        .count();
    let all = (0..SAMPLES).flat_map(across);
    let (low, high) = all
        .clone()
        .fold((255, 0), |(low, high), it| (it.min(low), it.max(high)));
    let is_pure = |it: &u8| (it - low).min(high - it) <= (high - low) / 4;
    rows >= 10
        && columns >= 8
        && all.clone().filter(is_pure).count() * 10 >= all.clone().count() * 6
        && is_half_ink(all)
}
