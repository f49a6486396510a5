//! Population, bounding box and digest. Only their totals come to the host.

use super::bands::Bands;
use super::source::BandPass;
use super::storage::Board;
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{GpuError, Pending};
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

impl SurveyTotals {
    fn survey(self) -> Survey {
        let (x, y) = (!self.inverted_left, !self.inverted_top);
        let bounds = (self.population > 0).then(|| Area { x, y, width: self.right - x, height: self.bottom - y });
        Survey { population: self.population, bounds }
    }
}

pub fn survey(bands: &Bands, board: &Board, area: Area) -> Result<Pending<Survey>, GpuError> {
    let merge = |totals: Vec<SurveyTotals>| {
        totals.into_iter().map(SurveyTotals::survey).fold(Survey::default(), Survey::merged)
    };
    Ok(band_totals(bands, board, BandPass::Survey, area)?.map(merge))
}

pub fn digest(bands: &Bands, board: &Board, area: Area) -> Result<Pending<Digest>, GpuError> {
    let merge = |sums: Vec<[u32; 2]>| sums.into_iter().map(Digest).fold(Digest::default(), Digest::merged);
    Ok(band_totals(bands, board, BandPass::Digest, area)?.map(merge))
}

fn band_totals<T: bytemuck::Pod + Send>(
    bands: &Bands,
    board: &Board,
    pass: BandPass,
    area: Area,
) -> Result<Pending<Vec<T>>, GpuError> {
    let (queue, mut parts) = (&bands.queue, Vec::new());
    bands.for_each((&board.layout, area), (bands.pacer(pass), u32::MAX), |band| {
        let totals = queue.scratch(size_of::<T>() as u64)?;
        queue.encode(|encoder| encoder.clear_buffer(&totals, 0, None));
        let mut resources = vec![(1, Texture(&board.cells.0[band.index])), (3, Buffer(&totals))];
        if pass == BandPass::Digest {
            resources.push((2, queue.uniform(&[area.y, 0, 0, 0])));
        }
        let [texels, rows] = band.texels();
        bands.dispatch(pass, (&board.layout, band), &resources, [texels, rows.div_ceil(ROWS_PER_INVOCATION)]);
        parts.push(queue.download::<T>(&totals, 1)?);
        Ok(())
    })?;
    Ok(Pending::all(parts).map(|parts| parts.concat()))
}
