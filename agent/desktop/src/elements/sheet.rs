//! The part of a spreadsheet that is in view.

use std::collections::BTreeMap;

use hushgate_policy::Role;

use super::Element;
use super::tree::Tree;
use super::words::tidy;
use crate::platform::cell_place;
use crate::{Area, Point};

/// A sheet's visible cells, and its first rows where those have scrolled away.
#[derive(Clone, Default, PartialEq)]
pub struct Sheet {
    /// Its name.
    pub label: String,
    /// The name of the cell that typing goes to.
    pub current: Option<String>,
    /// The numbers from 0, with the bounds of one cell of each that is in view.
    rows: BTreeMap<u32, Option<Area>>,
    columns: BTreeMap<u32, Area>,
    texts: BTreeMap<(u32, u32), String>,
}

/// A row that holds something.
pub struct SheetRow<'a> {
    /// Its number, from 1.
    pub number: u32,
    /// Each cell's text, and where that is drawn.
    pub cells: Vec<(&'a str, Option<Area>)>,
}

impl Sheet {
    pub(super) fn read<H: Clone>(tree: &Tree<H>, index: usize) -> Self {
        let mut sheet = Self {
            label: tidy(&tree.entries[index].node.name),
            ..Self::default()
        };
        for cell in tree.entries[index]
            .children
            .iter()
            .map(|it| &tree.entries[*it])
        {
            let Some((row, column)) = cell_place(&cell.node.name) else {
                continue;
            };
            // A merged cell is the largest of its row and its column.
            let least = |known: Option<Area>| match (known, cell.shown) {
                (Some(known), Some(new)) if new.width * new.height < known.width * known.height => {
                    Some(new)
                }
                (known, new) => known.or(new),
            };
            let known = sheet.rows.entry(row).or_default();
            *known = least(*known);
            let narrowest = least(sheet.columns.get(&column).copied());
            sheet.columns.extend(narrowest.map(|area| (column, area)));
            if cell.node.focused || (cell.node.selected && sheet.current.is_none()) {
                sheet.current = Some(name_of(row, column));
            }
            if !cell.node.value.trim().is_empty() {
                sheet.texts.insert((row, column), tidy(&cell.node.value));
            }
        }
        sheet
    }

    /// The cells in view, as the first and the last one's names.
    pub fn range(&self) -> Option<(String, String)> {
        let mut rows = self
            .rows
            .iter()
            .filter(|(_, area)| area.is_some())
            .map(|(row, _)| *row);
        let top = rows.next()?;
        let (left, right) = (
            self.columns.keys().next()?,
            self.columns.keys().next_back()?,
        );
        Some((
            name_of(top, *left),
            name_of(rows.next_back().unwrap_or(top), *right),
        ))
    }

    /// Whether a point lies on the cells, or on the numbers and letters along their edges.
    pub fn surrounds(&self, point: Point) -> bool {
        let cells = self.columns.values().chain(self.rows.values().flatten());
        let (Some(all), Some(one)) = (
            cells.copied().reduce(Area::union),
            self.columns.values().next(),
        ) else {
            return false;
        };
        let edges = Area::new(all.x - 3.0 * one.height, all.y - 1.1 * one.height, 1, 1);
        all.union(edges).contains(point)
    }

    /// The letters of the columns in view, up to the last that holds something.
    pub fn letters(&self) -> Vec<String> {
        self.used_columns().map(letters_of).collect()
    }

    /// The rows that hold something, with a cell for each of [`Self::letters`].
    pub fn rows(&self) -> Vec<SheetRow<'_>> {
        let rows = self.rows.keys().map(|&row| {
            let cell = |column| {
                let text = self.texts.get(&(row, column)).map_or("", String::as_str);
                (text, self.area_of_text(row, column, text))
            };
            SheetRow {
                number: row + 1,
                cells: self.used_columns().map(cell).collect(),
            }
        });
        rows.filter(|row| row.cells.iter().any(|(text, _)| !text.is_empty()))
            .collect()
    }

    /// The cell with a name such as B2, if it is in view.
    pub fn cell(&self, name: &str) -> Option<Element> {
        let (row, column) = cell_place(name)?;
        Some(Element {
            role: Role::Row,
            label: name_of(row, column),
            ..Element::text(self.area_of(row, column)?)
        })
    }

    fn used_columns(&self) -> impl Iterator<Item = u32> {
        let last = self.texts.keys().map(|(_, column)| *column).max();
        self.columns
            .keys()
            .copied()
            .filter(move |column| Some(*column) <= last)
    }

    fn area_of(&self, row: u32, column: u32) -> Option<Area> {
        let (across, down) = (self.columns.get(&column)?, (*self.rows.get(&row)?)?);
        Some(Area::new(across.x, down.y, across.width, down.height))
    }

    /// Text runs on over the empty cells to its right.
    fn area_of_text(&self, row: u32, column: u32, text: &str) -> Option<Area> {
        const WIDEST_CHARACTER: f64 = 0.6;
        let mut area = self.area_of(row, column)?;
        let needed = text.chars().count() as f64 * area.height * WIDEST_CHARACTER;
        for next in self.columns.range(column + 1..).map(|(next, _)| *next) {
            if area.width >= needed || self.texts.contains_key(&(row, next)) {
                break;
            }
            area = area.union(self.area_of(row, next)?);
        }
        Some(area)
    }
}

fn name_of(row: u32, column: u32) -> String {
    format!("{}{}", letters_of(column), row + 1)
}

fn letters_of(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.to_string(),
        before => format!("{}{last}", letters_of(before - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cells_name_and_place_give_each_other() {
        for (name, place) in [
            ("A1", (0, 0)),
            ("Z9", (8, 25)),
            ("AA10", (9, 26)),
            ("XFD1048576", (1_048_575, 16_383)),
        ] {
            assert_eq!(
                cell_place(&format!("Cell {}", name.to_lowercase())),
                Some(place)
            );
            assert_eq!(name_of(place.0, place.1), name);
        }
        for name in ["", "12", "A0", "B2x", "é1", "AAAAAAAAAA1"] {
            assert_eq!(cell_place(name), None, "{name}");
        }
    }
}
