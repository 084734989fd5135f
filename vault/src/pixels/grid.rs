//! Which lines are cells of a table. In a dense one, cells stand as close as the words of a sentence.

use std::ops::Range;

use image::GrayImage;

use super::{Line, PixelRect};
use crate::Place;

/// The least step in grey at a rule, or between two stripes.
const STEP: u8 = 8;
/// A form has a label beside a field, and a table has more.
const FEWEST_CELLS: usize = 3;
/// In a line's heights. A column may have an empty cell or two.
const LONGEST_GAP: u32 = 5;

pub(super) struct Grid<'a> {
    grey: &'a GrayImage,
    lines: &'a [Line],
    /// The lines that stand side by side, from the left.
    pub(super) rows: Vec<Vec<usize>>,
    is_cell: Vec<bool>,
}

impl<'a> Grid<'a> {
    /// `lines` run from the top.
    pub(super) fn of(lines: &'a [Line], grey: &'a GrayImage) -> Self {
        let mut rows = Vec::<Vec<usize>>::new();
        for (number, line) in lines.iter().enumerate() {
            let is_level = |row: &&mut Vec<usize>| lines[row[0]].rect.is_level_with(line.rect);
            match rows.iter_mut().rev().find(is_level) {
                Some(row) => row.push(number),
                None => rows.push(vec![number]),
            }
        }
        let mut is_cell = vec![false; lines.len()];
        for row in &mut rows {
            row.sort_by_key(|line| lines[*line].rect.x);
            (row.iter()).for_each(|line| is_cell[*line] = row.len() >= FEWEST_CELLS);
        }
        Self {
            grey,
            lines,
            rows,
            is_cell,
        }
    }

    /// The place of each line that is a cell. A column is a run of them that start under each other.
    pub(super) fn places(&self) -> Vec<Option<Place>> {
        let mut places = vec![None; self.lines.len()];
        // Each has the number of its first line, and the bounds of its last.
        let mut open = Vec::<(usize, PixelRect)>::new();
        let rows = (self.rows.iter().enumerate())
            .flat_map(|(row, cells)| cells.iter().map(move |it| (row, *it)));
        for (row, cell) in rows.filter(|(_, cell)| self.is_cell[*cell]) {
            let rect = self.lines[cell].rect;
            open.retain(|(_, last)| last.gap_down(rect) <= LONGEST_GAP * last.height);
            let above = open
                .iter()
                .position(|(_, last)| last.x.abs_diff(rect.x) * 2 <= rect.height);
            let column = above.map_or(cell, |at| open.swap_remove(at).0);
            open.push((column, rect));
            places[cell] = Some(Place { row, column });
        }
        places
    }

    pub(super) fn is_cell(&self, line: usize) -> bool {
        self.is_cell[line]
    }

    /// Whether a table's rule runs between two lines that are side by side.
    pub(super) fn parts_columns(&self, left: usize, right: usize) -> bool {
        let (one, other) = (self.lines[left].rect, self.lines[right].rect);
        let (both, between) = (one.union(other), one.right().saturating_sub(1)..other.x + 2);
        // It runs on past any letter's stem, though in the first row or the last only one way.
        let up = both.y.saturating_sub(both.height)..both.bottom();
        let down = both.y..both.bottom() + both.height;
        let is_ruled = |along| self.has_rule(between.clone(), along, |x, y| (x, y));
        // Cells that wrap are not level with each other, and only a longer rule shows that they are cells.
        let long = both.grown(0, 2 * both.height);
        self.is_cell[left] && (is_ruled(up) || is_ruled(down)) || is_ruled(long.y..long.bottom())
    }

    /// Whether a table's rule runs between a line and one under it.
    pub(super) fn parts_rows(&self, above: usize, below: usize) -> bool {
        let (one, other) = (self.lines[above].rect, self.lines[below].rect);
        // It runs on past any underline.
        let along = one.union(other).grown(2 * one.height, 0);
        let between = one.bottom().saturating_sub(2)..other.y + 2;
        let is_ruled = |along| self.has_rule(between.clone(), along, |y, x| (x, y));
        self.is_cell[above]
            && self.is_cell[below]
            && is_ruled(along.x..along.right())
            && is_ruled(along.right() - 2 * one.height..along.right())
    }

    /// Whether the grey steps at one of the places `between`, nearly all the way `along`.
    fn has_rule(
        &self,
        mut between: Range<u32>,
        along: Range<u32>,
        place: impl Fn(u32, u32) -> (u32, u32),
    ) -> bool {
        let grey = |(x, y)| self.grey.get_pixel_checked(x, y).map(|it| it[0]);
        between.any(|at| {
            let steps = along.clone().filter(|on| {
                let pair = grey(place(at, *on)).zip(grey(place(at.saturating_sub(1), *on)));
                pair.is_some_and(|(one, other)| one.abs_diff(other) >= STEP)
            });
            steps.count() * 4 >= along.len() * 3
        })
    }
}
