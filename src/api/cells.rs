//! Rectangles of a world, and the cells that they hold.

use super::{Error, ErrorKind};
use crate::life::{self, BitGrid, Point, Rule, Size};

/// The maximum number of cells that are allocated without asking the system how much memory is free. Asking takes
/// longer than a small read does.
const MAX_UNCHECKED_CELLS: u64 = 64 << 20;

/// A rectangle of a world. y grows downwards, and a grid has (0, 0) in its middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The x coordinate of the leftmost cells.
    pub left: i64,
    /// The y coordinate of the top cells.
    pub top: i64,
    /// The width, in cells.
    pub width: u64,
    /// The height, in cells.
    pub height: u64,
}

impl Rect {
    pub(super) fn of(rect: life::Rect) -> Self {
        Self { left: rect.left, top: rect.top, width: rect.width(), height: rect.height() }
    }

    /// Converts to the internal type. Fails if the rectangle is empty, too large for a grid, or beyond `Point::LIMIT`.
    pub(super) fn checked(self) -> Result<life::Rect, Error> {
        let size = Size::new(self.width, self.height)?;
        let corner = Point { x: self.left, y: self.top };
        // The corner is checked first, because adding the size to a corner beyond the limit could overflow.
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
    /// Creates a rectangle from `states`, which lists the cells row by row from the top.
    ///
    /// Fails unless there are `width` times `height` states, and at least one.
    pub fn new(width: u32, height: u32, states: Vec<u8>) -> Result<Self, Error> {
        let size = Size::new(width.into(), height.into())?;
        if size.cells() != states.len() as u64 {
            let message = format!("{size} cells need {} states, but {} were given", size.cells(), states.len());
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(Self { size, states })
    }

    /// Returns the width, in cells.
    pub fn width(&self) -> u32 {
        self.size.width()
    }

    /// Returns the height, in cells.
    pub fn height(&self) -> u32 {
        self.size.height()
    }

    /// Returns the states of the cells, row by row from the top.
    pub fn states(&self) -> &[u8] {
        &self.states
    }

    /// Returns the states of the cells for changing, row by row from the top.
    pub fn states_mut(&mut self) -> &mut [u8] {
        &mut self.states
    }

    /// Gives up the states of the cells, row by row from the top.
    pub fn into_states(self) -> Vec<u8> {
        self.states
    }

    /// Returns the rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.states.chunks_exact(self.width() as usize)
    }

    pub(super) fn size(&self) -> Size {
        self.size
    }

    /// Returns a rectangle of dead cells. Fails if there is not enough memory for it.
    pub(super) fn dead(size: Size) -> Result<Self, Error> {
        let too_large =
            || Error::new(ErrorKind::TooLarge, format!("there is no memory for {size} cells; read them in parts"));
        if size.cells() > MAX_UNCHECKED_CELLS && size.cells() > crate::support::host_memory::budget() {
            return Err(too_large());
        }
        let count = usize::try_from(size.cells()).map_err(|_| too_large())?;
        let states = bytemuck::try_zeroed_vec(count).map_err(|()| too_large())?;
        Ok(Self { size, states })
    }

    /// Copies the cells of `band`, whose top-left cell goes to the start of row `first_row`.
    pub(super) fn unpack(&mut self, band: &BitGrid, first_row: u32) {
        let width = self.width() as usize;
        band.write_states(&mut self.states[first_row as usize * width..], width);
    }

    /// Tiles the whole rectangle with copies of its top-left corner, which has the given size.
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

    /// Packs the cells into bit planes. Fails if a cell is in a state that the rule does not have.
    pub(super) fn pack(&self, rule: &Rule) -> Result<BitGrid, Error> {
        BitGrid::of_states(self.size, rule, &self.states).ok_or_else(|| {
            let index = self.states.iter().position(|&state| u16::from(state) >= rule.states()).unwrap_or(0);
            let width = self.width() as usize;
            let place = format!("row {}, column {}", index / width, index % width);
            let state = self.states[index];
            let message = format!(
                "the cell in {place} is in state {state}, but {rule} has only {} states, from 0",
                rule.states()
            );
            Error::new(ErrorKind::InvalidInput, message)
        })
    }
}
