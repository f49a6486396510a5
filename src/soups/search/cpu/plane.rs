//! The cells round one soup, stored so that stepping reads them without shuffling.
//!
//! A *strip* is a column 52 cells wide, so that a word holds one of its rows and six more cells from each side. A
//! *block* is six rows of a strip.

use std::ops::Range;

use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{BitGrid, Point, Rect};

/// The number of generations in a step, which is also the number of cells that a change can spread in one step.
pub const SPAN: usize = ACTIVITY_SPAN as usize;

pub const STRIP_WIDTH: usize = 64 - 2 * SPAN;
pub const STRIP_BITS: u64 = (1 << STRIP_WIDTH) - 1;
pub const STRIPS: usize = 37;
pub const BLOCKS_PER_STRIP: usize = 320;

/// The rows of a block. Each row has its leftmost cell in bit 0.
pub type Block = [u64; SPAN];

pub type Strip = [Block; BLOCKS_PER_STRIP];

/// A grid of fixed size, stored as strips. Its coordinates start at 0, and every rectangle that is given to its methods
/// must lie left of the last strip.
pub struct Plane {
    pub strips: Box<[Strip; STRIPS]>,
}

impl Plane {
    pub const WHOLE: Rect =
        Rect { left: 0, top: 0, right: (STRIPS * STRIP_WIDTH) as i64, bottom: (BLOCKS_PER_STRIP * SPAN) as i64 };

    pub fn new() -> Self {
        let strips = vec![[[0; SPAN]; BLOCKS_PER_STRIP]; STRIPS].into_boxed_slice();
        Self { strips: strips.try_into().expect("it has that length") }
    }

    /// Returns `height` rows of `width` cells, from `corner` downwards. `width` must be at most `STRIP_WIDTH`.
    #[inline(always)]
    pub fn rows(&self, corner: Point, width: u64, height: u64) -> impl Iterator<Item = u64> {
        let strip = corner.x as usize / STRIP_WIDTH;
        let shift = corner.x as usize % STRIP_WIDTH;
        let rows = |strip: usize| &self.strips[strip].as_flattened()[corner.y as usize..][..height as usize];
        let join = move |(west, east): (&u64, &u64)| (west >> shift | east << (STRIP_WIDTH - shift)) & !(!0 << width);
        rows(strip).iter().zip(rows(strip + 1)).map(join)
    }

    /// Flips the cells whose bits are set, in a row no wider than a strip.
    #[inline(always)]
    pub fn flip(&mut self, first: Point, bits: u64) {
        let strip = first.x as usize / STRIP_WIDTH;
        let shift = first.x as usize % STRIP_WIDTH;
        self.strips[strip].as_flattened_mut()[first.y as usize] ^= bits << shift & STRIP_BITS;
        self.strips[strip + 1].as_flattened_mut()[first.y as usize] ^= bits >> (STRIP_WIDTH - shift);
    }

    #[inline(always)]
    pub fn set(&mut self, cell: Point) {
        let x = cell.x as usize;
        let y = cell.y as usize;
        self.strips[x / STRIP_WIDTH].as_flattened_mut()[y] |= 1 << (x % STRIP_WIDTH);
    }

    /// Clears every block that touches `rect`.
    pub fn clear(&mut self, rect: Rect) {
        for strip in &mut self.strips[strips_of(rect)] {
            strip[blocks_of(rect)].fill([0; SPAN]);
        }
    }

    /// Returns the population of the blocks that touch `rect`.
    pub fn population(&self, rect: Rect) -> u64 {
        let rows = self.strips[strips_of(rect)].iter().flat_map(|strip| strip[blocks_of(rect)].as_flattened());
        rows.map(|row| u64::from(row.count_ones())).sum()
    }

    /// Returns the bounding box of the live cells, or `None` if there are none. All live cells must be in `rect`.
    #[inline(always)]
    pub fn bounds(&self, rect: Rect) -> Option<Rect> {
        // If a strip has live cells, this gives its first column and the mask of the columns that have any.
        let columns = |strip: usize| {
            let any = self.strips[strip][blocks_of(rect)].as_flattened().iter().fold(0, |any, row| any | row);
            (any != 0).then_some((strip * STRIP_WIDTH, any))
        };
        let (west, west_cells) = strips_of(rect).find_map(columns)?;
        let (east, east_cells) = strips_of(rect).rev().find_map(columns)?;
        let left = west + west_cells.trailing_zeros() as usize;
        let right = east + east_cells.ilog2() as usize + 1;
        let strips = &self.strips[strips_of(rect)];
        let has_cells = |&y: &i64| strips.iter().fold(0, |any, strip| any | strip.as_flattened()[y as usize]) != 0;
        let top = (rect.top..rect.bottom).find(has_cells)?;
        let last = (rect.top..rect.bottom).rfind(has_cells)?;
        Some(Rect { left: left as i64, top, right: right as i64, bottom: last + 1 })
    }

    /// Returns one of the live cells in `rect`, or `None` if there are none.
    #[inline(always)]
    pub fn find_cell(&self, rect: Rect) -> Option<Point> {
        strips_of(rect).find_map(|strip| {
            let left = (strip * STRIP_WIDTH) as i64;
            let columns_left_of = |x: i64| !(!0u64 << (x - left).clamp(0, STRIP_WIDTH as i64));
            let mask = columns_left_of(rect.right) & !columns_left_of(rect.left);
            let rows = &self.strips[strip].as_flattened()[rect.top as usize..rect.bottom as usize];
            let y = rows.iter().position(|row| row & mask != 0)?;
            Some(Point { x: left + i64::from((rows[y] & mask).trailing_zeros()), y: rect.top + y as i64 })
        })
    }

    pub fn to_grid(&self, rect: Rect) -> BitGrid {
        let mut grid = BitGrid::new(rect.size().expect("a plane is small"), 1);
        for x in (0..rect.width()).step_by(STRIP_WIDTH) {
            let width = (rect.width() - x).min(STRIP_WIDTH as u64);
            let rows = self.rows(Point { x: rect.left + x as i64, y: rect.top }, width, rect.height());
            for (y, bits) in (0..).zip(rows) {
                BitGrid::add_bits(grid.row_mut(y, 0), x as usize, bits);
            }
        }
        grid
    }
}

/// Returns the indices of the strips that `rect` touches.
#[inline(always)]
pub fn strips_of(rect: Rect) -> Range<usize> {
    rect.left as usize / STRIP_WIDTH..(rect.right as usize).div_ceil(STRIP_WIDTH)
}

/// Returns the indices, within a strip, of the blocks that `rect` touches.
#[inline(always)]
pub fn blocks_of(rect: Rect) -> Range<usize> {
    rect.top as usize / SPAN..(rect.bottom as usize).div_ceil(SPAN)
}
