//! The passes that put cells on the grid, fetch them, and move them to another grid.

use super::band_runner::{BandRunner, NO_ROW_LIMIT, max_transfer_rows};
use super::source::BandPass;
use super::storage::{self, GridTextures, SlabTextures, TexelOrigin};
use super::texel::TEXEL_CELLS;
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{GpuError, Pending};
use crate::life::{Area, BitGrid, Point, Size, Soup};

/// Mirrors `Soup` in shaders/soup.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SoupUniform {
    key: u64,
    threshold: u32,
    symmetry_maps: u32,
    last_cell: [u32; 2],
    first_cell: [u32; 2],
}

/// Mirrors `Reshape` in shaders/reshape.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct ReshapeUniform {
    left: u32,
    texture_top: u32,
    plane_rows: u32,
    live_only: u32,
}

pub fn fill(runner: &BandRunner, textures: &GridTextures, soup: Soup) -> Result<(), GpuError> {
    let GridTextures { grid, layout, cells, .. } = textures;
    let region = soup.region_of(grid.size);
    let uniform = SoupUniform {
        key: soup.seed,
        threshold: soup.density.threshold(),
        symmetry_maps: soup.symmetry.maps(),
        last_cell: [region.whole.width() - 1, region.whole.height() - 1],
        first_cell: [region.left, region.top],
    };
    // Soups differ a thousandfold in cost, so each one gets a new pacer.
    runner.for_each_band(layout, grid.size.area(), &runner.context.pacer(), NO_ROW_LIMIT, |band| {
        let resources = [(2, runner.queue.uniform(&uniform)), (3, Texture(&cells.0[band.slab_index]))];
        runner.dispatch(BandPass::Soup, layout, band, &resources, band.texels())
    })
}

pub fn read(runner: &BandRunner, textures: &GridTextures, area: Area) -> Result<Pending<BitGrid>, GpuError> {
    let layout = &textures.layout;
    let planes = textures.layout.planes;
    let mut parts = Vec::new();
    runner.for_each_band(layout, area, runner.pacer(BandPass::Read), max_transfer_rows(layout, area), |band| {
        let bytes = BitGrid::bytes_needed(band.area.size(), planes);
        let words = runner.queue.scratch(bytes)?;
        let resources = [(1, Texture(&textures.cells.0[band.slab_index])), (3, Buffer(&words))];
        runner.dispatch(BandPass::Read, layout, band, &resources, band.texels())?;
        parts.push(runner.queue.download::<u64>(&words, bytes as usize / size_of::<u64>())?);
        Ok(())
    })?;
    Ok(Pending::all(parts).map(move |parts| {
        let mut cells = BitGrid::new(area.size(), planes);
        let mut filled = 0;
        for words in parts {
            cells.words_mut()[filled..][..words.len()].copy_from_slice(&words);
            filled += words.len();
        }
        cells
    }))
}

/// Writes `cells` to `area`. The same area of `spare` is overwritten as scratch space.
pub fn write(
    runner: &BandRunner,
    textures: &GridTextures,
    spare: &SlabTextures,
    area: Area,
    cells: &BitGrid,
) -> Result<(), GpuError> {
    let layout = &textures.layout;
    let queue = &runner.queue;
    runner.for_each_band(layout, area, runner.pacer(BandPass::Write), max_transfer_rows(layout, area), |band| {
        let [texels, rows] = band.texels();
        // The shader reads whole texels, so the band's cells are first moved to their places within those.
        let mut aligned = BitGrid::new(Size::of(texels * TEXEL_CELLS, rows), layout.planes);
        aligned.paste(cells, Point { x: (area.x % TEXEL_CELLS).into(), y: i64::from(area.y) - i64::from(band.area.y) });
        let words = queue.scratch(size_of_val(aligned.words()) as u64)?;
        queue.gpu.queue.write_buffer(&words, 0, bytemuck::cast_slice(aligned.words()));
        let current = &textures.cells.0[band.slab_index];
        let spare = &spare.0[band.slab_index];
        let resources = [(1, Texture(current)), (2, Buffer(&words)), (3, Texture(spare))];
        runner.dispatch(BandPass::Write, layout, band, &resources, [texels, rows])?;
        for plane in 0..layout.planes {
            let corner = band.texture_corner(plane);
            let from = TexelOrigin { texture: spare, corner };
            let to = TexelOrigin { texture: current, corner };
            storage::copy(queue, from, to, [texels, rows]);
        }
        Ok(())
    })
}

/// Copies the cells of `from`, moved by `shift`, into the empty grid `to`.
pub fn move_cells(runner: &BandRunner, from: &GridTextures, to: &GridTextures, shift: Point) -> Result<(), GpuError> {
    for (slab, texture) in to.layout.slabs.iter().zip(&to.cells.0) {
        let wanted = to.grid.size.area().with_rows(slab.rows.clone()).at(Point::default());
        let Some(area) = wanted.on_grid(from.grid.size.area().at(shift)) else { continue };
        runner.for_each_band(&from.layout, area, runner.pacer(BandPass::Reshape), NO_ROW_LIMIT, |band| {
            let corner = band.area.corner() + shift;
            let uniform = runner.queue.uniform(&ReshapeUniform {
                left: corner.x as u32,
                texture_top: slab.texture_row(corner.y as u32),
                plane_rows: slab.plane_rows(),
                live_only: (from.grid.rule.states() != to.grid.rule.states()).into(),
            });
            let resources = [(1, Texture(&from.cells.0[band.slab_index])), (2, uniform), (3, Texture(texture))];
            let [texels, rows] = band.texels();
            // After the shift, the band may touch one more column of texels than before.
            runner.dispatch(BandPass::Reshape, &from.layout, band, &resources, [texels + 1, rows])
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::texel::TEXEL_BYTES;
    use super::*;
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn buffers_are_laid_out_as_in_the_shaders() {
        let [soup, reshape] = [BandPass::Soup, BandPass::Reshape].map(BandPass::source);
        assert_wgsl_layout!(&soup, "Soup", SoupUniform { key, threshold, symmetry_maps, last_cell, first_cell });
        assert_wgsl_layout!(&reshape, "Reshape", ReshapeUniform { left, texture_top, plane_rows, live_only });
        assert_eq!(wgsl_binding_size(&BandPass::Read.source(), "words"), size_of::<u64>());
        assert_eq!(wgsl_binding_size(&BandPass::Write.source(), "words") as u64, TEXEL_BYTES);
    }
}
