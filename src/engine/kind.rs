//! The names of the engines, and of the algorithms that they use.

use std::fmt;

/// What steps the cells. All engines give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A hardware GPU if there is one, and otherwise the CPU. On the endless plane, HashLife takes over wherever it
    /// is faster.
    #[default]
    Auto,
    /// The fastest adapter, even a software one.
    Gpu,
    /// The CPU, with SIMD and on all cores.
    Cpu,
    /// HashLife alone, which runs only the endless plane. It is fast where a pattern repeats, in space or in time.
    HashLife,
    /// The textbook loop, one cell at a time. It is slow, and serves to check the other engines.
    Reference,
}

impl fmt::Display for Engine {
    /// Writes the name that `--engine` takes.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::HashLife => "hashlife",
            Self::Reference => "reference",
        })
    }
}

/// How a world's cells are stored and stepped at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// A `GridEngine` holds every cell of a rectangle.
    Dense,
    /// A quadtree holds the cells. This works only on the open plane.
    HashLife,
}

/// Which algorithms a world may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlgorithmChoice {
    /// A world on the open plane changes to whichever algorithm is faster.
    Automatic,
    DenseOnly,
    HashLifeOnly,
}
