//! PP-OCR. It looks for lines only where the frame has changed and is not blank, and reads only
//! those that are new.

mod areas;
mod fitting;
mod last_layer;
mod mending;
mod networks;
mod pitch;
mod sheet;
mod spelling;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use image::{GrayImage, imageops};
use rayon::prelude::*;

use self::networks::Networks;
use self::sheet::Sheet;
use super::strip::Strip;
use super::{Engine, REMEMBERED, Reading, TEXT_MODEL_FILES, regions};
use crate::pixels::error::{Error, Result};
use crate::pixels::{Line, PixelRect, Word};
use crate::text::splits_email;

/// The finder is given text at about this height.
const TEXT_HEIGHT: f32 = 11.0;

pub(super) struct Paddle {
    folder: PathBuf,
    networks: Option<Networks>,
    /// The last frame, and where the finder saw lines in it.
    last: Option<(GrayImage, Vec<PixelRect>)>,
    /// Randomly keyed, so that a page cannot be drawn to collide with another.
    hasher: RandomState,
    /// The words of each line, in its own coordinates, by the hash of its pixels.
    seen: HashMap<u64, Vec<Word>>,
}

impl Paddle {
    /// `None` if the folder lacks a file.
    pub(super) fn of(folder: PathBuf) -> Option<Self> {
        let is_whole = TEXT_MODEL_FILES.iter().all(|it| folder.join(it).is_file());
        is_whole.then(|| Self {
            folder,
            networks: None,
            last: None,
            hasher: RandomState::new(),
            seen: HashMap::new(),
        })
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::OcrFailed(format!("PP-OCR: {cause}"))
}

fn loaded<'a>(
    networks: &'a mut Option<Networks>,
    folder: &std::path::Path,
) -> Result<&'a Networks> {
    match networks {
        Some(networks) => Ok(networks),
        none => Ok(none.insert(Networks::load(folder)?)),
    }
}

impl Engine for Paddle {
    fn name(&self) -> &'static str {
        "PP-OCR"
    }

    fn warm_up(&mut self) -> Result<()> {
        loaded(&mut self.networks, &self.folder).map(drop)
    }

    fn read(&mut self, grey: &GrayImage) -> Result<(Vec<Line>, usize)> {
        let networks = loaded(&mut self.networks, &self.folder)?;
        let regions = regions::find(grey)?;
        let inked = &regions.lines;
        let last = self.last.take();
        let (changed, mut found) = match last.filter(|(it, _)| it.dimensions() == grey.dimensions())
        {
            Some((before, lines)) => areas::changes(&before, grey, lines, inked),
            None => (vec![PixelRect::of_size(grey.dimensions())], Vec::new()),
        };
        let zoom = zoom(inked);
        let marked = areas::marked(grey, &regions, zoom);
        let within = |area: &PixelRect| {
            Vec::from_iter(marked.iter().filter_map(|it| it.intersection(*area)))
        };
        let areas: Vec<_> = changed.iter().flat_map(within).collect();
        found.extend(find(networks, grey, &areas, zoom)?);
        if found.len() > regions::MAX_LINES {
            return Err(Error::TooMuchText(regions::MAX_LINES));
        }
        // Ink that the finder passed over is read too, and counts if it makes a word.
        let is_missed = |ink: &&PixelRect| {
            ink.width >= 2 * ink.height
                && found
                    .iter()
                    .all(|it| it.shared_area(**ink) * 4 < ink.area().min(it.area()))
        };
        let missed: Vec<_> = inked.iter().filter(is_missed).copied().collect();

        let cuts: Vec<_> = (found.iter().chain(&missed))
            .map(|line| Cut::of(grey, *line))
            .collect();
        let keys: Vec<_> = cuts
            .iter()
            .map(|it| self.hasher.hash_one((it.ink, it.image.as_raw())))
            .collect();
        let new: HashMap<_, _> = keys
            .iter()
            .zip(&cuts)
            .filter(|(key, _)| !self.seen.contains_key(key))
            .collect();
        let read = |(key, cut): (&&u64, &&Cut)| {
            let readings = networks.read(&cut.image)?;
            let is_icons = Strip::cut(&cut.image, cut.ink).is_row_of_icons(&readings);
            Ok((
                **key,
                if is_icons {
                    Vec::new()
                } else {
                    words(readings, cut.ink)
                },
            ))
        };
        // The longest go first, so that no core waits for another at the end.
        let mut queue = Vec::from_iter(&new);
        queue.sort_by_key(|(_, cut)| Reverse(cut.image.width() * 16 / cut.image.height()));
        let read: Result<Vec<_>> =
            rten::thread_pool().run(|| queue.into_iter().par_bridge().map(read).collect());
        self.seen.extend(read?);

        let mut lines = Vec::new();
        for (index, (key, cut)) in keys.iter().zip(&cuts).enumerate() {
            let words = self.seen.get(key).map_or(&[][..], Vec::as_slice);
            let is_a_word = |word: &Word| {
                word.sure
                    && word
                        .text
                        .expose()
                        .chars()
                        .filter(|it| it.is_alphanumeric())
                        .count()
                        >= 3
            };
            if index < found.len() || words.iter().any(is_a_word) {
                let place = |word: &Word| Word {
                    rect: word.rect.placed_in(cut.place),
                    ..word.clone()
                };
                lines.extend(Line::new(words.iter().map(place).collect()));
            }
        }
        if self.seen.len() > REMEMBERED {
            self.seen.retain(|key, _| keys.contains(key));
        }
        self.last = Some((grey.clone(), found));
        Ok((lines, new.len()))
    }
}

/// A line with some of what is around it, as the reader was trained to get it.
struct Cut {
    image: GrayImage,
    place: PixelRect,
    /// The line, within the image.
    ink: PixelRect,
}

impl Cut {
    fn of(grey: &GrayImage, line: PixelRect) -> Self {
        let place = line
            .grown(2, 2 + line.height / 6)
            .intersection(PixelRect::of_size(grey.dimensions()));
        let place = place.unwrap_or(line);
        Self {
            image: imageops::crop_imm(grey, place.x, place.y, place.width, place.height).to_image(),
            ink: PixelRect::new(line.x - place.x, line.y - place.y, line.width, line.height),
            place,
        }
    }
}

/// Shares all of a line among its words, so that ink which the reader skipped makes one doubtful.
fn words(readings: Vec<Reading>, line: PixelRect) -> Vec<Word> {
    if readings.is_empty() {
        return vec![Word::new(String::new(), line, false)];
    }
    let breaks = readings
        .windows(2)
        .map(|it| it[0].rect.right().midpoint(it[1].rect.x));
    let breaks = breaks.map(|it| it.clamp(line.x, line.right()));
    let edges: Vec<_> = [line.x]
        .into_iter()
        .chain(breaks)
        .chain([line.right()])
        .collect();
    let word = |(reading, edges): (Reading, &[u32])| {
        let rect = line.with_columns(edges[0], edges[1]);
        let is_whole =
            rect.width <= (reading.text.chars().count() as u32 + 2) * line.height * 5 / 4;
        let sure = reading.is_sure() && is_whole;
        Word::new(reading.text, rect, sure)
    };
    let mut words: Vec<_> = readings
        .into_iter()
        .zip(edges.windows(2))
        .map(word)
        .collect();
    for next in 1..words.len() {
        words[next].glued = splits_email(words[next - 1].text.expose(), words[next].text.expose());
    }
    words
}

/// How much to scale a frame so that its smaller text has the height that the finder needs.
fn zoom(inked: &[PixelRect]) -> f32 {
    let wide = inked.iter().filter(|it| it.width >= 3 * it.height);
    let mut heights: Vec<_> = wide.map(|it| it.height).collect();
    heights.sort_unstable();
    heights
        .get(heights.len() / 4)
        .map_or(1.0, |it| (TEXT_HEIGHT / *it as f32).clamp(0.35, 1.5))
}

fn find(
    networks: &Networks,
    grey: &GrayImage,
    areas: &[PixelRect],
    zoom: f32,
) -> Result<Vec<PixelRect>> {
    let Some(sheet) = Sheet::of(grey, areas, zoom) else {
        return Ok(Vec::new());
    };
    let cores = networks.find(&sheet.image)?.into_iter();
    let cores = cores.flat_map(|core| sheet.in_frame(core));
    let cores = mending::whole(grey, &Vec::from_iter(cores), areas).into_par_iter();
    Ok(cores
        .flat_map_iter(|core| fitting::lines(grey, core))
        .collect())
}
