//! The census of the open world. A copy is counted on a thread of its own, so the world may run on.

use std::sync::mpsc::{Receiver, channel};

use crate::app::usage::with_advice;
use crate::app::viewer::runner::{Runner, WorldCommand, WorldStatus};
use crate::census::{ObjectClass, ObjectKind};
use crate::engine::{AlgorithmChoice, Backend, EngineError};
use crate::life::{Point, Rect, Rule};
use crate::soups::search::{Rarity, rarest_first};
use crate::support::threads::Threads;
use crate::world::objects::take_census;
use crate::world::simulation::{Capture, SimulationError, Task};

#[derive(Default)]
pub enum WorldCensus {
    #[default]
    NotTaken,
    /// The runner has not sent its copy of the world, or of this part, yet.
    Waiting(Option<Rect>),
    /// Dropping the receiver stops the thread.
    Counting(Receiver<Report>, Task, f32),
    Done(Counted),
    Failed(String),
}

pub enum Report {
    Progress(Task, f32),
    Finished(WorldCensus),
}

pub struct Counted {
    /// What was counted, if not the whole world.
    pub part: Option<Rect>,
    pub generation: u64,
    /// The history's, then.
    revision: u64,
    /// The commonest first.
    pub kinds: Vec<CountedKind>,
    /// Indexes of `kinds`. Those with no code of their own come last.
    pub by_rarity: Vec<usize>,
}

pub struct CountedKind {
    pub kind: ObjectKind,
    pub rarity: Option<Rarity>,
    /// How many times it has been flown to.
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

    /// The runner could not make the copy, and has said why.
    pub fn give_up(&mut self) {
        if matches!(self, Self::Waiting(_)) {
            *self = Self::NotTaken;
        }
    }

    pub fn count(&mut self, capture: Capture, revision: u64, context: &egui::Context) {
        let Self::Waiting(part) = *self else { return };
        let (sender, receiver) = channel();
        let context = context.clone();
        *self = Self::Counting(receiver, Task::Inspecting, 0.0);
        let report = move |report| sender.send(report).inspect(|()| context.request_repaint()).is_ok();
        std::thread::spawn(move || {
            let count = || {
                let threads = Threads::start(None).map_err(EngineError::from)?;
                let backend = Backend::cpu(threads).with_algorithms(AlgorithmChoice::Automatic);
                let generation = capture.generation();
                let mut simulation = capture.to_simulation(&backend)?;
                drop(capture);
                let census =
                    take_census(&mut *simulation, None, &mut |task, done| report(Report::Progress(task, done as f32)))?;
                Ok::<_, SimulationError>(Counted::new(census.kinds, simulation.rule(), part, generation, revision))
            };
            report(Report::Finished(count().map_or_else(|error| Self::Failed(with_advice(&error)), Self::Done)))
        });
    }

    /// Call it once in each frame.
    pub fn take_reports(&mut self) {
        while let Self::Counting(receiver, task, done) = self
            && let Ok(report) = receiver.try_recv()
        {
            match report {
                Report::Progress(now, share) => {
                    *task = now;
                    *done = share;
                }
                Report::Finished(census) => *self = census,
            }
        }
    }
}

impl Counted {
    fn new(kinds: Vec<ObjectKind>, rule: &Rule, part: Option<Rect>, generation: u64, revision: u64) -> Self {
        let mut by_rarity: Vec<usize> = (0..kinds.len()).collect();
        by_rarity.sort_by_cached_key(|&index| {
            let kind = &kinds[index];
            (kind.class() == ObjectClass::Unnamed, rarest_first(rule, &kind.code, kind.count))
        });
        let kinds = kinds.into_iter().map(|kind| CountedKind { rarity: Rarity::of(rule, &kind.code), kind, visits: 0 });
        Self { part, generation, revision, kinds: kinds.collect(), by_rarity }
    }

    pub fn total(&self) -> u64 {
        self.kinds.iter().map(|counted| counted.kind.count).sum()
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
    pub fn name(&self) -> &str {
        self.kind.common_name().unwrap_or(&self.kind.code)
    }

    /// Each call gives the place of the next one.
    pub fn visit(&mut self) -> Point {
        self.visits += 1;
        self.kind.places[(self.visits - 1) % self.kind.places.len()]
    }
}
