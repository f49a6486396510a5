//! A coarse map of where a world is changing.

use super::SummaryLayout;
use crate::life::summary::{BlockSummary, LodRegion, MAX_BLOCK_LEVEL};
use crate::life::{Point, Rect};

/// The smallest tiles are 2 to the power of this in side. Finer tiles mean smaller patches to read, but a larger map
/// to fetch and search.
pub(super) const FINEST_LEVEL: u32 = 6;
/// Tiles are made larger until the map has no more than this many.
pub(super) const MAX_TILES: u64 = 1 << 18;

/// Square tiles, each with the fractions of its cells that are occupied and that are active.
pub enum ActivityTiles {
    /// A dense store lists every tile of its grid.
    All(TileGrid),
    /// A tree lists only the active tiles, in reading order, because its cells may lie very far apart.
    Active(Vec<(Rect, BlockSummary)>),
}

/// A tile that has cells in it.
pub struct OccupiedTile {
    pub rect: Rect,
    pub block: BlockSummary,
    /// Whether this tile or any of the eight round it is active.
    pub is_near_activity: bool,
}

impl ActivityTiles {
    pub(super) fn of_active(mut tiles: Vec<(Rect, BlockSummary)>) -> Self {
        tiles.sort_unstable_by_key(|(tile, _)| (tile.top, tile.left));
        Self::Active(tiles)
    }

    fn active_blocks(&self) -> Box<dyn Iterator<Item = (Rect, BlockSummary)> + '_> {
        match self {
            Self::All(grid) => {
                let active = grid.blocks.iter().enumerate().filter(|(_, block)| block.active > 0);
                Box::new(active.map(|(index, &block)| (grid.rect(index), block)))
            }
            Self::Active(tiles) => Box::new(tiles.iter().copied()),
        }
    }

    pub fn active(&self) -> impl Iterator<Item = Rect> {
        self.active_blocks().map(|(tile, _)| tile)
    }

    /// Returns the sum of the occupied fractions of the tiles that are listed.
    pub fn occupied_sum(&self) -> u64 {
        match self {
            Self::All(grid) => grid.blocks.iter().map(|block| u64::from(block.occupied)).sum(),
            Self::Active(tiles) => tiles.iter().map(|(_, block)| u64::from(block.occupied)).sum(),
        }
    }

    pub fn has_activity(&self) -> bool {
        self.active().next().is_some()
    }

    /// Returns the active tiles whose fractions differ from those that `earlier` has for the same place.
    pub fn changed_since(&self, earlier: &Self) -> impl Iterator<Item = Rect> {
        self.active_blocks().filter(|&(tile, block)| earlier.block_of(tile) != Some(block)).map(|(tile, _)| tile)
    }

    /// Whether `tile`, or any tile of its size beside it, is one of the active tiles.
    pub(super) fn is_near_activity(&self, tile: Rect) -> bool {
        let side = tile.width() as i64;
        let is_active = |offset: Point| self.block_of(tile.moved(offset)).is_some_and(|block| block.active > 0);
        [-side, 0, side].into_iter().any(|y| [-side, 0, side].into_iter().any(|x| is_active(Point { x, y })))
    }

    /// Returns the fractions of `tile`, or `None` if it is not exactly one of these tiles.
    fn block_of(&self, tile: Rect) -> Option<BlockSummary> {
        let (found, block) = match self {
            Self::All(grid) => {
                let area = tile.on_grid(grid.layout.extent)?;
                let LodRegion { level, blocks, .. } = grid.layout.region;
                let index = (area.y >> level) as usize * blocks.width as usize + (area.x >> level) as usize;
                (grid.rect(index), grid.blocks[index])
            }
            Self::Active(tiles) => {
                let place = tiles.binary_search_by_key(&(tile.top, tile.left), |(tile, _)| (tile.top, tile.left));
                tiles[place.ok()?]
            }
        };
        (found == tile).then_some(block)
    }
}

/// Every tile of a grid, row by row.
pub struct TileGrid {
    pub(super) layout: SummaryLayout,
    pub(super) blocks: Vec<BlockSummary>,
}

impl TileGrid {
    /// Returns the level of the tiles that `extent` is cut into. A tile's side is 2 to the power of its level.
    pub(super) fn level_for(extent: Rect) -> u32 {
        let tiles =
            |level: u32| extent.width().div_ceil(1 << level).saturating_mul(extent.height().div_ceil(1 << level));
        (FINEST_LEVEL..MAX_BLOCK_LEVEL).find(|&level| tiles(level) <= MAX_TILES).unwrap_or(MAX_BLOCK_LEVEL)
    }

    pub fn occupied(&self) -> Vec<OccupiedTile> {
        let occupied = self.blocks.iter().enumerate().filter(|(_, block)| block.occupied > 0);
        let describe = |(index, &block)| OccupiedTile {
            rect: self.rect(index),
            block,
            is_near_activity: self.is_near_activity(index),
        };
        occupied.map(describe).collect()
    }

    fn rect(&self, index: usize) -> Rect {
        self.layout.block_rect(index).intersection(self.layout.extent).expect("a tile starts within the extent")
    }

    fn is_near_activity(&self, index: usize) -> bool {
        let across = self.layout.region.blocks.width as usize;
        let down = self.layout.region.blocks.height as usize;
        let around = |place: usize, count: usize| place.saturating_sub(1)..count.min(place + 2);
        around(index / across, down)
            .any(|row| around(index % across, across).any(|column| self.blocks[row * across + column].active > 0))
    }
}
