//! Groups the pieces of glyphs into lines of text, and sets pictures apart.

use image::GrayImage;

use super::pieces;
use crate::pixels::PixelRect;
use crate::pixels::error::{Error, Result};
use crate::pixels::frame::row;

/// A 6K display full of spreadsheet cells has about half as many.
pub(super) const MAX_LINES: usize = 10_000;
/// More than this are read as one.
const MAX_PICTURES: usize = 200;
/// Lower than the small letters of the smallest legible font.
const LOWEST_TEXT: u32 = 5;

/// The parts of an image that may hold text.
pub(super) struct Regions {
    /// Single lines on a plain background, from the top.
    pub(super) lines: Vec<PixelRect>,
    /// Photographs and textures, in which the OCR engine must find any text itself.
    pub(super) pictures: Vec<PixelRect>,
}

pub(super) fn find(grey: &GrayImage) -> Result<Regions> {
    let tallest = pieces::tallest_text(grey);
    let (huge, pieces): (Vec<_>, Vec<_>) = pieces::find(grey)
        .into_iter()
        .partition(|piece| piece.height > tallest);
    let groups = group(pieces).into_iter().flat_map(split_stacked);
    let (plain, mut busy): (Vec<_>, Vec<_>) = groups.map(|group| group.rect).partition(|&rect| {
        !could_be_text(rect) || (rect.height <= tallest && is_on_plain_ground(grey, rect))
    });
    let mut lines = attach_marks(plain);
    lines.retain(|&rect| could_be_text(rect));
    lines
        .iter_mut()
        .for_each(|line| *line = with_serifs(grey, *line));
    if lines.len() > MAX_LINES {
        return Err(Error::TooMuchText(MAX_LINES));
    }
    busy.extend(huge.into_iter().filter(|&rect| is_textured(grey, rect)));
    // A line on a gently varying picture is read both ways.
    let is_on_paint = |&line: &PixelRect| {
        rows_around(grey, line)
            .into_iter()
            .any(|y| flatness(grey, line, y, 1) >= 50)
    };
    busy.extend(lines.iter().filter(|line| !is_on_paint(line)));
    lines.sort_by_key(|line| (line.y, line.x));
    let bounds = PixelRect::of_size(grey.dimensions());
    let pictures = merge_nearby(busy)
        .into_iter()
        .filter(|picture| picture.width >= 24);
    let pictures = pictures
        .filter_map(|picture| picture.grown(8, 8).intersection(bounds))
        .collect();
    Ok(Regions { lines, pictures })
}

struct Group {
    rect: PixelRect,
    pieces: Vec<PixelRect>,
}

/// Letters are joined first and punctuation afterwards, so that an avatar cannot take the first
/// letter of a name for a comma. The last sweep crosses the gaps that the punctuation narrowed.
fn group(pieces: Vec<PixelRect>) -> Vec<Group> {
    let groups = pieces
        .into_iter()
        .map(|rect| Group {
            rect,
            pieces: vec![rect],
        })
        .collect();
    let either = |left, right| are_letters(left, right) || is_punctuation(left, right);
    sweep(sweep(sweep(groups, are_letters), either), either)
}

/// Goes from left to right, adding each group to one that last reached into its rows.
fn sweep(mut groups: Vec<Group>, belong: impl Fn(PixelRect, PixelRect) -> bool) -> Vec<Group> {
    groups.sort_by_key(|group| (group.rect.x, group.rect.y));
    let top = groups.iter().map(|group| group.rect.y).min().unwrap_or(0);
    let rows = |rect: PixelRect| (rect.y - top) as usize..(rect.bottom() - top) as usize;
    let height = groups
        .iter()
        .map(|group| rows(group.rect).end)
        .max()
        .unwrap_or(0);
    let mut latest = vec![None::<usize>; height];
    let mut joined = Vec::<Group>::new();
    for mut next in groups {
        let candidates = latest[rows(next.rect)]
            .chunk_by(|a, b| a == b)
            .filter_map(|same| same[0]);
        let host = candidates
            .filter(|&host| {
                let rect = joined[host].rect;
                // Tesseract refuses lines of over 32,767 pixels.
                rect.width < 400 * rect.height
                    && rect.is_level_with(next.rect)
                    && belong(rect, next.rect)
            })
            .max_by_key(|&host| joined[host].rect.height);
        let index = host.unwrap_or(joined.len());
        match joined.get_mut(index) {
            Some(host) => {
                host.rect = host.rect.union(next.rect);
                host.pieces.append(&mut next.pieces);
            }
            None => joined.push(next),
        }
        latest[rows(joined[index].rect)].fill(Some(index));
    }
    joined
}

fn by_height(a: PixelRect, b: PixelRect) -> (PixelRect, PixelRect) {
    if a.height <= b.height { (a, b) } else { (b, a) }
}

fn are_letters(left: PixelRect, right: PixelRect) -> bool {
    let (low, tall) = by_height(left, right);
    let gap = left.gap_across(right);
    let is_icon = tall.width * 2 <= tall.height * 3
        && tall.height * 10 > low.height * 16
        && gap * 4 >= tall.height;
    gap * 10 <= tall.height * 11 && tall.height * 10 <= low.height * 23 && !is_icon
}

fn is_punctuation(left: PixelRect, right: PixelRect) -> bool {
    let (low, tall) = by_height(left, right);
    let is_small =
        low.height * 2 <= tall.height && (low.width <= tall.height || low.height < LOWEST_TEXT);
    let is_fragment = low.shared_area(tall) * 10 >= low.area() * 7
        && low.height * 2 >= tall.height.min(12)
        && tall.height <= 5 * low.height;
    // Something no wider than it is tall may be an icon, with a line of small text beside it.
    let reach = if tall.width * 2 > tall.height * 3 {
        tall.height
    } else {
        tall.height / 6
    };
    is_fragment || (is_small && left.gap_across(right) <= reach)
}

/// Parts two lines that something as tall as both has joined.
fn split_stacked(joined: Group) -> Vec<Group> {
    let mut widths = vec![0; joined.rect.height as usize];
    for piece in &joined.pieces {
        let rows = &mut widths[(piece.y - joined.rect.y) as usize..][..piece.height as usize];
        rows.iter_mut().for_each(|width| *width += piece.width);
    }
    let lowest = LOWEST_TEXT as usize;
    let peak = |peak: &mut u32, &width: &u32| {
        *peak = width.max(*peak);
        Some(*peak)
    };
    let above: Vec<_> = widths.iter().scan(0, peak).collect();
    let below: Vec<_> = widths.iter().rev().scan(0, peak).collect();
    let valley = (lowest..widths.len().saturating_sub(lowest))
        .filter(|&y| widths[y] * 2 < above[y].min(below[widths.len() - 1 - y]))
        .min_by_key(|&y| widths[y]);
    let Some(valley) = valley.map(|y| joined.rect.y + y as u32) else {
        return vec![joined];
    };
    let mut parts = [Vec::new(), Vec::new(), Vec::new()];
    for piece in joined.pieces {
        parts[usize::from(piece.bottom() > valley) + usize::from(piece.y > valley)].push(piece);
    }
    parts
        .into_iter()
        .flat_map(group)
        .flat_map(split_stacked)
        .collect()
}

/// Gives dots, accents and underscores, which may be level with no letter, to the nearest line.
fn attach_marks(rects: Vec<PixelRect>) -> Vec<PixelRect> {
    let is_wordlike =
        |rect: &PixelRect| rect.height >= LOWEST_TEXT && rect.width >= 2 * rect.height;
    let (mut lines, mut marks): (Vec<_>, Vec<_>) = rects.into_iter().partition(is_wordlike);
    if lines.len() > MAX_LINES {
        return lines;
    }
    marks.sort_by_key(|mark| mark.y);
    let mut nearest = vec![None::<(u32, usize)>; marks.len()];
    for (index, &line) in lines.iter().enumerate() {
        let reach = line.grown(line.height / 2, line.height / 2);
        let first = marks.partition_point(|mark| mark.y < reach.y);
        let near = marks[first..]
            .iter()
            .take_while(|mark| mark.y < reach.bottom());
        for (&mark, best) in near.zip(&mut nearest[first..]) {
            let gap = mark.gap_down(line);
            let is_inside = mark.shared_area(line) == mark.area();
            let is_near = mark.height * 2 <= line.height
                && gap * 4 <= line.height
                && reach.contains(mark.center());
            if (is_inside || is_near) && best.is_none_or(|(least, _)| gap < least) {
                *best = Some((gap, index));
            }
        }
    }
    for (mark, best) in marks.into_iter().zip(nearest) {
        match best {
            Some((_, line)) => lines[line] = lines[line].union(mark),
            None => lines.push(mark),
        }
    }
    lines
}

/// In large letters, the end of a serif or a bar is as thick as the side of a block, and is no piece.
fn with_serifs(grey: &GrayImage, line: PixelRect) -> PixelRect {
    const LOWEST: u32 = 32;
    let reach = if line.height < LOWEST {
        0
    } else {
        line.height / 3
    };
    let has_ink = |x: &u32| {
        let shade = |y: u32| row(grey, y)[*x as usize];
        (line.y + 1..line.bottom()).any(|y| shade(y).abs_diff(shade(y - 1)) >= pieces::EDGE)
    };
    let before = (line.x.saturating_sub(reach)..line.x)
        .rev()
        .take_while(has_ink);
    let after = (line.right()..grey.width().min(line.right() + reach)).take_while(has_ink);
    line.with_columns(
        line.x - before.count() as u32,
        line.right() + after.count() as u32,
    )
}

fn could_be_text(rect: PixelRect) -> bool {
    let lowest = if rect.width >= 2 * rect.height {
        LOWEST_TEXT
    } else {
        LOWEST_TEXT + 2
    };
    rect.height >= lowest && rect.width * 10 >= rect.height * 3
}

/// The share of a row's pixels, in percent, that are like the one before.
fn flatness(grey: &GrayImage, rect: PixelRect, y: u32, tolerance: u8) -> usize {
    let pixels = &row(grey, y)[rect.x as usize..rect.right() as usize];
    let flat = pixels
        .windows(2)
        .filter(|pair| pair[0].abs_diff(pair[1]) <= tolerance)
        .count();
    100 * (flat + 1) / pixels.len()
}

fn rows_around(grey: &GrayImage, rect: PixelRect) -> [u32; 4] {
    let rows = [
        rect.y.saturating_sub(2),
        rect.y.saturating_sub(1),
        rect.bottom(),
        rect.bottom() + 1,
    ];
    rows.map(|y| y.min(grey.height() - 1))
}

fn is_on_plain_ground(grey: &GrayImage, rect: PixelRect) -> bool {
    let columns = rect.x as usize..rect.right() as usize;
    // A picture has a plain edge too, but its ground does not show through it.
    let shows_through = |y: u32| {
        let ground = &row(grey, y)[columns.clone()];
        let like_ground = |y| {
            row(grey, y)[columns.clone()]
                .iter()
                .zip(ground)
                .filter(|(a, b)| a.abs_diff(**b) <= 12)
                .count()
        };
        (rect.y..rect.bottom()).map(like_ground).sum::<usize>() as u64 * 5 >= rect.area()
    };
    rows_around(grey, rect)
        .into_iter()
        .any(|y| flatness(grey, rect, y, 6) >= 75 && shows_through(y))
}

/// Tells a photograph from a chart's curve or a large outline.
fn is_textured(grey: &GrayImage, rect: PixelRect) -> bool {
    (1..8).any(|eighth| flatness(grey, rect, rect.y + rect.height * eighth / 8, 6) < 75)
}

fn merge_nearby(rects: Vec<PixelRect>) -> Vec<PixelRect> {
    let mut merged = Vec::<PixelRect>::new();
    for mut rect in rects {
        while let Some(near) = merged
            .iter()
            .position(|other| other.shared_area(rect.grown(24, 24)) > 0)
        {
            rect = rect.union(merged.swap_remove(near));
        }
        merged.push(rect);
        if merged.len() > MAX_PICTURES {
            merged = Vec::from_iter(merged.into_iter().reduce(PixelRect::union));
        }
    }
    merged
}
