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
        let bindings = kernel.bind_both_ways(&queue, [&textures.cells, spare], &[]);
        let dense = Self { queue, kernel, bindings, pacer: runner.context.pacer() };

        // Drivers finish compiling, and wgpu clears a texture, only on first use. A dispatch of no
        // generations does both now, so that they are not timed as stepping.
        for (index, slab) in layout.slabs.iter().enumerate() {
            dense.queue.flush()?;
            dense.dispatch(index, StepUniform::new(layout, slab, 0, 0), [1, 1]);
        }
        Ok(dense)
    }

    /// Records the next rectangle of tiles. Returns `None` if the submission has no room for it within `budget`.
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
        let across = layout.texels().div_ceil(config.tile_texels());
        let total = across * (slab.rows.len() as u32).div_ceil(config.tile_rows());
        let cell_updates_per_tile = config.cell_updates_per_tile(generations);
        let recorded = self.queue.recorded_time();
        let tiles_in = |time: Duration| self.pacer.work_in(time) / cell_updates_per_tile;
        let left = total - progress.tiles;
        let fitting = tiles_in(budget.saturating_sub(recorded));
        // Each dispatch ends with part of the GPU idle, so a slab is split only if no single submission could hold it.
        let should_defer = fitting == 0 || fitting < left.into() && u64::from(total) <= tiles_in(budget);
        if should_defer && !self.queue.is_empty() {
            return None;
        }
        let (column, row) = (progress.tiles % across, progress.tiles / across);
        let count = match fitting.clamp(1, left.into()) as u32 {
            tiles if column > 0 || tiles < across => [tiles.min(across - column), 1],
            tiles => [across, tiles / across],
        };

        let mut uniform = StepUniform::new(layout, slab, textures.generation, generations);
        uniform.origin = [column * config.tile_texels(), uniform.origin[1] + row * config.tile_rows()];
        self.dispatch(progress.slab, uniform, count);
        self.queue.add_work(&self.pacer, u64::from(count[0] * count[1]) * cell_updates_per_tile);
        Some(progress.after(count[0] * count[1], total))
    }

    fn dispatch(&self, slab: usize, uniform: StepUniform, tiles: [u32; 2]) {
        let bindings = self.bindings.for_this_pass(slab);
        let offset = self.queue.uniform_offset(&uniform);
        self.queue.dispatch(&self.kernel.pipeline, bindings, &[offset], Workgroups::Direct(tiles));
    }
}
