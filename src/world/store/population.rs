//! A count of cells, and their bounding box in the world.

use crate::life::Rect;

/// The number of cells that are in a state other than 0, and their bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    pub count: u128,
    pub bounds: Option<Rect>,
}

impl Population {
    /// Returns the population of two places together. They must share no cell.
    pub fn merged(self, other: Self) -> Self {
        let bounds = self.bounds.into_iter().chain(other.bounds).reduce(Rect::union);
        Self { count: self.count + other.count, bounds }
    }
}
