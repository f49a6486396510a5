//! Finds the generation at which an object formed, by halving the stretch that it must lie in.

use crate::census::Orbit;
use crate::universe::{Universe, UniverseError};

/// The search ends this long before the object forms, so that it can be watched.
pub const RUN_UP: u64 = 24;

pub struct Search {
    pub orbit: Orbit,
    /// It did not form before `earliest`, and it is there at `latest`.
    earliest: u64,
    latest: u64,
}

pub enum Finding {
    LookAt(u64),
    FormedAt(u64),
}

impl Search {
    pub fn new(orbit: Orbit, earliest: u64, latest: u64) -> Self {
        Self { orbit, earliest, latest }
    }

    pub fn next(&self) -> Finding {
        if self.earliest >= self.latest {
            Finding::FormedAt(self.latest)
        } else {
            Finding::LookAt(self.earliest.midpoint(self.latest))
        }
    }

    /// The universe is at the generation that `next` asked for.
    pub fn look(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        if universe.holds(&self.orbit)?.wait()? {
            self.latest = universe.generation();
        } else {
            self.earliest = universe.generation() + 1;
        }
        Ok(())
    }
}
