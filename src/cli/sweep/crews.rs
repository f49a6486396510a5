//! Runs a sweep's soups, side by side where they are small.

use std::cell::LazyCell;
use std::sync::{Mutex, PoisonError, mpsc};

use anyhow::Context;

use super::SweepFlags;
use super::row::{Job, Row, Totals};
use super::table::Table;
use crate::cli::drive::{Driver, Ending};
use crate::cli::flags;
use crate::cli::progress::Meter;
use crate::cli::signals;
use crate::engine::Backend;
use crate::gpu::Adapters;
use crate::life::{Density, Size, grouped};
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

pub struct Outcome {
    /// False if the table had its row already.
    pub was_run: bool,
    pub fate: Fate,
}

pub enum Fate {
    Settled,
    Capped,
    /// It was stopped before the cap. The text names the soup and the cause.
    GivenUp(String),
}

/// Runs the `jobs` that the table lacks, one at a time on each backend of the `crew`. `done` hears what
/// became of each.
pub fn run_all(
    flags: &SweepFlags,
    jobs: impl Iterator<Item = Job> + Send,
    crew: &[Backend],
    table: &Mutex<Table<'_>>,
    mut done: impl FnMut(Outcome),
) -> anyhow::Result<()> {
    let (jobs, (sender, results)) = (Mutex::new(jobs), mpsc::sync_channel(crew.len()));
    let table = || table.lock().unwrap_or_else(PoisonError::into_inner);
    let next_job = || jobs.lock().ok()?.next().filter(|_| !signals::is_interrupted());
    let complete = |job: &Job, backend: &Backend| {
        let (was_run, mut fate) = (!table().is_done(job, flags.gens), Fate::Capped);
        if was_run {
            let name = || format!("the {} soup of density {} and seed {}", job.size, job.density, job.seed);
            let Some((row, cause)) = run_soup(flags, job, backend).with_context(name)? else { return Ok(None) };
            table().add(row)?;
            fate = cause.map_or(fate, |cause| Fate::GivenUp(format!("{} {cause}", name())));
        }
        anyhow::Ok(Some(Outcome { was_run, fate: if table().has_settled(job) { Fate::Settled } else { fate } }))
    };
    std::thread::scope(|scope| {
        for (backend, sender) in crew.iter().zip(std::iter::repeat(sender)) {
            // After an error nobody listens, which stops the other workers too.
            let work = move || std::iter::from_fn(next_job).try_for_each(|job| sender.send(complete(&job, backend)));
            std::thread::Builder::new()
                .spawn_scoped(scope, work)
                .context("could not start a thread; try a smaller --threads")?;
        }
        results.into_iter().try_for_each(|result| result.map(|outcome| outcome.into_iter().for_each(&mut done)))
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

/// Also returns why the soup was stopped before the cap, if it was. Returns `None` if it is interrupted.
fn run_soup(flags: &SweepFlags, job: &Job, backend: &Backend) -> anyhow::Result<Option<(Row, Option<String>)>> {
    let world = world(job, backend)?;
    let mut universe = Universe::new(&world, backend)?;
    let mut driver = Driver::new(&mut universe, Meter::hidden(), None);
    let mut ending = driver.settle_unless_growing(&world, flags.gens)?;
    let census = if flags.census { driver.census(&mut ending)? } else { None };
    let (settled_at, generation) = (ending.settled().map(|settled| settled.generation), universe.generation());
    let cause = match ending {
        Ending::Interrupted => return Ok(None),
        Ending::Growing => Some(format!("grows for ever, so it was stopped at generation {}", grouped(generation))),
        Ending::NoRoom(error) => Some(error.to_string()),
        Ending::Reached | Ending::Settled(_) | Ending::Capped { .. } => None,
    };
    let (population, totals) = (universe.population()?.count, census.as_ref().map(Totals::of));
    Ok(Some((Row { job: job.clone(), settled_at, generation, population, totals }, cause)))
}
