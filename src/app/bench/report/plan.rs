//! Chooses the report's grids from a GPU's rate, so that a slow one finishes in time too.

use crate::app::bench::durations::Durations;
use crate::app::bench::rate::DEEP_PASS_GENERATIONS;
use crate::life::Size;

/// A soup of this age is nearly all ash.
pub const SOUP_GENERATIONS: u64 = 24_000;

/// The limits on the side of a square grid that the plan chooses.
pub const MIN_SIDE: u32 = 64;
const MAX_SIDE: u32 = 65_536;

/// Other rules may be twenty times as slow as Life. Their grid therefore has at most this fraction of the cells that
/// Life could be timed on, and at most this side.
const RULES_CELL_FRACTION: f64 = 0.25;
const MAX_RULES_SIDE: u32 = 16_384;

#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    /// The sizes of the tori on which Life is timed, the smallest first. The last is also timed with other edges.
    pub sizes: Vec<Size>,
    /// The size on which other rules are timed.
    pub rules_size: Size,
    /// The size of the soups that run until they are ash.
    pub soup_size: Size,
}

impl Plan {
    /// Plans for a GPU that steps `rate` cells a second under Life. No grid has more cells than `max_size`.
    pub fn new(rate: f64, usual_sides: &[u32], max_size: Size, durations: &Durations) -> Self {
        let max_timed_cells = rate * durations.report_pass / DEEP_PASS_GENERATIONS;
        let max_timed_size = size_within(max_timed_cells, max_size);
        let mut sizes: Vec<Size> = usual_sides.iter().map(|&side| Size::square(side)).collect();
        // The usual sizes that are too large give way to the largest that is allowed.
        if sizes.last().is_none_or(|last| last.cells() > max_timed_size.cells()) {
            sizes.retain(|size| size.cells() < max_timed_size.cells());
            sizes.push(max_timed_size);
        }

        let largest_cells = sizes[sizes.len() - 1].cells() as f64;
        let rules_cells = (max_timed_cells * RULES_CELL_FRACTION).min(Size::square(MAX_RULES_SIDE).cells() as f64);
        let soup_cells = (rate * durations.report_soup / SOUP_GENERATIONS as f64).min(largest_cells);
        Self { sizes, rules_size: size_within(rules_cells, max_size), soup_size: size_within(soup_cells, max_size) }
    }

    pub fn largest(&self) -> Size {
        self.sizes[self.sizes.len() - 1]
    }
}

/// Returns `max_size` if that has no more than `max_cells`. Otherwise it returns the largest square within `max_cells`
/// whose side is a power of two, but none smaller than `MIN_SIDE`.
fn size_within(max_cells: f64, max_size: Size) -> Size {
    let max_cells = max_cells.min(Size::square(MAX_SIDE).cells() as f64);
    if max_cells >= max_size.cells() as f64 {
        return max_size;
    }
    let side = (max_cells.sqrt() as u32).max(MIN_SIDE);
    Size::square(1 << side.ilog2())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_shrink_with_the_rate_and_with_the_limit() {
        let sides = |rate: f64, largest: u32| {
            let plan =
                Plan::new(rate, &[1024, 4096, 16_384, 65_536], Size::square(largest), &Durations::scaled_by(1.0));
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
