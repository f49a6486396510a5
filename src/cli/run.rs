//! `ashfield run`

use std::cell::LazyCell;
use std::path::PathBuf;

use super::checkpoint::{Checkpoint, CheckpointFlags};
use super::console::Status;
use super::ending::conclude;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{Destination, check_input, check_outputs, print_summary};
use super::progress::RunProgress;
use super::signals;
use super::stats::StatsLog;
use super::summary::RunSummary;
use crate::census::IsotropicRule;
use crate::gpu::Adapters;
use crate::running::{DEFAULT_CAP, Driver, Observer, RunError};
use crate::settling::StartState;
use crate::simulation::{self, Simulation, Task};

const DEFAULT_GENS: u64 = 1000;

/// Run a soup or a pattern without a window, and print a summary
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield run --size 4k --seed 1 --gens 1000
  ashfield run --size 50 --edges dead --density 37% --out board.rle
  ashfield run r-pentomino --until-settled --json
  ashfield run --size 1k --gens 5000 --stats soup.csv --every 60
  ashfield run world.ash --checkpoint world.ash --until 1000000")]
pub struct RunFlags {
    /// Generations to run, on from the one that a file holds [default: 1000, or with --until-settled a
    /// cap of 200000]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count)]
    gens: Option<u64>,
    /// Run to this generation, whichever one a file holds
    #[arg(long, value_name = "N", conflicts_with = "gens", allow_negative_numbers = true)]
    #[arg(value_parser = flags::count)]
    until: Option<u64>,
    /// Stop when only still lifes, oscillators and ships that will never hit anything remain
    #[arg(long)]
    until_settled: bool,
    /// Log the generation, the population and the share of cells that are active
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,
    /// The generations between rows of --stats; a multiple of 12 lets settled tiles sleep on
    #[arg(long, value_name = "N", default_value = "120", requires = "stats", allow_negative_numbers = true)]
    #[arg(value_parser = flags::count_from_one::<u64>)]
    every: u64,
    /// Save the result as .rle, .cells or .mc, each also with .gz, or as an .ash snapshot; - is RLE on standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    checkpoint: CheckpointFlags,
    /// Step every cell, settled or not
    #[arg(long)]
    no_skip: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: RunFlags) -> anyhow::Result<Status> {
    let outputs = [("--out", flags.out.as_deref()), ("--stats", flags.stats.as_deref())];
    let is_stdout_taken = check_outputs(flags.json, &outputs)?;
    check_outputs(false, &[outputs[1], ("--checkpoint", flags.checkpoint.path.as_deref())])?;
    check_input(flags.world.pattern.as_deref(), outputs[1])?;
    let mut checkpoint = flags.checkpoint.lock()?;
    let request = flags.world.request()?;
    let destination = flags.out.as_deref().map(Destination::open).transpose()?;
    let open_log = |path| StatsLog::open(path, flags.every, flags.until_settled);
    let mut stats = flags.stats.as_deref().map(open_log).transpose()?;
    let adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| &adapters)?;
    let world = flags::resolve(request, &backend)?;
    destination.as_ref().map_or(Ok(()), |destination| destination.check(&world.rule))?;
    if flags.until_settled {
        IsotropicRule::of_world(&world.rule, world.edges)?;
        flags.engine.hardware.limit_host_threads()?;
    }
    checkpoint.as_mut().map_or(Ok(()), |checkpoint| checkpoint.claim_for(&world))?;
    let gens = flags.gens.unwrap_or(if flags.until_settled { DEFAULT_CAP } else { DEFAULT_GENS });
    let start = world.first_generation();
    let goal = flags.until.map_or_else(|| flags::goal_after(start, gens), |until| flags::goal_at(start, until))?;

    signals::catch_interrupts()?;
    let mut simulation = simulation::create(&world, &backend)?;
    simulation.set_skipping(!flags.no_skip);
    simulation.synchronise()?;
    let progress =
        if flags.until_settled { RunProgress::until_settled() } else { RunProgress::towards(&*simulation, goal) };
    let mut monitor = Monitor { progress, stats: stats.as_mut(), checkpoint: checkpoint.as_mut() };
    let mut driver = Driver::new(&mut *simulation, &mut monitor);
    let ending =
        if flags.until_settled { driver.settle(StartState::World(&world), goal) } else { driver.run_to(goal) }?;
    simulation.wait_idle()?;
    drop(monitor);
    // After a signal, time may be short, so this comes before anything else.
    let kept = checkpoint.as_mut().map_or(Ok(()), |checkpoint| checkpoint.save(&mut *simulation));
    let mut report = RunSummary::new(&world, &mut *simulation)?;
    if flags.until_settled {
        report = report.with_settled_at(ending.settled().map(|settled| settled.generation));
    }

    // The summary holds the seed, so it is printed even if saving fails.
    let saved = destination.map_or(Ok(()), |destination| destination.save(&mut *simulation, &world));
    let logged = stats.map_or(Ok(()), |stats| stats.finish(&mut *simulation));
    let summary = if flags.json { serde_json::to_string(&report)? } else { report.to_string() };
    let printed = print_summary(&summary, is_stdout_taken);
    kept.and(saved).and(logged)?;
    let status = conclude(ending, simulation.generation())?;
    printed?;
    Ok(status)
}

/// All that follows a run. Dropping it clears the progress line.
struct Monitor<'a> {
    progress: RunProgress,
    stats: Option<&'a mut StatsLog>,
    checkpoint: Option<&'a mut Checkpoint>,
}

impl Observer for Monitor<'_> {
    fn before_slice(&mut self, simulation: &mut dyn Simulation) -> bool {
        let goes_on = self.progress.before_slice(simulation);
        if let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| goes_on) {
            checkpoint.save_if_due(simulation);
        }
        goes_on
    }

    fn on_task(&mut self, task: Task, done: f64) -> bool {
        self.progress.on_task(task, done)
    }

    fn on_stop(&mut self, simulation: &mut dyn Simulation) -> Result<u64, RunError> {
        self.stats.as_mut().map_or(Ok(u64::MAX), |stats| stats.visit(simulation))
    }
}
