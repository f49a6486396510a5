//! Turns an age map into the *ground*, a texture of how warm each place is. field.wgsl draws it under the cells.

use std::sync::Arc;

use glam::DVec2;

use super::fade::Fade;
use super::{Camera, WorldPosition};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::Topology;
use crate::world::store::{AgeLayout, AgeMap};

pub const GROUND_SHADER: &str = include_str!("../../shaders/render/ground.wgsl");

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

/// The longest fade from one sample of the map to the next.
const FADE_SECONDS: f64 = 0.5;

/// Blocks are merged until a texel is at least this many pixels wide, so that the ground does not shimmer from afar.
const MIN_TEXEL_PIXELS: f64 = 0.8;

/// A texel is at most 2 to this power blocks wide. That bounds the work of one pixel of ground.wgsl.
const MAX_MERGE_LEVEL: u32 = 5;

/// Mirrors `Ground` in ground.wgsl, which explains the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GroundUniform {
    blocks: [u32; 2],
    merged: u32,
    now: f32,
    previous_fade: f32,
    has_previous: u32,
}

/// Describes where the ground lies in a view. Mirrors `GroundPlacement` in parameters.wgsl, which explains the fields.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct GroundPlacement {
    corner: [f32; 2],
    per_pixel: [f32; 2],
    fade: f32,
    pub strength: f32,
    age: f32,
    is_magnified: u32,
}

/// An age map, in the memory of the GPU that draws.
pub struct DrawableAges {
    layout: AgeLayout,
    blocks: wgpu::Buffer,
    /// The number of generations from the map's beginning to its last sample.
    age: u64,
    /// A number that differs for each map that the renderer is given.
    serial: u64,
}

impl DrawableAges {
    pub fn new(gpu: &Arc<Gpu>, map: &AgeMap, serial: u64) -> Result<Self, GpuError> {
        let age = map.sampled_at - map.first_generation;
        Ok(Self { layout: map.layout, blocks: map.blocks.to_buffer(gpu)?, age, serial })
    }
}

/// What a ground's texture was made from.
#[derive(Clone, Copy, PartialEq)]
struct GroundSource {
    serial: u64,
    layout: AgeLayout,
    merge_level: u32,
}

/// The ground at the scale of one view.
pub struct Ground {
    source: Option<GroundSource>,
    pub texture: wgpu::TextureView,
    previous: wgpu::TextureView,
    pub fade: Fade,
}

fn texture(gpu: &Gpu, size: [u32; 2]) -> Result<wgpu::TextureView, GpuError> {
    gpu.texture("ground", size, FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING)
}

pub fn pipeline(gpu: &Gpu) -> Result<wgpu::RenderPipeline, GpuError> {
    gpu.fullscreen_pipeline("ground", GROUND_SHADER, FORMAT.into())
}

impl Ground {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self {
            source: None,
            texture: texture(gpu, [1, 1])?,
            previous: texture(gpu, [1, 1])?,
            fade: Fade::new(FADE_SECONDS),
        })
    }

    /// Makes the next map appear at once, instead of fading in from the last.
    pub fn forget(&mut self) {
        self.source = None;
        self.fade.finish();
    }

    /// Whether the texture has been made from these ages, and has faded in.
    #[cfg(feature = "app")]
    pub fn has_settled_on(&self, ages: &DrawableAges) -> bool {
        self.source.is_some_and(|source| source.serial == ages.serial) && self.fade.progress() == 1.0
    }

    /// Records the pass that makes the texture, unless that already shows these ages at a scale that suits `zoom`.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        ages: &DrawableAges,
        zoom: f64,
    ) -> Result<(), GpuError> {
        let layout = ages.layout;
        let block_pixels = zoom * (1u64 << layout.level) as f64;
        let merge_level = ((MIN_TEXEL_PIXELS / block_pixels).log2().ceil() as u32).min(MAX_MERGE_LEVEL);
        let source = GroundSource { serial: ages.serial, layout, merge_level };
        let previous = self.source.replace(source);
        if previous == Some(source) {
            return Ok(());
        }

        let blocks = [layout.blocks.width(), layout.blocks.height()];
        let [width, height] = blocks.map(|count| count.div_ceil(1 << merge_level));
        std::mem::swap(&mut self.texture, &mut self.previous);
        if [self.texture.texture().width(), self.texture.texture().height()] != [width, height] {
            self.texture = texture(gpu, [width, height])?;
        }
        let has_previous =
            previous.is_some_and(|previous| previous == GroundSource { serial: previous.serial, ..source });
        let uniform = gpu.storage_parameters(&GroundUniform {
            blocks,
            merged: 1 << merge_level,
            now: ages.age as f32,
            previous_fade: self.fade.progress(),
            has_previous: has_previous.into(),
        })?;
        self.fade.restart_in_this_frame();
        let resources = [(0, Buffer(&uniform)), (1, Buffer(&ages.blocks)), (2, Texture(&self.previous))];
        gpu.fullscreen_pass(encoder, pipeline, &resources, &self.texture, [0, 0, width, height]);
        Ok(())
    }

    /// Places the texture that `update` has made from `ages` in the view of `camera`.
    pub fn placement(&self, ages: &DrawableAges, camera: Camera, topology: Topology) -> GroundPlacement {
        let Some(GroundSource { layout, merge_level, .. }) = self.source else { return GroundPlacement::default() };
        let texel_cells = (1u64 << (layout.level + merge_level)) as f64;
        let texels = DVec2::new(self.texture.texture().width().into(), self.texture.texture().height().into());
        // On a torus the texture is stretched by less than a texel, so that it repeats exactly as the grid does.
        let cells = match topology {
            Topology::Torus(grid) => DVec2::new(grid.width() as f64, grid.height() as f64),
            _ => texels * texel_cells,
        };
        let view_corner = camera.position_at(DVec2::ZERO);
        let view_corner = if topology.wraps() { view_corner.wrapped(topology) } else { view_corner };
        GroundPlacement {
            corner: (WorldPosition::corner_of(layout.corner).to(view_corner) / cells).as_vec2().into(),
            per_pixel: (1.0 / (camera.zoom * cells)).as_vec2().into(),
            fade: self.fade.progress(),
            strength: 1.0,
            age: ages.age as f32,
            is_magnified: (camera.zoom * texel_cells > 2.0).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::fullscreen_source;
    use crate::render::field::any_field_source;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn structs_are_laid_out_as_in_the_shaders() {
        assert_wgsl_layout!(
            &fullscreen_source(GROUND_SHADER),
            "Ground",
            GroundUniform { blocks, merged, now, previous_fade, has_previous }
        );
        assert_wgsl_layout!(
            &any_field_source(),
            "GroundPlacement",
            GroundPlacement { corner, per_pixel, fade, strength, age, is_magnified }
        );
    }
}
