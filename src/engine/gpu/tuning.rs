//! The kernel configs that tuning found fastest on one adapter.

use super::config::KernelConfig;
use crate::engine::Grid;

/// A measurement holds for grids with up to this many times more or fewer cells.
const MAX_SIZE_RATIO: f64 = 4.0;

/// A grid of this many cells occupies all of any GPU, so a measurement of it holds for all larger grids.
const SATURATING_CELLS: u64 = 1 << 28;

/// The fastest config for Life on a grid of `cells` cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tuned {
    pub cells: u64,
    #[serde(flatten)]
    pub config: KernelConfig,
}

impl Tuned {
    /// Returns the usable config that was measured at the nearest size, or `None` if none is near enough.
    pub(super) fn for_grid(all: &[Self], grid: &Grid, limits: &wgpu::Limits) -> Option<KernelConfig> {
        // Only Life is tuned.
        if !grid.rule.is_life() {
            return None;
        }
        let cells = grid.size.cells();
        let size_ratio = |tuned: &Self| (cells.max(tuned.cells) as f64) / (cells.min(tuned.cells) as f64);
        let is_usable = |tuned: &&Self| {
            let is_near =
                size_ratio(tuned) <= MAX_SIZE_RATIO || (tuned.cells >= SATURATING_CELLS && cells > tuned.cells);
            is_near && tuned.config.is_valid(limits) && tuned.config.suits_width(grid.size.width())
        };
        let nearest = all.iter().filter(is_usable).min_by(|a, b| size_ratio(a).total_cmp(&size_ratio(b)));
        nearest.map(|tuned| tuned.config)
    }
}
