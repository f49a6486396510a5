//! `Settler`: checks a world, and says what to do with it next.

use super::growth::Growth;
use super::inspection::{self, Inspection};
use super::onset::{OnsetFinder, StartState};
use super::schedule::{INTERVAL, LONG_INTERVAL, Schedule};
use super::trend::Trend;
use crate::census::{self, IsotropicRule, PeriodSearch, PeriodicObject};
use crate::gpu::Pending;
use crate::life::Rect;
use crate::world::simulation::{ActivityTiles, OnProgress, Population, Simulation, SimulationError, WorkDone};

/// If more tiles than this change from check to check, they will hardly all stop within a long interval.
const MAX_CHANGING_TILES: usize = 200;

/// A late answer costs one more interval at the end. That is too much for a smaller grid, whose whole run is short.
pub(super) const MIN_CELLS_FOR_LATE_ANSWERS: u64 = 1 << 17;

pub enum Verdict {
    /// Step to this generation, and check again.
    RunTo(u64),
    /// The simulation is now at the generation from which it is settled.
    Settled(Settled),
    /// The cap has come first. `growth` is in cells a generation, if the population grows linearly.
    Capped { growth: Option<f64> },
    /// The world shows that it grows for ever. Only a settler that `stops_at_growth` says so.
    Growing,
}

pub struct Settled {
    pub generation: u64,
    /// Every ship, and every oscillator whose period does not divide `ACTIVITY_SPAN`.
    pub active_objects: Vec<PeriodicObject>,
    /// The stepping up to the check that found it settled. It is kept here because finding `generation` may replay
    /// the world, which resets `Simulation::work_done`.
    pub work: WorkDone,
}

/// What a check asks the simulation for.
pub(super) struct Observation {
    pub generation: u64,
    tiles: ActivityTiles,
    without_escaped: Population,
    /// With the escaped ships.
    population: u64,
}

pub struct Settler<'a> {
    rule: IsotropicRule,
    first_generation: u64,
    cap: u64,
    schedule: Schedule,
    trend: Trend,
    growth: Option<Growth>,
    pub(super) onset: OnsetFinder<'a>,
    /// The latest answer that has been read, and the one that is on its way.
    latest: Option<Observation>,
    requested: Option<Pending<Observation>>,
    /// Whether many tiles changed between the last two answers.
    is_busy: bool,
}

impl<'a> Settler<'a> {
    /// `cap` is the last generation to try.
    pub fn new(start: StartState<'a>, simulation: &dyn Simulation, cap: u64) -> Result<Self, SimulationError> {
        let rule = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?;
        Ok(Self {
            rule,
            first_generation: simulation.generation(),
            // This leaves room, so that the next check's generation cannot overflow.
            cap: cap.min(u64::MAX - 2 * LONG_INTERVAL),
            schedule: Schedule::new(),
            trend: Trend::default(),
            growth: None,
            onset: OnsetFinder::new(start, rule),
            latest: None,
            requested: None,
            is_busy: false,
        })
    }

    /// Gives up on a world that is seen to grow for ever, instead of running it to the cap.
    pub fn stops_at_growth(self) -> Self {
        Self { growth: Some(Growth::default()), ..self }
    }

    /// Call it at the start, and then at each generation that it asks for.
    pub fn check(
        &mut self,
        simulation: &mut dyn Simulation,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Verdict, SimulationError> {
        if let Some(observation) = self.requested.take() {
            self.note(observation.wait()?);
        }
        self.onset.collect()?;
        let now = simulation.generation();
        let is_plane = simulation.topology().is_plane();
        let age = now - self.first_generation;
        let is_last = now >= self.cap;
        // This leaves out the present population, since a short last interval would blur the trend.
        let growth = self.trend.linear_growth().filter(|_| is_plane);
        let is_routine = self.schedule.take_routine(age);

        let observation = observe(simulation)?;
        if age >= INTERVAL && !is_routine && !is_last && self.can_use_late_answer(simulation, age) {
            self.requested = Some(observation);
        } else {
            self.note(observation.wait()?);
            if self.may_have_settled(age) || is_routine && !self.schedule.awaits_collision(age) || is_last {
                let search = self.schedule.period_search(is_routine, simulation.extent().cells());
                let may_oscillate = is_routine && self.trend.keeps_to_few_values();
                let search = if is_last || may_oscillate { PeriodSearch::Long } else { search };
                if let Some(settled) = self.inspect(simulation, search, on_progress)? {
                    return Ok(Verdict::Settled(settled));
                }
            }
        }
        if is_last {
            return Ok(Verdict::Capped { growth });
        }
        if is_routine && self.growth.as_mut().is_some_and(|judge| judge.is_endless(age, growth.is_some())) {
            return Ok(Verdict::Growing);
        }
        let is_far_from_settling = self.is_busy || growth.is_some() && age >= 8 * LONG_INTERVAL;
        let interval = self.schedule.interval(age, is_routine, is_far_from_settling);
        self.prepare_to_step(simulation, interval, on_progress).map(Verdict::RunTo)
    }

    /// Returns the generation of the next check, which is at most `interval` away.
    fn prepare_to_step(
        &mut self,
        simulation: &mut dyn Simulation,
        mut interval: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<u64, SimulationError> {
        let mut recalled = Vec::new();
        if simulation.topology().is_plane() {
            let release = simulation.release_ships(self.rule, &self.latest().tiles, interval, on_progress)?;
            let population = self.latest().population;
            if let Some(growth) = &mut self.growth {
                growth.note(population, release.core);
            }
            interval = release.interval;
            recalled = release.recalled;
        }
        let next = self.cap.min(simulation.generation() + interval);
        if !self.is_busy && interval <= INTERVAL {
            let areas = self.active_areas(simulation, recalled);
            self.onset.keep(simulation, &areas, next, on_progress)?;
        }
        Ok(next)
    }

    fn note(&mut self, observation: Observation) {
        self.trend.push(observation.generation, observation.population);
        if !self.trend.repeats() {
            self.schedule.note_change();
        }
        self.is_busy = match &self.latest {
            Some(earlier) => observation.tiles.changed_since(&earlier.tiles).nth(MAX_CHANGING_TILES).is_some(),
            None => observation.tiles.active().nth(MAX_CHANGING_TILES).is_some(),
        };
        self.latest = Some(observation);
    }

    pub(super) fn latest(&self) -> &Observation {
        self.latest.as_ref().expect("the first check waits for its answer")
    }

    fn may_have_settled(&self, age: u64) -> bool {
        self.trend.repeats() && self.schedule.allows_inspection(age) || !self.latest().tiles.has_activity()
    }

    /// Whether this check can go by the last one's answer. On the open plane it cannot, since ships are
    /// released from the present generation.
    fn can_use_late_answer(&self, simulation: &dyn Simulation, age: u64) -> bool {
        simulation.topology().size().is_some_and(|size| size.cells() >= MIN_CELLS_FOR_LATE_ANSWERS)
            && !self.may_have_settled(age)
            // After a long interval, activity could have spread too far to be worth keeping.
            && (self.is_busy || simulation.generation() - self.latest().generation <= INTERVAL)
    }

    /// Areas that hold `more`, and all that is active now, however it has spread since the latest answer.
    fn active_areas(&self, simulation: &dyn Simulation, more: Vec<Rect>) -> Vec<Rect> {
        let Observation { generation, tiles, .. } = self.latest();
        let spread = simulation.rule().spread(simulation.generation() - generation);
        census::merge_nearby_tiles(tiles.active().chain(more))
            .into_iter()
            .map(|area| area.grown(spread as i64))
            .collect()
    }

    /// If the world has settled, this takes it back to the generation at which it did.
    fn inspect(
        &mut self,
        simulation: &mut dyn Simulation,
        search: PeriodSearch,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Option<Settled>, SimulationError> {
        let now = simulation.generation();
        let areas = self.active_areas(simulation, Vec::new());
        let collision = match inspection::inspect(
            simulation,
            self.rule,
            areas,
            self.latest().without_escaped,
            search,
            on_progress,
        )? {
            Inspection::Settled(active_objects) => {
                simulation.declare_settled();
                simulation.wait_idle()?;
                let work = simulation.work_done();
                let generation =
                    self.onset.find(simulation, &self.trend.generations(), &active_objects, on_progress)?;
                simulation.rewind_settled(generation, &active_objects)?;
                return Ok(Some(Settled { generation, active_objects, work }));
            }
            Inspection::Collision(generation) => Some(generation),
            Inspection::Unexplained => None,
        };
        self.schedule
            .note_failure(now - self.first_generation, collision.map(|generation| generation.wrapping_sub(now)));
        Ok(None)
    }
}

fn observe(simulation: &mut dyn Simulation) -> Result<Pending<Observation>, SimulationError> {
    let generation = simulation.generation();
    let escaped: usize = simulation.escaped_ships().iter().map(|ship| ship.at(generation).cells().len()).sum();
    let answers = simulation.request_activity_tiles()?.zip(simulation.request_population_without_escaped()?);
    Ok(answers.map(move |(tiles, without_escaped)| Observation {
        generation,
        tiles,
        without_escaped,
        population: u64::try_from(without_escaped.count + escaped as u128).unwrap_or(u64::MAX),
    }))
}
