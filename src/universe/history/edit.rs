//! The changes that a user makes, as data that can be applied again.

use crate::life::{Edges, Orientation, Point, Rect, Rule, Size, Soup};
use crate::universe::{Brush, Clip, Universe, UniverseError, World};

#[derive(Clone)]
pub enum Change {
    /// Another world takes this one's place.
    Start(World),
    Edit(Edit),
    /// An edit that is undone together with the one before it.
    Continue(Edit),
}

/// The same edit on the same cells always gives the same result.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Stroke { from: Point, to: Point, brush: Brush },
    Fill(Rect, Soup),
    ClearOutside(Rect),
    Turn(Rect, Orientation),
    Stamp { corner: Point, clip: Clip, orientation: Orientation },
    SetRule(Rule),
    SetBoard(Size, Edges),
}

impl Edit {
    /// If it is refused, no cell has changed.
    pub(super) fn apply(&self, universe: &mut Universe) -> Result<(), UniverseError> {
        match *self {
            Self::Stroke { from, to, brush } => universe.stroke(from, to, brush),
            Self::Fill(rect, soup) => universe.fill(rect, soup),
            Self::ClearOutside(rect) => universe.clear_outside(rect),
            Self::Turn(rect, orientation) => universe.turn(rect, orientation),
            Self::Stamp { corner, ref clip, orientation } => universe.stamp(corner, clip, orientation),
            Self::SetRule(ref rule) => universe.set_rule(rule.clone()),
            Self::SetBoard(size, edges) => universe.set_board(size, edges),
        }
    }

    /// What it takes to keep.
    pub(super) fn bytes(&self) -> u64 {
        let cells = if let Self::Stamp { clip, .. } = self { size_of_val(clip.cells.words()) } else { 0 };
        (size_of::<Self>() + cells) as u64
    }
}
