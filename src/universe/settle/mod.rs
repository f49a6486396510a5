//! Runs a world until only still lifes, oscillators and ships that will never hit anything remain.
//!
//! The caller does the stepping, and a `Settler` takes a look every so often. A look costs a summary
//! and a survey. Only when the population repeats are the active areas read, to see whether movers
//! account for all activity, and whether the ships among them are safe.
//!
//! By then the world has been settled for a while. Near the end few areas are active, so each look
//! keeps their cells, and `rewind` finds the exact generation from those. A world that settles all at
//! once, with too much to keep, is run again from its start instead.

mod release;
mod rewind;
#[cfg(test)]
mod tests;
mod trend;

use std::collections::{HashSet, VecDeque};

use super::{Task, Universe, UniverseError, Watcher, World};
use crate::census::{self, Law, Movers, Orbit, Patience, Stretch};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Rect};
use trend::Trend;

/// The generations between looks. Most periods that soups produce divide it.
const STRIDE: u64 = 120;

/// The same, while the world is in no danger of settling.
const LONG_STRIDE: u64 = 8 * STRIDE;

/// With more tiles than this changing from look to look, they will hardly all stop within a long stride.
const MOST_STIRRING_TILES: usize = 200;

/// From this age on, at each doubling, the world is inspected whatever its population does.
const FIRST_ROUTINE_INSPECTION: u64 = 16 * STRIDE;

/// After so many inspections in a row that found activity but no period, a long period is suspected.
const BAFFLING_INSPECTIONS: u32 = 8;

/// Limits on the stretches that are kept. The last three are usually all that is needed.
const MOST_KEPT_BYTES: u64 = 256 << 20;
const MOST_KEPT_STRETCHES: usize = 64;

pub enum Verdict {
    /// Step to this generation, and look again.
    RunTo(u64),
    /// The universe is now at the generation from which it is settled.
    Settled(Settled),
    /// The cap has come first. `growth` is in cells a generation, if the population grows linearly.
    Capped { growth: Option<f64> },
}

pub struct Settled {
    pub generation: u64,
    pub(super) movers: Vec<Orbit>,
}

pub struct Settler<'a> {
    world: &'a World,
    law: Law,
    start: u64,
    cap: u64,
    trend: Trend,
    /// Each tile that was active at the last look, with its summary.
    last_active: HashSet<(Rect, u16, u16)>,
    /// The latest stretches from one look to the next, oldest first. Some may be missing.
    kept: VecDeque<Stretch>,
    kept_bytes_limit: u64,
    next_routine_age: u64,
    baffled: u32,
    /// A ship is known to hit something at about this generation.
    next_collision: u64,
}

impl<'a> Settler<'a> {
    /// `universe` is at the start of `world`, and `cap` is the last generation to try.
    pub fn new(world: &'a World, universe: &Universe, cap: u64) -> Result<Self, UniverseError> {
        Ok(Self {
            world,
            law: Law::of(universe.rule())?,
            start: universe.generation(),
            // Looks reckon a stride ahead.
            cap: cap.min(u64::MAX - 2 * LONG_STRIDE),
            trend: Trend::default(),
            last_active: HashSet::new(),
            kept: VecDeque::new(),
            kept_bytes_limit: MOST_KEPT_BYTES,
            next_routine_age: FIRST_ROUTINE_INSPECTION,
            baffled: 0,
            next_collision: 0,
        })
    }

    /// Is called at the start, and then at each generation that it asks for.
    pub fn look(&mut self, universe: &mut Universe, watcher: &mut Watcher<'_>) -> Result<Verdict, UniverseError> {
        let (now, tiles) = (universe.generation(), universe.tiles()?);
        let (age, is_last) = (now - self.start, now >= self.cap);
        // The last stride may be a short one, which would blur the trend.
        let growth = self.trend.linear_growth().filter(|_| universe.edges == Edges::Open);
        self.trend.push(now, universe.population()?.count);

        let mut active: Vec<Rect> = tiles.active().map(|(tile, _)| tile).collect();
        let is_routine = age >= self.next_routine_age;
        if is_routine {
            self.next_routine_age = age.saturating_mul(2);
        }
        if !self.trend.repeats() {
            (self.baffled, self.next_collision) = (0, 0);
        }
        let is_promising = (self.trend.repeats() || is_routine) && now >= self.next_collision;
        if active.is_empty() || is_promising || is_last {
            let is_baffled = self.baffled >= BAFFLING_INSPECTIONS && (is_routine || is_last);
            let patience = if is_baffled { Patience::Utmost } else { Patience::Usual };
            if let Some(movers) = self.inspect(universe, &active, patience, watcher)? {
                let generation = self.rewind(universe, &movers, watcher)?;
                return Ok(Verdict::Settled(Settled { generation, movers }));
            }
        }
        if is_last {
            return Ok(Verdict::Capped { growth });
        }

        let summaries: HashSet<_> = tiles.active().map(|(tile, block)| (tile, block.occupied, block.active)).collect();
        let is_busy = summaries.difference(&self.last_active).count() > MOST_STIRRING_TILES;
        self.last_active = summaries;
        let mut stride = match age {
            // Thin soups are over within a few generations.
            0..STRIDE => age.max(ACTIVITY_SPAN.into()),
            // On a small torus, looks at equal strides could always find a ship beside the same object.
            _ if is_routine && self.baffled > 0 => 3 * u64::from(ACTIVITY_SPAN),
            _ if is_busy || growth.is_some() && age >= 8 * LONG_STRIDE => LONG_STRIDE.min(age / STRIDE * STRIDE),
            _ => STRIDE,
        };
        if universe.edges == Edges::Open {
            let release = universe.release_ships(self.law, &tiles, stride, watcher)?;
            stride = release.stride;
            active.extend(release.recalled);
        }
        let next = self.cap.min(now + stride);
        if !is_busy && stride <= STRIDE {
            self.keep(universe, &active, next, watcher)?;
        }
        Ok(Verdict::RunTo(next))
    }

    /// The world's movers, if it has settled.
    fn inspect(
        &mut self,
        universe: &mut Universe,
        active: &[Rect],
        patience: Patience,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Vec<Orbit>>, UniverseError> {
        let (space, areas) = (universe.space(self.law), census::gather(active.iter().copied()));
        let Some(mut movers) =
            Movers::explain(&space, &mut universe.reader(Task::Inspecting, watcher), &areas, patience)?
        else {
            self.baffled = self.baffled.saturating_add(1);
            return Ok(None);
        };
        let on_grid = universe.grid_population()?;
        let moving: usize = movers.iter().map(|mover| mover.at(space.generation).cells().len()).sum();
        let quiet = on_grid.bounds.filter(|_| on_grid.count > moving as u64);
        movers.extend(universe.escaped.ships.iter().cloned());
        let collision = census::collision(&space, &mut universe.reader(Task::Inspecting, watcher), &movers, quiet)?;
        self.next_collision = collision.unwrap_or(0);
        Ok(collision.is_none().then_some(movers))
    }

    fn keep(
        &mut self,
        universe: &mut Universe,
        active: &[Rect],
        end: u64,
        watcher: &mut Watcher<'_>,
    ) -> Result<(), UniverseError> {
        let (space, areas) = (universe.space(self.law), census::gather(active.iter().copied()));
        let mut reader = universe.reader(Task::Inspecting, watcher).with_escaped_ships();
        self.kept.extend(Stretch::keep(&space, &mut reader, &areas, end, self.kept_bytes_limit / 4)?);
        while self.kept.len() > MOST_KEPT_STRETCHES
            || self.kept.iter().map(Stretch::bytes).sum::<u64>() > self.kept_bytes_limit
        {
            self.kept.pop_front();
        }
        Ok(())
    }
}
