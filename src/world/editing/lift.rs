//! Moves a selection, or advances it by a generation, while the rest of the world stands still.
//!
//! A selection that passes over other cells must not carry them off. So its own cells are *lifted* when it is first
//! moved, and what it comes to cover is remembered and put back when it moves on.

use std::sync::Arc;

use super::error::MAX_LIFTED_CELLS;
use super::{Clip, Edit, EditError};
use crate::life::{BitGrid, Point, Rect};
use crate::world::simulation::Simulation;

/// A selection whose own cells are known apart from the world's.
#[derive(Clone)]
pub struct Lift {
    pub rect: Rect,
    cells: Arc<BitGrid>,
    /// What the world has in `rect` without the selection's own cells.
    covered: Arc<BitGrid>,
}

impl Lift {
    /// Lifts all the cells of a rectangle.
    pub fn of(simulation: &mut Simulation, rect: Rect) -> Result<Self, EditError> {
        if rect.cells() > MAX_LIFTED_CELLS as f64 {
            return Err(EditError::TooLargeToMove);
        }
        let cells = simulation.read(rect)?;
        Ok(Self { rect, covered: Arc::new(BitGrid::new(cells.size(), cells.planes())), cells: Arc::new(cells) })
    }

    /// Returns the edit that adds `cells` to the world with their corner at `corner`, and their lift after it.
    pub fn of_new_cells(
        simulation: &mut Simulation,
        corner: Point,
        cells: Arc<BitGrid>,
    ) -> Result<(Edit, Self), EditError> {
        let rect = cells.size().area().at(corner);
        let lift = Self { rect, cells, covered: Arc::new(simulation.read(rect)?) };
        Ok((lift.edit_to(&lift), lift))
    }

    /// Returns the edit that moves the selection, and the lift after it. A border stops the selection, and the result
    /// is `None` if it cannot move at all.
    pub fn moved(&self, simulation: &mut Simulation, mut by: Point) -> Result<Option<(Edit, Self)>, EditError> {
        if let Some(limits) = simulation.topology().limits().filter(|_| !simulation.topology().wraps()) {
            by.x = by.x.min(limits.right - self.rect.right).max(limits.left - self.rect.left);
            by.y = by.y.min(limits.bottom - self.rect.bottom).max(limits.top - self.rect.top);
        }
        if by == Point::default() {
            return Ok(None);
        }
        Ok(Some(self.replaced_by(simulation, self.rect.moved(by), self.cells.clone())?))
    }

    /// Returns the edit that advances the selection's own cells by one generation, and the lift after it. The rectangle
    /// grows with the cells, as far as the world allows.
    pub fn advanced(&self, simulation: &mut Simulation) -> Result<(Edit, Self), EditError> {
        let clip = Clip { cells: self.cells.clone(), rule: simulation.rule().clone() };
        let mut rect = self.rect;
        let next = clip.next_generation(rect.corner())?;
        if let Some((corner, next)) = &next {
            let grown = rect.union(next.cells.size().area().at(*corner));
            rect = simulation.topology().clip(grown, rect.corner()).unwrap_or(rect);
        }
        let mut cells = BitGrid::new(rect.size().expect("a lift is small"), self.cells.planes());
        if let Some((corner, next)) = next {
            cells.paste(&next.cells, corner - rect.corner());
        }
        self.replaced_by(simulation, rect, Arc::new(cells))
    }

    fn replaced_by(
        &self,
        simulation: &mut Simulation,
        rect: Rect,
        cells: Arc<BitGrid>,
    ) -> Result<(Edit, Self), EditError> {
        let mut covered = simulation.read(rect)?;
        for offset in simulation.topology().overlapping_copy_offsets(self.rect, rect) {
            covered.paste(&self.covered, self.rect.corner() + offset - rect.corner());
        }
        let next = Self { rect, cells, covered: Arc::new(covered) };
        Ok((self.edit_to(&next), next))
    }

    fn edit_to(&self, next: &Self) -> Edit {
        Edit::Move { from: self.rect, uncovered: self.covered.clone(), to: next.rect, cells: next.cells.clone() }
    }
}
