//! Which algorithms a world has been stepped with.

use std::fmt;

use crate::api::World;
use crate::engine::Algorithm;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AlgorithmsUsed {
    Dense,
    HashLife,
    Both,
}

impl AlgorithmsUsed {
    /// Returns the algorithms that have stepped `world`, or the one that holds it if it has not been stepped.
    pub fn of(world: &World) -> Self {
        let statistics = world.statistics();
        let used_grid = statistics.cell_updates > 0.0;
        let used_hashlife = statistics.hashlife_generations > 0;
        if used_grid && used_hashlife {
            Self::Both
        } else if used_grid {
            Self::Dense
        } else if used_hashlife || world.run.simulation().algorithm() == Algorithm::HashLife {
            Self::HashLife
        } else {
            Self::Dense
        }
    }
}

impl fmt::Display for AlgorithmsUsed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Dense => "dense",
            Self::HashLife => "hashlife",
            Self::Both => "both",
        })
    }
}
