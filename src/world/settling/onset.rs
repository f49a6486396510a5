//! Finds the exact generation at which a world settled.
//!
//! Near the end few areas are active, so at each check their cells are kept, and can be stepped again on the
//! host. A world that settles all at once, with too much to keep, is run again from its start instead.

use std::collections::VecDeque;
use std::ops::Range;

use super::schedule::INTERVAL;
use crate::census::{CellReader, Deferred, IsotropicRule, KeptInterval, PeriodicObject};
use crate::life::Rect;
use crate::world::WorldSpec;
use crate::world::simulation::{Capture, CensusReader, OnProgress, Simulation, SimulationError, Task, census_context};

/// Limits on what is kept. The last three intervals are usually all that is needed.
pub const MAX_KEPT_BYTES: u64 = 256 << 20;
const MAX_KEPT_INTERVALS: usize = 64;

/// The areas that a replay holds in memory at once.
const AREAS_AT_ONCE: usize = 256;

/// A state from which stepping alone leads to the one at which settling begins.
#[derive(Clone, Copy)]
pub enum StartState<'a> {
    World(&'a WorldSpec),
    Captured(&'a Capture),
}

pub struct OnsetFinder<'a> {
    start: StartState<'a>,
    rule: IsotropicRule,
    /// The latest intervals from one check to the next, oldest first. Some may be missing.
    kept: VecDeque<KeptInterval>,
    requested: Option<Deferred<KeptInterval, SimulationError>>,
    pub most_bytes: u64,
}

impl<'a> OnsetFinder<'a> {
    pub fn new(start: StartState<'a>, rule: IsotropicRule) -> Self {
        Self { start, rule, kept: VecDeque::new(), requested: None, most_bytes: MAX_KEPT_BYTES }
    }

    /// Asks for the cells that decide what happens from now until `end`. `areas` hold all that is active.
    pub fn keep(
        &mut self,
        simulation: &mut dyn Simulation,
        areas: &[Rect],
        end: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), SimulationError> {
        let context = census_context(simulation, self.rule);
        let mut reader = CensusReader::new(simulation, Task::Inspecting, on_progress).with_escaped_ships();
        self.requested = KeptInterval::request(&context, &mut reader, areas, end, self.most_bytes / 4)?;
        Ok(())
    }

    /// Waits for what `keep` asked for.
    pub fn collect(&mut self) -> Result<(), SimulationError> {
        if let Some(interval) = self.requested.take() {
            self.kept.push_back(interval()?);
        }
        while self.kept.len() > MAX_KEPT_INTERVALS
            || self.kept.iter().map(KeptInterval::bytes).sum::<u64>() > self.most_bytes
        {
            self.kept.pop_front();
        }
        Ok(())
    }

    /// Searches back through the generations of the `checks`, at the last of which the world is settled with these
    /// ships and slow oscillators. It leaves the simulation at or after the generation that it returns.
    pub fn find(
        &mut self,
        simulation: &mut dyn Simulation,
        checks: &[u64],
        objects: &[PeriodicObject],
        on_progress: &mut OnProgress<'_>,
    ) -> Result<u64, SimulationError> {
        let mut last = checks.len() - 1;
        let mut checks_to_replay = 1;
        while last > 0 {
            let unsettled = if let Some(kept) = self.kept.pop_back_if(|kept| kept.generations.end == checks[last]) {
                last -= 1;
                kept.last_unsettled(
                    &census_context(simulation, self.rule),
                    objects,
                    simulation.backend().hardware().threads(),
                )
            } else {
                // Each replay starts from the beginning, so each goes twice as far back as the one before.
                let first = last.saturating_sub(checks_to_replay);
                let generations = checks[first]..checks[last];
                last = first;
                checks_to_replay *= 2;
                self.kept.retain(|kept| kept.generations.end <= generations.start);
                self.replay(simulation, generations, objects, on_progress)?
            };
            if let Some(generation) = unsettled {
                return Ok(generation + 1);
            }
        }
        Ok(checks[0])
    }

    /// The last of `generations` at which the world had not settled, found by running it again.
    fn replay(
        &self,
        simulation: &mut dyn Simulation,
        generations: Range<u64>,
        objects: &[PeriodicObject],
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Option<u64>, SimulationError> {
        match self.start {
            StartState::World(world) => simulation.restart(world)?,
            StartState::Captured(capture) => capture.restore(simulation)?,
        }
        let mut last = None;
        for start in generations.clone().step_by(INTERVAL as usize) {
            simulation.replay_to(start, on_progress)?;
            let active = simulation.request_activity_tiles()?.wait()?.active_areas();
            let context = census_context(simulation, self.rule);
            let end = generations.end.min(start + INTERVAL);
            for (index, areas) in active.chunks(AREAS_AT_ONCE).enumerate() {
                let mut reader = CensusReader::new(simulation, Task::Replaying, on_progress);
                reader.report((index * AREAS_AT_ONCE) as f64 / active.len() as f64)?;
                if let Some(interval) = KeptInterval::request(&context, &mut reader, areas, end, u64::MAX)? {
                    last = last.max(interval()?.last_unsettled(
                        &context,
                        objects,
                        simulation.backend().hardware().threads(),
                    ));
                }
            }
        }
        simulation.replay_to(generations.end, on_progress)?;
        Ok(last)
    }
}
