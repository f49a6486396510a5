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

/// The fraction of cells that the scatter tool sets. It is the density at which a soup stays lively longest.
const SCATTER_DENSITY: f64 = 0.37;

/// A stroke that the user is drawing.
pub struct Stroke {
    /// The cell that the stroke has reached.
    last: Point,
    brush: Brush,
}

impl Stroke {
    /// Starts a stroke at `cell`. Returns the stroke, and the change that inks its first dab.
    pub fn begin(
        cell: Point,
        kind: StrokeKind,
        diameter: u32,
        simulation: &mut Simulation,
    ) -> Result<(Self, Change), SimulationError> {
        let ink = match kind {
            StrokeKind::Scatter(seed) => {
                Ink::Scatter(Soup::new(seed, Density::new(SCATTER_DENSITY).expect("it is a fraction")))
            }
            StrokeKind::Draw(state) => {
                // The rule may have changed since the state was picked.
                let state = if u16::from(state) < simulation.rule().states() { state } else { 1 };
                let erases = simulation.read(Rect::of_cell(cell))?.state(0, 0) == state;
                Ink::State(if erases { 0 } else { state })
            }
        };
        let brush = Brush { ink, diameter };
        let dab = Change::Edit(Edit::Stroke { from: cell, to: cell, brush });
        Ok((Self { last: cell, brush }, dab))
    }

    /// Extends the stroke to `cell`, and returns the change that inks the new part.
    pub fn drag_to(&mut self, cell: Point) -> Change {
        let from = self.last;
        self.last = cell;
        Change::Continue(Edit::Stroke { from, to: cell, brush: self.brush })
    }
}
