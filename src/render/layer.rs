//! Turns a summary, which is a downsampled part of the world, into a *layer*: textures with a texel for each *block*,
//! a square of `2^level` cells. layer.wgsl adds the fading trail, glow.wgsl blurs the result, and field.wgsl later
//! draws both on the screen.

use std::sync::Arc;

use glam::DVec2;

use super::{Camera, WorldPosition};
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::rule_table::StateColours;
use crate::life::summary::MAX_BLOCK_LEVEL;
use crate::life::{Family, Point, Rule, Topology};
use crate::world::store::{Summary, SummaryLayout};

pub const LAYER_SHADER: &str = include_str!("../../shaders/render/layer.wgsl");
pub const GLOW_SHADER: &str = include_str!("../../shaders/render/glow.wgsl");
pub const EXPOSURE_SHADER: &str = include_str!("../../shaders/render/exposure.wgsl");

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// The sides of a layer's textures are rounded up to a multiple of this, so that the textures are seldom replaced.
const TEXTURE_SIZE_STEP: u32 = 128;

/// A pixel's filter reaches about this many pixels beyond the view.
const FILTER_MARGIN_PIXELS: f64 = 4.0;

/// The maximum number of units (see `unit_shift`) that a view may span, since the shader counts them in 32 bits.
const MAX_UNITS_IN_VIEW: f64 = (1 << 30) as f64;

/// Mirrors `Layer` in layer.wgsl, which explains the fields.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LayerUniform {
    previous_origin: [f32; 2],
    previous_scale: f32,
    is_later: u32,
    previous_blocks: [u32; 2],
    last_block: [u32; 2],
    last_block_gain: [f32; 2],
    blocks_per_row: u32,
    states: u32,
    blocks: [u32; 2],
    wraps: [u32; 2],
    next_states: [u32; 16],
}

/// Mirrors `Glow` in glow.wgsl, which explains the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GlowUniform {
    blocks: [f32; 2],
    wraps: [f32; 2],
}

/// Describes where a layer lies in the view. Mirrors `Placement` in parameters.wgsl, which explains the fields.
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

/// Everything that field.wgsl needs in order to find a layer's blocks in a view.
#[derive(Clone, Copy)]
pub struct PlacedLayer {
    pub placement: Placement,
    /// The unit at the viewport's top-left corner, counted from the grid's corner. Negative values wrap round.
    pub corner_unit: [u32; 2],
}

/// The render passes that turn a summary into a `Layer`.
pub struct LayerPasses {
    gpu: Arc<Gpu>,
    layer: wgpu::RenderPipeline,
    glow: wgpu::RenderPipeline,
    exposure: wgpu::ComputePipeline,
    pub sampler: wgpu::Sampler,
}

/// The textures that hold one summary. They may be larger than the summary, so that they seldom have to be replaced.
pub struct Layer {
    /// The layout of the summary, or `None` if the layer is empty.
    pub layout: Option<SummaryLayout>,
    /// The colours of the states, if the rule is a table, which has its own colours.
    pub colours: Option<Arc<StateColours>>,
    /// The summary, with one texel for each block.
    pub sharp: wgpu::TextureView,
    /// A blurred copy of `sharp`, at half its resolution.
    pub glow: wgpu::TextureView,
    /// The two densities that exposure.wgsl has measured.
    pub densities: wgpu::Buffer,
    /// The `sharp` texture of the previous summary, from which the trail is carried over.
    previous: wgpu::TextureView,
}

impl LayerPasses {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let pipeline = |label, source| gpu.fullscreen_pipeline(label, source, FORMAT.into());
        Ok(Self {
            gpu: gpu.clone(),
            layer: pipeline("layer", LAYER_SHADER)?,
            glow: pipeline("glow", GLOW_SHADER)?,
            exposure: gpu.compute_pipeline("exposure", EXPOSURE_SHADER)?,
            sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge),
        })
    }

    pub fn empty_layer(&self) -> Result<Layer, GpuError> {
        Ok(Layer {
            layout: None,
            colours: None,
            sharp: self.texture([1, 1])?,
            glow: self.texture([1, 1])?,
            densities: self.gpu.result_buffer("densities", size_of::<[f32; 2]>() as u64)?,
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

    /// Replaces `view` with a larger, blank texture if it is narrower or lower than the given size.
    fn grow_to_fit(&self, view: &mut wgpu::TextureView, [width, height]: [u32; 2]) -> Result<(), GpuError> {
        let old_width = view.texture().width();
        let old_height = view.texture().height();
        if old_width < width || old_height < height {
            let new_width = width.max(old_width).next_multiple_of(TEXTURE_SIZE_STEP);
            let new_height = height.max(old_height).next_multiple_of(TEXTURE_SIZE_STEP);
            *view = self.texture([new_width, new_height])?;
        }
        Ok(())
    }

    /// Replaces the contents of `layer` with a new summary.
    pub fn update(&self, layer: &mut Layer, Summary { layout, blocks, rule }: Summary) -> Result<(), GpuError> {
        layer.colours = rule.table().map(|table| table.colours.clone());
        let gpu = &self.gpu;
        let blocks = blocks.into_buffer(gpu)?;
        let width = layout.region.blocks.width;
        let height = layout.region.blocks.height;
        std::mem::swap(&mut layer.sharp, &mut layer.previous);
        self.grow_to_fit(&mut layer.sharp, [width, height])?;
        // The glow has half the resolution, and a border of one texel.
        let [glow_width, glow_height] = [width, height].map(|side| side.div_ceil(2) + 2);
        self.grow_to_fit(&mut layer.glow, [glow_width, glow_height])?;

        let mut encoder = gpu.encoder("layer");
        let previous_layout = layer.layout.replace(layout);
        let uniform = gpu.storage_parameters(&LayerUniform::new(layout, previous_layout, &rule))?;
        let resources = [(0, Buffer(&uniform)), (1, Buffer(&blocks)), (2, Texture(&layer.previous))];
        gpu.fullscreen_pass(&mut encoder, &self.layer, &resources, &layer.sharp, [0, 0, width, height]);

        let wraps = wrapping_axes(layout).map(f32::from);
        let uniform = gpu.uniform(&GlowUniform { blocks: [width as f32, height as f32], wraps })?;
        let resources = [(0, Buffer(&uniform)), (1, Texture(&layer.sharp)), (2, Sampler(&self.sampler))];
        gpu.fullscreen_pass(&mut encoder, &self.glow, &resources, &layer.glow, [0, 0, glow_width, glow_height]);
        let resources = [(0, Buffer(&uniform)), (1, Texture(&layer.glow)), (2, Buffer(&layer.densities))];
        gpu.compute(&mut encoder, &self.exposure, &resources, [1, 1]);
        gpu.submit(encoder)?;
        Ok(())
    }
}

/// Returns, for x and y, whether the summary's blocks go all the way round a torus.
pub fn wrapping_axes(layout: SummaryLayout) -> [bool; 2] {
    let blocks = layout.region.blocks;
    let all = layout.all_blocks();
    let wraps = layout.topology.wraps();
    [wraps && blocks.width == all.width(), wraps && blocks.height == all.height()]
}

/// Returns whether the activity view gives this rule's oscillators a colour of their own.
pub fn marks_oscillators(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Block(_)) && rule.states() == 2 && !rule.has_b0()
}

/// Returns a table with a bit for each of the 512 neighbourhoods of 3x3 cells. The bit is set if the middle cell is
/// live in the next generation.
fn next_states(rule: &Rule) -> [u32; 16] {
    std::array::from_fn(|word| (0..32).map(|bit| u32::from(rule.is_live_next(32 * word + bit, 0)) << bit).sum())
}

/// Returns the side of a block, in cells.
pub fn block_side(layout: SummaryLayout) -> f64 {
    (1u64 << layout.region.level) as f64
}

fn first_block_corner(layout: SummaryLayout) -> WorldPosition {
    WorldPosition::corner_of(layout.block_rect(0).corner())
}

/// Returns the base-2 logarithm of the side of a *unit*, in cells. The shaders count in units so that the plane's
/// largest blocks still fit in 32 bits. A unit is one cell unless the blocks are very large.
fn unit_shift(layout: SummaryLayout) -> u32 {
    if layout.topology.is_plane() { layout.region.level.saturating_sub(MAX_BLOCK_LEVEL) } else { 0 }
}

/// Returns the width and height of the summary's whole extent, in units.
fn grid_size(layout: SummaryLayout) -> [u32; 2] {
    [layout.extent.width(), layout.extent.height()].map(|side| side.div_ceil(1 << unit_shift(layout)) as u32)
}

impl LayerUniform {
    /// Returns the parameters for a summary. `previous` is the layout of the summary that the layer held before.
    fn new(layout: SummaryLayout, previous: Option<SummaryLayout>, rule: &Rule) -> Self {
        // A block is `2^level` units a side.
        let level = layout.region.level - unit_shift(layout);
        let blocks = layout.region.blocks;
        let mut uniform = Self { blocks_per_row: blocks.width, ..Self::default() };
        if level == 0 {
            uniform.states = layout.states.into();
        }
        if layout.region.level == 0 && layout.region.with_activity && marks_oscillators(rule) {
            uniform.blocks = [blocks.width, blocks.height];
            uniform.wraps = wrapping_axes(layout).map(u32::from);
            uniform.next_states = next_states(rule);
        }

        // The grid's last block on each axis may be only partly filled. On a torus it is brightened to match the rest.
        let first_block = [blocks.x, blocks.y];
        for (axis, side) in grid_size(layout).into_iter().enumerate() {
            let cells_in_last = (side - 1) % (1 << level) + 1;
            uniform.last_block[axis] = ((side - 1) >> level) - first_block[axis];
            uniform.last_block_gain[axis] =
                if layout.topology.wraps() { (1 << level) as f32 / cells_in_last as f32 } else { 1.0 };
        }

        // The trail is carried over from the previous summary, unless the world has gone back in time.
        if let Some(previous) = previous
            && previous.generation <= layout.generation
        {
            let offset_in_cells = first_block_corner(previous).to(first_block_corner(layout));
            uniform.previous_origin = (offset_in_cells / block_side(previous)).as_vec2().into();
            uniform.previous_scale = (block_side(layout) / block_side(previous)) as f32;
            uniform.previous_blocks = [previous.region.blocks.width, previous.region.blocks.height];
            uniform.is_later = (previous.generation < layout.generation).into();
        }
        uniform
    }
}

impl PlacedLayer {
    /// A placement that draws nothing, because it puts the viewport's corner far outside the grid.
    pub const NOWHERE: Self = Self {
        placement: Placement {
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
        corner_unit: [1 << 30; 2],
    };

    /// Places a layer in the view of `camera`. The layer is repeated in every direction if `drawn_topology` wraps.
    pub fn new(layout: SummaryLayout, camera: Camera, drawn_topology: Topology) -> Self {
        let draws_copies = drawn_topology.wraps();
        let shift = unit_shift(layout);
        let blocks = layout.region.blocks;
        let grid_blocks = layout.all_blocks();
        let cells_per_unit = (1u64 << shift) as f64;
        let filtered_cells = camera.visible().grown((FILTER_MARGIN_PIXELS / camera.zoom) as i64 + 1);
        let is_out_of_view = !draws_copies && filtered_cells.intersection(layout.extent).is_none();
        // A view that has just zoomed far out may span too many units, until a coarser summary arrives.
        let is_too_fine = camera.viewport.max_element() / camera.zoom / cells_per_unit > MAX_UNITS_IN_VIEW;
        if is_out_of_view || is_too_fine {
            return Self::NOWHERE;
        }
        let mut corner = camera.position_at(DVec2::ZERO);
        if draws_copies {
            corner = corner.wrapped(layout.topology);
        }
        let Point { x, y } = corner.cell - layout.extent.corner();
        let cells_within_unit = DVec2::from([x, y].map(|cell| cell.rem_euclid(1 << shift) as f64));
        let placement = Placement {
            fraction: ((cells_within_unit + corner.fraction) / cells_per_unit).as_vec2().into(),
            grid_size: grid_size(layout),
            first_block: [blocks.x, blocks.y],
            blocks: [blocks.width, blocks.height],
            grid_blocks: [grid_blocks.width(), grid_blocks.height()],
            level: layout.region.level - shift,
            filter_width: filter_width(1.0 / (camera.zoom * block_side(layout))) as f32,
            units_per_pixel: (1.0 / (camera.zoom * cells_per_unit)) as f32,
            padding: [0; 3],
        };
        Self { placement, corner_unit: [x, y].map(|cell| (cell >> shift) as u32) }
    }
}

/// Returns the width, in blocks, of the square over which a pixel averages the layer.
///
/// That is normally the pixel's own width. But pixels that are nearly as large as blocks drift in and out of step with
/// them, which shows as moiré. A filter one and a half blocks wide blurs equally at every offset, so it is used there.
fn filter_width(blocks_per_pixel: f64) -> f64 {
    const MOIRE_FREE_WIDTH: f64 = 1.5;
    /// The filter starts to widen at this number of blocks per pixel, and has its full width `WIDENING_SPAN` later.
    const WIDENING_START: f64 = 0.5;
    const WIDENING_SPAN: f64 = 0.3;
    const MAX_WIDTH: f64 = 2.0;

    // Pixels that are exactly as large as blocks stay in step with them.
    if blocks_per_pixel == 1.0 {
        return 1.0;
    }
    let widening = super::smoothstep((blocks_per_pixel - WIDENING_START) / WIDENING_SPAN);
    let widened = blocks_per_pixel + (MOIRE_FREE_WIDTH - blocks_per_pixel) * widening;
    widened.max(blocks_per_pixel).min(MAX_WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::field::any_field_source;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn structs_are_laid_out_as_in_the_shaders() {
        assert_wgsl_layout!(
            LAYER_SHADER,
            "Layer",
            LayerUniform {
                previous_origin,
                previous_scale,
                is_later,
                previous_blocks,
                last_block,
                last_block_gain,
                blocks_per_row,
                states,
                blocks,
                wraps,
                next_states
            }
        );
        assert_wgsl_layout!(GLOW_SHADER, "Glow", GlowUniform { blocks, wraps });
        assert_wgsl_layout!(EXPOSURE_SHADER, "Glow", GlowUniform { blocks, wraps });
        assert_wgsl_layout!(
            &any_field_source(),
            "Placement",
            Placement { fraction, grid_size, first_block, blocks, grid_blocks, level, filter_width, units_per_pixel }
        );
    }
}
