//! Finds the generation at which an object formed, by bisection.

use crate::census::PeriodicObject;
use crate::world::SimulationError;
use crate::world::objects;
use crate::world::simulation::Simulation;

/// The search leaves the world this many generations before the object forms, so that the user can watch it form.
pub const LEAD_IN: u64 = 24;

pub struct OriginSearch {
    pub periodic: PeriodicObject,
    /// The object did not form before this generation.
    earliest: u64,
    /// The object is present at this generation.
    latest: u64,
}

pub enum SearchStep {
    /// The caller should take the simulation to this generation, and then call `OriginSearch::check`.
    Check(u64),
    /// The search is over, and the object formed at this generation.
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

    /// Narrows the search by checking whether the object is present. The simulation must be at the generation that
    /// `next` asked for.
    pub fn check(&mut self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        if objects::is_present(simulation, &self.periodic)?.wait()? {
            self.latest = simulation.generation();
        } else {
            self.earliest = simulation.generation() + 1;
        }
        Ok(())
    }
}
