//! Finds a small cluster with bit operations on a whole square of cells at once. Nearly all clusters of ash are small,
//! and this is many times faster than visiting their cells one by one.

use super::CellSet;
use crate::life::{BitGrid, Point};
use std::hash::{Hash, Hasher};

/// The side of a square, in cells.
pub const SQUARE_SIDE: u32 = 16;

/// Cells that are this far apart can be linked. A cluster is known to be whole only if it keeps this distance from the
/// edges of its square.
const LINK_RANGE: u32 = 2;

/// The place in its square of the first cell of a cluster, in reading order. The rest of the cluster lies below that
/// cell, on both sides of it.
pub const FIRST_COLUMN: u32 = 7;
pub const FIRST_ROW: u32 = LINK_RANGE;

const ROWS_PER_WORD: usize = 4;
const ROW_MASK: u64 = (1 << SQUARE_SIDE) - 1;

/// Multiplying one row by this repeats it in all the rows of a word.
const EVERY_ROW: u64 = u64::MAX / ROW_MASK;

/// The cells of a word that are within `LINK_RANGE` of the left or the right edge.
const SIDE_EDGES: u64 = 0xc003 * EVERY_ROW;

/// The cells of the first word that come before a cluster's first cell, in reading order.
const BEFORE_FIRST_CELL: u64 = FIRST_CELL - 1;
const FIRST_CELL: u64 = 1 << (FIRST_ROW * SQUARE_SIDE + FIRST_COLUMN);

/// The cells of the last word that are within `LINK_RANGE` of the bottom edge.
const BOTTOM_EDGE: u64 = !(u64::MAX >> (LINK_RANGE * SQUARE_SIDE));

/// The top rows of a square of cells, four in each word, with the top-left cell in the lowest bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rows<const WORDS: usize>([u64; WORDS]);

pub type Square = Rows<4>;

// A derived hash would treat the words as a string of bytes, which is several times slower.
impl Hash for Square {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for word in self.0 {
            hasher.write_u64(word);
        }
    }
}

/// The position of a square on a grid.
#[derive(Clone, Copy)]
pub struct SquarePlace {
    /// The offset in the grid's bytes of the top-left cell, and its bit in that byte.
    byte: usize,
    bit: u32,
    row_bytes: usize,
}

impl SquarePlace {
    /// Returns the place of the square for a cluster whose first cell is at `(x, y)`. The square and one more row below
    /// it must lie on the grid, because a row is read with a few bytes to spare.
    #[inline(always)]
    pub fn around(grid: &BitGrid, x: u32, y: u32) -> Self {
        let left = x - FIRST_COLUMN;
        let row_bytes = size_of::<u64>() * grid.stride();
        Self { byte: (y - FIRST_ROW) as usize * row_bytes + left as usize / 8, bit: left % 8, row_bytes }
    }

    #[inline(always)]
    fn row_start(self, row: usize) -> usize {
        self.byte + row * self.row_bytes
    }
}

impl<const WORDS: usize> Rows<WORDS> {
    #[inline(always)]
    pub fn read(grid: &BitGrid, place: SquarePlace) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(grid.words());
        let mut words = [0; WORDS];
        for row in 0..WORDS * ROWS_PER_WORD {
            let cells: u32 = bytemuck::pod_read_unaligned(&bytes[place.row_start(row)..][..size_of::<u32>()]);
            let cells = u64::from(cells >> place.bit) & ROW_MASK;
            words[row / ROWS_PER_WORD] |= cells << (row % ROWS_PER_WORD * SQUARE_SIDE as usize);
        }
        Self(words)
    }

    /// Makes the cells of a cluster dead on the grid.
    #[inline(always)]
    pub fn erase_from(self, grid: &mut BitGrid, place: SquarePlace) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(grid.words_mut());
        for row in FIRST_ROW as usize..WORDS * ROWS_PER_WORD - LINK_RANGE as usize {
            let target = &mut bytes[place.row_start(row)..][..size_of::<u32>()];
            let cells: u32 = bytemuck::pod_read_unaligned(target);
            target.copy_from_slice(&(cells & !(self.row(row) << place.bit)).to_le_bytes());
        }
    }

    #[inline(always)]
    fn row(self, row: usize) -> u32 {
        (self.0[row / ROWS_PER_WORD] >> (row % ROWS_PER_WORD * SQUARE_SIDE as usize) & ROW_MASK) as u32
    }

    /// Returns the cluster among these cells that starts at the place for a first cell. Returns `None` if it has an
    /// earlier cell, or comes so near an edge that it may go on beyond.
    ///
    /// `links_corners` says whether cells are linked that are two apart in both directions.
    #[inline(always)]
    pub fn first_cluster(self, links_corners: bool) -> Option<Self> {
        let mut cluster = Self([0; WORDS]);
        cluster.0[0] = FIRST_CELL;
        loop {
            // Two rounds find the whole of the commonest objects, and testing only after both saves a branch.
            let once = cluster.with_linked_cells(links_corners).and(self);
            cluster = once.with_linked_cells(links_corners).and(self);
            if cluster == once {
                break;
            }
        }
        let all_words = cluster.0.iter().fold(0, |all, word| all | word);
        let outside = all_words & SIDE_EDGES | cluster.0[0] & BEFORE_FIRST_CELL | cluster.0[WORDS - 1] & BOTTOM_EDGE;
        (outside == 0).then_some(cluster)
    }

    /// Returns these cells and all that could be linked to them. A cell at a side edge spills into the next row, which
    /// is harmless because a cluster with such a cell is rejected.
    #[inline(always)]
    fn with_linked_cells(self, links_corners: bool) -> Self {
        let widen = |word: u64| word | word << 1 | word >> 1;
        let narrow = Self(std::array::from_fn(|word| widen(self.0[word])));
        let wide = Self(std::array::from_fn(|word| widen(narrow.0[word])));
        let far = if links_corners { wide } else { narrow };
        Self(std::array::from_fn(|word| wide.0[word] | wide.rows_apart(word, 1) | far.rows_apart(word, 2)))
    }

    /// Returns the cells of one word that have one of these cells exactly so many rows above or below them.
    #[inline(always)]
    fn rows_apart(self, word: usize, rows: u32) -> u64 {
        let shift = rows * SQUARE_SIDE;
        let above = if word > 0 { self.0[word - 1] } else { 0 };
        let below = if word + 1 < WORDS { self.0[word + 1] } else { 0 };
        self.0[word] << shift | above >> (u64::BITS - shift) | self.0[word] >> shift | below << (u64::BITS - shift)
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == [0; WORDS]
    }

    /// Returns a whole square, with dead cells below these rows.
    #[inline(always)]
    pub fn to_square(self) -> Square {
        Rows(std::array::from_fn(|word| self.0.get(word).copied().unwrap_or(0)))
    }

    /// Returns the cells, relative to the place for a first cell.
    pub fn to_cells(self) -> CellSet {
        let mut cells = Vec::new();
        for row in 0..WORDS * ROWS_PER_WORD {
            for column in (0..SQUARE_SIDE).filter(|column| self.row(row) >> column & 1 != 0) {
                let x = i64::from(column) - i64::from(FIRST_COLUMN);
                cells.push(Point { x, y: row as i64 - i64::from(FIRST_ROW) });
            }
        }
        cells.into_iter().collect()
    }
}
