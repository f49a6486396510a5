//! Finds the generation at which an object formed, by bisection.

use crate::census::PeriodicObject;
use crate::world::SimulationError;
use crate::world::objects;
use crate::world::simulation::Simulation;

/// The search ends this long before the object forms, so that it can be watched.
pub const LEAD_IN: u64 = 24;

pub struct OriginSearch {
    pub periodic: PeriodicObject,
    /// It did not form before `earliest`, and it is there at `latest`.
    earliest: u64,
    latest: u64,
}

pub enum SearchStep {
    Check(u64),
    FormedAt(u64),
}

impl OriginSearch {
    pub fn new(periodic: PeriodicObject, earliest: u64, latest: u64) -> Self {
        Self { periodic, earliest, latest }
    }

    pub fn next(&self) -> SearchStep {
        if self.earliest >= self.latest {
            SearchStep::FormedAt(self.latest)
        } else {
            SearchStep::Check(self.earliest.midpoint(self.latest))
        }
    }

    /// The simulation is at the generation that `next` asked for.
    pub fn check(&mut self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        if objects::is_present(simulation, &self.periodic)?.wait()? {
            self.latest = simulation.generation();
        } else {
            self.earliest = simulation.generation() + 1;
        }
        Ok(())
    }
}
