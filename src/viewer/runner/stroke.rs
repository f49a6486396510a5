//! Turns the pointer's path into edits.

use crate::life::{Density, Point, Rect, Soup};
use crate::universe::{Brush, Change, Edit, Ink, Universe, UniverseError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pen {
    /// Paints, or erases if the stroke began on a live cell.
    Draw,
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
        pen: Pen,
        diameter: u32,
        universe: &mut Universe,
    ) -> Result<(Self, Change), UniverseError> {
        let ink = match pen {
            Pen::Scatter(seed) => Ink::Scatter(Soup::new(seed, Density::new(SCATTER_DENSITY).expect("it is a share"))),
            Pen::Draw if universe.read(Rect::of_cell(cell))?.state(0, 0) == 1 => Ink::Dead,
            Pen::Draw => Ink::Live,
        };
        let brush = Brush { ink, diameter };
        Ok((Self { last: cell, brush }, Change::Edit(Edit::Stroke { from: cell, to: cell, brush })))
    }

    pub fn drag_to(&mut self, cell: Point) -> Change {
        Change::Continue(Edit::Stroke { from: std::mem::replace(&mut self.last, cell), to: cell, brush: self.brush })
    }
}
