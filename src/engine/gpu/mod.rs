//! The GPU engine: bit planes in two sets of storage textures that swap roles.
//!
//! `scheduler` queues the step kernel, on every tile (`dense`) or on those that are awake (`sparse`).
//! Every other pass works on bands of rows, through `bands`. All of it goes into one `CommandQueue`.

mod bands;
mod context;
mod dense;
mod kernel;
mod layout;
mod reports;
mod scheduler;
mod self_test;
mod shape;
mod source;
mod sparse;
mod storage;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod transfer;
mod tuning;

use std::sync::Arc;
use std::time::Duration;

pub use context::GpuContext;
pub use shape::Shape;
pub use summary::DeviceBlocks;
pub use tuning::Tuned;

use super::skipping::Skipper;
use super::{Blocks, Engine, EngineError, Grid, Skipping};
use crate::gpu::{GpuError, Pending, QueueTime};
use crate::life::summary::{Block, Window};
use crate::life::tally::{Digest, Survey};
use crate::life::{Area, BitGrid, Point, Soup};
use bands::Bands;
use layout::Layout;
use reports::Reports;
use scheduler::{Scheduler, SkipState};
use self_test::self_test;
use source::Tiles;
use sparse::SparseKernel;
use storage::{Board, Textures};
use summary::Summariser;

/// A reshape of a smaller grid does not wait for its old textures to be freed. Every memory budget
/// leaves more than this aside.
const BYTES_HELD_TWICE: u64 = 32 << 20;

pub struct GpuEngine {
    bands: Bands,
    board: Board,
    /// It holds the spare textures. It is made when first needed, and dropped to make room for a reshape.
    scheduler: Option<Scheduler>,
    skip: SkipState,
    summariser: Summariser,
    /// False in the engine that a self-test runs.
    tests_kernels: bool,
}

impl GpuEngine {
    pub fn new(context: Arc<GpuContext>, grid: Grid) -> Result<Self, EngineError> {
        let engine = Self::untested(context.clone(), context.layout(&grid), grid)?;
        self_test(&context, &engine.board, engine.board.layout.shape, Tiles::All)?;
        Ok(Self { tests_kernels: true, ..engine })
    }

    fn untested(context: Arc<GpuContext>, layout: Layout, grid: Grid) -> Result<Self, GpuError> {
        Ok(Self {
            board: Board { cells: Textures::new(&context.gpu, &layout)?, grid, layout, generation: 0 },
            bands: Bands::new(context)?,
            scheduler: None,
            skip: SkipState { skipper: Skipper::new(), reports: Reports::default(), is_allowed: false },
            summariser: Summariser::default(),
            tests_kernels: false,
        })
    }

    /// Makes the scheduler, and its skipping kernel if that is needed with so many generations to go.
    fn prepare(&mut self, remaining: u64) -> Result<(), EngineError> {
        let Self { bands, board, skip, .. } = self;
        let (context, scheduler) = (&bands.context, scheduler_in(&mut self.scheduler, bands, board)?);
        skip.is_allowed = SparseKernel::suits(context, board, skip.skipper.skipping);
        let is_needed = skip.wants_to_skip(remaining) || skip.is_allowed && context.defaults.compiles_ahead;
        if is_needed && scheduler.sparse.is_none() {
            if self.tests_kernels {
                self_test(context, board, SparseKernel::shape(context, board), Tiles::Awake)?;
            }
            scheduler.sparse = Some(SparseKernel::new(bands, board, &scheduler.spare)?);
        }
        Ok(())
    }

    /// Forgets all that depended on the cells staying as they are.
    fn note_edit(&mut self) {
        self.scheduler.iter_mut().for_each(Scheduler::restart);
        self.skip.skipper.wake_all();
        self.skip.reports.note_edit();
    }
}

fn scheduler_in<'a>(
    slot: &'a mut Option<Scheduler>,
    bands: &Bands,
    board: &Board,
) -> Result<&'a mut Scheduler, GpuError> {
    match slot {
        Some(scheduler) => Ok(scheduler),
        None => Ok(slot.insert(Scheduler::new(bands, board)?)),
    }
}

impl Engine for GpuEngine {
    fn grid(&self) -> &Grid {
        &self.board.grid
    }

    fn generation(&self) -> u64 {
        self.board.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.note_edit();
        self.board.generation = generation;
    }

    fn set_skipping(&mut self, skipping: Skipping) {
        self.skip.skipper.skipping = skipping;
    }

    fn skipped_updates(&self) -> f64 {
        self.skip.skipper.skipped_updates
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let remaining = goal.saturating_sub(self.board.generation);
        self.prepare(remaining)?;
        match &mut self.scheduler {
            Some(scheduler) if remaining > 0 => Ok(scheduler.advance(&mut self.board, &mut self.skip, goal, budget)?),
            _ => self.wait_idle(),
        }
    }

    fn wait_idle(&mut self) -> Result<(), EngineError> {
        self.bands.queue.wait_idle()?;
        Ok(self.skip.reports.collect_all(&mut self.skip.skipper)?)
    }

    fn queue_time(&self) -> QueueTime {
        self.bands.queue.time()
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.note_edit();
        self.skip.skipper.note_soup();
        Ok(transfer::fill(&self.bands, &self.board, soup)?)
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        Ok(self.request_cells(area)?.wait()?)
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.note_edit();
        let spare = &scheduler_in(&mut self.scheduler, &self.bands, &self.board)?.spare;
        Ok(transfer::write(&self.bands, &self.board, spare, area, cells)?)
    }

    fn survey(&mut self) -> Result<Survey, EngineError> {
        Ok(self.request_survey(self.board.grid.size.area())?.wait()?)
    }

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError> {
        Ok(tally::digest(&self.bands, &self.board, area)?.wait()?)
    }

    fn summarise(&mut self, window: Window) -> Result<Blocks, EngineError> {
        let buffer = self.summariser.record(&self.bands, &self.board, window)?;
        // Whatever draws it is submitted later, and so finds it filled.
        self.bands.queue.flush()?;
        Ok(Blocks::Device(DeviceBlocks { gpu: self.bands.queue.gpu.clone(), buffer }))
    }

    fn request_cells(&mut self, area: Area) -> Result<Pending<BitGrid>, EngineError> {
        Ok(transfer::read(&self.bands, &self.board, area)?)
    }

    fn request_survey(&mut self, area: Area) -> Result<Pending<Survey>, EngineError> {
        Ok(tally::survey(&self.bands, &self.board, area)?)
    }

    fn request_summary(&mut self, window: Window) -> Result<Pending<Vec<Block>>, EngineError> {
        let buffer = self.summariser.record(&self.bands, &self.board, window)?;
        Ok(self.bands.queue.download(&buffer, window.blocks.cells() as usize)?)
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        let (context, is_large) = (self.bands.context.clone(), self.board.layout.bytes() > BYTES_HELD_TWICE);
        self.note_edit();
        (self.scheduler, self.summariser) = (None, Summariser::default());
        if is_large {
            self.wait_idle()?;
        }
        let layout = context.layout(&grid);
        let board =
            Board { cells: Textures::new(&context.gpu, &layout)?, grid, layout, generation: self.board.generation };
        self_test(&context, &board, board.layout.shape, Tiles::All)?;
        transfer::move_cells(&self.bands, &self.board, &board, shift)?;
        if is_large {
            self.wait_idle()?;
        }
        self.board = board;
        Ok(())
    }
}
