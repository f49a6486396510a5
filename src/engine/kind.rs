//! The names of the engines, and of the algorithms that they belong to.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Gpu,
    Cpu,
    Reference,
    /// It is no `Engine`, since it has no grid.
    HashLife,
}

/// How a world's cells are stored and stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Every cell of a rectangle, in an engine.
    Dense,
    /// A quadtree, on the open plane only.
    HashLife,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
            Self::HashLife => "hashlife",
        })
    }
}
