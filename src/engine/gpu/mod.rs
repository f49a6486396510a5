//! The GPU engine: bit planes in two sets of storage textures that swap roles.
//!
//! `stepper` runs the step kernel on every tile, and `sleep` on those that are awake.
//! Every other pass works on bands of rows, through `context`.

mod context;
mod kernel;
mod layout;
mod proof;
mod shape;
mod sleep;
mod source;
mod stepper;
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

use super::skipping::{SPAN, Skipper};
use super::{Blocks, Engine, EngineError, Grid, Skipping};
use crate::gpu::{GpuError, Pacer};
use crate::life::summary::Window;
use crate::life::tally::{Digest, Survey};
use crate::life::{Area, BitGrid, Point, Soup};
use layout::Layout;
use sleep::Sleeper;
use source::{BandPass, Tiles};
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
    sleeper: Option<Sleeper>,
    skipper: Skipper,
    /// One for each `BandPass`.
    pacers: [Pacer; BandPass::ALL.len()],
    summariser: summary::Summariser,
}

impl GpuEngine {
    pub fn new(context: Arc<GpuContext>, grid: Grid) -> Result<Self, EngineError> {
        let engine = Self::with_layout(context.clone(), context.layout(&grid), grid)?;
        proof::prove(&engine, engine.layout.shape, Tiles::All).map(|()| engine)
    }

    fn with_layout(context: Arc<GpuContext>, layout: Layout, grid: Grid) -> Result<Self, EngineError> {
        let cells = Textures::new(&context.gpu, &layout)?;
        let (pacers, summariser) = ([context.pacer(); _], summary::Summariser::default());
        Ok(Self {
            context,
            grid,
            generation: 0,
            layout,
            cells,
            stepper: None,
            sleeper: None,
            skipper: Skipper::new(),
            pacers,
            summariser,
        })
    }

    /// Makes sure that there is a stepper, and takes it out for the caller to put back.
    fn take_stepper(&mut self) -> Result<Stepper, GpuError> {
        self.stepper.take().map_or_else(|| Stepper::new(&self.context, &self.layout, &self.grid.rule, &self.cells), Ok)
    }

    fn take_sleeper(&mut self) -> Result<Sleeper, EngineError> {
        if let Some(sleeper) = self.sleeper.take() {
            return Ok(sleeper);
        }
        proof::prove(self, Shape::for_skipping(&self.context.gpu.adapter, &self.grid.rule), Tiles::Awake)?;
        Ok(Sleeper::new(self)?)
    }

    /// Lets the steps in flight end, so that their time is not taken for another pass's.
    fn settle(&mut self) -> Result<(), GpuError> {
        self.stepper.as_mut().map_or(Ok(()), Stepper::wait)
    }

    fn drop_pass(&mut self) {
        self.stepper.iter_mut().for_each(Stepper::restart);
        self.sleeper.iter_mut().for_each(Sleeper::restart);
        self.skipper.wake_all();
    }

    /// One submission of skipping passes or of dense ones.
    fn step(&mut self, stepper: &mut Stepper, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let remaining = goal.saturating_sub(self.generation);
        let is_mid_skip = self.sleeper.as_ref().is_some_and(Sleeper::is_mid_pass);
        let suits = Sleeper::suits(self);
        if is_mid_skip && remaining >= SPAN.into()
            || suits && !stepper.is_mid_pass() && self.skipper.wants_to_skip(remaining)
        {
            stepper.wait()?;
            let mut sleeper = self.take_sleeper()?;
            sleeper.advance(self, stepper, goal, budget)?;
            self.sleeper = Some(sleeper);
            return Ok(());
        }
        if remaining == 0
            && suits
            && self.skipper.skipping != Skipping::Never
            && !self.context.gpu.adapter.is_software()
        {
            // A real GPU would step thousands of generations in the time that compiling takes.
            self.sleeper = Some(self.take_sleeper()?);
        }
        if remaining > 0 {
            self.sleeper.iter_mut().for_each(Sleeper::restart);
            self.skipper.wake_all();
        }
        let skipper = if suits { &mut self.skipper } else { &mut Skipper::new() };
        self.generation = stepper.advance((&self.layout, &mut self.cells), self.generation, goal, budget, skipper)?;
        Ok(())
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
        self.drop_pass();
        self.generation = generation;
    }

    fn set_skipping(&mut self, skipping: Skipping) {
        self.skipper.skipping = skipping;
    }

    fn skipped_updates(&self) -> f64 {
        self.skipper.skipped_updates
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let mut stepper = self.take_stepper()?;
        let stepped = self.step(&mut stepper, goal, budget);
        self.stepper = Some(stepper);
        stepped
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.drop_pass();
        self.skipper.note_soup();
        self.settle()?;
        Ok(transfer::fill(self, soup)?)
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        self.settle()?;
        Ok(transfer::read(self, area)?)
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.drop_pass();
        self.settle()?;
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
        self.drop_pass();
        (self.stepper, self.sleeper) = (None, None);
        let mut other = Self {
            generation: self.generation,
            pacers: self.pacers,
            skipper: self.skipper,
            ..Self::new(self.context.clone(), grid)?
        };
        transfer::move_cells(self, &mut other, shift)?;
        *self = other;
        Ok(())
    }
}
