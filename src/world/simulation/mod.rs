//! A world's cells as they run, in Golly's coordinates.
//!
//! A `Simulation` holds one store of cells, and adds the two things that a store does not know. Ships that have left
//! everything else behind may be kept outside the store (`ships`), and the open plane may move from one kind of store
//! to the other (`switching`). Its methods are grouped by job in `stepping`, `reading`, `writing`, `summaries` and
//! `ages`.

mod ages;
#[cfg(test)]
mod ages_tests;
mod capture;
mod census_reader;
mod chooser;
mod read_ahead;
mod reading;
mod ships;
mod stepping;
#[cfg(feature = "render")]
mod summaries;
mod switching;
#[cfg(test)]
mod switching_tests;
#[cfg(test)]
mod tests;
mod writing;

pub use capture::Capture;
#[cfg(feature = "app")]
pub use capture::CaptureRequest;
pub use census_reader::{CensusReader, census_context};
pub use read_ahead::ReadAhead;

use super::store::{AgeMap, Store, TreeStore, WorkDone};
use super::{SimulationError, WorldSpec};
use crate::engine::{Algorithm, Backend, Skipping};
use crate::life::{Rect, Rule, Size, Topology};
use ships::EscapedShips;
use switching::Switching;

/// A world that can be stepped, read and changed. Every place is in world coordinates.
///
/// A GPU only queues its work. So the `request_` methods return an answer that can be collected later, and that
/// describes the generation at which it was asked for.
pub struct Simulation {
    store: Store,
    escaped: EscapedShips,
    switching: Switching,
    /// Every dense store that the world moves to gets this setting.
    skipping: Skipping,
    /// The work that was done in stores that the world has since moved out of.
    earlier_work: WorkDone,
    keeps_ages: bool,
    ages: Option<AgeMap>,
}

impl Simulation {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        let switching = Switching::new(world);
        let store = Store::new(switching.first_algorithm(world, backend), world, backend)?;
        Ok(Self {
            store,
            escaped: EscapedShips::default(),
            switching,
            skipping: Skipping::WhereItPays,
            earlier_work: WorkDone::default(),
            keeps_ages: false,
            ages: None,
        })
    }

    /// Makes an independent copy on the same backend. The copy has done no work yet.
    pub fn try_clone(&mut self) -> Result<Self, SimulationError> {
        let rule = self.rule().clone();
        let generation = self.generation();
        let backend = self.backend().clone();
        let store = match &mut self.store {
            Store::Dense(dense) => Store::Dense(Box::new(dense.try_clone()?)),
            Store::Tree(tree) => {
                let mut copy = TreeStore::empty(&rule, &backend);
                copy.import(tree.tree(None), &rule, generation)?;
                Store::Tree(Box::new(copy))
            }
        };
        let mut copy = Self {
            store,
            escaped: self.escaped.clone(),
            switching: self.switching.for_copy(),
            skipping: self.skipping,
            earlier_work: WorkDone::default(),
            keeps_ages: self.keeps_ages,
            ages: self.request_ages()?.wait()?,
        };
        copy.set_skipping(self.skipping);
        Ok(copy)
    }

    pub fn backend(&self) -> &Backend {
        self.store.backend()
    }

    pub fn rule(&self) -> &Rule {
        self.store.rule()
    }

    pub fn topology(&self) -> Topology {
        self.store.topology()
    }

    pub fn generation(&self) -> u64 {
        self.store.generation()
    }

    /// Returns a box round every cell but those of escaped ships. It is known without counting, and may be much larger
    /// than the cells need.
    pub fn extent(&self) -> Rect {
        self.store.extent()
    }

    /// Returns the algorithm that holds the cells now. The cells themselves never depend on it.
    pub fn algorithm(&self) -> Algorithm {
        self.store.algorithm()
    }

    /// Returns what the cells take of the host's memory, or may soon take as they grow.
    pub fn host_bytes(&self) -> u64 {
        self.store.host_bytes() + self.switching.spare_bytes() + self.ages.as_ref().map_or(0, AgeMap::bytes)
    }

    /// Describes a world with this extent, topology and rule, and no cells. The extent is cut to the largest size that
    /// a grid can have.
    pub fn blank(&self) -> WorldSpec {
        let extent = self.extent();
        let size = Size::clamped(extent.width(), extent.height());
        WorldSpec::blank(size.area().at(extent.corner()), self.topology().edges(), self.rule())
    }
}
