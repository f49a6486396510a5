//! Settings that worlds, sweeps and searches share, and their checks.

use super::{Error, ErrorKind};
use crate::life::{self, Rule};
use crate::pattern::RuleFinder;
use crate::support::shard::Shard;

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that are dead for ever.
    Dead,
    /// The opposite side: the grid is a torus.
    Wrap,
    /// The endless plane.
    Open,
}

impl Edges {
    pub(crate) fn to_private(self) -> life::Edges {
        match self {
            Self::Dead => life::Edges::Dead,
            Self::Wrap => life::Edges::Wrap,
            Self::Open => life::Edges::Open,
        }
    }
}

/// Parses the rule of a sweep or a search, whose surface is not chosen by a suffix.
pub(super) fn rule_without_suffix(text: &str) -> Result<Rule, Error> {
    let line = RuleFinder::default().parse_typed_line(text)?;
    if !line.topology.is_plane() {
        return Err(Error::new(ErrorKind::InvalidInput, format!("{text:?} has a suffix; give the rule without one")));
    }
    Ok(line.rule)
}

/// A shard as the user gives it, before it is checked.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShardSetting {
    /// The shard's number, counted from 1.
    pub number: u64,
    pub count: u64,
}

impl ShardSetting {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn checked(self) -> Result<Shard, Error> {
        let Self { number, count } = self;
        let message = || format!("there is no shard {number} of {count}; shards are numbered from 1 to their count");
        Shard::new(number, count).ok_or_else(|| Error::new(ErrorKind::InvalidInput, message()))
    }
}
