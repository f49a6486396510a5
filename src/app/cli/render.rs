//! `ashfield render`

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::console::{Status, UsageError, notice, print};
use super::flags::{self, CameraFlags, LookFlags, ShowFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{self, OutputFlag};
use super::playlist;
use super::progress::{self, WorldProgress};
use super::signals;
use super::summary::RunSummary;
use super::table::labelled_lines;
use crate::api::{Error, ErrorKind, Film, RenderSetup, World};
use crate::app::invocation::Invocation;
use crate::app::show::{Playlist, ShowFilm, ShowFilmOptions};
use crate::app::usage::{render_command, shell_command};
use crate::life::Size;
use crate::render::MediaFormat;
use crate::world::fresh_seed;
use crate::world::progress::Reporter;

/// The film's progress bar has this many steps, since the number of frames is not known until the film has begun.
const BAR_STEPS: u64 = 1000;

/// All that comes before a film's start has to be run, so the start is limited to an hour.
const MAX_START_SECONDS: f64 = 3600.0;

/// Draw a picture or a film of a world, without a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield render --size 2k --seed 1 --gens 800 --out soup.png
  ashfield render gosper-gun --frames 30 --resolution 480x270 --view trail --out gun.gif
  ashfield render --size 1k --tour --frames 600 --out tour.mp4
  ashfield render --scene kaleidoscope --start 10 --out scene.png")]
#[command(group = clap::ArgGroup::new("scenes").args(["scene", "playlist"]).multiple(true))]
#[command(group = clap::ArgGroup::new("of_scenes").args(["start", "no_captions", "statistics"]).multiple(true).requires("scenes"))]
pub struct RenderFlags {
    /// A .png, a .gif, or an .mp4 (which needs ffmpeg)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Generations to run before the first frame
    #[arg(long, value_name = "N", default_value = "0", allow_negative_numbers = true, value_parser = flags::count)]
    gens: u64,
    /// How many [default: 1 for a PNG, else 120; for a periodic pattern's GIF, whole periods of about as many; all of a scene]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count_from_one::<u32>)]
    frames: Option<u32>,
    /// Generations a frame [default: 1; on a tour it follows the zoom]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count)]
    step: Option<u64>,
    /// Frames a second
    #[arg(long, default_value = "30", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    resolution: Size,
    #[command(flatten)]
    look: LookFlags,
    /// Leave out the lines between square cells, which show from close up
    #[arg(long)]
    no_grid_lines: bool,
    /// Text along the bottom of each frame
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    caption: Option<String>,
    /// Let the demo's camera find the action
    #[arg(long, conflicts_with_all = ["center", "zoom"])]
    tour: bool,
    #[command(flatten)]
    show: ShowFlags,
    /// The time in the scene or the playlist at which the film begins [default: 0]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = time_in_show)]
    start: Option<f64>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

#[derive(serde::Serialize)]
struct Rendered {
    #[serde(flatten)]
    report: RunSummary,
    out: String,
    frames: u32,
    resolution: String,
}

fn time_in_show(text: &str) -> Result<f64, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=MAX_START_SECONDS).contains(seconds));
    seconds.ok_or(format!("it must be a number of seconds from 0 to {MAX_START_SECONDS}"))
}

impl RenderFlags {
    /// Returns the first flag that was given which a scene decides for itself.
    fn flag_that_scenes_decide(&self) -> Option<&'static str> {
        let flags = [
            ("--gens", self.gens > 0),
            ("--step", self.step.is_some()),
            ("--tour", self.tour),
            ("--center", self.camera.center.is_some()),
            ("--zoom", self.camera.zoom.is_some()),
            ("--caption", self.caption.is_some()),
        ];
        flags.into_iter().find(|&(_, is_given)| is_given).map(|(flag, _)| flag)
    }

    fn setup(&self) -> RenderSetup {
        let mut setup = RenderSetup::new(self.resolution.width(), self.resolution.height()).frames_per_second(self.fps);
        if let Some(view) = self.look.view {
            setup = setup.view(view);
        }
        if let Some(palette) = self.look.palette {
            setup = setup.palette(&palette.to_string());
        }
        if let Some(shape) = self.look.cells {
            setup = setup.cells(shape);
        }
        if self.no_grid_lines {
            setup = setup.without_grid_lines();
        }
        if let Some(cell) = self.camera.center {
            setup = setup.center(cell.x, cell.y);
        }
        if let Some(zoom) = self.camera.zoom {
            setup = setup.zoom(zoom);
        }
        if let Some(caption) = &self.caption {
            setup = setup.caption(caption);
        }
        if let Some(frames) = self.frames.and_then(NonZeroU32::new) {
            setup = setup.frames(frames);
        }
        if let Some(step) = self.step {
            setup = setup.step(step);
        }
        if self.tour {
            setup = setup.tour();
        }
        setup
    }
}

pub fn execute(flags: RenderFlags) -> anyhow::Result<Status> {
    let setup = flags.setup();
    // Flags that the format cannot meet are refused before anything slow is done.
    setup.length(&flags.out)?;
    let output = OutputFlag { name: "--out", path: Some(&flags.out) };
    outputs::check_input(flags.world.pattern.as_deref(), output)?;

    let recorded = if flags.show.chooses_scenes() { film_scenes(&flags, setup)? } else { film_world(&flags, setup)? };
    let name = flags.out.display().to_string();
    let (frames, mut world) = match recorded {
        Ok(recorded) => recorded,
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            notice(format!("interrupted, so {name} was not written"));
            return Ok(Status::Interrupted);
        }
        Err(error) => return Err(error.into()),
    };

    let report = RunSummary::new(&mut world)?;
    if flags.json {
        print(serde_json::to_string(&Rendered {
            report,
            out: name,
            frames,
            resolution: flags.resolution.to_string(),
        })?)?;
    } else {
        print(format!("{report}\n{}", labelled_lines([("wrote", Some(name))])))?;
    }
    Ok(Status::Done)
}

/// The outcome of a recording that has begun: the number of frames, and the world as it was in the last of them.
type Recorded = Result<(u32, World), Error>;

fn film_world(flags: &RenderFlags, mut setup: RenderSetup) -> anyhow::Result<Recorded> {
    let request = flags.world.request()?;
    let device = flags.engine.options().open()?;
    let spec = flags::resolve(request, &device.backend)?;
    flags::check_fits(&spec, &device.backend)?;
    flags::goal_after(spec.first_generation(), flags.gens)?;
    let options = setup.film_options(&spec, MediaFormat::of_path(&flags.out)?)?;
    if let Some(command) = render_command(&spec, &options, flags.gens, flags.caption.as_deref(), &flags.out) {
        setup = setup.comment(&command);
    }
    let film = setup.create(&flags.out, &device)?;

    signals::catch_interrupts()?;
    let mut world = World::start(spec, &device)?;
    setup.prepare(&mut world)?;
    Ok(step_and_record(&mut world, flags.gens, film).map(|frames| (frames, world)))
}

/// Steps the world by `generations`, records the film from there, and returns its number of frames.
fn step_and_record(world: &mut World, generations: u64, film: Film) -> Result<u32, Error> {
    let line = WorldProgress::between(world.generation(), world.generation() + generations);
    world.step_with(generations, |progress| line.show(progress))?;
    drop(line);
    with_progress_bar(|reporter| film.record_reporting(world, reporter))
}

fn film_scenes(flags: &RenderFlags, setup: RenderSetup) -> anyhow::Result<Recorded> {
    if let Some(flag) = flags.flag_that_scenes_decide() {
        let message =
            format!("a scene has its own {flag}; leave that out, and use --start or a playlist to change the scene");
        return Err(UsageError(message).into());
    }
    let lines = playlist::chosen_lines(&flags.show, &flags.world)?;
    let seed = flags.world.request()?.seed.unwrap_or_else(fresh_seed);
    let device = flags.engine.options().open()?;
    let playlist =
        Playlist { scenes: playlist::prepare(lines, flags.look, &device.backend)?, seed, is_shuffled: false };
    let is_still = MediaFormat::of_path(&flags.out)? == MediaFormat::Png;
    let options = ShowFilmOptions {
        size: flags.resolution,
        frames_per_second: flags.fps,
        start: flags.start.unwrap_or(0.0),
        frames: if is_still { Some(1) } else { flags.frames },
        captions: flags.show.captions(),
    };
    if flags.frames.is_none() && options.start >= playlist.seconds() {
        return Err(UsageError(format!("--start is past the end, which is at {} seconds", playlist.seconds())).into());
    }
    let film = setup.comment(&command_with_seed(seed)).create(&flags.out, &device)?;
    let film = ShowFilm::new(&film.gpu, film.export, options)?;

    signals::catch_interrupts()?;
    Ok(with_progress_bar(|reporter| film.record(&playlist, &device, reporter)))
}

/// Returns the command that is running, with the seed that it has been given or has picked.
fn command_with_seed(seed: u64) -> String {
    let typed = Invocation::arguments().iter().skip_while(|&argument| argument != "render").skip(1);
    let mut arguments: Vec<String> = typed.map(|argument| argument.to_string_lossy().into()).collect();
    if !arguments.iter().any(|argument| argument == "--seed" || argument.starts_with("--seed=")) {
        arguments.push(format!("--seed={seed}"));
    }
    shell_command("render", arguments.iter())
}

fn with_progress_bar<T>(record: impl FnOnce(&mut Reporter<'_>) -> T) -> T {
    let bar = progress::bar("frame", BAR_STEPS);
    let mut reporter = progress::reporter(&bar, |progress| {
        bar.set_prefix((progress.finished + 1).to_string());
        bar.set_position((progress.done.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
    });
    record(&mut reporter)
}
