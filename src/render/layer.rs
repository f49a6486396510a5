//! Turns a summary, which is a downsampled part of the world, into a *layer*: textures with a texel for each *block*,
//! a square of `2^level` cells. layer.wgsl adds the fading trail, glow.wgsl blurs the result, and field.wgsl later
//! draws both on the screen.

use std::sync::Arc;

use glam::DVec2;

use super::{Camera, WorldPosition};
use crate::engine::SummaryBlocks;
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::rule_table::StateColours;
use crate::life::summary::MAX_LEVEL;
use crate::life::{Family, Point, Rule};
use crate::world::store::{Summary, SummaryLayout};

pub const LAYER_SHADER: &str = include_str!("../../shaders/render/layer.wgsl");
pub const GLOW_SHADER: &str = include_str!("../../shaders/render/glow.wgsl");

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// The share of a trail's brightness that is left after each generation that is shown.
const PERSISTENCE: f32 = 0.84;

/// Mirrors `Layer` in layer.wgsl, which explains the fields.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LayerUniform {
    previous_origin: [f32; 2],
    previous_scale: f32,
    persistence: f32,
    previous_blocks: [u32; 2],
    last_block: [u32; 2],
    last_block_gain: [f32; 2],
    across: u32,
    states: u32,
    blocks: [u32; 2],
    wraps: [u32; 2],
    next_states: [u32; 16],
}

/// Mirrors `Glow` in glow.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GlowUniform {
    blocks: [f32; 2],
    wraps: [f32; 2],
}

/// Mirrors `Placement` in field.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Placement {
    fraction: [f32; 2],
    grid_size: [u32; 2],
    first_block: [u32; 2],
    blocks: [u32; 2],
    grid_blocks: [u32; 2],
    level: u32,
    filter_width: f32,
    units_per_pixel: f32,
    padding: [u32; 3],
}

pub struct LayerPasses {
    gpu: Arc<Gpu>,
    layer: wgpu::RenderPipeline,
    glow: wgpu::RenderPipeline,
    pub sampler: wgpu::Sampler,
}

/// One summary as it is, blurred, and as it was last time. The textures may be larger than the summary, so that they
/// are seldom made anew.
pub struct Layer {
    pub layout: Option<SummaryLayout>,
    pub colours: Option<Arc<StateColours>>,
    pub sharp: wgpu::TextureView,
    pub glow: wgpu::TextureView,
    previous: wgpu::TextureView,
}

impl LayerPasses {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let pipeline = |label, source| gpu.fullscreen_pipeline(label, source, FORMAT.into());
        Ok(Self {
            gpu: gpu.clone(),
            layer: pipeline("layer", LAYER_SHADER)?,
            glow: pipeline("glow", GLOW_SHADER)?,
            sampler: gpu.linear_sampler(),
        })
    }

    pub fn empty_layer(&self) -> Result<Layer, GpuError> {
        Ok(Layer {
            layout: None,
            colours: None,
            sharp: self.texture([1, 1])?,
            glow: self.texture([1, 1])?,
            previous: self.texture([1, 1])?,
        })
    }

    fn texture(&self, size: [u32; 2]) -> Result<wgpu::TextureView, GpuError> {
        self.gpu.texture(
            "layer",
            size,
            FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        )
    }

    fn make_room(&self, view: &mut wgpu::TextureView, [width, height]: [u32; 2]) -> Result<(), GpuError> {
        let current = [view.texture().width(), view.texture().height()];
        if current[0] < width || current[1] < height {
            *view =
                self.texture([width.max(current[0]), height.max(current[1])].map(|side| side.next_multiple_of(128)))?;
        }
        Ok(())
    }

    pub fn update(&self, layer: &mut Layer, Summary { layout, blocks, rule }: Summary) -> Result<(), GpuError> {
        layer.colours = rule.table().map(|table| table.colours.clone());
        let gpu = &self.gpu;
        let blocks = match blocks {
            SummaryBlocks::Device(blocks) if Arc::ptr_eq(&blocks.gpu, gpu) => blocks.buffer,
            other => gpu.upload("blocks", bytemuck::cast_slice(&other.into_host()?), wgpu::BufferUsages::STORAGE)?,
        };
        let (width, height) = (layout.region.blocks.width, layout.region.blocks.height);
        std::mem::swap(&mut layer.sharp, &mut layer.previous);
        self.make_room(&mut layer.sharp, [width, height])?;
        // The glow has half the resolution, and a border of one texel.
        let [glow_width, glow_height] = [width, height].map(|side| side.div_ceil(2) + 2);
        self.make_room(&mut layer.glow, [glow_width, glow_height])?;

        let mut encoder = gpu.encoder("layer");
        let uniform = gpu.storage_parameters(&LayerUniform::new(layout, layer.layout.replace(layout), &rule))?;
        let resources = [(0, Buffer(&uniform)), (1, Buffer(&blocks)), (2, Texture(&layer.previous))];
        gpu.fullscreen_pass(&mut encoder, &self.layer, &resources, &layer.sharp, [0, 0, width, height]);
        let wraps = goes_round(layout).map(f32::from);
        let uniform = gpu.uniform(&GlowUniform { blocks: [width as f32, height as f32], wraps })?;
        let resources = [(0, Buffer(&uniform)), (1, Texture(&layer.sharp)), (2, Sampler(&self.sampler))];
        gpu.fullscreen_pass(&mut encoder, &self.glow, &resources, &layer.glow, [0, 0, glow_width, glow_height]);
        gpu.submit(encoder).map(drop)
    }
}

/// For each axis, whether the blocks go all the way round a torus.
pub fn goes_round(layout: SummaryLayout) -> [bool; 2] {
    let blocks = layout.region.blocks;
    let all = layout.all_blocks();
    [blocks.width == all.width(), blocks.height == all.height()].map(|is_whole| is_whole && layout.topology.wraps())
}

/// Whether the activity view has a colour for a rule's oscillators.
pub fn marks_oscillators(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Block(_)) && rule.states() == 2 && !rule.has_b0()
}

/// A bit for each 3x3 block, which is set if its middle cell is live next.
fn next_states(rule: &Rule) -> [u32; 16] {
    std::array::from_fn(|word| (0..32).map(|bit| u32::from(rule.is_live_next(32 * word + bit, 0)) << bit).sum())
}

/// In cells.
fn block_side(layout: SummaryLayout) -> f64 {
    (1u64 << layout.region.level) as f64
}

fn first_block_corner(layout: SummaryLayout) -> WorldPosition {
    WorldPosition::corner_of(layout.block_rect(0).corner())
}

/// The shader counts in *units* of `2^shift` cells, so that the plane's largest blocks still fit its 32 bits.
fn unit_shift(layout: SummaryLayout) -> u32 {
    if layout.topology.is_plane() { layout.region.level.saturating_sub(MAX_LEVEL) } else { 0 }
}

/// In units.
fn grid_size(layout: SummaryLayout) -> [u32; 2] {
    [layout.extent.width(), layout.extent.height()].map(|side| side.div_ceil(1 << unit_shift(layout)) as u32)
}

impl LayerUniform {
    fn new(layout: SummaryLayout, previous: Option<SummaryLayout>, rule: &Rule) -> Self {
        let level = layout.region.level - unit_shift(layout);
        let blocks = layout.region.blocks;
        let mut uniform =
            Self { across: blocks.width, states: if level == 0 { layout.states.into() } else { 0 }, ..Self::default() };
        if layout.region.level == 0 && layout.region.with_activity && marks_oscillators(rule) {
            uniform.blocks = [blocks.width, blocks.height];
            uniform.wraps = goes_round(layout).map(u32::from);
            uniform.next_states = next_states(rule);
        }
        for (axis, (side, first)) in grid_size(layout).into_iter().zip([blocks.x, blocks.y]).enumerate() {
            let cells_in_last = (side - 1) % (1 << level) + 1;
            uniform.last_block[axis] = ((side - 1) >> level) - first;
            uniform.last_block_gain[axis] =
                if layout.topology.wraps() { (1 << level) as f32 / cells_in_last as f32 } else { 1.0 };
        }
        if let Some(previous) = previous.filter(|previous| previous.generation <= layout.generation) {
            uniform.previous_origin =
                (first_block_corner(previous).to(first_block_corner(layout)) / block_side(previous)).as_vec2().into();
            uniform.previous_scale = (block_side(layout) / block_side(previous)) as f32;
            uniform.previous_blocks = [previous.region.blocks.width, previous.region.blocks.height];
            uniform.persistence = if previous.generation == layout.generation { 1.0 } else { PERSISTENCE };
        }
        uniform
    }
}

impl Placement {
    /// Draws nothing, since the viewport's corner is far outside the grid.
    pub const NOWHERE: (Self, [u32; 2]) = (
        Self {
            fraction: [0.0; 2],
            grid_size: [1; 2],
            first_block: [0; 2],
            blocks: [0; 2],
            grid_blocks: [1; 2],
            level: 0,
            filter_width: 1.0,
            units_per_pixel: 0.0,
            padding: [0; 3],
        },
        [1 << 30; 2],
    );

    /// Also returns the viewport's top-left unit, relative to the grid's. `draws_copies` repeats a torus.
    pub fn new(layout: SummaryLayout, camera: Camera, draws_copies: bool) -> (Self, [u32; 2]) {
        let shift = unit_shift(layout);
        let blocks = layout.region.blocks;
        let grid_blocks = layout.all_blocks();
        let unit = (1u64 << shift) as f64;
        // The filter reaches about four pixels beyond the view.
        let is_out_of_view =
            camera.visible().grown((4.0 / camera.zoom) as i64 + 1).intersection(layout.extent).is_none();
        // Until a coarser summary comes, a view that has just pulled far back may span too many units.
        let is_too_fine = camera.viewport.max_element() / camera.zoom / unit > f64::from(1 << 30);
        if !draws_copies && is_out_of_view || is_too_fine {
            return Self::NOWHERE;
        }
        let corner = camera.position_at(DVec2::ZERO);
        let corner = if draws_copies { corner.wrapped(layout.topology) } else { corner };
        let Point { x, y } = corner.cell - layout.extent.corner();
        let within_unit = DVec2::from([x, y].map(|cell| cell.rem_euclid(1 << shift) as f64));
        let placement = Self {
            fraction: ((within_unit + corner.fraction) / unit).as_vec2().into(),
            grid_size: grid_size(layout),
            first_block: [blocks.x, blocks.y],
            blocks: [blocks.width, blocks.height],
            grid_blocks: [grid_blocks.width(), grid_blocks.height()],
            level: layout.region.level - shift,
            filter_width: filter_width(1.0 / (camera.zoom * block_side(layout))) as f32,
            units_per_pixel: (1.0 / (camera.zoom * unit)) as f32,
            padding: [0; 3],
        };
        (placement, [x, y].map(|cell| (cell >> shift) as u32))
    }
}

/// Pixels that are nearly as large as blocks drift in and out of step with them, which shows as
/// moiré. A filter one and a half blocks wide blurs equally at every offset, so it is used there.
fn filter_width(blocks_per_pixel: f64) -> f64 {
    if blocks_per_pixel == 1.0 {
        return 1.0;
    }
    let widened = blocks_per_pixel + (1.5 - blocks_per_pixel) * super::smoothstep((blocks_per_pixel - 0.5) / 0.3);
    widened.max(blocks_per_pixel).min(2.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::fullscreen_source;
    use crate::render::renderer::FIELD_SHADER;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn structs_are_laid_out_as_in_the_shaders() {
        assert_wgsl_layout!(
            LAYER_SHADER,
            "Layer",
            LayerUniform {
                previous_origin,
                previous_scale,
                persistence,
                previous_blocks,
                last_block,
                last_block_gain,
                across,
                states,
                blocks,
                wraps,
                next_states
            }
        );
        assert_wgsl_layout!(GLOW_SHADER, "Glow", GlowUniform { blocks, wraps });
        assert_wgsl_layout!(
            &fullscreen_source(FIELD_SHADER),
            "Placement",
            Placement { fraction, grid_size, first_block, blocks, grid_blocks, level, filter_width, units_per_pixel }
        );
    }
}
