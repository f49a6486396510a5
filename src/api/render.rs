//! Draws pictures and films of a world.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Device, Error, ErrorKind, World};
use crate::engine::Algorithm;
use crate::gpu::Gpu;
use crate::life::{Point, Size};
use crate::render::{
    self, Camera, Caption, CellShape, Export, ExportOptions, FilmLength, FilmOptions, FrameDrawer, MediaFormat,
    Palette, RenderError, Style, View,
};
use crate::world::WorldSpec;
use crate::world::progress::{Notice, Progress, Reporter};

const MAX_FRAMES_PER_SECOND: u32 = 240;

/// Describes a picture or a film. Whatever is not set has the default that it has in `ashfield render`.
///
/// Drawing needs a graphics adapter, whichever engine steps the world. A software adapter will do.
///
/// ```
/// use ashfield::{RenderSetup, Setup};
///
/// let mut world = Setup::pattern("gosper-gun").start()?;
/// let picture = RenderSetup::new(320, 180).palette("paper").picture(&mut world)?;
/// assert_eq!(picture.pixels.len(), 320 * 180);
/// # Ok::<(), ashfield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RenderSetup {
    width: u32,
    height: u32,
    view: Option<View>,
    palette: String,
    cells: Option<CellShape>,
    grid_lines: bool,
    center: Option<Point>,
    zoom: Option<f64>,
    caption: Option<String>,
    comment: Option<String>,
    frames: Option<NonZeroU32>,
    step: Option<u64>,
    frames_per_second: u32,
    is_tour: bool,
}

/// A picture in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The red, green, blue and alpha of each pixel in sRGB, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl RenderSetup {
    /// Describes frames of this many pixels, with the whole world in view.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            view: None,
            palette: Palette::default().to_string(),
            cells: None,
            grid_lines: true,
            center: None,
            zoom: None,
            caption: None,
            comment: None,
            frames: None,
            step: None,
            frames_per_second: 30,
            is_tour: false,
        }
    }

    /// Chooses how cells are coloured. The default is [`View::Activity`] for a soup, and otherwise [`View::Plain`].
    /// The age map holds only what happened after [`prepare`](Self::prepare) was called.
    pub fn view(self, view: View) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Chooses the colours: `ember`, which is the default, `glacier`, `aurora`, `mono` or `paper`. A list of colours from
    /// the background to the live cells, such as `black,red,#ffe0a0`, works too.
    pub fn palette(self, palette: &str) -> Self {
        Self { palette: palette.into(), ..self }
    }

    /// Chooses the shape of the cells. They are soft by default, except in a GIF of a pattern, which squares keep small.
    pub fn cells(self, shape: CellShape) -> Self {
        Self { cells: Some(shape), ..self }
    }

    /// Leaves out the lines between square cells, which show from close up.
    pub fn without_grid_lines(self) -> Self {
        Self { grid_lines: false, ..self }
    }

    /// Puts this cell in the middle of the view.
    pub fn center(self, x: i64, y: i64) -> Self {
        Self { center: Some(Point { x, y }), ..self }
    }

    /// Sets the pixels per cell, up to 64. At 0.125, a pixel is eight cells wide.
    pub fn zoom(self, pixels_per_cell: f64) -> Self {
        Self { zoom: Some(pixels_per_cell), ..self }
    }

    /// Writes this text along the bottom of each frame.
    pub fn caption(self, text: &str) -> Self {
        Self { caption: Some(text.into()), ..self }
    }

    /// Stores this text in a PNG file, as its comment.
    pub fn comment(self, text: &str) -> Self {
        Self { comment: Some(text.into()), ..self }
    }

    /// Sets a film's number of frames. By default a PNG has 1 and any other film 120, but a GIF of a periodic pattern
    /// has whole periods of about as many.
    pub fn frames(self, frames: NonZeroU32) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Sets the generations from one frame of a film to the next. By default that is 1, or on a tour whatever suits the
    /// zoom.
    pub fn step(self, generations: u64) -> Self {
        Self { step: Some(generations), ..self }
    }

    /// Sets a film's frames per second, from 1 to 240. The default is 30.
    pub fn frames_per_second(self, frames_per_second: u32) -> Self {
        Self { frames_per_second, ..self }
    }

    /// Lets the demo's camera find the action in a film.
    pub fn tour(self) -> Self {
        Self { is_tour: true, ..self }
    }

    /// Makes a world record when each place changes, if this setup's view shows that. Call it before stepping the world.
    /// Under [`View::Age`], the world then stays on a grid, since HashLife keeps no such record.
    ///
    /// ```
    /// use ashfield::{RenderSetup, Setup, View};
    ///
    /// let mut world = Setup::pattern("r-pentomino").start()?;
    /// let setup = RenderSetup::new(160, 90).view(View::Age);
    /// setup.prepare(&mut world)?;
    /// world.step(600)?;
    /// let picture = setup.picture(&mut world)?;
    /// # Ok::<(), ashfield::Error>(())
    /// ```
    pub fn prepare(&self, world: &mut World) -> Result<(), Error> {
        let view = self.film_options(&world.spec, MediaFormat::Png)?.style.view;
        Ok(view.prepare(world.run.simulation_mut())?)
    }

    /// Draws the world's present generation.
    pub fn picture(&self, world: &mut World) -> Result<Picture, Error> {
        let options = self.film_options(&world.spec, MediaFormat::Png)?;
        let gpu = drawing_gpu(&world.device(), options.size)?;
        let simulation = world.run.simulation_mut();
        let mut image = FrameDrawer::new(&gpu, simulation, options)?.draw(simulation)?;
        if let Some(caption) = self.draw_caption(options, &mut Reporter::silent()) {
            caption.draw_on(&mut image);
        }
        Ok(Picture { width: self.width, height: self.height, pixels: image.pixels })
    }

    /// Opens a `.png`, a `.gif` or an `.mp4`, which needs ffmpeg, for a world of this device to be recorded in. Whatever
    /// would keep the file from being written is found here, before any long run.
    pub fn create(&self, path: impl AsRef<Path>, device: &Device) -> Result<Film, Error> {
        let path = path.as_ref();
        let length = self.length(path)?;
        let size = self.size()?;
        let gpu = drawing_gpu(device, size)?;
        let options = ExportOptions { size, frames_per_second: self.frames_per_second, command: self.comment.clone() };
        let export = Export::create(path, options).map_err(|error| Error::from(error).about(path.display()))?;
        Ok(Film { setup: self.clone(), path: path.into(), length, gpu, export })
    }

    /// Returns the film's length, if the format that `path` names can hold what is asked for.
    pub(crate) fn length(&self, path: &Path) -> Result<FilmLength, Error> {
        if !(1..=MAX_FRAMES_PER_SECOND).contains(&self.frames_per_second) {
            let message = format!("a film has from 1 to {MAX_FRAMES_PER_SECOND} frames a second");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let format = MediaFormat::of_path(path).map_err(|error| Error::from(error).about(path.display()))?;
        Ok(FilmLength::checked(format, self.frames, self.frames_per_second, self.size()?)?)
    }

    /// Checks the settings, and fills in the defaults that depend on the world.
    pub(crate) fn film_options(&self, world: &WorldSpec, format: MediaFormat) -> Result<FilmOptions, Error> {
        let invalid = |message: String| Error::new(ErrorKind::InvalidInput, message);
        if self.center.is_some_and(|cell| !cell.is_within_limit()) {
            return Err(invalid(format!("coordinates are limited to ±{}", Point::LIMIT)));
        }
        if self.zoom.is_some_and(|zoom| !(Camera::MIN_ZOOM..=Camera::MAX_ZOOM).contains(&zoom)) {
            return Err(invalid(format!("the zoom must be from {:.0e} to {}", Camera::MIN_ZOOM, Camera::MAX_ZOOM)));
        }
        let is_soup = world.soup().is_some_and(|_| world.is_random());
        let default_shape = if format == MediaFormat::Gif && !is_soup { CellShape::Square } else { CellShape::Soft };
        let style = Style {
            view: self.view.unwrap_or(View::default_for(is_soup, &world.rule)),
            palette: self.palette.parse().map_err(invalid)?,
            cells: self.cells.unwrap_or(default_shape),
            grid_lines: self.grid_lines,
        };
        Ok(FilmOptions {
            size: self.size()?,
            frames_per_second: self.frames_per_second.max(1),
            style,
            centre: self.center,
            zoom: self.zoom,
            step: self.step,
            is_tour: self.is_tour,
            is_soup,
        })
    }

    fn size(&self) -> Result<Size, Error> {
        Ok(Size::new(self.width.into(), self.height.into())?)
    }

    fn draw_caption(&self, options: FilmOptions, reporter: &mut Reporter<'_>) -> Option<Caption> {
        let text = self.caption.as_ref().filter(|text| !text.trim().is_empty())?;
        let caption = Caption::new(text, options.size, options.style.palette);
        if !caption.missing.is_empty() {
            let missing = &caption.missing;
            reporter.notify(Notice::Warning(format!("the caption's font lacks {missing:?}, which will show as boxes")));
        }
        Some(caption)
    }
}

fn drawing_gpu(device: &Device, size: Size) -> Result<Arc<Gpu>, RenderError> {
    let gpu = device.drawing_gpu()?;
    // A GIF stores its sides in 16 bits.
    let max_side = gpu.limits.max_texture_dimension_2d.min(u16::MAX.into());
    if size.width().max(size.height()) > max_side {
        return Err(RenderError::TooManyPixels { size, max_side });
    }
    Ok(gpu)
}

/// A picture's or a film's file that is ready to be recorded. If it is dropped instead, any old file stays as it was.
#[must_use]
pub struct Film {
    setup: RenderSetup,
    path: PathBuf,
    length: FilmLength,
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) export: Export,
}

impl Film {
    /// Records the world from its present generation on, and returns the number of frames. The world is left at the
    /// generation of the last frame.
    pub fn record(self, world: &mut World) -> Result<u32, Error> {
        self.record_reporting(world, &mut Reporter::silent())
    }

    /// Like [`record`](Self::record), with progress. If it is cancelled, no file is written.
    pub fn record_with(
        self,
        world: &mut World,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<u32, Error> {
        self.record_reporting(world, &mut Reporter::new(progress))
    }

    pub(crate) fn record_reporting(self, world: &mut World, reporter: &mut Reporter<'_>) -> Result<u32, Error> {
        let options = self.setup.film_options(&world.spec, MediaFormat::of_path(&self.path)?)?;
        options.style.view.prepare(world.run.simulation_mut())?;
        if options.style.view == View::Age && world.run.simulation().algorithm() == Algorithm::HashLife {
            let warning =
                "HashLife does not record when places change, so the age view shows only what is changing now";
            reporter.notify(Notice::Warning(warning.into()));
        }
        let caption = self.setup.draw_caption(options, reporter);
        // A summary that stays on the engine's GPU can be drawn only there.
        let gpu = world.run.simulation().backend().hardware().gpu().cloned().unwrap_or(self.gpu);
        let recorded = render::record(&gpu, &mut world.run, options, self.length, caption, self.export, reporter);
        recorded.map_err(|error| {
            if error.is_about_file() { Error::from(error).about(self.path.display()) } else { error.into() }
        })
    }
}
