//! Writes the rows of all pages. Those that share columns make one table, even over a page break,
//! so that every cell is masked under its header.

use std::collections::HashMap;

use hayro_interpret::kurbo::Rect;

use super::blocks::{Block, shared_width};
use super::rows::Row;

/// So many rows that do not fit may stand inside a table: a subheading, or a footer and a header.
const MOST_STRAYS: usize = 5;

pub(super) enum Part {
    Row(Row),
    Text(String),
}

pub(super) fn written(pages: Vec<Vec<Part>>) -> String {
    let mut writer = Writer::for_pages(&pages);
    for (page, parts) in pages.into_iter().enumerate() {
        for part in parts {
            match part {
                Part::Row(row) => writer.add(page, row),
                Part::Text(text) => {
                    writer.end_table();
                    writer.texts.push(text);
                }
            }
        }
    }
    writer.end_table();
    writer.texts.join("\n\n")
}

#[derive(Default)]
struct Writer {
    texts: Vec<String>,
    table: Table,
    /// The page of the table's last row.
    page: usize,
    /// What came after that row.
    strays: Vec<Row>,
    /// Headers and footers that the table has run past.
    put_off: Vec<Row>,
    /// How often each row of one line occurs, whatever its numbers.
    seen: HashMap<String, usize>,
}

impl Writer {
    fn for_pages(pages: &[Vec<Part>]) -> Self {
        let mut writer = Self::default();
        for part in pages.iter().flatten() {
            if let Part::Row(row) = part
                && row.is_one_line()
            {
                *writer.seen.entry(without_numbers(row)).or_default() += 1;
            }
        }
        writer
    }

    fn add(&mut self, page: usize, row: Row) {
        let is_new_page = page != self.page;
        let repeats = |row: &Row| self.seen.get(&without_numbers(row)) > Some(&1);
        let Some(last) = self.table.rows.last() else {
            return self.begin(page, row);
        };
        let is_next =
            !is_new_page && (0.0..last.cells[0].size()).contains(&(row.area.y0 - last.area.y1));
        let is_straight_after = is_new_page && self.strays.iter().all(repeats);
        if as_prose(&row) == as_prose(&self.table.rows[0]) {
            // The header again: of the same table on its next page, or of another one.
            if !is_straight_after || self.table.rows.len() == 1 {
                self.end_table();
                self.begin(page, row);
            }
        } else if is_straight_after && !repeats(&row) && self.table.finish_last_row(&row) {
            self.put_off.append(&mut self.strays);
            self.page = page;
        } else if row.cells.len() > 1
            && (self.table.fits(&row) || (is_next && self.strays.is_empty()))
        {
            let strays = std::mem::take(&mut self.strays).into_iter();
            let (furniture, inside): (Vec<_>, Vec<_>) =
                strays.partition(|it| is_new_page && repeats(it));
            self.put_off.extend(furniture);
            inside
                .into_iter()
                .chain([row])
                .for_each(|row| self.table.push(row));
            self.page = page;
        } else if self.strays.len() < MOST_STRAYS && (repeats(&row) || self.table.is_at_home(&row))
        {
            self.strays.push(row);
        } else {
            // The last stray may be the header of another table.
            let header = self.strays.pop_if(|it| it.cells.len() > 1);
            self.end_table();
            header
                .into_iter()
                .chain([row])
                .for_each(|row| self.add(page, row));
        }
    }

    fn begin(&mut self, page: usize, row: Row) {
        self.page = page;
        match row.cells.len() {
            1 => self.texts.push(as_prose(&row)),
            _ => self.table.push(row),
        }
    }

    fn end_table(&mut self) {
        let table = std::mem::take(&mut self.table);
        match table.rows.as_slice() {
            [] => {}
            [lone] => self.texts.push(as_prose(lone)),
            _ => self.texts.push(table.written()),
        }
        let rest = self.put_off.drain(..).chain(self.strays.drain(..));
        self.texts.extend(rest.map(|it| as_prose(&it)));
    }
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    /// What the cells of its fullest rows take up.
    columns: Vec<Rect>,
}

impl Table {
    fn push(&mut self, row: Row) {
        let areas = row.cells.iter().map(|it| it.area);
        if row.cells.len() > self.columns.len() {
            self.columns = areas.collect();
        } else if row.cells.len() == self.columns.len() {
            for (column, area) in self.columns.iter_mut().zip(areas) {
                *column = column.union(area);
            }
        }
        self.rows.push(row);
    }

    /// Whether no cell lies in two columns, and no two in one.
    fn fits(&self, row: &Row) -> bool {
        let cells = Vec::from_iter(row.cells.iter().map(|it| it.area));
        let spans = |one: &Rect, others: &[Rect]| {
            others
                .iter()
                .filter(|it| shared_width(*one, **it) > 0.0)
                .count()
                > 1
        };
        let is_own = |(cell, column): (&Rect, &Rect)| shared_width(*cell, *column) > 0.0;
        (cells.len() == self.columns.len() && cells.iter().zip(&self.columns).all(is_own))
            || (!cells.iter().any(|it| spans(it, &self.columns))
                && !self.columns.iter().any(|it| spans(it, &cells)))
    }

    /// Whether it could be a row with one cell filled.
    fn is_at_home(&self, row: &Row) -> bool {
        row.cells.len() == 1 && row.cells[0].lines.len() <= 4 && self.fits(row)
    }

    /// Takes in the rest of the cells that a page break cut, if that is what this row is.
    fn finish_last_row(&mut self, rest: &Row) -> bool {
        let Some(last) = self.rows.last_mut() else {
            return false;
        };
        let is_open = |cell: &Block| cell.lines[0].ends_in_space;
        let cut_above = |cell: &Block| {
            let is_cut = |it: &Block| {
                it.area.y1 + 1.0 > last.area.y1
                    && (it.lines.len() > 1 || (is_open(it) && !last.cells.iter().all(is_open)))
            };
            let holds = |it: &Block| {
                shared_width(it.area, cell.area) > 0.0 && cell.area.width() < 2.0 * it.area.width()
            };
            last.cells.iter().position(|it| is_cut(it) && holds(it))
        };
        let above: Option<Vec<_>> = rest.cells.iter().map(cut_above).collect();
        let Some(above) = above.filter(|it| it.len() < last.cells.len()) else {
            return false;
        };
        for (at, cell) in above.into_iter().zip(&rest.cells) {
            last.cells[at].lines.extend_from_slice(&cell.lines);
        }
        true
    }

    /// Each cell goes to its nearest column that leaves room for the cells after it.
    fn spread<'r>(&self, row: &'r Row) -> Vec<Option<&'r Block>> {
        let mut spread = vec![None; self.columns.len()];
        let mut first = 0;
        for (at, cell) in row.cells.iter().enumerate() {
            let last = self.columns.len() - (row.cells.len() - at);
            let nearness = |column: &usize| shared_width(cell.area, self.columns[*column]).min(0.0);
            let nearest = (first..=last)
                .rev()
                .max_by(|one, two| nearness(one).total_cmp(&nearness(two)));
            let column = nearest.unwrap_or(first);
            (spread[column], first) = (Some(cell), column + 1);
        }
        spread
    }

    fn written(&self) -> String {
        let cells = self.rows.iter().flat_map(|it| &it.cells);
        let draws_spaces = cells
            .flat_map(|it| it.lines.iter().rev().skip(1))
            .any(|it| it.ends_in_space);
        let row = |row: &Row| {
            let cell = |(cell, column): (Option<&Block>, &Rect)| {
                let text = cell.map(|it| it.as_cell(column.width(), draws_spaces));
                text.unwrap_or_default().replace('|', "¦")
            };
            let cells = Vec::from_iter(self.spread(row).into_iter().zip(&self.columns).map(cell));
            format!("| {} |", cells.join(" | "))
        };
        Vec::from_iter(self.rows.iter().map(row)).join("\n")
    }
}

/// Two addresses side by side come one after the other.
fn as_prose(row: &Row) -> String {
    let gap = if row.is_one_line() { "  " } else { "\n\n" };
    Vec::from_iter(row.cells.iter().map(Block::as_prose)).join(gap)
}

fn without_numbers(row: &Row) -> String {
    as_prose(row).replace(char::is_numeric, "")
}
