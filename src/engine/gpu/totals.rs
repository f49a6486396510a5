//! Computes the population, the bounding box and the digest, a hash of the cells. It works on one band of rows at
//! a time, and downloads only each band's result.

use super::band_runner::{BandRunner, NO_ROW_LIMIT};
use super::source::BandPass;
use super::storage::GridTextures;
use crate::gpu::Resource::{Buffer, Texture};
use crate::gpu::{GpuError, Pending};
use crate::life::Area;
use crate::life::tally::{Digest, DigestOffset, PopulationAndBounds};

/// Mirrors `ROWS` in shaders/population.wgsl and shaders/digest.wgsl.
const ROWS_PER_INVOCATION: u32 = 16;

/// Mirrors `Totals` in shaders/population.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PopulationTotals {
    population: u64,
    /// `!left`, `!top`, `right` and `bottom`. Inverting lets `atomicMax` on a zeroed buffer find a minimum.
    edges: [u32; 4],
}

impl PopulationTotals {
    fn decode(self) -> PopulationAndBounds {
        let [inverted_left, inverted_top, right, bottom] = self.edges;
        let x = !inverted_left;
        let y = !inverted_top;
        let bounds = (self.population > 0).then(|| Area { x, y, width: right - x, height: bottom - y });
        PopulationAndBounds { population: self.population, bounds }
    }
}

/// Mirrors `DigestArea` in shaders/digest.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct DigestUniform {
    top: u32,
    words_before: u32,
    padding: [u32; 2],
}

pub fn population_and_bounds(
    runner: &BandRunner,
    textures: &GridTextures,
    area: Area,
) -> Result<Pending<PopulationAndBounds>, GpuError> {
    let merge = |totals: Vec<PopulationTotals>| {
        totals
            .into_iter()
            .map(PopulationTotals::decode)
            .fold(PopulationAndBounds::default(), PopulationAndBounds::merged)
    };
    Ok(band_totals(runner, textures, BandPass::PopulationAndBounds, area, None)?.map(merge))
}

pub fn digest(
    runner: &BandRunner,
    textures: &GridTextures,
    area: Area,
    offset: DigestOffset,
) -> Result<Pending<Digest>, GpuError> {
    let uniform = DigestUniform { top: area.y.wrapping_sub(offset.rows), words_before: offset.words, padding: [0; 2] };
    let merge = |sums: Vec<[u32; 2]>| sums.into_iter().map(Digest).fold(Digest::default(), Digest::merged);
    Ok(band_totals(runner, textures, BandPass::Digest, area, Some(uniform))?.map(merge))
}

/// Runs `pass` over each band of `area`, and requests the one `T` that it computes for each.
fn band_totals<T: bytemuck::Pod + Send>(
    runner: &BandRunner,
    textures: &GridTextures,
    pass: BandPass,
    area: Area,
    digest_uniform: Option<DigestUniform>,
) -> Result<Pending<Vec<T>>, GpuError> {
    let queue = &runner.queue;
    let mut parts = Vec::new();
    runner.for_each_band(&textures.layout, area, runner.pacer(pass), NO_ROW_LIMIT, |band| {
        let totals = queue.scratch(size_of::<T>() as u64)?;
        queue.encode(|encoder| encoder.clear_buffer(&totals, 0, None));
        let mut resources = vec![(1, Texture(&textures.cells.0[band.slab_index])), (3, Buffer(&totals))];
        if let Some(uniform) = &digest_uniform {
            resources.push((2, queue.uniform(uniform)));
        }
        let [texels_across, rows] = band.texels();
        runner.dispatch(
            pass,
            &textures.layout,
            band,
            &resources,
            [texels_across, rows.div_ceil(ROWS_PER_INVOCATION)],
        )?;
        parts.push(queue.download::<T>(&totals, 1)?);
        Ok(())
    })?;
    Ok(Pending::all(parts).map(|parts| parts.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn buffers_are_laid_out_as_in_the_shaders() {
        assert_wgsl_layout!(&BandPass::PopulationAndBounds.source(), "Totals", PopulationTotals { population, edges });
        assert_wgsl_layout!(&BandPass::Digest.source(), "DigestArea", DigestUniform { top, words_before, padding });
        assert_eq!(wgsl_binding_size(&BandPass::Digest.source(), "sums"), size_of_val(&Digest::default().0));
    }
}
