//! Records the parts of a dense pass, which steps every tile.

use std::sync::Arc;
use std::time::Duration;

use super::bands::Bands;
use super::kernel::{Program, SlabBindings, StepUniform};
use super::layout::Progress;
use super::source::Tiles;
use super::storage::{Board, Textures};
use crate::gpu::{CommandQueue, GpuError, Pacer, Workgroups};

pub struct DenseKernel {
    queue: CommandQueue,
    kernel: Arc<Program>,
    pub bindings: SlabBindings,
    pacer: Pacer,
}

impl DenseKernel {
    pub fn new(bands: &Bands, board: &Board, spare: &Textures) -> Result<Self, GpuError> {
        let (layout, queue) = (&board.layout, bands.queue.clone());
        let kernel = bands.context.kernel(layout.shape, &board.grid.rule, Tiles::All)?;
        let bindings = kernel.bind_both_ways(&queue, [&board.cells, spare], &[]);
        let dense = Self { queue, kernel, bindings, pacer: bands.context.pacer() };

        // Drivers finish compiling, and wgpu clears a texture, only on first use. Neither is stepping.
        for (index, slab) in layout.slabs.iter().enumerate() {
            dense.queue.flush()?;
            dense.dispatch(index, StepUniform::new(layout, slab, 0, 0), [1, 1]);
        }
        Ok(dense)
    }

    /// Records the next rectangle of tiles, unless the submission has no room for it within `budget`.
    pub fn record(&self, board: &Board, generations: u32, progress: Progress, budget: Duration) -> Option<Progress> {
        let (layout, shape, slab) = (&board.layout, board.layout.shape, &board.layout.slabs[progress.slab]);
        let across = layout.texels().div_ceil(shape.tile_texels());
        let total = across * (slab.rows.len() as u32).div_ceil(shape.tile_rows());
        let (tile_work, recorded) = (shape.tile_work(generations), self.queue.recorded_time());
        let tiles_in = |time: Duration| self.pacer.allowance(time) / tile_work;
        let (left, fitting) = (total - progress.tiles, tiles_in(budget.saturating_sub(recorded)));
        // A slab cut in two leaves the chip idle twice, so only one that is too long alone is cut.
        let is_better_next_time = fitting == 0 || fitting < left.into() && u64::from(total) <= tiles_in(budget);
        if is_better_next_time && !self.queue.is_empty() {
            return None;
        }
        let (column, row) = (progress.tiles % across, progress.tiles / across);
        let count = match fitting.clamp(1, left.into()) as u32 {
            tiles if column > 0 || tiles < across => [tiles.min(across - column), 1],
            tiles => [across, tiles / across],
        };

        let mut uniform = StepUniform::new(layout, slab, board.generation, generations);
        uniform.origin = [column * shape.tile_texels(), uniform.origin[1] + row * shape.tile_rows()];
        self.dispatch(progress.slab, uniform, count);
        self.queue.add_work(&self.pacer, u64::from(count[0] * count[1]) * tile_work);
        Some(progress.after(count[0] * count[1], total))
    }

    fn dispatch(&self, slab: usize, uniform: StepUniform, tiles: [u32; 2]) {
        let (bindings, offset) = (self.bindings.for_this_pass(slab), self.queue.uniform_offset(&uniform));
        self.queue.dispatch(&self.kernel.pipeline, bindings, &[offset], Workgroups::Direct(tiles));
    }
}
