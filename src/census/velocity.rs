//! Finds a ship by its velocity.
//!
//! Clusters join cells that come near each other at any two times. That misses a ship in a long, tight stream, whose
//! path is also its neighbours' path, and a ship whose parts meet only after many periods. Here a period and a shift
//! are guessed from the cells round a *seed* cell. The last phase is joined to the first under that shift, and the ship
//! is all the cells that are linked to the seed within a generation or across two.

use std::collections::HashSet;

use super::cell_set::cells_around;
use super::{CellSet, CensusContext, Patch, PeriodicObject};
use crate::life::{Point, Rect};

/// The number of cells joined to the seed that a guess must fit, if there are that many.
const SAMPLE_CELLS: usize = 24;

/// The longest period for which a guess only has to fit the sample and the cells beside it. This lets a glider be found
/// as it passes something.
const MAX_SHORT_PERIOD: usize = 8;

/// A guess of a longer period must also fit every cell within this distance of the seed, since such a period has many
/// more shifts that could fit by chance.
const LONG_PERIOD_RADIUS: i64 = 12;

/// The maximum number of guesses that are tried for one seed. Chaos fits some guesses by chance, and each takes time to
/// disprove.
const MAX_GUESSES: usize = 16;

/// The maximum fraction of live cells within `DENSITY_RADIUS` of a seed. No group of ships is denser, and a denser
/// square would fit nearly every guess.
const MAX_DENSITY: f64 = 0.3;
const DENSITY_RADIUS: i64 = 32;

/// The distances at which cells of one generation are linked, in the order in which they are tried. Linking cells two
/// apart finds parts that interact at a distance. Among closely packed ships it joins them all, so linking only cells
/// that touch is tried next.
const LINK_DISTANCES: [i64; 2] = [2, 1];

/// Searches for ships in one rectangle of the world.
pub struct ShipFinder<'a> {
    pub context: &'a CensusContext,
    /// The rectangle at each generation, starting with the present one.
    pub patches: &'a [Patch],
}

#[derive(Clone, Copy)]
struct VelocityGuess {
    period: usize,
    shift: Point,
}

impl ShipFinder<'_> {
    /// Returns the ship that holds `seed` now, or `None` if none is found. Only periods that are less than the number
    /// of patches are tried.
    pub fn ship_at(&self, seed: Point) -> Option<PeriodicObject> {
        let around = Rect::of_cell(seed).grown(DENSITY_RADIUS);
        if self.patches[0].population_within(around) as f64 > MAX_DENSITY * around.cells() {
            return None;
        }
        let sample = self.sample(seed);
        let guesses = (1..self.patches.len()).flat_map(|period| self.guesses(&sample, period));
        for guess in guesses.take(MAX_GUESSES) {
            for link_distance in LINK_DISTANCES {
                if let Some(ship) = self.try_guess(seed, guess, link_distance) {
                    return Some(ship);
                }
            }
        }
        None
    }

    /// Returns the seed, followed by the nearest live cells that are joined to it by touching. It stops adding cells
    /// once it has about `SAMPLE_CELLS`.
    fn sample(&self, seed: Point) -> Vec<Point> {
        let mut cells = vec![seed];
        let mut visited = 0;
        while visited < cells.len() && cells.len() < SAMPLE_CELLS {
            let cell = cells[visited];
            visited += 1;
            for near in cells_around(cell, 1) {
                if self.patches[0].is_live(near) && !cells.contains(&near) {
                    cells.push(near);
                }
            }
        }
        cells
    }

    /// Returns a guess for each shift under which the sample, with the dead cells round it, appears again after
    /// `period` generations. The shortest shifts come first.
    fn guesses(&self, sample: &[Point], period: usize) -> Vec<VelocityGuess> {
        let now = &self.patches[0];
        let later = &self.patches[period];
        let is_same = |cell: Point, shift: Point| now.is_live(cell) == later.is_live(cell + shift);
        let fits = |&shift: &Point| {
            shift != Point::default()
                && sample.iter().flat_map(|&cell| cells_around(cell, 1)).all(|cell| is_same(cell, shift))
                && (period <= MAX_SHORT_PERIOD
                    || cells_around(sample[0], LONG_PERIOD_RADIUS).all(|cell| is_same(cell, shift)))
        };
        let mut shifts = later.shifts_holding(sample, period as i64);
        shifts.retain(fits);
        shifts.sort_by_key(|shift| shift.x.abs() + shift.y.abs());
        shifts.into_iter().map(|shift| VelocityGuess { period, shift }).collect()
    }

    /// Flood-fills from the seed through the live cells of one period, and returns them if they form a ship. Cells of
    /// one generation are linked if they are at most `link_distance` apart.
    fn try_guess(&self, seed: Point, guess: VelocityGuess, link_distance: i64) -> Option<PeriodicObject> {
        let VelocityGuess { period, shift } = guess;
        // Each entry is a phase and a cell that is live in that phase.
        let mut found = HashSet::from([(0, seed)]);
        let mut pending = vec![(0, seed)];
        let mut bounds = Rect::of_cell(seed);
        while let Some((phase, cell)) = pending.pop() {
            bounds = bounds.union(Rect::of_cell(cell));
            if self.context.is_oversized(bounds) {
                return None;
            }
            // Every cell of the first phase must appear again, shifted, one period later.
            if phase == 0 && !self.patches[period].is_live(cell + shift) {
                return None;
            }
            // The first phase follows the last one, but moved by the shift.
            let later = if phase + 1 == period { (0, cell - shift) } else { (phase + 1, cell) };
            let earlier = if phase == 0 { (period - 1, cell + shift) } else { (phase - 1, cell) };
            for ((phase, middle), radius) in [(later, 1), (earlier, 1), ((phase, cell), link_distance)] {
                for near in cells_around(middle, radius) {
                    if self.patches[phase].is_live(near) && found.insert((phase, near)) {
                        pending.push((phase, near));
                    }
                }
            }
        }
        let cells: CellSet = found.into_iter().filter(|&(phase, _)| phase == 0).map(|(_, cell)| cell).collect();
        let context = self.context;
        let border = context.topology.dead_border();
        let object = PeriodicObject::detect(context.rule, cells, context.generation, period as u32, border)?;
        if !object.is_ship() {
            return None;
        }
        // The ship was run alone, so check that its cells are also live in the world throughout the period.
        for (age, patch) in self.patches[..=period].iter().enumerate() {
            let expected = object.at(context.generation.wrapping_add(age as u64));
            if !expected.cells().iter().all(|&cell| patch.is_live(cell)) {
                return None;
            }
        }
        Some(object)
    }
}
