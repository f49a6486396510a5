//! Finds the exact generation at which a world settled.
//!
//! Near the end few areas are active, so at each check their cells are kept, and can be stepped again on the host. A
//! world that settles all at once, with too much to keep, is run again from its start instead.

use std::collections::VecDeque;
use std::ops::Range;

use super::schedule::INTERVAL;
use crate::census::{self, Deferred, IsotropicRule, KeptInterval, PeriodicObject};
use crate::engine::ADVANCE_BUDGET;
use crate::life::Rect;
use crate::world::progress::{Reporter, Stage};
use crate::world::simulation::{Capture, CensusReader, Simulation, census_context};
use crate::world::{SimulationError, WorldSpec};

/// The limits on what is kept. The last three intervals are usually all that is needed.
pub const MAX_KEPT_BYTES: u64 = 256 << 20;
const MAX_KEPT_INTERVALS: usize = 64;
/// An interval is kept only if so many of its size would fit, so that one does not push out all the others.
const MIN_KEPT_INTERVALS: u64 = 4;

/// The number of areas that a replay holds in memory at once.
const AREAS_AT_ONCE: usize = 256;

/// A state from which stepping alone leads to the one at which settling begins.
pub enum StartState {
    World(WorldSpec),
    Captured(Capture),
}

pub struct OnsetFinder {
    start: StartState,
    rule: IsotropicRule,
    /// The latest intervals from one check to the next, oldest first. Some may be missing.
    kept: VecDeque<KeptInterval>,
    requested: Option<Deferred<KeptInterval, SimulationError>>,
    pub max_bytes: u64,
    /// If there is a focus, only the cells in it count.
    pub focus: Option<Rect>,
}

impl OnsetFinder {
    pub fn new(start: StartState, rule: IsotropicRule) -> Self {
        Self { start, rule, kept: VecDeque::new(), requested: None, max_bytes: MAX_KEPT_BYTES, focus: None }
    }

    /// Asks for the cells that decide what happens from now until `end`. `areas` hold all that is active.
    pub fn keep(
        &mut self,
        simulation: &mut Simulation,
        areas: &[Rect],
        end: u64,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), SimulationError> {
        let context = census_context(simulation, self.rule);
        let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter).with_escaped_ships();
        self.requested = KeptInterval::request(&context, &mut reader, areas, end, self.max_bytes / MIN_KEPT_INTERVALS)?;
        Ok(())
    }

    /// Waits for what `keep` asked for, and drops the oldest intervals if too much is kept.
    pub fn collect(&mut self) -> Result<(), SimulationError> {
        if let Some(interval) = self.requested.take() {
            self.kept.push_back(interval()?);
        }
        while self.kept.len() > MAX_KEPT_INTERVALS
            || self.kept.iter().map(KeptInterval::bytes).sum::<u64>() > self.max_bytes
        {
            self.kept.pop_front();
        }
        Ok(())
    }

    /// Returns the generation at which the world settled, by searching back through the generations of the `checks`.
    /// At the last of those, the world is settled with `objects` as its ships and slow oscillators.
    ///
    /// The simulation is left at or after the generation that is returned.
    pub fn find(
        &mut self,
        simulation: &mut Simulation,
        checks: &[u64],
        objects: &[PeriodicObject],
        reporter: &mut Reporter<'_>,
    ) -> Result<u64, SimulationError> {
        let mut last = checks.len() - 1;
        let mut checks_to_replay = 1;
        while last > 0 {
            let unsettled = if let Some(kept) = self.kept.pop_back_if(|kept| kept.generations.end == checks[last]) {
                last -= 1;
                let threads = simulation.backend().hardware().threads();
                kept.last_unsettled(&census_context(simulation, self.rule), objects, self.focus, threads)
            } else {
                // Each replay starts from the beginning, so each goes twice as far back as the one before.
                let first = last.saturating_sub(checks_to_replay);
                let generations = checks[first]..checks[last];
                last = first;
                checks_to_replay *= 2;
                self.kept.retain(|kept| kept.generations.end <= generations.start);
                self.replay(simulation, generations, objects, reporter)?
            };
            if let Some(generation) = unsettled {
                return Ok(generation + 1);
            }
        }
        Ok(checks[0])
    }

    /// Runs the world again, and returns the last of `generations` at which it had not settled.
    fn replay(
        &self,
        simulation: &mut Simulation,
        generations: Range<u64>,
        objects: &[PeriodicObject],
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<u64>, SimulationError> {
        match &self.start {
            StartState::World(world) => simulation.restart(world)?,
            StartState::Captured(capture) => capture.restore(simulation)?,
        }
        let mut last = None;
        for start in generations.clone().step_by(INTERVAL as usize) {
            replay_to(simulation, start, reporter)?;
            let active = census::merge_nearby_tiles(simulation.request_activity_tiles()?.wait()?.active());
            let context = census_context(simulation, self.rule);
            let end = generations.end.min(start + INTERVAL);
            for (index, areas) in active.chunks(AREAS_AT_ONCE).enumerate() {
                reporter.report(Stage::Replaying, (index * AREAS_AT_ONCE) as f64 / active.len() as f64)?;
                let mut reader = CensusReader::new(simulation, Stage::Replaying, reporter);
                if let Some(interval) = KeptInterval::request(&context, &mut reader, areas, end, u64::MAX)? {
                    let threads = simulation.backend().hardware().threads();
                    last = last.max(interval()?.last_unsettled(&context, objects, self.focus, threads));
                }
            }
        }
        replay_to(simulation, generations.end, reporter)?;
        Ok(last)
    }
}

pub(super) fn replay_to(
    simulation: &mut Simulation,
    goal: u64,
    reporter: &mut Reporter<'_>,
) -> Result<(), SimulationError> {
    let first = simulation.generation();
    while simulation.generation() < goal {
        reporter.report(Stage::Replaying, (simulation.generation() - first) as f64 / (goal - first) as f64)?;
        simulation.advance(goal, ADVANCE_BUDGET)?;
    }
    Ok(())
}
