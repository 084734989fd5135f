//! One network finds text in a picture, and another reads a line.

use std::path::Path;

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage};
use rten::{Model, ModelOptions, Value};
use rten_tensor::Layout;

use super::pitch;
use super::spelling::{self, Letter};
use crate::pixels::error::{Error, Result};
use crate::pixels::ocr::{Reading, TEXT_MODEL_FILES};
use crate::pixels::{PixelRect, blobs};

/// The height that the reader takes.
const HEIGHT: u32 = 48;
/// The reader takes a step for every 8 columns, and needs two steps to tell a doubled letter from one.
/// Given many more, it drops spaces.
const COLUMNS_FOR_A_LETTER: f32 = 17.0;
/// A line with a word of less confidence is read again, wider.
const SETTLED: f32 = 0.85;
/// Both sides of the finder's input are multiples of this.
const GRID: u32 = 32;
/// The finder's least score for a pixel of text.
const IS_TEXT: f32 = 0.3;

pub(super) struct Networks {
    finder: Model,
    reader: Model,
    /// What each of the reader's classes stands for. The first is for nothing.
    letters: Vec<String>,
}

impl Networks {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let [finder, reader] = TEXT_MODEL_FILES.map(|name| {
            let path = folder.join(name);
            ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load_file(&path)
                .map_err(|cause| failed(format!("{}: {cause}", path.display())))
        });
        let (finder, reader) = (finder?, reader?);
        let listed = reader.metadata().get("character");
        let listed = listed.ok_or_else(|| failed("its reader lists no letters"))?;
        let letters = [""].into_iter().chain(listed.lines()).chain([" "]);
        Ok(Self {
            letters: letters.map(String::from).collect(),
            finder,
            reader,
        })
    }

    /// The core of each line: its middle rows, less a little at either end.
    pub(super) fn find(&self, page: &GrayImage) -> Result<Vec<PixelRect>> {
        let (width, height) = page.dimensions();
        let edge = |x: u32, y: u32| *page.get_pixel(x.min(width - 1), y.min(height - 1));
        let [across, down] = [width, height].map(|side| side.next_multiple_of(GRID));
        let (shape, scores) = run::<4>(&self.finder, &GrayImage::from_fn(across, down, edge))?;
        if shape != [1, 1, down as usize, across as usize] {
            return Err(failed("its finder's answer has the wrong size"));
        }
        let is_text: Vec<_> = scores.iter().map(|it| u8::from(*it > IS_TEXT)).collect();
        Ok(blobs::connect(&is_text, across as usize))
    }

    /// The words of an image of one line. Time goes by width, so it is read narrowed first.
    pub(super) fn read(&self, cut: &GrayImage) -> Result<Vec<Reading>> {
        let natural = |pitch: u32| (pitch * HEIGHT) as f32 / cut.height() as f32;
        let needed = pitch::of(cut).map_or(1.0, |it| COLUMNS_FOR_A_LETTER / natural(it));
        // Prose reads well with less than its narrow letters need, unless they are tiny for their line.
        let stretch = needed.clamp(0.62, 0.85).max((0.6 * needed).min(1.3));
        let narrow = self.read_at(cut, stretch)?;
        if least(&narrow) >= SETTLED || cut.width() < 2 * cut.height() {
            return Ok(narrow);
        }
        let wide = self.read_at(cut, (1.4 * stretch).max(1.3))?;
        Ok(if rank(&wide) >= rank(&narrow) {
            wide
        } else {
            narrow
        })
    }

    fn read_at(&self, cut: &GrayImage, stretch: f32) -> Result<Vec<Reading>> {
        let line = PixelRect::of_size(cut.dimensions());
        let width = (stretch * (line.width * HEIGHT / line.height) as f32) as u32;
        let cut = DynamicImage::from(cut.clone()).resize_exact(
            width.max(HEIGHT / 2),
            HEIGHT,
            FilterType::CatmullRom,
        );
        let ([_, steps, classes], scores) = run(&self.reader, &cut.into_luma8())?;
        if classes != self.letters.len() || steps == 0 {
            return Err(failed("its reader's answer does not fit its letters"));
        }
        let letters = spelling::letters(&scores, classes);
        let spelt = |letter: &Letter| self.letters[letter.class].as_str();
        let column = |step: usize| line.x + (step.min(steps) * line.width as usize / steps) as u32;
        let words = letters.split(|letter| spelt(letter).trim().is_empty());
        let reading = |word: &[Letter]| {
            let (first, last) = (word.first()?.step, word.last()?.step);
            let mean = word.iter().map(|it| it.score).sum::<f32>() / word.len() as f32;
            Some(Reading {
                text: word.iter().map(spelt).collect(),
                rect: line.with_columns(column(first.saturating_sub(2)), column(last + 3)),
                // Its scores crowd near 1, even for a guess.
                confidence: mean.powi(4),
            })
        };
        Ok(words.filter_map(reading).collect())
    }
}

/// Of two readings, the greater is the better. The reader drops letters far more often than it makes them up.
fn rank(words: &[Reading]) -> (usize, f32) {
    let sure = words.iter().filter(|it| it.is_sure());
    let letters = sure.flat_map(|it| it.text.chars());
    (
        letters.filter(|it| it.is_alphanumeric()).count(),
        least(words),
    )
}

/// The confidence of the most doubtful word. A lone "|" or "I" is doubtful at any width, so it counts
/// only where there is nothing else.
fn least(words: &[Reading]) -> f32 {
    let longer = words.iter().filter(|it| it.text.chars().nth(1).is_some());
    let least = longer.map(|it| it.confidence).reduce(f32::min);
    least
        .or(words.first().map(|it| it.confidence))
        .unwrap_or(0.0)
}

fn run<const N: usize>(network: &Model, image: &GrayImage) -> Result<([usize; N], Vec<f32>)> {
    let plane: Vec<_> = image
        .iter()
        .map(|it| f32::from(*it) / 127.5 - 1.0)
        .collect();
    let shape = [1, 3, image.height() as usize, image.width() as usize];
    let input = Value::from_shape(shape, plane.repeat(3)).map_err(failed)?;
    let output = network.run_one(input.into(), None).map_err(failed)?;
    let scores = rten_tensor::NdTensor::<f32, N>::try_from(output).map_err(failed)?;
    Ok((scores.shape(), scores.into_data()))
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::OcrFailed(format!("PP-OCR: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_of(words: &[(&str, f32)]) -> (usize, f32) {
        let reading = |&(text, confidence): &(&str, f32)| Reading {
            text: text.to_owned(),
            rect: PixelRect::default(),
            confidence,
        };
        rank(&Vec::from_iter(words.iter().map(reading)))
    }

    #[test]
    fn a_whole_name_outranks_a_surer_piece_of_it() {
        assert!(rank_of(&[("fx=", 0.5), ("Leandro", 0.99)]) > rank_of(&[("x=Leandr", 0.8)]));
        assert!(rank_of(&[("Leandro", 0.7)]) > rank_of(&[("Lleandrio", 0.2)]));
        assert!(rank_of(&[("|", 0.1), ("org", 0.9)]) > rank_of(&[("|", 0.9), ("0rg", 0.8)]));
    }
}
