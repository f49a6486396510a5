//! Tells a world that grows for ever from one that is only slow to settle, while it is being settled.
//!
//! The world is judged each time that its age doubles. Chaos can look like growth for one doubling, but hardly for
//! several in a row. A pattern's *spread* is the width plus the height of its cells that are not ships.

use crate::life::Rect;

/// Linear growth counts only from this age. Few soups are still active by then, and a gun's steady gain shows through
/// their noise.
const MIN_LINEAR_AGE: u64 = 7680;
/// The population must have grown linearly at so many doublings in a row.
const LINEAR_DOUBLINGS: u32 = 2;

/// A pattern is spreading if its spread has grown by this factor in one doubling. A replicator's spread doubles.
const MIN_SPREAD_FACTOR: f64 = 1.7;
/// Its spread must also be at least its age divided by this, which leaves out chaos that creeps along.
const MAX_AGE_PER_SPREAD: u64 = 10;
/// Its highest population must also have risen by more than one part in this many.
const PEAK_RISE_PARTS: u64 = 5;
/// A pattern must have been spreading at so many doublings in a row.
const SPREADING_DOUBLINGS: u32 = 3;
/// A pattern with this spread is slow to step, so one doubling is enough for it.
const LARGE_SPREAD: u64 = 4096;

#[derive(Default)]
pub struct DoublingTest {
    current: Extent,
    at_last_doubling: Option<Extent>,
    /// The number of doublings in a row at which the population grew linearly, as with a gun or a puffer.
    linear_doublings: u32,
    /// The number of doublings in a row at which the pattern was spreading, as a replicator does.
    spreading_doublings: u32,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    spread: u64,
    /// The highest population so far.
    peak_population: u64,
}

impl DoublingTest {
    pub fn note_population(&mut self, population: u64) {
        self.current.peak_population = self.current.peak_population.max(population);
    }

    pub fn note_non_ship_bounds(&mut self, bounds: Option<Rect>) {
        self.current.spread = bounds.map_or(0, |bounds| bounds.width() + bounds.height());
    }

    /// Judges the world, whose `age` has doubled since the last call. `linear_rate` is its `linear_growth_rate`.
    pub fn is_endless(&mut self, age: u64, linear_rate: Option<f64>) -> bool {
        let now = self.current;
        let is_spreading = self.at_last_doubling.is_some_and(|before| {
            now.spread as f64 >= MIN_SPREAD_FACTOR * before.spread as f64
                && now.spread >= age / MAX_AGE_PER_SPREAD
                && now.peak_population > before.peak_population + before.peak_population / PEAK_RISE_PARTS
        });
        self.at_last_doubling = Some(now);
        self.linear_doublings = if linear_rate.is_some() { self.linear_doublings + 1 } else { 0 };
        self.spreading_doublings = if is_spreading { self.spreading_doublings + 1 } else { 0 };

        let grows_linearly = self.linear_doublings >= LINEAR_DOUBLINGS && age >= MIN_LINEAR_AGE;
        let doublings_needed = if now.spread >= LARGE_SPREAD { 1 } else { SPREADING_DOUBLINGS };
        grows_linearly || self.spreading_doublings >= doublings_needed
    }
}
