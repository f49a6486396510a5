//! Chooses the report's grids from a GPU's rate, so that a slow one finishes in time too.

use crate::app::cli::bench::measure::DEEP_PASS;
use crate::life::Size;

/// A soup of this age is nearly all ash.
pub const SOUP_GENERATIONS: u64 = 24_000;

/// The most that one deep pass over a timed grid may take, and that a soup may take with every cell stepped.
const PASS_SECONDS: f64 = 1.0;
const SOUP_SECONDS: f64 = 15.0;

#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    /// For Life on a torus, the smallest first. The last is also timed with other edges.
    pub sizes: Vec<Size>,
    /// For other rules, which may be twenty times as slow.
    pub rules_size: Size,
    /// For the soups that run until they are ash.
    pub soup_size: Size,
}

impl Plan {
    /// `rate` is in cell updates a second, and `largest` is the most that is allowed.
    pub fn new(rate: f64, sides: &[u32], largest: Size) -> Self {
        // The largest grid allowed, or else a square whose side is a power of two, of no more than so many cells.
        let square = |cells: f64| match cells.min(Size::square(65_536).cells() as f64) {
            cells if cells >= largest.cells() as f64 => largest,
            cells => Size::square(1 << (cells.sqrt().max(64.0) as u32).ilog2()),
        };
        let top = square(rate * PASS_SECONDS / DEEP_PASS);
        let mut sizes: Vec<Size> = sides.iter().map(|&side| Size::square(side)).collect();
        if sizes.last().is_none_or(|last| last.cells() > top.cells()) {
            sizes.retain(|size| size.cells() < top.cells());
            sizes.push(top);
        }
        let top_cells = sizes[sizes.len() - 1].cells() as f64;
        Self {
            rules_size: square((rate * PASS_SECONDS / DEEP_PASS / 4.0).min(Size::square(16_384).cells() as f64)),
            soup_size: square((rate * SOUP_SECONDS / SOUP_GENERATIONS as f64).min(top_cells)),
            sizes,
        }
    }

    pub fn largest(&self) -> Size {
        self.sizes[self.sizes.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_shrink_with_the_rate_and_with_the_limit() {
        let sides = |rate: f64, largest: u32| {
            let plan = Plan::new(rate, &[1024, 4096, 16_384, 65_536], Size::square(largest));
            (
                plan.sizes.iter().map(|size| size.width()).collect::<Vec<_>>(),
                plan.rules_size.width(),
                plan.soup_size.width(),
            )
        };
        assert_eq!(sides(1.6e13, 1 << 19), (vec![1024, 4096, 16_384, 65_536], 16_384, 65_536));
        assert_eq!(sides(2e11, 1 << 19), (vec![1024, 4096, 16_384, 32_768], 16_384, 8192));
        assert_eq!(sides(1.8e9, 1 << 19), (vec![1024, 4096], 2048, 1024));
        assert_eq!(sides(1.6e13, 300), (vec![300], 300, 300));
    }
}
