//! The errors for a request that describes no valid world.

use crate::engine::Mismatch;
use crate::life::{Edges, Point, Rect, Rule, Size, Symmetry};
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
    #[error("a region needs the size of the whole soup that it is a part of")]
    RegionWithoutSize,
    #[error("the region is wider or taller than the whole {0} soup")]
    RegionTooLarge(Size),
    #[error(
        "the region lies outside the soup, which reaches from {},{} to {},{}",
        .0.left, .0.top, .0.right - 1, .0.bottom - 1
    )]
    RegionOutside(Rect),
    #[error("a region can be taken only of a soup on a plain torus or within a dead border")]
    RegionOfSurface,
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
