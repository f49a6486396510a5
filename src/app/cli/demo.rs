//! `ashfield demo`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::console::{Status, UsageError, notice};
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::playlist::{self, SceneLine};
use crate::app::viewer::{self, DemoOptions, Desktop, Playlist};
use crate::render::Palette;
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
    /// Show only the scene of this name
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// Your own scenes, one to a line
    #[arg(long, value_name = "FILE")]
    playlist: Option<PathBuf>,
    /// Quit after this long
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = flags::positive_number)]
    duration: Option<f64>,
    /// The monitor to fill, from 0
    #[arg(long, value_name = "N")]
    monitor: Option<usize>,
    /// Stay in a window
    #[arg(long)]
    windowed: bool,
    /// Show nothing but the cells
    #[arg(long)]
    no_captions: bool,
    /// The most frames a second [default: the monitor's]
    #[arg(long, value_parser = clap::value_parser!(u32).range(5..=500))]
    fps: Option<u32>,
    /// ember, glacier, aurora, mono or paper [default: each scene's own]
    #[arg(long, value_parser = Palette::named)]
    palette: Option<&'static Palette>,
    /// Esc does not quit
    #[arg(long)]
    kiosk: bool,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: DemoFlags) -> anyhow::Result<Status> {
    let is_single_world = flags.world.describes_world();
    let has_chosen_scenes = flags.scene.is_some() || flags.playlist.is_some();
    if is_single_world && has_chosen_scenes {
        let message = "--scene and --playlist bring their own worlds; leave out the pattern and the world's flags";
        return Err(UsageError(message.into()).into());
    }
    let mut scene_lines = read_scene_lines(&flags)?;
    let mut request = flags.world.request()?;
    // `--seed` is the seed of the whole demo and not of one soup, so it is taken out of the world's request.
    let seed = request.seed.take().unwrap_or_else(fresh_seed);
    let desktop = Desktop::connect(notice)
        .context("the demo cannot start; `ashfield render --tour` makes a film without a display")?;
    let backend = flags.engine.backend(|| &desktop.adapters)?;
    if !has_chosen_scenes {
        scene_lines.retain(|line| line.can_run_on(&backend));
    }

    let mut scenes = Vec::new();
    if is_single_world {
        scenes.push(playlist::default_scene(request, &backend)?);
    } else {
        for line in scene_lines {
            scenes.push(line.prepare(&backend)?);
        }
    }
    if let Some(palette) = flags.palette {
        for scene in &mut scenes {
            scene.style.palette = palette;
        }
    }
    notice(format!("the demo's seed is {seed}"));
    let options = DemoOptions {
        duration: flags.duration.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        monitor: flags.monitor,
        is_windowed: flags.windowed,
        has_captions: !flags.no_captions,
        frames_per_second: flags.fps,
        is_kiosk: flags.kiosk,
    };
    let playlist = Playlist { scenes, seed, is_shuffled: flags.playlist.is_none() };
    viewer::demonstrate(desktop, backend, playlist, options)?;
    Ok(Status::Done)
}

/// Returns the scenes of `--playlist`, or else the built-in ones. With `--scene`, only those of that name are returned.
fn read_scene_lines(flags: &DemoFlags) -> anyhow::Result<Vec<SceneLine>> {
    let mut scenes = match &flags.playlist {
        Some(path) => playlist::read(path).with_context(|| path.display().to_string())?,
        None => playlist::parse(playlist::BUILT_IN)?,
    };
    let Some(wanted) = &flags.scene else { return Ok(scenes) };
    let names = scenes.iter().map(|scene| scene.name.as_str()).collect::<Vec<_>>().join(", ");
    scenes.retain(|scene| scene.name.eq_ignore_ascii_case(wanted));
    if scenes.is_empty() {
        return Err(UsageError(format!("no scene is called {wanted:?}; the scenes are {names}")).into());
    }
    Ok(scenes)
}
