//! Reads a known series of rectangles, so that a GPU fetches one while the host works on the one before.

use std::iter::Peekable;

use super::Simulation;
use crate::gpu::Pending;
use crate::life::{BitGrid, Rect};
use crate::world::SimulationError;

pub struct ReadAhead<Rects: Iterator> {
    rects: Peekable<Rects>,
    /// The cells of the next rectangle, if they have been requested.
    requested: Option<Pending<BitGrid>>,
}

impl<Rects: Iterator<Item = Rect>> ReadAhead<Rects> {
    pub fn new(rects: Rects) -> Self {
        Self { rects: rects.peekable(), requested: None }
    }

    /// Reads `rect`, which must be the next of the series. The cells must not change until the series ends.
    pub fn read(&mut self, simulation: &mut Simulation, rect: Rect) -> Result<BitGrid, SimulationError> {
        assert_eq!(self.rects.next(), Some(rect), "rectangles are read in the order of their series");
        let cells = match self.requested.take() {
            Some(cells) => cells,
            None => simulation.request_cells(rect)?,
        };
        if let Some(&next) = self.rects.peek() {
            // A full GPU may have memory for only one rectangle at a time. The next is then requested in its turn.
            self.requested = simulation.request_cells(next).ok();
        }
        Ok(cells.wait()?)
    }
}
