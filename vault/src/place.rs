//! A cell's place in a table.

/// Where a cell is. Two tables share no row and no column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// From the top.
    pub row: usize,
    /// Any number that the cells under each other share.
    pub column: usize,
}
