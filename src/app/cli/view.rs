//! `ashfield view`, which also runs when no command is given.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::console::{Status, notice, print};
use super::flags::{self, CameraFlags, LookFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::progress::WorldProgress;
use super::summary::RunSummary;
use crate::api::{DeviceOptions, ErrorKind, World};
use crate::app::viewer::{self, Desktop, StartOptions, ViewerError};
use crate::gpu::Adapters;
use crate::world::WorldSpec;
use crate::world::history::{History, HistoryBudget};

/// The maximum time for which a world runs when no window can be opened.
const MAX_HEADLESS_TIME: Duration = Duration::from_secs(3);

/// The maximum number of generations that a world runs when no window can be opened, unless `--gens` gives another.
const MAX_HEADLESS_GENERATIONS: u64 = 1_000_000;

/// Open a window on a soup or a pattern; press H there for the keys
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield view --size 50 --edges dead
  ashfield view acorn --gens 5206
  ashfield view --size 2k --seed 1 --gens 500 --center 100,-40 --zoom 8")]
pub struct ViewFlags {
    /// Generations to run first; it then waits, paused [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count)]
    gens: Option<u64>,
    /// The memory for undo and rewind, such as 500MiB [default: a quarter of what is free, up to 2GiB]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = flags::byte_count)]
    history: Option<u64>,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: ViewFlags) -> anyhow::Result<Status> {
    let rules = flags.world.rule_finder();
    let request = flags.world.request()?;
    let desktop = Desktop::connect(notice);
    // Finding adapters is slow, so it is done only if the engine asks for them and no desktop has found them already.
    let headless_adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| match &desktop {
        Ok(desktop) => &desktop.adapters,
        Err(_) => &*headless_adapters,
    })?;
    let world = flags::resolve(request, &backend)?;
    flags::check_fits(&world, &backend)?;
    let goal = match flags.gens {
        None | Some(0) => None,
        Some(count) => Some(flags::goal_after(world.first_generation(), count)?),
    };

    let LookFlags { view, palette, cells } = flags.look;
    let start_options =
        StartOptions { generation: goal, centre: flags.camera.center, zoom: flags.camera.zoom, view, palette, cells };
    let why_no_window = match desktop {
        Ok(desktop) => {
            if let Some(soup) = world.soup() {
                let whole = format!("a {} soup from seed {}", soup.region_of(world.size).whole, soup.seed);
                notice(if soup.region.is_some() { format!("a {} region of {whole}", world.size) } else { whole });
            }
            let history = History::new(world.clone(), HistoryBudget::of_host(flags.history));
            // The window is given the only handle to the device, so that it can open a new device after a GPU reset.
            match viewer::explore(desktop, backend, history, start_options, &rules) {
                Ok(()) => return Ok(Status::Done),
                Err(cause @ ViewerError::NoAdapter) => cause,
                Err(error) => return Err(error.into()),
            }
        }
        Err(cause) => {
            drop(backend);
            cause
        }
    };
    notice(format!("{why_no_window}, so it runs for a few seconds without one; `ashfield run` is made for that"));
    run_without_window(world, flags.engine.options(), goal)
}

/// Steps the world until `goal` or for a few seconds, whichever ends sooner, and prints its summary.
fn run_without_window(spec: WorldSpec, mut options: DeviceOptions, goal: Option<u64>) -> anyhow::Result<Status> {
    // If there is no GPU, the user was told when the first backend was opened, so the notice is not repeated.
    options.backend.notifier.on_no_gpu = |_, _| {};
    let mut world = World::start(spec, &options.open()?)?;
    let first = world.generation();
    let goal = goal.unwrap_or(first.saturating_add(MAX_HEADLESS_GENERATIONS));

    let line = WorldProgress::between(first, goal);
    // The time is counted from the first report of progress.
    let mut first_report = None;
    let stepped = world.step_with(goal - first, |progress| {
        let started = first_report.get_or_insert_with(Instant::now);
        if started.elapsed() >= MAX_HEADLESS_TIME { ControlFlow::Break(()) } else { line.show(progress) }
    });
    drop(line);
    if let Err(error) = stepped
        && error.kind() != ErrorKind::Cancelled
    {
        return Err(error.into());
    }
    print(RunSummary::new(&mut world)?)?;
    Ok(Status::Done)
}
