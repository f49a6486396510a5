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
    /// A surface that is endless along this axis, and wraps round along the other.
    Tube(Axis),
    /// A surface that is endless along this axis, and has a dead border on its two sides.
    Strip(Axis),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

impl Edges {
    /// The kinds of edges that can be chosen by name. The others need a suffix on the rule, such as `:K100*,80`.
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

    /// Returns whether the surface is endless along some axis, so that a grid holds only the part that has cells.
    pub fn is_endless(self) -> bool {
        matches!(self, Self::Open | Self::Tube(_) | Self::Strip(_))
    }

    /// Returns how an engine joins the grid's sides, or `None` if it does not join them. A tube is stepped as a torus,
    /// in which a margin of dead cells keeps the two ends apart.
    pub fn seams(self) -> Option<Seams> {
        match self {
            Self::Dead | Self::Open | Self::Strip(_) => None,
            Self::Wrap | Self::Tube(_) => Some(Seams::TORUS),
            Self::Joined(seams) => Some(seams),
        }
    }

    /// Returns the x and y of the grid cell that a position in or beside the grid stands for, or `None` if the position
    /// is beyond a dead border.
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
