//! Keeps a simulation's age map, which says when each place last changed.
//!
//! Only a grid has one. A tree skips over the generations at which it would be sampled, so a world that moves to a tree
//! loses its map, and starts a new one when it comes back.

use super::Simulation;
use crate::gpu::Pending;
use crate::world::SimulationError;
use crate::world::store::{AgeMap, CellStore, Store};

impl Simulation {
    /// Keeps an age map from now on, also of any world that replaces this one.
    #[cfg(feature = "render")]
    pub fn keep_ages(&mut self) {
        self.keeps_ages = true;
    }

    /// Returns the age map. There is none until the world has been stepped.
    #[cfg(feature = "render")]
    pub fn age_map(&self) -> Option<&AgeMap> {
        self.ages.as_ref()
    }

    /// Begins a map if one is wanted. Returns the generation at which stepping must stop for the next sample.
    pub(super) fn prepare_ages(&mut self) -> Result<u64, SimulationError> {
        match &self.store {
            Store::Dense(dense) if self.keeps_ages => {
                self.ages.get_or_insert_with(|| AgeMap::new(dense.extent(), dense.topology(), dense.generation()));
            }
            _ => self.ages = None,
        }
        self.sample_ages_if_due()?;
        Ok(self.ages.as_ref().map_or(u64::MAX, |ages| ages.due_at))
    }

    pub(super) fn sample_ages_if_due(&mut self) -> Result<(), SimulationError> {
        if let Some(ages) = &mut self.ages
            && let Store::Dense(dense) = &mut self.store
            && dense.generation() >= ages.due_at
        {
            dense.sample_ages(ages)?;
        }
        Ok(())
    }

    /// Requests a copy of the age map in host memory.
    pub(super) fn request_ages(&mut self) -> Result<Pending<Option<AgeMap>>, SimulationError> {
        match (&self.ages, &mut self.store) {
            (Some(ages), Store::Dense(dense)) => Ok(dense.request_ages(ages)?.map(Some)),
            _ => Ok(Pending::ready(None)),
        }
    }
}
