//! The reasons why a soup cannot be run in tiles.

use bytesize::ByteSize;

use super::tiling::{MAX_SOUP_SIDE, MAX_TILES};
use crate::census::UnsupportedRule;
use crate::life::{Point, Size};
use crate::soups::results_file::ResultsFileError;
use crate::support::threads::ThreadError;
use crate::support::wording::grouped;
use crate::world::SimulationError;
use crate::world::progress::Cancelled;

/// The maximum number of missing tiles that an error message lists.
const MAX_LISTED_TILES: usize = 20;

/// Where an error names a tile by a `Point`, that is the tile's top-left cell.
#[derive(Debug, thiserror::Error)]
pub enum TileError {
    #[error("only a whole random soup, on a plain torus or within a dead border, can be run in tiles")]
    NotASoup,
    #[error("this cannot be run in tiles, which take the same rules as the census")]
    Rule(#[source] UnsupportedRule),
    #[error("a {size} soup is too large: in tiles, a side is at most 16M, which is {} cells", grouped(MAX_SOUP_SIDE))]
    SideTooLong { size: Size },
    #[error("that makes {} tiles, and the limit is {}", grouped(*count), grouped(MAX_TILES))]
    TooManyTiles { count: u64 },
    #[error(
        "a tile with a halo of {} cells needs at least {} of memory, which is more than there is",
        grouped(*halo), ByteSize(*needed)
    )]
    NoMemoryForHalo { halo: u32, needed: u64 },
    #[error("a tile and its halo do not fit")]
    WindowTooLarge(#[source] crate::engine::TooLarge),
    #[error("shards add up only if they are of the same soup, and this one's seed or size is left open")]
    ShardOfUnknownSoup,
    #[error(
        "the tile at {},{} cannot be proved, because in this soup changes travel farther than any halo that fits in \
         memory (about {} cells)",
        tile.x, tile.y, grouped(*max_halo)
    )]
    NoHaloFits { tile: Point, max_halo: u32 },
    #[error(
        "the tile at {},{} has not settled by generation {}, and tiles can be counted only once all have settled",
        tile.x, tile.y, grouped(*cap)
    )]
    NotSettled { tile: Point, cap: u64 },
    #[error("the soup has a ship that never hits anything, which tiles cannot prove")]
    EndlessShip,
    #[error(
        "an object that is too large to name crosses the border of the tile at {},{}, so tiles cannot count this soup",
        .0.x, .0.y
    )]
    OversizedObject(Point),
    #[error(
        "the objects' periods have no common multiple below 2^64, so no generation shows them all in their first phase"
    )]
    NoCommonPeriod,
    #[error("the tiles' results contradict each other, so a device has computed wrongly or a results file was changed")]
    Contradiction,
    #[error("{}", describe_missing(numbers, *count))]
    Missing { numbers: Vec<u64>, count: u64 },
    #[error("{0}")]
    Simulation(#[from] SimulationError),
    #[error("{0}")]
    File(#[from] ResultsFileError),
    #[error("{0}")]
    Threads(#[from] ThreadError),
    #[error("{0}")]
    Cancelled(#[from] Cancelled),
}

fn describe_missing(numbers: &[u64], count: u64) -> String {
    let mut list = numbers.iter().take(MAX_LISTED_TILES).map(u64::to_string).collect::<Vec<_>>().join(", ");
    if numbers.len() > MAX_LISTED_TILES {
        list += ", ...";
    }
    format!(
        "the files lack {} of the {} tiles (missing: {list}); shard I of N has the tiles I, I+N, I+2N and so on, so \
         finish those shards and merge their files too",
        grouped(numbers.len()),
        grouped(count)
    )
}
