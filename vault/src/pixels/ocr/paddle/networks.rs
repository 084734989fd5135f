//! One network finds text in a picture, and another reads a line.

use std::path::Path;

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage};
use rten::{Model, ModelOptions, NodeId, Value};
use rten_tensor::{Layout, NdTensor};

use super::last_layer::LastLayer;
use super::spelling::{self, Letter};
use super::{failed, pitch};
use crate::pixels::error::Result;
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
    last_layer: LastLayer,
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
        let (letters, last_layer) = (
            Vec::from_iter(letters.map(String::from)),
            LastLayer::of(&reader)?,
        );
        if last_layer.classes() != letters.len() {
            return Err(failed("its reader's classes do not fit its letters"));
        }
        Ok(Self {
            letters,
            last_layer,
            finder,
            reader,
        })
    }

    /// The core of each line: its middle rows, less a little at either end.
    pub(super) fn find(&self, page: &GrayImage) -> Result<Vec<PixelRect>> {
        let (width, height) = page.dimensions();
        let edge = |x: u32, y: u32| *page.get_pixel(x.min(width - 1), y.min(height - 1));
        let [across, down] = [width, height].map(|side| side.next_multiple_of(GRID));
        let output = self
            .finder
            .output_ids()
            .first()
            .ok_or_else(|| failed("its finder has no output"))?;
        let scores = run::<4>(
            &self.finder,
            &GrayImage::from_fn(across, down, edge),
            *output,
        )?;
        if scores.shape() != [1, 1, down as usize, across as usize] {
            return Err(failed("its finder's answer has the wrong size"));
        }
        let is_text: Vec<_> = scores
            .into_data()
            .iter()
            .map(|it| u8::from(*it > IS_TEXT))
            .collect();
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
        let features = run(&self.reader, &cut.into_luma8(), self.last_layer.input)?;
        let [1, _, steps @ (1..)] = features.shape() else {
            return Err(failed("its reader's answer has the wrong size"));
        };
        let letters = spelling::letters(&self.last_layer.scores(&features)?, self.letters.len());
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

fn run<const N: usize>(
    network: &Model,
    image: &GrayImage,
    output: NodeId,
) -> Result<NdTensor<f32, N>> {
    let plane: Vec<_> = image
        .iter()
        .map(|it| f32::from(*it) / 127.5 - 1.0)
        .collect();
    let shape = [1, 3, image.height() as usize, image.width() as usize];
    let input = Value::from_shape(shape, plane.repeat(3)).map_err(failed)?;
    let inputs = Vec::from_iter(network.input_ids().iter().copied().zip([input.into()]));
    let [output] = network.run_n(inputs, [output], None).map_err(failed)?;
    output.try_into().map_err(failed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::ocr::TEXT_MODEL;

    fn rank_of(words: &[(&str, f32)]) -> (usize, f32) {
        let reading = |&(text, confidence): &(&str, f32)| Reading {
            text: text.to_owned(),
            rect: PixelRect::default(),
            confidence,
        };
        rank(&Vec::from_iter(words.iter().map(reading)))
    }

    #[test]
    fn the_last_layer_scores_as_the_whole_reader_does() {
        let models = std::env::var_os("HUSHGATE_MODELS").expect("`make test` sets it");
        let networks =
            Networks::load(&Path::new(&models).join(TEXT_MODEL.replace('/', "--"))).unwrap();
        let Networks {
            reader, last_layer, ..
        } = &networks;
        let bars = |x: u32, y: u32| [if x % 23 < 5 && y % 40 > 8 { 0 } else { 255 }].into();
        let line = GrayImage::from_fn(150, HEIGHT, bars);
        let whole = run::<3>(reader, &line, reader.output_ids()[0])
            .unwrap()
            .into_data();
        let own = last_layer
            .scores(&run(reader, &line, last_layer.input).unwrap())
            .unwrap();
        assert_eq!(own.len(), whole.len());
        assert!(
            own.iter()
                .zip(whole)
                .all(|(own, whole)| (own - whole).abs() < 1e-4)
        );
    }

    #[test]
    fn a_whole_name_outranks_a_surer_piece_of_it() {
        assert!(rank_of(&[("fx=", 0.5), ("Leandro", 0.99)]) > rank_of(&[("x=Leandr", 0.8)]));
        assert!(rank_of(&[("Leandro", 0.7)]) > rank_of(&[("Lleandrio", 0.2)]));
        assert!(rank_of(&[("|", 0.1), ("org", 0.9)]) > rank_of(&[("|", 0.9), ("0rg", 0.8)]));
    }
}
