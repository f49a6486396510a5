//! Keeps frames from strobing, whatever the rule, the camera or a fade does.
//!
//! Each new frame is blended into the frame that is shown, in linear light. Usually the new frame replaces the old one
//! completely. If that would change the brightness of any ninth of the frame too fast, only a fraction of the new frame
//! is blended in.

use std::sync::Arc;

use super::{DrawParams, Renderer};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{Gpu, GpuError};

pub const MEASURE_SHADER: &str = include_str!("../../shaders/render/measure.wgsl");
pub const BLEND_SHADER: &str = include_str!("../../shaders/render/blend.wgsl");
pub const PRESENT_SHADER: &str = include_str!("../../shaders/render/present.wgsl");

/// The maximum rate at which the relative luminance of a ninth of the frame may change. WCAG counts a change of 0.1 as
/// large, and at this rate such a change takes 0.4 s.
const MAX_CHANGE_PER_SECOND: f64 = 0.25;

/// Mirrors `Limit` in measure.wgsl.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LimitUniform {
    max_change: f32,
    padding_1: f32,
    padding_2: [f32; 2],
}

/// Mirrors `Target` in present.wgsl.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PresentUniform {
    is_srgb: u32,
    padding_1: u32,
    padding_2: [u32; 2],
}

pub struct FlashLimiter {
    gpu: Arc<Gpu>,
    /// The new frame, as the renderer has drawn it.
    wanted: wgpu::TextureView,
    /// The frame that is shown, in linear light. It is kept from one frame to the next.
    shown: wgpu::TextureView,
    /// One `f32`, the fraction of `wanted` to blend into `shown`. The `measure` pass writes it and `blend` reads it.
    blend_fraction: wgpu::Buffer,
    measure: wgpu::ComputePipeline,
    blend: wgpu::RenderPipeline,
    present: wgpu::RenderPipeline,
    is_first_frame: bool,
}

impl FlashLimiter {
    /// Creates a limiter for targets that have the same size and format as `target`.
    pub fn new(gpu: &Arc<Gpu>, target: &wgpu::Texture) -> Result<Self, GpuError> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let frame = |format| gpu.texture("flash limiter", [target.width(), target.height()], format, usage);
        let linear_format = wgpu::TextureFormat::Rgba16Float;
        let blended = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..linear_format.into() };
        Ok(Self {
            gpu: gpu.clone(),
            wanted: frame(wgpu::TextureFormat::Rgba8UnormSrgb)?,
            shown: frame(linear_format)?,
            blend_fraction: gpu.result_buffer("share", 4)?,
            measure: gpu.compute_pipeline("measure", MEASURE_SHADER)?,
            blend: gpu.fullscreen_pipeline("blend", BLEND_SHADER, blended)?,
            present: gpu.fullscreen_pipeline("present", PRESENT_SHADER, target.format().into())?,
            is_first_frame: true,
        })
    }

    /// Returns whether `target` has the size that this limiter was created for.
    #[cfg(feature = "app")]
    pub fn suits(&self, target: &wgpu::Texture) -> bool {
        self.shown.texture().size() == target.size()
    }

    /// Draws the world on `target` with its flashes limited. `seconds` is the time since the previous frame.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        params: DrawParams,
        seconds: f64,
    ) -> Result<(), GpuError> {
        let gpu = &self.gpu;
        let texture = target.texture();
        renderer.draw(encoder, &self.wanted, params)?;
        // The first frame has no predecessor, so it is shown in full.
        let max_change = if self.is_first_frame { 1.0 } else { MAX_CHANGE_PER_SECOND * seconds };
        self.is_first_frame = false;
        let limit = gpu.uniform(&LimitUniform { max_change: max_change as f32, ..Default::default() })?;
        // Each of these resources has the same binding number in every shader that uses it.
        let wanted = (1, Texture(&self.wanted));
        let shown = (2, Texture(&self.shown));
        let blend_fraction = (3, Buffer(&self.blend_fraction));
        gpu.compute(encoder, &self.measure, &[(0, Buffer(&limit)), wanted, shown, blend_fraction], [1, 1]);

        let whole = [0, 0, texture.width(), texture.height()];
        gpu.fullscreen_pass(encoder, &self.blend, &[wanted, blend_fraction], &self.shown, whole);
        let output =
            gpu.uniform(&PresentUniform { is_srgb: texture.format().is_srgb().into(), ..Default::default() })?;
        gpu.fullscreen_pass(encoder, &self.present, &[(0, Buffer(&output)), shown], target, whole);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::fullscreen_source;
    use crate::testing::{Compilers, assert_valid_shader, assert_wgsl_layout};

    #[test]
    fn every_shader_of_the_limiter_is_valid_and_lays_structs_out_alike() {
        assert_valid_shader("measure", MEASURE_SHADER, Compilers::All);
        assert_valid_shader("blend", &fullscreen_source(BLEND_SHADER), Compilers::All);
        assert_valid_shader("present", &fullscreen_source(PRESENT_SHADER), Compilers::All);
        assert_wgsl_layout!(MEASURE_SHADER, "Limit", LimitUniform { max_change, padding_1, padding_2 });
        assert_wgsl_layout!(PRESENT_SHADER, "Target", PresentUniform { is_srgb, padding_1, padding_2 });
    }
}
