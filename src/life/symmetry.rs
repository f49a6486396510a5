//! The symmetries that a soup which fills a grid can have, by the names of their groups.

use std::fmt;
use std::str::FromStr;

use super::Size;

/// The symmetry of a random soup. `C4` and `D8` need a square grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// No symmetry.
    C1,
    /// The soup is the same after a half turn.
    C2,
    /// The soup is the same after a quarter turn.
    C4,
    /// Left mirrors right.
    D2,
    /// Left mirrors right, and top mirrors bottom.
    D4,
    /// The soup has all the symmetries of a square.
    D8,
}

impl Symmetry {
    pub(crate) const ALL: [Self; 6] = [Self::C1, Self::C2, Self::C4, Self::D2, Self::D4, Self::D8];

    /// Returns the set of *maps* that leave a soup of this symmetry as it is, with one bit for each.
    ///
    /// The eight ways to flip and turn a square are numbered by adding 1 to mirror x, 2 to mirror y, and 4 to then swap
    /// x and y.
    pub(crate) fn maps(self) -> u32 {
        match self {
            Self::C1 => 0b0000_0001,
            Self::C2 => 0b0000_1001,
            Self::C4 => 0b0110_1001,
            Self::D2 => 0b0000_0011,
            Self::D4 => 0b0000_1111,
            Self::D8 => 0b1111_1111,
        }
    }

    pub(crate) fn needs_square(self) -> bool {
        // The maps from 4 on swap x and y.
        self.maps() >> 4 != 0
    }

    /// Returns the cell that `(x, y)` copies, which is the first of its images, in reading order.
    #[inline(always)]
    pub(crate) fn source(self, size: Size, x: u32, y: u32) -> (u32, u32) {
        // Each image is given as its row and its column, so that the first in reading order is the minimum.
        let images = (1..8).filter(|map| self.maps() >> map & 1 != 0).map(|map| {
            let x = if map & 1 != 0 { size.width() - 1 - x } else { x };
            let y = if map & 2 != 0 { size.height() - 1 - y } else { y };
            if map & 4 != 0 { (x, y) } else { (y, x) }
        });
        let (y, x) = images.fold((y, x), Ord::min);
        (x, y)
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a symmetry is C2 or C4 (turns), D2 or D4 (mirrors), D8 (both) or C1 (none)")]
pub struct SymmetryError;

impl FromStr for Symmetry {
    type Err = SymmetryError;

    fn from_str(text: &str) -> Result<Self, SymmetryError> {
        Self::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(text.trim())).ok_or(SymmetryError)
    }
}
