//! Finds the pieces that glyphs are made of, whatever their colours.
//!
//! Only changes along a row count as edges. Underlines, separators and the tops and bottoms of
//! boxes have none, so they never join one line of text to another.

use image::GrayImage;

use crate::pixels::frame::row;
use crate::pixels::{PixelRect, blobs};

/// The least step in grey that is an edge. Faint placeholder text has about twice this.
pub(super) const EDGE: u8 = 18;
/// The side of the squares in which edges are compared with their neighbours.
const TILE: usize = 8;
/// Flat stretches are skipped this many pixels at a time.
const STRIDE: usize = 32;

/// The bounds of each connected set of edges, leaving out borders.
pub(super) fn find(grey: &GrayImage) -> Vec<PixelRect> {
    let mut pieces = blobs::connect(&edges(grey), grey.width() as usize);
    pieces.retain(|&piece| !is_side_of_box(grey, piece) && !is_boundary(grey, piece));
    pieces
}

/// A straight edge longer than this is a border, and no glyph's stem.
pub(super) fn tallest_text(grey: &GrayImage) -> u32 {
    (grey.height() / 8).max(96)
}

/// The step in grey at each pixel that is an edge, and zero elsewhere.
fn edges(grey: &GrayImage) -> Vec<u8> {
    let (width, longest) = (grey.width() as usize, tallest_text(grey) as usize);
    let mut edges = vec![0; grey.len()];
    let tiles_across = width.div_ceil(TILE);
    let mut peaks = vec![0; tiles_across * (grey.height() as usize).div_ceil(TILE)];
    // The rows over which each column has had an unbroken edge.
    let mut streaks = vec![0..0; width];
    for (y, row) in grey.chunks_exact(width).enumerate() {
        for start in (1..width).step_by(STRIDE) {
            let end = (start + STRIDE).min(width);
            if row[start..end] == row[start - 1..end - 1] {
                continue;
            }
            for x in start..end {
                let step = row[x].abs_diff(row[x - 1]);
                if step < EDGE {
                    continue;
                }
                let peak = &mut peaks[y / TILE * tiles_across + x / TILE];
                *peak = step.max(*peak);
                let streak = &mut streaks[x];
                *streak = if streak.end == y { streak.start } else { y }..y + 1;
                if streak.len() < longest {
                    edges[y * width + x] = step;
                } else if streak.len() == longest {
                    streak
                        .clone()
                        .for_each(|above| edges[above * width + x] = 0);
                }
            }
        }
    }
    drop_faint(&mut edges, width, &peaks);
    drop_dotted_rules(&mut edges, width);
    edges
}

/// Beside strong edges, far fainter ones are a JPEG's ringing, a texture or a bubble's rim.
fn drop_faint(edges: &mut [u8], width: usize, peaks: &[u8]) {
    let across = width.div_ceil(TILE);
    let around = |tile: usize, count: usize| tile.saturating_sub(1)..(tile + 2).min(count);
    for (tile, _) in peaks.iter().enumerate().filter(|&(_, &peak)| peak > 0) {
        let (column, band) = (tile % across, tile / across);
        let bands = around(band, peaks.len() / across);
        let nearby = bands.flat_map(|band| &peaks[band * across..][around(column, across)]);
        let least = nearby.max().map_or(0, |peak| peak / 7);
        for row in edges.chunks_exact_mut(width).skip(band * TILE).take(TILE) {
            let steps = &mut row[column * TILE..((column + 1) * TILE).min(width)];
            steps
                .iter_mut()
                .filter(|step| **step < least)
                .for_each(|step| *step = 0);
        }
    }
}

/// A dotted or dashed rule has edges along its row, and would tie a whole grid into one piece.
/// Letters that fill a row so densely go on above it or below it.
fn drop_dotted_rules(edges: &mut [u8], width: usize) {
    const WIDEST_GAP: usize = 12;
    const SHORTEST: usize = 64;
    const THICKEST: usize = 3;
    for y in THICKEST..(edges.len() / width).saturating_sub(THICKEST) {
        let mut x = 0;
        while let Some(skipped) = edges[y * width + x..(y + 1) * width]
            .iter()
            .position(|&edge| edge != 0)
        {
            let start = x + skipped;
            x = start;
            while let Some(skipped) = edges[y * width + x..(y + 1) * width]
                .iter()
                .take(WIDEST_GAP + 1)
                .position(|&edge| edge != 0)
            {
                x += skipped + 1;
            }
            let count = |y: usize| {
                edges[y * width..][start..x]
                    .iter()
                    .filter(|&&edge| edge != 0)
                    .count()
            };
            if x - start >= SHORTEST && (count(y - THICKEST) + count(y + THICKEST)) * 6 < count(y) {
                edges[y * width..][start..x].fill(0);
            }
        }
    }
}

/// Whether straight edges run on from both the top and the bottom, further than those of an E.
fn is_side_of_box(grey: &GrayImage, piece: PixelRect) -> bool {
    if piece.height < 12 || piece.width > piece.height * 2 / 3 {
        return false;
    }
    // In a tight box, the first letters may be one piece with the side.
    let middle = &row(grey, piece.center().1)[piece.x as usize - 1..piece.right() as usize];
    if middle
        .windows(2)
        .filter(|pair| pair[0].abs_diff(pair[1]) >= EDGE)
        .count()
        > 3 + piece.height as usize / 24
    {
        return false;
    }
    let reach = piece.height;
    let ways = [
        piece.right()..piece.right() + reach,
        piece.x.saturating_sub(reach)..piece.x,
    ];
    ways.into_iter()
        .filter(|way| way.len() == reach as usize && way.end <= grey.width())
        .any(|way| {
            let way = way.start as usize..way.end as usize;
            let has_edge_near = |end: u32| {
                (end.saturating_sub(2).max(1)..(end + 3).min(grey.height())).any(|y| {
                    let (upper, lower) =
                        (&row(grey, y - 1)[way.clone()], &row(grey, y)[way.clone()]);
                    upper
                        .iter()
                        .zip(lower)
                        .all(|(upper, lower)| upper.abs_diff(*lower) >= EDGE / 2)
                })
            };
            has_edge_near(piece.y) && has_edge_near(piece.bottom())
        })
}

/// Whether the piece parts two areas of different colour, as the rim of a bubble or an avatar does.
/// The edge of a stroke has the other edge close by.
fn is_boundary(grey: &GrayImage, piece: PixelRect) -> bool {
    let reach = (piece.height as usize * 2 / 5).max(5);
    let parts_areas = |quarter: &u32| {
        let row = row(grey, piece.y + piece.height * quarter / 4);
        let (left, right) = (
            &row[..(piece.x as usize - 1).max(1)],
            &row[(piece.right() as usize).min(row.len() - 1)..],
        );
        let sides = [
            &left[left.len().saturating_sub(reach)..],
            &right[..reach.min(right.len())],
        ];
        let is_flat = |side: &[u8]| side.iter().all(|pixel| pixel.abs_diff(side[0]) < EDGE);
        let step = sides[0][0].abs_diff(sides[1][sides[1].len() - 1]);
        let inside = row[piece.x as usize - 1..piece.right() as usize].windows(2);
        let travel: u32 = inside
            .map(|pair| u32::from(pair[0].abs_diff(pair[1])))
            .sum();
        let is_one_step = travel <= u32::from(step) + u32::from(EDGE);
        // The end of a dash parts two areas too, but is low and strong.
        sides.into_iter().all(is_flat)
            && is_one_step
            && step >= EDGE
            && (piece.height >= 5 || step < 2 * EDGE)
    };
    piece.width <= 2 + piece.height * 3 / 2 && (1..4).filter(parts_areas).count() >= 2
}
