//! The one place that decides which kind of simulation runs a world.

use super::dense::DenseSimulation;
use super::switching::SwitchingSimulation;
use super::tree::TreeSimulation;
use super::{Simulation, SimulationError};
use crate::engine::{Algorithm, Backend};
use crate::world::WorldSpec;

pub fn create(world: &WorldSpec, backend: &Backend) -> Result<Box<dyn Simulation>, SimulationError> {
    Ok(match backend.algorithm {
        Some(Algorithm::Dense) => Box::new(DenseSimulation::new(world, backend)?),
        Some(Algorithm::HashLife) => Box::new(TreeSimulation::new(world, backend)?),
        None => Box::new(SwitchingSimulation::new(world, backend)?),
    })
}
