//! For an engine that is slow or poor at finding lines. They are found here, cheaply, and it sees
//! only those that it has not read before, so a scrolled page costs almost nothing.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage};

use super::strip::Strip;
use super::{Engine, REMEMBERED, Reading, regions};
use crate::pixels::error::Result;
use crate::pixels::{Line, PixelRect, Word};

/// Pictures are scaled towards this many pixels before they are read.
const PICTURE_AREA: f32 = 2_000_000.0;

/// The lines of one picture.
pub(super) type Page = Vec<Vec<Reading>>;

pub(super) trait Reader: Send + Sync {
    const NAME: &str;
    fn warm_up(&mut self) -> Result<()>;
    /// The words of pages that hold one line each, black on white.
    fn read_lines(&mut self, pages: &[GrayImage]) -> Result<Vec<Vec<Reading>>>;
    /// The lines of pages that may have text anywhere.
    fn read_pictures(&mut self, pages: &[GrayImage]) -> Result<Vec<Page>>;
}

#[derive(Default)]
pub(super) struct ByStrips<R> {
    reader: R,
    /// Randomly keyed, so that a page cannot be drawn to collide with another.
    hasher: RandomState,
    /// The lines of each region, in its own coordinates, by the hash of its pixels.
    seen: HashMap<u64, Vec<Vec<Word>>>,
    last_read: usize,
}

impl<R: Reader> Engine for ByStrips<R> {
    fn name(&self) -> &'static str {
        R::NAME
    }

    fn warm_up(&mut self) -> Result<()> {
        self.reader.warm_up()
    }

    fn read(&mut self, grey: &GrayImage) -> Result<(Vec<Line>, usize)> {
        let regions = regions::find(grey)?;
        self.last_read = 0;
        let strips = self.read_strips(grey, &regions.lines)?;
        let pictures = self.read_pictures(grey, &regions.pictures)?;

        let mut lines: Vec<Line> = strips
            .iter()
            .flat_map(|&(key, rect)| self.recall(key, rect))
            .collect();
        // A line in a picture may have been found both ways. The surer reading is kept.
        for found in pictures
            .iter()
            .flat_map(|&(key, rect)| self.recall(key, rect))
        {
            if lines.iter().any(|line| already_holds(line, &found)) {
                continue;
            }
            let repeats = |line: &Line| {
                // A slanted line's bounds take in its neighbours too.
                let is_neighbour = sure_width(line) > found.rect.height
                    && line.rect.height * 2 < found.rect.height;
                let shared = line
                    .rect
                    .intersection(found.rect)
                    .map_or(0, |shared| shared.width);
                line.rect.is_level_with(found.rect) && shared * 2 > line.rect.width && !is_neighbour
            };
            if lines
                .iter()
                .filter(|line| repeats(line))
                .map(sure_width)
                .sum::<u32>()
                * 10
                < sure_width(&found) * 9
            {
                lines.retain(|line| !repeats(line));
                lines.push(found);
            }
        }

        if self.seen.len() > REMEMBERED {
            let current: HashSet<u64> = strips
                .iter()
                .chain(&pictures)
                .map(|&(key, _)| key)
                .collect();
            self.seen.retain(|key, _| current.contains(key));
        }
        Ok((lines, self.last_read))
    }
}

impl<R: Reader> ByStrips<R> {
    fn read_strips(
        &mut self,
        grey: &GrayImage,
        rects: &[PixelRect],
    ) -> Result<Vec<(u64, PixelRect)>> {
        let (mut placed, mut new) = (Vec::new(), HashMap::new());
        for &rect in rects {
            let strip = Strip::cut(grey, rect);
            if strip.is_blank() {
                continue;
            }
            let key = self.hasher.hash_one(&strip);
            placed.push((key, rect));
            if !self.seen.contains_key(&key) {
                new.insert(key, strip);
            }
        }
        let pages: Vec<_> = new.values().map(Strip::page).collect();
        let readings = self.reader.read_lines(&pages)?;
        self.last_read += new.len();
        for ((key, strip), words) in new.iter().zip(readings) {
            self.seen.insert(*key, vec![strip.words(words)]);
        }
        Ok(placed)
    }

    fn read_pictures(
        &mut self,
        grey: &GrayImage,
        rects: &[PixelRect],
    ) -> Result<Vec<(u64, PixelRect)>> {
        let (mut placed, mut new, mut pages) = (Vec::new(), Vec::new(), Vec::new());
        for &rect in rects {
            let picture =
                imageops::crop_imm(grey, rect.x, rect.y, rect.width, rect.height).to_image();
            let key = self.hasher.hash_one((rect.width, picture.as_raw()));
            placed.push((key, rect));
            if !self.seen.contains_key(&key) {
                let scale = (PICTURE_AREA / rect.area() as f32).sqrt().clamp(0.5, 2.0);
                let size = PixelRect::of_size(picture.dimensions()).scaled(scale);
                let page = DynamicImage::from(picture).resize_exact(
                    size.width,
                    size.height,
                    FilterType::Triangle,
                );
                pages.push(page.into_luma8());
                new.push((key, scale));
            }
        }
        let readings = self.reader.read_pictures(&pages)?;
        self.last_read += new.len();
        for ((key, scale), lines) in new.into_iter().zip(readings) {
            let lines = lines
                .into_iter()
                .filter_map(|line| picture_line(line, scale));
            self.seen.insert(key, lines.collect());
        }
        Ok(placed)
    }

    fn recall(&self, key: u64, region: PixelRect) -> impl Iterator<Item = Line> {
        self.seen
            .get(&key)
            .into_iter()
            .flatten()
            .filter_map(move |words| {
                let place = |word: &Word| Word {
                    rect: word.rect.placed_in(region),
                    ..word.clone()
                };
                Line::new(words.iter().map(place).collect())
            })
    }
}

/// Noise makes the engine give part of a line again, a little garbled, in a box far too tall.
fn already_holds(line: &Line, part: &Line) -> bool {
    let around = line.rect.grown(line.rect.height, part.rect.height);
    if !line.rect.contains(part.rect.center())
        || around.shared_area(part.rect) < part.rect.area()
        || !line.words.iter().all(|word| word.sure)
    {
        return false;
    }
    let [whole, piece] = [line, part].map(|line| {
        let letters = line.text.expose().chars();
        letters.filter(|c| c.is_alphanumeric()).collect::<Vec<_>>()
    });
    let is_shared = |run: &&[char]| whole.windows(3).any(|other| other == *run);
    piece.windows(3).filter(is_shared).count() * 4 > piece.windows(3).count() * 3
}

fn sure_width(line: &Line) -> u32 {
    line.words
        .iter()
        .filter(|word| word.sure)
        .map(|word| word.rect.width)
        .sum()
}

/// An engine sees letters in any texture, so a line counts only if part of it is clearly a word.
fn picture_line(readings: Vec<Reading>, scale: f32) -> Option<Vec<Word>> {
    let is_word = |reading: &Reading| {
        let letters = reading
            .text
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .count();
        (letters >= 3 && reading.confidence >= 0.7) || letters >= 10
    };
    readings.iter().any(is_word).then_some(())?;
    let line = readings
        .iter()
        .map(|reading| reading.rect)
        .reduce(PixelRect::union)?;
    let word = |reading: Reading| {
        let rect = line
            .with_columns(reading.rect.x, reading.rect.right())
            .scaled(1.0 / scale);
        let sure = reading.is_sure();
        Word::new(reading.text, rect, sure)
    };
    Some(readings.into_iter().map(word).collect())
}
