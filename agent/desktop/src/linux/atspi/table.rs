//! Tables and lists that are too long to ask for their children.

use atspi::State;
use futures::future::try_join_all;

use super::{COMPONENT, Extents, Handle, SCREEN_COORDINATES};
use crate::native::bus::wait;
use crate::platform::{MOST_SELECTED, Reach, cell_place};
use crate::{Area, Result};

const TABLE: &str = "org.a11y.atspi.Table";
const SELECTION: &str = "org.a11y.atspi.Selection";
const MOST_ROWS: usize = 120;
const MOST_COLUMNS: usize = 40;
/// How far to move on from a point at which there is no new child.
const STRIDE: i32 = 6;
/// Longer than any screen, since a list may give its whole length as its height.
const LONGEST_SIDE: i32 = 8000;
/// A sheet's headers are looked for in this many rows from its top.
const TOP_ROWS: u32 = 3;

impl Handle {
    /// The children in view, found by asking what lies at points, a row at a time.
    pub(super) async fn children_by_probing(
        &self,
        reach: Reach,
        is_sheet: bool,
    ) -> Result<Vec<Self>> {
        let Some((left, top, width, height)) = self.extents().await?.filter(|_| reach.is_in_view())
        else {
            return Ok(Vec::new());
        };
        let (right, bottom) = (left.saturating_add(width), top.saturating_add(height));
        let (left, top) = (left.max(0) + 2, top.max(0) + 2);
        let (right, bottom) = (right.min(LONGEST_SIDE), bottom.min(LONGEST_SIDE));
        let rows = match reach {
            Reach::At(point) => {
                let own = |value: f64, shift: i32| (value / self.app.scale) as i32 - shift;
                let (x, y) = (own(point.x, self.shift.0), own(point.y, self.shift.1));
                if is_sheet {
                    return Ok(Vec::from_iter(self.child_at(x, y).await?));
                }
                vec![y]
            }
            _ => {
                self.steps(top..bottom, MOST_ROWS, |y| (left, y), |it| it.1 + it.3)
                    .await?
            }
        };
        let Some(&first) = rows.first() else {
            return Ok(Vec::new());
        };
        let columns = self
            .steps(left..right, MOST_COLUMNS, |x| (x, first), |it| it.0 + it.2)
            .await?;
        let mut children = Vec::new();
        for y in rows {
            let cells = columns.iter().map(|&x| async move {
                let cell = self.child_at(x, y).await?;
                // The first row and column give the sheet's grid. Other cells matter if they are in use.
                match cell {
                    Some(cell)
                        if is_sheet && y != first && x != left && cell.is_blank().await? =>
                    {
                        Ok(None)
                    }
                    cell => Result::Ok(cell),
                }
            });
            children.extend(try_join_all(cells).await?.into_iter().flatten());
        }
        children.dedup();
        if is_sheet {
            let top_rows = self.rows_above(children.iter().take(columns.len())).await?;
            children.splice(..0, top_rows);
        }
        Ok(children)
    }

    /// One position for each child along a line.
    async fn steps(
        &self,
        mut along: std::ops::Range<i32>,
        most: usize,
        point: impl Fn(i32) -> (i32, i32),
        end_of: impl Fn(Extents) -> i32,
    ) -> Result<Vec<i32>> {
        let (mut found, mut last) = (Vec::new(), None);
        while !along.is_empty() && found.len() < most {
            let (x, y) = point(along.start);
            let extents = match self.child_at(x, y).await? {
                Some(child) => child.extents().await?,
                None => None,
            };
            if extents.is_some() && extents != last {
                found.push(along.start);
            }
            last = extents;
            along.start = (along.start + STRIDE).max(extents.map_or(0, &end_of) + 2);
        }
        Ok(found)
    }

    async fn child_at(&self, x: i32, y: i32) -> Result<Option<Self>> {
        let place = (x, y, SCREEN_COORDINATES);
        let child = self
            .call((COMPONENT, "GetAccessibleAtPoint"), &place)
            .await?;
        Ok(self.real(child).filter(|child| child != self))
    }

    async fn is_blank(&self) -> Result<bool> {
        let (length, states) = futures::try_join!(self.length(), self.states())?;
        Ok(length == 0 && !states.has(State::Focused))
    }

    /// The sheet's first cells in the columns of these, where they have scrolled away.
    async fn rows_above(&self, first_row: impl Iterator<Item = &Self>) -> Result<Vec<Self>> {
        let names = try_join_all(first_row.map(Self::name)).await?;
        let places = names.iter().filter_map(|name| cell_place(name));
        let above = places.flat_map(|(row, column)| {
            (0..row.min(TOP_ROWS)).map(move |row| (row as i32, column as i32))
        });
        let above: Vec<_> = above.collect();
        let cells = try_join_all(
            above
                .iter()
                .map(|place| self.call((TABLE, "GetAccessibleAt"), place)),
        )
        .await?;
        let cells = cells.into_iter().filter_map(|cell| self.real(cell));
        Ok(cells
            .map(|cell| Self {
                wanted: true,
                ..cell
            })
            .collect())
    }

    pub(super) async fn headers(&self) -> Result<Vec<(String, Area)>> {
        let count: i32 = self.property((TABLE, "NColumns")).await?.unwrap_or(0);
        let headers = (0..count).take(MOST_COLUMNS).map(|column| async move {
            let Some(header) = self.real(self.call((TABLE, "GetColumnHeader"), &column).await?)
            else {
                return Result::Ok(None);
            };
            let (name, area) = futures::try_join!(header.name(), header.area())?;
            Ok(area.map(|area| (name.trim().to_owned(), area)))
        });
        Ok(try_join_all(headers).await?.into_iter().flatten().collect())
    }

    pub(crate) fn selected(&self) -> Result<Vec<Self>> {
        let list = self.clone();
        wait(async move {
            let count: i32 = list
                .property((SELECTION, "NSelectedChildren"))
                .await?
                .unwrap_or(0);
            let numbers: Vec<_> = (0..count).take(MOST_SELECTED).collect();
            let selected = numbers
                .iter()
                .map(|it| list.call((SELECTION, "GetSelectedChild"), it));
            let selected = try_join_all(selected).await?.into_iter();
            Ok(selected.filter_map(|child| list.real(child)).collect())
        })?
    }
}
