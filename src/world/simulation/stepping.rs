//! Steps a simulation, and tells how much work that has been.

use std::time::Duration;

use super::Simulation;
use crate::engine::{ADVANCE_BUDGET, Skipping};
use crate::world::SimulationError;
use crate::world::store::{Store, WorkDone};

impl Simulation {
    /// Works towards generation `goal` for about `budget`, and never passes it. Some of the work may still be queued
    /// when this returns. If the goal is the present generation, it does the same as `synchronise`.
    pub fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if goal <= self.generation() {
            return self.advance_store(goal, budget);
        }
        let stop = goal.min(self.prepare_ages()?);
        if self.can_switch() {
            self.advance_or_switch(stop, budget)?;
        } else {
            self.advance_store(stop, budget)?;
        }
        self.sample_ages_if_due()
    }

    /// Steps the present store. Escaped ships go back into it first if the step could let anything reach them.
    pub(super) fn advance_store(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if goal > self.generation() && goal > self.escaped.apart_until {
            self.return_ships_to_store(|_| true)?;
        }
        self.store.advance(goal, budget)
    }

    /// Steps all the way to `goal`, with no way to cancel.
    pub fn run_to(&mut self, goal: u64) -> Result<(), SimulationError> {
        while self.generation() < goal {
            self.advance(goal, ADVANCE_BUDGET)?;
        }
        Ok(())
    }

    /// Allocates and compiles what stepping needs, and waits for all that is queued. A timer should start after this.
    pub fn synchronise(&mut self) -> Result<(), SimulationError> {
        self.advance(self.generation(), Duration::ZERO)
    }

    /// Waits for all the work that is queued. Only a grid on a GPU ever has any.
    pub fn wait_idle(&mut self) -> Result<(), SimulationError> {
        if let Store::Dense(dense) = &mut self.store {
            dense.wait_idle()?;
        }
        Ok(())
    }

    /// Chooses whether a grid may leave settled cells unstepped, as it does at first. The result is the same.
    pub fn set_skipping(&mut self, skipping: Skipping) {
        self.skipping = skipping;
        if let Store::Dense(dense) = &mut self.store {
            dense.set_skipping(skipping);
        }
    }

    /// Returns the stepping since the world started. Work that is queued counts only after `wait_idle`.
    pub fn work_done(&self) -> WorkDone {
        self.earlier_work.plus(self.store.work_done())
    }

    /// Returns where the time of a GPU's queue has gone. Without a GPU, all of it is zero.
    #[cfg(feature = "app")]
    pub fn queue_time(&self) -> crate::gpu::QueueTime {
        match &self.store {
            Store::Dense(dense) => dense.queue_time(),
            Store::Tree(_) => crate::gpu::QueueTime::default(),
        }
    }
}
