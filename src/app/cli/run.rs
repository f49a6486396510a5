//! `ashfield run`

use std::path::PathBuf;

use super::checkpoint::{Checkpoint, CheckpointFlags};
use super::console::{Status, print_results};
use super::ending::Ending;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{Destination, OutputFlag, StdoutUse, SummaryStream, check_input, check_outputs, print_summary};
use super::plot_flags::{PlotFile, PlotFlags};
use super::progress::WorldProgress;
use super::signals;
use super::stats::StatsLog;
use super::summary::RunSummary;
use super::tiles::{self, TileFlags, TiledEnding};
use crate::api::{Device, TiledSetup, World};
use crate::app::plot::{self, Figure};
use crate::census::IsotropicRule;
use crate::support::output::is_stdout;
use crate::world::activity_log::{Rewind, SampleInterval, rounded_interval};
use crate::world::progress::Reporter;
use crate::world::run::{DEFAULT_CAP, Recorder};
use crate::world::simulation::Simulation;
use crate::world::{SimulationError, Start, WorldSpec};

const DEFAULT_GENS: u64 = 1000;
const DEFAULT_EVERY: u64 = 120;

/// The approximate number of points in a plot, which is enough for a smooth line.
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
    tiles: TileFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: RunFlags) -> anyhow::Result<Status> {
    let summary_stream = flags.check_outputs()?;
    if flags.tiles.are_given() {
        tiles::refuse_outputs(&flags.outputs())?;
    }
    flags.engine.hardware.limit_file_threads()?;
    let mut checkpoint = flags.checkpoint.lock()?;
    let request = flags.world.request()?;
    let destination = flags.out.as_deref().map(Destination::open).transpose()?;
    let plot = flags.plot.open()?;

    // Finding a GPU takes a while, and a signal during that must still leave a checkpoint.
    signals::catch_interrupts()?;
    let device = flags.engine.options().workload(request.workload(flags.expected_generations())).open()?;
    let spec = flags::resolve(request, &device.backend)?;
    if flags.tiles.are_given() || tiles::are_needed(&spec, &device.backend) {
        tiles::refuse_outputs_for(&spec, &device.backend, &flags.outputs())?;
        return run_in_tiles(&flags, &flags.engine.options().with_other_devices(device));
    }
    if let Some(destination) = &destination {
        destination.check(&spec, flags.world.pattern.as_deref())?;
    }
    if flags.until_settled {
        IsotropicRule::of_world(&spec.rule, spec.edges)?;
    }
    if let Some(checkpoint) = &mut checkpoint {
        checkpoint.claim_for(&spec)?;
    }
    let generations = flags.generations_from(spec.first_generation())?;
    let mut recorders = Recorders { stats: flags.open_log(generations)?, checkpoint };

    let mut world = World::start(spec, &device)?;
    world.set_skipping(!flags.no_skip);
    let ending = Ending::of(run(&flags, &mut world, generations, &mut recorders))?;
    if recorders.stats.as_ref().is_some_and(StatsLog::has_lost_its_reader) {
        return Ok(Status::Done);
    }

    // Each output is attempted even if an earlier one has failed. After a signal, time may be short, so the checkpoint
    // comes first.
    let checkpointed = match &mut recorders.checkpoint {
        Some(checkpoint) => checkpoint.save(world.run.simulation_mut()),
        None => Ok(()),
    };
    let summary = if flags.until_settled { RunSummary::of_settling(&mut world)? } else { RunSummary::new(&mut world)? };
    let saved = match destination {
        Some(destination) => destination.save(&mut world),
        None => Ok(()),
    };
    let logged = match recorders.stats {
        Some(stats) => finish_log(stats, plot, &mut world),
        None => Ok(()),
    };
    let text = if flags.json { serde_json::to_string(&summary)? } else { summary.to_string() };
    let printed = print_summary(&text, summary_stream);

    checkpointed?;
    saved?;
    logged?;
    let status = ending.conclude(&world)?;
    printed?;
    Ok(status)
}

fn run_in_tiles(flags: &RunFlags, devices: &[Device]) -> anyhow::Result<Status> {
    let generations = flags.generations_from(0)?;
    let setup = if flags.until_settled {
        TiledSetup::census(flags.world.setup())
    } else {
        TiledSetup::step(flags.world.setup(), generations)
    };
    let mut soup = flags.tiles.apply_to(setup).start_on(devices)?;
    soup.set_max_generations(generations);
    soup.set_skipping(!flags.no_skip);
    let ending = TiledEnding::of_run(&mut soup)?;
    let printed = print_results(&RunSummary::of_tiles(&soup, ending.result(), devices), flags.json);
    let status = ending.conclude(&soup);
    printed?;
    Ok(status)
}

impl RunFlags {
    fn outputs(&self) -> [OutputFlag<'_>; 4] {
        [
            OutputFlag { name: "--out", path: self.out.as_deref() },
            OutputFlag { name: "--stats", path: self.stats.as_deref() },
            OutputFlag { name: "--plot", path: self.plot.path.as_deref() },
            OutputFlag { name: "--checkpoint", path: self.checkpoint.path.as_deref() },
        ]
    }

    /// Checks that no output would overwrite another or the pattern, and returns the stream for the summary.
    fn check_outputs(&self) -> anyhow::Result<SummaryStream> {
        let [out, stats, plot, checkpoint] = self.outputs();
        let stdout = if self.json { StdoutUse::ReservedForJson } else { StdoutUse::Available };
        let summary_stream = check_outputs(stdout, &[out, stats, plot])?;
        // The result and the checkpoint may be one file, and either may replace the pattern.
        check_outputs(StdoutUse::Available, &[stats, plot, checkpoint])?;
        check_input(self.world.pattern.as_deref(), stats)?;
        check_input(self.world.pattern.as_deref(), plot)?;
        Ok(summary_stream)
    }

    /// Returns about how many generations the run will take, as far as the flags tell.
    fn expected_generations(&self) -> u64 {
        let limit = self.gens.or(self.until);
        if self.until_settled { flags::generations_to_settle(limit) } else { limit.unwrap_or(DEFAULT_GENS) }
    }

    /// Returns the number of generations to run, for a world that is at generation `start`.
    fn generations_from(&self, start: u64) -> anyhow::Result<u64> {
        let default = if self.until_settled { DEFAULT_CAP } else { DEFAULT_GENS };
        let goal = match self.until {
            Some(until) => flags::goal_at(start, until)?,
            None => flags::goal_after(start, self.gens.unwrap_or(default))?,
        };
        Ok(goal - start)
    }

    /// Opens the log behind `--stats` and `--plot`, if either was given.
    fn open_log(&self, generations: u64) -> anyhow::Result<Option<StatsLog>> {
        if self.stats.is_none() && self.plot.path.is_none() {
            return Ok(None);
        }
        let interval = if let Some(every) = self.every {
            SampleInterval::Every(every)
        } else if self.stats.is_some() {
            SampleInterval::Every(DEFAULT_EVERY)
        } else if self.until_settled {
            SampleInterval::Growing
        } else {
            SampleInterval::Every(rounded_interval(generations / PLOTTED_POINTS))
        };
        let rewind = if self.until_settled { Rewind::Possible } else { Rewind::Never };
        let mut log = StatsLog::open(self.stats.as_deref(), interval, rewind)?;
        let has_other_outputs = self.out.is_some() || self.plot.path.is_some() || self.checkpoint.path.is_some();
        log.is_only_output = self.stats.as_deref().is_some_and(is_stdout) && !has_other_outputs;
        Ok(Some(log))
    }
}

fn run(flags: &RunFlags, world: &mut World, generations: u64, recorders: &mut Recorders) -> Result<(), crate::Error> {
    if flags.until_settled {
        let line = WorldProgress::until_settled();
        world.settle_recorded(generations, &mut Reporter::new(|progress| line.show(progress)), Some(recorders))?;
    } else {
        let line = WorldProgress::between(world.generation(), world.generation() + generations);
        world.step_recorded(generations, &mut Reporter::new(|progress| line.show(progress)), Some(recorders))?;
    }
    Ok(())
}

/// Ends the log, and draws the plot even if the log's table could not be written.
fn finish_log(stats: StatsLog, plot: Option<PlotFile>, world: &mut World) -> anyhow::Result<()> {
    let finished = stats.finish(world.run.simulation_mut())?;
    if let Some(plot) = plot {
        plot.write(figure(&world.spec, finished.panels))?;
    }
    finished.table_written
}

fn figure(world: &WorldSpec, panels: [plot::Panel; 2]) -> Figure {
    let subject = match &world.start {
        Start::Soup(soup) => format!("a soup of density {} and seed {}", soup.density, soup.seed),
        Start::Pattern { pattern, source, .. } => pattern.header.notes.name.as_ref().unwrap_or(source).clone(),
    };
    let title = format!("{}: {subject}, {} {}", world.rule, world.size, plot::describe_edges(world.edges));
    let caption = "Activity counts the cells that will differ six generations later.".into();
    Figure { title, caption, footnote: String::new(), panels }
}

/// The outputs that are written while the world runs.
struct Recorders {
    stats: Option<StatsLog>,
    checkpoint: Option<Checkpoint>,
}

impl Recorder for Recorders {
    fn at_stop(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError> {
        match &mut self.stats {
            Some(stats) => stats.sample_if_due(simulation),
            None => Ok(u64::MAX),
        }
    }

    fn before_slice(&mut self, simulation: &mut Simulation) {
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.save_if_due(simulation);
        }
    }
}
