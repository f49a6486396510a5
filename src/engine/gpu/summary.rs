//! Summaries, which stay on the GPU for the renderer to draw.

use std::collections::HashMap;
use std::sync::Arc;

use super::GpuEngine;
use super::kernel::{Program, StepUniform};
use super::layout::{Layout, TEXEL_BYTES};
use super::shape::Shape;
use super::source::{BandPass, Tiles};
use super::storage::{self, Band};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{Gpu, GpuError, Pacer};
use crate::life::summary::{ACTIVITY_SPAN, Block, FULL_SHARE, Window};

/// The most that the look ahead takes. A grid that fills the GPU leaves this much free.
const LATER_BYTES: u64 = 32 << 20;

/// Mesa's software driver silently ends a shader's loops after 65,535 turns in all.
const MOST_LOADS_PER_BLOCK: u32 = 8192;

/// A list of `Block`s on the GPU.
#[derive(Clone)]
pub struct DeviceBlocks {
    pub gpu: Arc<Gpu>,
    pub buffer: wgpu::Buffer,
}

/// What summaries keep from one to the next.
#[derive(Default)]
pub struct Summariser {
    /// Holds one band as it will be some generations later.
    later: Option<wgpu::TextureView>,
    /// A cell costs very differently by level and with activity.
    pacers: HashMap<(u32, bool), Pacer>,
}

/// The twin of `Window` in shaders/summary.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct WindowUniform {
    level: u32,
    first_block: u32,
    across: u32,
    later_plane_rows: u32,
}

pub fn summarise(engine: &mut GpuEngine, window: Window) -> Result<DeviceBlocks, GpuError> {
    let GpuEngine { context, layout, cells, grid, generation, summariser, .. } = engine;
    let (gpu, level) = (&context.gpu, window.level);
    let buffer = gpu.result_buffer("summary", window.blocks.cells() * size_of::<Block>() as u64)?;
    let is_rounded = 1 << (2 * level) > FULL_SHARE;
    let counts = gpu.result_buffer("counts", 8 * if is_rounded { window.blocks.cells() } else { 1 })?;
    let kernel = window.with_activity.then(|| context.kernel(layout.shape, &grid.rule, Tiles::All)).transpose()?;

    let fitting = LATER_BYTES / (u64::from(layout.texels() * layout.planes) * TEXEL_BYTES);
    let later_rows = (fitting as u32).clamp(1, layout.slabs[0].plane_rows());
    let later = summariser
        .later
        .take()
        .map_or_else(|| storage::cell_texture(gpu, [layout.texels(), later_rows * layout.planes]), Ok)?;
    let later = summariser.later.insert(later);
    if kernel.is_some() {
        let mut encoder = gpu.encoder("ghosts");
        cells.refresh_ghosts(layout, &mut encoder);
        gpu.submit(encoder)?;
    }

    let loads_per_row = (1u32 << level).div_ceil(128) * layout.planes;
    let is_deep = gpu.adapter.is_software() && loads_per_row << level > MOST_LOADS_PER_BLOCK;
    let most_rows = if is_deep { later_rows.min(MOST_LOADS_PER_BLOCK / loads_per_row) } else { later_rows };
    let pacer = summariser.pacers.entry((level, window.with_activity)).or_insert_with(|| context.pacer());
    for piece in window.pieces(grid.size) {
        context.for_each_band((layout, piece.cells), (pacer, most_rows), |encoder, band| {
            let current = &cells.0[band.index];
            if let Some(kernel) = &kernel {
                let uniform = look_ahead(layout, band, *generation, later_rows);
                encode_step(gpu, encoder, (kernel, layout.shape), [current, later], uniform, band)?;
            }
            let first_row = band.area.y >> level;
            let uniform = gpu.uniform(&WindowUniform {
                level,
                first_block: piece.first_block as u32 + (first_row - (piece.cells.y >> level)) * window.blocks.width,
                across: window.blocks.width,
                later_plane_rows: if kernel.is_some() { later_rows } else { 0 },
            })?;
            let resources = [
                (1, Texture(current)),
                (2, Buffer(&uniform)),
                (3, Buffer(&buffer)),
                (4, Texture(later)),
                (5, Buffer(&counts)),
            ];
            let blocks = [band.area.width.div_ceil(1 << level), band.area.bottom().div_ceil(1 << level) - first_row];
            context.dispatch(encoder, BandPass::Summary, (layout, band), &resources, blocks)
        })?;
    }
    Ok(DeviceBlocks { gpu: gpu.clone(), buffer })
}

/// For stepping a band into the top-left corner of the look ahead.
fn look_ahead(layout: &Layout, band: Band<'_>, generation: u64, later_rows: u32) -> StepUniform {
    let mut uniform = StepUniform::new(layout, band.slab, generation, ACTIVITY_SPAN);
    uniform.origin = [band.columns().start, band.texture_top()];
    uniform.destination_origin = uniform.origin;
    uniform.destination_plane_rows = later_rows;
    uniform.bottom = band.texture_top() + band.area.height;
    uniform
}

fn encode_step(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    (kernel, shape): (&Program, Shape),
    textures: [&wgpu::TextureView; 2],
    uniform: StepUniform,
    band: Band<'_>,
) -> Result<(), GpuError> {
    let bindings = kernel.bind(gpu, &textures, &gpu.uniform(&uniform)?, &[]);
    let [texels, rows] = band.texels();
    let mut compute = encoder.begin_compute_pass(&Default::default());
    compute.set_pipeline(&kernel.pipeline);
    compute.set_bind_group(0, &bindings, &[0]);
    compute.dispatch_workgroups(texels.div_ceil(shape.tile_texels()), rows.div_ceil(shape.tile_rows()), 1);
    Ok(())
}
