//! Records the parts of a skipping pass. The list of awake tiles is gathered on the GPU and drives an
//! indirect dispatch, so the host need not know it. Only its length is read back, by `awake_counts`.

use std::sync::Arc;
use std::time::Duration;

use super::GpuContext;
use super::awake_counts::{DispatchArgs, SparseSubmission, TileChoice, TileRange};
use super::band_runner::BandRunner;
use super::config::KernelConfig;
use super::kernel::{SkipFields, SlabBindings, StepPipeline, StepUniform};
use super::layout::PassProgress;
use super::source::KernelKind;
use super::storage::{GridTextures, SlabTextures};
use crate::engine::skipping::{SKIP_SPAN, Skipping};
use crate::gpu::{CommandQueue, GpuError, MAX_UNIFORMS, Pacer, Workgroups};

/// The maximum number of workgroups, and so of tiles, in an indirect dispatch. A longer one silently does nothing.
const MAX_TILES_PER_DISPATCH: u32 = 65_535;

/// The size of one tile's entry in `wake_pass`, and in the list of awake tiles.
const TILE_ENTRY_BYTES: u64 = 4;

/// Mirrors the workgroup size in shaders/step/gather.wgsl. Each invocation checks one tile.
const GATHER_WORKGROUP_SIZE: u32 = 64;

/// An indirect dispatch of no workgroups.
const NO_TILES: DispatchArgs = DispatchArgs { tiles: 0, y: 1, z: 1 };

/// The maximum time that a submission is planned to take if every tile wakes. Even one that takes twice as long ends in
/// 100 ms.
const MAX_WORST_CASE_TIME: Duration = Duration::from_millis(50);

pub struct SparseKernel {
    queue: CommandQueue,
    config: KernelConfig,
    kernel: Arc<StepPipeline>,
    pub bindings: SlabBindings,
    gather: wgpu::ComputePipeline,
    gather_bindings: wgpu::BindGroup,
    /// The arguments of each indirect dispatch in a submission.
    dispatches: wgpu::Buffer,
    /// The number of the current skipping pass. The `wake_pass` buffer holds such numbers.
    pub pass_number: u32,
    /// The pacer counts as work only the tiles that are stepped, not those that are asleep.
    pacer: Pacer,
}

impl SparseKernel {
    pub fn config(context: &GpuContext, textures: &GridTextures) -> KernelConfig {
        KernelConfig::for_skipping(context.gpu.profile, &textures.grid.rule)
    }

    /// Whether a grid is large enough to gain from skipping, and its `wake_pass` buffer small enough to bind.
    pub fn suits(context: &GpuContext, textures: &GridTextures, skipping: Skipping) -> bool {
        let is_wanted = match skipping {
            Skipping::Never => false,
            Skipping::WhereItPays => textures.grid.size.cells() >= context.defaults.min_cells_to_skip,
            Skipping::Always => true,
        };
        is_wanted
            && !textures.grid.needs_general_path()
            && wake_pass_bytes(Self::config(context, textures), textures)
                <= context.gpu.limits.max_storage_buffer_binding_size
    }

    pub fn new(runner: &BandRunner, textures: &GridTextures, spare: &SlabTextures) -> Result<Self, GpuError> {
        use wgpu::BufferUsages as Usage;
        let context = &runner.context;
        let queue = runner.queue.clone();
        let gpu = &context.gpu;
        let config = Self::config(context, textures);
        let kernel = context.kernel(config, &textures.grid.rule, KernelKind::Sparse)?;
        let gather = context.gather()?;
        // For each tile, the number of the last pass that it was woken for.
        let wake_pass = gpu.buffer("wake pass", wake_pass_bytes(config, textures), Usage::STORAGE)?;
        let awake = gpu.buffer("awake", TILE_ENTRY_BYTES * u64::from(MAX_TILES_PER_DISPATCH), Usage::STORAGE)?;
        let usage = Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST;
        let dispatches = gpu.buffer("dispatches", (MAX_UNIFORMS * size_of::<DispatchArgs>()) as u64, usage)?;
        Ok(Self {
            bindings: kernel.bind_both_ways(&queue, &textures.cells, spare, &[&wake_pass, &awake]),
            gather_bindings: gather.bind(&queue, &[], &[&wake_pass, &awake, &dispatches]),
            gather: gather.pipeline.clone(),
            queue,
            config,
            kernel,
            dispatches,
            pass_number: 1,
            pacer: context.pacer(),
        })
    }

    /// Starts a submission. This is the only step that can run out of memory, so it comes before any pass.
    pub fn begin(&self, textures: &GridTextures) -> Result<SparseSubmission, GpuError> {
        let counts = self.queue.download(&self.dispatches, MAX_UNIFORMS)?;
        self.queue.gpu.queue.write_buffer(&self.dispatches, 0, bytemuck::cast_slice(&[NO_TILES; MAX_UNIFORMS]));
        let pacer = self.pacer.clone();
        let cell_updates_per_tile = self.config.cell_updates_per_tile(SKIP_SPAN);
        Ok(SparseSubmission {
            ranges: Vec::new(),
            counts,
            pacer,
            cell_updates_per_tile,
            cells: textures.grid.size.cells(),
        })
    }

    /// Records the next range of tiles, of which `awake_fraction` are expected to be awake. Returns how far the pass
    /// has then got, or `None` if no more tiles fit in the submission.
    pub fn record(
        &self,
        textures: &GridTextures,
        choice: TileChoice,
        progress: PassProgress,
        submission: &mut SparseSubmission,
        awake_fraction: f64,
        budget: Duration,
    ) -> Option<PassProgress> {
        let layout = &textures.layout;
        let slab = &textures.layout.slabs[progress.slab];
        let tiles_across = layout.texels().div_ceil(self.config.tile_texels());
        let tile_rows = self.config.tile_rows();
        // Tiles are numbered in reading order over the whole grid. These are the ones that touch the slab.
        let first_tile = slab.rows.start / tile_rows * tiles_across;
        let end_tile = slab.rows.end.div_ceil(tile_rows) * tiles_across;
        let slab_tiles = end_tile - first_tile;
        let available_tiles = (slab_tiles - progress.tiles).min(MAX_TILES_PER_DISPATCH);
        let stepped_fraction = match choice {
            TileChoice::CountOnly => 0.0,
            TileChoice::All => 1.0,
            TileChoice::Awake => awake_fraction,
        };
        let fitting_tiles = if choice == TileChoice::CountOnly {
            available_tiles.into()
        } else {
            self.tiles_that_fit(submission, stepped_fraction, budget)
        };
        if fitting_tiles == 0 && !submission.ranges.is_empty() {
            return None;
        }
        let tiles = fitting_tiles.clamp(1, available_tiles.into()) as u32;

        let mut uniform = StepUniform::new(layout, slab, textures.generation, SKIP_SPAN);
        uniform.skip = SkipFields {
            tiles_across,
            full_height: textures.grid.size.height(),
            top: slab.rows.start,
            first_tile: first_tile + progress.tiles,
            tiles,
            dispatch: submission.ranges.len() as u32,
            pass_number: self.pass_number,
            wakes_all: (choice == TileChoice::All).into(),
            padding: 0,
        };
        let offsets = [self.queue.uniform_offset(&uniform)];
        let gather_workgroups = Workgroups::Direct([tiles.div_ceil(GATHER_WORKGROUP_SIZE), 1]);
        self.queue.dispatch(&self.gather, &self.gather_bindings, &offsets, gather_workgroups);
        if choice != TileChoice::CountOnly {
            let offset = (submission.ranges.len() * size_of::<DispatchArgs>()) as u64;
            let listed = Workgroups::Indirect { buffer: &self.dispatches, offset };
            self.queue.dispatch(&self.kernel.pipeline, self.bindings.for_this_pass(progress.slab), &offsets, listed);
        }
        let time_if_all_awake = self.pacer.time_for(u64::from(tiles) * submission.cell_updates_per_tile);
        self.queue.add_time(time_if_all_awake.mul_f64(stepped_fraction));

        let next = progress.after(tiles, slab_tiles);
        let starts_pass = progress.is_start();
        let ends_pass = next.slab == layout.slabs.len();
        submission.ranges.push(TileRange { choice, tiles, starts_pass, ends_pass });
        Some(next)
    }

    /// Returns how many more tiles the submission can cover, if `awake_fraction` of them are stepped.
    fn tiles_that_fit(&self, submission: &SparseSubmission, awake_fraction: f64, budget: Duration) -> u64 {
        let tiles_in = |time: Duration| self.pacer.work_in(time) / submission.cell_updates_per_tile;
        let steppable_in_budget = tiles_in(budget.saturating_sub(self.queue.recorded_time()));
        let steppable_at_worst = tiles_in(MAX_WORST_CASE_TIME).saturating_sub(submission.max_stepped());
        max_tiles(steppable_in_budget, awake_fraction, steppable_at_worst)
    }
}

/// Returns how many tiles to cover so that the awake ones are expected to number `steppable_in_budget`. The result is
/// at most `steppable_at_worst`, in case every tile wakes.
fn max_tiles(steppable_in_budget: u64, awake_fraction: f64, steppable_at_worst: u64) -> u64 {
    // With no tile awake, the quotient is infinite and becomes `u64::MAX`. With no time left either, it is NaN and
    // becomes 0.
    let tiles_in_budget = (steppable_in_budget as f64 / awake_fraction) as u64;
    tiles_in_budget.min(steppable_at_worst)
}

fn wake_pass_bytes(config: KernelConfig, textures: &GridTextures) -> u64 {
    TILE_ENTRY_BYTES
        * u64::from(textures.layout.texels().div_ceil(config.tile_texels()))
        * u64::from(textures.grid.size.height().div_ceil(config.tile_rows()))
}

#[cfg(test)]
mod tests {
    use super::super::source::{gather, step_kernel};
    use super::*;
    use crate::life::Rule;
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn buffers_are_laid_out_as_in_the_shaders() {
        assert_wgsl_layout!(&gather(), "Dispatch", DispatchArgs { tiles, y, z });
        assert_eq!(wgsl_binding_size(&gather(), "dispatches"), size_of::<DispatchArgs>());
        for source in [gather(), step_kernel(KernelConfig::ALL[0], &Rule::life(), KernelKind::Sparse)] {
            assert_eq!(wgsl_binding_size(&source, "wake_pass") as u64, TILE_ENTRY_BYTES);
            assert_eq!(wgsl_binding_size(&source, "awake") as u64, TILE_ENTRY_BYTES);
        }
    }

    #[test]
    fn a_submission_grows_as_tiles_fall_asleep_but_never_past_its_worst_case() {
        let listed = [1.0, 0.5, 0.1, 0.01, 0.0].map(|fraction| max_tiles(400, fraction, 5000));
        assert_eq!(listed, [400, 800, 4000, 5000, 5000]);
        assert_eq!(max_tiles(0, 0.0, 5000), 0);
    }
}
