//! Lets the census read a simulation.

use super::{OnProgress, Simulation, SimulationError, Task};
use crate::census::{CellReader, CensusContext, Deferred, IsotropicRule};
use crate::engine::Algorithm;
use crate::life::{BitGrid, Rect};
use crate::support::threads::Threads;

/// `rule` is the simulation's own.
pub fn census_context(simulation: &dyn Simulation, rule: IsotropicRule) -> CensusContext {
    let topology = simulation.topology();
    let extent = simulation.extent();
    let generation = simulation.generation();
    CensusContext { rule, topology, extent, generation }
}

pub struct CensusReader<'a, 'p> {
    simulation: &'a mut dyn Simulation,
    on_progress: &'a mut OnProgress<'p>,
    task: Task,
    shows_escaped_ships: bool,
}

impl<'a, 'p> CensusReader<'a, 'p> {
    /// It leaves out escaped ships, which need not be found again.
    pub fn new(simulation: &'a mut dyn Simulation, task: Task, on_progress: &'a mut OnProgress<'p>) -> Self {
        Self { simulation, on_progress, task, shows_escaped_ships: false }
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
        self.simulation.algorithm() == Algorithm::HashLife
            && self.simulation.tree(Some(rect)).is_some_and(|tree| tree.root.node.is_empty())
    }

    fn threads(&self) -> &Threads {
        self.simulation.backend().hardware().threads()
    }

    fn report(&mut self, done: f64) -> Result<(), SimulationError> {
        (self.on_progress)(self.task, done).then_some(()).ok_or(SimulationError::Cancelled)
    }
}
