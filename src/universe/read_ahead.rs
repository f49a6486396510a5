//! Reads a known series of rectangles, so that a GPU fetches one while the host works on the one before.

use std::collections::VecDeque;

use super::{Universe, UniverseError};
use crate::gpu::Pending;
use crate::life::{BitGrid, Rect};

pub(super) struct ReadAhead<Rects> {
    unrequested: Rects,
    requested: VecDeque<(Rect, Pending<BitGrid>)>,
}

impl<Rects: Iterator<Item = Rect>> ReadAhead<Rects> {
    pub(super) fn new(rects: Rects) -> Self {
        Self { unrequested: rects, requested: VecDeque::new() }
    }

    /// `rect` must be the next of the series, and the cells must not change until the series ends.
    pub(super) fn read(&mut self, universe: &mut Universe, rect: Rect) -> Result<BitGrid, UniverseError> {
        for next in self.unrequested.by_ref().take(2 - self.requested.len()) {
            self.requested.push_back((next, universe.request_cells(next)?));
        }
        let (_, cells) = self.requested.pop_front_if(|(next, _)| *next == rect).expect("it is the next of the series");
        Ok(cells.wait()?)
    }
}
