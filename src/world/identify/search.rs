//! Looks for periods at ever higher ages, and follows up each clue until one of them identifies the pattern.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::cycles::{self, Aspect, Clue, Sweep};
use super::emission::{self, Emission};
use super::probe::Probe;
use super::{Identity, PatternKind, measure};
use crate::census::{IsotropicRule, Velocity, apgcode};
use crate::engine::MemoryLimits;
use crate::life::divisors::prime_factors;
use crate::life::{Point, Rect};
use crate::world::SimulationError;
use crate::world::objects::take_thorough_census;
use crate::world::progress::Reporter;
use crate::world::run::{Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::Capture;

/// The usual limits. The generations allow for the longest-lived soups that are known.
const USUAL_GENERATIONS: u64 = 100_000;
const USUAL_TIME: Duration = Duration::from_secs(7);
const USUAL_MEMORY: u64 = 400 << 20;

/// Higher limits are lowered to this, so that no age overflows.
const MAX_GENERATIONS: u64 = 1 << 56;

/// The first sweep starts at age 0, and looks for periods up to this. The second starts at this age.
const FIRST_MAX_PERIOD: u64 = 64;

/// By this age every period up to 10,000 has been looked for. A pattern that is not growing may then be a collection of
/// oscillators whose periods have a vast common multiple, which only settling can tell.
const AGE_TO_TRY_SETTLING: u64 = 16_384;

/// Ships that fly apart make the bounding box larger within this many generations.
const GENERATIONS_TO_FLY_APART: u64 = 256;

/// A gun is looked for within this distance of the pattern's first bounding box.
const GUN_MARGIN: i64 = 16;

/// A gun or a puffer is tested again when it is this many times as old. It is also given this many generations for each
/// cell of its first width and height, in which a slow ship can cross the pattern and come back.
const CONFIRMATION_AGE_FACTOR: u64 = 3;
const CONFIRMATION_GENERATIONS_PER_CELL: u64 = 16;

/// How far to look before the pattern is called unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchLimit {
    /// A few seconds, a few hundred megabytes, and periods and lifespans up to `USUAL_GENERATIONS`.
    Usual,
    /// Periods and lifespans up to this many generations, however long that takes.
    Generations(u64),
}

/// Identifies a pattern, which must be on the open plane.
pub fn identify(
    pattern: &Capture,
    limit: SearchLimit,
    reporter: &mut Reporter<'_>,
) -> Result<Identity, SimulationError> {
    let (max_generations, deadline, memory) = match limit {
        SearchLimit::Usual => (USUAL_GENERATIONS, Some(Instant::now() + USUAL_TIME), MemoryLimits::fixed(USUAL_MEMORY)),
        SearchLimit::Generations(generations) => (generations.min(MAX_GENERATIONS), None, MemoryLimits::of_host()),
    };
    let mut is_cancelled = false;
    let mut timed_reporter = Reporter::new(|progress| {
        is_cancelled = reporter.send(progress).is_err();
        let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_cancelled || is_late { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let mut identity = Identity::of_kind(PatternKind::Unknown);
    let outcome = Probe::new(pattern, memory, &mut timed_reporter).and_then(|probe| {
        let mut search = Search::new(probe, &mut identity);
        let outcome = search.run(max_generations);
        search.identity.generations_searched = search.probe.farthest_age;
        outcome
    });
    drop(timed_reporter);
    match outcome {
        Err(SimulationError::Cancelled) if is_cancelled => Err(SimulationError::Cancelled),
        // A search that reaches a limit keeps whatever it has found out by then.
        Ok(()) | Err(SimulationError::Cancelled | SimulationError::TooLargeToSearch) => Ok(identity),
        Err(error) if error.is_lack_of_space() => Ok(identity),
        Err(error) => Err(error),
    }
}

struct Search<'a, 'r> {
    probe: Probe<'a, 'r>,
    /// The rule in the census's form, if the census takes it.
    isotropic_rule: Option<IsotropicRule>,
    identity: &'a mut Identity,
}

impl<'a, 'r> Search<'a, 'r> {
    fn new(probe: Probe<'a, 'r>, identity: &'a mut Identity) -> Self {
        Self { isotropic_rule: IsotropicRule::of(probe.rule()).ok(), probe, identity }
    }

    fn is_finished(&self) -> bool {
        self.identity.kind != PatternKind::Unknown
    }

    fn run(&mut self, max_generations: u64) -> Result<(), SimulationError> {
        let first_bounds = self.probe.snapshot(0)?.bounds.unwrap_or(Rect::of_cell(Point::default()));
        let all_aspects = [Aspect::Shape, Aspect::Place(first_bounds.grown(GUN_MARGIN)), Aspect::Activity];
        let mut age = 0;
        loop {
            // A young gun or puffer is still too near the end of its own stream to be told from it.
            let aspects = if self.isotropic_rule.is_some() && age > 0 { &all_aspects[..] } else { &[Aspect::Shape] };
            self.probe.bookmark(age)?;
            let mut sweep = Sweep::new(age, age.max(FIRST_MAX_PERIOD).min(max_generations), aspects);
            while let Some(clue) = sweep.next_clue(&mut self.probe)? {
                self.follow(clue, first_bounds)?;
                if self.is_finished() {
                    return Ok(());
                }
            }

            let is_last = age >= max_generations;
            if (age == AGE_TO_TRY_SETTLING || is_last) && !self.is_growing(age)? {
                // `is_growing` has already run the pattern to twice this age, so settling may go as far.
                self.try_settling((2 * age).min(max_generations))?;
            }
            if is_last || self.is_finished() {
                return Ok(());
            }
            age = (2 * age).max(FIRST_MAX_PERIOD).min(max_generations);
        }
    }

    /// Whether the population has grown by over a fifth while the age has doubled.
    fn is_growing(&mut self, age: u64) -> Result<bool, SimulationError> {
        let population = self.probe.snapshot(age)?.population;
        Ok(self.probe.snapshot(2 * age)?.population > population + population / 5)
    }

    fn follow(&mut self, clue: Clue, first_bounds: Rect) -> Result<(), SimulationError> {
        if clue.aspect == Aspect::Shape {
            return self.try_repetition(clue);
        }
        // The activity leaves out what has period 2, so the population repeats only after twice the clue's period.
        let first = self.probe.snapshot(clue.age)?;
        let later = self.probe.snapshot(clue.age + 2 * clue.period)?;
        if later.population > first.population {
            let shifts = match clue.aspect {
                Aspect::Activity => cycles::likely_shifts(&mut self.probe, clue)?,
                Aspect::Place(_) | Aspect::Shape => vec![Point::default()],
            };
            for shift in shifts {
                self.try_emission(clue.age, Velocity { shift, period: clue.period }, first_bounds)?;
                if self.is_finished() {
                    break;
                }
            }
        } else if later.population == first.population && clue.aspect == Aspect::Activity {
            // Ships that fly apart keep the pattern from ever repeating as a whole.
            let girth = |bounds: Option<Rect>| bounds.map_or(0, |bounds| bounds.width() + bounds.height());
            let much_later =
                self.probe.snapshot(clue.age + GENERATIONS_TO_FLY_APART.next_multiple_of(2 * clue.period))?;
            if much_later.population == first.population && girth(much_later.bounds) > girth(first.bounds) {
                self.try_settling(clue.age + clue.period)?;
            }
        }
        Ok(())
    }

    /// Returns how far the whole pattern moves from `age` on, if it repeats after `period`.
    fn shift_after(&mut self, age: u64, period: u64) -> Result<Option<Point>, SimulationError> {
        if self.probe.rule().alternates() && !period.is_multiple_of(2) {
            return Ok(None);
        }
        let first = self.probe.snapshot(age)?;
        Ok(self.probe.snapshot(age + period)?.offset_from(&first))
    }

    /// Identifies a pattern that repeats as a whole from the clue's age on, and perhaps from earlier.
    fn try_repetition(&mut self, Clue { age, mut period, .. }: Clue) -> Result<(), SimulationError> {
        if self.shift_after(age, period)?.is_none() {
            return Ok(());
        }
        for factor in prime_factors(period) {
            if self.shift_after(age, period / factor)?.is_some() {
                period /= factor;
            }
        }
        if self.probe.snapshot(age)?.population > 0
            && let Some(shift) = self.shift_after(0, period)?
        {
            let velocity = Velocity { shift, period };
            self.identity.velocity = Some(velocity);
            self.identity.kind = PatternKind::of_periodic(velocity);
            return measure::periodic(&mut self.probe, velocity, self.identity);
        }

        // The first age from which the pattern repeats is found by bisection.
        let mut earliest = 0;
        let mut latest = age;
        while earliest < latest {
            let middle = earliest.midpoint(latest);
            if self.shift_after(middle, period)?.is_some() {
                latest = middle;
            } else {
                earliest = middle + 1;
            }
        }
        let is_empty = self.probe.snapshot(latest)?.population == 0;
        self.identity.kind = if is_empty { PatternKind::Dies } else { PatternKind::Settles };
        self.identity.settled_at = Some(self.probe.generation_at(latest));
        self.count_objects_at(latest)
    }

    /// Fills in the objects, unless the census does not take the rule or cannot tell that they all repeat.
    fn count_objects_at(&mut self, age: u64) -> Result<(), SimulationError> {
        if self.isotropic_rule.is_some() {
            let mut run = Run::of_simulation(self.probe.copy_of_start()?);
            run.step_to(self.probe.generation_at(age), self.probe.reporter, None)?;
            let census = take_thorough_census(run.simulation_mut(), self.probe.reporter)?;
            if census.kinds.iter().all(|kind| kind.code != apgcode::PATHOLOGICAL) {
                self.identity.objects = Some(census);
            }
        }
        Ok(())
    }

    /// Identifies a pattern that has settled by `age`, by the census's own test.
    fn try_settling(&mut self, age: u64) -> Result<(), SimulationError> {
        if self.isotropic_rule.is_none() {
            return Ok(());
        }
        let mut run = Run::of_simulation(self.probe.copy_of_start()?);
        let settlement = run.settle(self.probe.generation_at(age), OnGrowth::RunToCap, self.probe.reporter, None)?;
        if let Settlement::Settled { generation } = settlement {
            let census = run.census(self.probe.reporter)?;
            self.identity.kind = if census.total() == 0 { PatternKind::Dies } else { PatternKind::Settles };
            self.identity.settled_at = Some(generation);
            self.identity.objects = Some(census);
        }
        Ok(())
    }

    fn emission_at(&mut self, age: u64, velocity: Velocity) -> Result<Option<Emission>, SimulationError> {
        let Some(rule) = self.isotropic_rule else { return Ok(None) };
        let before = self.probe.snapshot(age)?;
        let after = self.probe.snapshot(age + velocity.period)?;
        Ok(emission::between(rule, &before, &after, velocity.shift))
    }

    /// Identifies a gun or a puffer that repeats with this velocity from `age` on.
    fn try_emission(&mut self, age: u64, mut velocity: Velocity, first_bounds: Rect) -> Result<(), SimulationError> {
        let Some(mut emission) = self.emission_at(age, velocity)? else { return Ok(()) };
        for factor in prime_factors(velocity.period) {
            if let Some(shorter) = velocity.with_period_divided_by(factor)
                && let Some(part) = self.emission_at(age, shorter)?
            {
                velocity = shorter;
                emission = part;
            }
        }

        // What has been given off may yet hit something, and then the pattern is not what it seems.
        let crossing = CONFIRMATION_GENERATIONS_PER_CELL * (first_bounds.width() + first_bounds.height()).min(1 << 40);
        let delay = ((CONFIRMATION_AGE_FACTOR - 1) * age + crossing).next_multiple_of(velocity.period);
        if self.emission_at(age + delay, velocity)?.as_ref() != Some(&emission) {
            return Ok(());
        }
        self.identity.kind = if velocity.moves() { PatternKind::Puffer } else { PatternKind::Gun };
        self.identity.velocity = Some(velocity);
        if let Emission::Objects(objects) = emission {
            self.identity.emits = Some(objects);
        }
        self.identity.rule_range = Some(measure::rule_range(&mut self.probe, age, velocity.period)?);
        Ok(())
    }
}
