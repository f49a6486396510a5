//! `ashfield sweep`

mod row;
mod table;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};

use anyhow::Context;

use super::drive::{DEFAULT_CAP, Driver, Ending};
use super::flags::{self, EngineFlags};
use super::progress::{self, Meter};
use super::{Status, notice};
use crate::census::Law;
use crate::engine::Backend;
use crate::gpu::Adapters;
use crate::life::{Density, Edges, Rule, Size, Symmetry, grouped};
use crate::universe::{Universe, World, WorldRequest};
use row::{Job, Row, Totals};
use table::Table;

/// Up to this many cells, whole soups keep the cores busier than the tiles of one soup do.
const SMALL_WORLD: u64 = 2048 * 2048;

/// Settle many soups, and write a row of CSV for each
#[derive(clap::Args)]
#[command(after_help = "\
Run again with the same --out, it goes on where it stopped.

Examples:
  ashfield sweep --size 64,256 --density 0.2,0.35,0.5 --seeds 1..100 --out soups.csv
  ashfield sweep --size 16 --edges open --seeds 1..10000 --census --shard 2/8 --out part-2.csv")]
pub struct SweepFlags {
    /// The grids, with commas between: N or WxH, where 64k is 65536
    #[arg(long, required = true, value_delimiter = ',', allow_hyphen_values = true)]
    size: Vec<Size>,
    /// The soups' shares of live cells, with commas between: 0.37 or 37%
    #[arg(long, default_value = "0.5", value_delimiter = ',', allow_hyphen_values = true)]
    density: Vec<Density>,
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = seed_range)]
    seeds: RangeInclusive<u64>,
    /// dead (a dead border), wrap (a torus) or open (the endless plane)
    #[arg(long, default_value = "wrap")]
    edges: Edges,
    /// A Life-like rule without B0
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
    /// The soups' symmetry: C2, C4, D2, D4 or D8 [default: none]
    #[arg(long)]
    symmetry: Option<Symmetry>,
    /// The most generations to run each soup
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CAP, allow_negative_numbers = true, value_parser = flags::whole_number)]
    gens: u64,
    /// Count each soup's objects too
    #[arg(long)]
    census: bool,
    /// Run only the I-th of N equal parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", allow_hyphen_values = true, value_parser = shard)]
    shard: Shard,
    /// The table to write or to go on with; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(Clone, Copy)]
struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers =
        text.split_once('/').and_then(|(i, n)| Some((i.trim().parse::<usize>().ok()?, n.trim().parse().ok()?)));
    let shard = numbers.filter(|&(i, count)| (1..=count).contains(&i)).map(|(i, count)| Shard { index: i - 1, count });
    shard.ok_or("it must be I/N with I from 1 to N, such as 1/4")
}

fn seed_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (flags::whole_number(first), flags::whole_number(last.trim_start_matches('='))) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(first), Ok(last)) => Err(format!("the lower seed comes first: {last}..{first}")),
        _ => Err("it must be one whole number, or two as in 1..100".into()),
    }
}

impl SweepFlags {
    fn job(&self, size: Size, density: Density, seed: u64) -> Job {
        let symmetry = self.symmetry.unwrap_or(Symmetry::C1);
        Job { size, density, seed, edges: self.edges, rule: self.rule.clone(), symmetry }
    }

    /// Each size with each density, once, however often they were given.
    fn settings(&self) -> Vec<(Size, Density)> {
        let mut seen = HashSet::new();
        let pairs = self.size.iter().flat_map(|&size| self.density.iter().map(move |&density| (size, density)));
        pairs.filter(|(size, density)| seen.insert((*size, density.threshold()))).collect()
    }

    /// This shard's soups. They are dealt out in turn, so that each shard gets its part of every size.
    fn jobs(&self) -> impl Iterator<Item = Job> {
        let all = self.settings().into_iter().flat_map(|setting| self.seeds.clone().map(move |seed| (setting, seed)));
        let own = all.skip(self.shard.index).step_by(self.shard.count);
        own.map(|((size, density), seed)| self.job(size, density, seed))
    }

    fn job_count(&self) -> u64 {
        let all = (u128::from(self.seeds.end() - self.seeds.start()) + 1) * self.settings().len() as u128;
        all.saturating_sub(self.shard.index as u128).div_ceil(self.shard.count as u128).try_into().unwrap_or(u64::MAX)
    }
}

pub fn execute(flags: SweepFlags) -> anyhow::Result<Status> {
    Law::of(&flags.rule)?;
    let crews = Crews::new(&flags)?;
    let table = Mutex::new(Table::open(&flags.out, flags.census)?);
    progress::catch_interrupts()?;
    flags.engine.hardware.limit_host_threads()?;

    let mut tally = Tally::default();
    let bar = progress::bar("soups", flags.job_count());
    let ran = [true, false].into_iter().try_for_each(|is_small| {
        let jobs = flags.jobs().filter(|job| crews.is_small(job.size) == is_small);
        let crew = if is_small { &crews.one_to_a_core[..] } else { crews.whole_machine.as_slice() };
        run_all(&flags, jobs, crew, &table, |was_run, has_settled| {
            tally.add(was_run, has_settled);
            bar.set_prefix(grouped(tally.ran + tally.resumed));
            bar.inc(1);
        })
    });
    drop(bar);
    let finished = table.into_inner().unwrap_or_else(PoisonError::into_inner).finish();
    ran.and(finished)?;

    notice(format!("soups run: {}; already in the table: {}", grouped(tally.ran), grouped(tally.resumed)));
    Ok(if tally.ran + tally.resumed < flags.job_count() {
        notice("interrupted; the same command goes on from here");
        Status::Interrupted
    } else if tally.unsettled > 0 {
        let (count, cap) = (grouped(tally.unsettled), grouped(flags.gens));
        notice(format!("soups that have not settled by generation {cap}: {count}; a higher --gens runs those again"));
        Status::NotSettled
    } else {
        Status::Done
    })
}

#[derive(Default)]
struct Tally {
    ran: u64,
    resumed: u64,
    unsettled: u64,
}

impl Tally {
    fn add(&mut self, was_run: bool, has_settled: bool) {
        *(if was_run { &mut self.ran } else { &mut self.resumed }) += 1;
        self.unsettled += u64::from(!has_settled);
    }
}

/// The backends that run soups side by side.
struct Crews {
    /// Empty if no world is small, or if a GPU was asked for.
    one_to_a_core: Vec<Backend>,
    whole_machine: Option<Backend>,
}

impl Crews {
    /// Refuses any size that could not be run, before the first soup is.
    fn new(flags: &SweepFlags) -> anyhow::Result<Self> {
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

    fn is_small(&self, size: Size) -> bool {
        size.cells() <= SMALL_WORLD && !self.one_to_a_core.is_empty()
    }
}

/// Runs the `jobs` that the table lacks, one at a time on each backend of the `crew`. `done` hears of
/// each job whether it had to be run, and whether its soup settled.
fn run_all(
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
