//! Runs a sweep's soups, side by side where they are small.

use std::sync::{Mutex, PoisonError, mpsc};

use super::row::{CensusTotals, Job, SoupRow};
use super::{SweepError, SweepPlan, SweepTable};
use crate::engine::{Backend, EngineError};
use crate::hardware::HardwareOptions;
use crate::life::{Density, Size};
use crate::running::{Driver, Ending, RunError, While};
use crate::settling::StartState;
use crate::simulation::{self, SimulationError};
use crate::world::{WorldError, WorldRequest, WorldSpec};

/// Up to this many cells, whole soups keep the cores busier than the tiles of one soup do.
const SMALL_WORLD: u64 = 2048 * 2048;

pub struct SoupOutcome {
    /// The soup's size, density and seed, in words.
    pub name: String,
    /// False if the table had its row already.
    pub was_run: bool,
    pub ending: SoupEnding,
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
        hardware: &HardwareOptions,
        open_whole_machine: impl Fn() -> Result<Backend, EngineError>,
    ) -> Result<Self, SweepError> {
        let mut pool = Self { plan, one_per_core: Vec::new(), whole_machine: None };
        if plan.sizes.iter().any(|size| size.cells() <= SMALL_WORLD) {
            pool.one_per_core = hardware.open_one_per_core()?;
        }
        for &size in &plan.sizes {
            if !pool.is_small(size) && pool.whole_machine.is_none() {
                pool.whole_machine = Some(open_whole_machine()?);
            }
            let backend = &pool.backends(pool.is_small(size))[0];
            backend.check(&world_of(&plan.job(size, Density::HALF, 0), backend)?.grid())?;
        }
        Ok(pool)
    }

    /// Runs the soups that the table lacks, for as long as `may_go_on`. `on_outcome` is told what became of each.
    pub fn run(
        &self,
        table: &mut SweepTable<'_>,
        may_go_on: &(dyn Fn() -> bool + Sync),
        mut on_outcome: impl FnMut(SoupOutcome),
    ) -> Result<(), SweepError> {
        let table = Mutex::new(table);
        for is_small in [true, false] {
            let jobs = Mutex::new(self.plan.jobs().filter(|job| self.is_small(job.size) == is_small));
            let next_job = || jobs.lock().ok()?.next().filter(|_| may_go_on());
            let (table, backends) = (&table, self.backends(is_small));
            let (sender, outcomes) = mpsc::sync_channel(backends.len());
            std::thread::scope(|scope| {
                for (backend, sender) in backends.iter().zip(std::iter::repeat(sender)) {
                    // After an error the receiver is dropped, so the other workers fail to send, and stop too.
                    let complete = move |job| sender.send(self.complete(&job, backend, table, may_go_on)).is_ok();
                    let work = move || std::iter::from_fn(next_job).all(complete);
                    let thread = std::thread::Builder::new().spawn_scoped(scope, work);
                    thread.map_err(|error| EngineError::Threads(error.to_string()))?;
                }
                outcomes.into_iter().filter_map(Result::transpose).try_for_each(|outcome| outcome.map(&mut on_outcome))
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

    /// Returns `None` if it is interrupted.
    fn complete(
        &self,
        job: &Job,
        backend: &Backend,
        table: &Mutex<&mut SweepTable<'_>>,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<Option<SoupOutcome>, SweepError> {
        let table = || table.lock().unwrap_or_else(PoisonError::into_inner);
        let name = format!("the {} soup of density {} and seed {}", job.size, job.density, job.seed);
        let (was_run, mut ending) = (!table().is_done(job, self.plan.cap), SoupEnding::Capped);
        if was_run {
            let ran = self.run_soup(job, &world_of(job, backend)?, backend, may_go_on);
            let (row, run_ending) = ran.map_err(|error| SweepError::Soup(name.clone(), error))?;
            match run_ending {
                Ending::Interrupted => return Ok(None),
                Ending::Growing => ending = SoupEnding::Growing(row.generation),
                Ending::NoRoom(error) => ending = SoupEnding::NoRoom(error),
                Ending::Reached | Ending::Settled(_) | Ending::Capped { .. } => {}
            }
            table().add(row)?;
        }
        let ending = if table().has_settled(job) { SoupEnding::Settled } else { ending };
        Ok(Some(SoupOutcome { name, was_run, ending }))
    }

    fn run_soup(
        &self,
        job: &Job,
        world: &WorldSpec,
        backend: &Backend,
        may_go_on: &dyn Fn() -> bool,
    ) -> Result<(SoupRow, Ending), RunError> {
        let (mut simulation, mut observer) = (simulation::create(world, backend)?, While(may_go_on));
        let mut driver = Driver::new(&mut *simulation, &mut observer);
        let mut ending = driver.settle_unless_growing(StartState::World(world), self.plan.cap)?;
        let census = if self.plan.with_census { driver.census(&mut ending)? } else { None };
        let row = SoupRow {
            job: job.clone(),
            settled_at: ending.settled().map(|settled| settled.generation),
            generation: simulation.generation(),
            population: simulation.population()?.count.try_into().unwrap_or(u64::MAX),
            totals: census.as_ref().map(CensusTotals::of),
        };
        Ok((row, ending))
    }
}

fn world_of(job: &Job, backend: &Backend) -> Result<WorldSpec, WorldError> {
    let request = WorldRequest {
        pattern: None,
        size: Some(job.size),
        edges: Some(job.edges),
        rule: Some(job.rule.clone().into()),
        density: Some(job.density),
        seed: Some(job.seed),
        symmetry: Some(job.symmetry),
    };
    Ok(request.resolve(backend)?.0)
}
