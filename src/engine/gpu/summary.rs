//! Computes summaries, which give the fractions of occupied and of active cells in each square block. They stay on the
//! GPU for the renderer to draw.

use std::collections::HashMap;

use super::band_runner::{BandRunner, WORKGROUP_SIDE};
use super::lookahead::{GeneralLookahead, copy_band, step_band};
use super::source::{BandPass, KernelKind};
use super::storage::{self, GridTextures};
use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{GpuError, Pacer};
use crate::life::Area;
use crate::life::summary::{BlockSummary, FULL_FRACTION, LodRegion};

/// The limit on the size of `Summariser::later`. Even a grid that fills the GPU leaves this much free.
const MAX_LATER_BYTES: u64 = 32 << 20;

/// Mirrors `ROWS` in shaders/summary/large.wgsl. A block with more rows is divided among several invocations.
const ROWS_PER_INVOCATION: u32 = 16;

/// The size of a block's two counts, of occupied and of active cells.
const COUNT_BYTES: u64 = 8;

/// Records the passes of summaries, and keeps the textures and pacers that they reuse.
#[derive(Default)]
pub struct Summariser {
    /// A texture that holds one band as it will be `ACTIVITY_SPAN` generations later.
    later: Option<wgpu::TextureView>,
    general: Option<GeneralLookahead>,
    /// A pacer for each kind of summary, since their costs per cell differ widely.
    pacers: HashMap<SummaryKind, Pacer>,
}

#[derive(PartialEq, Eq, Hash)]
struct SummaryKind {
    level: u32,
    with_activity: bool,
}

/// Mirrors `Lod` in shaders/summary/lod.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LodUniform {
    level: u32,
    first_block: u32,
    across: u32,
    later_plane_rows: u32,
}

impl Summariser {
    /// Records the passes that fill a new buffer with the region's `BlockSummary`s.
    pub fn record(
        &mut self,
        runner: &BandRunner,
        textures: &GridTextures,
        region: LodRegion,
    ) -> Result<wgpu::Buffer, GpuError> {
        let GridTextures { grid, layout, cells, .. } = textures;
        let BandRunner { context, queue, .. } = runner;
        let level = region.level;
        let side = 1 << region.level;
        let across = region.blocks.width;
        let blocks = queue.gpu.result_buffer("summary", region.blocks.cells() * size_of::<BlockSummary>() as u64)?;
        // Rounded fractions cannot be added up, so for large blocks the cells are counted first and then converted.
        let is_rounded = side * side > FULL_FRACTION;
        let sums = if is_rounded {
            queue.gpu.result_buffer("counts", COUNT_BYTES * region.blocks.cells())?
        } else {
            blocks.clone()
        };
        // Activity is found by stepping the cells ahead, either on the general path or with the fast kernel.
        let uses_general_path = region.with_activity && grid.needs_general_path();
        let fast_kernel = if region.with_activity && !uses_general_path {
            Some(context.kernel(layout.config, &grid.rule, KernelKind::Dense)?)
        } else {
            None
        };
        if uses_general_path && self.general.is_none() {
            self.general = Some(GeneralLookahead::new(runner, textures)?);
        }

        let fitting_rows = MAX_LATER_BYTES / (u64::from(layout.texels() * layout.planes) * TEXEL_BYTES);
        let later_rows = (fitting_rows as u32).clamp(1, layout.slabs[0].plane_rows());
        let later = match &self.later {
            Some(later) => later,
            None => {
                self.later.insert(storage::cell_texture(&queue.gpu, [layout.texels(), later_rows * layout.planes])?)
            }
        };
        if fast_kernel.is_some() {
            cells.refresh_ghosts(layout, queue);
        }

        let later_plane_rows = if region.with_activity { later_rows } else { 0 };
        let pacer = self
            .pacers
            .entry(SummaryKind { level, with_activity: region.with_activity })
            .or_insert_with(|| context.pacer());
        for piece in region.pieces(grid.size) {
            let stepped_cells = match &mut self.general {
                Some(general) if uses_general_path => Some(general.step(textures, piece.cells)?),
                _ => None,
            };
            runner.for_each_band(layout, piece.cells, pacer, later_rows, |band| {
                if let Some(stepped_cells) = stepped_cells {
                    copy_band(queue, stepped_cells, layout.planes, band, later);
                }
                if let Some(kernel) = &fast_kernel {
                    step_band(queue, kernel, textures, band, later);
                }
                let first_block = piece.first_block as u32 + (band.area.y / side - piece.cells.y / side) * across;
                let uniform = queue.uniform(&LodUniform { level, first_block, across, later_plane_rows });
                let resources =
                    [(1, Texture(&cells.0[band.slab_index])), (2, uniform), (3, Buffer(&sums)), (4, Texture(later))];
                let (pass, invocations) = pass_for(band.area, side);
                runner.dispatch(pass, layout, band, &resources, invocations)
            })?;
        }
        if is_rounded {
            let uniform = queue.uniform(&LodUniform { level, first_block: 0, across, later_plane_rows });
            runner.dispatch_unbanded(
                BandPass::Shares,
                &[(2, uniform), (3, Buffer(&sums)), (5, Buffer(&blocks))],
                [across, region.blocks.height],
            )?;
        }
        Ok(blocks)
    }
}

/// Returns the pass that summarises `area` in blocks of this side, and its numbers of invocations across and down.
fn pass_for(area: Area, side: u32) -> (BandPass, [u32; 2]) {
    // Counts the aligned pieces of length `step` that the range from `start` to `end` touches.
    let count = |start: u32, end: u32, step: u32| end.div_ceil(step) - start / step;
    if side <= ROWS_PER_INVOCATION {
        return (BandPass::SmallBlocks, [count(area.x, area.right(), side), count(area.y, area.bottom(), side)]);
    }
    // Each workgroup starts on a multiple of its own height.
    let down = WORKGROUP_SIDE * count(area.y, area.bottom(), WORKGROUP_SIDE * ROWS_PER_INVOCATION);
    (BandPass::LargeBlocks, [count(area.x, area.right(), side.min(TEXEL_CELLS)), down])
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn buffers_are_laid_out_as_in_the_shaders() {
        let [small, large, shares] =
            [BandPass::SmallBlocks, BandPass::LargeBlocks, BandPass::Shares].map(BandPass::source);
        assert_wgsl_layout!(&small, "Lod", LodUniform { level, first_block, across, later_plane_rows });
        for (source, name) in [(&small, "blocks"), (&large, "sums"), (&shares, "blocks")] {
            assert_eq!(wgsl_binding_size(source, name), size_of::<BlockSummary>());
        }
        // `block_of` packs these into the low and the high half of a word.
        assert_eq!([offset_of!(BlockSummary, occupied), offset_of!(BlockSummary, active)], [0, 2]);
        assert_eq!(wgsl_binding_size(&shares, "counts") as u64, COUNT_BYTES);
    }
}
