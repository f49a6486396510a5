//! The ways to join a grid's sides to each other.

use super::{Point, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seams {
    /// Opposite sides are joined. Index 0 of each array says what happens to x on crossing the top or the bottom, and
    /// index 1 what happens to y on crossing the left or the right. A twist mirrors the coordinate, and a shift moves
    /// it by that number of cells.
    Opposite { twists: [bool; 2], shifts: [i32; 2] },
    /// The top is joined to the left, and the bottom to the right.
    Sphere,
}

impl Seams {
    pub const TORUS: Self = Self::Opposite { twists: [false; 2], shifts: [0; 2] };

    pub fn name(self) -> &'static str {
        match self {
            Self::Opposite { twists: [false, false], .. } => "shifted torus",
            Self::Opposite { twists: [true, true], .. } => "cross-surface",
            Self::Opposite { .. } => "Klein bottle",
            Self::Sphere => "sphere",
        }
    }

    /// Returns the end of an error message if a grid of this size cannot have these seams, or `None` if it can.
    pub fn fault(self, size: Size) -> Option<&'static str> {
        let sides = [size.width(), size.height()];
        match self {
            Self::Sphere => (sides[0] != sides[1]).then_some("must be square"),
            Self::Opposite { twists, shifts } => (0..2)
                .any(|axis| twists[axis] && shifts[axis] != 0 && sides[axis] % 2 == 1)
                .then_some("with a shift must have an even number of cells along its twist"),
        }
    }

    /// Returns the x and y of the grid cell that a position outside the grid stands for. Except on a plain torus, the
    /// position must touch the grid.
    ///
    /// `run_at` in shaders/general/pad.wgsl must compute the same.
    pub fn source(self, size: Size, Point { x, y }: Point) -> [u32; 2] {
        let place = [x, y];
        let sides = [size.width(), size.height()].map(i64::from);
        let crossings = [0, 1].map(|axis| place[axis].div_euclid(sides[axis]));
        let cell = match self {
            Self::Opposite { twists, shifts } => [0, 1].map(|axis| {
                // A coordinate is twisted or shifted by crossing a seam along the other axis.
                let crossings = crossings[1 - axis];
                let shift = i64::from(shifts[axis]);
                let is_mirrored = twists[axis] && crossings != 0;
                let moved = if is_mirrored { -1 - place[axis] - shift } else { place[axis] + crossings * shift };
                moved.rem_euclid(sides[axis])
            }),
            Self::Sphere => {
                // Crossing a side swaps x and y, but beyond a corner lies that corner's own cell.
                let is_corner = crossings[0] != 0 && crossings[1] != 0;
                let unclamped = if is_corner { [x, y] } else { [y, x] };
                unclamped.map(|coordinate| coordinate.clamp(0, sides[0] - 1))
            }
        };
        cell.map(|coordinate| coordinate as u32)
    }
}
