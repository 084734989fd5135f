//! How close together a line's letters stand.

use image::GrayImage;

use crate::pixels::frame::row;

/// The distance from one narrow letter to the next, in pixels. `None` if no two stand apart.
pub(super) fn of(line: &GrayImage) -> Option<u32> {
    let mut rim = [row(line, 0), row(line, line.height() - 1)].concat();
    let middle = rim.len() / 2;
    let ground = *rim.select_nth_unstable(middle).1;
    let mut peaks = vec![0; line.width() as usize];
    for y in 0..line.height() {
        for (peak, grey) in peaks.iter_mut().zip(row(line, y)) {
            *peak = grey.abs_diff(ground).max(*peak);
        }
    }
    // The soft edges of two letters meet, and are not ink.
    let faint = (f32::from(*peaks.iter().max()?) * 0.4) as u8;
    let starts = (0..).zip(peaks.windows(2));
    let starts = starts.filter_map(|(x, it)| (it[0] <= faint && it[1] > faint).then_some(x));
    let starts: Vec<u32> = starts.collect();
    let mut pitches = Vec::from_iter(starts.windows(2).map(|it| it[1] - it[0]));
    pitches.sort_unstable();
    pitches.get(pitches.len() / 4).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_and_polarity_do_not_count() {
        for (ground, ink) in [(255, 0), (30, 140)] {
            let is_ink = |x: u32, y: u32| (3..13).contains(&y) && x % 9 > 2 && x % 45 > 8;
            let shade = |x, y| [if is_ink(x, y) { ink } else { ground }].into();
            assert_eq!(of(&GrayImage::from_fn(200, 16, shade)), Some(9));
        }
    }

    #[test]
    fn a_bar_or_a_blank_has_none() {
        let bar = |x: u32, y: u32| [if x > 2 && y == 8 { 0 } else { 255 }].into();
        assert_eq!(of(&GrayImage::from_fn(200, 16, bar)), None);
        assert_eq!(of(&GrayImage::new(1, 1)), None);
    }
}
