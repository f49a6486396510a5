//! A count of cells, and their bounding box in the world.

use crate::census::CellSet;
use crate::life::Rect;

/// How many cells are in a state other than 0, and their bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    pub count: u128,
    pub bounds: Option<Rect>,
}

impl Population {
    pub(super) fn of_cells(cells: &CellSet) -> Self {
        Self { count: cells.cells().len() as u128, bounds: cells.bounds() }
    }

    /// The population of two places that share no cell.
    pub(super) fn merged(self, other: Self) -> Self {
        let bounds = self.bounds.into_iter().chain(other.bounds).reduce(Rect::union);
        Self { count: self.count + other.count, bounds }
    }
}
