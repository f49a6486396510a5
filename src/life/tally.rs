//! Totals over a grid: its population, bounding box and digest. The shaders compute the same on the GPU.

use std::fmt;
use std::ops::Range;

use super::{Area, BitGrid};

/// The number of cells that are in a state other than 0, and their bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PopulationAndBounds {
    pub population: u64,
    pub bounds: Option<Area>,
}

impl PopulationAndBounds {
    #[inline(always)]
    pub fn of_rows(grid: &BitGrid, rows: Range<u32>) -> Self {
        let mut population = 0;
        let mut left = u32::MAX;
        let mut right = 0;
        let mut top = u32::MAX;
        let mut bottom = 0;
        let mut merged = Vec::new();
        for y in rows {
            let mut row = grid.row(y, 0);
            if grid.planes() > 1 {
                merged.clear();
                merged.extend((0..grid.size().width()).step_by(64).map(|x| grid.occupied(x, y)));
                row = &merged;
            }
            let Some(first) = row.iter().position(|&word| word != 0) else { continue };
            let last = row.iter().rposition(|&word| word != 0).unwrap_or(first);
            left = left.min(first as u32 * 64 + row[first].trailing_zeros());
            right = right.max(last as u32 * 64 + 64 - row[last].leading_zeros());
            top = top.min(y);
            bottom = y + 1;
            population += row[first..=last].iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        }
        Self {
            population,
            bounds: (population > 0).then(|| Area { x: left, y: top, width: right - left, height: bottom - top }),
        }
    }

    /// Combines the totals of two parts of a grid that have no cell in common.
    pub fn merged(self, other: Self) -> Self {
        let bounds = self.bounds.into_iter().chain(other.bounds).reduce(Area::union);
        Self { population: self.population + other.population, bounds }
    }
}

/// A fingerprint of an area's cells, the same on every engine and in every release.
///
/// Each half is a wrapping sum of the hashes of the 32-cell words that are not 0, so parts of the area can be summed in
/// any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub [u32; 2]);

/// Where an area lies in the larger frame to whose digest it contributes. By default the area is the frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct DigestOffset {
    /// The number of the frame's 32-cell words that lie to the left of the area.
    pub words: u32,
    /// The number of the frame's rows that lie above the area.
    pub rows: u32,
}

impl Digest {
    /// The digest goes by words of this many cells.
    pub const WORD_CELLS: u32 = 32;

    /// One salt for each half of the digest.
    const SALTS: [u32; 2] = [0x243f_6a88, 0x85a3_08d3];

    /// Returns the digest of a whole grid.
    pub fn of_grid(grid: &BitGrid) -> Self {
        let area = grid.size().area();
        Self::of_rows(grid, area, area.rows(), DigestOffset::default())
    }

    /// Returns what `rows` of the grid contribute to the digest of `area`, or of the frame in which that has `offset`.
    #[inline(always)]
    pub fn of_rows(grid: &BitGrid, area: Area, rows: Range<u32>, offset: DigestOffset) -> Self {
        let mut sums = [0u32; 2];
        let mut shifted = vec![0; area.width.div_ceil(64) as usize];
        for y in rows {
            let row = offset.rows + y - area.y;
            for plane in 0..grid.planes() {
                // A narrow area has a shortcut, since a tall, thin grid would spend its time setting up the loops
                // below.
                if area.width <= 32 {
                    let word = (BitGrid::bits_at(grid.row(y, plane), area.x) & BitGrid::low_bits(area.width)) as u32;
                    let hashes = Self::SALTS.map(|salt| word_hash(word, offset.words, row_key(row, plane, salt)));
                    sums = Self(sums).merged(Self(if word == 0 { [0; 2] } else { hashes })).0;
                    continue;
                }
                BitGrid::copy_bits(grid.row(y, plane), area.x, &mut shifted, 0, area.width);
                let words: &[u32] = bytemuck::cast_slice(&shifted);
                for (sum, salt) in sums.iter_mut().zip(Self::SALTS) {
                    let row_key = row_key(row, plane, salt).wrapping_add(offset.words);
                    for (column, &word) in words.iter().enumerate() {
                        let hash = word_hash(word, column as u32, row_key);
                        *sum = sum.wrapping_add(if word == 0 { 0 } else { hash });
                    }
                }
            }
        }
        Self(sums)
    }

    /// Returns what one 32-cell word of a plane contributes to a digest. The word must not be 0.
    pub fn of_word(word: u32, column: u32, row: u32, plane: u32) -> Self {
        Self(Self::SALTS.map(|salt| word_hash(word, column, row_key(row, plane, salt))))
    }

    /// Combines the digests of two parts of an area.
    pub fn merged(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }
}

/// Computes the digest of `ROWS` consecutive rows of one plane, a column of words at a time.
pub struct DigestRows<const ROWS: usize> {
    /// For each half of the digest, the key of each row.
    row_keys: [[u32; ROWS]; 2],
}

impl<const ROWS: usize> DigestRows<ROWS> {
    pub fn new(first_row: u32, plane: u32) -> Self {
        let keys_for = |salt| std::array::from_fn(|y| row_key(first_row.wrapping_add(y as u32), plane, salt));
        Self { row_keys: Digest::SALTS.map(keys_for) }
    }

    /// Returns what one column of words, a word from each row, contributes to the digest.
    #[inline(always)]
    pub fn of_column(&self, words: &[u32; ROWS], column: u32) -> Digest {
        let mut sums = [0u32; 2];
        for (sum, keys) in sums.iter_mut().zip(&self.row_keys) {
            for (&word, &key) in words.iter().zip(keys) {
                // The mask leaves out the words that are 0, without a branch.
                *sum = sum.wrapping_add(word_hash(word, column, key) & u32::from(word != 0).wrapping_neg());
            }
        }
        Digest(sums)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}

#[inline(always)]
fn row_key(row: u32, plane: u32, salt: u32) -> u32 {
    mix(mix(row ^ salt).wrapping_add(plane))
}

#[inline(always)]
fn word_hash(word: u32, column: u32, row_key: u32) -> u32 {
    mix(word ^ mix(row_key.wrapping_add(column)))
}

/// The finaliser of Austin Appleby's MurmurHash3.
#[inline(always)]
fn mix(value: u32) -> u32 {
    let value = (value ^ value >> 16).wrapping_mul(0x85eb_ca6b);
    let value = (value ^ value >> 13).wrapping_mul(0xc2b2_ae35);
    value ^ value >> 16
}
