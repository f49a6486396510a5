//! Engines: each holds one bounded grid and steps it. All give the same cells.

mod backend;
mod cpu;
mod defaults;
mod gpu;
mod reference;
mod skipping;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use backend::{Backend, EngineKind, TooLarge};
pub use defaults::Defaults;
pub use gpu::{Shape, Tuned};
pub use skipping::{SPAN as SKIP_SPAN, Skipping};

use crate::gpu::{GpuError, Pending, QueueTime};
use crate::life::summary::{Block, Window};
use crate::life::tally::{Digest, Survey};
use crate::life::{Area, BitGrid, Point, Rule, Size, Soup};

/// A budget for `Engine::advance` where no window waits: long enough to be efficient, and short enough to interrupt.
pub const SLICE: Duration = Duration::from_millis(25);

/// What an engine runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: Size,
    /// A torus, or else a dead border.
    pub wraps: bool,
    pub rule: Rule,
}

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("the system refused the memory for a {0} grid; close other programs or choose a smaller --size")]
    OutOfMemory(Size),
    #[error("could not start the threads ({0}); try a smaller --threads")]
    Threads(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

/// A window's blocks, row by row, in the memory where they were computed.
#[derive(Clone)]
pub enum Blocks {
    Host(Vec<Block>),
    Device(gpu::DeviceBlocks),
}

impl Blocks {
    pub fn into_host(self) -> Result<Vec<Block>, GpuError> {
        match self {
            Self::Host(blocks) => Ok(blocks),
            Self::Device(blocks) => blocks.gpu.read(&blocks.buffer),
        }
    }
}

/// An engine steps several generations in one pass from one copy of the grid to the other, and a
/// pass may take many calls. Reads see the last whole generation. Edits drop a half-done pass.
///
/// A GPU engine only queues its work, in order. The `request_` methods queue a question in the same way,
/// and all that are asked in a row go in one submission. Other engines answer them at once.
pub trait Engine: Send {
    fn grid(&self) -> &Grid;

    fn generation(&self) -> u64;

    /// Renumbers the present generation.
    fn set_generation(&mut self, generation: u64);

    /// A new engine steps every cell. The cells come out the same either way.
    fn set_skipping(&mut self, skipping: Skipping);

    /// The cell updates that were not stepped, because their tiles had settled. Work that is still
    /// queued is not counted yet.
    fn skipped_updates(&self) -> f64;

    /// Works towards generation `goal` for about `budget`, and never passes it.
    ///
    /// Some of the work may still be queued when it returns. With the present generation as its goal, it
    /// gets ready to step and waits until it is idle.
    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError>;

    /// Waits until all that was queued is done.
    fn wait_idle(&mut self) -> Result<(), EngineError> {
        Ok(())
    }

    /// The time of the work that was queued, in which the main work is stepping.
    fn queue_time(&self) -> QueueTime {
        QueueTime::default()
    }

    /// Replaces every cell.
    fn fill(&mut self, soup: Soup) -> Result<(), EngineError>;

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError>;

    /// Overwrites `area` with `cells`, which have its size and the rule's planes.
    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError>;

    fn survey(&mut self) -> Result<Survey, EngineError>;

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError>;

    fn summarise(&mut self, window: Window) -> Result<Blocks, EngineError>;

    fn request_cells(&mut self, area: Area) -> Result<Pending<BitGrid>, EngineError> {
        self.read(area).map(Pending::ready)
    }

    fn request_survey(&mut self, area: Area) -> Result<Pending<Survey>, EngineError> {
        if area == self.grid().size.area() {
            return self.survey().map(Pending::ready);
        }
        let mut total = Survey::default();
        for band in area.bands(BitGrid::rows_per_band(area.width, self.grid().rule.planes())) {
            let Survey { population, bounds } = Survey::of_rows(&self.read(band)?, 0..band.height);
            let bounds = bounds.map(|bounds| Area { x: band.x + bounds.x, y: band.y + bounds.y, ..bounds });
            total = total.merged(Survey { population, bounds });
        }
        Ok(Pending::ready(total))
    }

    /// A summary for the host, where `summarise` makes one for drawing.
    fn request_summary(&mut self, window: Window) -> Result<Pending<Vec<Block>>, EngineError> {
        Ok(Pending::ready(self.summarise(window)?.into_host()?))
    }

    /// Becomes another grid, with every cell moved by `shift` and those outside it dropped. If the
    /// number of states changes, only live cells are kept. After an error the old cells remain.
    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError>;
}
