//! A Life-like rule, and a plain bit-parallel step for the small grids that a census looks at.

use crate::life::{BitGrid, Rule};

/// A rule of two states that counts eight neighbours and has no B0.
#[derive(Clone, Copy, Debug)]
pub struct Law {
    /// Bit `n` is set if a dead cell with `n` neighbours is born.
    birth: u16,
    survival: u16,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the rule {rule} {fault}, but settling and counting need a Life-like rule without B0, such as B3/S23; \
     `ashfield run --gens N` runs any rule"
)]
pub struct UnsupportedRule {
    rule: String,
    fault: &'static str,
}

/// For each cell of a row, how many of it and the two beside it live: the ones, then the twos.
type RowSums = [Vec<u64>; 2];

impl Law {
    pub fn of(rule: &Rule) -> Result<Self, UnsupportedRule> {
        const CENTRE: usize = 16;
        let refuse = |fault| Err(UnsupportedRule { rule: rule.to_string(), fault });
        if rule.states() > 2 {
            return refuse("has more than two states");
        }
        if rule.has_b0() {
            return refuse("has B0");
        }
        let neighbours = |block: usize| (block & !CENTRE).count_ones();
        let counts = |centre: usize| {
            let living = (0..512).filter(|&block| block & CENTRE == centre && rule.is_live_next(block, 0));
            living.fold(0, |counts, block| counts | 1 << neighbours(block))
        };
        let law = Self { birth: counts(0), survival: counts(CENTRE) };
        if (0..512).any(|block| law.is_live_next(block & CENTRE != 0, neighbours(block)) != rule.is_live_next(block, 0))
        {
            return refuse("depends on where a cell's neighbours are");
        }
        Ok(law)
    }

    pub(super) fn is_live_next(self, is_live: bool, neighbours: u32) -> bool {
        (if is_live { self.survival } else { self.birth }) >> neighbours & 1 != 0
    }

    /// How far to each side a cell can affect one `rows` above or below it, up to two rows.
    ///
    /// Cells at opposite corners of a dead one matter to each other only if two can give birth, since
    /// any third neighbour is near them both.
    pub(super) fn reach(self, rows: u32) -> u32 {
        if rows == 2 && self.birth & 0b110 == 0 { 1 } else { 2 }
    }

    /// The next generation of a torus, or of a grid with a dead border.
    pub(super) fn step(self, cells: &BitGrid, wraps: bool) -> BitGrid {
        let (width, height, stride) = (cells.size().width(), cells.size().height(), cells.stride());
        let sum_row = |y: Option<u32>, sums: &mut RowSums| match y {
            Some(y) => sum_across(cells.row(y, 0), width, wraps, sums),
            None => sums.iter_mut().for_each(|bits| bits.fill(0)),
        };
        let mut sums: [RowSums; 3] = std::array::from_fn(|_| [vec![0; stride], vec![0; stride]]);
        let mut totals: [Vec<u64>; 4] = std::array::from_fn(|_| vec![0; stride]);
        sum_row(wraps.then_some(height - 1), &mut sums[0]);
        sum_row(Some(0), &mut sums[1]);
        let mut next = BitGrid::new(cells.size(), 1);
        for y in 0..height {
            sum_row(if y + 1 < height { Some(y + 1) } else { wraps.then_some(0) }, &mut sums[(y as usize + 2) % 3]);
            if sum_down(&sums, &mut totals) {
                let row = next.row_mut(y, 0);
                self.apply(&totals, cells.row(y, 0), row);
                row[stride - 1] &= BitGrid::low_bits((width - 1) % 64 + 1);
            }
        }
        next
    }

    /// `totals` are the four bits of the number of live cells in each 3x3 block.
    fn apply(self, totals: &[Vec<u64>; 4], row: &[u64], next: &mut [u64]) {
        let all_if = |bit: u16| 0u64.wrapping_sub(u64::from(bit & 1));
        let (row, [ones, twos, fours, eights]) =
            (&row[..next.len()], totals.each_ref().map(|bits| &bits[..next.len()]));
        let mut wanted = self.birth | self.survival << 1;
        while wanted != 0 {
            let total = wanted.trailing_zeros() as u16;
            wanted &= wanted - 1;
            let (born, kept) = (all_if(self.birth >> total), all_if(self.survival << 1 >> total));
            let (one, two, four, eight) = (all_if(total), all_if(total >> 1), all_if(total >> 2), all_if(total >> 3));
            for x in 0..next.len() {
                let differs = (ones[x] ^ one) | (twos[x] ^ two) | (fours[x] ^ four) | (eights[x] ^ eight);
                next[x] |= !differs & (row[x] & kept | !row[x] & born);
            }
        }
    }
}

#[inline(always)]
fn add(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

fn sum_across(row: &[u64], width: u32, wraps: bool, [ones, twos]: &mut RowSums) {
    let (last, top_bit) = (row.len() - 1, (width - 1) % 64);
    let (ones, twos) = (&mut ones[..row.len()], &mut twos[..row.len()]);
    for x in 1..last {
        (ones[x], twos[x]) = add(row[x] << 1 | row[x - 1] >> 63, row[x], row[x] >> 1 | row[x + 1] << 63);
    }
    let seam = u64::from(wraps);
    for x in [0, last] {
        let west = if x == 0 { row[last] >> top_bit & seam } else { row[x - 1] >> 63 };
        let east = if x == last { (row[0] & seam) << top_bit } else { row[x + 1] << 63 };
        (ones[x], twos[x]) = add(row[x] << 1 | west, row[x], row[x] >> 1 | east);
    }
}

/// Returns whether any total is above 0.
fn sum_down(sums: &[RowSums; 3], totals: &mut [Vec<u64>; 4]) -> bool {
    let words = totals[0].len();
    let [[a1, a2], [b1, b2], [c1, c2]] = sums.each_ref().map(|[ones, twos]| [&ones[..words], &twos[..words]]);
    let [ones, twos, fours, eights] = totals.each_mut().map(|bits| &mut bits[..words]);
    let mut any = 0;
    for x in 0..words {
        let ((one, carry), (two, four)) = (add(a1[x], b1[x], c1[x]), add(a2[x], b2[x], c2[x]));
        (ones[x], twos[x], fours[x], eights[x]) = (one, two ^ carry, four ^ two & carry, four & two & carry);
        any |= one | carry | two | four;
    }
    any != 0
}
