//! The finder breaks faint lines into words, and can stop inside one. A value in pieces is not recognised,
//! and a piece that was passed over stays in the picture.

use image::GrayImage;

use super::fitting::Surroundings;
use crate::pixels::PixelRect;

/// In a core's heights. Ink that goes on further with no gap and no core is a picture.
const FARTHEST: u32 = 12;

/// Each core carried on to where its ink ends, and joined to those that it meets. None leaves its area.
pub(super) fn whole(grey: &GrayImage, cores: &[PixelRect], areas: &[PixelRect]) -> Vec<PixelRect> {
    let lengthened = |&core: &PixelRect| {
        // A narrower one may be an icon or a day of the month, among others.
        if core.width < 3 * core.height {
            return core;
        }
        let area = areas.iter().find(|it| it.contains(core.center()));
        let area = area.copied().unwrap_or(core);
        let others = Vec::from_iter(cores.iter().copied().filter(|it| is_level(*it, core)));
        let left = end(grey, core, &others, (area.x.max(1)..core.x).rev());
        let right = end(grey, core, &others, core.right()..area.right());
        core.with_columns(left.unwrap_or(core.x), right.unwrap_or(core.right()))
    };
    let mut cores = Vec::from_iter(cores.iter().map(lengthened));
    cores.sort_by_key(|it| it.x);
    let (mut done, mut open) = (Vec::new(), Vec::<PixelRect>::new());
    for core in cores {
        done.extend(open.extract_if(.., |it| it.right() < core.x));
        match open.iter_mut().find(|it| is_level(**it, core)) {
            Some(line) => *line = line.union(core),
            None => open.push(core),
        }
    }
    done.append(&mut open);
    done
}

fn is_level(one: PixelRect, other: PixelRect) -> bool {
    one.union(other).height * 2 <= one.height.min(other.height) * 3
}

/// How far along `columns` a core's ink goes: to another core, a rule, or a gap that is wider than a space.
/// `None` if the core stands for all of that already.
fn end(
    grey: &GrayImage,
    core: PixelRect,
    others: &[PixelRect],
    columns: impl Iterator<Item = u32>,
) -> Option<u32> {
    let surroundings = Surroundings::of(grey, core)?;
    let (mut last, mut gap) = (None, 0);
    for (count, x) in (0..).zip(columns) {
        let has_ink = (core.y..core.bottom()).any(|y| surroundings.is_edge(x, y));
        if gap * 3 > core.height * 2 || has_ink && surroundings.has_rule_at(x) {
            break;
        }
        if has_ink && others.iter().any(|it| (it.x..it.right()).contains(&x)) {
            return Some(x);
        }
        if count > FARTHEST * core.height {
            return None;
        }
        (last, gap) = if has_ink {
            (Some(x), 0)
        } else {
            (last, gap + 1)
        };
    }
    let last = last.filter(|x| !surroundings.rough.contains((*x, core.y)))?;
    // A core ends a little inside its line.
    Some(match last < core.x {
        true => (last + core.height / 2).min(core.x),
        false => (last - core.height / 2).max(core.right()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Strokes for letters, in the columns of these words, and a rule at each of `rules`.
    fn mended(words: &[(u32, u32)], rules: &[u32], cores: &[(u32, u32)]) -> Vec<(u32, u32)> {
        let grey = GrayImage::from_fn(400, 60, |x, y| {
            let is_a_letter = words
                .iter()
                .any(|(left, right)| (*left..*right).contains(&x));
            let is_ink = is_a_letter && x % 3 == 0 && (24..36).contains(&y) || rules.contains(&x);
            [if is_ink { 0 } else { 255 }].into()
        });
        let cores = cores
            .iter()
            .map(|(left, right)| PixelRect::between(*left, 26, *right, 34));
        let whole = whole(
            &grey,
            &Vec::from_iter(cores),
            &[PixelRect::new(0, 0, 400, 60)],
        );
        whole.iter().map(|it| (it.x, it.right())).collect()
    }

    #[test]
    fn a_line_in_pieces_becomes_one_core_from_its_first_word_to_its_last() {
        let words = [(30, 60), (63, 150), (153, 300), (303, 331)];
        assert_eq!(mended(&words, &[], &[(66, 146), (157, 296)]), [(34, 327)]);
    }

    #[test]
    fn a_rule_or_a_wide_gap_keeps_cores_apart() {
        let cores = [(33, 96), (108, 176), (196, 256)];
        assert_eq!(
            mended(&[(30, 100), (105, 180), (192, 260)], &[102], &cores),
            cores
        );
    }
}
