//! `ashfield view`, which is also the bare command.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::console::{Status, notice, print};
use super::flags::{self, CameraFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::progress::WorldProgress;
use super::summary::RunSummary;
use crate::api::{DeviceOptions, ErrorKind, World};
use crate::app::viewer::{self, Desktop, StartOptions, ViewerError};
use crate::gpu::Adapters;
use crate::world::WorldSpec;
use crate::world::history::{History, HistoryBudget};

/// Where no window can show a world, it runs for this long, or for this many generations if that is sooner.
const HEADLESS_TIME: Duration = Duration::from_secs(3);
const HEADLESS_GENERATIONS: u64 = 1_000_000;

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
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: ViewFlags) -> anyhow::Result<Status> {
    let rules = flags.world.rule_finder();
    let request = flags.world.request()?;
    let desktop = Desktop::connect(notice);
    let without_display = LazyCell::new(Adapters::find);
    let backend =
        flags.engine.backend(|| desktop.as_ref().map_or_else(|_| &*without_display, |desktop| &desktop.adapters))?;
    let world = flags::resolve(request, &backend)?;
    world.check(&backend)?;
    let generation = flags
        .gens
        .filter(|&count| count > 0)
        .map(|count| flags::goal_after(world.first_generation(), count))
        .transpose()?;

    let start_options = StartOptions { generation, centre: flags.camera.center, zoom: flags.camera.zoom };
    let cause = match desktop {
        Ok(desktop) => {
            if let Some(soup) = world.soup() {
                notice(format!("a {} soup from seed {}", world.size, soup.seed));
            }
            // The window takes the only handle to the device, so that it can make another after a reset.
            let history = History::new(world.clone(), HistoryBudget::of_host(flags.history));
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
    notice(format!("{cause}, so it runs for a few seconds without one; `ashfield run` is made for that"));
    run_without_window(world, flags.engine.options(), generation)
}

fn run_without_window(spec: WorldSpec, mut options: DeviceOptions, goal: Option<u64>) -> anyhow::Result<Status> {
    // The user has been told already if there is no GPU.
    options.0.notifier.on_no_gpu = |_, _| {};
    let mut world = World::start(spec, &options.open()?)?;
    let first = world.generation();
    let goal = goal.unwrap_or(first.saturating_add(HEADLESS_GENERATIONS));

    let line = WorldProgress::between(first, goal);
    let mut deadline = None;
    let stepped = world.step_with(goal - first, |progress| {
        let is_over = Instant::now() >= *deadline.get_or_insert(Instant::now() + HEADLESS_TIME);
        if is_over { ControlFlow::Break(()) } else { line.show(progress) }
    });
    drop(line);
    match stepped {
        Err(error) if error.kind() != ErrorKind::Cancelled => return Err(error.into()),
        _ => print(RunSummary::new(&mut world)?)?,
    }
    Ok(Status::Done)
}
