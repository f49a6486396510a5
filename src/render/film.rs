//! Frames of a world, one after another, with no window. The same direction gives the same frames.

use std::path::Path;
use std::sync::Arc;

use glam::DVec2;

use super::cycle::Cycle;
use super::{Camera, Image, Lookout, Offscreen, Picture, Place, Renderer, Shot, Sight, Steady, Style, Tour, View};
use crate::engine::EngineError;
use crate::gpu::{Gpu, GpuError};
use crate::life::{Edges, Point, Rect, Size};
use crate::universe::{Universe, UniverseError, World};

/// The cells beyond the view that show in it, through their glow or what they are about to do.
const VIEW_MARGIN: i64 = 16;

/// A trail has faded to nothing after this many frames.
const TRAIL_FRAMES: u32 = 48;

#[derive(Clone, Copy)]
pub struct Direction {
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
    direction: Direction,
    renderer: Renderer,
    offscreen: Offscreen,
    camera: Camera,
    /// A tour cuts and fades as the demo does, and so is kept from flashing too.
    tour: Option<(Tour, Steady)>,
    /// Whether the camera keeps the live cells in view.
    follows: bool,
    /// The part of a generation that is owed to the next frame.
    owed: f64,
}

impl Film {
    pub fn new(
        gpu: &Arc<Gpu>,
        universe: &mut Universe,
        direction: Direction,
        is_soup: bool,
    ) -> Result<Self, UniverseError> {
        let camera = direction.camera(universe)?;
        let is_young_soup = is_soup && universe.generation() < 100;
        let set_up = || {
            let offscreen = Offscreen::new(gpu, direction.size, wgpu::TextureFormat::Rgba8Unorm)?;
            let steady = direction.is_tour.then(|| Steady::new(gpu, offscreen.target.texture())).transpose()?;
            let tour = steady.map(|steady| (Tour::new(camera, is_young_soup), steady));
            Ok(Self {
                direction,
                renderer: Renderer::new(gpu.clone())?,
                offscreen,
                camera,
                tour,
                follows: universe.edges() == Edges::Open,
                owed: 0.0,
            })
        };
        Ok(set_up().map_err(EngineError::Gpu)?)
    }

    /// If the world is an oscillator or a gun, this holds the camera still. It then returns the frames in
    /// a loop, and a copy of the world to film instead. That is some periods on, so that a gun's stream
    /// crosses the view and trails are already there.
    pub fn make_loop(&mut self, universe: &mut Universe) -> Result<Option<(u32, Universe)>, UniverseError> {
        let Some(cycle) = self.tour.is_none().then(|| Cycle::of(universe)).transpose()?.flatten() else {
            return Ok(None);
        };
        let is_open = universe.edges() == Edges::Open;
        self.camera = if is_open { self.direction.camera_on(cycle.envelope.grown(4), 0.85) } else { self.camera };
        self.follows = false;
        let mut copy = universe.capture(None, u64::MAX)?.expect("there is no limit").revive(universe.backend())?;
        let view = if is_open { self.camera.visible().grown(VIEW_MARGIN) } else { universe.extent() };
        if !cycle.lead_in(&mut copy, view)? {
            return Ok(None);
        }
        let step = self.direction.step.unwrap_or(1);
        let frames = cycle.frames_per_loop(step);
        for _ in 0..if self.direction.style.view == View::Trail { TRAIL_FRAMES.next_multiple_of(frames) } else { 0 } {
            copy.leave_margin()?;
            let picture = self.picture(&mut copy)?;
            self.renderer.set_detail(picture)?;
            copy.step_to(copy.generation().saturating_add(step), &mut |_, _| true)?;
        }
        Ok(Some((frames, copy)))
    }

    fn frame_seconds(&self) -> f64 {
        1.0 / f64::from(self.direction.frames_per_second)
    }

    /// The generations to run before the next frame.
    pub fn next_step(&mut self) -> u64 {
        let due = self.owed + Tour::speed(self.camera, Tour::CLOSE_SPEED) * self.frame_seconds();
        self.owed = due.fract();
        self.direction.step.unwrap_or(if self.tour.is_some() { due as u64 } else { 1 })
    }

    pub fn shoot(&mut self, universe: &mut Universe) -> Result<Image, UniverseError> {
        let seconds = self.frame_seconds();
        universe.leave_margin()?;
        if let Some((tour, _)) = &mut self.tour {
            if tour.is_choosing() {
                tour.choose(&Lookout::request(universe, tour.camera)?.wait()?);
            }
            tour.advance(seconds, tour.camera.viewport);
            self.camera = tour.camera;
        } else if self.follows {
            self.camera = self.camera.following(self.direction.camera(universe)?, seconds);
        }
        let picture = self.picture(universe)?;
        Ok(self.develop(picture, seconds).map_err(EngineError::Gpu)?)
    }

    fn picture(&self, universe: &mut Universe) -> Result<Picture, UniverseError> {
        let with_activity = self.direction.style.view == View::Activity;
        Picture::of_sight(universe, Sight { camera: self.camera, margin: 0.0, with_activity })
    }

    fn develop(&mut self, picture: Picture, seconds: f64) -> Result<Image, GpuError> {
        self.renderer.set_detail(picture)?;
        let (mut encoder, shot) = (self.renderer.gpu.encoder("film"), Shot::new(self.camera, self.direction.style));
        match &mut self.tour {
            Some((_, steady)) => {
                steady.draw(&mut self.renderer, (&mut encoder, &self.offscreen.target), shot, seconds)?
            }
            None => self.renderer.draw(&mut encoder, &self.offscreen.target, shot)?,
        }
        self.renderer.gpu.submit(encoder)?;
        self.offscreen.read()
    }
}

impl Direction {
    /// The command that draws one such frame, after `generations`.
    pub fn still_command(&self, world: &World, generations: u64, out: &Path) -> Option<String> {
        let flags = [
            Some(format!("--gens={generations}")),
            self.centre.map(|cell| format!("--center={},{}", cell.x, cell.y)),
            self.zoom.map(|zoom| format!("--zoom={zoom}")),
            self.is_tour.then(|| "--tour".into()),
            Some(format!("--resolution={}", self.size)),
            Some(format!("--view={}", self.style.view)),
            Some(format!("--palette={}", self.style.palette.name)),
            Some(format!("--out={}", out.display())),
        ];
        world.command("render", &flags.into_iter().flatten().collect::<Vec<_>>())
    }

    /// The whole world, fitted, but for the centre and zoom that were asked for.
    fn camera(&self, universe: &mut Universe) -> Result<Camera, UniverseError> {
        Ok(match universe.edges() {
            Edges::Open => self.camera_on(universe.population()?.bounds.unwrap_or(universe.extent()).grown(4), 0.85),
            _ => self.camera_on(universe.extent(), 1.0),
        })
    }

    /// `subject` takes this `share` of the view.
    fn camera_on(&self, subject: Rect, share: f64) -> Camera {
        let viewport = DVec2::new(self.size.width().into(), self.size.height().into());
        let fitted = Camera::fitted(subject, viewport, share);
        let centre = self.centre.map_or(fitted.centre, |cell| Place::middle_of(Rect::of_cell(cell)));
        Camera { centre, zoom: self.zoom.unwrap_or(fitted.zoom), viewport }
    }
}
