//! One line of text, cut out and redrawn as OCR reads best: black on white, at one size.

use std::ops::Range;

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma};

use super::Reading;
use crate::pixels::frame::row;
use crate::pixels::token::is_random;
use crate::pixels::{PixelRect, Word};
use crate::text::splits_email;

/// The height that a line is scaled to.
const HEIGHT: u32 = 26;
const MARGIN: u32 = 10;
/// Recognition takes time in proportion to width, and loses little on text this much narrower.
const SQUEEZE: f32 = 0.85;
/// The least difference from the background that counts as ink.
const FAINTEST: u8 = 24;

/// How far each pixel of a line is from its background. Neither the line's place on screen nor its
/// polarity shows in this, so it is the key of the cache.
#[derive(Hash)]
pub(super) struct Strip {
    width: u32,
    height: u32,
    ink: Vec<u8>,
}

impl Strip {
    pub(super) fn cut(grey: &GrayImage, rect: PixelRect) -> Self {
        let columns = rect.x as usize..rect.right() as usize;
        let ground = background(grey, rect);
        let mut ink = Vec::with_capacity(rect.area() as usize);
        for y in rect.y..rect.bottom() {
            let pixels = row(grey, y)[columns.clone()].iter().zip(&ground);
            ink.extend(pixels.map(|(pixel, ground)| pixel.abs_diff(*ground)));
        }
        let mut strip = Self {
            width: rect.width,
            height: rect.height,
            ink,
        };
        strip.erase_underlines();
        strip
    }

    pub(super) fn is_blank(&self) -> bool {
        self.ink.iter().all(|&ink| ink < FAINTEST)
    }

    fn erase_underlines(&mut self) {
        let height = self.height as usize;
        for row in self
            .ink
            .chunks_exact_mut(self.width as usize)
            .skip(height * 2 / 3)
        {
            for even in row.chunk_by_mut(|a, b| a.abs_diff(*b) <= 2) {
                if even.len() >= 2 * height {
                    even.fill(0);
                }
            }
        }
    }

    /// The strongest ink in each column.
    fn peaks(&self) -> Vec<u8> {
        let mut peaks = vec![0; self.width as usize];
        for row in self.ink.chunks_exact(self.width as usize) {
            peaks
                .iter_mut()
                .zip(row)
                .for_each(|(peak, &ink)| *peak = ink.max(*peak));
        }
        peaks
    }

    /// The runs of columns that hold no ink.
    fn gaps(&self) -> Vec<Range<u32>> {
        let peaks = self.peaks();
        let faint = (peaks.iter().max().unwrap_or(&0) / 6).max(FAINTEST);
        let (mut gaps, mut x) = (Vec::new(), 0);
        for run in peaks.chunk_by(|a, b| (*a < faint) == (*b < faint)) {
            let end = x + run.len() as u32;
            if run[0] < faint {
                gaps.push(x..end);
            }
            x = end;
        }
        gaps
    }

    fn stretch(&self) -> f32 {
        SQUEEZE * HEIGHT as f32 / self.height as f32
    }

    /// The image that the engine is given.
    pub(super) fn page(&self) -> GrayImage {
        // Contrast is set locally, as one line may hold both bold black and pale grey words.
        let (peaks, reach) = (self.peaks(), self.height as usize);
        let full: Vec<u32> = (0..peaks.len())
            .map(|x| {
                let near = &peaks[x.saturating_sub(reach)..(x + reach).min(peaks.len())];
                u32::from(near.iter().copied().fold(2 * FAINTEST, u8::max))
            })
            .collect();
        // A white border lets the filter round off strokes that touch the edge.
        let mut line = GrayImage::from_pixel(self.width + 2, self.height + 2, Luma([255]));
        for (y, row) in (1..).zip(self.ink.chunks_exact(self.width as usize)) {
            for (x, (&ink, full)) in (1..).zip(row.iter().zip(&full)) {
                line.put_pixel(x, y, Luma([255 - (u32::from(ink) * 255 / full) as u8]));
            }
        }
        let width = ((line.width() as f32 * self.stretch()).round() as u32).max(1);
        let height = line.height() * HEIGHT / self.height;
        let line = DynamicImage::from(line).resize_exact(width, height, FilterType::CatmullRom);
        let mut page = GrayImage::from_pixel(width + 2 * MARGIN, height + 2 * MARGIN, Luma([255]));
        imageops::replace(&mut page, &line.into_luma8(), MARGIN.into(), MARGIN.into());
        page
    }

    /// Shares all the strip's ink among the words that were read from its page. An engine's boxes
    /// are rough, so each only chooses the gap at which a word ends.
    pub(super) fn words(&self, mut readings: Vec<Reading>) -> Vec<Word> {
        let whole = PixelRect::of_size((self.width, self.height));
        let gaps = self.gaps();
        if readings.is_empty() {
            let unread = Word::new(String::new(), whole, false);
            return Vec::from_iter((!self.is_toolbar(whole, &gaps)).then_some(unread));
        }
        if self.is_row_of_icons(&readings) {
            return Vec::new();
        }
        readings.sort_by_key(|reading| reading.rect.x);
        let (mut words, mut left) = (Vec::new(), 0);
        let mut readings = readings.into_iter().peekable();
        while let Some(reading) = readings.next() {
            let gap = readings.peek().map_or(self.width..self.width, |next| {
                let start = self.column(next.rect.x).clamp(left, self.width);
                let end = self.column(reading.rect.right()).clamp(left, start);
                self.best_gap(gaps.iter().filter(|gap| gap.start > left), end..start)
            });
            let rect = whole.with_columns(left, gap.start);
            left = gap.end;
            // Far more ink than these letters need means that the engine skipped some.
            let is_whole =
                rect.width <= (reading.text.chars().count() as u32 + 2) * self.height * 3 / 2;
            let sure = reading.is_sure() && is_whole;
            if sure
                || reading
                    .text
                    .contains(|letter: char| letter.is_ascii_digit())
                || !self.is_toolbar(rect, &gaps)
            {
                push_word(&mut words, Word::new(reading.text, rect, sure));
            }
        }
        words
    }

    /// The strip's column for one of its page's.
    fn column(&self, x: u32) -> u32 {
        (x.saturating_sub(MARGIN) as f32 / self.stretch()) as u32
    }

    /// The gap that is widest and closest to the columns that the engine took for a space.
    fn best_gap<'a>(
        &self,
        gaps: impl Iterator<Item = &'a Range<u32>>,
        space: Range<u32>,
    ) -> Range<u32> {
        // Negative when the two are apart.
        let overlap = |gap: &Range<u32>| {
            i64::from(gap.end.min(space.end)) - i64::from(gap.start.max(space.start))
        };
        let near = gaps.filter(|gap| -overlap(gap) * 3 <= i64::from(self.height));
        let best = near.max_by_key(|gap| gap.len() as i64 + 2 * overlap(gap));
        best.cloned().unwrap_or(space.end..space.end)
    }

    /// Whether nearly all of it is squares with room between them, as a toolbar is and no writing.
    pub(super) fn is_row_of_icons(&self, readings: &[Reading]) -> bool {
        let count = |is: fn(char) -> bool| {
            readings
                .iter()
                .map(|it| it.text.matches(is).count())
                .sum::<usize>()
        };
        let is_a_word =
            |it: &Reading| it.confidence >= 0.8 && it.text.matches(char::is_lowercase).count() >= 4;
        // A code has a box for each digit, and Chinese is written in squares.
        let is_writing = count(|it| it.is_ascii_digit() || it >= '\u{3040}') * 4
            > count(char::is_alphanumeric) * 3
            && readings.iter().all(Reading::is_sure);
        if is_writing || readings.iter().any(is_a_word) {
            return false;
        }
        let gaps = self.gaps();
        let wide = gaps
            .iter()
            .filter(|gap| gap.len() as u32 * 5 >= self.height);
        let starts = [0].into_iter().chain(wide.clone().map(|gap| gap.end));
        let ends = wide.map(|gap| gap.start).chain([self.width]);
        let widths: Vec<_> = starts
            .zip(ends)
            .map(|(start, end)| end.saturating_sub(start))
            .collect();
        let squares = widths
            .iter()
            .filter(|it| **it * 4 <= self.height * 5)
            .count();
        self.height >= 16 && widths.len() >= 5 && squares * 10 >= widths.len() * 9
    }

    /// Whether `part` is a row of icons: square things that stand further apart than letters do.
    fn is_toolbar(&self, part: PixelRect, gaps: &[Range<u32>]) -> bool {
        let wide = gaps.iter().filter(|gap| {
            gap.start > part.x && gap.end < part.right() && gap.len() as u32 * 2 >= self.height
        });
        let starts = std::iter::once(part.x).chain(wide.clone().map(|gap| gap.end));
        let ends = wide.clone().map(|gap| gap.start).chain([part.right()]);
        wide.count() > 0
            && starts
                .zip(ends)
                .all(|(start, end)| (end - start) * 2 <= self.height * 3)
    }
}

/// Engines see spaces after narrow letters, most of all in text that has no words. Where the ink
/// leaves room for doubt and the text is clearly one address or key, the two parts are joined.
fn push_word(words: &mut Vec<Word>, word: Word) {
    let Some(last) = words.last_mut() else {
        return words.push(word);
    };
    let (tail, head) = (last.text.expose(), word.text.expose());
    let value = tail.rsplit('=').next().unwrap_or(tail);
    let tenths = last.rect.gap_across(word.rect) * 10 / word.rect.height;
    let is_long_key = |part: &str| part.len() >= 8 && is_random(part);
    let is_one_key = value.ends_with(char::is_alphanumeric)
        && head.starts_with(char::is_alphanumeric)
        && ((is_random(head) && (is_random(value) || value.len() < tail.len()))
            || (tenths < 2 && (is_long_key(value) || is_long_key(head))));
    if tenths < 6 && (is_one_key || splits_email(tail, head)) {
        *last = Word::new(
            format!("{tail}{head}"),
            last.rect.union(word.rect),
            last.sure && word.sure,
        );
    } else {
        words.push(word);
    }
}

/// The background under each column, which changes along gradients, selections and chips.
/// It is read in the clear columns between letters.
fn background(grey: &GrayImage, rect: PixelRect) -> Vec<u8> {
    let columns = rect.x as usize..rect.right() as usize;
    let above = &row(grey, rect.y.saturating_sub(1))[columns.clone()];
    let mut clear: Vec<_> = above.iter().copied().map(Some).collect();
    let mut counts = [0_u32; 256];
    // The lowest rows are left out, as an underline crosses every column.
    for y in rect.y..rect.y + rect.height * 2 / 3 + 1 {
        for (ground, &pixel) in clear.iter_mut().zip(&row(grey, y)[columns.clone()]) {
            ground.take_if(|ground| ground.abs_diff(pixel) > 10);
        }
    }
    above
        .iter()
        .for_each(|&pixel| counts[usize::from(pixel)] += 1);
    let usual = (0..=255)
        .max_by_key(|&value| counts[usize::from(value)])
        .unwrap_or(255);
    // One clear column alone may be a stem that touches the line above.
    let confirmed = |x: usize| {
        let alike = |other: &Option<u8>| {
            other
                .zip(clear[x])
                .is_some_and(|(a, b)| a.abs_diff(b) <= 10)
        };
        let beside = &above[x.saturating_sub(3)..(x + 4).min(above.len())];
        clear[x].filter(|_| beside.iter().filter(|&&pixel| alike(&Some(pixel))).count() >= 4)
    };
    let carry = |last: &mut u8, x: usize| {
        *last = confirmed(x).unwrap_or(*last);
        Some(*last)
    };
    let from_right: Vec<u8> = (0..above.len()).rev().scan(usual, carry).collect();
    let from_left = (0..above.len()).scan(usual, carry);
    let nearer = |((left, &right), &above): ((u8, &u8), &u8)| {
        if left.abs_diff(above) <= right.abs_diff(above) {
            left
        } else {
            right
        }
    };
    from_left
        .zip(from_right.iter().rev())
        .zip(above)
        .map(nearer)
        .collect()
}
