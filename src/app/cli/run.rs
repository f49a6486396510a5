//! `ashfield run`

use std::cell::LazyCell;
use std::path::PathBuf;

use super::checkpoint::{Checkpoint, CheckpointFlags};
use super::console::Status;
use super::ending::conclude;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{Destination, check_input, check_outputs, print_summary};
use super::plot_flags::PlotFlags;
use super::progress::RunProgress;
use super::signals;
use super::stats::{Interval, StatsLog, rounded_interval};
use super::summary::RunSummary;
use crate::app::plot::{self, Figure};
use crate::census::IsotropicRule;
use crate::gpu::Adapters;
use crate::support::output::is_stdout;
use crate::world::running::{DEFAULT_CAP, Driver, Observer, RunError};
use crate::world::settling::StartState;
use crate::world::simulation::{self, Simulation, Task};
use crate::world::{Start, WorldSpec};

const DEFAULT_GENS: u64 = 1000;
const DEFAULT_EVERY: u64 = 120;

/// About so many points make a smooth line.
const PLOTTED_POINTS: u64 = 500;

/// Run a soup or a pattern without a window, and print a summary
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield run --size 4k --seed 1 --gens 1000
  ashfield run --size 50 --edges dead --density 37% --out board.rle
  ashfield run r-pentomino --until-settled --json
  ashfield run --size 1k --gens 5000 --stats soup.csv --every 60
  ashfield run acorn --until-settled --plot acorn.svg
  ashfield run world.ash --checkpoint world.ash --until 1000000")]
#[command(group = clap::ArgGroup::new("log").args(["stats", "plot"]).multiple(true))]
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
    /// The generations between rows of --stats or points of --plot; a multiple of 12 lets settled tiles sleep on
    /// [default: 120; for a plot alone, it suits the run's length]
    #[arg(long, value_name = "N", requires = "log", allow_negative_numbers = true)]
    #[arg(value_parser = flags::count_from_one::<u64>)]
    every: Option<u64>,
    #[command(flatten)]
    plot: PlotFlags,
    /// Save the result as .rle, .cells or .mc, each also with .gz; as an .ash snapshot; or as .npy, .png or .pbm; - is RLE on standard output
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
    let outputs =
        [("--out", flags.out.as_deref()), ("--stats", flags.stats.as_deref()), ("--plot", flags.plot.path.as_deref())];
    let is_stdout_taken = check_outputs(flags.json, &outputs)?;
    check_outputs(false, &[outputs[1], outputs[2], ("--checkpoint", flags.checkpoint.path.as_deref())])?;
    outputs[1..].iter().try_for_each(|&output| check_input(flags.world.pattern.as_deref(), output))?;
    let mut checkpoint = flags.checkpoint.lock()?;
    let input = flags.world.pattern.clone();
    let request = flags.world.request()?;
    let destination = flags.out.as_deref().map(Destination::open).transpose()?;
    let plot = flags.plot.open()?;
    // Finding a GPU takes a while, and a signal during that must still leave a checkpoint.
    signals::catch_interrupts()?;
    let adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| &adapters)?;
    let world = flags::resolve(request, &backend)?;
    if let Some(destination) = &destination {
        destination.check(&world, input.as_deref())?;
    }
    if flags.until_settled {
        IsotropicRule::of_world(&world.rule, world.edges)?;
        flags.engine.hardware.limit_host_threads()?;
    }
    if let Some(checkpoint) = &mut checkpoint {
        checkpoint.claim_for(&world)?;
    }
    let gens = flags.gens.unwrap_or(if flags.until_settled { DEFAULT_CAP } else { DEFAULT_GENS });
    let start = world.first_generation();
    let goal = flags.until.map_or_else(|| flags::goal_after(start, gens), |until| flags::goal_at(start, until))?;
    let interval = match flags.every.or(flags.stats.as_ref().map(|_| DEFAULT_EVERY)) {
        Some(generations) => Interval::Every(generations),
        None if flags.until_settled => Interval::Growing,
        None => Interval::Every(rounded_interval((goal - start) / PLOTTED_POINTS)),
    };
    let open_log = || StatsLog::open(flags.stats.as_deref(), interval, flags.until_settled);
    let mut stats = (flags.stats.is_some() || plot.is_some()).then(open_log).transpose()?;
    if let Some(stats) = &mut stats {
        stats.is_only_output = flags.stats.as_deref().is_some_and(is_stdout)
            && destination.is_none()
            && plot.is_none()
            && checkpoint.is_none();
    }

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
    let report = if flags.until_settled {
        RunSummary::of_settling(&world, &mut *simulation, &ending)?
    } else {
        RunSummary::new(&world, &mut *simulation)?
    };

    // The summary holds the seed, so it is printed even if saving fails.
    let saved = destination.map_or(Ok(()), |destination| destination.save(&mut *simulation, &world));
    let logged = stats.map_or(Ok(()), |stats| {
        let (panels, written) = stats.finish(&mut *simulation)?;
        let plotted = plot.map_or(Ok(()), |plot| plot.write(figure(&world, panels)));
        plotted.and(written)
    });
    let summary = if flags.json { serde_json::to_string(&report)? } else { report.to_string() };
    let printed = print_summary(&summary, is_stdout_taken);
    kept.and(saved).and(logged)?;
    let status = conclude(ending, simulation.generation())?;
    printed?;
    Ok(status)
}

fn figure(world: &WorldSpec, panels: [plot::Panel; 2]) -> Figure {
    let subject = match &world.start {
        Start::Soup(soup) => format!("a soup of density {} and seed {}", soup.density, soup.seed),
        Start::Pattern { pattern, source, .. } => pattern.header.notes.name.as_ref().unwrap_or(source).clone(),
    };
    let title = format!("{}: {subject}, {} {}", world.rule, world.size, plot::surface(world.edges));
    let caption = "Activity counts the cells that will differ six generations later.".into();
    Figure { title, caption, footnote: String::new(), panels }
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
