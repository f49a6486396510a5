//! Population, bounding box and digest. Only their totals come to the host.

use super::GpuEngine;
use super::source::BandPass;
use crate::gpu::GpuError;
use crate::gpu::Resource::{self, Buffer, Texture};
use crate::life::Area;
use crate::life::tally::{Digest, Survey};

/// `ROWS` in both shaders.
const ROWS_PER_INVOCATION: u32 = 16;

/// The twin of `Totals` in shaders/survey.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SurveyTotals {
    population: u64,
    inverted_left: u32,
    inverted_top: u32,
    right: u32,
    bottom: u32,
}

pub fn survey(engine: &mut GpuEngine) -> Result<Survey, GpuError> {
    let totals: SurveyTotals = total(engine, BandPass::Survey, engine.grid.size.area(), &[])?;
    let (x, y) = (!totals.inverted_left, !totals.inverted_top);
    let bounds = (totals.population > 0).then(|| Area { x, y, width: totals.right - x, height: totals.bottom - y });
    Ok(Survey { population: totals.population, bounds })
}

pub fn digest(engine: &mut GpuEngine, area: Area) -> Result<Digest, GpuError> {
    let top = engine.context.gpu.uniform(&[area.y, 0, 0, 0])?;
    total(engine, BandPass::Digest, area, &[(2, Buffer(&top))]).map(Digest)
}

fn total<T: bytemuck::Pod>(
    engine: &mut GpuEngine,
    pass: BandPass,
    area: Area,
    more: &[(u32, Resource<'_>)],
) -> Result<T, GpuError> {
    let GpuEngine { context, layout, cells, pacers, .. } = engine;
    let totals = context.gpu.result_buffer("totals", size_of::<T>() as u64)?;
    context.for_each_band((layout, area), (&mut pacers[pass as usize], u32::MAX), |encoder, band| {
        let resources = [&[(1, Texture(&cells.0[band.index])), (3, Buffer(&totals))], more].concat();
        let [texels, rows] = band.texels();
        context.dispatch(encoder, pass, (layout, band), &resources, [texels, rows.div_ceil(ROWS_PER_INVOCATION)])
    })?;
    Ok(context.gpu.read(&totals)?[0])
}
