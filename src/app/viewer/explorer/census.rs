//! The census of the open world. A copy is counted on a thread of its own, so the world may run on.

use std::ops::ControlFlow;

use super::collection::{Sighting, is_rare};
use super::command::Command;
use crate::app::object_text::ObjectText;
use crate::app::usage::with_advice;
use crate::app::viewer::background_job::{BackgroundJob, JobLink};
use crate::app::viewer::runner::{Runner, WorldCommand, WorldStatus};
use crate::census::{Census, ObjectClass, ObjectKind, apgcode};
use crate::engine::{AlgorithmChoice, Backend, EngineError};
use crate::life::{Point, Rect, Rule};
use crate::soups::rarity::rarity_sort_key;
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::objects::take_thorough_census;
use crate::world::progress::{Reporter, Stage};
use crate::world::run::{Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::simulation::{Capture, Simulation};

/// A pattern of up to this many cells is run ahead, to see what its changing parts become.
const MAX_LOOK_AHEAD_POPULATION: u128 = 20_000;

/// A pattern that is run ahead must settle within this many generations.
const LOOK_AHEAD_GENERATIONS: u64 = 512;

#[derive(Default)]
pub enum WorldCensus {
    #[default]
    NotTaken,
    /// The runner has not yet sent its copy of the world, or of this part of it.
    Waiting(Option<Rect>),
    /// The job is counting, and has done this fraction of this stage. Dropping the job stops it.
    Counting(BackgroundJob<Report>, Stage, f32),
    Done(Counted),
    Failed(String),
}

pub enum Report {
    Progress(Stage, f32),
    Finished(WorldCensus),
}

pub struct Counted {
    /// The part that was counted, or `None` for the whole world.
    pub part: Option<Rect>,
    pub generation: u64,
    /// Whether the copy was run on to that generation, at which it settled.
    pub has_looked_ahead: bool,
    /// The history's revision when the copy was made. An edit changes the revision.
    revision: u64,
    /// The kinds of object, the commonest first.
    pub kinds: Vec<CountedKind>,
    /// Indexes into `kinds`, the rarest first. Kinds with no code of their own come last.
    pub by_rarity: Vec<usize>,
}

pub struct CountedKind {
    pub kind: ObjectKind,
    pub text: ObjectText,
    is_rare: bool,
    /// The number of times that the camera has flown to an object of this kind.
    pub visits: usize,
}

impl WorldCensus {
    /// Asks for a copy of the world, or of a part of it, to count.
    pub fn request(runner: &Runner, part: Option<Rect>) -> Self {
        runner.ask(WorldCommand::Capture(part));
        Self::Waiting(part)
    }

    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Waiting(_) | Self::Counting(..))
    }

    /// Stops waiting, because the runner could not make the copy and has said why.
    pub fn give_up(&mut self) {
        if matches!(self, Self::Waiting(_)) {
            *self = Self::NotTaken;
        }
    }

    /// Starts to count the copy that the runner has sent.
    pub fn count(&mut self, capture: Capture, revision: u64, context: &egui::Context) {
        let Self::Waiting(part) = *self else { return };
        let job = BackgroundJob::start(context, move |link| {
            link.send(Report::Finished(match count(capture, part, revision, link) {
                Ok(counted) => Self::Done(counted),
                Err(error) => Self::Failed(with_advice(&error)),
            }));
        });
        *self = Self::Counting(job, Stage::Inspecting, 0.0);
    }

    /// Takes in what the job has reported. Call this once in each frame.
    pub fn take_reports(&mut self) {
        while let Self::Counting(job, stage, done) = self
            && let Some(report) = job.next_message()
        {
            match report {
                Report::Progress(new_stage, fraction) => {
                    *stage = new_stage;
                    *done = fraction;
                }
                Report::Finished(census) => *self = census,
            }
        }
    }
}

fn count(
    capture: Capture,
    part: Option<Rect>,
    revision: u64,
    link: &JobLink<Report>,
) -> Result<Counted, SimulationError> {
    let threads = Threads::start(None).map_err(EngineError::from)?;
    let mut simulation = capture.to_simulation(&Backend::cpu(threads).with_algorithms(AlgorithmChoice::Automatic))?;
    drop(capture);
    let mut reporter = Reporter::new(|progress| {
        link.send(Report::Progress(progress.stage, progress.done.unwrap_or(0.0) as f32));
        if link.stop_signal().is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let census = take_thorough_census(&mut simulation, &mut reporter)?;
    let rule = simulation.rule().clone();
    let generation = simulation.generation();
    match look_ahead(simulation, &census, &mut reporter)? {
        Some((settled_at, settled)) => {
            Ok(Counted { has_looked_ahead: true, ..Counted::new(settled.kinds, &rule, part, settled_at, revision) })
        }
        None => Ok(Counted::new(census.kinds, &rule, part, generation, revision)),
    }
}

/// Returns the generation at which a small pattern settles, and its census then. The pattern must settle soon, and to at
/// most half as many objects as the `present` census has. Many files start a large ship or oscillator shortly before
/// its cycle, and a count of its pieces would say nothing.
fn look_ahead(
    mut simulation: Simulation,
    present: &Census,
    reporter: &mut Reporter<'_>,
) -> Result<Option<(u64, Census)>, SimulationError> {
    let is_changing = present.kinds.iter().any(|kind| kind.code == apgcode::PATHOLOGICAL);
    if !is_changing || simulation.population()?.count > MAX_LOOK_AHEAD_POPULATION {
        return Ok(None);
    }
    let cap = simulation.generation().saturating_add(LOOK_AHEAD_GENERATIONS);
    let mut run = Run::of_simulation(simulation);
    let generation = match run.settle(cap, OnGrowth::RunToCap, reporter, None) {
        Ok(Settlement::Settled { generation }) => generation,
        Ok(_) => return Ok(None),
        Err(error) if error.is_lack_of_space() => return Ok(None),
        Err(error) => return Err(error),
    };
    let settled = run.census(reporter)?;
    let joins_pieces = (1..=present.total() / 2).contains(&settled.total());
    Ok(if joins_pieces { Some((generation, settled)) } else { None })
}

impl Counted {
    fn new(kinds: Vec<ObjectKind>, rule: &Rule, part: Option<Rect>, generation: u64, revision: u64) -> Self {
        let mut by_rarity: Vec<usize> = (0..kinds.len()).collect();
        by_rarity.sort_by_cached_key(|&index| {
            let kind = &kinds[index];
            (kind.class() == ObjectClass::Unnamed, rarity_sort_key(rule, &kind.code, kind.count))
        });
        let total = kinds.iter().map(|kind| kind.count).sum();
        let kinds = kinds.into_iter().map(|kind| CountedKind {
            text: ObjectText::of(&kind.code, rule),
            is_rare: is_rare(rule, &kind.code, kind.count, total),
            kind,
            visits: 0,
        });
        Self { part, generation, has_looked_ahead: false, revision, kinds: kinds.collect(), by_rarity }
    }

    pub fn total(&self) -> u64 {
        self.kinds.iter().map(|counted| counted.kind.count).sum()
    }

    /// Returns the indexes in `kinds` of the rare kinds, the rarest first.
    pub fn rare_kinds(&self) -> impl Iterator<Item = usize> {
        self.by_rarity.iter().copied().filter(|&index| self.kinds[index].is_rare)
    }

    /// Returns the command that shows an object of this kind that was counted at `place`. It first goes to the counted
    /// generation, if the object may not have formed yet, or has flown away.
    pub fn visit_command(&self, kind: &ObjectKind, place: Point, status: &WorldStatus) -> Command {
        let has_moved = kind.class() == ObjectClass::Ship && status.generation != self.generation;
        if self.is_of_same_history(status) && (status.generation < self.generation || has_moved) {
            Command::Visit(Sighting { generation: self.generation, place })
        } else {
            Command::LookAt(place)
        }
    }

    /// Whether the world has had no edit since, so that the counted generation can be gone back to.
    pub fn is_of_same_history(&self, status: &WorldStatus) -> bool {
        status.revision == self.revision
    }

    pub fn is_current(&self, status: &WorldStatus) -> bool {
        self.is_of_same_history(status) && status.generation == self.generation
    }
}

impl CountedKind {
    /// Returns the place of the next object of this kind, and starts again after the last.
    pub fn visit(&mut self) -> Point {
        self.visits += 1;
        self.kind.places[(self.visits - 1) % self.kind.places.len()]
    }
}
