//! Blocks that stand side by side.

use hayro_interpret::kurbo::Rect;

use super::blocks::{Block, are_aligned, shared_height, shared_width};
use super::ink::Rules;
use super::lines::Line;

/// A block with more lines is a column of prose.
const TALLEST_CELL: usize = 16;

/// A paragraph is a row of one cell.
#[derive(Clone)]
pub(super) struct Row {
    /// There is at least one.
    pub cells: Vec<Block>,
    pub area: Rect,
}

impl From<Block> for Row {
    fn from(cell: Block) -> Self {
        Self {
            area: cell.area,
            cells: vec![cell],
        }
    }
}

impl Row {
    pub(super) fn is_one_line(&self) -> bool {
        self.cells.iter().all(|it| it.lines.len() == 1)
    }

    fn has_room_for(&self, block: &Block) -> bool {
        // A long value may run on under the next cell, unseen.
        let is_beside = |cell: &Block| {
            cell.lines.len().max(block.lines.len()) <= TALLEST_CELL
                && (shared_width(cell.area, block.area) <= 0.0
                    || (cell.lines.len() == 1 && block.area.x0 > cell.area.x0 + 2.0 * cell.size()))
        };
        shared_height(self.area, block.area) > 0.0 && self.cells.iter().all(is_beside)
    }

    fn add(&mut self, cell: Block) {
        self.area = self.area.union(cell.area);
        let at = self.cells.partition_point(|it| it.area.x0 <= cell.area.x0);
        self.cells.insert(at, cell);
    }
}

pub(super) fn of(blocks: Vec<Block>, rules: &Rules) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    let mut blocks = blocks.into_iter().peekable();
    while let Some(block) = blocks.next() {
        let row = rows.last().filter(|row| row.has_room_for(&block));
        let parts = (blocks.peek()).and_then(|next| without_heading(&block, next, row, rules));
        for block in parts.map_or(vec![block], Vec::from) {
            match rows.last_mut() {
                Some(row) if row.has_room_for(&block) => row.add(block),
                _ => rows.push(block.into()),
            }
        }
    }
    with_late_cells(rows.into_iter().flat_map(by_label).collect())
}

/// A row's first cell looks like the last line of what stands above it, until the next cell comes.
/// `row` is the one that the block would join.
fn without_heading(
    first: &Block,
    next: &Block,
    row: Option<&Row>,
    rules: &Rules,
) -> Option<[Block; 2]> {
    let last = first.lines.last()?;
    if shared_height(first.area, next.area) <= 0.0 || shared_width(last.area, next.area) > 0.0 {
        return None;
    }
    let is_apart = |pair: &[Line]| {
        let (upper, lower) = (&pair[0], &pair[1]);
        let word = lower.text.split(' ').next().unwrap_or_default();
        let needed = (word.chars().count() + 4) as f64 * lower.letter_width();
        let beside = Rect::new(
            upper.area.x1,
            upper.area.center().y,
            next.area.x0,
            upper.area.y1,
        );
        let is_another = match row {
            Some(row) => row.area.y1 <= next.area.y0,
            None => beside.width() > needed || !are_aligned(upper, lower, 0.0),
        };
        upper.area.y1 <= next.area.y0
            && (shared_width(upper.area, next.area) > 0.0
                || (is_another && !rules.run_down(beside)))
    };
    let (heading, cell) = first
        .lines
        .split_at(first.lines.windows(2).rposition(is_apart)? + 1);
    Some([Block::new(heading)?, Block::new(cell)?])
}

/// A block of labels beside a block of their values is a row for each.
fn by_label(row: Row) -> Vec<Row> {
    let [labels, values] = row.cells.as_slice() else {
        return vec![row];
    };
    if !labels.lines.iter().all(|it| it.text.ends_with(':')) {
        return vec![row];
    }
    let lines = labels.lines.chunks(1).filter_map(Block::new);
    with_late_cells(lines.chain([values.clone()]).map(Row::from).collect())
}

/// A spreadsheet draws the cells that wrap after all others, and a form its answers after its labels.
fn with_late_cells(drawn: Vec<Row>) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    for late in drawn {
        for late in cut_to(&rows, late) {
            match rows.iter_mut().find(|row| belongs(&late, row)) {
                Some(row) => late.cells.into_iter().for_each(|cell| row.add(cell)),
                None => rows.push(late),
            }
        }
    }
    rows
}

fn belongs(late: &Row, row: &Row) -> bool {
    let (one, two) = (late.area, row.area);
    let offsets = [
        one.y0 - two.y0,
        one.y1 - two.y1,
        one.center().y - two.center().y,
    ];
    let is_label = row.is_one_line() && row.cells[0].lines[0].text.ends_with(':');
    // Two columns of prose have paragraphs that begin or end level.
    let is_no_prose = is_label
        || row.cells.len().max(late.cells.len()) > 1
        || (row.is_one_line() && late.is_one_line());
    offsets
        .iter()
        .any(|it| it.abs() < 0.4 * late.cells[0].size())
        && is_no_prose
        && late.cells.iter().all(|cell| row.has_room_for(cell))
}

/// Late cells of one column are drawn as a paragraph is. The rows beside them say where each ends.
fn cut_to(rows: &[Row], late: Row) -> Vec<Row> {
    let [block] = late.cells.as_slice() else {
        return vec![late];
    };
    let is_beside = |row: &&Row| {
        let is_clear = |cell: &Block| shared_width(cell.area, block.area) <= 0.0;
        row.is_one_line()
            && shared_height(row.area, block.area) > 0.0
            && row.cells.iter().all(is_clear)
    };
    let beside = Vec::from_iter(rows.iter().filter(is_beside));
    let is_level = |line: &Line| {
        (beside.iter()).any(|row| (row.area.y1 - line.area.y1).abs() < line.size() / 4.0)
    };
    if beside.len() < 2 || block.lines.iter().filter(|it| is_level(it)).count() < beside.len() {
        return vec![late];
    }
    let hangs = is_level(&block.lines[0]);
    let cells = (block.lines).chunk_by(|upper, lower| !is_level(if hangs { lower } else { upper }));
    cells.filter_map(Block::new).map(Row::from).collect()
}
