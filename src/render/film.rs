//! Draws the frames of a world one after another, with no window. The same options give the same frames.

use std::sync::Arc;

use glam::DVec2;

use super::cycle::Cycle;
use super::{
    ActivityMap, Camera, DrawParams, FramePainter, Image, RenderError, Style, Tour, View, WorldPosition, close_zoom,
};
use crate::gpu::Gpu;
use crate::life::{Point, Rect, Size};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

/// Cells this far beyond the view still show in it, through their glow or through what they are about to do.
const VIEW_MARGIN: i64 = 16;

/// On the open plane, the pattern gets this many dead cells round it, and then fills this fraction of the view.
const PATTERN_MARGIN: i64 = 4;
const PATTERN_FRACTION: f64 = 0.85;

/// A trail has faded to nothing after this many frames.
const TRAIL_FRAMES: u32 = 48;

/// A tour of a soup that is younger than this begins differently, since the soup is still the same everywhere.
const YOUNG_SOUP_GENERATIONS: u64 = 100;

#[derive(Clone, Copy)]
pub struct FilmOptions {
    pub size: Size,
    pub frames_per_second: u32,
    pub style: Style,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
    /// The generations from one frame to the next. By default it is 1, or on a tour whatever suits the zoom.
    pub step: Option<u64>,
    pub is_tour: bool,
    /// Whether the world started as a random soup.
    pub is_soup: bool,
}

pub struct FrameDrawer {
    options: FilmOptions,
    painter: FramePainter,
    camera: Camera,
    tour: Option<Tour>,
    /// Whether the camera keeps the live cells in view.
    follows_cells: bool,
    /// The fraction of a generation that a tour carries over to the next frame.
    carried_generations: f64,
}

/// What to film so that the film loops.
pub struct FilmLoop {
    /// The fewest frames that make a whole number of periods.
    pub frames: u32,
    /// A copy of the world, some periods on, so that a gun's stream crosses the view and trails are already there.
    pub simulation: Simulation,
}

impl FrameDrawer {
    pub fn new(gpu: &Arc<Gpu>, simulation: &mut Simulation, options: FilmOptions) -> Result<Self, RenderError> {
        let camera = options.camera(simulation)?;
        let mut painter = FramePainter::new(gpu, options.size)?;
        let mut tour = None;
        if options.is_tour {
            let is_young_soup = options.is_soup && simulation.generation() < YOUNG_SOUP_GENERATIONS;
            let close = Camera { zoom: close_zoom(camera.viewport, simulation.rule().range()), ..camera };
            // A young soup is an even grey from afar, so its tour begins among the cells.
            tour = Some(if is_young_soup && close.zoom > camera.zoom {
                Tour::from_close(close)
            } else {
                Tour::from_afar(camera, close.zoom)
            });
            painter = painter.with_flash_limiter()?;
        }
        Ok(Self {
            options,
            painter,
            camera,
            tour,
            follows_cells: simulation.topology().is_endless(),
            carried_generations: 0.0,
        })
    }

    /// If the world is an oscillator or a gun, this holds the camera still, and returns what to film instead.
    pub fn make_loop(&mut self, simulation: &mut Simulation) -> Result<Option<FilmLoop>, RenderError> {
        if self.tour.is_some() {
            return Ok(None);
        }
        let Some(cycle) = Cycle::of(simulation)? else { return Ok(None) };
        self.follows_cells = false;
        let mut view = simulation.extent();
        if simulation.topology().is_endless() {
            self.camera = self.options.camera_on(cycle.envelope.grown(PATTERN_MARGIN), PATTERN_FRACTION);
            view = self.camera.visible().grown(VIEW_MARGIN);
        }
        let mut copy = simulation.try_clone()?;
        if !cycle.step_until_view_repeats(&mut copy, view)? {
            return Ok(None);
        }

        let step = self.options.step.unwrap_or(1);
        let frames = cycle.frames_per_loop(step);
        if self.options.style.view == View::Trail {
            // The first frame must already have the trails that the last one leaves.
            for _ in 0..TRAIL_FRAMES.next_multiple_of(frames) {
                self.painter.look_at(&mut copy, self.camera, View::Trail)?;
                copy.run_to(copy.generation().saturating_add(step))?;
            }
        }
        Ok(Some(FilmLoop { frames, simulation: copy }))
    }

    /// Returns the number of generations to run before the next frame.
    pub fn next_step(&mut self) -> u64 {
        let Some(tour) = &self.tour else { return self.options.step.unwrap_or(1) };
        let due = self.carried_generations + tour.speed(self.camera, Tour::CLOSE_SPEED) * self.frame_seconds();
        self.carried_generations = due.fract();
        self.options.step.unwrap_or(due as u64)
    }

    /// Moves the camera on by one frame, and draws the present generation.
    pub fn draw(&mut self, simulation: &mut Simulation) -> Result<Image, RenderError> {
        let seconds = self.frame_seconds();
        simulation.leave_margin()?;
        if let Some(tour) = &mut self.tour {
            if tour.is_choosing() {
                tour.choose(&ActivityMap::request(simulation, tour.camera)?.wait()?);
            }
            tour.advance(seconds, tour.camera.viewport);
            self.camera = tour.camera;
        } else if self.follows_cells {
            self.camera = self.camera.following(self.options.camera(simulation)?, seconds);
        }
        self.painter.look_at(simulation, self.camera, self.options.style.view)?;
        Ok(self.painter.paint(DrawParams::new(self.camera, self.options.style), seconds)?)
    }

    fn frame_seconds(&self) -> f64 {
        1.0 / f64::from(self.options.frames_per_second)
    }
}

impl FilmOptions {
    /// Returns a camera that fits the whole world, except where a centre or a zoom was asked for.
    fn camera(&self, simulation: &mut Simulation) -> Result<Camera, SimulationError> {
        if let Some(grid) = simulation.topology().bounds() {
            return Ok(self.camera_on(grid, 1.0).limited_to(simulation.topology()));
        }
        let cells = simulation.population()?.bounds.unwrap_or(simulation.extent());
        Ok(self.camera_on(cells.grown(PATTERN_MARGIN), PATTERN_FRACTION))
    }

    /// Returns a camera in whose view `subject` takes this `fraction`, except where a centre or a zoom was asked for.
    fn camera_on(&self, subject: Rect, fraction: f64) -> Camera {
        let viewport = DVec2::new(self.size.width().into(), self.size.height().into());
        let fitted = Camera::fitted(subject, viewport, fraction);
        let centre = self.centre.map_or(fitted.centre, |cell| WorldPosition::middle_of(Rect::of_cell(cell)));
        Camera { centre, zoom: self.zoom.unwrap_or(fitted.zoom), viewport }
    }
}
