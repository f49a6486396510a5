//! The wgpu surface that a window's frames are drawn on, together with the painter of egui's widgets.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use super::ViewerError;
use crate::gpu::{Adapters, Gpu, GpuError, Submitted, render_pass};

pub struct Surface {
    pub gpu: Arc<Gpu>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// The GPU work of the previous frame, which is waited for before the next frame starts.
    last_frame: Option<Submitted>,
    /// The texture that was acquired last. It is kept for `release_texture`.
    last_texture: Option<wgpu::Texture>,
    painter: egui_wgpu::Renderer,
}

/// What egui wants drawn over a frame.
pub struct Overlay {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub pixels_per_point: f32,
}

impl Surface {
    /// Creates a surface for `window`. It draws with the engine's device if that can present to the window, so that the
    /// cells never have to leave that device. Otherwise it opens the first adapter that can.
    pub fn new(window: &Arc<Window>, adapters: &Adapters, engine: Option<&Arc<Gpu>>) -> Result<Self, ViewerError> {
        let surface = create_surface(window, adapters)?;
        let gpu = match engine.filter(|gpu| gpu.adapter.raw.is_surface_supported(&surface)) {
            Some(gpu) => gpu.clone(),
            None => {
                let adapter = adapters.list.iter().find(|adapter| adapter.raw.is_surface_supported(&surface));
                Gpu::open(adapter.ok_or(ViewerError::NoAdapter)?)?
            }
        };
        let mut config = surface.get_default_config(&gpu.adapter.raw, 1, 1).ok_or(ViewerError::NoAdapter)?;
        // egui blends in sRGB itself, so it looks best on a format that does not convert to sRGB.
        let plain_formats = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let wgpu::SurfaceCapabilities { formats, present_modes, .. } = surface.get_capabilities(&gpu.adapter.raw);
        if let Some(format) = formats.into_iter().find(|format| plain_formats.contains(format)) {
            config.format = format;
        }
        let wants_mailbox = present_may_block(&gpu) && present_modes.contains(&wgpu::PresentMode::Mailbox);
        config.present_mode = if wants_mailbox { wgpu::PresentMode::Mailbox } else { wgpu::PresentMode::AutoVsync };
        gpu.use_polling_waits();
        let painter =
            gpu.catch_device_loss(|| egui_wgpu::Renderer::new(&gpu.device, config.format, Default::default()))?;
        Ok(Self { gpu, surface, config, is_configured: false, last_frame: None, last_texture: None, painter })
    }

    /// Returns whether frames may be offered faster than the monitor shows them, so that the monitor sets their pace.
    pub fn is_paced_by_monitor(&self) -> bool {
        !present_may_block(&self.gpu)
    }

    /// Returns the next frame's texture, or `None` if the window has no size or cannot be seen.
    pub fn acquire(
        &mut self,
        window: &Arc<Window>,
        adapters: &Adapters,
    ) -> Result<Option<wgpu::SurfaceTexture>, ViewerError> {
        let size: [u32; 2] = window.inner_size().into();
        let [width, height] = size.map(|side| side.min(self.gpu.limits.max_texture_dimension_2d));
        if width == 0 || height == 0 {
            return Ok(None);
        }
        // Wait for the previous frame. Not every driver does so, and a queue of frames would lag behind the pointer.
        if let Some(frame) = self.last_frame.take() {
            self.gpu.wait(&frame)?;
        }
        if !self.is_configured || [width, height] != [self.config.width, self.config.height] {
            self.config.width = width;
            self.config.height = height;
            self.is_configured = true;
            self.release_texture();
            self.gpu.with_submit_lock(|| self.surface.configure(&self.gpu.device, &self.config));
        }
        self.gpu.check()?;
        let acquired = self.surface.get_current_texture();
        self.is_configured = matches!(acquired, Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded);
        match acquired {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => {
                self.last_texture = Some(frame.texture.clone());
                return Ok(Some(frame));
            }
            Acquired::Lost => self.surface = create_surface(window, adapters)?,
            Acquired::Timeout | Acquired::Occluded | Acquired::Outdated | Acquired::Validation => self.gpu.check()?,
        }
        Ok(None)
    }

    /// Destroys the texture that was acquired last.
    ///
    /// Without this, wgpu 30 keeps a frame whose device was lost before it was presented, and then panics when the
    /// surface is dropped (gfx-rs/wgpu#9277). Destroying takes a lock that the engine also uses, so it is not done for
    /// every frame.
    fn release_texture(&mut self) {
        if let Some(texture) = self.last_texture.take() {
            texture.destroy();
        }
    }

    /// Uploads egui's new and changed textures. egui reports each change only once, so this must be called even for a
    /// frame that is not drawn.
    pub fn add_textures(&mut self, changes: &mut egui::TexturesDelta) {
        for (id, images) in changes.set.drain() {
            for image in &images {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, image);
            }
        }
    }

    pub fn free_textures(&mut self, changes: &mut egui::TexturesDelta) {
        for id in changes.free.drain() {
            self.painter.free_texture(&id);
        }
    }

    /// Paints the overlay on what `encoder` has drawn, and submits it all.
    pub fn finish(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        overlay: &Overlay,
    ) -> Result<(), GpuError> {
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [self.config.width, self.config.height],
            pixels_per_point: overlay.pixels_per_point,
        };
        let mut commands = self.gpu.catch_device_loss(|| {
            self.painter.update_buffers(&self.gpu.device, &self.gpu.queue, &mut encoder, &overlay.shapes, &screen)
        })?;
        self.painter.render(&mut render_pass(&mut encoder, target).forget_lifetime(), &overlay.shapes, &screen);
        commands.push(encoder.finish());
        self.last_frame = Some(self.gpu.submit_all(commands)?);
        Ok(())
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        self.release_texture();
    }
}

/// Returns whether presenting a frame waits when other frames are queued. During that wait, wgpu 30 holds a lock that
/// the engine needs in order to submit work. Metal and DirectX wait when a frame is acquired instead, and hold
/// no lock.
fn present_may_block(gpu: &Gpu) -> bool {
    !matches!(gpu.adapter.info.backend, wgpu::Backend::Metal | wgpu::Backend::Dx12)
}

fn create_surface(window: &Arc<Window>, adapters: &Adapters) -> Result<wgpu::Surface<'static>, ViewerError> {
    adapters.instance.create_surface(window.clone()).map_err(|error| ViewerError::Window(error.to_string()))
}
