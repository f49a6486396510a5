//! Identifies a clicked object or a selection on a thread of its own, so that the window stays live meanwhile.

mod card;
mod period_map;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::app::object_text::ObjectText;
use crate::app::usage::with_advice;
use crate::app::viewer::background_job::{BackgroundJob, JobLink};
use crate::app::viewer::runner::PickedCell;
use crate::census::{CellSet, IsotropicRule, PeriodicObject};
use crate::engine::Backend;
use crate::life::Rect;
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::identify::{Constellation, Identity, PatternKind, SearchLimit, cell_periods, identify};
use crate::world::progress::Reporter;
use crate::world::simulation::Capture;
use period_map::PeriodMap;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Going on looks this many times as far as the last search did, and at least `MIN_FURTHER_GENERATIONS`.
const FURTHER_FACTOR: u64 = 10;
const MIN_FURTHER_GENERATIONS: u64 = 100_000;

/// An object of a longer period is not followed or watched, since that needs all its phases in memory.
const MAX_FOLLOWED_PERIOD: u64 = 2048;

pub struct Analysis {
    /// The cells that are being identified, once they are known.
    subject: Option<Arc<Capture>>,
    state: State,
}

enum State {
    /// The job has run the pattern for this many generations. Dropping the job stops it.
    Running(BackgroundJob<Report>, u64),
    /// The search was stopped, or gave up, after this many generations.
    GaveUp(u64),
    Done(Box<Findings>),
    Failed(String),
}

struct Findings {
    identity: Identity,
    period_map: Option<PeriodMap>,
    /// What the pattern settles to, if that is a single object.
    sole_object: Option<ObjectText>,
}

/// The cells that the clicked one has turned out to belong to.
pub struct WholeObject {
    pub cells: Arc<Capture>,
    pub bounds: Rect,
    /// The object's phases, if it repeats and they are few and small enough to keep.
    pub periodic: Option<PeriodicObject>,
}

enum Report {
    Progress(u64),
    Whole(WholeObject),
    Finished(Result<Box<Findings>, String>),
}

impl Analysis {
    pub fn of_cells(cells: Arc<Capture>, context: &egui::Context) -> Self {
        Self::search(cells, SearchLimit::Usual, context)
    }

    /// Identifies whatever the picked cell is a part of. `known` is the object that it seems to belong to, if any.
    pub fn of_picked(picked: PickedCell, known: Option<Arc<Capture>>, context: &egui::Context) -> Self {
        let subject = known.clone();
        let job = start_job(context, move |link, reporter| examine_picked(&picked, known.as_deref(), link, reporter));
        Self { subject, state: State::Running(job, 0) }
    }

    fn search(cells: Arc<Capture>, limit: SearchLimit, context: &egui::Context) -> Self {
        let subject = Some(cells.clone());
        let job =
            start_job(context, move |_, reporter| findings_of(&cells, identify(&cells, limit, reporter)?, reporter));
        Self { subject, state: State::Running(job, 0) }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running(..))
    }

    pub fn identity(&self) -> Option<&Identity> {
        if let State::Done(findings) = &self.state { Some(&findings.identity) } else { None }
    }

    pub fn stop(&mut self) {
        if let State::Running(_, searched) = self.state {
            self.state = State::GaveUp(searched);
        }
    }

    /// Starts a longer search, if the last one has given up.
    pub fn go_on(&mut self, context: &egui::Context) {
        if let (State::GaveUp(searched), Some(cells)) = (&self.state, &self.subject) {
            let generations = searched.saturating_mul(FURTHER_FACTOR).max(MIN_FURTHER_GENERATIONS);
            *self = Self::search(cells.clone(), SearchLimit::Generations(generations), context);
        }
    }

    /// Takes in what the job has reported, and returns the whole object if that has just been found. Call this once in
    /// each frame.
    pub fn take_reports(&mut self) -> Option<WholeObject> {
        let mut whole = None;
        while let State::Running(job, searched) = &mut self.state
            && let Some(report) = job.next_message()
        {
            match report {
                Report::Progress(generations) => *searched = generations,
                Report::Whole(object) => {
                    self.subject = Some(object.cells.clone());
                    whole = Some(object);
                }
                Report::Finished(Ok(findings)) if findings.identity.kind == PatternKind::Unknown => {
                    self.state = State::GaveUp(findings.identity.generations_searched);
                }
                Report::Finished(Ok(findings)) => self.state = State::Done(findings),
                Report::Finished(Err(cause)) => self.state = State::Failed(cause),
            }
        }
        whole
    }
}

fn start_job(
    context: &egui::Context,
    work: impl FnOnce(&JobLink<Report>, &mut Reporter<'_>) -> Result<Findings, SimulationError> + Send + 'static,
) -> BackgroundJob<Report> {
    BackgroundJob::start(context, move |link| {
        let mut first_generation = None;
        let mut last_report = Instant::now();
        let mut reporter = Reporter::new(|progress| {
            let first_generation = *first_generation.get_or_insert(progress.generation);
            if last_report.elapsed() >= PROGRESS_INTERVAL {
                last_report = Instant::now();
                link.send(Report::Progress(progress.generation.saturating_sub(first_generation)));
            }
            if link.stop_signal().is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        link.send(Report::Finished(work(link, &mut reporter).map(Box::new).map_err(|error| with_advice(&error))));
    })
}

fn examine_picked(
    picked: &PickedCell,
    known: Option<&Capture>,
    link: &JobLink<Report>,
    reporter: &mut Reporter<'_>,
) -> Result<Findings, SimulationError> {
    use PatternKind::{Gun, Oscillator, Puffer, Spaceship};
    let periodic = picked.object.as_ref().and_then(|object| object.periodic.as_ref());
    let known = known.filter(|_| periodic.is_some());
    if let Some(Constellation { pattern, bounds }) =
        Constellation::at(&picked.surroundings, picked.cell, picked.radius, periodic, reporter)?
    {
        let cells = Arc::new(pattern);
        if known.is_none() {
            link.send(Report::Whole(WholeObject { cells: cells.clone(), bounds, periodic: None }));
        }
        let identity = identify(&cells, SearchLimit::Usual, reporter)?;
        // A block that is disturbed may be a part of a gun, but it may also just be in the way of a glider.
        if known.is_none() || matches!(identity.kind, Oscillator | Spaceship | Gun | Puffer) {
            let periodic = phases_of(&cells, bounds, &identity)?;
            link.send(Report::Whole(WholeObject { cells: cells.clone(), bounds, periodic }));
            return findings_of(&cells, identity, reporter);
        }
    }
    let cells = known.unwrap_or(&picked.surroundings);
    findings_of(cells, identify(cells, SearchLimit::Usual, reporter)?, reporter)
}

fn phases_of(cells: &Capture, bounds: Rect, identity: &Identity) -> Result<Option<PeriodicObject>, SimulationError> {
    // Only what repeats as a whole has a code.
    let velocity =
        identity.velocity.filter(|velocity| identity.apgcode.is_some() && velocity.period <= MAX_FOLLOWED_PERIOD);
    let (Some(velocity), Ok(rule)) = (velocity, IsotropicRule::of(cells.rule())) else { return Ok(None) };
    let grid = cells.to_simulation(&Backend::cpu(Threads::SINGLE))?.read(bounds)?;
    let start = CellSet::of_grid(&grid, bounds.corner());
    Ok(PeriodicObject::detect(rule, start, cells.generation(), velocity.period as u32, None))
}

fn findings_of(cells: &Capture, identity: Identity, reporter: &mut Reporter<'_>) -> Result<Findings, SimulationError> {
    let period_map = match identity.velocity {
        Some(velocity) if identity.kind == PatternKind::Oscillator => {
            cell_periods(cells, velocity.period, reporter)?.and_then(|cells| PeriodMap::of(&cells))
        }
        _ => None,
    };
    let sole_object = match identity.objects.as_ref().map(|census| &census.kinds[..]) {
        Some([kind]) if kind.count == 1 => Some(ObjectText::of(&kind.code, cells.rule())),
        _ => None,
    };
    Ok(Findings { identity, period_map, sole_object })
}
