//! Runs a sweep's soups, side by side where they are small.

use std::iter::Peekable;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::row::{CensusTotals, Job, SoupRow};
use super::{SweepError, SweepPlan, SweepTable};
use crate::engine::{Backend, BackendOptions};
use crate::gpu::Adapters;
use crate::life::{Density, Size};
use crate::soups::workers::{Outbox, Worker, run_workers};
use crate::support::wording::grouped;
use crate::world::progress::{Notice, Progress, Reporter, Stage, StopSignal};
use crate::world::run::{Run, Settlement};
use crate::world::settling::OnGrowth;
use crate::world::{SimulationError, WorldError, WorldRequest, WorldSpec};

/// Up to this many cells, whole soups keep the cores busier than the tiles of one soup do.
const MAX_SMALL_SOUP_CELLS: u64 = 2048 * 2048;

/// The soups that the table already has are passed over, and reported up to so many at a time.
const RESUMED_AT_ONCE: u64 = 4096;

/// What became of the soups in one run of a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SweepCounts {
    /// The number of soups that were run.
    pub ran: u64,
    /// The number of soups that were not run again, because their rows were already there.
    pub resumed: u64,
    /// The number of soups, run or resumed, that had not settled at the limit on generations.
    pub capped: u64,
    /// The number of soups that were stopped early, because they grow for ever or ran out of memory.
    pub given_up: u64,
}

/// What a worker tells the calling thread.
enum Message {
    /// The table had so many soups' rows already, and `capped` of those had not settled.
    Resumed {
        soups: u64,
        capped: u64,
    },
    Ran(Job, SoupOutcome),
}

enum SoupOutcome {
    Settled,
    Capped,
    /// The soup was seen to grow for ever, and was stopped at this generation.
    Growing(u64),
    OutOfMemory(SimulationError),
}

/// A worker's next task.
enum Task {
    Send(Message),
    Run(Job),
}

pub struct WorkerPool {
    plan: SweepPlan,
    /// The backends for small soups. There are none if no soup is small, or if a GPU was asked for.
    one_per_thread: Vec<Backend>,
    /// The backend for the other soups, if there are any.
    whole_machine: Option<Backend>,
}

impl WorkerPool {
    /// Opens the backends that the plan needs. It refuses any size that could not be run, before the first soup is.
    pub fn new(plan: SweepPlan, options: &BackendOptions) -> Result<Self, SweepError> {
        let has_small_soups = plan.sizes.iter().any(|size| size.cells() <= MAX_SMALL_SOUP_CELLS);
        let mut pool = Self { plan, one_per_thread: Vec::new(), whole_machine: None };
        if has_small_soups && !options.asks_for_gpu() {
            pool.one_per_thread = options.one_per_thread();
        }
        if !pool.plan.sizes.iter().all(|&size| pool.is_small(size)) {
            let adapters = std::cell::LazyCell::new(Adapters::find);
            pool.whole_machine = Some(options.open(|| &adapters)?);
        }
        for &size in &pool.plan.sizes {
            let backends = if pool.is_small(size) { &pool.one_per_thread } else { pool.whole_machine.as_slice() };
            let job = Job { setting: pool.plan.setting(size, Density::HALF), seed: 0 };
            backends[0].check(&world_of(&job, &backends[0])?.grid())?;
        }
        Ok(pool)
    }

    pub fn plan(&self) -> &SweepPlan {
        &self.plan
    }

    /// Runs the soups that the table lacks, and adds what becomes of them to `counts`. The small ones go first.
    pub fn run(
        &self,
        table: &mut SweepTable,
        counts: &mut SweepCounts,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), SweepError> {
        let table = Mutex::new(table);
        if !self.one_per_thread.is_empty() {
            let small = self.plan.jobs().filter(|job| self.is_small(job.setting.size));
            self.run_jobs(small, &self.one_per_thread, &table, counts, reporter)?;
        }
        if self.whole_machine.is_some() {
            let large = self.plan.jobs().filter(|job| !self.is_small(job.setting.size));
            self.run_jobs(large, self.whole_machine.as_slice(), &table, counts, reporter)?;
        }
        Ok(())
    }

    fn is_small(&self, size: Size) -> bool {
        size.cells() <= MAX_SMALL_SOUP_CELLS && !self.one_per_thread.is_empty()
    }

    /// Runs `jobs` with one worker for each backend.
    fn run_jobs(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        backends: &[Backend],
        table: &Mutex<&mut SweepTable>,
        counts: &mut SweepCounts,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), SweepError> {
        let jobs = Mutex::new(jobs.peekable());
        let stop = StopSignal::default();
        let mut workers: Vec<Worker<'_, Message, SweepError>> = Vec::new();
        for backend in backends {
            workers.push(Box::new(|outbox| self.work(&jobs, backend, table, &stop, outbox)));
        }
        let all_soups = self.plan.job_count();
        run_workers(workers, &stop, |message| {
            if let Some(message) = message {
                count(message, counts, reporter);
            }
            let finished = counts.ran + counts.resumed;
            let done = Some(finished as f64 / all_soups.max(1) as f64);
            Ok(reporter.send(Progress { done, finished, ..reporter.progress(Stage::RunningSoups) })?)
        })
    }

    fn work(
        &self,
        jobs: &Mutex<Peekable<impl Iterator<Item = Job>>>,
        backend: &Backend,
        table: &Mutex<&mut SweepTable>,
        stop: &StopSignal,
        outbox: &Outbox<Message, SweepError>,
    ) -> Result<(), SweepError> {
        while !stop.is_stopped() {
            let task = self.next_task(&mut lock(jobs), &lock(table));
            match task {
                None => break,
                Some(Task::Send(message)) => outbox.send(message),
                Some(Task::Run(job)) => {
                    let world = world_of(&job, backend)?;
                    let (row, outcome) = match self.run_soup(&job, &world, backend, &mut stop.reporter()) {
                        Ok(result) => result,
                        Err(SimulationError::Cancelled) => break,
                        Err(error) => return Err(SweepError::Soup(describe(&job), error)),
                    };
                    lock(table).add(row)?;
                    outbox.send(Message::Ran(job, outcome));
                }
            }
        }
        Ok(())
    }

    fn next_task(&self, jobs: &mut Peekable<impl Iterator<Item = Job>>, table: &SweepTable) -> Option<Task> {
        let mut soups = 0;
        let mut capped = 0;
        while soups < RESUMED_AT_ONCE
            && let Some(row) = jobs.peek().and_then(|job| table.finished_row(job, self.plan.cap))
        {
            soups += 1;
            if row.settled_at.is_none() {
                capped += 1;
            }
            jobs.next();
        }
        if soups > 0 { Some(Task::Send(Message::Resumed { soups, capped })) } else { jobs.next().map(Task::Run) }
    }

    fn run_soup(
        &self,
        job: &Job,
        world: &WorldSpec,
        backend: &Backend,
        reporter: &mut Reporter<'_>,
    ) -> Result<(SoupRow, SoupOutcome), SimulationError> {
        let mut run = Run::start(world, backend)?;
        let mut totals = None;
        let mut settle_and_count = || {
            let settlement = run.settle(self.plan.cap, OnGrowth::Stop, reporter, None)?;
            if self.plan.with_census {
                totals = Some(Box::new(CensusTotals::of(&run.census(reporter)?)));
            }
            Ok(settlement)
        };
        let outcome = match settle_and_count() {
            Ok(Settlement::Settled { .. }) => SoupOutcome::Settled,
            Ok(Settlement::Growing) => SoupOutcome::Growing(run.simulation().generation()),
            Ok(Settlement::NotYet { .. } | Settlement::Unknown) => SoupOutcome::Capped,
            Err(error @ SimulationError::CannotGrow { .. }) => SoupOutcome::OutOfMemory(error),
            Err(error) => return Err(error),
        };
        let generation = run.simulation().generation();
        let row = SoupRow {
            job: job.clone(),
            settled_at: matches!(outcome, SoupOutcome::Settled).then_some(generation),
            generation,
            population: run.simulation_mut().population()?.count.try_into().unwrap_or(u64::MAX),
            totals,
        };
        Ok((row, outcome))
    }
}

/// Adds a message to the counts, and tells the user of a soup that was given up on.
fn count(message: Message, counts: &mut SweepCounts, reporter: &mut Reporter<'_>) {
    let (job, outcome) = match message {
        Message::Resumed { soups, capped } => {
            counts.resumed += soups;
            counts.capped += capped;
            return;
        }
        Message::Ran(job, outcome) => (job, outcome),
    };
    counts.ran += 1;
    match outcome {
        SoupOutcome::Settled => {}
        SoupOutcome::Capped => counts.capped += 1,
        SoupOutcome::Growing(generation) => {
            counts.given_up += 1;
            let soup = describe(&job);
            let generation = grouped(generation);
            reporter.notify(Notice::Warning(format!(
                "{soup} grows for ever, so it was stopped at generation {generation}"
            )));
        }
        SoupOutcome::OutOfMemory(error) => {
            counts.given_up += 1;
            reporter.notify(Notice::Failure { part: &describe(&job), error: &error });
        }
    }
}

fn describe(job: &Job) -> String {
    format!("the {} soup of density {} and seed {}", job.setting.size, job.setting.density, job.seed)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Describes a job's world, or refuses one that cannot exist on this backend.
fn world_of(job: &Job, backend: &Backend) -> Result<WorldSpec, WorldError> {
    let request = WorldRequest {
        region: None,
        pattern: None,
        size: Some(job.setting.size),
        edges: Some(job.setting.edges),
        rule: Some(job.setting.rule.clone().into()),
        density: Some(job.setting.density),
        seed: Some(job.seed),
        symmetry: Some(job.setting.symmetry),
    };
    let (world, _notices) = request.resolve(backend)?;
    Ok(world)
}
