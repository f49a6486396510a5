//! The one place that decides which kind of simulation runs a world.

use super::dense::DenseSimulation;
use super::{Simulation, SimulationError};
use crate::engine::Backend;
use crate::world::WorldSpec;

pub fn create(world: &WorldSpec, backend: &Backend) -> Result<Box<dyn Simulation>, SimulationError> {
    Ok(Box::new(DenseSimulation::new(world, backend)?))
}
