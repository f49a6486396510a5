//! Notices when a playing world has settled.
//!
//! Now and then it counts the active cells, without waiting for the answer. Only when they are few does it hold
//! the engine up, to see whether ships and slow oscillators account for them all.

use std::time::{Duration, Instant};

use crate::gpu::Pending;
use crate::settling;
use crate::simulation::{Simulation, SimulationError};

const CHECK_INTERVAL: Duration = Duration::from_millis(400);

/// After a check, the engine is left alone for this many times as long as the check took.
const BACKOFF: u32 = 25;

/// This allows for thousands of gliders. With more activity, a world is not inspected.
const MOST_ACTIVE_CELLS: u128 = 50_000;

/// An inspection is broken off after this long, and the next may then take twice as long.
const FIRST_INSPECTION_TIME: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settling {
    /// It had settled by this generation.
    pub generation: u64,
    /// The history's.
    pub revision: u64,
    pub is_empty: bool,
    /// Whether it was seen before that. A pulsar is settled from the start.
    pub was_active: bool,
}

pub struct SettleWatch {
    /// The number of changes to the cells that the rest holds for.
    changes: u64,
    /// It is `None` once the world has settled.
    next_check: Option<Instant>,
    active_cells: Option<Pending<u128>>,
    /// The time that the present check has taken from stepping.
    spent: Duration,
    was_active: bool,
    inspection_time: Duration,
}

impl SettleWatch {
    pub fn new(changes: u64) -> Self {
        let next_check = Some(Instant::now());
        Self {
            changes,
            next_check,
            active_cells: None,
            spent: Duration::ZERO,
            was_active: false,
            inspection_time: FIRST_INSPECTION_TIME,
        }
    }

    /// Call it between slices of stepping. It answers once, until the cells are changed.
    pub fn check(&mut self, simulation: &mut dyn Simulation, changes: u64, revision: u64) -> Option<Settling> {
        if changes != self.changes {
            // A stroke changes cells in every frame, which must not bring a check in every frame.
            let next_check = self.next_check.or(Some(Instant::now()));
            *self = Self { next_check, ..Self::new(changes) };
        }
        let started = Instant::now();
        if started < self.next_check? {
            return None;
        }
        // A world that is too large to check just plays on. The next step reports a lost device.
        let has_settled = self.has_settled(simulation).unwrap_or(Some(false));
        self.spent += started.elapsed();
        if has_settled? {
            self.next_check = None;
            let is_empty = simulation.population().is_ok_and(|population| population.count == 0);
            return Some(Settling {
                generation: simulation.generation(),
                revision,
                is_empty,
                was_active: self.was_active,
            });
        }
        let interval = CHECK_INTERVAL.max(BACKOFF * std::mem::take(&mut self.spent));
        (self.was_active, self.next_check) = (true, Some(Instant::now() + interval));
        None
    }

    /// Returns `None` while the count is on its way.
    fn has_settled(&mut self, simulation: &mut dyn Simulation) -> Result<Option<bool>, SimulationError> {
        if self.active_cells.is_none() {
            self.active_cells = Some(simulation.request_active_cells()?);
        }
        let Some(count) = self.active_cells.take_if(|count| count.is_ready()) else { return Ok(None) };
        if count.wait()? > MOST_ACTIVE_CELLS {
            return Ok(Some(false));
        }
        let deadline = Instant::now() + self.inspection_time;
        let has_settled = settling::has_settled(simulation, &mut |_, _| Instant::now() < deadline);
        if matches!(has_settled, Err(SimulationError::Cancelled)) {
            self.inspection_time *= 2;
        }
        has_settled.map(Some)
    }
}
