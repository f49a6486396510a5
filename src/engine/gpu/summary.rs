//! Summaries, which stay on the GPU for the renderer to draw.

use std::collections::HashMap;

use super::band_runner::{BAND_TIME, BandRunner};
use super::general::{GeneralKernel, GeneralStep};
use super::kernel::{StepPipeline, StepUniform};
use super::source::{BandPass, KernelKind};
use super::storage::{self, Band, GridTextures, SlabTextures};
use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{CommandQueue, GpuError, Pacer, Workgroups};
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary, FULL_SHARE, LodRegion};
use crate::life::{Area, Edges};

/// The limit on the size of `Summariser::later`. Even a grid that fills the GPU leaves this much free.
const MAX_LATER_BYTES: u64 = 32 << 20;

/// `ROWS` in shaders/summary/large.wgsl. A block with more rows is shared among invocations.
const ROWS_PER_INVOCATION: u32 = 16;

/// A block's two counts, of occupied and of active cells.
const COUNT_BYTES: u64 = 8;

/// What summaries keep from one to the next.
#[derive(Default)]
pub struct Summariser {
    /// Holds one band as it will be some generations later.
    later: Option<wgpu::TextureView>,
    general: Option<GeneralLookahead>,
    /// One for each level, with and without activity, since their costs for a cell differ widely.
    pacers: HashMap<(u32, bool), Pacer>,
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
        // Rounded shares cannot be added up, so for large blocks cells are counted first and then converted.
        let is_rounded = side * side > FULL_SHARE;
        let sums = if is_rounded {
            queue.gpu.result_buffer("counts", COUNT_BYTES * region.blocks.cells())?
        } else {
            blocks.clone()
        };
        let is_general = region.with_activity && grid.needs_general_path();
        let compile = || context.kernel(layout.config, &grid.rule, KernelKind::Dense);
        let kernel = (region.with_activity && !is_general).then(compile).transpose()?;
        if is_general && self.general.is_none() {
            self.general = Some(GeneralLookahead::new(runner, textures)?);
        }

        let fitting = MAX_LATER_BYTES / (u64::from(layout.texels() * layout.planes) * TEXEL_BYTES);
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

        let later_plane_rows = if region.with_activity { later_rows } else { 0 };
        let pacer = self.pacers.entry((level, region.with_activity)).or_insert_with(|| context.pacer());
        for piece in region.pieces(grid.size) {
            let general = self.general.as_mut().filter(|_| is_general);
            let ahead = general.map(|general| general.step(textures, piece.cells)).transpose()?;
            runner.for_each_band(layout, piece.cells, pacer, later_rows, |band| {
                for (ahead, plane) in ahead.iter().flat_map(|ahead| std::iter::repeat(ahead).zip(0..layout.planes)) {
                    let corner = [band.columns().start, band.texture_top() + plane * band.slab.plane_rows()];
                    storage::copy(
                        queue,
                        (&ahead.0[band.index], corner),
                        (later, [0, plane * later_rows]),
                        band.texels(),
                    );
                }
                if let Some(kernel) = &kernel {
                    step_ahead(queue, kernel, textures, band, later);
                }
                let first_block = piece.first_block as u32 + (band.area.y / side - piece.cells.y / side) * across;
                let uniform = queue.uniform(&LodUniform { level, first_block, across, later_plane_rows });
                let resources =
                    [(1, Texture(&cells.0[band.index])), (2, uniform), (3, Buffer(&sums)), (4, Texture(later))];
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

/// Steps ahead on the general path, which cannot do that within one band.
struct GeneralLookahead {
    kernel: GeneralKernel,
    copies: [SlabTextures; 2],
}

impl GeneralLookahead {
    fn new(runner: &BandRunner, textures: &GridTextures) -> Result<Self, GpuError> {
        let copy = || SlabTextures::new(&runner.queue.gpu, &textures.layout);
        Ok(Self { kernel: GeneralKernel::new(runner, textures)?, copies: [copy()?, copy()?] })
    }

    /// Returns textures in which `wanted` is as it will be `ACTIVITY_SPAN` generations later.
    fn step<'a>(&'a mut self, textures: &'a GridTextures, wanted: Area) -> Result<&'a SlabTextures, GpuError> {
        let grid = &textures.grid;
        let mut from = &textures.cells;
        for (done, to) in (0..ACTIVITY_SPAN).zip(self.copies.iter().cycle()) {
            let margin = (ACTIVITY_SPAN - 1 - done) * grid.rule.reach();
            let height = grid.size.height();
            let crosses_seam = grid.wraps() && (wanted.y < margin || wanted.bottom() + margin > height);
            let rows = if crosses_seam || matches!(grid.edges, Edges::Joined(_)) {
                0..height
            } else {
                wanted.y.saturating_sub(margin)..wanted.bottom() + margin
            };
            let generation = textures.generation.wrapping_add(done.into());
            self.kernel.step_rows(GeneralStep { textures, from, to, generation }, rows, BAND_TIME)?;
            from = to;
        }
        Ok(from)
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

/// Steps a band by `ACTIVITY_SPAN` generations into the top-left corner of `later`.
fn step_ahead(
    queue: &CommandQueue,
    kernel: &StepPipeline,
    textures: &GridTextures,
    band: Band<'_>,
    later: &wgpu::TextureView,
) {
    let layout = &textures.layout;
    let config = textures.layout.config;
    let mut uniform = StepUniform::new(layout, band.slab, textures.generation, ACTIVITY_SPAN);
    uniform.origin = [band.columns().start, band.texture_top()];
    uniform.destination_origin = uniform.origin;
    uniform.destination_plane_rows = later.texture().height() / layout.planes;
    uniform.bottom = band.texture_top() + band.area.height;
    let bindings = kernel.bind(queue, &[&textures.cells.0[band.index], later], &[]);
    let [texels, rows] = band.texels();
    let tiles = Workgroups::Direct([texels.div_ceil(config.tile_texels()), rows.div_ceil(config.tile_rows())]);
    queue.dispatch(&kernel.pipeline, &bindings, &[queue.uniform_offset(&uniform)], tiles);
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
