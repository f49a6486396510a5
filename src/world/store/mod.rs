//! The two ways to store a world's cells and step them: every cell of a rectangle (`dense`), or a quadtree (`tree`).
//!
//! A store knows cells and nothing else. Ships, settling and the choice between the two stores are the business of
//! `Simulation` and the modules above it. Every place is in world coordinates.

mod age_map;
mod dense;
mod population;
mod summary;
mod tiles;
mod transfer;
mod tree;
mod work;

use std::ops::{Deref, DerefMut};
use std::time::Duration;

#[cfg(feature = "render")]
pub use age_map::AgeLayout;
pub use age_map::AgeMap;
pub use dense::{DenseStore, EDIT_MARGIN};
pub use population::Population;
#[cfg(feature = "render")]
pub use summary::Summary;
pub use summary::SummaryLayout;
pub use tiles::{ActivityTiles, OccupiedTile};
pub use transfer::Transfer;
pub use tree::TreeStore;
pub use work::WorkDone;

use super::{SimulationError, WorldSpec};
use crate::engine::{Algorithm, Backend};
use crate::gpu::Pending;
use crate::life::tally::Digest;
use crate::life::{BitGrid, Point, Rect, Rule, Topology};

/// What both kinds of store can do. Whatever only one of them can do is a method of that type.
///
/// A GPU only queues its work. So the `request_` methods return an answer that can be collected later, and that
/// describes the generation at which it was asked for.
pub trait CellStore {
    fn backend(&self) -> &Backend;

    fn rule(&self) -> &Rule;

    fn topology(&self) -> Topology;

    fn generation(&self) -> u64;

    /// Returns a box round every cell, which is known without counting. It may be much larger than the cells need.
    fn extent(&self) -> Rect;

    /// Returns what the cells take of the host's memory, or may soon take as they grow.
    fn host_bytes(&self) -> u64;

    fn work_done(&self) -> WorkDone;

    /// Works towards generation `goal` for about `budget`, and never passes it.
    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError>;

    /// Counts the cells within `part`, or all cells. The bounding box lies within `part` even across a torus's seam.
    fn request_population(&mut self, part: Option<Rect>) -> Result<Pending<Population>, SimulationError>;

    /// Counts the cells that will differ `ACTIVITY_SPAN` generations from now.
    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError>;

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError>;

    /// Reads a rectangle that is small enough to hold in memory. It may cross a seam, or lie beyond a border.
    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError>;

    /// Returns the digest of `frame`, which holds every cell and is no larger than a grid can be.
    fn digest(&mut self, frame: Rect) -> Result<Digest, SimulationError>;

    /// Makes sure that `rect` can be written, so that a change in several parts does not fail halfway.
    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError>;

    /// Overwrites a rectangle. It wraps round a torus, and a dead border cuts it off.
    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError>;

    /// Renumbers the present generation.
    fn set_generation(&mut self, generation: u64);
}

/// A store of either kind.
pub enum Store {
    Dense(Box<DenseStore>),
    Tree(Box<TreeStore>),
}

impl Store {
    pub fn new(algorithm: Algorithm, world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        Ok(match algorithm {
            Algorithm::Dense => Self::Dense(Box::new(DenseStore::new(world, backend)?)),
            Algorithm::HashLife => Self::Tree(Box::new(TreeStore::new(world, backend)?)),
        })
    }

    pub fn algorithm(&self) -> Algorithm {
        match self {
            Self::Dense(_) => Algorithm::Dense,
            Self::Tree(_) => Algorithm::HashLife,
        }
    }
}

impl Deref for Store {
    type Target = dyn CellStore;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Dense(dense) => &**dense,
            Self::Tree(tree) => &**tree,
        }
    }
}

impl DerefMut for Store {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Dense(dense) => &mut **dense,
            Self::Tree(tree) => &mut **tree,
        }
    }
}
