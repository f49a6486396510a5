//! What the renderer needs to know of a world at one generation.

use glam::DVec2;

use super::Camera;
use crate::engine::Blocks;
use crate::life::summary::{MAX_LEVEL, Window};
use crate::life::{Area, Edges, Rect, Size};
use crate::universe::{Universe, UniverseError};

/// No picture has more blocks along a side than the smallest limit on a texture.
const MOST_BLOCKS_A_SIDE: u64 = 8192;

/// Nor more in all than fit the smallest limit on a binding.
const MOST_BLOCKS: u64 = 24 << 20;

const OVERVIEW_BLOCKS_A_SIDE: u32 = 384;

/// What a picture is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub camera: Camera,
    /// Pixels to take in beyond each side, so that the view can move before the next picture comes.
    pub margin: f64,
    pub with_activity: bool,
}

impl Sight {
    /// The blocks that this sight needs: about one to a pixel. Off the grid, this is one block from
    /// elsewhere, which draws as nothing.
    pub fn window(self, universe: &Universe) -> Window {
        let nothing = Window { level: 0, blocks: Size::ONE.area(), with_activity: false };
        let nearest = (-self.camera.zoom.log2()).round().clamp(0.0, MAX_LEVEL.into()) as u32;
        let fits = |window: &Window| {
            u64::from(window.blocks.width.max(window.blocks.height)) <= MOST_BLOCKS_A_SIDE
                && window.blocks.cells() <= MOST_BLOCKS
        };
        (nearest..=MAX_LEVEL).map_while(|level| self.window_at(level, universe)).find(fits).unwrap_or(nothing)
    }

    fn window_at(self, level: u32, universe: &Universe) -> Option<Window> {
        // The filters reach a few blocks beyond the view.
        let camera = Camera { viewport: self.camera.viewport + DVec2::splat(2.0 * self.margin), ..self.camera };
        let (wanted, extent) = (camera.visible().grown(6 << level), universe.extent());
        let area = if universe.edges() == Edges::Wrap {
            let axis = |start: i64, length: u64, side: u64| match length + (2 << level) < side {
                true => (start.rem_euclid(side as i64) as u32, length as u32 + (1 << level)),
                false => (0, side as u32),
            };
            let (x, width) = axis(wanted.left - extent.left, wanted.width(), extent.width());
            let (y, height) = axis(wanted.top - extent.top, wanted.height(), extent.height());
            Area { x, y, width, height }
        } else {
            wanted.on_grid(extent)?
        };
        let (x, y) = (area.x >> level, area.y >> level);
        let all = Window::blocks_in(universe.size(), level);
        let width = (area.right().div_ceil(1 << level) - x).min(all.width());
        let height = (area.bottom().div_ceil(1 << level) - y).min(all.height());
        Some(Window { level, blocks: Area { x, y, width, height }, with_activity: self.with_activity })
    }
}

#[derive(Clone)]
pub struct Picture {
    pub frame: Frame,
    pub blocks: Blocks,
}

/// Where a picture's blocks lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub window: Window,
    /// The grid that the window counts from.
    pub extent: Rect,
    pub size: Size,
    pub edges: Edges,
    pub states: u16,
    pub generation: u64,
}

impl Frame {
    pub fn of(universe: &Universe, window: Window) -> Self {
        Self {
            window,
            extent: universe.extent(),
            size: universe.size(),
            edges: universe.edges(),
            states: universe.rule().states(),
            generation: universe.generation(),
        }
    }
}

impl Picture {
    pub fn take(universe: &mut Universe, window: Window) -> Result<Self, UniverseError> {
        Ok(Self { frame: Frame::of(universe, window), blocks: universe.summarise(window)? })
    }

    pub fn of_sight(universe: &mut Universe, sight: Sight) -> Result<Self, UniverseError> {
        Self::take(universe, sight.window(universe))
    }

    /// The whole grid, coarsely.
    pub fn overview(universe: &mut Universe, with_activity: bool) -> Result<Self, UniverseError> {
        Self::take(universe, Window::overview(universe.size(), OVERVIEW_BLOCKS_A_SIDE, with_activity))
    }
}
