//! Changes that the user makes to a world.

use crate::life::{Density, Edges, Point, Rect, Rule, Size, Soup};
use crate::universe::{Brush, Ink, Universe, UniverseError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pen {
    /// Paints, or erases if the stroke began on a live cell.
    Draw,
    /// Drops random cells from this seed.
    Scatter(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Begins a stroke at a cell, with a brush of this diameter.
    Press(Point, Pen, u32),
    /// Continues it.
    DragTo(Point),
    Clear,
    SetRule(Rule),
    SetBoard(Size, Edges),
}

/// The share of cells that scatter sets, at which a soup stays lively longest.
const SCATTER_DENSITY: f64 = 0.37;

/// Remembers the stroke that is being drawn.
#[derive(Default)]
pub struct Editor {
    stroke: Option<(Point, Brush)>,
}

impl Editor {
    pub fn apply(&mut self, edit: Edit, universe: &mut Universe) -> Result<(), UniverseError> {
        match edit {
            Edit::Press(cell, pen, diameter) => {
                let ink = match pen {
                    Pen::Scatter(seed) => {
                        Ink::Scatter(Soup::new(seed, Density::new(SCATTER_DENSITY).expect("it is a share")))
                    }
                    Pen::Draw if universe.read(Rect::of_cell(cell))?.state(0, 0) == 1 => Ink::Dead,
                    Pen::Draw => Ink::Live,
                };
                self.stroke = Some((cell, Brush { ink, diameter }));
                self.apply(Edit::DragTo(cell), universe)
            }
            // A stroke that fails is dropped, so that it is refused once.
            Edit::DragTo(cell) => self.stroke.take().map_or(Ok(()), |(last, brush)| {
                universe.stroke(last, cell, brush)?;
                self.stroke = Some((cell, brush));
                Ok(())
            }),
            Edit::Clear => universe.clear(),
            Edit::SetRule(rule) => universe.set_rule(rule),
            Edit::SetBoard(size, edges) => universe.set_board(size, edges),
        }
    }
}
