//! The one place that decides which kind of simulation runs a world.

use super::dense::DenseSimulation;
use super::switching::SwitchingSimulation;
use super::tree::TreeSimulation;
use super::{Simulation, SimulationError};
use crate::engine::{AlgorithmChoice, Backend};
use crate::world::WorldSpec;

pub fn create(world: &WorldSpec, backend: &Backend) -> Result<Box<dyn Simulation>, SimulationError> {
    Ok(match backend.algorithms() {
        AlgorithmChoice::DenseOnly => Box::new(DenseSimulation::new(world, backend)?),
        AlgorithmChoice::HashLifeOnly => Box::new(TreeSimulation::new(world, backend)?),
        AlgorithmChoice::Automatic => Box::new(SwitchingSimulation::new(world, backend)?),
    })
}
