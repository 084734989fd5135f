//! Looks for faces in an image's photographs. With no means to, it gives each photograph whole.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::LazyLock;

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use super::cascade::{Cascade, SIDE, Sums};
use crate::pixels::error::Result;
use crate::pixels::frame::row;
use crate::pixels::{PixelRect, blobs};

/// Where the package `opencv-data` keeps them.
const CASCADES: &str = "/usr/share/opencv4/haarcascades";
const TILE: u32 = 8;
/// A larger photograph is searched at this many pixels.
const MOST_PIXELS: f32 = 300_000.0;
/// Each size of face that is looked for is this many times the last.
const GROWTH: f32 = 1.15;
/// One window alone passes by chance.
const LEAST_WINDOWS: usize = 3;

/// For faces from the front, and from one side.
static TRAINED: LazyLock<Option<[Cascade; 2]>> = LazyLock::new(|| {
    let load =
        |name| Cascade::parse(&std::fs::read_to_string(Path::new(CASCADES).join(name)).ok()?);
    Some([
        load("haarcascade_frontalface_alt.xml")?,
        load("haarcascade_profileface.xml")?,
    ])
});

/// Remembers the last frame's faces, by the hash of their photograph.
#[derive(Default)]
pub(in crate::pixels) struct Faces {
    hasher: RandomState,
    seen: HashMap<u64, Vec<PixelRect>>,
}

impl Faces {
    pub(in crate::pixels) fn find(&mut self, grey: &GrayImage) -> Result<Vec<PixelRect>> {
        let Some(trained) = &*TRAINED else {
            return Ok(photographs(grey));
        };
        let (earlier, mut faces) = (std::mem::take(&mut self.seen), Vec::new());
        for area in photographs(grey) {
            let cut = imageops::crop_imm(grey, area.x, area.y, area.width, area.height).to_image();
            let key = self.hasher.hash_one((area.width, cut.as_raw()));
            let found = earlier.get(&key).cloned();
            let found = found.unwrap_or_else(|| search(cut, trained));
            // A window ends at the brows and the chin.
            let head = |face: PixelRect| face.grown(face.width / 5, face.height / 3);
            faces.extend(found.iter().map(|face| head(face.placed_in(area))));
            self.seen.insert(key, found);
        }
        Ok(faces)
    }
}

/// Drawn things are flat or sharp. A photograph's tones drift, both across and down.
fn photographs(grey: &GrayImage) -> Vec<PixelRect> {
    let (across, down) = (grey.width() / TILE, grey.height() / TILE);
    if across.min(down) == 0 {
        return Vec::new();
    }
    let drifts = |a: &u8, b: &u8| (1..=24).contains(&a.abs_diff(*b));
    let is_tonal = |tile: u32| {
        let (x, y) = ((tile % across * TILE) as usize, tile / across * TILE);
        let [upper, lower] = [y + 2, y + 5].map(|y| &row(grey, y)[x..x + TILE as usize]);
        let along = |row: &[u8]| row.windows(3).filter(|it| drifts(&it[0], &it[2])).count();
        let between = upper.iter().zip(lower).filter(|(a, b)| drifts(a, b));
        u8::from(upper != lower && along(upper) + along(lower) >= 7 && between.count() >= 4)
    };
    let tonal: Vec<_> = (0..across * down).map(is_tonal).collect();
    let is_filled = |area: &PixelRect| {
        let rows = (area.y..area.bottom()).map(|y| &tonal[(y * across + area.x) as usize..]);
        let tiles = rows.flat_map(|row| &row[..area.width as usize]);
        let count = tiles.filter(|tile| **tile == 1).count() as u64;
        area.width.min(area.height) >= 4 && (count * 5 >= area.area() * 2 || count >= 400)
    };
    let mut areas = blobs::connect(&tonal, across as usize);
    areas.retain(is_filled);
    let is_apart = |area: &&PixelRect| {
        let holds = |other: &PixelRect| other != *area && other.shared_area(**area) == area.area();
        !areas.iter().any(holds)
    };
    let in_pixels = |area: &PixelRect| {
        let area = area.grown(1, 1).scaled(TILE as f32);
        area.intersection(PixelRect::of_size(grey.dimensions()))
    };
    areas
        .iter()
        .filter(is_apart)
        .filter_map(in_pixels)
        .collect()
}

fn search(photograph: GrayImage, [front, side]: &[Cascade; 2]) -> Vec<PixelRect> {
    let whole = PixelRect::of_size(photograph.dimensions());
    let photograph = DynamicImage::from(photograph);
    let first = (MOST_PIXELS / whole.area() as f32).sqrt().min(1.0);
    let scales = std::iter::successors(Some(first), |scale| Some(scale / GROWTH));
    let fits = |scale: &f32| whole.width.min(whole.height) as f32 * scale >= SIDE as f32;
    let at_scale = |scale: f32| {
        let size = whole.scaled(scale);
        let small = photograph.resize_exact(size.width, size.height, FilterType::Triangle);
        let small = small.into_luma8();
        let (sums, mirrored) = (
            Sums::new(&small),
            Sums::new(&imageops::flip_horizontal(&small)),
        );
        let pitch = if size.area() > 40_000 { 2 } else { 1 };
        let turned_back =
            |it: PixelRect| it.with_columns(size.width - it.right(), size.width - it.x);
        let windows = (front.find(&sums, pitch).into_iter())
            .chain(side.find(&sums, 2))
            .chain(side.find(&mirrored, 2).into_iter().map(turned_back));
        Vec::from_iter(windows.map(|window| window.scaled(1.0 / scale)))
    };
    let scales: Vec<_> = scales.take_while(fits).collect();
    let windows: Vec<_> = scales.into_par_iter().flat_map_iter(at_scale).collect();
    let is_like = |a: PixelRect, b: PixelRect| a.shared_area(b) * 2 >= a.area().max(b.area());
    let mut faces = Vec::<PixelRect>::new();
    let support = |window: &PixelRect| windows.iter().filter(|it| is_like(**it, *window)).count();
    let mut ranked: Vec<_> = windows.iter().map(|it| (support(it), *it)).collect();
    ranked.retain(|(support, _)| *support >= LEAST_WINDOWS);
    ranked.sort_by_key(|(support, _)| std::cmp::Reverse(*support));
    for (_, window) in ranked {
        if faces
            .iter()
            .all(|it| it.shared_area(window) * 2 < it.area().min(window.area()))
        {
            faces.push(window);
        }
    }
    faces
}
