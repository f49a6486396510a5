//! A change to the cells, as data that can be applied again.

use std::sync::Arc;

use super::{Brush, Clip, EditError, Selection};
use crate::life::{BitGrid, Orientation, Point, Rect, Rule, Soup, Topology};
use crate::world::simulation::Simulation;

/// A change to a world's cells, rule or topology. The same edit on the same cells always gives the same result, which
/// lets history replay it.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Stroke {
        from: Point,
        to: Point,
        brush: Brush,
    },
    Fill(Rect, Soup),
    ClearOutside(Rect),
    Turn(Rect, Orientation),
    Stamp {
        corner: Point,
        clip: Clip,
        orientation: Orientation,
    },
    /// Puts the `uncovered` cells in the place of a selection, and lays the selection's own `cells` over another place.
    Move {
        from: Rect,
        uncovered: Arc<BitGrid>,
        to: Rect,
        cells: Arc<BitGrid>,
    },
    SetRule(Rule),
    SetTopology(Topology),
}

impl Edit {
    /// Applies the edit to the simulation. If the edit is refused, no cell has changed.
    pub fn apply(&self, simulation: &mut Simulation) -> Result<(), EditError> {
        match *self {
            Self::Stroke { from, to, brush } => brush.stroke(simulation, from, to),
            Self::Fill(rect, soup) => Selection::new(simulation, rect).fill(soup),
            Self::ClearOutside(rect) => Selection::new(simulation, rect).clear_outside(),
            Self::Turn(rect, orientation) => Selection::new(simulation, rect).turn(orientation),
            Self::Stamp { corner, ref clip, orientation } => clip.stamp(simulation, corner, orientation),
            Self::Move { from, ref uncovered, to, ref cells } => {
                simulation.reserve_whole(to)?;
                simulation.write(from.corner(), uncovered)?;
                Selection::new(simulation, to).overlay(cells)
            }
            Self::SetRule(ref rule) => Ok(simulation.set_rule(rule.clone())?),
            Self::SetTopology(topology) => Ok(simulation.set_topology(topology)?),
        }
    }

    /// Returns the memory that the edit takes, including the cells of a stamp or a move.
    pub fn bytes(&self) -> u64 {
        let cells = match self {
            Self::Stamp { clip, .. } => size_of_val(clip.cells.words()),
            Self::Move { uncovered, cells, .. } => size_of_val(uncovered.words()) + size_of_val(cells.words()),
            _ => 0,
        };
        (size_of::<Self>() + cells) as u64
    }
}
