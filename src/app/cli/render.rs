//! `ashfield render`

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::console::{Status, notice, print};
use super::flags::{self, CameraFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{self, OutputFlag};
use super::progress::{self, WorldProgress};
use super::signals;
use super::summary::RunSummary;
use super::table::labelled_lines;
use crate::api::{Error, ErrorKind, Film, RenderSetup, View, World};
use crate::app::usage::render_command;
use crate::life::Size;
use crate::render::Palette;

/// The film's progress bar has this many steps, since the number of frames is not known until the film has begun.
const BAR_STEPS: u64 = 1000;

/// Draw a picture or a film of a world, without a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield render --size 2k --seed 1 --gens 800 --out soup.png
  ashfield render gosper-gun --frames 30 --resolution 480x270 --view trail --out gun.gif
  ashfield render --size 1k --tour --frames 600 --out tour.mp4")]
pub struct RenderFlags {
    /// A .png, a .gif, or an .mp4 (which needs ffmpeg)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Generations to run before the first frame
    #[arg(long, value_name = "N", default_value = "0", allow_negative_numbers = true, value_parser = flags::count)]
    gens: u64,
    /// How many [default: 1 for a PNG, else 120; for a periodic pattern's GIF, whole periods of about as many]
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
    /// activity, plain, density or trail [default: activity for a soup, else plain]
    #[arg(long)]
    view: Option<View>,
    /// ember, glacier, aurora, mono or paper
    #[arg(long, default_value = "ember", value_parser = Palette::named)]
    palette: &'static Palette,
    /// Leave out the lines between cells, which show from close up
    #[arg(long)]
    no_grid_lines: bool,
    /// Text along the bottom of each frame
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    caption: Option<String>,
    /// Let the demo's camera find the action
    #[arg(long, conflicts_with_all = ["center", "zoom"])]
    tour: bool,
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

impl RenderFlags {
    fn setup(&self) -> RenderSetup {
        let mut setup = RenderSetup::new(self.resolution.width(), self.resolution.height())
            .palette(self.palette.name)
            .frames_per_second(self.fps);
        if let Some(view) = self.view {
            setup = setup.view(view);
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
    let mut setup = flags.setup();
    // Flags that the format cannot meet are refused before anything slow is done.
    setup.length(&flags.out)?;
    outputs::check_input(flags.world.pattern.as_deref(), OutputFlag { name: "--out", path: Some(&flags.out) })?;
    let request = flags.world.request()?;

    let device = flags.engine.options().open()?;
    let spec = flags::resolve(request, &device.backend)?;
    flags::check_fits(&spec, &device.backend)?;
    flags::goal_after(spec.first_generation(), flags.gens)?;
    let options = setup.film_options(&spec)?;
    if let Some(command) = render_command(&spec, &options, flags.gens, flags.caption.as_deref(), &flags.out) {
        setup = setup.comment(&command);
    }
    let film = setup.create(&flags.out, &device)?;

    signals::catch_interrupts()?;
    let name = flags.out.display().to_string();
    let mut world = World::start(spec, &device)?;
    let frames = match step_and_record(&mut world, flags.gens, film) {
        Ok(frames) => frames,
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

/// Steps the world by `generations`, records the film from there, and returns its number of frames.
fn step_and_record(world: &mut World, generations: u64, film: Film) -> Result<u32, Error> {
    let line = WorldProgress::between(world.generation(), world.generation() + generations);
    world.step_with(generations, |progress| line.show(progress))?;
    drop(line);

    let bar = progress::bar("frame", BAR_STEPS);
    let mut reporter = progress::reporter(&bar, |progress| {
        bar.set_prefix((progress.finished + 1).to_string());
        bar.set_position((progress.done.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
    });
    film.record_reporting(world, &mut reporter)
}
