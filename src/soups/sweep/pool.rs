//! Runs a sweep's soups, side by side where they are small.

use std::iter::Peekable;
use std::sync::{Mutex, PoisonError, mpsc};

use super::row::{CensusTotals, Job, SoupRow};
use super::{SweepError, SweepPlan, SweepTable};
use crate::engine::BackendOptions;
use crate::engine::{Backend, EngineError};
use crate::life::{Density, Size};
use crate::support::threads::ThreadError;
use crate::world::running::{Driver, Ending, RunError, While};
use crate::world::settling::StartState;
use crate::world::simulation::{self, SimulationError};
use crate::world::{WorldError, WorldRequest, WorldSpec};

/// Up to this many cells, whole soups keep the cores busier than the tiles of one soup do.
const SMALL_WORLD: u64 = 2048 * 2048;

/// Soups that the table already has are passed over and reported so many at a time.
const RESUMED_AT_ONCE: u64 = 4096;

pub enum SweepProgress {
    /// The table had these soups' rows already. So many of them had reached the cap without settling.
    Resumed { soups: u64, capped: u64 },
    /// `name` is the soup's size, density and seed, in words.
    Ran { name: String, ending: SoupEnding },
}

/// A worker's next task.
enum Task {
    Report(SweepProgress),
    Run(Job),
}

pub enum SoupEnding {
    Settled,
    Capped,
    /// It was seen to grow for ever, and was stopped at this generation.
    Growing(u64),
    NoRoom(SimulationError),
}

pub struct WorkerPool<'a> {
    plan: &'a SweepPlan,
    /// For small soups. It is empty if there are none, or if a GPU was asked for.
    one_per_core: Vec<Backend>,
    whole_machine: Option<Backend>,
}

impl<'a> WorkerPool<'a> {
    /// Refuses any size that could not be run, before the first soup is. `open_whole_machine` is called at most once.
    pub fn new(
        plan: &'a SweepPlan,
        hardware: &BackendOptions,
        open_whole_machine: impl Fn() -> Result<Backend, EngineError>,
    ) -> Result<Self, SweepError> {
        let mut pool = Self { plan, one_per_core: Vec::new(), whole_machine: None };
        if plan.sizes.iter().any(|size| size.cells() <= SMALL_WORLD) && !hardware.asks_for_gpu() {
            pool.one_per_core = hardware.one_per_thread();
        }
        for &size in &plan.sizes {
            if !pool.is_small(size) && pool.whole_machine.is_none() {
                pool.whole_machine = Some(open_whole_machine()?);
            }
            let backend = &pool.backends(pool.is_small(size))[0];
            backend.check(&world_of(&Job { setting: plan.setting(size, Density::HALF), seed: 0 }, backend)?.grid())?;
        }
        Ok(pool)
    }

    /// Runs the soups that the table lacks, for as long as `may_go_on`. `on_progress` is told what became of them.
    pub fn run(
        &self,
        table: &mut SweepTable<'_>,
        may_go_on: &(dyn Fn() -> bool + Sync),
        mut on_progress: impl FnMut(SweepProgress),
    ) -> Result<(), SweepError> {
        let table = Mutex::new(table);
        for is_small in [true, false] {
            let table = &table;
            let backends = self.backends(is_small);
            if backends.is_empty() {
                continue;
            }
            let jobs =
                Mutex::new(self.plan.jobs().filter(|job| self.is_small(job.setting.size) == is_small).peekable());
            let next_task = || self.next_task(&mut *jobs.lock().ok()?, &**table.lock().ok()?).filter(|_| may_go_on());
            let (sender, outcomes) = mpsc::sync_channel(backends.len());
            std::thread::scope(|scope| {
                for (backend, sender) in backends.iter().zip(std::iter::repeat(sender)) {
                    // After an error the receiver is dropped, so the other workers fail to send, and stop too.
                    let complete = move |task| sender.send(self.complete(task, backend, table, may_go_on)).is_ok();
                    let work = move || std::iter::from_fn(next_task).all(complete);
                    let thread = std::thread::Builder::new().spawn_scoped(scope, work);
                    thread.map_err(|error| EngineError::Threads(ThreadError(error.to_string())))?;
                }
                outcomes.into_iter().filter_map(Result::transpose).try_for_each(|outcome| outcome.map(&mut on_progress))
            })?;
        }
        Ok(())
    }

    fn is_small(&self, size: Size) -> bool {
        size.cells() <= SMALL_WORLD && !self.one_per_core.is_empty()
    }

    fn backends(&self, for_small_soups: bool) -> &[Backend] {
        if for_small_soups { &self.one_per_core } else { self.whole_machine.as_slice() }
    }

    fn next_task(&self, jobs: &mut Peekable<impl Iterator<Item = Job>>, table: &SweepTable<'_>) -> Option<Task> {
        let mut soups = 0;
        let mut capped = 0;
        while soups < RESUMED_AT_ONCE
            && let Some(row) = jobs.peek().and_then(|job| table.finished_row(job, self.plan.cap))
        {
            soups += 1;
            capped += u64::from(row.settled_at.is_none());
            jobs.next();
        }
        if soups > 0 {
            Some(Task::Report(SweepProgress::Resumed { soups, capped }))
        } else {
            jobs.next().map(Task::Run)
        }
    }

    /// Returns `None` if it is interrupted.
    fn complete(
        &self,
        task: Task,
        backend: &Backend,
        table: &Mutex<&mut SweepTable<'_>>,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<Option<SweepProgress>, SweepError> {
        let job = match task {
            Task::Report(progress) => return Ok(Some(progress)),
            Task::Run(job) => job,
        };
        let name = format!("the {} soup of density {} and seed {}", job.setting.size, job.setting.density, job.seed);
        let ran = self.run_soup(&job, &world_of(&job, backend)?, backend, may_go_on);
        let (row, run_ending) = ran.map_err(|error| SweepError::Soup(name.clone(), error))?;
        let ending = match run_ending {
            Ending::Interrupted => return Ok(None),
            _ if row.settled_at.is_some() => SoupEnding::Settled,
            Ending::Growing => SoupEnding::Growing(row.generation),
            Ending::NoRoom(error) => SoupEnding::NoRoom(error),
            Ending::Reached | Ending::Settled(_) | Ending::Capped { .. } => SoupEnding::Capped,
        };
        table.lock().unwrap_or_else(PoisonError::into_inner).add(row)?;
        Ok(Some(SweepProgress::Ran { name, ending }))
    }

    fn run_soup(
        &self,
        job: &Job,
        world: &WorldSpec,
        backend: &Backend,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(SoupRow, Ending), RunError> {
        let mut simulation = simulation::create(world, backend)?;
        let mut observer = While(may_go_on);
        let mut driver = Driver::new(&mut *simulation, &mut observer);
        let mut ending = driver.settle_unless_growing(StartState::World(world), self.plan.cap)?;
        let census = if self.plan.with_census { driver.census(&mut ending)? } else { None };
        let row = SoupRow {
            job: job.clone(),
            settled_at: ending.settled().map(|settled| settled.generation),
            generation: simulation.generation(),
            population: simulation.population()?.count.try_into().unwrap_or(u64::MAX),
            totals: census.as_ref().map(CensusTotals::of).map(Box::new),
        };
        Ok((row, ending))
    }
}

fn world_of(job: &Job, backend: &Backend) -> Result<WorldSpec, WorldError> {
    let request = WorldRequest {
        pattern: None,
        size: Some(job.setting.size),
        edges: Some(job.setting.edges),
        rule: Some(job.setting.rule.clone().into()),
        density: Some(job.setting.density),
        seed: Some(job.seed),
        symmetry: Some(job.setting.symmetry),
    };
    Ok(request.resolve(backend)?.0)
}
