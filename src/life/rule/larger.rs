//! Larger than Life rules, in which a cell counts the live cells within a range of up to 500.

/// The shape of the neighbourhood: a square, a diamond or a disc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeighbourhoodShape {
    Moore,
    VonNeumann,
    Circular,
}

/// A Larger than Life rule. Its counts always include the middle cell, however the rule was spelled.
#[derive(Debug, PartialEq, Eq)]
pub struct LargerThanLife {
    pub range: u32,
    pub(super) shape: NeighbourhoodShape,
    /// The counts at which a cell's outcome flips, in rising order: index 0 for a dead cell and index 1 for a live
    /// one. The cell is live in the next generation if its count reaches an odd number of these thresholds.
    pub thresholds: [Vec<u32>; 2],
}

impl LargerThanLife {
    /// Returns how many cells the neighbourhood extends to each side, in the row that is `rows` rows from its middle.
    /// The shape is symmetric, so the same holds for columns.
    pub fn half_width(&self, rows: u32) -> u32 {
        match self.shape {
            NeighbourhoodShape::Moore => self.range,
            NeighbourhoodShape::VonNeumann => self.range - rows,
            // The disc holds the cells whose centres are nearer than the range plus a half.
            NeighbourhoodShape::Circular => (self.range * (self.range + 1) - rows * rows).isqrt(),
        }
    }

    pub fn is_square(&self) -> bool {
        self.shape == NeighbourhoodShape::Moore
    }

    /// Returns the number of cells in the neighbourhood, including the middle one.
    pub fn cells(&self) -> u32 {
        (0..=2 * self.range).map(|row| 2 * self.half_width(row.abs_diff(self.range)) + 1).sum()
    }

    pub fn is_live_next(&self, is_live: bool, count: u32) -> bool {
        self.thresholds[usize::from(is_live)].partition_point(|&threshold| threshold <= count) % 2 == 1
    }
}
