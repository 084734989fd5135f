//! Finds the connected parts of a mask.

use super::PixelRect;

/// Pixels this close in a row are taken for the two sides of one stroke.
const STROKE: usize = 1;
/// Empty stretches are skipped this many pixels at a time.
const STRIDE: usize = 32;

/// Pixels side by side in one row, and the piece that they belong to.
struct Run {
    start: usize,
    end: usize,
    piece: usize,
}

/// The bounds of each connected set of pixels that are not zero.
pub(super) fn connect(mask: &[u8], width: usize) -> Vec<PixelRect> {
    let (mut parents, mut bounds) = (Vec::<usize>::new(), Vec::<PixelRect>::new());
    let (mut above, mut runs) = (Vec::<Run>::new(), Vec::new());
    for (y, row) in mask.chunks_exact(width).enumerate() {
        let (mut x, mut passed) = (0, 0);
        while x < width {
            if row[x] == 0 {
                let flat = x % STRIDE == 0 && row[x..].starts_with(&[0; STRIDE]);
                x += if flat { STRIDE } else { 1 };
                continue;
            }
            let start = x;
            while let Some(skipped) = row[x..].iter().take(STROKE + 1).position(|&edge| edge != 0) {
                x += skipped + 1;
            }
            let mut rect = PixelRect::new(start as u32, y as u32, (x - start) as u32, 1);
            passed += above[passed..]
                .iter()
                .take_while(|run| run.end < start)
                .count();
            let mut piece = None;
            for touching in above[passed..].iter().take_while(|run| run.start <= x) {
                let other = root(&mut parents, touching.piece);
                rect = rect.union(bounds[other]);
                parents[other] = *piece.get_or_insert(other);
            }
            let piece = piece.unwrap_or_else(|| {
                parents.push(parents.len());
                bounds.push(rect);
                bounds.len() - 1
            });
            bounds[piece] = rect;
            runs.push(Run {
                start,
                end: x,
                piece,
            });
        }
        std::mem::swap(&mut above, &mut runs);
        runs.clear();
    }
    let roots = parents
        .iter()
        .enumerate()
        .filter(|&(piece, &parent)| piece == parent);
    roots.map(|(piece, _)| bounds[piece]).collect()
}

fn root(parents: &mut [usize], mut piece: usize) -> usize {
    while parents[piece] != piece {
        parents[piece] = parents[parents[piece]];
        piece = parents[piece];
    }
    piece
}
