//! Runs a sweep's soups, side by side where they are small.

use std::cell::LazyCell;
use std::sync::{Mutex, PoisonError, mpsc};

use anyhow::Context;

use super::SweepFlags;
use super::row::{Job, Row, Totals};
use super::table::Table;
use crate::cli::drive::{Driver, Ending};
use crate::cli::flags;
use crate::cli::progress::{self, Meter};
use crate::engine::Backend;
use crate::gpu::Adapters;
use crate::life::{Density, Size};
use crate::universe::{Universe, World, WorldRequest};

/// Up to this many cells, whole soups keep the cores busier than the tiles of one soup do.
const SMALL_WORLD: u64 = 2048 * 2048;

/// The backends that run soups side by side.
pub struct Crews {
    /// Empty if no world is small, or if a GPU was asked for.
    pub one_to_a_core: Vec<Backend>,
    pub whole_machine: Option<Backend>,
}

impl Crews {
    /// Refuses any size that could not be run, before the first soup is.
    pub fn new(flags: &SweepFlags) -> anyhow::Result<Self> {
        let mut crews = Self { one_to_a_core: Vec::new(), whole_machine: None };
        if flags.size.iter().any(|size| size.cells() <= SMALL_WORLD) {
            crews.one_to_a_core = flags.engine.one_backend_a_core()?;
        }
        for &size in &flags.size {
            if !crews.is_small(size) && crews.whole_machine.is_none() {
                let adapters = LazyCell::new(Adapters::find);
                crews.whole_machine = Some(flags.engine.backend(|| &adapters)?);
            }
            let backend = if crews.is_small(size) { crews.one_to_a_core.first() } else { crews.whole_machine.as_ref() };
            let backend = backend.expect("one was just made");
            backend.check(&world(&flags.job(size, Density::HALF, 0), backend)?.grid())?;
        }
        Ok(crews)
    }

    pub fn is_small(&self, size: Size) -> bool {
        size.cells() <= SMALL_WORLD && !self.one_to_a_core.is_empty()
    }
}

/// Runs the `jobs` that the table lacks, one at a time on each backend of the `crew`. `done` hears of
/// each job whether it had to be run, and whether its soup settled.
pub fn run_all(
    flags: &SweepFlags,
    jobs: impl Iterator<Item = Job> + Send,
    crew: &[Backend],
    table: &Mutex<Table<'_>>,
    mut done: impl FnMut(bool, bool),
) -> anyhow::Result<()> {
    let (jobs, (sender, results)) = (Mutex::new(jobs), mpsc::sync_channel(crew.len()));
    let table = || table.lock().unwrap_or_else(PoisonError::into_inner);
    let next_job = || jobs.lock().ok()?.next().filter(|_| !progress::is_interrupted());
    let complete = |job: &Job, backend: &Backend| {
        let must_run = !table().is_done(job, flags.gens);
        if must_run {
            let name = || format!("the {} soup of density {} and seed {}", job.size, job.density, job.seed);
            let Some(row) = run_soup(flags, job, backend).with_context(name)? else { return Ok(None) };
            table().add(row)?;
        }
        anyhow::Ok(Some((must_run, table().has_settled(job))))
    };
    std::thread::scope(|scope| {
        for (backend, sender) in crew.iter().zip(std::iter::repeat(sender)) {
            // After an error nobody listens, which stops the other workers too.
            let work = move || std::iter::from_fn(next_job).try_for_each(|job| sender.send(complete(&job, backend)));
            std::thread::Builder::new()
                .spawn_scoped(scope, work)
                .context("could not start a thread; try a smaller --threads")?;
        }
        results.into_iter().try_for_each(|result| result.map(|job| job.into_iter().for_each(|job| done(job.0, job.1))))
    })
}

fn world(job: &Job, backend: &Backend) -> anyhow::Result<World> {
    let request = WorldRequest {
        pattern: None,
        size: Some(job.size),
        edges: Some(job.edges),
        rule: Some(job.rule.clone().into()),
        density: Some(job.density),
        seed: Some(job.seed),
        symmetry: Some(job.symmetry),
    };
    flags::resolve(request, backend)
}

/// Gives nothing if it is interrupted.
fn run_soup(flags: &SweepFlags, job: &Job, backend: &Backend) -> anyhow::Result<Option<Row>> {
    let world = world(job, backend)?;
    let mut universe = Universe::new(&world, backend)?;
    let mut driver = Driver::new(&mut universe, Meter::hidden(), None);
    let mut ending = driver.settle(&world, flags.gens)?;
    let census = if flags.census { driver.census(&mut ending)? } else { None };
    match ending {
        Ending::Interrupted => Ok(None),
        Ending::NoRoom(error) => Err(error.into()),
        ending => Ok(Some(Row {
            job: job.clone(),
            settled_at: ending.settled().map(|settled| settled.generation),
            generation: universe.generation(),
            population: universe.population()?.count,
            totals: census.as_ref().map(Totals::of),
        })),
    }
}
