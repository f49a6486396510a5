//! `ashfield view`, which is also the bare command.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use super::console::{Status, notice, print};
use super::flags::{self, CameraFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::progress;
use super::summary::RunSummary;
use crate::app::viewer::{self, Desktop, StartOptions, ViewerError};
use crate::engine::Backend;
use crate::gpu::Adapters;
use crate::world::WorldSpec;
use crate::world::history::{History, HistoryBudget};
use crate::world::simulation;

/// How long a world runs where no window can show it.
const HEADLESS_TIME: Duration = Duration::from_secs(3);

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
    // The window must hold the only handle to the device, so that it can make another after a reset.
    let (cause, backend) = match desktop {
        Ok(desktop) => {
            if let Some(soup) = world.soup() {
                notice(format!("a {} soup from seed {}", world.size, soup.seed));
            }
            match viewer::explore(
                desktop,
                backend,
                History::new(world.clone(), HistoryBudget::of_host(flags.history)),
                start_options,
                &rules,
            ) {
                Err(cause @ ViewerError::NoAdapter) => (cause, flags.engine.backend(|| &without_display)?),
                other => return Ok(other.map(|()| Status::Done)?),
            }
        }
        Err(cause) => (cause, backend),
    };
    notice(format!("{cause}, so it runs for a few seconds without one; `ashfield run` is made for that"));
    run_without_window(&world, &backend, generation)
}

fn run_without_window(world: &WorldSpec, backend: &Backend, goal: Option<u64>) -> anyhow::Result<Status> {
    let mut simulation = simulation::create(world, backend)?;
    simulation.synchronise()?;
    let goal = goal.unwrap_or(simulation.generation().saturating_add(1_000_000));
    progress::run_to(&mut *simulation, goal, Some(Instant::now() + HEADLESS_TIME))?;
    simulation.wait_idle()?;
    print(RunSummary::new(world, &mut *simulation)?)?;
    Ok(Status::Done)
}
