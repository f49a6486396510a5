//! Paints the frames of a film on a texture, and reads them back.

use std::sync::Arc;

use super::{Camera, DrawParams, FlashLimiter, Image, Offscreen, Renderer, View, ViewRequest};
use crate::gpu::{Gpu, GpuError};
use crate::life::Size;
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

pub struct FramePainter {
    pub renderer: Renderer,
    offscreen: Offscreen,
    flash_limiter: Option<FlashLimiter>,
    /// The generation of the last sample of the age map that the renderer has.
    ages_sampled_at: Option<u64>,
}

impl FramePainter {
    pub fn new(gpu: &Arc<Gpu>, size: Size) -> Result<Self, GpuError> {
        let offscreen = Offscreen::new(gpu, size, wgpu::TextureFormat::Rgba8Unorm)?;
        Ok(Self { renderer: Renderer::new(gpu.clone())?, offscreen, flash_limiter: None, ages_sampled_at: None })
    }

    /// Keeps the frames from flashing.
    pub fn with_flash_limiter(self) -> Result<Self, GpuError> {
        let flash_limiter = FlashLimiter::new(&self.renderer.gpu, self.offscreen.target.texture())?;
        Ok(Self { flash_limiter: Some(flash_limiter), ..self })
    }

    /// Forgets the world that has been painted so far.
    #[cfg(feature = "app")]
    pub fn forget(&mut self) {
        self.renderer.forget();
        self.ages_sampled_at = None;
    }

    /// Gives the renderer what `camera` sees of the present generation.
    pub fn look_at(&mut self, simulation: &mut Simulation, camera: Camera, view: View) -> Result<(), SimulationError> {
        simulation.leave_margin()?;
        let layout = ViewRequest { camera, margin: 0.0, with_activity: view.shows_activity() }.layout(simulation);
        self.renderer.set_detail(simulation.summarise(layout)?)?;
        let ages = simulation.age_map().filter(|_| view.shows_activity());
        let sampled_at = ages.map(|ages| ages.sampled_at);
        if sampled_at != self.ages_sampled_at {
            self.ages_sampled_at = sampled_at;
            self.renderer.set_ages(ages)?;
        }
        Ok(())
    }

    /// Paints a frame that lasts for `seconds`.
    pub fn paint(&mut self, params: DrawParams, seconds: f64) -> Result<Image, GpuError> {
        self.renderer.advance(seconds);
        let mut encoder = self.renderer.gpu.encoder("film");
        match &mut self.flash_limiter {
            Some(limiter) => limiter.draw(&mut self.renderer, &mut encoder, &self.offscreen.target, params, seconds)?,
            None => self.renderer.draw(&mut encoder, &self.offscreen.target, params)?,
        }
        self.renderer.gpu.submit(encoder)?;
        self.offscreen.read()
    }
}
