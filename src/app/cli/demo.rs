//! `ashfield demo`

use std::time::Duration;

use anyhow::Context;

use super::console::{Status, notice};
use super::flags::{self, LookFlags, ShowFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::playlist;
use crate::app::show::{Playlist, Scene};
use crate::app::viewer::{self, DemoOptions, Desktop};
use crate::world::fresh_seed;

/// Go fullscreen and tour one scene after another, with nobody at the keyboard
///
/// Esc quits, N goes to the next scene, and dragging or the wheel takes the camera for a while. With a
/// pattern or a flag that describes a world, it shows that world alone. --seed fixes the order of
/// the scenes and their soups.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield demo
  ashfield demo --scene acorn --windowed --duration 60
  ashfield demo --rule \"Day & Night\" --size 1k --palette glacier --kiosk")]
pub struct DemoFlags {
    #[command(flatten)]
    show: ShowFlags,
    /// Quit after this long
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = flags::positive_number)]
    duration: Option<f64>,
    /// The monitor to fill, from 0
    #[arg(long, value_name = "N")]
    monitor: Option<usize>,
    /// Stay in a window
    #[arg(long)]
    windowed: bool,
    /// The most frames a second [default: the monitor's]
    #[arg(long, value_parser = clap::value_parser!(u32).range(5..=500))]
    fps: Option<u32>,
    /// Esc does not quit
    #[arg(long)]
    kiosk: bool,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: DemoFlags) -> anyhow::Result<Status> {
    let mut scene_lines = playlist::chosen_lines(&flags.show, &flags.world)?;
    let mut request = flags.world.request()?;
    // `--seed` is the seed of the whole demo and not of one soup, so it is taken out of the world's request.
    let seed = request.seed.take().unwrap_or_else(fresh_seed);
    let desktop = Desktop::connect(notice)
        .context("the demo cannot start; `ashfield render --scene ash` makes a film without a display")?;
    let backend = flags.engine.backend(|| &desktop.adapters)?;
    if !flags.show.chooses_scenes() {
        scene_lines.retain(|line| line.can_run_on(&backend));
    }

    let scenes = if flags.world.describes_world() {
        let scene = playlist::default_scene(request, &backend)?;
        vec![Scene { style: flags.look.applied_to(scene.style), ..scene }]
    } else {
        playlist::prepare(scene_lines, flags.look, &backend)?
    };
    notice(format!("the demo's seed is {seed}"));
    let options = DemoOptions {
        duration: flags.duration.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        monitor: flags.monitor,
        is_windowed: flags.windowed,
        captions: flags.show.captions(),
        frames_per_second: flags.fps,
        is_kiosk: flags.kiosk,
    };
    let playlist = Playlist { scenes, seed, is_shuffled: flags.show.playlist.is_none() };
    viewer::demonstrate(desktop, backend, playlist, options)?;
    Ok(Status::Done)
}
