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

/// A guess must fit this many of the seed's neighbours, if it has so many.
const SAMPLE_CELLS: usize = 24;

/// A guess of a longer period must also fit every cell this near the seed, since it has many more shifts
/// that could fit by chance. A shorter one need not, so that a glider is found as it passes something.
const SHORT_PERIOD: usize = 8;
const LONG_PERIOD_RADIUS: i64 = 12;

/// Chaos fits some guesses by chance, and each takes time to disprove.
const MAX_GUESSES: usize = 16;

/// No group of ships fills more of the square round a seed. A fuller square would fit nearly every guess.
const MAX_DENSITY: f64 = 0.3;
const DENSITY_RADIUS: i64 = 32;

/// Searches `patches`, which are one rectangle at each generation from the present one.
pub struct ShipFinder<'a> {
    pub context: &'a CensusContext,
    pub patches: &'a [Patch],
}

#[derive(Clone, Copy)]
struct VelocityGuess {
    period: usize,
    shift: Point,
}

impl ShipFinder<'_> {
    /// The ship that holds `seed` now, if its period is less than the number of phases.
    pub fn ship_at(&self, seed: Point) -> Option<PeriodicObject> {
        let around = Rect::of_cell(seed).grown(DENSITY_RADIUS);
        if self.patches[0].population_within(around) as f64 > MAX_DENSITY * around.cells() {
            return None;
        }
        let sample = self.sample(seed);
        let guesses = (1..self.patches.len()).flat_map(|period| self.guesses(&sample, period));
        // Linking cells two apart finds parts that interact at a distance. Among closely packed ships it joins them
        // all, so linking only cells that touch is tried next.
        guesses
            .take(MAX_GUESSES)
            .find_map(|velocity| [2, 1].into_iter().find_map(|link| self.ship_of(seed, velocity, link)))
    }

    /// The seed, and live cells that are joined to it by touching.
    fn sample(&self, seed: Point) -> Vec<Point> {
        let mut cells = vec![seed];
        let mut done = 0;
        while let Some(&cell) = cells.get(done).filter(|_| cells.len() < SAMPLE_CELLS) {
            done += 1;
            for near in cells_around(cell, 1).filter(|&near| self.patches[0].is_live(near)) {
                cells.extend((!cells.contains(&near)).then_some(near));
            }
        }
        cells
    }

    /// The shifts under which the sample comes again after `period`, with the dead cells round it. The
    /// shortest come first.
    fn guesses(&self, sample: &[Point], period: usize) -> Vec<VelocityGuess> {
        let now = &self.patches[0];
        let later = &self.patches[period];
        let is_same = |cell: Point, shift: Point| now.is_live(cell) == later.is_live(cell + shift);
        let fits = |&shift: &Point| {
            shift != Point::default()
                && sample.iter().flat_map(|&cell| cells_around(cell, 1)).all(|cell| is_same(cell, shift))
                && (period <= SHORT_PERIOD
                    || cells_around(sample[0], LONG_PERIOD_RADIUS).all(|cell| is_same(cell, shift)))
        };
        let mut shifts = later.shifts_holding(sample, period as i64);
        shifts.retain(fits);
        shifts.sort_by_key(|shift| shift.x.abs() + shift.y.abs());
        shifts.into_iter().map(|shift| VelocityGuess { period, shift }).collect()
    }

    /// Floods from the seed through the live cells of one period, and checks that they are a ship.
    fn ship_of(
        &self,
        seed: Point,
        VelocityGuess { period, shift }: VelocityGuess,
        link: i64,
    ) -> Option<PeriodicObject> {
        let mut found = HashSet::from([(0, seed)]);
        let mut pending = vec![(0, seed)];
        let mut bounds = Rect::of_cell(seed);
        while let Some((phase, cell)) = pending.pop() {
            bounds = bounds.union(Rect::of_cell(cell));
            if self.context.is_oversized(bounds) || phase == 0 && !self.patches[period].is_live(cell + shift) {
                return None;
            }
            let later = if phase + 1 == period { (0, cell - shift) } else { (phase + 1, cell) };
            let earlier = if phase == 0 { (period - 1, cell + shift) } else { (phase - 1, cell) };
            for ((phase, middle), link) in [(later, 1), (earlier, 1), ((phase, cell), link)] {
                let live = cells_around(middle, link).filter(|&near| self.patches[phase].is_live(near));
                pending.extend(live.map(|near| (phase, near)).filter(|&linked| found.insert(linked)));
            }
        }
        let cells: CellSet = found.into_iter().filter(|&(phase, _)| phase == 0).map(|(_, cell)| cell).collect();
        let object = PeriodicObject::detect(
            self.context.rule,
            cells,
            self.context.generation,
            period as u32,
            self.context.topology.dead_border(),
        )?;
        let is_there = |(age, patch): (u64, &Patch)| {
            object.at(self.context.generation.wrapping_add(age)).cells().iter().all(|&cell| patch.is_live(cell))
        };
        (object.is_ship() && (0..).zip(&self.patches[..=period]).all(is_there)).then_some(object)
    }
}
