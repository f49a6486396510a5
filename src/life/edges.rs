//! What lies beyond a grid's border.

use std::fmt;
use std::str::FromStr;

use super::{Point, Seams, Size};

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// Cells that are dead for ever.
    Dead,
    /// The opposite side: the grid is a torus.
    Wrap,
    /// The endless plane.
    Open,
    /// A shifted torus, a Klein bottle, a cross-surface or a sphere.
    Joined(Seams),
    /// It is endless along this axis, and wraps round along the other.
    Tube(Axis),
    /// It is endless along this axis, and has a dead border on its two sides.
    Strip(Axis),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

impl Edges {
    /// Those that need no rule's suffix to describe them.
    pub const PLAIN: [Self; 3] = [Self::Dead, Self::Wrap, Self::Open];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::Wrap => "wrap",
            Self::Open => "open",
            Self::Joined(seams) => seams.name(),
            Self::Tube(_) => "tube",
            Self::Strip(_) => "strip",
        }
    }

    pub fn is_plain(self) -> bool {
        Self::PLAIN.contains(&self)
    }

    /// Whether a grid holds only the part that has cells.
    pub fn is_endless(self) -> bool {
        matches!(self, Self::Open | Self::Tube(_) | Self::Strip(_))
    }

    /// How an engine joins a grid's sides, if it does. A margin of dead cells keeps a tube's two ends apart.
    pub fn seams(self) -> Option<Seams> {
        match self {
            Self::Dead | Self::Open | Self::Strip(_) => None,
            Self::Wrap | Self::Tube(_) => Some(Seams::TORUS),
            Self::Joined(seams) => Some(seams),
        }
    }

    /// The cell of a grid that a place in it or beside it stands for. There is none beyond a dead border.
    #[inline]
    pub fn source(self, size: Size, place: Point) -> Option<[u32; 2]> {
        let is_inside = (0..size.width().into()).contains(&place.x) && (0..size.height().into()).contains(&place.y);
        if is_inside { Some([place.x as u32, place.y as u32]) } else { Some(self.seams()?.source(size, place)) }
    }
}

impl fmt::Display for Edges {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "edges are dead (a dead border), wrap (a torus) or open (the endless plane); a rule's suffix gives other surfaces, as in B3/S23:K100*,80"
)]
pub struct EdgesError;

impl FromStr for Edges {
    type Err = EdgesError;

    fn from_str(text: &str) -> Result<Self, EdgesError> {
        let name = if text.trim().eq_ignore_ascii_case("torus") { "wrap" } else { text.trim() };
        Self::PLAIN.into_iter().find(|edges| edges.name().eq_ignore_ascii_case(name)).ok_or(EdgesError)
    }
}
