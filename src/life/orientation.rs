//! The eight ways to flip and turn a rectangle of cells.

use super::{BitGrid, Size};
#[cfg(feature = "app")]
use super::{Point, Rect};

/// A flip or a turn. Any swap of rows and columns comes first, and then the result is mirrored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    pub transposes: bool,
    pub mirrors_x: bool,
    pub mirrors_y: bool,
}

impl Orientation {
    #[cfg(feature = "app")]
    pub const FLIP_X: Self = Self { transposes: false, mirrors_x: true, mirrors_y: false };
    #[cfg(feature = "app")]
    pub const FLIP_Y: Self = Self { transposes: false, mirrors_x: false, mirrors_y: true };
    #[cfg(feature = "app")]
    pub const CLOCKWISE: Self = Self { transposes: true, ..Self::FLIP_X };
    #[cfg(feature = "app")]
    pub const ANTICLOCKWISE: Self = Self { transposes: true, ..Self::FLIP_Y };

    /// Returns the orientation that has the effect of `self` followed by `next`.
    #[cfg(feature = "app")]
    pub fn then(self, next: Self) -> Self {
        // If `next` transposes, a mirror in x that came before it acts as a mirror in y, and the other way round.
        let earlier_mirrors_x = if next.transposes { self.mirrors_y } else { self.mirrors_x };
        let earlier_mirrors_y = if next.transposes { self.mirrors_x } else { self.mirrors_y };
        Self {
            transposes: self.transposes != next.transposes,
            mirrors_x: earlier_mirrors_x != next.mirrors_x,
            mirrors_y: earlier_mirrors_y != next.mirrors_y,
        }
    }

    #[cfg(feature = "app")]
    pub fn of_size(self, size: Size) -> Size {
        if self.transposes { Size::of(size.height(), size.width()) } else { size }
    }

    /// Turns a rectangle about its middle. Two quarter turns bring it back exactly.
    #[cfg(feature = "app")]
    pub fn of_rect(self, rect: Rect) -> Rect {
        if !self.transposes {
            return rect;
        }
        let width = rect.width() as i64;
        let height = rect.height() as i64;
        let Point { x: left, y: top } = rect.corner() + Point { x: (width - height) / 2, y: (height - width) / 2 };
        Rect { left, top, right: left + height, bottom: top + width }
    }

    pub fn of_cells(self, cells: &BitGrid) -> BitGrid {
        if self.transposes { self.mirrored(&transposed(cells)) } else { self.mirrored(cells) }
    }

    fn mirrored(self, cells: &BitGrid) -> BitGrid {
        let width = cells.size().width();
        let height = cells.size().height();
        let mut result = BitGrid::new(cells.size(), cells.planes());
        let mut reversed = Vec::new();
        for y in 0..height {
            for plane in 0..cells.planes() {
                let row = cells.row(if self.mirrors_y { height - 1 - y } else { y }, plane);
                let target = result.row_mut(y, plane);
                if self.mirrors_x {
                    reversed.clear();
                    reversed.extend(row.iter().rev().map(|word| word.reverse_bits()));
                    BitGrid::copy_bits(&reversed, width.next_multiple_of(64) - width, target, 0, width);
                } else {
                    target.copy_from_slice(row);
                }
            }
        }
        result
    }
}

/// Returns the grid with its rows and columns swapped. It works on squares of 64x64 cells.
fn transposed(cells: &BitGrid) -> BitGrid {
    let width = cells.size().width();
    let height = cells.size().height();
    let mut result = BitGrid::new(Size::of(height, width), cells.planes());
    for top in (0..height).step_by(64) {
        for plane in 0..cells.planes() {
            for left in (0..width).step_by(64) {
                let mut square = [0; 64];
                for (word, y) in square.iter_mut().zip(top..height) {
                    *word = cells.row(y, plane)[left as usize / 64];
                }
                transpose_square(&mut square);
                for (word, y) in square.into_iter().zip(left..width) {
                    result.row_mut(y, plane)[top as usize / 64] = word;
                }
            }
        }
    }
    result
}

/// Transposes a square of 64x64 bits, by swapping its two off-diagonal quarters, then those of each quarter, and so on.
fn transpose_square(rows: &mut [u64; 64]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << side) + 1);
        for upper in (0..64).filter(|row| row & side == 0) {
            let differences = (rows[upper] >> side ^ rows[upper + side]) & left_halves;
            rows[upper] ^= differences << side;
            rows[upper + side] ^= differences;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clockwise_turn_takes_the_top_left_to_the_top_right_and_turns_compose() {
        let mut cells = BitGrid::new(Size::of(131, 70), 2);
        cells.set_state(0, 0, 1);
        cells.set_state(129, 3, 2);
        let turned = Orientation::CLOCKWISE.of_cells(&cells);
        assert_eq!(turned.cells().collect::<Vec<_>>(), [(69, 0, 1), (66, 129, 2)]);
        for next in [Orientation::FLIP_X, Orientation::FLIP_Y, Orientation::CLOCKWISE, Orientation::ANTICLOCKWISE] {
            assert_eq!(Orientation::CLOCKWISE.then(next).of_cells(&cells), next.of_cells(&turned));
        }
    }
}
