//! Samples the grid for an age map, whose blocks stay on the GPU.

use super::band_runner::{BandRunner, NO_ROW_LIMIT};
use super::source::BandPass;
use super::storage::GridTextures;
use super::texel::TEXEL_CELLS;
use crate::gpu::GpuError;
use crate::gpu::Resource::{Buffer, Texture};
use crate::life::ages::AgeSample;

/// Mirrors `Ages` in shaders/ages.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct AgeUniform {
    origin: [u32; 2],
    level: u32,
    across: u32,
    first_row: u32,
    rows: u32,
    stamp: u32,
    slab_bottom: u32,
}

pub fn sample(
    runner: &BandRunner,
    textures: &GridTextures,
    sample: AgeSample,
    blocks: &wgpu::Buffer,
) -> Result<(), GpuError> {
    let GridTextures { grid, layout, cells, .. } = textures;
    let AgeSample { origin, level, .. } = sample;
    let across = sample.blocks.width();
    // This gives the first row of blocks that begins at or below a row of cells.
    let row_from = |y: u32| (u64::from(y) + origin.y.unsigned_abs()).div_ceil(1 << level) as u32;
    runner.for_each_band(layout, grid.size.area(), runner.pacer(BandPass::Ages), NO_ROW_LIMIT, |band| {
        let first_row = row_from(band.area.y);
        let rows = row_from(band.area.bottom()) - first_row;
        if rows == 0 {
            return Ok(());
        }
        let uniform = runner.queue.uniform(&AgeUniform {
            origin: [origin.x as u32, origin.y as u32],
            level,
            across,
            first_row,
            rows,
            stamp: sample.stamp.into(),
            slab_bottom: band.slab.rows.end,
        });
        let resources = [(1, Texture(&cells.0[band.slab_index])), (2, uniform), (3, Buffer(blocks))];
        let blocks_per_invocation = (TEXEL_CELLS >> level).max(1);
        runner.dispatch(BandPass::Ages, layout, band, &resources, [across.div_ceil(blocks_per_invocation), rows])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn the_uniform_is_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            &BandPass::Ages.source(),
            "Ages",
            AgeUniform { origin, level, across, first_row, rows, stamp, slab_bottom }
        );
    }
}
