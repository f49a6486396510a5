//! `ashfield render`

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::console::{Status, UsageError, notice, print};
use super::flags::{self, CameraFlags, WorldFlags};
use super::hardware::EngineFlags;
use super::signals;
use super::summary::RunSummary;
use super::{outputs, progress};
use crate::gpu::Adapters;
use crate::life::Size;
use crate::render::{Caption, Export, ExportOptions, Film, FilmOptions, MediaFormat, Palette, Style, View};
use crate::world::simulation;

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

/// Browsers slow down a GIF that is faster.
const FASTEST_GIF: u32 = 50;

impl RenderFlags {
    /// The number of frames, if the format can hold what is asked for.
    fn checked_frames(&self) -> Result<u32, UsageError> {
        let format =
            MediaFormat::of_path(&self.out).map_err(|error| UsageError(format!("{}: {error}", self.out.display())))?;
        let frames = self.frames.unwrap_or(if format == MediaFormat::Png { 1 } else { 120 });
        let is_even = (self.resolution.width() | self.resolution.height()).is_multiple_of(2);
        Err(UsageError(match format {
            MediaFormat::Png if frames > 1 => {
                "a PNG holds one frame; write a .gif or an .mp4, or leave out --frames".into()
            }
            MediaFormat::Gif if self.fps > FASTEST_GIF => {
                format!("a GIF plays at most {FASTEST_GIF} frames a second; lower --fps")
            }
            MediaFormat::Mp4 if !is_even => {
                format!("an MP4 needs an even width and height, not {}; change --resolution", self.resolution)
            }
            _ => return Ok(frames),
        }))
    }
}

pub fn execute(flags: RenderFlags) -> anyhow::Result<Status> {
    let mut frames = flags.checked_frames()?;
    outputs::check_input(flags.world.pattern.as_deref(), ("--out", Some(&flags.out)))?;
    let request = flags.world.request()?;
    let adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| &adapters)?;
    let gpu = flags.engine.hardware.drawing_device(&backend, &adapters)?;
    let size = flags.resolution;
    let longest = gpu.limits.max_texture_dimension_2d.min(u16::MAX.into());
    ensure!(
        size.width().max(size.height()) <= longest,
        "--resolution {size} is past this adapter's limit of {longest} pixels a side"
    );

    let world = flags::resolve(request, &backend)?;
    let view = flags.view.unwrap_or(View::default_for(world.soup().is_some(), &world.rule));
    let options = FilmOptions {
        size,
        frames_per_second: flags.fps,
        style: Style { view, palette: flags.palette, grid_lines: !flags.no_grid_lines },
        centre: flags.camera.center,
        zoom: flags.camera.zoom,
        step: flags.step,
        is_tour: flags.tour,
    };
    let name = flags.out.display().to_string();
    let command = options.still_command(&world, flags.gens, flags.caption.as_deref(), &flags.out);
    let caption = flags
        .caption
        .as_ref()
        .filter(|text| !text.trim().is_empty())
        .map(|text| Caption::new(text, size, flags.palette));
    if let Some(missing) = caption.as_ref().map(|caption| &caption.missing).filter(|missing| !missing.is_empty()) {
        notice(format!("the caption's font lacks {missing:?}, which will show as boxes"));
    }
    let mut export = Export::create(&flags.out, ExportOptions { size, frames_per_second: flags.fps, command })
        .context(name.clone())?;

    signals::catch_interrupts()?;
    let mut simulation = simulation::create(&world, &backend)?;
    let goal = flags::goal_after(simulation.generation(), flags.gens)?;
    progress::run_to(&mut *simulation, goal, None)?;
    let mut film = Film::new(&gpu, &mut *simulation, options, world.soup().is_some())?;
    let mut copy = None;
    if let Some(looping) = (frames > 1).then(|| film.make_loop(&mut *simulation)).transpose()?.flatten() {
        if flags.frames.is_none() && matches!(MediaFormat::of_path(&flags.out), Ok(MediaFormat::Gif)) {
            frames = ((frames + looping.frames / 2) / looping.frames).max(1) * looping.frames;
        }
        copy = Some(looping.simulation);
    }
    let filmed = copy.as_deref_mut().unwrap_or(&mut *simulation);
    let first = filmed.generation();
    let too_long =
        || UsageError(format!("the film passes generation {}; ask for fewer --frames or a smaller --step", u64::MAX));
    let bar = progress::bar("frame", frames.into());
    for frame in bar.wrap_iter(0..frames) {
        bar.set_prefix(format!("{} of {frames}", frame + 1));
        let goal =
            filmed.generation().checked_add(if frame == 0 { 0 } else { film.next_step() }).ok_or_else(too_long)?;
        progress::run_without_bar_to(filmed, goal)?;
        filmed.wait_idle()?;
        let added = if signals::is_interrupted() {
            Ok(())
        } else {
            let mut image = film.draw_frame(filmed)?;
            if let Some(caption) = &caption {
                caption.draw_on(&mut image);
            }
            export.add(image)
        };
        // Ctrl+C reaches ffmpeg too, so it is looked for before that one's failure is believed.
        if signals::is_interrupted() {
            notice(format!("interrupted, so {name} was not written"));
            return Ok(Status::Interrupted);
        }
        added.context(name.clone())?;
    }
    drop(bar);
    // The summary is of the world itself, at the generation that the last frame stands for.
    let last = goal.checked_add(filmed.generation() - first).ok_or_else(too_long)?;
    progress::run_to(&mut *simulation, last, None)?;
    simulation.wait_idle()?;
    let report = RunSummary::new(&world, &mut *simulation)?;
    export.finish().context(name.clone())?;

    let text = format!("{report}\nwrote       {name}");
    let rendered = Rendered { report, out: name, frames, resolution: size.to_string() };
    print(if flags.json { serde_json::to_string(&rendered)? } else { text })?;
    Ok(Status::Done)
}
