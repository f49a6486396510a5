//! Steps many boards that lie in one array.

use std::ops::ControlFlow;

use super::settings::rule_without_suffix;
use super::{Device, Edges, Error, ErrorKind};
use crate::census::IsotropicRule;
use crate::engine::{AlgorithmChoice, EngineError, Grid};
use crate::life::Size;
use crate::soups::batch::{BatchError, BatchPlan, Frames};
use crate::world::SimulationError;
use crate::world::progress::{Progress, Reporter};

/// Runs any number of boards of one size under one rule, on all of a device's threads.
///
/// The boards lie one after another in a slice, each row by row, with a byte for each cell. Boards of up to 65,536 cells
/// under a rule of two states and the 3x3 block share a kernel on the CPU, with one board in each bit of a vector. Any
/// other board is a world of its own on the device. Under a rule with B0, a batch holds the true cells, which a
/// [`World`](crate::World) stores inverted.
///
/// ```
/// use ashfield::{Batch, Device, Edges, Engine};
///
/// let batch = Batch::new(3, 3, "B3/S23", Edges::Dead, &Device::open(Engine::Cpu)?)?;
/// let boards = [[0, 0, 0, 1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1, 0, 1, 0]];
/// let mut after = [0; 18];
/// batch.step(boards.as_flattened(), 1, &mut after)?;
/// assert_eq!(after[..9], [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// assert_eq!(batch.lifespans(boards.as_flattened(), 1000)?, [Some(0), Some(1)]);
/// # Ok::<(), ashfield::Error>(())
/// ```
#[derive(Clone)]
pub struct Batch {
    plan: BatchPlan,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

impl Batch {
    /// Prepares for boards of this size, on a torus or within a dead border.
    pub fn new(width: u32, height: u32, rule: &str, edges: Edges, device: &Device) -> Result<Self, Error> {
        if edges == Edges::Open {
            return Err(invalid("a board's edges are wrap or dead; only a world can be on the open plane".into()));
        }
        if device.backend.algorithms() == AlgorithmChoice::HashLifeOnly {
            return Err(SimulationError::BoundedHashLife.into());
        }
        let size = Size::new(width.into(), height.into())?;
        let grid = Grid { size, edges: edges.to_private(), rule: rule_without_suffix(rule)? };
        grid.check().map_err(EngineError::from)?;
        Ok(Self { plan: BatchPlan::new(grid, &device.backend) })
    }

    /// Returns the rule's number of states. Every cell must be less than that.
    pub fn states(&self) -> u16 {
        self.plan.grid.rule.states()
    }

    /// Writes each board to `output`, which is as long as `boards`, as it will be after so many generations.
    pub fn step(&self, boards: &[u8], generations: u64, output: &mut [u8]) -> Result<(), Error> {
        self.step_with(boards, generations, output, |_| ControlFlow::Continue(()))
    }

    /// Like [`step`](Self::step), with progress. After a cancellation or any other error, `output` is partly written.
    pub fn step_with(
        &self,
        boards: &[u8],
        generations: u64,
        output: &mut [u8],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.keep_frames(
            boards,
            Frames { first: generations, every: 0, count: 1 },
            output,
            &mut Reporter::new(progress),
        )
    }

    /// Writes each board to `output` at generations 0, `every`, twice that and so on, up to `generations`. That makes
    /// `generations / every + 1` frames, and all those of one board come before those of the next.
    pub fn trajectory(&self, boards: &[u8], generations: u64, every: u64, output: &mut [u8]) -> Result<(), Error> {
        self.trajectory_with(boards, generations, every, output, |_| ControlFlow::Continue(()))
    }

    /// Like [`trajectory`](Self::trajectory), with progress.
    pub fn trajectory_with(
        &self,
        boards: &[u8],
        generations: u64,
        every: u64,
        output: &mut [u8],
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let steps = generations.checked_div(every).ok_or_else(|| invalid("`every` must be at least 1".into()))?;
        let count = usize::try_from(steps).unwrap_or(usize::MAX).saturating_add(1);
        self.keep_frames(boards, Frames { first: 0, every, count }, output, &mut Reporter::new(progress))
    }

    /// Returns for each board what [`World::settle`](crate::World::settle) would: the generation at which it settles, or
    /// `None` if that is after `max_generations`. The rule must be Life-like or isotropic, without B0.
    pub fn lifespans(&self, boards: &[u8], max_generations: u64) -> Result<Vec<Option<u64>>, Error> {
        self.lifespans_with(boards, max_generations, |_| ControlFlow::Continue(()))
    }

    /// Like [`lifespans`](Self::lifespans), with progress.
    pub fn lifespans_with(
        &self,
        boards: &[u8],
        max_generations: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<Option<u64>>, Error> {
        self.check_length(boards)?;
        IsotropicRule::of(&self.plan.grid.rule)?;
        let lifespans = self.plan.lifespans(boards, max_generations, &mut Reporter::new(progress));
        lifespans.map_err(|error| self.explain(error, boards))
    }

    fn keep_frames(
        &self,
        boards: &[u8],
        frames: Frames,
        output: &mut [u8],
        reporter: &mut Reporter<'_>,
    ) -> Result<(), Error> {
        self.check_length(boards)?;
        let needed = boards.len() as u128 * frames.count as u128;
        if output.len() as u128 != needed {
            return Err(invalid(format!("the output must have {needed} bytes, and it has {}", output.len())));
        }
        if boards.is_empty() {
            return Ok(());
        }
        self.plan.step(boards, frames, output, reporter).map_err(|error| self.explain(error, boards))
    }

    fn check_length(&self, boards: &[u8]) -> Result<(), Error> {
        if !boards.len().is_multiple_of(self.plan.board_bytes()) {
            return Err(invalid(format!(
                "{} cells are no whole number of {} boards",
                boards.len(),
                self.plan.grid.size
            )));
        }
        Ok(())
    }

    fn explain(&self, error: BatchError, boards: &[u8]) -> Error {
        if let BatchError::Simulation(error) = error {
            return error.into();
        }
        let index = boards.iter().position(|&state| u16::from(state) >= self.states()).unwrap_or(0);
        let width = self.plan.grid.size.width() as usize;
        let board = index / self.plan.board_bytes();
        let row = index % self.plan.board_bytes() / width;
        let place = format!("the cell in board {board}, row {row}, column {}", index % width);
        let rule = &self.plan.grid.rule;
        invalid(format!("{place} is in state {}, but {rule} has only {} states, from 0", boards[index], self.states()))
    }
}
