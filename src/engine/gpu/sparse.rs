//! Records the parts of a skipping pass. The list of awake tiles is gathered on the GPU and drives an
//! indirect dispatch, so the host need not know it. Only its length comes back, in a `Report`.

use std::sync::Arc;
use std::time::Duration;

use super::GpuContext;
use super::bands::Bands;
use super::kernel::{Program, SkipFields, SlabBindings, StepUniform};
use super::layout::Progress;
use super::reports::{Chunk, Draft, TileChoice};
use super::shape::Shape;
use super::source::Tiles;
use super::storage::{Board, Textures};
use crate::engine::skipping::{SPAN, Skipping};
use crate::gpu::{CommandQueue, GpuError, MOST_UNIFORMS, Pacer, Workgroups};

/// A longer indirect dispatch silently does nothing.
const LONGEST_DISPATCH: u32 = 65_535;

/// An indirect dispatch of no workgroups.
const NO_TILES: [u32; 3] = [0, 1, 1];

/// A submission is planned to take no longer if every tile wakes. At twice this it still ends in 100 ms.
const WORST_CASE: Duration = Duration::from_millis(50);

pub struct SparseKernel {
    queue: CommandQueue,
    shape: Shape,
    kernel: Arc<Program>,
    pub bindings: SlabBindings,
    gather: wgpu::ComputePipeline,
    gather_bindings: wgpu::BindGroup,
    /// The arguments of each indirect dispatch in a submission.
    dispatches: wgpu::Buffer,
    /// Counts the passes, for the alarms to name.
    pub pass_number: u32,
    /// For the tiles that are really stepped.
    pacer: Pacer,
}

impl SparseKernel {
    pub fn shape(context: &GpuContext, board: &Board) -> Shape {
        Shape::for_skipping(context.gpu.profile, &board.grid.rule)
    }

    /// Whether a grid is large enough to gain, and small enough for its alarms to be bound.
    pub fn suits(context: &GpuContext, board: &Board, skipping: Skipping) -> bool {
        let is_wanted = match skipping {
            Skipping::Never => false,
            Skipping::WhereItPays => board.grid.size.cells() >= context.defaults.least_cells_to_skip,
            Skipping::Always => true,
        };
        is_wanted
            && alarm_bytes(Self::shape(context, board), board) <= context.gpu.limits.max_storage_buffer_binding_size
    }

    pub fn new(bands: &Bands, board: &Board, spare: &Textures) -> Result<Self, GpuError> {
        use wgpu::BufferUsages as Usage;
        let (context, queue) = (&bands.context, bands.queue.clone());
        let (gpu, shape) = (&context.gpu, Self::shape(context, board));
        let (kernel, gather) = (context.kernel(shape, &board.grid.rule, Tiles::Awake)?, context.gather()?);
        // For each tile, the number of the last pass that it was woken for.
        let alarms = gpu.buffer("alarms", alarm_bytes(shape, board), Usage::STORAGE)?;
        let awake = gpu.buffer("awake", 4 * u64::from(LONGEST_DISPATCH), Usage::STORAGE)?;
        let usage = Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST;
        let dispatches = gpu.buffer("dispatches", (MOST_UNIFORMS * size_of_val(&NO_TILES)) as u64, usage)?;
        Ok(Self {
            bindings: kernel.bind_both_ways(&queue, [&board.cells, spare], &[&alarms, &awake]),
            gather_bindings: gather.bind(&queue, &[], &[&alarms, &awake, &dispatches]),
            gather: gather.pipeline.clone(),
            queue,
            shape,
            kernel,
            dispatches,
            pass_number: 1,
            pacer: context.pacer(),
        })
    }

    /// Starts a submission. This is the only step that can run out of memory, so it comes before any pass.
    pub fn begin(&self, board: &Board) -> Result<Draft, GpuError> {
        let counts = self.queue.download(&self.dispatches, MOST_UNIFORMS)?;
        self.queue.gpu.queue.write_buffer(&self.dispatches, 0, bytemuck::cast_slice(&[NO_TILES; MOST_UNIFORMS]));
        let (pacer, tile_work) = (self.pacer.clone(), self.shape.tile_work(SPAN));
        Ok(Draft { chunks: Vec::new(), counts, pacer, tile_work, cells: board.grid.size.cells() })
    }

    /// Records the next run of tiles, unless the submission has no room for it. `awake_share` of the
    /// tiles are expected to be awake.
    pub fn record(
        &self,
        board: &Board,
        (choice, progress): (TileChoice, Progress),
        draft: &mut Draft,
        awake_share: f64,
        budget: Duration,
    ) -> Option<Progress> {
        let (layout, slab) = (&board.layout, &board.layout.slabs[progress.slab]);
        let (across, rows) = (layout.texels().div_ceil(self.shape.tile_texels()), self.shape.tile_rows());
        let (first, end) = (slab.rows.start / rows * across, slab.rows.end.div_ceil(rows) * across);
        let left = (end - first - progress.tiles).min(LONGEST_DISPATCH);
        let (share, fitting) = match choice {
            TileChoice::CountOnly => (0.0, left.into()),
            TileChoice::All => (1.0, self.tiles_that_fit(draft, 1.0, budget)),
            TileChoice::Awake => (awake_share, self.tiles_that_fit(draft, awake_share, budget)),
        };
        if fitting == 0 && !draft.chunks.is_empty() {
            return None;
        }
        let tiles = fitting.clamp(1, left.into()) as u32;

        let mut uniform = StepUniform::new(layout, slab, board.generation, SPAN);
        uniform.skip = SkipFields {
            tiles_across: across,
            full_height: board.grid.size.height(),
            top: slab.rows.start,
            first_tile: first + progress.tiles,
            tiles,
            dispatch: draft.chunks.len() as u32,
            pass_number: self.pass_number,
            wakes_all: (choice == TileChoice::All).into(),
            padding: 0,
        };
        let offsets = [self.queue.uniform_offset(&uniform)];
        self.queue.dispatch(&self.gather, &self.gather_bindings, &offsets, Workgroups::Direct([tiles.div_ceil(64), 1]));
        if choice != TileChoice::CountOnly {
            let listed = Workgroups::Indirect(&self.dispatches, (draft.chunks.len() * size_of_val(&NO_TILES)) as u64);
            self.queue.dispatch(&self.kernel.pipeline, self.bindings.for_this_pass(progress.slab), &offsets, listed);
        }
        self.queue.add_time(self.pacer.time_for(u64::from(tiles) * draft.tile_work).mul_f64(share));

        let next = progress.after(tiles, end - first);
        let (starts_pass, ends_pass) = (progress.is_start(), next.slab == layout.slabs.len());
        draft.chunks.push(Chunk { choice, tiles, starts_pass, ends_pass });
        Some(next)
    }

    fn tiles_that_fit(&self, draft: &Draft, awake_share: f64, budget: Duration) -> u64 {
        let tiles_in = |time: Duration| self.pacer.allowance(time) / draft.tile_work;
        let as_expected = tiles_in(budget.saturating_sub(self.queue.recorded_time()));
        most_tiles(as_expected, awake_share, tiles_in(WORST_CASE).saturating_sub(draft.most_stepped()))
    }
}

/// How many tiles to list, if there is time to step `as_expected` of them, and at worst `at_worst`.
fn most_tiles(as_expected: u64, awake_share: f64, at_worst: u64) -> u64 {
    // With no tile awake, this is infinite unless there is no time at all.
    ((as_expected as f64 / awake_share) as u64).min(at_worst)
}

fn alarm_bytes(shape: Shape, board: &Board) -> u64 {
    4 * u64::from(board.layout.texels().div_ceil(shape.tile_texels()))
        * u64::from(board.grid.size.height().div_ceil(shape.tile_rows()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_submission_grows_as_tiles_fall_asleep_but_never_past_its_worst_case() {
        let listed = [1.0, 0.5, 0.1, 0.01, 0.0].map(|share| most_tiles(400, share, 5000));
        assert_eq!(listed, [400, 800, 4000, 5000, 5000]);
        assert_eq!(most_tiles(0, 0.0, 5000), 0);
    }
}
