//! The GPU engine: bit planes in two sets of storage textures that swap roles.
//!
//! `stepper` runs the step kernel. Every other pass works on bands of rows, through `context`.

mod context;
mod kernel;
mod layout;
mod shape;
mod source;
mod stepper;
mod storage;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod transfer;

use std::sync::Arc;
use std::time::Duration;

pub use context::GpuContext;
#[cfg(test)]
pub use shape::Shape;
pub use summary::DeviceBlocks;

use super::{Blocks, Engine, EngineError, Grid};
use crate::gpu::{GpuError, Pacer};
use crate::life::summary::Window;
use crate::life::tally::{Digest, Survey};
use crate::life::{Area, BitGrid, Point, Soup};
use layout::Layout;
use source::BandPass;
use stepper::Stepper;
use storage::Textures;

pub struct GpuEngine {
    context: Arc<GpuContext>,
    grid: Grid,
    generation: u64,
    layout: Layout,
    cells: Textures,
    /// It holds the spare textures. It is made when first needed, and dropped to make room for a reshape.
    stepper: Option<Stepper>,
    /// One for each `BandPass`.
    pacers: [Pacer; BandPass::ALL.len()],
    summariser: summary::Summariser,
}

impl GpuEngine {
    pub fn new(context: Arc<GpuContext>, grid: Grid) -> Result<Self, EngineError> {
        let layout = context.layout(&grid);
        let cells = Textures::new(&context.gpu, &layout)?;
        let (pacers, summariser) = ([context.pacer(); _], summary::Summariser::default());
        Ok(Self { context, grid, generation: 0, layout, cells, stepper: None, pacers, summariser })
    }

    /// Makes sure that there is a stepper, and takes it out for the caller to put back.
    fn take_stepper(&mut self) -> Result<Stepper, GpuError> {
        self.stepper.take().map_or_else(|| Stepper::new(&self.context, &self.layout, &self.grid.rule, &self.cells), Ok)
    }

    /// Lets the steps in flight end, so that their time is not taken for another pass's.
    fn settle(&mut self) -> Result<(), GpuError> {
        self.stepper.as_mut().map_or(Ok(()), Stepper::wait)
    }

    fn before_edit(&mut self) -> Result<(), GpuError> {
        self.stepper.iter_mut().for_each(Stepper::restart);
        self.settle()
    }
}

impl Engine for GpuEngine {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.stepper.iter_mut().for_each(Stepper::restart);
        self.generation = generation;
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let stepper = self.take_stepper()?;
        self.generation =
            self.stepper.insert(stepper).advance((&self.layout, &mut self.cells), self.generation, goal, budget)?;
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.before_edit()?;
        Ok(transfer::fill(self, soup)?)
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        self.settle()?;
        Ok(transfer::read(self, area)?)
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.before_edit()?;
        Ok(transfer::write(self, area, cells)?)
    }

    fn survey(&mut self) -> Result<Survey, EngineError> {
        self.settle()?;
        Ok(tally::survey(self)?)
    }

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError> {
        self.settle()?;
        Ok(tally::digest(self, area)?)
    }

    fn summarise(&mut self, window: Window) -> Result<Blocks, EngineError> {
        self.settle()?;
        Ok(Blocks::Device(summary::summarise(self, window)?))
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        self.settle()?;
        self.stepper = None;
        let mut other =
            Self { generation: self.generation, pacers: self.pacers, ..Self::new(self.context.clone(), grid)? };
        transfer::move_cells(self, &mut other, shift)?;
        *self = other;
        Ok(())
    }
}
