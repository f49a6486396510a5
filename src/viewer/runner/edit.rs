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
    SetRule(Rule),
    SetBoard(Size, Edges),
}

/// The share of cells that scatter sets, at which a soup stays lively longest.
const SCATTER_DENSITY: f64 = 0.37;

/// Applies edits, and keeps them so that a world that starts again gets them again.
#[derive(Default)]
pub struct Editor {
    /// Each with the generation at which it was made, in order.
    script: Vec<(u64, Edit)>,
    /// How many of those the world has had.
    applied: usize,
    stroke: Option<(Point, Brush)>,
}

impl Editor {
    /// A new edit takes the place of any that were still to be replayed.
    pub fn make(&mut self, edit: Edit, universe: &mut Universe) -> Result<(), UniverseError> {
        self.script.truncate(self.applied);
        self.apply(edit.clone(), universe)?;
        self.script.push((universe.generation(), edit));
        self.applied += 1;
        Ok(())
    }

    /// The world has started again, and is to have the edits up to `generation`.
    pub fn rewind(&mut self, generation: u64) {
        self.script.retain(|(made_at, _)| *made_at <= generation);
        self.applied = 0;
    }

    /// Applies the edits that are due, and returns the generation of the next.
    pub fn replay(&mut self, universe: &mut Universe) -> Result<Option<u64>, UniverseError> {
        while let Some((made_at, edit)) = self.script.get(self.applied).cloned() {
            if made_at > universe.generation() {
                return Ok(Some(made_at));
            }
            self.applied += 1;
            self.apply(edit, universe)?;
        }
        Ok(None)
    }

    fn apply(&mut self, edit: Edit, universe: &mut Universe) -> Result<(), UniverseError> {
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
            Edit::SetRule(rule) => universe.set_rule(rule),
            Edit::SetBoard(size, edges) => universe.set_board(size, edges),
        }
    }
}
