//! The CPU engine: two bit grids that swap roles, stepped in tiles on all cores.
//!
//! `plan` cuts a pass into tiles, `batch` loads eight of them at once, and `pass` steps them. `kernel`
//! and `ternary` hold the inner loops for Life, and `phase` picks `program` or `lookup` for any
//! other rule of the `Block` family. `general` steps what those cannot.

#[cfg(target_arch = "x86_64")]
mod ageing;
mod awake_rows;
mod batch;
#[cfg(target_arch = "x86_64")]
mod block_table;
pub mod boards;
mod changes;
#[cfg(target_arch = "x86_64")]
mod count_table;
mod general;
mod kernel;
mod known_summary;
#[cfg(target_arch = "x86_64")]
mod lookup;
mod pass;
mod phase;
mod plan;
mod prefetch;
mod processor;
mod program;
mod stepper;
mod summaries;
#[cfg(target_arch = "x86_64")]
mod ternary;
mod tile;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::dispatch;

use super::skipping::SkipPolicy;
use super::{AgeBlocks, EngineError, Grid, GridEngine, Skipping, SummaryBlocks};
use crate::gpu::Pending;
use crate::life::ages::AgeSample;
use crate::life::summary::LodRegion;
use crate::life::tally::{Digest, DigestOffset, PopulationAndBounds};
use crate::life::{Area, BitGrid, Point, Size, Soup};
use awake_rows::AwakeRows;
use general::GeneralStepper;
use known_summary::KnownSummary;
use plan::PassPlan;
pub use processor::Cpu;
use stepper::Stepper;

/// The code that steps this engine's grid. `Grid::needs_general_path` chooses between the two.
enum CpuPath {
    Fast(Stepper),
    General(Box<GeneralStepper>),
}

impl CpuPath {
    fn new(cpu: &Arc<Cpu>, grid: &Grid) -> Self {
        if grid.needs_general_path() {
            Self::General(Box::new(GeneralStepper::new(cpu.clone(), grid)))
        } else {
            Self::Fast(Stepper::new(cpu.clone(), &grid.rule))
        }
    }

    /// Returns the fast path's stepper, and panics on the general path.
    fn fast(&self) -> &Stepper {
        let Self::Fast(stepper) = self else { unreachable!("only the fast path plans its passes") };
        stepper
    }
}

/// A pass of the fast path that has been started and not finished.
struct PartialPass {
    plan: PassPlan,
    batches_done: usize,
}

pub struct CpuEngine {
    cpu: Arc<Cpu>,
    grid: Grid,
    generation: u64,
    path: CpuPath,
    cells: BitGrid,
    /// The copy of the grid that a pass writes to. It is allocated when first needed, and freed before a reshape to
    /// save memory.
    spare: Option<BitGrid>,
    /// The fast path's unfinished pass, if there is one. The general path's stepper keeps its own.
    pass: Option<PartialPass>,
    /// The latest plan for a dense pass. It is kept because finding one is a search.
    dense_plan: Option<PassPlan>,
    skip_policy: SkipPolicy,
    awake_rows: AwakeRows,
    /// The last summary of the whole grid with its activity, for as long as only skipping passes have followed it.
    known_summary: Option<KnownSummary>,
}

impl CpuEngine {
    pub fn new(cpu: Arc<Cpu>, grid: Grid) -> Result<Self, EngineError> {
        let path = CpuPath::new(&cpu, &grid);
        let cells = allocate(&grid)?;
        let awake_rows = AwakeRows::new(&cpu, grid.size);
        let skip_policy = SkipPolicy::new();
        Ok(Self {
            cells,
            cpu,
            grid,
            generation: 0,
            path,
            spare: None,
            pass: None,
            dense_plan: None,
            skip_policy,
            awake_rows,
            known_summary: None,
        })
    }

    pub fn bytes_needed(size: Size, planes: u32) -> u64 {
        BitGrid::bytes_needed(size, planes).saturating_mul(2)
    }

    fn drop_pass(&mut self) {
        self.pass = None;
        self.known_summary = None;
        self.skip_policy.wake_all();
        if let CpuPath::General(stepper) = &mut self.path {
            stepper.drop_pass();
        }
    }

    /// Plans the next pass, of at most `remaining` generations. The skip policy decides whether it is dense.
    fn plan_pass(&mut self, remaining: u64) -> PassPlan {
        if self.skip_policy.wants_to_skip(remaining) {
            if !self.skip_policy.knows_awake_tiles() {
                self.awake_rows.wake_all();
            }
            let plan = self.awake_rows.take_plan();
            if self.skip_policy.knows_awake_tiles() {
                self.skip_policy.note_awake(plan.stepped_fraction());
            }
            // The new measurement may have shown that skipping does not pay.
            if self.skip_policy.wants_to_skip(remaining) {
                return plan;
            }
        }
        self.skip_policy.wake_all();
        let max_depth = remaining.min(plan::MAX_DEPTH.into()) as u32;
        if let Some(plan) = &self.dense_plan
            && plan.max_depth == max_depth
            && plan.area.size() == self.grid.size
        {
            return plan.clone();
        }
        let plan = PassPlan::fastest(&self.cpu, self.grid.size.area(), max_depth);
        self.dense_plan = Some(plan.clone());
        plan
    }

    /// Works on a pass of at most `remaining` generations, until it ends or the deadline comes.
    fn continue_pass(&mut self, remaining: u64, deadline: Instant, spare: &mut BitGrid) {
        if let CpuPath::General(stepper) = &mut self.path {
            if let Some(generations) = stepper.continue_pass(&self.cells, self.generation, remaining, deadline, spare) {
                std::mem::swap(&mut self.cells, spare);
                self.generation += u64::from(generations);
            }
            return;
        }
        if self.pass.as_ref().is_some_and(|pass| u64::from(pass.plan.shape.depth) > remaining) {
            self.drop_pass();
        }
        let PartialPass { plan, batches_done } = match self.pass.take() {
            Some(pass) => pass,
            None => PartialPass { plan: self.plan_pass(remaining), batches_done: 0 },
        };
        if plan.tiles() == 0 {
            self.generation += self.skip_policy.skip_whole_passes(remaining, self.grid.size.cells());
            return;
        }
        let is_skipping = plan.awake_parts.is_some();
        let awake_rows = if is_skipping { Some(&self.awake_rows) } else { None };
        let batches_done = self.path.fast().run(&self.input(), awake_rows, &plan, batches_done, Some(deadline), spare);
        if batches_done < plan.batches() {
            self.pass = Some(PartialPass { plan, batches_done });
            return;
        }
        std::mem::swap(&mut self.cells, spare);
        self.generation += u64::from(plan.shape.depth);
        if is_skipping {
            self.skip_policy.note_skipping_pass();
            self.skip_policy.note_stepped(plan.stepped_fraction(), self.grid.size.cells());
        } else {
            self.known_summary = None;
            self.skip_policy.note_dense(plan.shape.depth.into());
        }
    }

    fn input(&self) -> batch::PassInput<'_> {
        batch::PassInput { cells: &self.cells, wraps: self.grid.wraps(), generation: self.generation }
    }
}

fn allocate(grid: &Grid) -> Result<BitGrid, EngineError> {
    BitGrid::try_new(grid.size, grid.rule.planes()).ok_or(EngineError::OutOfMemory(grid.size))
}

impl GridEngine for CpuEngine {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.drop_pass();
        self.generation = generation;
    }

    fn set_skipping(&mut self, skipping: Skipping) {
        self.skip_policy.skipping = skipping;
    }

    fn skipped_updates(&self) -> f64 {
        self.skip_policy.skipped_updates
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let deadline = Instant::now() + budget;
        let mut spare = match self.spare.take() {
            Some(spare) => spare,
            None => allocate(&self.grid)?,
        };
        while self.generation < goal {
            self.continue_pass(goal - self.generation, deadline, &mut spare);
            if Instant::now() >= deadline {
                break;
            }
        }
        self.spare = Some(spare);
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.drop_pass();
        self.skip_policy.note_soup();
        let size = self.grid.size;
        let stride = self.cells.stride();
        let level = self.cpu.level;
        let row_words = stride * self.cells.planes() as usize;
        let rows_per_task = processor::CELLS_PER_TASK.div_ceil(size.width()) as usize;
        let bands = self.cells.words_mut().chunks_mut(rows_per_task * row_words).enumerate().collect();
        self.cpu.threads.map(bands, |(band, words): (usize, &mut [u64])| {
            for (y, row) in (band * rows_per_task..).zip(words.chunks_mut(row_words)) {
                let (live, dying) = row.split_at_mut(stride);
                dispatch!(level, _simd => soup.fill_row(size, y as u32, live));
                dying.fill(0);
            }
        });
        Ok(())
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        Ok(self.cells.cropped(area))
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.drop_pass();
        self.cells.paste(cells, area.corner());
        Ok(())
    }

    fn population_and_bounds(&mut self) -> Result<PopulationAndBounds, EngineError> {
        let of_band =
            |band: Area| dispatch!(self.cpu.level, _simd => PopulationAndBounds::of_rows(&self.cells, band.rows()));
        Ok(self.cpu.reduce(self.grid.size.area(), of_band, PopulationAndBounds::merged))
    }

    fn request_digest(&mut self, area: Area, offset: DigestOffset) -> Result<Pending<Digest>, EngineError> {
        let of_band =
            |band: Area| dispatch!(self.cpu.level, _simd => Digest::of_rows(&self.cells, area, band.rows(), offset));
        Ok(Pending::ready(self.cpu.reduce(area, of_band, Digest::merged)))
    }

    fn summarise(&mut self, region: LodRegion) -> Result<SummaryBlocks, EngineError> {
        let blocks = self.summarise_with_known(region);
        Ok(SummaryBlocks::Host(blocks))
    }

    fn sample_ages(&mut self, sample: AgeSample, blocks: &mut AgeBlocks) -> Result<(), EngineError> {
        let across = sample.blocks.width() as usize;
        let rows_per_task = (processor::CELLS_PER_TASK as usize).div_ceil(across << (2 * sample.level));
        Ok(blocks.change_on_host(|blocks| {
            let bands = blocks.chunks_mut(rows_per_task * across).enumerate().collect();
            self.cpu.threads.map(bands, |(band, blocks): (usize, &mut [u32])| {
                dispatch!(self.cpu.level, _simd => sample.update_rows(&self.cells, band * rows_per_task, blocks));
            });
        })?)
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        self.drop_pass();
        self.spare = None;
        let mut cells = allocate(&grid)?;
        if grid.rule.states() == self.grid.rule.states() {
            cells.paste(&self.cells, shift);
        } else {
            for band in self.grid.size.area().bands(BitGrid::rows_per_band(self.grid.size.width(), 8)) {
                cells.paste(&self.cells.cropped(band).live_only(cells.planes()), shift + band.corner());
            }
        }
        if grid.rule != self.grid.rule || grid.edges != self.grid.edges {
            self.path = CpuPath::new(&self.cpu, &grid);
        }
        self.awake_rows = AwakeRows::new(&self.cpu, grid.size);
        self.cells = cells;
        self.grid = grid;
        Ok(())
    }
}
