//! Records the parts of a dense pass, which steps every tile.

use std::sync::Arc;
use std::time::Duration;

use super::band_runner::BandRunner;
use super::kernel::{SlabBindings, StepPipeline, StepUniform};
use super::layout::PassProgress;
use super::source::KernelKind;
use super::storage::{GridTextures, SlabTextures};
use crate::gpu::{CommandQueue, GpuError, Pacer, Workgroups};

pub struct DenseKernel {
    queue: CommandQueue,
    kernel: Arc<StepPipeline>,
    pub bindings: SlabBindings,
    pacer: Pacer,
}

impl DenseKernel {
    pub fn new(runner: &BandRunner, textures: &GridTextures, spare: &SlabTextures) -> Result<Self, GpuError> {
        let layout = &textures.layout;
        let queue = runner.queue.clone();
        let kernel = runner.context.kernel(layout.config, &textures.grid.rule, KernelKind::Dense)?;
        let bindings = kernel.bind_both_ways(&queue, &textures.cells, spare, &[]);
        let dense = Self { queue, kernel, bindings, pacer: runner.context.pacer() };

        // Drivers finish compiling, and wgpu clears a texture, only on first use. A dispatch of no
        // generations does both now, so that they are not timed as stepping.
        for (index, slab) in layout.slabs.iter().enumerate() {
            dense.queue.flush()?;
            dense.dispatch(index, StepUniform::new(layout, slab, 0, 0), [1, 1]);
        }
        Ok(dense)
    }

    /// Records the next rectangle of tiles, and returns how far the pass has then got. Returns `None` if the tiles
    /// should wait for the next submission, because this one has too little of `budget` left.
    pub fn record(
        &self,
        textures: &GridTextures,
        generations: u32,
        progress: PassProgress,
        budget: Duration,
    ) -> Option<PassProgress> {
        let layout = &textures.layout;
        let config = textures.layout.config;
        let slab = &textures.layout.slabs[progress.slab];
        let tiles_across = layout.texels().div_ceil(config.tile_texels());
        let slab_tiles = tiles_across * (slab.rows.len() as u32).div_ceil(config.tile_rows());
        let remaining_tiles = slab_tiles - progress.tiles;
        let cell_updates_per_tile = config.cell_updates_per_tile(generations);
        let tiles_in = |time: Duration| self.pacer.work_in(time) / cell_updates_per_tile;
        let fitting_tiles = tiles_in(budget.saturating_sub(self.queue.recorded_time()));
        // Each dispatch ends with part of the GPU idle, so a slab is split only if no single submission could hold it.
        let would_split_needlessly =
            fitting_tiles < remaining_tiles.into() && u64::from(slab_tiles) <= tiles_in(budget);
        if (fitting_tiles == 0 || would_split_needlessly) && !self.queue.is_empty() {
            return None;
        }

        let tiles = fitting_tiles.clamp(1, remaining_tiles.into()) as u32;
        let column = progress.tiles % tiles_across;
        let row = progress.tiles / tiles_across;
        // A dispatch is a rectangle, so it covers either a part of one row of tiles, or whole rows.
        let [across, down] = if column > 0 || tiles < tiles_across {
            [tiles.min(tiles_across - column), 1]
        } else {
            [tiles_across, tiles / tiles_across]
        };

        let mut uniform = StepUniform::new(layout, slab, textures.generation, generations);
        uniform.origin = [column * config.tile_texels(), uniform.origin[1] + row * config.tile_rows()];
        self.dispatch(progress.slab, uniform, [across, down]);
        self.queue.add_work(&self.pacer, u64::from(across * down) * cell_updates_per_tile);
        Some(progress.after(across * down, slab_tiles))
    }

    fn dispatch(&self, slab: usize, uniform: StepUniform, tiles: [u32; 2]) {
        let bindings = self.bindings.for_this_pass(slab);
        let offset = self.queue.uniform_offset(&uniform);
        self.queue.dispatch(&self.kernel.pipeline, bindings, &[offset], Workgroups::Direct(tiles));
    }
}
