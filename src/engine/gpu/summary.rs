//! Summaries, which stay on the GPU for the renderer to draw.

use std::collections::HashMap;
use std::sync::Arc;

use super::bands::Bands;
use super::kernel::{Program, StepUniform};
use super::layout::{TEXEL_BYTES, TEXEL_CELLS};
use super::source::{BandPass, Tiles};
use super::storage::{self, Band, Board};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{CommandQueue, Gpu, GpuError, Pacer, Workgroups};
use crate::life::Area;
use crate::life::summary::{ACTIVITY_SPAN, Block, FULL_SHARE, Window};

/// The most that the look ahead takes. A grid that fills the GPU leaves this much free.
const LATER_BYTES: u64 = 32 << 20;

/// `ROWS` in shaders/summary/large.wgsl. A block with more rows is shared among invocations.
const ROWS_PER_INVOCATION: u32 = 16;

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

/// The twin of `Window` in shaders/summary/window.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct WindowUniform {
    level: u32,
    first_block: u32,
    across: u32,
    later_plane_rows: u32,
}

impl Summariser {
    /// Records the passes that fill a new buffer with the window's `Block`s.
    pub fn record(&mut self, bands: &Bands, board: &Board, window: Window) -> Result<wgpu::Buffer, GpuError> {
        let (Board { grid, layout, cells, .. }, Bands { context, queue, .. }) = (board, bands);
        let (level, side, across) = (window.level, 1 << window.level, window.blocks.width);
        let blocks = queue.gpu.result_buffer("summary", window.blocks.cells() * size_of::<Block>() as u64)?;
        // Where shares are rounded, they cannot be added up. Cells are counted first, and shares follow.
        let is_rounded = side * side > FULL_SHARE;
        let sums =
            if is_rounded { queue.gpu.result_buffer("counts", 8 * window.blocks.cells())? } else { blocks.clone() };
        let kernel = window.with_activity.then(|| context.kernel(layout.shape, &grid.rule, Tiles::All)).transpose()?;

        let fitting = LATER_BYTES / (u64::from(layout.texels() * layout.planes) * TEXEL_BYTES);
        let later_rows = (fitting as u32).clamp(1, layout.slabs[0].plane_rows());
        let later = match &self.later {
            Some(later) => later,
            None => {
                self.later.insert(storage::cell_texture(&queue.gpu, [layout.texels(), later_rows * layout.planes])?)
            }
        };
        if kernel.is_some() {
            cells.refresh_ghosts(layout, queue);
        }

        let later_plane_rows = if kernel.is_some() { later_rows } else { 0 };
        let pacer = self.pacers.entry((level, window.with_activity)).or_insert_with(|| context.pacer());
        for piece in window.pieces(grid.size) {
            bands.for_each((layout, piece.cells), (pacer, later_rows), |band| {
                if let Some(kernel) = &kernel {
                    look_ahead(queue, kernel, board, band, later);
                }
                let first_block = piece.first_block as u32 + (band.area.y / side - piece.cells.y / side) * across;
                let uniform = queue.uniform(&WindowUniform { level, first_block, across, later_plane_rows });
                let resources =
                    [(1, Texture(&cells.0[band.index])), (2, uniform), (3, Buffer(&sums)), (4, Texture(later))];
                let (pass, invocations) = pass_for(band.area, side);
                bands.dispatch(pass, (layout, band), &resources, invocations);
                Ok(())
            })?;
        }
        if is_rounded {
            let uniform = queue.uniform(&WindowUniform { level, first_block: 0, across, later_plane_rows });
            bands.run(
                BandPass::Shares,
                &[(2, uniform), (3, Buffer(&sums)), (5, Buffer(&blocks))],
                [across, window.blocks.height],
            );
        }
        Ok(blocks)
    }
}

/// The pass that summarises `area` in blocks of this side, and its invocations.
fn pass_for(area: Area, side: u32) -> (BandPass, [u32; 2]) {
    let count = |start: u32, end: u32, step: u32| end.div_ceil(step) - start / step;
    if side <= ROWS_PER_INVOCATION {
        return (BandPass::SmallBlocks, [count(area.x, area.right(), side), count(area.y, area.bottom(), side)]);
    }
    // Each workgroup starts on a multiple of its own height.
    let down = 8 * count(area.y, area.bottom(), 8 * ROWS_PER_INVOCATION);
    (BandPass::LargeBlocks, [count(area.x, area.right(), side.min(TEXEL_CELLS)), down])
}

/// Steps a band into the top-left corner of `later`.
fn look_ahead(queue: &CommandQueue, kernel: &Program, board: &Board, band: Band<'_>, later: &wgpu::TextureView) {
    let (layout, shape) = (&board.layout, board.layout.shape);
    let mut uniform = StepUniform::new(layout, band.slab, board.generation, ACTIVITY_SPAN);
    uniform.origin = [band.columns().start, band.texture_top()];
    uniform.destination_origin = uniform.origin;
    uniform.destination_plane_rows = later.texture().height() / layout.planes;
    uniform.bottom = band.texture_top() + band.area.height;
    let (bindings, [texels, rows]) = (kernel.bind(queue, &[&board.cells.0[band.index], later], &[]), band.texels());
    let tiles = Workgroups::Direct([texels.div_ceil(shape.tile_texels()), rows.div_ceil(shape.tile_rows())]);
    queue.dispatch(&kernel.pipeline, &bindings, &[queue.uniform_offset(&uniform)], tiles);
}
