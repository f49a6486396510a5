//! What `run` and `census` share when they run a soup in tiles: the flags, the choice, and the run itself.

mod progress;

use anyhow::bail;

use super::console::{Status, UsageError, notice};
use super::flags::{self, REGION_ADVICE};
use super::outputs::OutputFlag;
use crate::api::{Error, ErrorKind, TiledResult, TiledSetup, TiledSoup};
use crate::app::usage::{all_causes, with_advice};
use crate::engine::{AlgorithmChoice, Backend};
use crate::soups::tiles::{TileError, check_soup};
use crate::support::wording::grouped;
use crate::world::WorldSpec;

#[derive(clap::Args)]
#[command(next_help_heading = "Tiles")]
pub struct TileFlags {
    /// Run the soup in tiles of this side [default: only if it does not fit in memory, and then as large as fit]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = flags::side)]
    #[arg(conflicts_with_all = ["pattern", "soup", "region"])]
    pub tile: Option<u32>,
    /// The cells round a tile that are run with it at first; a tile that needs more is run again [default: 1280 or less]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = flags::side)]
    #[arg(conflicts_with_all = ["pattern", "soup", "region"])]
    pub halo: Option<u32>,
}

impl TileFlags {
    pub fn are_given(&self) -> bool {
        self.tile.is_some() || self.halo.is_some()
    }

    pub fn apply_to(&self, mut setup: TiledSetup) -> TiledSetup {
        if let Some(side) = self.tile {
            setup = setup.tile(side);
        }
        if let Some(halo) = self.halo {
            setup = setup.halo(halo);
        }
        setup
    }
}

/// Whether a world is a soup that is too large for the backend, and that can be run in tiles instead.
pub fn are_needed(world: &WorldSpec, backend: &Backend) -> bool {
    backend.algorithms() != AlgorithmChoice::HashLifeOnly && check_soup(world).is_ok() && world.check(backend).is_err()
}

/// Refuses the outputs that need the whole soup at once, when the user has asked for tiles.
pub fn refuse_outputs(outputs: &[OutputFlag<'_>]) -> Result<(), UsageError> {
    match first_given(outputs) {
        Some(flag) => Err(UsageError(format!("{flag} needs the whole soup at once, not in tiles; {REGION_ADVICE}"))),
        None => Ok(()),
    }
}

/// Refuses the outputs that need the whole soup at once, when that is too large for the backend.
pub fn refuse_outputs_for(world: &WorldSpec, backend: &Backend, outputs: &[OutputFlag<'_>]) -> anyhow::Result<()> {
    if let Some(flag) = first_given(outputs)
        && let Err(too_large) = world.check(backend)
    {
        bail!("{flag} needs the whole soup at once, and {}; {REGION_ADVICE}", with_advice(&too_large));
    }
    Ok(())
}

fn first_given(outputs: &[OutputFlag<'_>]) -> Option<&'static str> {
    outputs.iter().find(|output| output.path.is_some()).map(|output| output.name)
}

/// How a run in tiles has ended, if the tiles that are finished can still be reported.
pub enum TiledEnding {
    Proved(TiledResult),
    /// The shard's own tiles are finished.
    ShardFinished,
    Interrupted,
    NotSettled(Error),
}

impl TiledEnding {
    /// Announces the tiles, and runs them with a progress line until they are finished or Ctrl+C stops them.
    pub fn of_run(soup: &mut TiledSoup) -> Result<Self, Error> {
        let is_not_settled = |error: &Error| {
            all_causes(error).any(|cause| matches!(cause.downcast_ref(), Some(TileError::NotSettled { .. })))
        };
        match progress::run(soup) {
            Ok(Some(result)) => Ok(Self::Proved(result)),
            Ok(None) => Ok(Self::ShardFinished),
            Err(error) if error.kind() == ErrorKind::Cancelled => Ok(Self::Interrupted),
            Err(error) if is_not_settled(&error) => Ok(Self::NotSettled(error)),
            Err(error) => Err(error),
        }
    }

    pub fn result(&self) -> Option<&TiledResult> {
        if let Self::Proved(result) = self { Some(result) } else { None }
    }

    /// Prints a notice if one is due, and returns the command's exit status.
    pub fn conclude(&self, soup: &TiledSoup) -> Status {
        let tiles = soup.tiles();
        let finished = format!("{} of {} tiles", grouped(tiles.finished), grouped(tiles.count));
        match self {
            Self::Proved(_) => Status::Done,
            Self::ShardFinished => {
                notice(format!("this shard is finished, with {finished}; `census --merge` joins the shards' files"));
                Status::Done
            }
            Self::Interrupted => {
                let outlook = if soup.has_file() { "; the same command goes on from here" } else { "" };
                notice(format!("interrupted after {finished}{outlook}"));
                Status::Interrupted
            }
            Self::NotSettled(error) => {
                notice(with_advice(error));
                Status::NotSettled
            }
        }
    }
}
