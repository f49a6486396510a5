//! Finds the period of an oscillator or a gun, so that its film can loop. It works under any rule.

use crate::engine::Backend;
use crate::life::{BitGrid, Rect};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::simulation::{Capture, Simulation};

/// The longest period that is searched for, in generations.
const MAX_CYCLE_PERIOD: u64 = 1024;

/// The maximum size of the copy that is searched for a period. A larger pattern would take longer to search than to
/// film.
const MAX_COPY_BYTES: u64 = 512 << 10;

/// The number of cells that fit in `MAX_COPY_BYTES` at one bit each.
const MAX_PATTERN_CELLS: f64 = 8.0 * MAX_COPY_BYTES as f64;

/// The largest view that `step_until_view_repeats` compares, in cells. It reads the whole view once in every period.
const MAX_VIEW_CELLS: f64 = 8.0 * MAX_PATTERN_CELLS;

/// A period is accepted once the pattern has come back this many times in a row.
const REPEATS: u64 = 3;

/// The maximum number of generations that `step_until_view_repeats` allows for a gun's stream to cross the view.
const MAX_LEAD_IN: u64 = 8192;

/// The period of a pattern that comes back in place. If the pattern is a gun, it also emits something each time.
#[derive(Clone, Copy)]
pub struct Cycle {
    pub period: u64,
    /// The box round the cells over the first period.
    pub envelope: Rect,
}

impl Cycle {
    /// Returns the cycle of the simulation's pattern, or `None` if it finds none or the pattern is too large. It steps
    /// a copy, so the simulation stays as it is.
    pub fn of(simulation: &mut Simulation) -> Result<Option<Self>, SimulationError> {
        let Some(bounds) = simulation.population()?.bounds else { return Ok(None) };
        if bounds.cells() > MAX_PATTERN_CELLS {
            return Ok(None);
        }
        let Some(capture) = Capture::take(simulation, None, MAX_COPY_BYTES)? else { return Ok(None) };
        let mut copy = capture.to_simulation(&Backend::cpu(Threads::SINGLE))?;
        let rect = bounds.grown(1);
        let first = copy.read(rect)?;
        let start = copy.generation();
        // Neither the repeats nor the lead-in may overflow the generation.
        let max_period = MAX_CYCLE_PERIOD.min((u64::MAX - start) / (REPEATS + MAX_LEAD_IN));
        let mut envelope = bounds;
        for period in 1..=max_period {
            copy.run_to(start + period)?;
            if contains_isolated(&copy.read(rect)?, &first) {
                for repeat in 2..=REPEATS {
                    copy.run_to(start + repeat * period)?;
                    if !contains_isolated(&copy.read(rect)?, &first) {
                        return Ok(None);
                    }
                }
                return Ok(Some(Self { period, envelope }));
            }
            if copy.topology().is_endless() {
                let Some(bounds) = copy.population()?.bounds else { break };
                envelope = envelope.union(bounds);
            }
        }
        Ok(None)
    }

    /// Returns the fewest frames, each `step` generations after the last, that make a whole number of periods.
    pub fn frames_per_loop(self, step: u64) -> u32 {
        let is_whole = |frames: &u64| (frames * (step % self.period)).is_multiple_of(self.period);
        (1..self.period).find(is_whole).unwrap_or(self.period) as u32
    }

    /// Steps whole periods until the cells in `view` repeat. Returns `false` if the view is too large to compare, or if
    /// its cells do not repeat within `MAX_LEAD_IN` generations.
    pub fn step_until_view_repeats(self, simulation: &mut Simulation, view: Rect) -> Result<bool, SimulationError> {
        if view.cells() > MAX_VIEW_CELLS {
            return Ok(false);
        }
        let mut previous = simulation.read(view)?;
        for _ in 0..MAX_LEAD_IN / self.period {
            simulation.run_to(simulation.generation() + self.period)?;
            let cells = simulation.read(view)?;
            if cells == previous {
                return Ok(true);
            }
            previous = cells;
        }
        Ok(false)
    }
}

/// Returns whether `later` has all the cells of `first`, with no other cells touching them.
fn contains_isolated(later: &BitGrid, first: &BitGrid) -> bool {
    let width = first.size().width();
    let height = first.size().height();
    let around = |place: u32, side: u32| place.saturating_sub(1)..side.min(place + 2);
    let is_same = |x: u32, y: u32| later.state(x, y) == first.state(x, y);
    let is_neighbourhood_same = |x: u32, y: u32| around(y, height).all(|y| around(x, width).all(|x| is_same(x, y)));
    first.cells().all(|(x, y, _)| is_neighbourhood_same(x, y))
}
