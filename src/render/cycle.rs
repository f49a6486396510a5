//! Finds the period of an oscillator or a gun, so that its film can loop. It works under any rule.

use crate::engine::Backend;
use crate::life::{BitGrid, Rect};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::simulation::{Capture, Simulation};

const LONGEST_PERIOD: u64 = 1024;

/// A larger pattern would take longer to watch than to film.
const MAX_BYTES: u64 = 512 << 10;

/// A pattern must come back this many times.
const REPEATS: u64 = 3;

/// The most generations for a gun's stream to cross the view.
const LONGEST_LEAD_IN: u64 = 8192;

/// A pattern that comes back in place. A gun also leaves something new each time.
#[derive(Clone, Copy)]
pub struct Cycle {
    pub period: u64,
    /// The box round the cells over the first period.
    pub envelope: Rect,
}

impl Cycle {
    /// It watches a copy, so the simulation stays as it is.
    pub fn of(simulation: &mut Simulation) -> Result<Option<Self>, SimulationError> {
        let is_small = |bounds: &Rect| bounds.cells() <= 8.0 * MAX_BYTES as f64;
        let Some(bounds) = simulation.population()?.bounds.filter(is_small) else { return Ok(None) };
        let Some(capture) = Capture::take(simulation, None, MAX_BYTES)? else { return Ok(None) };
        let mut copy = capture.to_simulation(&Backend::cpu(Threads::SINGLE))?;
        let rect = bounds.grown(1);
        let first = copy.read(rect)?;
        let start = copy.generation();
        let mut envelope = bounds;
        for period in 1..=LONGEST_PERIOD.min((u64::MAX - start) / (REPEATS + LONGEST_LEAD_IN)) {
            copy.run_to(start + period)?;
            if holds(&copy.read(rect)?, &first) {
                for repeat in 2..=REPEATS {
                    copy.run_to(start + repeat * period)?;
                    if !holds(&copy.read(rect)?, &first) {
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

    /// The fewest frames, each `step` generations after the last, that are a whole number of periods.
    pub fn frames_per_loop(self, step: u64) -> u32 {
        let is_whole = |frames: &u64| (frames * (step % self.period)).is_multiple_of(self.period);
        (1..self.period).find(is_whole).unwrap_or(self.period) as u32
    }

    /// Steps whole periods until the cells in `view` repeat. Returns whether they came to.
    pub fn lead_in(self, simulation: &mut Simulation, view: Rect) -> Result<bool, SimulationError> {
        if view.cells() > 64.0 * MAX_BYTES as f64 {
            return Ok(false);
        }
        let mut last = simulation.read(view)?;
        for _ in 0..LONGEST_LEAD_IN / self.period {
            simulation.run_to(simulation.generation() + self.period)?;
            let cells = simulation.read(view)?;
            if std::mem::replace(&mut last, cells) == last {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether `later` has the cells of `first`, with no others touching them.
fn holds(later: &BitGrid, first: &BitGrid) -> bool {
    let (width, height) = (first.size().width(), first.size().height());
    let around = |place: u32, side: u32| place.saturating_sub(1)..side.min(place + 2);
    let is_same = |x: u32, y: u32| later.state(x, y) == first.state(x, y);
    first.cells().all(|(x, y, _)| around(y, height).all(|y| around(x, width).all(|x| is_same(x, y))))
}
