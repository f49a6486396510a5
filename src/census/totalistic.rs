//! Steps the small grids that a census looks at, which may have any width and may wrap, by counting neighbours.

use crate::life::BitGrid;
use crate::life::circuit::BitSum;
use crate::life::circuit::counting::{BlockCount, next_row};

/// A rule that goes by the number of a cell's neighbours, and has no B0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TotalisticRule {
    /// Bit `n` is set if a dead cell with `n` neighbours is born.
    pub birth: u16,
    /// Bit `n` is set if a live cell with `n` neighbours survives.
    pub survival: u16,
}

/// The axes along which a grid wraps round. Along any other axis it has a dead border.
#[derive(Clone, Copy)]
pub struct Wrapping {
    pub across: bool,
    pub down: bool,
}

impl Wrapping {
    pub const NONE: Self = Self { across: false, down: false };
}

/// For each cell of one row, the number of live cells among itself and its two neighbours, as two bit planes.
struct RowSums<'a> {
    ones: &'a mut [u64],
    twos: &'a mut [u64],
    has_cells: bool,
}

impl TotalisticRule {
    const LIFE: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    /// Returns the next generation.
    pub fn step(self, cells: &BitGrid, wrapping: Wrapping) -> BitGrid {
        if cells.stride() == 1 { self.step_narrow(cells, wrapping) } else { self.step_wide(cells, wrapping) }
    }

    /// Steps a grid whose rows are one word each, as those of most objects are. It needs no working memory.
    fn step_narrow(self, cells: &BitGrid, wrapping: Wrapping) -> BitGrid {
        let rows = cells.words();
        let top_bit = cells.size().width() - 1;
        let seam = u64::from(wrapping.across);
        let sum = |row: u64| BitSum::of(row << 1 | row >> top_bit & seam, row, row >> 1 | (row & seam) << top_bit);
        let above_first = if wrapping.down { rows[rows.len() - 1] } else { 0 };
        let below_last = if wrapping.down { rows[0] } else { 0 };

        let mut above = sum(above_first);
        let mut own = sum(rows[0]);
        let mut next = BitGrid::new(cells.size(), 1);
        for (y, word) in next.words_mut().iter_mut().enumerate() {
            let below = sum(rows.get(y + 1).copied().unwrap_or(below_last));
            self.apply(|_| [above, own, below], &rows[y..=y], std::slice::from_mut(word), &mut [0; 4]);
            *word &= BitGrid::low_bits(top_bit + 1);
            above = own;
            own = below;
        }
        next
    }

    fn step_wide(self, cells: &BitGrid, wrapping: Wrapping) -> BitGrid {
        let width = cells.size().width();
        let height = cells.size().height();
        let stride = cells.stride();
        // The working memory holds two planes of sums for each of three rows, and then four planes of counts.
        let mut memory = vec![0; 10 * stride];
        let (sum_planes, counts) = memory.split_at_mut(6 * stride);
        let mut sum_planes = sum_planes.chunks_exact_mut(stride);
        let mut plane = || sum_planes.next().expect("there are six planes");
        let mut sums: [RowSums<'_>; 3] =
            std::array::from_fn(|_| RowSums { ones: plane(), twos: plane(), has_cells: false });

        // The rows to sum run from the one above the grid to the one below it.
        let above_first = wrapping.down.then(|| cells.row(height - 1, 0));
        let below_last = wrapping.down.then(|| cells.row(0, 0));
        let rows = std::iter::once(above_first).chain((0..height).map(|y| Some(cells.row(y, 0)))).chain([below_last]);

        let mut next = BitGrid::new(cells.size(), 1);
        for (index, row) in rows.enumerate() {
            sums[index % 3].fill(row, width, wrapping);
            // Most rows round a small pattern are empty, and are passed over.
            if index < 2 || sums.iter().all(|row| !row.has_cells) {
                continue;
            }
            let y = index as u32 - 2;
            let above = sums[(index - 2) % 3].planes(stride);
            let own = sums[(index - 1) % 3].planes(stride);
            let below = sums[index % 3].planes(stride);
            let at = |(ones, twos): (&[u64], &[u64]), x: usize| BitSum { ones: ones[x], twos: twos[x] };
            let next_row = &mut next.row_mut(y, 0)[..stride];
            self.apply(|x| [at(above, x), at(own, x), at(below, x)], cells.row(y, 0), next_row, counts);
            next_row[stride - 1] &= BitGrid::low_bits((width - 1) % 64 + 1);
        }
        next
    }

    /// Writes the next generation of `row` to `next`, which starts as zeros. `sums_at` gives one word of the sums of the
    /// row above, of the row itself and of the row below. `counts` is working memory for four rows.
    #[inline(always)]
    fn apply(self, sums_at: impl Fn(usize) -> [BitSum<u64>; 3], row: &[u64], next: &mut [u64], counts: &mut [u64]) {
        let words = next.len();
        let row = &row[..words];
        if self == Self::LIFE {
            for x in 0..words {
                let [above, own, below] = sums_at(x);
                next[x] = next_row([own, below], above, row[x], &[]);
            }
            return;
        }

        let (ones, counts) = counts.split_at_mut(words);
        let (twos, counts) = counts.split_at_mut(words);
        let (fours, counts) = counts.split_at_mut(words);
        let eights = &mut counts[..words];
        for x in 0..words {
            let [above, own, below] = sums_at(x);
            let count = BlockCount::of(above, own, below);
            ones[x] = count.ones;
            twos[x] = count.twos;
            fours[x] = count.fours;
            eights[x] = count.eights;
        }

        // A block's count includes its middle cell, so a live cell survives at a count that is one higher.
        let survival = self.survival << 1;
        let all_if = |bit: u16| 0u64.wrapping_sub(u64::from(bit & 1));
        let mut counts_left = self.birth | survival;
        while counts_left != 0 {
            let count = counts_left.trailing_zeros() as u16;
            counts_left &= counts_left - 1;
            let born = all_if(self.birth >> count);
            let kept = all_if(survival >> count);
            let one = all_if(count);
            let two = all_if(count >> 1);
            let four = all_if(count >> 2);
            let eight = all_if(count >> 3);
            for x in 0..words {
                let differs = (ones[x] ^ one) | (twos[x] ^ two) | (fours[x] ^ four) | (eights[x] ^ eight);
                next[x] |= !differs & (row[x] & kept | !row[x] & born);
            }
        }
    }
}

impl RowSums<'_> {
    /// Returns the ones and the twos. Slices of one known length need no bounds checks, so the loops over them are vectorised.
    #[inline(always)]
    fn planes(&self, stride: usize) -> (&[u64], &[u64]) {
        (&self.ones[..stride], &self.twos[..stride])
    }

    /// Sums a row of at least two words. A row that lies beyond a dead border is `None`.
    fn fill(&mut self, row: Option<&[u64]>, width: u32, wrapping: Wrapping) {
        let Some(row) = row.filter(|row| row.iter().fold(0, |any, word| any | word) != 0) else {
            if self.has_cells {
                self.ones.fill(0);
                self.twos.fill(0);
                self.has_cells = false;
            }
            return;
        };
        self.has_cells = true;
        let last = row.len() - 1;
        let ones = &mut self.ones[..row.len()];
        let twos = &mut self.twos[..row.len()];
        for x in 1..last {
            let sum = BitSum::of(row[x] << 1 | row[x - 1] >> 63, row[x], row[x] >> 1 | row[x + 1] << 63);
            ones[x] = sum.ones;
            twos[x] = sum.twos;
        }

        let top_bit = (width - 1) % 64;
        let seam = u64::from(wrapping.across);
        for x in [0, last] {
            let west = if x == 0 { row[last] >> top_bit & seam } else { row[x - 1] >> 63 };
            let east = if x == last { (row[0] & seam) << top_bit } else { row[x + 1] << 63 };
            let sum = BitSum::of(row[x] << 1 | west, row[x], row[x] >> 1 | east);
            ones[x] = sum.ones;
            twos[x] = sum.twos;
        }
    }
}
