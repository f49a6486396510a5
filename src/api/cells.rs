//! Rectangles, and the cells in one.

use super::{Error, ErrorKind};
use crate::life::{self, BitGrid, Point, Rule, Size};

/// A rectangle of a world. y grows downwards, and a grid has (0, 0) in its middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The x of its leftmost cells.
    pub left: i64,
    /// The y of its top cells.
    pub top: i64,
    /// In cells.
    pub width: u64,
    /// In cells.
    pub height: u64,
}

impl Rect {
    pub(super) fn of(rect: life::Rect) -> Self {
        Self { left: rect.left, top: rect.top, width: rect.width(), height: rect.height() }
    }

    /// Refuses one that is empty, too large for a grid, or beyond the coordinates.
    pub(super) fn checked(self) -> Result<life::Rect, Error> {
        let size = Size::new(self.width, self.height)?;
        let corner = Point { x: self.left, y: self.top };
        // The corner comes first, since adding the size to one beyond the limit could overflow.
        if !corner.is_within_limit() || !size.area().at(corner).is_within_limit() {
            return Err(Error::new(ErrorKind::InvalidInput, format!("coordinates are limited to ±{}", Point::LIMIT)));
        }
        Ok(size.area().at(corner))
    }
}

/// A rectangle of cells, a byte each. 0 is dead and 1 is live. What a higher state means depends on the rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cells {
    size: Size,
    states: Vec<u8>,
}

impl Cells {
    /// `states` goes row by row from the top. It fails unless there are `width` times `height` of them, and at least one.
    pub fn new(width: u32, height: u32, states: Vec<u8>) -> Result<Self, Error> {
        let size = Size::new(width.into(), height.into())?;
        if size.cells() != states.len() as u64 {
            let message = format!("{size} cells need {} states, but {} were given", size.cells(), states.len());
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(Self { size, states })
    }

    /// In cells.
    pub fn width(&self) -> u32 {
        self.size.width()
    }

    /// In cells.
    pub fn height(&self) -> u32 {
        self.size.height()
    }

    /// Row by row from the top.
    pub fn states(&self) -> &[u8] {
        &self.states
    }

    /// The same, to change them.
    pub fn states_mut(&mut self) -> &mut [u8] {
        &mut self.states
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.states.chunks_exact(self.width() as usize)
    }

    pub(super) fn size(&self) -> Size {
        self.size
    }

    pub(super) fn dead(size: Size) -> Result<Self, Error> {
        // Asking the system takes longer than a small read does.
        let fits = size.cells() <= 64 << 20 || size.cells() <= crate::support::host_memory::budget();
        let states =
            usize::try_from(size.cells()).ok().filter(|_| fits).and_then(|count| bytemuck::try_zeroed_vec(count).ok());
        let too_large =
            || Error::new(ErrorKind::TooLarge, format!("there is no memory for {size} cells; read them in parts"));
        Ok(Self { size, states: states.ok_or_else(too_large)? })
    }

    /// Sets the cells, from the left of `first_row` on, that `band` has in any state but 0.
    pub(super) fn unpack(&mut self, band: &BitGrid, first_row: u32) {
        let width = self.width() as usize;
        for (x, y, state) in band.cells() {
            self.states[(first_row + y) as usize * width + x as usize] = state;
        }
    }

    /// Fills the rest with copies of the top-left corner of this size.
    pub(super) fn repeat_corner(&mut self, corner_width: usize, corner_height: usize) {
        let width = self.width() as usize;
        for row in self.states.chunks_exact_mut(width).take(corner_height) {
            for x in corner_width..width {
                row[x] = row[x - corner_width];
            }
        }
        let period = corner_height * width;
        for index in period..self.states.len() {
            self.states[index] = self.states[index - period];
        }
    }

    /// Refuses a state that the rule does not have.
    pub(super) fn pack(&self, rule: &Rule) -> Result<BitGrid, Error> {
        if let Some(state) = self.states.iter().max().filter(|&&state| u16::from(state) >= rule.states()) {
            let message = format!("a cell is in state {state}, but {rule} has only {} states, from 0", rule.states());
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let mut grid = BitGrid::new(self.size, rule.planes());
        for (row, y) in self.rows().zip(0..) {
            for plane in 0..rule.planes() {
                for (word, states) in grid.row_mut(y, plane).iter_mut().zip(row.chunks(64)) {
                    *word = states.iter().rfold(0, |word, state| word << 1 | u64::from(state >> plane & 1));
                }
            }
        }
        Ok(grid)
    }
}
