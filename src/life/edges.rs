//! What lies beyond a grid's border.

use std::fmt;
use std::str::FromStr;

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// Cells that are dead for ever.
    Dead,
    /// The opposite side: the grid is a torus.
    Wrap,
    /// The endless plane.
    Open,
}

impl Edges {
    pub const ALL: [Self; 3] = [Self::Dead, Self::Wrap, Self::Open];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dead => "dead",
            Self::Wrap => "wrap",
            Self::Open => "open",
        }
    }
}

impl fmt::Display for Edges {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("edges are dead (a dead border), wrap (a torus) or open (the endless plane)")]
pub struct EdgesError;

impl FromStr for Edges {
    type Err = EdgesError;

    fn from_str(text: &str) -> Result<Self, EdgesError> {
        let name = if text.trim().eq_ignore_ascii_case("torus") { "wrap" } else { text.trim() };
        Self::ALL.into_iter().find(|edges| edges.name().eq_ignore_ascii_case(name)).ok_or(EdgesError)
    }
}
