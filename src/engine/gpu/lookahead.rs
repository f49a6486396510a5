//! Steps copies of the cells `ACTIVITY_SPAN` generations ahead, so that a summary can tell which cells are active.
//!
//! The result for one band goes to the top-left corner of a texture called `later`, in which the planes are stacked at
//! equal distances.

use super::band_runner::{BAND_TIME, BandRunner};
use super::general::{GeneralKernel, GeneralStep};
use super::kernel::{StepPipeline, StepUniform};
use super::storage::{self, Band, GridTextures, SlabTextures, TexelOrigin};
use crate::gpu::{CommandQueue, GpuError, Workgroups};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, Edges};

/// Steps ahead on the general path. That path cannot step several generations within one band, so it needs copies of
/// the whole grid.
pub struct GeneralLookahead {
    kernel: GeneralKernel,
    /// The two sets of textures that the generations alternate between.
    copies: [SlabTextures; 2],
}

impl GeneralLookahead {
    pub fn new(runner: &BandRunner, textures: &GridTextures) -> Result<Self, GpuError> {
        let copy = || SlabTextures::new(&runner.queue.gpu, &textures.layout);
        Ok(Self { kernel: GeneralKernel::new(runner, textures)?, copies: [copy()?, copy()?] })
    }

    /// Returns textures in which `wanted` is as it will be `ACTIVITY_SPAN` generations later.
    pub fn step<'a>(&'a mut self, textures: &'a GridTextures, wanted: Area) -> Result<&'a SlabTextures, GpuError> {
        let grid = &textures.grid;
        let mut from = &textures.cells;
        for (done, to) in (0..ACTIVITY_SPAN).zip(self.copies.iter().cycle()) {
            // The generations that are still to come depend on this many rows above and below `wanted`.
            let margin = (ACTIVITY_SPAN - 1 - done) * grid.rule.range();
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

/// Copies a band of the textures that `GeneralLookahead::step` returned into the top-left corner of `later`.
pub fn copy_band(queue: &CommandQueue, stepped: &SlabTextures, planes: u32, band: Band<'_>, later: &wgpu::TextureView) {
    let later_plane_rows = later.texture().height() / planes;
    for plane in 0..planes {
        let from = TexelOrigin { texture: &stepped.0[band.slab_index], corner: band.texture_corner(plane) };
        let to = TexelOrigin { texture: later, corner: [0, plane * later_plane_rows] };
        storage::copy(queue, from, to, band.texels());
    }
}

/// Steps a band by `ACTIVITY_SPAN` generations with a fast kernel, into the top-left corner of `later`.
pub fn step_band(
    queue: &CommandQueue,
    kernel: &StepPipeline,
    textures: &GridTextures,
    band: Band<'_>,
    later: &wgpu::TextureView,
) {
    let layout = &textures.layout;
    let config = textures.layout.config;
    let mut uniform = StepUniform::new(layout, band.slab, textures.generation, ACTIVITY_SPAN);
    uniform.origin = band.texture_corner(0);
    uniform.destination_origin = uniform.origin;
    uniform.destination_plane_rows = later.texture().height() / layout.planes;
    uniform.bottom = band.texture_top() + band.area.height;
    let bindings = kernel.bind(queue, &[&textures.cells.0[band.slab_index], later], &[]);
    let [texels, rows] = band.texels();
    let tiles = Workgroups::Direct([texels.div_ceil(config.tile_texels()), rows.div_ceil(config.tile_rows())]);
    queue.dispatch(&kernel.pipeline, &bindings, &[queue.uniform_offset(&uniform)], tiles);
}
