//! Reads a known series of rectangles, so that a GPU fetches one while the host works on the one before.

use std::iter::Peekable;

use super::{Simulation, SimulationError};
use crate::gpu::Pending;
use crate::life::{BitGrid, Rect};

pub struct ReadAhead<Rects: Iterator> {
    rects: Peekable<Rects>,
    /// The cells of the next rectangle.
    requested: Option<Pending<BitGrid>>,
}

impl<Rects: Iterator<Item = Rect>> ReadAhead<Rects> {
    pub fn new(rects: Rects) -> Self {
        Self { rects: rects.peekable(), requested: None }
    }

    /// `rect` must be the next of the series, and the cells must not change until the series ends.
    pub fn read(&mut self, simulation: &mut dyn Simulation, rect: Rect) -> Result<BitGrid, SimulationError> {
        assert_eq!(self.rects.next(), Some(rect), "rectangles are read in the order of their series");
        let cells = self.requested.take().map_or_else(|| simulation.request_cells(rect), Ok)?;
        // A full GPU may have room for only one at a time. The next is then asked for again in its turn.
        self.requested = self.rects.peek().and_then(|&next| simulation.request_cells(next).ok());
        Ok(cells.wait()?)
    }
}
