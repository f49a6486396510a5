//! Engines: each holds one bounded grid and steps it. All give the same cells.

mod backend;
mod cpu;
mod gpu;
mod reference;
mod skipping;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use backend::{Backend, EngineKind, TooLarge};
pub use gpu::{Shape, Tuned};
pub use skipping::{SPAN as SKIP_SPAN, Skipping};

use crate::gpu::GpuError;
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
pub trait Engine: Send {
    fn grid(&self) -> &Grid;

    fn generation(&self) -> u64;

    /// Renumbers the present generation.
    fn set_generation(&mut self, generation: u64);

    /// A new engine steps every cell. The cells come out the same either way.
    fn set_skipping(&mut self, skipping: Skipping);

    /// The cell updates that were not stepped, because their tiles had settled.
    fn skipped_updates(&self) -> f64;

    /// Works towards generation `goal` for about `budget`, and never passes it.
    ///
    /// Once the goal is reached, the work has really finished. With the present generation as its
    /// goal, it only gets ready to step and waits for what is under way.
    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError>;

    /// Replaces every cell.
    fn fill(&mut self, soup: Soup) -> Result<(), EngineError>;

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError>;

    /// Overwrites `area` with `cells`, which have its size and the rule's planes.
    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError>;

    fn survey(&mut self) -> Result<Survey, EngineError>;

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError>;

    fn summarise(&mut self, window: Window) -> Result<Blocks, EngineError>;

    /// Becomes another grid, with every cell moved by `shift` and those outside it dropped. If the
    /// number of states changes, only live cells are kept. After an error the old cells remain.
    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError>;
}
