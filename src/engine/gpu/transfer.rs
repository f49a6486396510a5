//! The passes that put cells on the grid, fetch them, and move them to another grid.

use super::context::transfer_rows;
use super::layout::TEXEL_CELLS;
use super::source::BandPass;
use super::{GpuEngine, storage};
use crate::gpu::GpuError;
use crate::gpu::Resource::{Buffer, Texture};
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

pub fn fill(engine: &mut GpuEngine, soup: Soup) -> Result<(), GpuError> {
    let GpuEngine { context, layout, cells, grid, .. } = engine;
    let uniform = context.gpu.uniform(&SoupUniform {
        key: soup.seed,
        threshold: soup.density.threshold(),
        symmetry_maps: soup.symmetry.maps(),
        last_cell: [grid.size.width() - 1, grid.size.height() - 1],
        padding: [0; 2],
    })?;
    // Soups differ a thousandfold in cost, so each is timed afresh.
    context.for_each_band((layout, grid.size.area()), (&mut context.pacer(), u32::MAX), |encoder, band| {
        let resources = [(2, Buffer(&uniform)), (3, Texture(&cells.0[band.index]))];
        context.dispatch(encoder, BandPass::Soup, (layout, band), &resources, band.texels())
    })
}

pub fn read(engine: &mut GpuEngine, area: Area) -> Result<BitGrid, GpuError> {
    let GpuEngine { context, layout, cells, pacers, .. } = engine;
    let mut result = BitGrid::new(area.size(), layout.planes);
    let mut filled = 0;
    for part in area.bands(transfer_rows(layout, area)) {
        let mut buffers = Vec::new();
        context.for_each_band((layout, part), (&mut pacers[BandPass::Read as usize], u32::MAX), |encoder, band| {
            let words = context.gpu.result_buffer("read", BitGrid::bytes_needed(band.area.size(), layout.planes))?;
            let resources = [(1, Texture(&cells.0[band.index])), (3, Buffer(&words))];
            context.dispatch(encoder, BandPass::Read, (layout, band), &resources, band.texels())?;
            buffers.push(words);
            Ok(())
        })?;
        for buffer in buffers {
            let words: Vec<u64> = context.gpu.read(&buffer)?;
            result.words_mut()[filled..][..words.len()].copy_from_slice(&words);
            filled += words.len();
        }
    }
    Ok(result)
}

pub fn write(engine: &mut GpuEngine, area: Area, laid: &BitGrid) -> Result<(), GpuError> {
    let stepper = engine.take_stepper()?;
    let GpuEngine { context, layout, cells, pacers, stepper: slot, .. } = engine;
    let spare = &slot.insert(stepper).spare;
    let pace = (&mut pacers[BandPass::Write as usize], transfer_rows(layout, area));
    context.for_each_band((layout, area), pace, |encoder, band| {
        let [texels, rows] = band.texels();
        let mut aligned = BitGrid::new(Size::of(texels * TEXEL_CELLS, rows), layout.planes);
        aligned.paste(laid, Point { x: (area.x % TEXEL_CELLS).into(), y: i64::from(area.y) - i64::from(band.area.y) });
        let words = context.gpu.upload("write", bytemuck::cast_slice(aligned.words()), wgpu::BufferUsages::STORAGE)?;
        let (current, spare) = (&cells.0[band.index], &spare.0[band.index]);
        let resources = [(1, Texture(current)), (2, Buffer(&words)), (3, Texture(spare))];
        context.dispatch(encoder, BandPass::Write, (layout, band), &resources, [texels, rows])?;
        for plane in 0..layout.planes {
            let corner = [band.columns().start, band.texture_top() + plane * band.slab.plane_rows()];
            storage::copy(encoder, (spare, corner), (current, corner), [texels, rows]);
        }
        Ok(())
    })
}

/// Copies the cells of `from`, moved by `shift`, into the empty grid `to`.
pub fn move_cells(from: &GpuEngine, to: &mut GpuEngine, shift: Point) -> Result<(), GpuError> {
    let (context, pacer) = (&from.context, &mut to.pacers[BandPass::Reshape as usize]);
    for (slab, texture) in to.layout.slabs.iter().zip(&to.cells.0) {
        let wanted = to.grid.size.area().with_rows(slab.rows.clone()).at(Point::default());
        let Some(area) = wanted.on_grid(from.grid.size.area().at(shift)) else { continue };
        context.for_each_band((&from.layout, area), (pacer, u32::MAX), |encoder, band| {
            let corner = band.area.corner() + shift;
            let uniform = context.gpu.uniform(&TargetUniform {
                left: corner.x as u32,
                texture_top: slab.texture_row(corner.y as u32),
                plane_rows: slab.plane_rows(),
                live_only: (from.grid.rule.states() != to.grid.rule.states()).into(),
            })?;
            let resources = [(1, Texture(&from.cells.0[band.index])), (2, Buffer(&uniform)), (3, Texture(texture))];
            let [texels, rows] = band.texels();
            context.dispatch(encoder, BandPass::Reshape, (&from.layout, band), &resources, [texels + 1, rows])
        })?;
    }
    Ok(())
}
