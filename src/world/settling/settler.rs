//! Checks a world, and says what to do with it next.

use super::inspection::{self, Inspection};
use super::onset::{OnsetFinder, StartState, replay_to};
use super::release::ShipSurvey;
use super::schedule::{CheckKind, INTERVAL, LONG_INTERVAL, Outlook, Schedule};
use super::trend::Trend;
use crate::census::{self, IsotropicRule, PeriodSearch, PeriodicObject};
use crate::gpu::Pending;
use crate::life::Rect;
use crate::life::summary::ACTIVITY_SPAN;
use crate::world::SimulationError;
use crate::world::growth::{DoublingTest, PopulationSample, linear_growth_rate};
use crate::world::progress::Reporter;
use crate::world::simulation::Simulation;
use crate::world::store::{ActivityTiles, Population, WorkDone};
use std::ops::RangeInclusive;

/// If more tiles than this change from check to check, they will hardly all stop within a long interval.
const MAX_CHANGING_TILES: usize = 200;

/// A late answer costs one more interval at the end. That is too much for a smaller grid, whose whole run is short.
pub(super) const MIN_CELLS_FOR_LATE_ANSWERS: u64 = 1 << 17;

/// A check does not count the population of a grid with so many cells. A smaller grid is quick to count, and the tiles of
/// a larger one are so large that their fractions would hide a change of a few cells.
const CELLS_WITHOUT_COUNT: RangeInclusive<u64> = 1 << 22..=1 << 34;

/// A world that still grows linearly at this age is checked at long intervals, since it is unlikely to stop.
const MIN_AGE_FOR_STEADY_GROWTH: u64 = 8 * LONG_INTERVAL;

/// A world with a focus is one of many that are meant to stay within a limit on memory, so less of it is kept.
const MAX_KEPT_BYTES_WITH_FOCUS: u64 = 64 << 20;

/// What to do with a world that is seen to grow for ever.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnGrowth {
    RunToCap,
    Stop,
}

/// The result of a check.
pub enum Verdict {
    /// The caller must step to this generation, and check again.
    RunTo(u64),
    /// The simulation is now at the generation from which it is settled.
    Settled(Settled),
    /// The cap has come first. `growth` is in cells per generation, if the population grows linearly.
    Capped { growth: Option<f64> },
    /// The world is seen to grow for ever. This happens only with `OnGrowth::Stop`.
    Growing,
}

#[derive(Clone)]
pub struct Settled {
    pub generation: u64,
    /// Every ship, and every oscillator whose period does not divide `ACTIVITY_SPAN`.
    pub active_objects: Vec<PeriodicObject>,
    /// The stepping up to the check that found the world settled. It is kept here because finding `generation` may
    /// replay the world, which resets `Simulation::work_done`.
    pub work: WorkDone,
}

/// The answer that a check asks the simulation for.
pub(super) struct Observation {
    pub generation: u64,
    tiles: ActivityTiles,
    /// The cells in the store. A large grid is not counted at a check, since its tiles tell as much.
    without_escaped: Option<Population>,
    /// The whole population, with the escaped ships. For a large grid it is the sum of the tiles' occupied fractions
    /// instead, which repeats whenever the population does.
    population: u64,
}

pub struct Settler {
    rule: IsotropicRule,
    first_generation: u64,
    cap: u64,
    schedule: Schedule,
    trend: Trend,
    /// There is a test only with `OnGrowth::Stop`.
    growth_test: Option<DoublingTest>,
    pub(super) onset: OnsetFinder,
    /// The latest answer that has been read.
    latest: Option<Observation>,
    /// The answer of a deferred check, which is still on its way.
    requested: Option<Pending<Observation>>,
    /// Whether many tiles changed between the last two answers.
    is_busy: bool,
}

impl Settler {
    /// `rule` is the simulation's own, and `cap` is the last generation to try.
    pub fn new(start: StartState, simulation: &Simulation, rule: IsotropicRule, cap: u64, on_growth: OnGrowth) -> Self {
        Self {
            rule,
            first_generation: simulation.generation(),
            // The cap is kept low enough that the next check's generation cannot overflow.
            cap: cap.min(u64::MAX - 2 * LONG_INTERVAL),
            schedule: Schedule::new(),
            trend: Trend::default(),
            growth_test: (on_growth == OnGrowth::Stop).then(DoublingTest::default),
            onset: OnsetFinder::new(start, rule),
            latest: None,
            requested: None,
            is_busy: false,
        }
    }

    /// Makes `Settled::generation` the generation at which the cells in `focus` settled. The whole world must still
    /// settle, and it is then left at the check that found it settled, instead of being taken back.
    pub fn with_focus(mut self, focus: Rect) -> Self {
        self.onset.focus = Some(focus);
        self.onset.max_bytes = MAX_KEPT_BYTES_WITH_FOCUS;
        self
    }

    /// Checks the world. Call this at the start, and then at each generation that it asks for.
    pub fn check(
        &mut self,
        simulation: &mut Simulation,
        reporter: &mut Reporter<'_>,
    ) -> Result<Verdict, SimulationError> {
        if let Some(observation) = self.requested.take() {
            self.note(observation.wait()?);
        }
        self.onset.collect()?;
        let age = simulation.generation() - self.first_generation;
        // The rate leaves out the present population, since a short last interval would blur it.
        let growth = if simulation.topology().is_plane() { linear_growth_rate(&self.trend.samples) } else { None };

        let kind = self.kind_of_check(simulation, age);
        let observation = observe(simulation)?;
        if kind == CheckKind::Deferred {
            self.requested = Some(observation);
        } else {
            self.note(observation.wait()?);
        }

        if let Some(search) = self.inspection_due(simulation, kind, age)
            && let Some(settled) = self.inspect(simulation, search, reporter)?
        {
            return Ok(Verdict::Settled(settled));
        }
        if kind == CheckKind::Last {
            return Ok(Verdict::Capped { growth });
        }
        if kind == CheckKind::Routine && self.grows_for_ever(simulation, age, growth, reporter)? {
            return Ok(Verdict::Growing);
        }

        let grows_steadily = growth.is_some() && age >= MIN_AGE_FOR_STEADY_GROWTH;
        let outlook = if self.is_busy || grows_steadily { Outlook::FarFromSettling } else { Outlook::MaySettleSoon };
        let interval = self.schedule.interval(age, kind, outlook, simulation.topology());
        Ok(Verdict::RunTo(self.prepare_to_step(simulation, interval, reporter)?))
    }

    fn kind_of_check(&mut self, simulation: &Simulation, age: u64) -> CheckKind {
        if simulation.generation() >= self.cap {
            CheckKind::Last
        } else if self.schedule.take_routine(age) {
            CheckKind::Routine
        } else if (age >= INTERVAL || self.is_busy) && self.can_use_late_answer(simulation, age) {
            CheckKind::Deferred
        } else {
            CheckKind::Ordinary
        }
    }

    /// Returns the longest search to make at this check, or `None` if the world is not to be inspected.
    fn inspection_due(&self, simulation: &Simulation, kind: CheckKind, age: u64) -> Option<PeriodSearch> {
        let is_due = match kind {
            CheckKind::Deferred => false,
            CheckKind::Ordinary => self.may_have_settled(age),
            CheckKind::Routine => self.may_have_settled(age) || !self.schedule.awaits_collision(age),
            CheckKind::Last => true,
        };
        if !is_due {
            None
        } else if kind == CheckKind::Routine && self.trend.keeps_to_few_values() {
            Some(PeriodSearch::Long)
        } else {
            Some(self.schedule.period_search(kind, simulation.extent().cells()))
        }
    }

    /// Applies the growth test, if there is one.
    fn grows_for_ever(
        &mut self,
        simulation: &mut Simulation,
        age: u64,
        linear_rate: Option<f64>,
        reporter: &mut Reporter<'_>,
    ) -> Result<bool, SimulationError> {
        let (Some(test), Some(latest)) = (&mut self.growth_test, &self.latest) else { return Ok(false) };
        // A grid is surveyed at every check, to let ships escape. A tree has to be surveyed for this test alone.
        if simulation.topology().is_plane() && !simulation.lets_ships_escape() {
            test.note_non_ship_bounds(
                ShipSurvey::take(simulation, self.rule, &latest.tiles, reporter)?.non_ship_bounds,
            );
        }
        Ok(test.is_endless(age, linear_rate))
    }

    /// Releases ships, and keeps the active areas for finding the onset. Returns the generation of the next check,
    /// which is at most `interval` away.
    fn prepare_to_step(
        &mut self,
        simulation: &mut Simulation,
        mut interval: u64,
        reporter: &mut Reporter<'_>,
    ) -> Result<u64, SimulationError> {
        let population = self.latest().population;
        if let Some(test) = &mut self.growth_test {
            test.note_population(population);
        }
        let mut recalled = Vec::new();
        if simulation.lets_ships_escape() {
            let survey = ShipSurvey::take(simulation, self.rule, &self.latest().tiles, reporter)?;
            if let Some(test) = &mut self.growth_test {
                test.note_non_ship_bounds(survey.non_ship_bounds);
            }
            let release = survey.release(simulation, self.rule, interval)?;
            interval = release.interval;
            recalled = release.recalled;
        }
        let next = self.cap.min(simulation.generation() + interval);
        if !self.is_busy && interval <= INTERVAL {
            let areas = self.active_areas(simulation, recalled);
            self.onset.keep(simulation, &areas, next, reporter)?;
        }
        Ok(next)
    }

    fn note(&mut self, observation: Observation) {
        let sample = PopulationSample { generation: observation.generation, population: observation.population };
        self.trend.samples.push(sample);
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

    /// Whether this check can go by the last one's answer. On the open plane it cannot, since ships are released from
    /// the present generation.
    fn can_use_late_answer(&self, simulation: &Simulation, age: u64) -> bool {
        let is_large_grid = simulation.topology().size().is_some_and(|size| size.cells() >= MIN_CELLS_FOR_LATE_ANSWERS);
        // After a long interval, activity could have spread too far to be worth keeping. A busy world keeps nothing.
        let is_recent_enough = self.is_busy || simulation.generation() - self.latest().generation <= INTERVAL;
        is_large_grid && is_recent_enough && !self.may_have_settled(age)
    }

    /// Returns areas that hold `more`, and all that is active now, however it has spread since the latest answer.
    fn active_areas(&self, simulation: &Simulation, more: Vec<Rect>) -> Vec<Rect> {
        let latest = self.latest();
        let spread = simulation.rule().spread(simulation.generation() - latest.generation);
        let areas = census::merge_nearby_tiles(latest.tiles.active().chain(more));
        areas.into_iter().map(|area| area.grown(spread as i64)).collect()
    }

    /// Inspects the world. If it has settled, this takes it back to the generation at which it did.
    fn inspect(
        &mut self,
        simulation: &mut Simulation,
        search: PeriodSearch,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<Settled>, SimulationError> {
        let now = simulation.generation();
        let age = now - self.first_generation;
        let areas = self.active_areas(simulation, Vec::new());
        match inspection::inspect(simulation, self.rule, areas, self.latest().without_escaped, search, reporter)? {
            Inspection::Settled(objects) => return Ok(Some(self.rewind(simulation, objects, reporter)?)),
            Inspection::Collision(generation) => self.schedule.note_failure(age, Some(generation.wrapping_sub(now))),
            Inspection::Unexplained => self.schedule.note_failure(age, None),
        }
        Ok(None)
    }

    /// Takes a settled world back to the generation at which it settled. That needs no earlier copy, because all that
    /// it holds is periodic.
    fn rewind(
        &mut self,
        simulation: &mut Simulation,
        active_objects: Vec<PeriodicObject>,
        reporter: &mut Reporter<'_>,
    ) -> Result<Settled, SimulationError> {
        simulation.keep_ships_apart_until(u64::MAX);
        simulation.wait_idle()?;
        let work = simulation.work_done();
        let last_check = simulation.generation();
        let generation = self.onset.find(simulation, &self.trend.generations(), &active_objects, reporter)?;

        if self.onset.focus.is_some() {
            // A replay may have left the world at a generation at which only the focus had settled.
            replay_to(simulation, last_check, reporter)?;
            return Ok(Settled { generation, active_objects, work });
        }
        // A few more generations put everything but the active objects in the phase that it had then.
        let since_settling = simulation.generation() - generation;
        simulation.run_to(generation + since_settling.next_multiple_of(ACTIVITY_SPAN.into()))?;
        simulation.move_objects_to(generation, &active_objects)?;
        Ok(Settled { generation, active_objects, work })
    }
}

fn observe(simulation: &mut Simulation) -> Result<Pending<Observation>, SimulationError> {
    let generation = simulation.generation();
    // The tiles come first, because asking for them may move the world and its escaped ships to a tree.
    let tiles = simulation.request_activity_tiles()?;
    if simulation.topology().size().is_some_and(|size| CELLS_WITHOUT_COUNT.contains(&size.cells())) {
        return Ok(tiles.map(move |tiles| Observation {
            generation,
            population: tiles.occupied_sum(),
            tiles,
            without_escaped: None,
        }));
    }
    let escaped: usize = simulation.escaped_ships().iter().map(|ship| ship.at(generation).cells().len()).sum();
    let answers = tiles.zip(simulation.request_population_without_escaped()?);
    Ok(answers.map(move |(tiles, without_escaped)| Observation {
        generation,
        tiles,
        without_escaped: Some(without_escaped),
        population: u64::try_from(without_escaped.count + escaped as u128).unwrap_or(u64::MAX),
    }))
}
