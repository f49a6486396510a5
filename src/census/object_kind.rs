//! One row of a census: all the objects that have the same apgcode.

use super::{cell_set, names};
use crate::life::Point;

/// All the objects in a world that have the same apgcode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectKind {
    pub code: String,
    pub count: u64,
    /// The total number of live cells in these objects.
    pub cells: u64,
    /// The positions of the first `MAX_PLACES` of these objects in reading order. The list is never empty.
    pub places: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectClass {
    StillLife,
    Oscillator,
    Ship,
    /// The object does not repeat, is too large, or repeats only because of the world's edges.
    Unnamed,
}

impl ObjectKind {
    /// The maximum number of positions that are kept for one kind.
    const MAX_PLACES: usize = 1000;

    /// Inserts `place` in reading order, and drops the last position if the list has become too long.
    #[inline]
    pub(super) fn add_place(&mut self, place: Point) {
        let is_before = |known: &Point| cell_set::reading_order(*known) <= cell_set::reading_order(place);
        // Objects arrive roughly from the top, so once the list is full this test rejects nearly all of them.
        if self.places.get(Self::MAX_PLACES - 1).is_some_and(is_before) {
            return;
        }
        self.places.insert(self.places.partition_point(is_before), place);
        self.places.truncate(Self::MAX_PLACES);
    }

    /// Adds the objects of `other`, which has the same code.
    pub fn merge(&mut self, other: &Self) {
        for &place in &other.places {
            self.add_place(place);
        }
        self.count += other.count;
        self.cells += other.cells;
    }

    pub fn common_name(&self) -> Option<&'static str> {
        names::of(&self.code)
    }

    pub fn class(&self) -> ObjectClass {
        ObjectClass::of(&self.code)
    }
}

impl ObjectClass {
    /// Returns the class that an apgcode's prefix stands for.
    pub fn of(code: &str) -> Self {
        match code.get(..2) {
            Some("xs") => Self::StillLife,
            Some("xp") => Self::Oscillator,
            Some("xq") => Self::Ship,
            _ => Self::Unnamed,
        }
    }
}
