//! Random soups. A cell is a pure function of the seed, the density and its position, so any part of a soup can be made
//! on its own. `shaders/soup.wgsl` computes the same on the GPU. Neither may ever change its results: a seed gives the
//! same soup in every release.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::{BitGrid, Rect, Size, Symmetry};

/// The fraction of a soup's cells that are live. A soup rounds it to the nearest 65,536th.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Density(f64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a density is a number from 0 to 1, or a percentage, such as 0.37 or 37%")]
pub struct DensityError;

impl Density {
    pub const HALF: Self = Self(0.5);

    pub fn new(fraction: f64) -> Result<Self, DensityError> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err(DensityError);
        }
        // `abs` turns -0 into 0.
        Ok(Self(fraction.abs()))
    }

    /// Returns the fraction as it was given, without rounding.
    pub fn fraction(self) -> f64 {
        self.0
    }

    /// Returns the density in 65,536ths. A cell is live if its 16 random bits, as a number, are below this.
    pub fn threshold(self) -> u32 {
        (self.0 * 65536.0).round() as u32
    }
}

impl fmt::Display for Density {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Density {
    type Err = DensityError;

    fn from_str(text: &str) -> Result<Self, DensityError> {
        // Dividing by 100 would turn 5.7% into 0.057000000000000002.
        let fraction = match text.trim().strip_suffix('%') {
            Some(percent) => format!("{}e-2", percent.trim_end()).parse(),
            None => text.trim().parse(),
        };
        Self::new(fraction.map_err(|_| DensityError)?)
    }
}

/// A random field of live cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Soup {
    pub seed: u64,
    pub density: Density,
    pub symmetry: Symmetry,
    /// The part of the soup that a grid holds. Without a region, the soup is as large as the grid.
    pub region: Option<SoupRegion>,
}

/// Where a grid lies in a soup that is at least as large. Past the soup's right and bottom edges, the grid goes on
/// from the left and the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SoupRegion {
    /// The size of the whole soup.
    pub whole: Size,
    /// The column and the row of the grid's top-left cell, counted from the soup's top-left cell.
    pub left: u32,
    pub top: u32,
}

impl SoupRegion {
    /// Returns the region's top-left cell, in the coordinates of the whole soup.
    #[cfg(feature = "app")]
    pub fn corner(self) -> super::Point {
        self.whole.centred().corner() + super::Point { x: self.left.into(), y: self.top.into() }
    }
}

impl Soup {
    /// A soup without any live cell.
    pub const EMPTY: Self = Self::new(0, Density(0.0));

    pub const fn new(seed: u64, density: Density) -> Self {
        Self { seed, density, symmetry: Symmetry::C1, region: None }
    }

    /// Returns where a grid of this size lies in the soup.
    pub fn region_of(self, grid: Size) -> SoupRegion {
        self.region.unwrap_or(SoupRegion { whole: grid, left: 0, top: 0 })
    }

    /// Returns whether the cell at `(x, y)` is live, ignoring the soup's symmetry.
    #[cfg(feature = "app")]
    pub fn is_live(self, x: u32, y: u32) -> bool {
        let mut word = [0];
        self.fill_words(x / 64, y, &mut word);
        word[0] >> (x % 64) & 1 == 1
    }

    /// Returns the cells of `band`, which consists of whole rows of `whole`, the rectangle that the soup fills.
    pub fn band(self, whole: Rect, band: Rect, planes: u32) -> BitGrid {
        let size = whole.size().expect("a soup is no larger than a grid");
        let band_size = band.size().expect("a soup is no larger than a grid");
        let mut cells = BitGrid::new(band_size, planes);
        let first_row = (band.top - whole.top) as u32;
        for y in band_size.area().rows() {
            self.fill_row(size, first_row + y, cells.row_mut(y, 0));
        }
        cells
    }

    /// Writes row `y` of a grid of this size into `row`, with a bit for each cell.
    #[inline(always)]
    pub fn fill_row(self, size: Size, y: u32, row: &mut [u64]) {
        let SoupRegion { whole, left, top } = self.region_of(size);
        let y = (top + y) % whole.height();
        if self.symmetry != Symmetry::C1 {
            self.fill_symmetric_row(whole, left, y, size.width(), row);
        } else if left == 0 {
            self.fill_words(0, y, row);
            row[row.len() - 1] &= BitGrid::low_bits((size.width() - 1) % 64 + 1);
        } else {
            row.fill(0);
            let before_edge = size.width().min(whole.width() - left);
            self.copy_run(left, y, row, 0..before_edge);
            self.copy_run(0, y, row, before_edge..size.width());
        }
    }

    /// Copies cells of row `y`, from column `left` on and ignoring the symmetry, to these `columns` of `row`.
    #[inline(always)]
    fn copy_run(self, left: u32, y: u32, row: &mut [u64], columns: Range<u32>) {
        let length = columns.len() as u32;
        let mut words = vec![0; (left % 64 + length).div_ceil(64) as usize];
        self.fill_words(left / 64, y, &mut words);
        BitGrid::copy_bits(&words, left % 64, row, columns.start, length);
    }

    /// Writes `width` cells of row `y`, from column `left` on, of a symmetric soup whose size is `whole`.
    #[inline(always)]
    fn fill_symmetric_row(self, whole: Size, left: u32, y: u32, width: u32, row: &mut [u64]) {
        row.fill(0);
        // Neighbouring cells usually copy from the same word, so the latest word is kept, with its position.
        let mut word_position = None;
        let mut word = [0];
        for x in 0..width {
            let column = if left + x < whole.width() { left + x } else { left + x - whole.width() };
            let (source_x, source_y) = self.symmetry.source(whole, column, y);
            let source_position = Some((source_x / 64, source_y));
            if word_position != source_position {
                word_position = source_position;
                self.fill_words(source_x / 64, source_y, &mut word);
            }
            row[x as usize / 64] |= (word[0] >> (source_x % 64) & 1) << (x % 64);
        }
    }

    /// Fills `words` with cells of row `y`, starting at cell `64 * first_word` and ignoring the symmetry.
    #[inline(always)]
    fn fill_words(self, first_word: u32, y: u32, words: &mut [u64]) {
        let threshold = self.density.threshold();
        words.fill(if threshold > 0xffff { !0 } else { 0 });
        // Compares 64 random numbers with the threshold at once, a bit at a time. The bits below the threshold's lowest
        // set bit cannot affect the result.
        for bit in threshold.trailing_zeros()..16 {
            let is_set = threshold >> bit & 1 != 0;
            for (index, word) in words.iter_mut().enumerate() {
                let random = threefry(self.seed, [(first_word + index as u32) | bit << 28, y]);
                *word = if is_set { *word | random } else { *word & random };
            }
        }
    }
}

/// Returns 64 random bits that depend only on `key` and `counter`.
///
/// This is Threefry-2x32 with 20 rounds, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2,
/// 3" (2011). It needs only the 32-bit operations that every GPU has.
#[inline(always)]
pub fn threefry(key: u64, counter: [u32; 2]) -> u64 {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let low = key as u32;
    let high = (key >> 32) as u32;
    let keys = [low, high, low ^ high ^ 0x1bd1_1bda];
    let mut a = counter[0].wrapping_add(low);
    let mut b = counter[1].wrapping_add(high);
    for group in 1..=5 {
        for rotation in ROTATIONS[(group - 1) % 2] {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
        a = a.wrapping_add(keys[group % 3]);
        b = b.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
    }
    u64::from(b) << 32 | u64::from(a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threefry_gives_its_authors_known_answers() {
        assert_eq!(threefry(0, [0, 0]), 0x99ba4efe_6b200159);
        assert_eq!(threefry(!0, [!0, !0]), 0xbb002be7_1cb996fc);
    }

    #[test]
    fn a_soup_has_the_density_asked_for() {
        for fraction in [0.0, 0.003, 0.37, 0.5, 1.0] {
            let soup = Soup::new(7, Density::new(fraction).unwrap());
            let mut row = vec![0; 15_625];
            soup.fill_row(Size::square(1_000_000), 3, &mut row);
            let live: u32 = row.iter().map(|word| word.count_ones()).sum();
            let deviation = (1e6 * fraction * (1.0 - fraction)).sqrt();
            assert!((f64::from(live) - 1e6 * fraction).abs() <= 4.0 * deviation, "{fraction}: {live}");
        }
    }

    #[test]
    fn densities_parse_as_fractions_or_percentages() {
        assert_eq!("5.7%".parse(), Density::new(0.057));
        assert_eq!(" .5 ".parse(), Ok(Density::HALF));
        for bad in ["37", "-0.1", "101%", "NaN", ""] {
            assert_eq!(bad.parse::<Density>(), Err(DensityError), "{bad}");
        }
    }
}
