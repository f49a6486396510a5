//! The passes that put cells on the grid, fetch them, and move them to another grid.

use super::bands::{Bands, transfer_rows};
use super::layout::TEXEL_CELLS;
use super::source::BandPass;
use super::storage::{self, Board, Textures};
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{GpuError, Pending};
use crate::life::{Area, BitGrid, Point, Size, Soup};

/// The twin of `Soup` in shaders/soup.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SoupUniform {
    key: u64,
    threshold: u32,
    symmetry_maps: u32,
    last_cell: [u32; 2],
    padding: [u32; 2],
}

/// The twin of `Target` in shaders/reshape.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct TargetUniform {
    left: u32,
    texture_top: u32,
    plane_rows: u32,
    live_only: u32,
}

pub fn fill(bands: &Bands, board: &Board, soup: Soup) -> Result<(), GpuError> {
    let Board { grid, layout, cells, .. } = board;
    let uniform = SoupUniform {
        key: soup.seed,
        threshold: soup.density.threshold(),
        symmetry_maps: soup.symmetry.maps(),
        last_cell: [grid.size.width() - 1, grid.size.height() - 1],
        padding: [0; 2],
    };
    // Soups differ a thousandfold in cost, so each is timed afresh.
    bands.for_each((layout, grid.size.area()), (&bands.context.pacer(), u32::MAX), |band| {
        let resources = [(2, bands.queue.uniform(&uniform)), (3, Texture(&cells.0[band.index]))];
        bands.dispatch(BandPass::Soup, (layout, band), &resources, band.texels());
        Ok(())
    })
}

pub fn read(bands: &Bands, board: &Board, area: Area) -> Result<Pending<BitGrid>, GpuError> {
    let (layout, planes, mut parts) = (&board.layout, board.layout.planes, Vec::new());
    bands.for_each((layout, area), (bands.pacer(BandPass::Read), transfer_rows(layout, area)), |band| {
        let bytes = BitGrid::bytes_needed(band.area.size(), planes);
        let words = bands.queue.scratch(bytes)?;
        let resources = [(1, Texture(&board.cells.0[band.index])), (3, Buffer(&words))];
        bands.dispatch(BandPass::Read, (layout, band), &resources, band.texels());
        parts.push(bands.queue.download::<u64>(&words, bytes as usize / 8)?);
        Ok(())
    })?;
    Ok(Pending::all(parts).map(move |parts| {
        let (mut cells, mut filled) = (BitGrid::new(area.size(), planes), 0);
        for words in parts {
            cells.words_mut()[filled..][..words.len()].copy_from_slice(&words);
            filled += words.len();
        }
        cells
    }))
}

/// It overwrites the same area of `spare`.
pub fn write(bands: &Bands, board: &Board, spare: &Textures, area: Area, laid: &BitGrid) -> Result<(), GpuError> {
    let (layout, queue) = (&board.layout, &bands.queue);
    bands.for_each((layout, area), (bands.pacer(BandPass::Write), transfer_rows(layout, area)), |band| {
        let [texels, rows] = band.texels();
        let mut aligned = BitGrid::new(Size::of(texels * TEXEL_CELLS, rows), layout.planes);
        aligned.paste(laid, Point { x: (area.x % TEXEL_CELLS).into(), y: i64::from(area.y) - i64::from(band.area.y) });
        let words = queue.scratch(size_of_val(aligned.words()) as u64)?;
        queue.gpu.queue.write_buffer(&words, 0, bytemuck::cast_slice(aligned.words()));
        let (current, spare) = (&board.cells.0[band.index], &spare.0[band.index]);
        let resources = [(1, Texture(current)), (2, Buffer(&words)), (3, Texture(spare))];
        bands.dispatch(BandPass::Write, (layout, band), &resources, [texels, rows]);
        for plane in 0..layout.planes {
            let corner = [band.columns().start, band.texture_top() + plane * band.slab.plane_rows()];
            storage::copy(queue, (spare, corner), (current, corner), [texels, rows]);
        }
        Ok(())
    })
}

/// Copies the cells of `from`, moved by `shift`, into the empty grid `to`.
pub fn move_cells(bands: &Bands, from: &Board, to: &Board, shift: Point) -> Result<(), GpuError> {
    for (slab, texture) in to.layout.slabs.iter().zip(&to.cells.0) {
        let wanted = to.grid.size.area().with_rows(slab.rows.clone()).at(Point::default());
        let Some(area) = wanted.on_grid(from.grid.size.area().at(shift)) else { continue };
        bands.for_each((&from.layout, area), (bands.pacer(BandPass::Reshape), u32::MAX), |band| {
            let corner = band.area.corner() + shift;
            let uniform = bands.queue.uniform(&TargetUniform {
                left: corner.x as u32,
                texture_top: slab.texture_row(corner.y as u32),
                plane_rows: slab.plane_rows(),
                live_only: (from.grid.rule.states() != to.grid.rule.states()).into(),
            });
            let resources = [(1, Texture(&from.cells.0[band.index])), (2, uniform), (3, Texture(texture))];
            let [texels, rows] = band.texels();
            bands.dispatch(BandPass::Reshape, (&from.layout, band), &resources, [texels + 1, rows]);
            Ok(())
        })?;
    }
    Ok(())
}
