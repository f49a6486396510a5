//! The GPU engine: bit planes in two sets of storage textures that swap roles.
//!
//! `scheduler` queues the step kernel, on every tile (`dense`) or on those that are awake (`sparse`), or else the
//! `general` path. Every other pass works on bands of rows, through `band_runner`. All the work goes into one
//! `CommandQueue`.

mod ages;
mod awake_counts;
mod band_runner;
mod config;
mod context;
mod dense;
mod general;
mod kernel;
mod layout;
mod lookahead;
mod scheduler;
mod self_test;
mod source;
mod sparse;
mod storage;
mod summary;
#[cfg(test)]
mod tests;
mod texel;
mod totals;
mod transfer;
mod tuning;

use std::sync::Arc;
use std::time::Duration;

pub use config::KernelConfig;
pub use context::GpuContext;
pub use source::{one_word_rule, unroll};
pub use tuning::Tuned;

use super::blocks::DeviceBlocks;
use super::skipping::SkipPolicy;
use super::{AgeBlocks, EngineError, Fallback, Grid, GridEngine, Skipping, SummaryBlocks};
use crate::gpu::{GpuError, Pending, QueueTime};
use crate::life::ages::AgeSample;
use crate::life::summary::{BlockSummary, LodRegion};
use crate::life::tally::{Digest, DigestOffset, PopulationAndBounds};
use crate::life::{Area, BitGrid, Point, Soup};
use awake_counts::AwakeCounts;
use band_runner::BandRunner;
use layout::SlabLayout;
use scheduler::{Scheduler, SkipState};
use self_test::self_test;
use source::KernelKind;
use sparse::SparseKernel;
use storage::{GridTextures, SlabTextures};
use summary::Summariser;

/// If a grid's textures take at most this many bytes, a reshape does not wait for the old ones to be freed. Every
/// memory budget keeps more than this in reserve.
const MAX_BYTES_HELD_TWICE: u64 = 32 << 20;

pub struct GpuEngine {
    runner: BandRunner,
    textures: GridTextures,
    /// The scheduler owns the spare textures. It is made when first needed, and dropped to free memory for a reshape.
    scheduler: Option<Scheduler>,
    skip: SkipState,
    summariser: Summariser,
    /// Whether kernels are self-tested before use. It is false in the engine that a self-test itself runs.
    tests_kernels: bool,
    /// If this is set, the engine carries on without a kernel that fails its test where it can, and reports that here.
    fallback: Option<Arc<Fallback>>,
    /// Whether the engine steps every cell because the kernel for skipping has failed.
    lacks_sparse_kernel: bool,
}

impl GpuEngine {
    pub fn new(context: Arc<GpuContext>, grid: Grid, fallback: Option<Arc<Fallback>>) -> Result<Self, EngineError> {
        let layout = tested_layout(&context, &grid, fallback.as_deref())?;
        Ok(Self { tests_kernels: true, fallback, ..Self::untested(context, layout, grid)? })
    }

    /// Creates an engine that uses its kernels without testing them.
    fn untested(context: Arc<GpuContext>, layout: SlabLayout, grid: Grid) -> Result<Self, GpuError> {
        Ok(Self {
            textures: GridTextures { cells: SlabTextures::new(&context.gpu, &layout)?, grid, layout, generation: 0 },
            runner: BandRunner::new(context)?,
            scheduler: None,
            skip: SkipState { policy: SkipPolicy::new(), awake_counts: AwakeCounts::default(), is_allowed: false },
            summariser: Summariser::default(),
            tests_kernels: false,
            fallback: None,
            lacks_sparse_kernel: false,
        })
    }

    /// Makes the scheduler, and its sparse kernel if stepping `remaining` generations needs that.
    fn prepare(&mut self, remaining: u64) -> Result<(), EngineError> {
        let Self { runner, textures, skip, .. } = self;
        let context = &runner.context;
        let scheduler = get_or_create_scheduler(&mut self.scheduler, runner, textures)?;
        skip.is_allowed = !self.lacks_sparse_kernel && SparseKernel::suits(context, textures, skip.policy.skipping);
        let is_needed = skip.wants_to_skip(remaining) || (skip.is_allowed && context.defaults.compiles_ahead);
        if !is_needed || scheduler.sparse.is_some() {
            return Ok(());
        }
        if self.tests_kernels
            && let Err(error) = check_sparse_kernel(context, textures)
        {
            let Some(fallback) = &self.fallback else { return Err(error) };
            if !error.is_bad_shader() {
                return Err(error);
            }
            fallback.report(format!("stepping every cell, without skipping those that have settled: {error}"));
            self.lacks_sparse_kernel = true;
            skip.is_allowed = false;
            return Ok(());
        }
        scheduler.sparse = Some(SparseKernel::new(runner, textures, &scheduler.spare)?);
        Ok(())
    }

    /// Drops the half-done pass and what is known of the awake tiles, since the cells are about to change.
    fn note_edit(&mut self) {
        if let Some(scheduler) = &mut self.scheduler {
            scheduler.restart();
        }
        self.skip.policy.wake_all();
        self.skip.awake_counts.note_edit();
    }
}

/// Returns the grid's layout for a kernel that has passed its self-test. With a `fallback`, the plainest kernel is
/// tried if the usual one fails.
fn tested_layout(
    context: &Arc<GpuContext>,
    grid: &Grid,
    fallback: Option<&Fallback>,
) -> Result<SlabLayout, EngineError> {
    let usual = context.layout(grid);
    let Err(error) = check_dense_kernel(context, grid, usual.config) else { return Ok(usual) };
    let Some(fallback) = fallback else { return Err(error) };
    if !error.is_bad_shader() {
        return Err(error);
    }
    // The general path has only one kernel, so on that path this second check fails with the same error.
    let plainest = KernelConfig::plainest(context.gpu.profile, &grid.rule);
    check_dense_kernel(context, grid, plainest)?;
    fallback.report(format!("using a plainer and slower GPU kernel, because with the usual one {error}"));
    Ok(SlabLayout::new(grid, plainest, context.max_texture_side))
}

fn check_dense_kernel(context: &Arc<GpuContext>, grid: &Grid, config: KernelConfig) -> Result<(), EngineError> {
    self_test(context, grid, config, KernelKind::Dense, |small| untested_engine(context, small, config))
}

fn check_sparse_kernel(context: &Arc<GpuContext>, textures: &GridTextures) -> Result<(), EngineError> {
    let create = |small| untested_engine(context, small, textures.layout.config);
    self_test(context, &textures.grid, SparseKernel::config(context, textures), KernelKind::Sparse, create)
}

fn untested_engine(context: &Arc<GpuContext>, grid: Grid, config: KernelConfig) -> Result<GpuEngine, GpuError> {
    GpuEngine::untested(context.clone(), SlabLayout::new(&grid, config, context.max_texture_side), grid)
}

fn get_or_create_scheduler<'a>(
    slot: &'a mut Option<Scheduler>,
    runner: &BandRunner,
    textures: &GridTextures,
) -> Result<&'a mut Scheduler, GpuError> {
    match slot {
        Some(scheduler) => Ok(scheduler),
        None => Ok(slot.insert(Scheduler::new(runner, textures)?)),
    }
}

impl GridEngine for GpuEngine {
    fn grid(&self) -> &Grid {
        &self.textures.grid
    }

    fn generation(&self) -> u64 {
        self.textures.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.note_edit();
        self.textures.generation = generation;
    }

    fn set_skipping(&mut self, skipping: Skipping) {
        self.skip.policy.skipping = skipping;
    }

    fn skipped_updates(&self) -> f64 {
        self.skip.policy.skipped_updates
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let remaining = goal.saturating_sub(self.textures.generation);
        self.prepare(remaining)?;
        match &mut self.scheduler {
            Some(scheduler) if remaining > 0 => {
                Ok(scheduler.advance(&mut self.textures, &mut self.skip, goal, budget)?)
            }
            _ => self.wait_idle(),
        }
    }

    fn wait_idle(&mut self) -> Result<(), EngineError> {
        self.runner.queue.wait_idle()?;
        Ok(self.skip.awake_counts.collect_all(&mut self.skip.policy)?)
    }

    fn queue_time(&self) -> QueueTime {
        self.runner.queue.time()
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.note_edit();
        self.skip.policy.note_soup();
        Ok(transfer::fill(&self.runner, &self.textures, soup)?)
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        Ok(self.request_cells(area)?.wait()?)
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.note_edit();
        let spare = &get_or_create_scheduler(&mut self.scheduler, &self.runner, &self.textures)?.spare;
        Ok(transfer::write(&self.runner, &self.textures, spare, area, cells)?)
    }

    fn population_and_bounds(&mut self) -> Result<PopulationAndBounds, EngineError> {
        Ok(self.request_population(self.textures.grid.size.area())?.wait()?)
    }

    fn request_digest(&mut self, area: Area, offset: DigestOffset) -> Result<Pending<Digest>, EngineError> {
        Ok(totals::digest(&self.runner, &self.textures, area, offset)?)
    }

    fn summarise(&mut self, region: LodRegion) -> Result<SummaryBlocks, EngineError> {
        let buffer = self.summariser.record(&self.runner, &self.textures, region)?;
        // The commands that draw the summary are submitted after this flush, so they find the buffer filled.
        self.runner.queue.flush()?;
        Ok(SummaryBlocks::Device(DeviceBlocks { gpu: self.runner.queue.gpu.clone(), buffer }))
    }

    fn request_cells(&mut self, area: Area) -> Result<Pending<BitGrid>, EngineError> {
        Ok(transfer::read(&self.runner, &self.textures, area)?)
    }

    fn request_population(&mut self, area: Area) -> Result<Pending<PopulationAndBounds>, EngineError> {
        Ok(totals::population_and_bounds(&self.runner, &self.textures, area)?)
    }

    fn request_summary(&mut self, region: LodRegion) -> Result<Pending<Vec<BlockSummary>>, EngineError> {
        let buffer = self.summariser.record(&self.runner, &self.textures, region)?;
        Ok(self.runner.queue.download(&buffer, region.blocks.cells() as usize)?)
    }

    fn sample_ages(&mut self, sample: AgeSample, blocks: &mut AgeBlocks) -> Result<(), EngineError> {
        let gpu = self.runner.queue.gpu.clone();
        let buffer = blocks.to_buffer(&gpu)?;
        ages::sample(&self.runner, &self.textures, sample, &buffer)?;
        *blocks = AgeBlocks::Device(DeviceBlocks { gpu, buffer });
        // Whatever draws or reads the map is submitted after this flush, so it finds the sample taken.
        Ok(self.runner.queue.flush()?)
    }

    fn request_ages(&mut self, blocks: &AgeBlocks) -> Result<Pending<Arc<Vec<u32>>>, EngineError> {
        let queue = &self.runner.queue;
        match blocks {
            AgeBlocks::Device(DeviceBlocks { gpu, buffer }) if Arc::ptr_eq(gpu, &queue.gpu) => {
                let download = queue.download(buffer, buffer.size() as usize / size_of::<u32>())?;
                // A download sees the end of its submission, which the next sample must therefore not join.
                queue.flush()?;
                Ok(download.map(Arc::new))
            }
            _ => Ok(Pending::ready(blocks.to_host()?)),
        }
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        let context = self.runner.context.clone();
        let is_large = self.textures.layout.bytes() > MAX_BYTES_HELD_TWICE;
        let layout = tested_layout(&context, &grid, self.fallback.as_deref())?;
        self.note_edit();
        self.scheduler = None;
        self.summariser = Summariser::default();
        if is_large {
            self.wait_idle()?;
        }
        let textures = GridTextures {
            cells: SlabTextures::new(&context.gpu, &layout)?,
            grid,
            layout,
            generation: self.textures.generation,
        };
        transfer::move_cells(&self.runner, &self.textures, &textures, shift)?;
        if is_large {
            self.wait_idle()?;
        }
        self.textures = textures;
        // The new grid may have another rule, and so another kernel for skipping.
        self.lacks_sparse_kernel = false;
        Ok(())
    }
}
