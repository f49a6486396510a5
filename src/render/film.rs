//! Frames of a world, one after another, with no window. The same options give the same frames.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;

use super::cycle::Cycle;
use super::{
    ActivityMap, Camera, DrawParams, FlashLimiter, Image, Offscreen, Renderer, Style, Tour, View, ViewRequest,
    WorldPosition,
};
use crate::app::usage;
use crate::engine::EngineError;
use crate::gpu::{Gpu, GpuError};
use crate::life::{Point, Rect, Size};
use crate::world::WorldSpec;
use crate::world::simulation::{Capture, Simulation, SimulationError, Summary};

/// The cells beyond the view that show in it, through their glow or what they are about to do.
const VIEW_MARGIN: i64 = 16;

/// A trail has faded to nothing after this many frames.
const TRAIL_FRAMES: u32 = 48;

#[derive(Clone, Copy)]
pub struct FilmOptions {
    pub size: Size,
    pub frames_per_second: u32,
    pub style: Style,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
    /// Generations a frame. Without one it is 1, or on a tour whatever suits the zoom.
    pub step: Option<u64>,
    pub is_tour: bool,
}

pub struct Film {
    options: FilmOptions,
    renderer: Renderer,
    offscreen: Offscreen,
    camera: Camera,
    /// A tour cuts and fades as the demo does, and so is kept from flashing too.
    tour: Option<(Tour, FlashLimiter)>,
    /// Whether the camera keeps the live cells in view.
    follows: bool,
    /// The part of a generation that is owed to the next frame.
    owed: f64,
}

pub struct FilmLoop {
    /// The fewest that are a whole number of periods.
    pub frames: u32,
    /// A copy of the world, some periods on, so that a gun's stream crosses the view and trails are already there.
    pub simulation: Box<dyn Simulation>,
}

impl Film {
    pub fn new(
        gpu: &Arc<Gpu>,
        simulation: &mut dyn Simulation,
        options: FilmOptions,
        is_soup: bool,
    ) -> Result<Self, SimulationError> {
        let camera = options.camera(simulation)?;
        let is_young_soup = is_soup && simulation.generation() < 100;
        let reach = simulation.rule().reach();
        let set_up = || {
            let offscreen = Offscreen::new(gpu, options.size, wgpu::TextureFormat::Rgba8Unorm)?;
            let flash_limiter =
                options.is_tour.then(|| FlashLimiter::new(gpu, offscreen.target.texture())).transpose()?;
            let tour = flash_limiter.map(|flash_limiter| (Tour::new(camera, is_young_soup, reach), flash_limiter));
            Ok(Self {
                options,
                renderer: Renderer::new(gpu.clone())?,
                offscreen,
                camera,
                tour,
                follows: simulation.topology().is_endless(),
                owed: 0.0,
            })
        };
        Ok(set_up().map_err(EngineError::Gpu)?)
    }

    /// If the world is an oscillator or a gun, this holds the camera still, and returns what to film instead.
    pub fn make_loop(&mut self, simulation: &mut dyn Simulation) -> Result<Option<FilmLoop>, SimulationError> {
        let Some(cycle) = self.tour.is_none().then(|| Cycle::of(simulation)).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_open = simulation.topology().is_endless();
        self.camera = if is_open { self.options.camera_on(cycle.envelope.grown(4), 0.85) } else { self.camera };
        self.follows = false;
        let mut copy = Capture::take(simulation, None, u64::MAX)?
            .expect("there is no limit")
            .to_simulation(simulation.backend())?;
        let view = if is_open { self.camera.visible().grown(VIEW_MARGIN) } else { simulation.extent() };
        if !cycle.lead_in(&mut *copy, view)? {
            return Ok(None);
        }
        let step = self.options.step.unwrap_or(1);
        let frames = cycle.frames_per_loop(step);
        for _ in 0..if self.options.style.view == View::Trail { TRAIL_FRAMES.next_multiple_of(frames) } else { 0 } {
            copy.leave_margin()?;
            let summary = self.summary(&mut *copy)?;
            self.renderer.set_detail(summary)?;
            copy.run_to(copy.generation().saturating_add(step))?;
        }
        Ok(Some(FilmLoop { frames, simulation: copy }))
    }

    fn frame_seconds(&self) -> f64 {
        1.0 / f64::from(self.options.frames_per_second)
    }

    /// The generations to run before the next frame.
    pub fn next_step(&mut self) -> u64 {
        let Some((tour, _)) = &self.tour else { return self.options.step.unwrap_or(1) };
        let due = self.owed + tour.speed(self.camera, Tour::CLOSE_SPEED) * self.frame_seconds();
        self.owed = due.fract();
        self.options.step.unwrap_or(due as u64)
    }

    pub fn draw_frame(&mut self, simulation: &mut dyn Simulation) -> Result<Image, SimulationError> {
        let seconds = self.frame_seconds();
        simulation.leave_margin()?;
        if let Some((tour, _)) = &mut self.tour {
            if tour.is_choosing() {
                tour.choose(&ActivityMap::request(simulation, tour.camera)?.wait()?);
            }
            tour.advance(seconds, tour.camera.viewport);
            self.camera = tour.camera;
        } else if self.follows {
            self.camera = self.camera.following(self.options.camera(simulation)?, seconds);
        }
        let summary = self.summary(simulation)?;
        Ok(self.draw_summary(summary, seconds).map_err(EngineError::Gpu)?)
    }

    fn summary(&self, simulation: &mut dyn Simulation) -> Result<Summary, SimulationError> {
        let with_activity = self.options.style.view == View::Activity;
        simulation.summarise(ViewRequest { camera: self.camera, margin: 0.0, with_activity }.layout(&*simulation))
    }

    fn draw_summary(&mut self, summary: Summary, seconds: f64) -> Result<Image, GpuError> {
        self.renderer.set_detail(summary)?;
        let mut encoder = self.renderer.gpu.encoder("film");
        let params = DrawParams::new(self.camera, self.options.style);
        match &mut self.tour {
            Some((_, flash_limiter)) => {
                flash_limiter.draw(&mut self.renderer, &mut encoder, &self.offscreen.target, params, seconds)?
            }
            None => self.renderer.draw(&mut encoder, &self.offscreen.target, params)?,
        }
        self.renderer.gpu.submit(encoder)?;
        self.offscreen.read()
    }
}

impl FilmOptions {
    /// The command that draws one such frame, after `generations`.
    pub fn still_command(
        &self,
        world: &WorldSpec,
        generations: u64,
        caption: Option<&str>,
        out: &Path,
    ) -> Option<String> {
        let flags = [
            Some(format!("--gens={generations}")),
            self.centre.map(|cell| format!("--center={},{}", cell.x, cell.y)),
            self.zoom.map(|zoom| format!("--zoom={zoom}")),
            self.is_tour.then(|| "--tour".into()),
            Some(format!("--resolution={}", self.size)),
            Some(format!("--view={}", self.style.view)),
            Some(format!("--palette={}", self.style.palette.name)),
            (!self.style.grid_lines).then(|| "--no-grid-lines".into()),
            caption.map(|text| format!("--caption={text}")),
            Some(format!("--out={}", out.display())),
        ];
        usage::command(world, "render", &flags.into_iter().flatten().collect::<Vec<_>>())
    }

    /// The whole world, fitted, but for the centre and zoom that were asked for.
    fn camera(&self, simulation: &mut dyn Simulation) -> Result<Camera, SimulationError> {
        Ok(match simulation.topology().bounds() {
            Some(grid) => self.camera_on(grid, 1.0).limited_to(simulation.topology()),
            None => self.camera_on(simulation.population()?.bounds.unwrap_or(simulation.extent()).grown(4), 0.85),
        })
    }

    /// `subject` takes this `share` of the view.
    fn camera_on(&self, subject: Rect, share: f64) -> Camera {
        let viewport = DVec2::new(self.size.width().into(), self.size.height().into());
        let fitted = Camera::fitted(subject, viewport, share);
        let centre = self.centre.map_or(fitted.centre, |cell| WorldPosition::middle_of(Rect::of_cell(cell)));
        Camera { centre, zoom: self.zoom.unwrap_or(fitted.zoom), viewport }
    }
}
