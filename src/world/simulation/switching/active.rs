//! A simulation of either kind, and the kind that a world starts as.

use std::ops::{Deref, DerefMut};

use crate::engine::{Algorithm, Backend};
use crate::hashlife::quadtree::{self, LEAF_LEVEL, LEAF_SIDE, Tree};
use crate::world::simulation::dense::DenseSimulation;
use crate::world::simulation::tree::TreeSimulation;
use crate::world::simulation::{Simulation, SimulationError};
use crate::world::{Start, WorldSpec};

/// A grid of more cells than this takes a noticeable time to make, and is avoided if it would be nearly empty.
pub const LARGE_GRID: f64 = (1 << 25) as f64;

/// A grid of more cells than this takes seconds. It is avoided if nearly empty, even where a grid is preferred.
const HUGE_GRID: f64 = (1u64 << 31) as f64;

/// Whether a grid is too wasteful for these cells, even where one is preferred.
pub fn is_huge_and_sparse(tree: Tree<'_>) -> bool {
    let used_cells = || quadtree::occupied_squares(tree, LEAF_LEVEL) as f64 * (LEAF_SIDE * LEAF_SIDE) as f64;
    quadtree::bounding_box(tree)
        .is_some_and(|bounds| bounds.cells() > HUGE_GRID && bounds.cells() > 16.0 * used_cells())
}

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
        let Some(bounds) = pattern.bounds.filter(|_| world.can_be_tree()) else { return Algorithm::Dense };
        let fits_grid = bounds.size().is_ok() && backend.fits(&world.grid());
        let suits_tree = bounds.cells() > if prefers_dense { HUGE_GRID } else { LARGE_GRID } && pattern.is_sparse();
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
