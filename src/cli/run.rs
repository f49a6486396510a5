//! `ashfield run`

use std::cell::LazyCell;
use std::path::PathBuf;

use super::Status;
use super::checkpoint::CheckpointFlags;
use super::drive::{DEFAULT_CAP, Driver};
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{Destination, check_input, check_outputs, print_summary};
use super::progress::Meter;
use super::report::Report;
use super::signals;
use super::stats::StatsLog;
use crate::census::Law;
use crate::gpu::Adapters;
use crate::universe::Universe;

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
        Law::of(&world.rule)?;
        flags.engine.hardware.limit_host_threads()?;
    }
    checkpoint.as_mut().map_or(Ok(()), |checkpoint| checkpoint.claim_for(&world))?;
    let gens = flags.gens.unwrap_or(if flags.until_settled { DEFAULT_CAP } else { DEFAULT_GENS });
    let start = world.first_generation();
    let goal = flags.until.map_or_else(|| flags::goal_after(start, gens), |until| flags::goal_at(start, until))?;

    signals::catch_interrupts()?;
    let mut universe = Universe::new(&world, &backend)?;
    universe.set_skipping(!flags.no_skip);
    universe.synchronise()?;
    let meter = if flags.until_settled { Meter::until_settled() } else { Meter::towards(&universe, goal) };
    let mut driver = Driver::new(&mut universe, meter, stats.as_mut()).with_checkpoint(checkpoint.as_mut());
    let ending = if flags.until_settled { driver.settle(&world, goal) } else { driver.run_to(goal) }?;
    driver.finish()?;
    // After a signal, time may be short, so this comes before anything else.
    let kept = checkpoint.as_mut().map_or(Ok(()), |checkpoint| checkpoint.save(&mut universe));
    let mut report = Report::new(&world, &mut universe)?;
    if flags.until_settled {
        report = report.with_settled_at(ending.settled().map(|settled| settled.generation));
    }

    // The summary holds the seed, so it is printed even if saving fails.
    let saved = destination.map_or(Ok(()), |destination| destination.save(&mut universe));
    let logged = stats.map_or(Ok(()), |stats| stats.finish(&mut universe));
    let summary = if flags.json { serde_json::to_string(&report)? } else { report.to_string() };
    let printed = print_summary(&summary, is_stdout_taken);
    kept.and(saved).and(logged)?;
    let status = ending.conclude(universe.generation())?;
    printed?;
    Ok(status)
}
