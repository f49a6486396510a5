//! Tells a world on the open plane that grows for ever from one that is only slow to settle.
//!
//! It is judged each time that its age doubles. Chaos can look like growth for one doubling, but
//! hardly for several in a row.

use crate::life::Rect;

/// Few soups are still active at this age, and a gun's steady gain shows through their noise by then.
const MIN_AGE: u64 = 7680;

/// A box with this width plus height is slow to step, and so is judged on fewer doublings.
const LARGE_SPREAD: u64 = 4096;

#[derive(Default)]
pub(super) struct Growth {
    /// The width plus the height of the cells that are not ships, and the highest population so far.
    spread: u64,
    peak: u64,
    /// The same two at the last doubling.
    earlier: Option<(u64, u64)>,
    /// The doublings in a row over which the population grew steadily, as with a gun or a puffer.
    steady: u32,
    /// The doublings in a row over which the spread nearly doubled too, as with a replicator.
    spreading: u32,
}

impl Growth {
    pub(super) fn note(&mut self, population: u64, core: Option<Rect>) {
        self.spread = core.map_or(0, |core| core.width() + core.height());
        self.peak = self.peak.max(population);
    }

    /// Is called at each doubling of `age`.
    pub(super) fn is_endless(&mut self, age: u64, is_population_linear: bool) -> bool {
        let has_spread = self.earlier.replace((self.spread, self.peak)).is_some_and(|(spread, peak)| {
            self.spread as f64 >= 1.7 * spread as f64 && self.spread >= age / 10 && self.peak > peak + peak / 5
        });
        self.steady = if is_population_linear { self.steady + 1 } else { 0 };
        self.spreading = if has_spread { self.spreading + 1 } else { 0 };
        let doublings = if self.spread >= LARGE_SPREAD { 1 } else { 3 };
        self.steady >= 2 && age >= MIN_AGE || self.spreading >= doublings
    }
}
