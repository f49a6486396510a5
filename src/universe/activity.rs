//! Where a world is changing, as told by the engine's summaries.

use super::{Universe, UniverseError};
use crate::gpu::Pending;
use crate::life::summary::{Block, FULL_SHARE, MAX_LEVEL, Window};
use crate::life::{Point, Rect};

/// Finer tiles mean smaller patches to read, and more to fetch and search at each look.
const FINEST_LEVEL: u32 = 6;
const MOST_TILES: u64 = 1 << 18;

/// The whole grid in square tiles.
pub(super) struct Tiles {
    extent: Rect,
    window: Window,
    blocks: Vec<Block>,
}

impl Tiles {
    pub(super) fn all(&self) -> impl Iterator<Item = (usize, Block)> {
        self.blocks.iter().copied().enumerate()
    }

    pub(super) fn active(&self) -> impl Iterator<Item = (Rect, Block)> {
        self.all().filter(|(_, block)| block.active > 0).map(|(index, block)| (self.rect(index), block))
    }

    pub(super) fn rect(&self, index: usize) -> Rect {
        let (across, level) = (self.window.blocks.width as usize, self.window.level);
        let corner = Point { x: ((index % across) as i64) << level, y: ((index / across) as i64) << level };
        let Point { x: left, y: top } = self.extent.corner() + corner;
        let (right, bottom) = (left + (1 << level), top + (1 << level));
        Rect { left, top, right: right.min(self.extent.right), bottom: bottom.min(self.extent.bottom) }
    }

    pub(super) fn has_activity(&self) -> bool {
        self.blocks.iter().any(|block| block.active > 0)
    }

    /// The active tiles whose summaries differ from those that `earlier` has for the same place.
    pub(super) fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = Rect> + 'a {
        self.active().filter(|&(tile, block)| earlier.block_of(tile) != Some(block)).map(|(tile, _)| tile)
    }

    /// Its summary, if `tile` is one of these.
    fn block_of(&self, tile: Rect) -> Option<Block> {
        let (area, level) = (tile.on_grid(self.extent)?, self.window.level);
        let index = (area.y >> level) as usize * self.window.blocks.width as usize + (area.x >> level) as usize;
        (self.rect(index) == tile).then(|| self.blocks[index])
    }

    /// Whether a tile or any of the eight round it is active.
    pub(super) fn is_near_activity(&self, index: usize) -> bool {
        let (across, down) = (self.window.blocks.width as usize, self.window.blocks.height as usize);
        let around = |place: usize, count: usize| place.saturating_sub(1)..count.min(place + 2);
        around(index / across, down)
            .any(|row| around(index % across, across).any(|column| self.blocks[row * across + column].active > 0))
    }
}

impl Universe {
    pub(super) fn tiles(&mut self) -> Result<Tiles, UniverseError> {
        Ok(self.request_tiles()?.wait()?)
    }

    pub(super) fn request_tiles(&mut self) -> Result<Pending<Tiles>, UniverseError> {
        self.make_room_to_look_ahead()?;
        let (size, extent) = (self.size(), self.extent());
        let is_coarse_enough = |&level: &u32| Window::blocks_in(size, level).cells() <= MOST_TILES;
        let level = (FINEST_LEVEL..MAX_LEVEL).find(is_coarse_enough).unwrap_or(MAX_LEVEL);
        let window = Window { level, blocks: Window::blocks_in(size, level).area(), with_activity: true };
        Ok(self.engine.request_summary(window)?.map(move |blocks| Tiles { extent, window, blocks }))
    }

    /// How many cells will differ `ACTIVITY_SPAN` generations from now.
    pub fn request_active_cells(&mut self) -> Result<Pending<u64>, UniverseError> {
        /// The largest blocks whose shares are exact counts.
        const LEVEL: u32 = FULL_SHARE.ilog2() / 2;
        self.make_room_to_look_ahead()?;
        let all = Window::blocks_in(self.size(), LEVEL).area();
        let count = |blocks: Vec<Block>| {
            blocks.iter().map(|block| u64::from(block.active)).sum::<u64>() / u64::from(FULL_SHARE >> (2 * LEVEL))
        };
        let mut counts = vec![Pending::ready(self.escaped.active_cells(self.generation()))];
        for blocks in all.bands((MOST_TILES as u32).div_ceil(all.width)) {
            counts.push(self.engine.request_summary(Window { level: LEVEL, blocks, with_activity: true })?.map(count));
        }
        Ok(Pending::all(counts).map(|counts| counts.into_iter().sum()))
    }
}
