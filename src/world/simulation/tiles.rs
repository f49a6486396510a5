//! A coarse map of where a world is changing, for settling and the census.

use super::SummaryLayout;
use crate::census;
use crate::life::Rect;
use crate::life::summary::{BlockSummary, LodRegion, MAX_LEVEL};

/// Finer tiles mean smaller patches to read, but a larger map to fetch and search.
pub(super) const FINEST_LEVEL: u32 = 6;
pub(super) const MAX_TILES: u64 = 1 << 18;

/// Square tiles, each with its shares of occupied and of active cells.
pub enum ActivityTiles {
    All(TileGrid),
    /// Only the active ones, in reading order.
    Active(Vec<(Rect, BlockSummary)>),
}

impl ActivityTiles {
    pub(super) fn of_active(mut tiles: Vec<(Rect, BlockSummary)>) -> Self {
        tiles.sort_unstable_by_key(|(tile, _)| (tile.top, tile.left));
        Self::Active(tiles)
    }

    fn active_blocks(&self) -> Box<dyn Iterator<Item = (Rect, BlockSummary)> + '_> {
        match self {
            Self::All(grid) => Box::new(
                grid.all().filter(|(_, block)| block.active > 0).map(|(index, block)| (grid.rect(index), block)),
            ),
            Self::Active(tiles) => Box::new(tiles.iter().copied()),
        }
    }

    pub fn active(&self) -> impl Iterator<Item = Rect> {
        self.active_blocks().map(|(tile, _)| tile)
    }

    /// The active tiles, with those that lie close together joined.
    pub fn active_areas(&self) -> Vec<Rect> {
        census::merge_nearby_tiles(self.active())
    }

    pub fn has_activity(&self) -> bool {
        self.active().next().is_some()
    }

    /// The active tiles whose shares differ from those that `earlier` has for the same place.
    pub fn changed_since(&self, earlier: &Self) -> impl Iterator<Item = Rect> {
        self.active_blocks().filter(|&(tile, block)| earlier.block_of(tile) != Some(block)).map(|(tile, _)| tile)
    }

    /// Returns `None` if `tile` is not exactly one of these tiles.
    fn block_of(&self, tile: Rect) -> Option<BlockSummary> {
        let (found, block) = match self {
            Self::All(grid) => {
                let area = tile.on_grid(grid.layout.extent)?;
                let LodRegion { level, blocks, .. } = grid.layout.region;
                let index = (area.y >> level) as usize * blocks.width as usize + (area.x >> level) as usize;
                (grid.rect(index), grid.blocks[index])
            }
            Self::Active(tiles) => {
                tiles[tiles.binary_search_by_key(&(tile.top, tile.left), |(tile, _)| (tile.top, tile.left)).ok()?]
            }
        };
        (found == tile).then_some(block)
    }
}

/// Every tile of a grid.
pub struct TileGrid {
    pub(super) layout: SummaryLayout,
    pub(super) blocks: Vec<BlockSummary>,
}

impl TileGrid {
    /// The level of the tiles that `extent` is cut into.
    pub(super) fn level_for(extent: Rect) -> u32 {
        let tiles =
            |level: u32| extent.width().div_ceil(1 << level).saturating_mul(extent.height().div_ceil(1 << level));
        (FINEST_LEVEL..MAX_LEVEL).find(|&level| tiles(level) <= MAX_TILES).unwrap_or(MAX_LEVEL)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (usize, BlockSummary)> {
        self.blocks.iter().copied().enumerate()
    }

    pub(super) fn rect(&self, index: usize) -> Rect {
        self.layout.block_rect(index).intersection(self.layout.extent).expect("a tile starts within the extent")
    }

    /// Whether a tile or any of the eight round it is active.
    pub(super) fn is_near_activity(&self, index: usize) -> bool {
        let (across, down) = (self.layout.region.blocks.width as usize, self.layout.region.blocks.height as usize);
        let around = |place: usize, count: usize| place.saturating_sub(1)..count.min(place + 2);
        around(index / across, down)
            .any(|row| around(index % across, across).any(|column| self.blocks[row * across + column].active > 0))
    }
}
