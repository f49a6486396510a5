//! A simulation of either kind, and the kind that a world starts as.

use std::ops::{Deref, DerefMut};

use crate::engine::{Algorithm, Backend};
use crate::life::Edges;
use crate::simulation::dense::DenseSimulation;
use crate::simulation::tree::TreeSimulation;
use crate::simulation::{Simulation, SimulationError};
use crate::world::{Start, WorldSpec};

/// A grid of more cells than this takes a noticeable time to make, and is avoided if it would be nearly empty.
pub const LARGE_GRID: f64 = (1 << 25) as f64;

pub enum Active {
    Dense(Box<DenseSimulation>),
    Tree(Box<TreeSimulation>),
}

impl Active {
    pub fn new(algorithm: Algorithm, world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        Ok(match algorithm {
            Algorithm::Dense => Self::Dense(Box::new(DenseSimulation::new(world, backend)?)),
            Algorithm::HashLife => Self::Tree(Box::new(TreeSimulation::new(world, backend)?)),
        })
    }

    pub fn first_algorithm(world: &WorldSpec, backend: &Backend, prefers_dense: bool) -> Algorithm {
        let Start::Pattern { pattern, .. } = &world.start else { return Algorithm::Dense };
        let Some(bounds) = pattern.bounds.filter(|_| world.edges == Edges::Open) else { return Algorithm::Dense };
        let fits_grid = bounds.size().is_ok() && backend.fits(&world.grid());
        let suits_tree = !prefers_dense && bounds.cells() > LARGE_GRID && pattern.is_sparse();
        if fits_grid && !suits_tree { Algorithm::Dense } else { Algorithm::HashLife }
    }
}

impl Deref for Active {
    type Target = dyn Simulation;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Dense(dense) => &**dense,
            Self::Tree(tree) => &**tree,
        }
    }
}

impl DerefMut for Active {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Dense(dense) => &mut **dense,
            Self::Tree(tree) => &mut **tree,
        }
    }
}
