//! One generation of a sparse pattern in host memory, as the squares of 32x32 cells that are not empty.

use foldhash::{HashMap, HashMapExt};

use crate::census::{CellReader, Deferred};
use crate::hashlife::quadtree::{LEAF_LEVEL, LEAF_SIDE, LeafPlane, Root, strips};
use crate::life::{BitGrid, Point, Rect};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;

/// The number of cells that `padded` adds on each side of a square.
pub const PADDING: usize = 3;

/// The rows of a square with its padding. The leftmost cell is in bit 0.
pub type PaddedSquare = [u64; LEAF_SIDE + 2 * PADDING];

const SIDE: i64 = LEAF_SIDE as i64;

pub struct Snapshot {
    pub population: u64,
    pub bounds: Option<Rect>,
    planes: usize,
    /// The top-left cell of each square, in reading order. The squares lie where a quadtree has its leaves.
    corners: Vec<Point>,
    /// The planes of all squares, one square after another.
    cells: Vec<LeafPlane>,
    index_of_corner: HashMap<Point, usize>,
}

impl Snapshot {
    pub fn take(simulation: &mut Simulation) -> Result<Self, SimulationError> {
        let population = simulation.population()?;
        let mut snapshot = Self {
            population: population.count as u64,
            bounds: population.bounds,
            planes: simulation.rule().planes() as usize,
            corners: Vec::new(),
            cells: Vec::new(),
            index_of_corner: HashMap::new(),
        };
        if let Some(tree) = simulation.cells_as_tree(None)? {
            for strip in strips(tree, LEAF_LEVEL) {
                for square in strip.squares {
                    snapshot.corners.push(Point { x: square.left, y: strip.top });
                    snapshot.cells.extend_from_slice(tree.store.cells(square.node));
                }
            }
        } else if let Some(bounds) = population.bounds {
            let rect = Root::aligned(bounds, LEAF_LEVEL);
            snapshot.add_grid(&simulation.read(rect)?, rect.corner());
        }
        snapshot.index_of_corner = snapshot.corners.iter().copied().zip(0..).collect();
        Ok(snapshot)
    }

    /// Adds the squares of a grid that is made of whole squares.
    fn add_grid(&mut self, grid: &BitGrid, corner: Point) {
        for top in (0..grid.size().height()).step_by(LEAF_SIDE) {
            for left in (0..grid.size().width()).step_by(LEAF_SIDE) {
                if (top..).take(LEAF_SIDE).all(|y| grid.occupied(left, y) as u32 == 0) {
                    continue;
                }
                self.corners.push(corner + Point { x: left.into(), y: top.into() });
                for plane in 0..grid.planes() {
                    let row = |y: usize| BitGrid::bits_at(grid.row(top + y as u32, plane), left) as u32;
                    self.cells.push(std::array::from_fn(row));
                }
            }
        }
    }

    /// Returns each square's top-left cell and its planes, in reading order.
    pub fn squares(&self) -> impl Iterator<Item = (Point, &[LeafPlane])> {
        self.corners.iter().copied().zip(self.cells.chunks_exact(self.planes))
    }

    /// Returns the planes of the square at `corner`, or `None` if it is empty.
    pub fn square(&self, corner: Point) -> Option<&[LeafPlane]> {
        Some(&self.cells[self.index_of_corner.get(&corner)? * self.planes..][..self.planes])
    }

    /// Calls `visit` with the position and the state of every cell that is not in state 0, a square at a time.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Point, u8)) {
        for (corner, planes) in self.squares() {
            for_each_bit(&occupied(planes), |x, y| {
                visit(corner + Point { x: x as i64, y: y as i64 }, state_in(planes, x, y));
            });
        }
    }

    pub fn state(&self, cell: Point) -> u8 {
        let corner = square_holding(cell);
        let Point { x, y } = cell - corner;
        self.square(corner).map_or(0, |planes| state_in(planes, x as usize, y as usize))
    }

    /// Returns the lowest plane of a square, with `PADDING` cells of its neighbours round it.
    pub fn padded(&self, corner: Point) -> PaddedSquare {
        let mut rows: PaddedSquare = [0; _];
        self.add_rows(corner - Point { x: PADDING as i64, y: PADDING as i64 }, LEAF_SIDE + 2 * PADDING, &mut rows);
        rows
    }

    /// Returns the lowest plane of the 32x32 cells from `corner` on, which need not be the corner of a square.
    pub fn unaligned_square(&self, corner: Point) -> LeafPlane {
        let mut rows = [0; LEAF_SIDE];
        self.add_rows(corner, LEAF_SIDE, &mut rows);
        rows.map(|row| row as u32)
    }

    /// Sets in `rows` the live cells of the rectangle that starts at `corner` and is up to 64 cells wide.
    fn add_rows(&self, corner: Point, width: usize, rows: &mut [u64]) {
        let first = square_holding(corner);
        let mask = BitGrid::low_bits(width as u32);
        for top in (first.y..corner.y + rows.len() as i64).step_by(LEAF_SIDE) {
            for left in (first.x..corner.x + width as i64).step_by(LEAF_SIDE) {
                let Some(planes) = self.square(Point { x: left, y: top }) else { continue };
                let source = &planes[0][(corner.y - top).max(0) as usize..];
                let target = &mut rows[(top - corner.y).max(0) as usize..];
                for (row, &bits) in target.iter_mut().zip(source) {
                    *row |= (u64::from(bits) >> (corner.x - left).max(0) << (left - corner.x).max(0)) & mask;
                }
            }
        }
    }

    /// Returns the lowest plane of any rectangle that is small enough to hold in memory.
    pub fn read(&self, rect: Rect) -> BitGrid {
        let mut grid = BitGrid::new(rect.size().expect("the rectangle is small"), 1);
        let aligned = Root::aligned(rect, LEAF_LEVEL);
        for top in (aligned.top..aligned.bottom).step_by(LEAF_SIDE) {
            for left in (aligned.left..aligned.right).step_by(LEAF_SIDE) {
                let corner = Point { x: left, y: top };
                let Some(planes) = self.square(corner) else { continue };
                let from = rect.on_grid(rect_of_square(corner)).expect("the square overlaps the rectangle");
                let to = rect_of_square(corner).on_grid(rect).expect("the square overlaps the rectangle");
                for (y, &row) in to.rows().zip(&planes[0][from.y as usize..]) {
                    let bits = u64::from(row >> from.x) & BitGrid::low_bits(from.width);
                    BitGrid::add_bits(grid.row_mut(y, 0), to.x as usize, bits);
                }
            }
        }
        grid
    }

    /// Returns how far `earlier` must be moved to have exactly these cells, or `None` if no move does that.
    pub fn offset_from(&self, earlier: &Self) -> Option<Point> {
        let offset = match (self.bounds, earlier.bounds) {
            (Some(own), Some(other)) => own.corner() - other.corner(),
            _ => Point::default(),
        };
        let mut is_same = self.population == earlier.population;
        if is_same {
            earlier.for_each_cell(|cell, state| is_same = is_same && self.state(cell + offset) == state);
        }
        is_same.then_some(offset)
    }

    /// Calls `visit` with the corner of each square in which this snapshot differs from another, and with a mask of
    /// the cells that differ.
    pub fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(Point, &LeafPlane)) {
        for (corner, planes) in self.squares() {
            match other.square(corner) {
                None => visit(corner, &occupied(planes)),
                Some(others) if others != planes => {
                    let differing = |y: usize| planes.iter().zip(others).fold(0, |any, (a, b)| any | (a[y] ^ b[y]));
                    visit(corner, &std::array::from_fn(differing));
                }
                Some(_) => {}
            }
        }
        for (corner, planes) in other.squares().filter(|&(corner, _)| self.square(corner).is_none()) {
            visit(corner, &occupied(planes));
        }
    }
}

/// Lets the census read a snapshot as if it were moved by `shift`.
pub struct SnapshotReader<'a> {
    pub snapshot: &'a Snapshot,
    pub shift: Point,
}

impl CellReader for SnapshotReader<'_> {
    type Error = std::convert::Infallible;

    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, Self::Error>, Self::Error> {
        let cells = self.snapshot.read(rect.moved(Point::default() - self.shift));
        Ok(Box::new(|| Ok(cells)))
    }

    fn report(&mut self, _: f64) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// Returns the top-left cell of the square that holds `cell`.
pub fn square_holding(cell: Point) -> Point {
    Root::aligned(Rect::of_cell(cell), LEAF_LEVEL).corner()
}

pub fn rect_of_square(corner: Point) -> Rect {
    Rect { left: corner.x, top: corner.y, right: corner.x + SIDE, bottom: corner.y + SIDE }
}

/// Returns a mask of a square's cells that are in any state but 0.
pub fn occupied(planes: &[LeafPlane]) -> LeafPlane {
    std::array::from_fn(|y| planes.iter().fold(0, |any, plane| any | plane[y]))
}

pub fn count_bits(mask: &LeafPlane) -> u64 {
    mask.iter().map(|row| u64::from(row.count_ones())).sum()
}

/// Calls `visit` with the column and the row of each bit that is set.
pub fn for_each_bit(mask: &LeafPlane, mut visit: impl FnMut(usize, usize)) {
    for (y, &row) in mask.iter().enumerate() {
        let mut rest = row;
        while rest != 0 {
            visit(rest.trailing_zeros() as usize, y);
            rest &= rest - 1;
        }
    }
}

fn state_in(planes: &[LeafPlane], x: usize, y: usize) -> u8 {
    planes.iter().rfold(0, |state, plane| state << 1 | (plane[y] >> x & 1) as u8)
}
