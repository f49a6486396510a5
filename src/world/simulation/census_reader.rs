//! Lets the census read a simulation.

use super::Simulation;
use crate::census::{CellReader, CensusContext, Deferred, IsotropicRule};
use crate::life::{BitGrid, Rect};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::progress::{Reporter, Stage};

/// Describes the present generation for the census. `rule` is the simulation's own rule, in the census's form.
pub fn census_context(simulation: &Simulation, rule: IsotropicRule) -> CensusContext {
    CensusContext {
        rule,
        topology: simulation.topology(),
        extent: simulation.extent(),
        generation: simulation.generation(),
    }
}

pub struct CensusReader<'a, 'r> {
    simulation: &'a mut Simulation,
    reporter: &'a mut Reporter<'r>,
    /// The stage as which the census's progress is reported.
    stage: Stage,
    shows_escaped_ships: bool,
}

impl<'a, 'r> CensusReader<'a, 'r> {
    /// Makes a reader that leaves out the escaped ships, which need not be found again.
    pub fn new(simulation: &'a mut Simulation, stage: Stage, reporter: &'a mut Reporter<'r>) -> Self {
        Self { simulation, reporter, stage, shows_escaped_ships: false }
    }

    pub fn with_escaped_ships(self) -> Self {
        Self { shows_escaped_ships: true, ..self }
    }
}

impl CellReader for CensusReader<'_, '_> {
    type Error = SimulationError;

    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, SimulationError>, SimulationError> {
        let cells = if self.shows_escaped_ships {
            self.simulation.request_cells(rect)?
        } else {
            self.simulation.request_cells_without_escaped(rect)?
        };
        Ok(Box::new(|| Ok(cells.wait()?)))
    }

    fn is_known_empty(&mut self, rect: Rect) -> bool {
        self.simulation.is_known_empty(rect)
    }

    fn threads(&self) -> &Threads {
        self.simulation.backend().hardware().threads()
    }

    fn report(&mut self, done: f64) -> Result<(), SimulationError> {
        Ok(self.reporter.report(self.stage, done)?)
    }
}
