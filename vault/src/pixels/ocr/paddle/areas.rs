//! Where in a frame the finder must look.

use image::GrayImage;

use crate::pixels::frame::row;
use crate::pixels::ocr::regions::Regions;
use crate::pixels::{PixelRect, blobs};

/// The side of the squares in which frames are compared.
const TILE: u32 = 32;
/// The side of the squares in which bends are counted.
const CELL: u32 = 8;
/// The least change from one row's step in grey to the next row's that is a bend. A dithered
/// gradient has less, and text that is this faint can't be seen.
const BEND: u16 = 6;
/// Two rules that cross have this many bends, and a corner has fewer.
const BENDS_OF_A_CROSSING: usize = 4;
/// What the finder needs to see beside a line, and above and below it, in its own pixels.
const MARGIN: (f32, f32) = (10.0, 4.0);
/// Areas are joined on a grid this fine.
const GRAIN: u32 = 2;
/// If joining them takes more rounds than this, the frame is one area.
const MOST_ROUNDS: usize = 12;

/// Areas, all apart, that leave out only plain ground, rules and even gradients.
pub(super) fn marked(grey: &GrayImage, regions: &Regions, zoom: f32) -> Vec<PixelRect> {
    let (sideways, up_and_down) = ((MARGIN.0 / zoom) as u32, (MARGIN.1 / zoom) as u32);
    // Large letters have few bends, and far apart.
    let lines = regions.lines.iter();
    let lines =
        lines.map(|it| it.grown(sideways.max(it.height / 2), up_and_down.max(it.height / 3)));
    let bent = bent(grey)
        .into_iter()
        .map(|it| it.grown(sideways, up_and_down));
    let areas = lines.chain(bent).chain(regions.pictures.iter().copied());
    joined(areas.collect(), PixelRect::of_size(grey.dimensions()))
}

/// The bounds of the bends in each cell that has more than a crossing does.
fn bent(grey: &GrayImage) -> Vec<PixelRect> {
    let mut found = Vec::new();
    let mut cells = vec![None::<(usize, PixelRect)>; grey.width().div_ceil(CELL) as usize];
    for y in 1..grey.height() {
        let (above, below) = (row(grey, y - 1), row(grey, y));
        let starts = (0..).step_by(CELL as usize);
        for (cell, start) in cells.iter_mut().zip(starts) {
            let columns = start..above.len().min(start + CELL as usize + 1);
            let (above, below) = (&above[columns.clone()], &below[columns]);
            if above == below {
                continue;
            }
            for (x, (above, below)) in (start as u32..).zip(above.windows(2).zip(below.windows(2)))
            {
                let diagonal = |one: u8, other: u8| u16::from(one) + u16::from(other);
                if diagonal(above[0], below[1]).abs_diff(diagonal(above[1], below[0])) >= BEND {
                    let bend = PixelRect::new(x, y - 1, 2, 2);
                    let (count, bounds) = cell.unwrap_or((0, bend));
                    *cell = Some((count + 1, bounds.union(bend)));
                }
            }
        }
        if y % CELL == 0 || y + 1 == grey.height() {
            let counted = cells.iter_mut().filter_map(Option::take);
            found.extend(
                counted
                    .filter_map(|(count, bounds)| (count > BENDS_OF_A_CROSSING).then_some(bounds)),
            );
        }
    }
    found
}

/// The bounds of each set of areas that touch, until no two do.
fn joined(areas: Vec<PixelRect>, frame: PixelRect) -> Vec<PixelRect> {
    let coarse = |area: PixelRect| area.scaled(1.0 / GRAIN as f32);
    let grid = coarse(frame);
    let areas = areas.into_iter().map(coarse);
    let mut areas: Vec<_> = areas.filter_map(|it| it.intersection(grid)).collect();
    let mut mask = vec![0; grid.area() as usize];
    for _ in 0..MOST_ROUNDS {
        for area in &areas {
            let rows = mask.chunks_exact_mut(grid.width as usize);
            for row in rows.skip(area.y as usize).take(area.height as usize) {
                row[area.x as usize..area.right() as usize].fill(1);
            }
        }
        let before = std::mem::replace(&mut areas, blobs::connect(&mask, grid.width as usize));
        if before.len() == areas.len() {
            let fine = areas.into_iter().map(|it| it.scaled(GRAIN as f32));
            return fine.filter_map(|it| it.intersection(frame)).collect();
        }
    }
    vec![frame]
}

/// The areas to look at again, which cut through no line, and the earlier lines outside them.
pub(super) fn changes(
    before: &GrayImage,
    now: &GrayImage,
    mut lines: Vec<PixelRect>,
    inked: &[PixelRect],
) -> (Vec<PixelRect>, Vec<PixelRect>) {
    let across = now.width().div_ceil(TILE) as usize;
    let mut changed = vec![0; across * now.height().div_ceil(TILE) as usize];
    for y in 0..now.height() {
        let [old, new] = [before, now].map(|it| row(it, y).chunks(TILE as usize));
        let tiles = &mut changed[(y / TILE) as usize * across..];
        for (tile, (old, new)) in tiles.iter_mut().zip(old.zip(new)) {
            *tile |= u8::from(old != new);
        }
    }
    let mut areas = Vec::<PixelRect>::new();
    for tiles in blobs::connect(&changed, across) {
        let mut area = tiles.scaled(TILE as f32).grown(TILE / 2, TILE / 4);
        loop {
            let is_cut = |it: &&PixelRect| (1..it.area()).contains(&it.shared_area(area));
            if let Some(at) = areas.iter().position(|it| it.shared_area(area) > 0) {
                area = area.union(areas.swap_remove(at));
            } else if let Some(line) = lines.iter().chain(inked).find(is_cut) {
                area = area.union(line.grown(TILE / 4, 2));
            } else {
                break;
            }
        }
        areas.extend(area.intersection(PixelRect::of_size(now.dimensions())));
    }
    lines.retain(|line| areas.iter().all(|area| area.shared_area(*line) == 0));
    (areas, lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::ocr::regions;

    fn areas_of(shade: impl Fn(u32, u32) -> u8) -> Vec<PixelRect> {
        let grey = GrayImage::from_fn(400, 300, |x, y| [shade(x, y)].into());
        marked(&grey, &regions::find(&grey).unwrap(), 1.0)
    }

    #[test]
    fn grids_and_gradients_are_left_out() {
        assert_eq!(
            areas_of(|x, y| if x % 80 == 0 || y % 20 == 0 { 180 } else { 255 }),
            []
        );
        assert_eq!(areas_of(|x, y| ((x + y) / 3 + (x * y) % 2) as u8), []);
    }

    #[test]
    fn marks_too_faint_for_an_edge_are_kept_with_a_margin() {
        let mark = PixelRect::new(101, 53, 90, 12);
        let is_ink = |x, y| mark.contains((x, y)) && (x + y) % 5 < 2;
        let areas = areas_of(|x, y| if is_ink(x, y) { 247 } else { 255 });
        assert_eq!(areas.len(), 1);
        assert_eq!(areas[0].union(mark.grown(4, 2)), areas[0]);
        assert!(areas[0].area() < 3 * mark.area());
    }
}
