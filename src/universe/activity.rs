//! Where a world is changing, as told by the engine's summaries.

use super::{Universe, UniverseError};
use crate::engine::EngineError;
use crate::life::summary::{ACTIVITY_SPAN, Block, FULL_SHARE, MAX_LEVEL, Window};
use crate::life::{Area, Edges, Point, Rect};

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
        self.make_room_to_look_ahead()?;
        let size = self.engine.grid().size;
        let is_coarse_enough = |&level: &u32| Window::blocks_in(size, level).cells() <= MOST_TILES;
        let level = (FINEST_LEVEL..MAX_LEVEL).find(is_coarse_enough).unwrap_or(MAX_LEVEL);
        let blocks = Window::blocks_in(size, level).area();
        let window = Window { level, blocks, with_activity: true };
        Ok(Tiles { extent: self.extent(), window, blocks: self.blocks(level, blocks)? })
    }

    /// How many cells will differ `ACTIVITY_SPAN` generations from now.
    pub fn active_cells(&mut self) -> Result<u64, UniverseError> {
        /// The largest blocks whose shares are exact counts.
        const LEVEL: u32 = FULL_SHARE.ilog2() / 2;
        self.make_room_to_look_ahead()?;
        let all = Window::blocks_in(self.engine.grid().size, LEVEL).area();
        let mut shares = 0;
        for band in all.bands((MOST_TILES as u32).div_ceil(all.width)) {
            shares += self.blocks(LEVEL, band)?.iter().map(|block| u64::from(block.active)).sum::<u64>();
        }
        Ok(shares / u64::from(FULL_SHARE >> (2 * LEVEL)) + self.escaped.active_cells(self.generation()))
    }

    fn blocks(&mut self, level: u32, blocks: Area) -> Result<Vec<Block>, EngineError> {
        Ok(self.engine.summarise(Window { level, blocks, with_activity: true })?.into_host()?)
    }

    /// On the open plane, the grid's border must not show in a summary.
    fn make_room_to_look_ahead(&mut self) -> Result<(), UniverseError> {
        if self.edges == Edges::Open && self.make_room()?.is_some_and(|room| room < ACTIVITY_SPAN.into()) {
            return Err(UniverseError::NoRoom { generation: self.generation(), cause: "the memory is used up".into() });
        }
        Ok(())
    }
}
