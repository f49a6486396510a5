//! The errors for a request that describes no valid world.

use crate::engine::Mismatch;
use crate::life::{Edges, Point, Rule, Size, Symmetry};
use crate::pattern::Pattern;

#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    #[error("the pattern is {width}x{height} and does not fit a {size} grid")]
    DoesNotFit { width: u64, height: u64, size: Size },
    #[error("the pattern is {width}x{height}, which is too large for a grid: {cause}")]
    TooLarge {
        width: u64,
        height: u64,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("HashLife runs only the open plane, and this world is a bounded {0} grid")]
    BoundedHashLife(Size),
    #[error("{0}")]
    Mismatch(#[from] Mismatch),
    #[error("the pattern has no size of its own to give a bounded grid")]
    NeedsSize(Edges),
    #[error("a soup with symmetry {0} must be square, not {1}")]
    NeedsSquare(Symmetry, Size),
    #[error(
        "the pattern has cells in state {state}{}, but {rule} has only {} states",
        first.map(|Point { x, y }| format!(", first in row {}, column {}", y + 1, x + 1)).unwrap_or_default(),
        rule.states()
    )]
    TooManyStates { state: u8, first: Option<Point>, rule: Rule },
}

impl WorldError {
    pub fn too_many_states(pattern: &Pattern, rule: Rule) -> Self {
        Self::TooManyStates { state: pattern.highest_state, first: pattern.frame.map(|frame| frame.highest_at), rule }
    }
}
