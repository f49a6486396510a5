//! The ways to join a grid's sides, other than into a plain torus.

use super::{Point, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seams {
    /// Opposite sides are joined. The first of each pair is what happens to x on crossing the top or the bottom,
    /// and the second to y on crossing the left or the right. A twist mirrors it.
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

    /// What is wrong with a grid of this size, if anything is.
    pub fn fault(self, size: Size) -> Option<&'static str> {
        let sides = [size.width(), size.height()];
        match self {
            Self::Sphere => (sides[0] != sides[1]).then_some("must be square"),
            Self::Opposite { twists, shifts } => (0..2)
                .any(|axis| twists[axis] && shifts[axis] != 0 && sides[axis] % 2 == 1)
                .then_some("with a shift must have an even number of cells along its twist"),
        }
    }

    /// The cell that a place outside the grid stands for. Except on a plain torus, the place must touch the grid.
    ///
    /// `run_at` in shaders/general/pad.wgsl mirrors this.
    pub fn source(self, size: Size, Point { x, y }: Point) -> [u32; 2] {
        let place = [x, y];
        let sides = [size.width(), size.height()].map(i64::from);
        let crossings = [0, 1].map(|axis| place[axis].div_euclid(sides[axis]));
        let cell = match self {
            Self::Opposite { twists, shifts } => [0, 1].map(|axis| {
                let crossings = crossings[1 - axis];
                let shift = i64::from(shifts[axis]);
                let is_mirrored = twists[axis] && crossings != 0;
                let moved = if is_mirrored { -1 - place[axis] - shift } else { place[axis] + crossings * shift };
                moved.rem_euclid(sides[axis])
            }),
            Self::Sphere => [y, x].map(|along| along.clamp(0, sides[0] - 1)),
        };
        // Beyond a sphere's corner lies that corner's own cell.
        let is_corner = self == Self::Sphere && crossings[0] != 0 && crossings[1] != 0;
        (if is_corner { [cell[1], cell[0]] } else { cell }).map(|coordinate| coordinate as u32)
    }
}
