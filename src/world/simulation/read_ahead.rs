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

    /// Reads `rect`, which must be the next of the series. The simulation must not be stepped or edited until the
    /// series ends, since the cells of the following rectangle have been requested already.
    pub fn read(&mut self, simulation: &mut Simulation, rect: Rect) -> Result<BitGrid, SimulationError> {
        assert_eq!(self.rects.next(), Some(rect), "rectangles are read in the order of their series");
        let cells = match self.requested.take() {
            Some(cells) => cells,
            None => simulation.request_cells(rect)?,
        };
        if let Some(&next) = self.rects.peek() {
            // A GPU that is nearly out of memory may hold only one rectangle at a time. The next is then requested
            // again in its turn, and any other error comes up again there.
            self.requested = simulation.request_cells(next).ok();
        }
        Ok(cells.wait()?)
    }
}
