//! A small set of live cells, stored as a sorted list of positions.

use super::IsotropicRule;
use super::totalistic::Wrapping;
use crate::life::{BitGrid, Point, Rect};

/// The positions of live cells, sorted in reading order and without duplicates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellSet(Vec<Point>);

impl FromIterator<Point> for CellSet {
    fn from_iter<Cells: IntoIterator<Item = Point>>(cells: Cells) -> Self {
        let mut cells: Vec<Point> = cells.into_iter().collect();
        cells.sort_unstable_by_key(|&cell| reading_order(cell));
        cells.dedup();
        Self(cells)
    }
}

/// Returns a key that sorts cells from top to bottom, and from left to right within a row.
pub(super) fn reading_order(cell: Point) -> (i64, i64) {
    (cell.y, cell.x)
}

impl CellSet {
    /// Returns the live cells of `grid`, whose top left cell is at `corner`.
    pub fn of_grid(grid: &BitGrid, corner: Point) -> Self {
        Self(grid.cells().map(|(x, y, _)| corner + Point { x: x.into(), y: y.into() }).collect())
    }

    /// Sets these cells to `state` in `grid`, which covers `rect`. Cells outside `rect` are left out.
    pub fn paint(&self, grid: &mut BitGrid, rect: Rect, state: u8) {
        let inside = self.0.iter().filter_map(|&cell| Rect::of_cell(cell).on_grid(rect));
        for area in inside {
            grid.set_state(area.x, area.y, state);
        }
    }

    /// Returns a grid that covers `rect`, with these cells live.
    pub fn to_grid(&self, rect: Rect) -> BitGrid {
        let mut grid = BitGrid::new(rect.size().expect("a shape is small"), 1);
        self.paint(&mut grid, rect, 1);
        grid
    }

    pub fn cells(&self) -> &[Point] {
        &self.0
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.0.iter().map(|&cell| Rect::of_cell(cell)).reduce(Rect::union)
    }

    pub(super) fn index_of(&self, cell: Point) -> Option<usize> {
        self.0.binary_search_by_key(&reading_order(cell), |&cell| reading_order(cell)).ok()
    }

    /// Returns the cells of this set that lie in the 3x3 block round `middle`. Each item is the cell's index in the
    /// set, and its position (0 to 8, in reading order) in the block.
    ///
    /// The block's cells in one row are adjacent in the set, so each row takes only one binary search.
    pub(super) fn indices_around(&self, middle: Point) -> impl Iterator<Item = (usize, usize)> {
        (0..3).flat_map(move |row| {
            let west = middle + Point { x: -1, y: row - 1 };
            let first = self.0.partition_point(|&cell| reading_order(cell) < reading_order(west));
            let in_row = self.0[first..].iter().take_while(move |cell| cell.y == west.y && cell.x < west.x + 3);
            (first..).zip(in_row.map(move |cell| (3 * row + cell.x - west.x) as usize))
        })
    }

    pub fn moved(&self, by: Point) -> Self {
        Self(self.0.iter().map(|&cell| cell + by).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).copied().collect()
    }

    /// Returns the offset that moves `earlier` onto this set, or `None` if this set is not a moved copy of `earlier`.
    pub(super) fn offset_from(&self, earlier: &Self) -> Option<Point> {
        let offset = *self.0.first()? - *earlier.0.first()?;
        let is_same = self.0.len() == earlier.0.len() && self.0.iter().zip(&earlier.0).all(|(&a, &b)| a - b == offset);
        is_same.then_some(offset)
    }

    /// Returns the next generation of these cells, as if there were no others. No cell is born outside `border`.
    pub fn next(&self, rule: IsotropicRule, border: Option<Rect>) -> Self {
        let Some(bounds) = self.bounds() else { return Self::default() };
        let grown = bounds.grown(1);
        let Some(rect) = grown.intersection(border.unwrap_or(grown)) else { return Self::default() };
        let next = rule.step(&self.to_grid(rect), Wrapping::NONE);
        Self::of_grid(&next, rect.corner())
    }
}

/// Returns the cells of the square that extends `radius` cells from `middle` in each direction, in reading order.
pub(super) fn cells_around(middle: Point, radius: i64) -> impl Iterator<Item = Point> {
    (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| middle + Point { x, y }))
}
