//! Runs a world until only still lifes, oscillators and ships that will never hit anything remain.
//!
//! The caller does the stepping, and a `Settler` takes a look every so often. A look costs a summary
//! and a survey. Only when the population repeats are the active areas read, to see whether movers
//! account for all activity, and whether the ships among them are safe.
//!
//! While a bounded world shows no sign of settling, a look only asks for those two, and the answer is
//! read at the next look. So a GPU always has stepping queued. Every engine goes by the same late
//! answers, and so makes the same looks.
//!
//! When it is found to have settled, it has been so for a while. Near the end few areas are active, so each look
//! keeps their cells, and `rewind` finds the exact generation from those. A world that settles all at
//! once, with too much to keep, is run again from its start instead.

#[cfg(test)]
mod fleet_tests;
mod growth;
mod inspection;
mod release;
mod rewind;
#[cfg(test)]
mod tests;
mod trend;

use std::collections::VecDeque;

use super::activity::Tiles;
use super::{Population, Task, Universe, UniverseError, Watcher, World};
use crate::census::{self, Deferred, Law, Orbit, Patience, Stretch};
use crate::gpu::Pending;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Rect};
use growth::Growth;
use inspection::Finding;
use trend::Trend;

/// The generations between looks. Most periods that soups produce divide it.
const STRIDE: u64 = 120;

/// The same, while the world is in no danger of settling.
const LONG_STRIDE: u64 = 8 * STRIDE;

/// With more tiles than this changing from look to look, they will hardly all stop within a long stride.
const MOST_STIRRING_TILES: usize = 200;

/// A late answer costs one more stride at the end. That is too much for a smaller grid, whose whole run is short.
const LEAST_CELLS_FOR_LATE_ANSWERS: u64 = 1 << 17;

/// From this age on, at each doubling, the world is inspected whatever its population does.
const FIRST_ROUTINE_INSPECTION: u64 = 16 * STRIDE;

/// After so many inspections in a row that found activity but no period, a long period is suspected.
/// From then on only routine inspections are made, and those search for one.
const BAFFLING_INSPECTIONS: u32 = 4;

/// A population may also repeat now and then by chance. After so many inspections have failed, the age
/// must grow by a sixteenth before the next.
const FREE_INSPECTIONS: u32 = 12;

/// On a grid of up to this many cells that search is cheap, and does not wait for a routine inspection.
const SMALL_GRID: u64 = 64 * 64;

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
    /// The world shows that it grows for ever. Only a settler that `stops_at_growth` says so.
    Growing,
}

pub struct Settled {
    pub generation: u64,
    pub(super) movers: Vec<Orbit>,
}

/// What a look asks for.
struct Observation {
    generation: u64,
    tiles: Tiles,
    on_grid: Population,
    /// The cells of the ships that are off the grid.
    escaped: u64,
}

impl Observation {
    fn population(&self) -> u64 {
        self.on_grid.count + self.escaped
    }
}

pub struct Settler<'a> {
    world: &'a World,
    law: Law,
    start: u64,
    cap: u64,
    trend: Trend,
    growth: Option<Growth>,
    /// The latest answer that has been read, and the one that is on its way.
    latest: Option<Observation>,
    requested: Option<Pending<Observation>>,
    /// Whether many tiles changed between the last two answers.
    is_busy: bool,
    /// The latest stretches from one look to the next, oldest first. Some may be missing.
    kept: VecDeque<Stretch>,
    requested_stretch: Option<Deferred<Stretch, UniverseError>>,
    kept_bytes_limit: u64,
    next_routine_age: u64,
    /// The inspections that failed since the population began to repeat, and all that did.
    baffled: u32,
    failures: u32,
    next_inspection: u64,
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
            // This leaves room, so that the next look's generation cannot overflow.
            cap: cap.min(u64::MAX - 2 * LONG_STRIDE),
            trend: Trend::default(),
            growth: None,
            latest: None,
            requested: None,
            is_busy: false,
            requested_stretch: None,
            kept: VecDeque::new(),
            kept_bytes_limit: MOST_KEPT_BYTES,
            next_routine_age: FIRST_ROUTINE_INSPECTION,
            baffled: 0,
            failures: 0,
            next_inspection: 0,
            next_collision: 0,
        })
    }

    /// Gives up on a world that is seen to grow for ever, instead of running it to the cap.
    pub fn stops_at_growth(self) -> Self {
        Self { growth: Some(Growth::default()), ..self }
    }

    /// Is called at the start, and then at each generation that it asks for.
    pub fn look(&mut self, universe: &mut Universe, watcher: &mut Watcher<'_>) -> Result<Verdict, UniverseError> {
        self.collect_requests()?;
        let now = universe.generation();
        let (age, is_last) = (now - self.start, now >= self.cap);
        // The last stride may be a short one, which would blur the trend.
        let growth = self.trend.linear_growth().filter(|_| universe.edges == Edges::Open);
        let is_routine = age >= self.next_routine_age;
        if is_routine {
            self.next_routine_age = age.saturating_mul(2);
        }

        let escaped = universe.escaped.population(now).count;
        let observe =
            move |(tiles, on_grid): (Tiles, Population)| Observation { generation: now, tiles, on_grid, escaped };
        let observation = universe.request_tiles()?.zip(universe.request_grid_population()?).map(observe);
        if age >= STRIDE && !is_routine && !is_last && self.can_wait_for_answer(universe) {
            self.requested = Some(observation);
        } else {
            self.note(observation.wait()?);
            if self.may_have_settled(now) || is_routine && now >= self.next_collision || is_last {
                let is_baffled = match is_routine {
                    true => self.baffled >= BAFFLING_INSPECTIONS,
                    false => self.baffled + 1 == BAFFLING_INSPECTIONS && universe.size().cells() <= SMALL_GRID,
                };
                let patience = if is_baffled || is_last { Patience::Utmost } else { Patience::Usual };
                if let Some(movers) = self.inspect(universe, patience, watcher)? {
                    let generation = self.rewind(universe, &movers, watcher)?;
                    return Ok(Verdict::Settled(Settled { generation, movers }));
                }
            }
        }
        if is_last {
            return Ok(Verdict::Capped { growth });
        }
        if is_routine && self.growth.as_mut().is_some_and(|judge| judge.is_endless(age, growth.is_some())) {
            return Ok(Verdict::Growing);
        }

        let mut stride = match age {
            // Thin soups are over within a few generations.
            0..STRIDE => age.max(ACTIVITY_SPAN.into()),
            // On a small torus, looks at equal strides could always find a ship beside the same object.
            _ if is_routine && self.baffled > 0 => 3 * u64::from(ACTIVITY_SPAN),
            _ if self.is_busy || growth.is_some() && age >= 8 * LONG_STRIDE => LONG_STRIDE.min(age / STRIDE * STRIDE),
            _ => STRIDE,
        };
        let mut recalled = Vec::new();
        if universe.edges == Edges::Open {
            let release = universe.release_ships(self.law, &self.latest().tiles, stride, watcher)?;
            let population = self.latest().population();
            self.growth.iter_mut().for_each(|growth| growth.note(population, release.core));
            (stride, recalled) = (release.stride, release.recalled);
        }
        let next = self.cap.min(now + stride);
        if !self.is_busy && stride <= STRIDE {
            let (space, areas) = (universe.space(self.law), self.active_areas(now, recalled));
            let mut reader = universe.reader(Task::Inspecting, watcher).with_escaped_ships();
            self.requested_stretch = Stretch::request(&space, &mut reader, &areas, next, self.kept_bytes_limit / 4)?;
        }
        Ok(Verdict::RunTo(next))
    }

    /// Reads what the last look asked for. The stepping since then is queued behind it.
    fn collect_requests(&mut self) -> Result<(), UniverseError> {
        if let Some(observation) = self.requested.take() {
            self.note(observation.wait()?);
        }
        if let Some(stretch) = self.requested_stretch.take() {
            self.kept.push_back(stretch()?);
        }
        while self.kept.len() > MOST_KEPT_STRETCHES
            || self.kept.iter().map(Stretch::bytes).sum::<u64>() > self.kept_bytes_limit
        {
            self.kept.pop_front();
        }
        Ok(())
    }

    fn note(&mut self, observation: Observation) {
        self.trend.push(observation.generation, observation.population());
        if !self.trend.repeats() {
            (self.baffled, self.next_collision) = (0, 0);
        }
        self.is_busy = match &self.latest {
            Some(earlier) => observation.tiles.changed_since(&earlier.tiles).nth(MOST_STIRRING_TILES).is_some(),
            None => observation.tiles.active().nth(MOST_STIRRING_TILES).is_some(),
        };
        self.latest = Some(observation);
    }

    fn latest(&self) -> &Observation {
        self.latest.as_ref().expect("the first look waits for its answer")
    }

    fn may_have_settled(&self, now: u64) -> bool {
        let is_promising = self.trend.repeats()
            && now >= self.next_collision.max(self.next_inspection)
            && self.baffled < BAFFLING_INSPECTIONS;
        is_promising || !self.latest().tiles.has_activity()
    }

    /// Whether this look can go by the last one's answer. On the open plane, ships have to be released
    /// from the present generation.
    fn can_wait_for_answer(&self, universe: &Universe) -> bool {
        let now = universe.generation();
        universe.edges != Edges::Open
            && universe.size().cells() >= LEAST_CELLS_FOR_LATE_ANSWERS
            && !self.may_have_settled(now)
            // After a long stride, activity could have spread too far to be worth keeping.
            && (self.is_busy || now - self.latest().generation <= STRIDE)
    }

    /// Areas that hold all that is active `now`, and `more`. Activity spreads at a cell a generation at most.
    fn active_areas(&self, now: u64, more: Vec<Rect>) -> Vec<Rect> {
        let Observation { generation, tiles, .. } = self.latest();
        let areas = census::gather(tiles.active().map(|(tile, _)| tile).chain(more));
        areas.into_iter().map(|area| area.grown((now - generation) as i64)).collect()
    }

    /// The world's movers, if it has settled.
    fn inspect(
        &mut self,
        universe: &mut Universe,
        patience: Patience,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Vec<Orbit>>, UniverseError> {
        let activity = (self.active_areas(universe.generation(), Vec::new()), self.latest().on_grid);
        match inspection::inspect(universe, self.law, activity, patience, watcher)? {
            Finding::Settled(movers) => return Ok(Some(movers)),
            Finding::Collision(generation) if generation.wrapping_sub(universe.generation()) > STRIDE => {
                self.next_collision = generation
            }
            // If the population goes on repeating through a collision, that is a part of a slow oscillator.
            Finding::Collision(_) | Finding::Unexplained => self.baffled = self.baffled.saturating_add(1),
        }
        self.failures = self.failures.saturating_add(1);
        if self.failures >= FREE_INSPECTIONS {
            self.next_inspection = universe.generation().saturating_add((universe.generation() - self.start) / 16);
        }
        Ok(None)
    }
}
