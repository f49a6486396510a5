//! Turns the pointer's path into edits.

use crate::life::{Density, Point, Rect, Soup};
use crate::world::SimulationError;
use crate::world::editing::{Brush, Edit, Ink};
use crate::world::history::Change;
use crate::world::simulation::Simulation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StrokeKind {
    /// Paints this state, or erases if the stroke began on a cell in it.
    Draw(u8),
    /// Drops random cells from this seed.
    Scatter(u64),
}

/// The share of cells that scatter sets, at which a soup stays lively longest.
const SCATTER_DENSITY: f64 = 0.37;

pub struct Stroke {
    last: Point,
    brush: Brush,
}

impl Stroke {
    /// Returns it with its first dab.
    pub fn begin(
        cell: Point,
        kind: StrokeKind,
        diameter: u32,
        simulation: &mut Simulation,
    ) -> Result<(Self, Change), SimulationError> {
        let ink = match kind {
            StrokeKind::Scatter(seed) => {
                Ink::Scatter(Soup::new(seed, Density::new(SCATTER_DENSITY).expect("it is a share")))
            }
            StrokeKind::Draw(state) => {
                // The rule may have changed since the state was picked.
                let state = if u16::from(state) < simulation.rule().states() { state } else { 1 };
                Ink::State(if simulation.read(Rect::of_cell(cell))?.state(0, 0) == state { 0 } else { state })
            }
        };
        let brush = Brush { ink, diameter };
        Ok((Self { last: cell, brush }, Change::Edit(Edit::Stroke { from: cell, to: cell, brush })))
    }

    pub fn drag_to(&mut self, cell: Point) -> Change {
        Change::Continue(Edit::Stroke { from: std::mem::replace(&mut self.last, cell), to: cell, brush: self.brush })
    }
}
