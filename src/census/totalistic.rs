//! A plain bit-parallel step by counting neighbours, for the small grids that a census looks at.

use crate::life::BitGrid;

/// A rule that goes by the number of a cell's neighbours, and has no B0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TotalisticRule {
    /// Bit `n` is set if a dead cell with `n` neighbours is born.
    pub birth: u16,
    pub survival: u16,
}

/// For each cell of a row, how many of it and the two beside it live: the ones, then the twos.
type RowSums = [Vec<u64>; 2];

impl TotalisticRule {
    /// The next generation. Along each axis the grid wraps, or has a dead border.
    pub fn step(self, cells: &BitGrid, [wraps_across, wraps_down]: [bool; 2]) -> BitGrid {
        if cells.stride() == 1 {
            return self.step_narrow(cells, [wraps_across, wraps_down]);
        }
        let width = cells.size().width();
        let height = cells.size().height();
        let stride = cells.stride();
        let mut sums: [RowSums; 3] = std::array::from_fn(|_| [vec![0; stride], vec![0; stride]]);
        let mut totals: [Vec<u64>; 4] = std::array::from_fn(|_| vec![0; stride]);
        // Most rows round a small pattern are empty, and are passed over.
        let mut has_cells = [false; 3];
        let mut next = BitGrid::new(cells.size(), 1);
        // Each iteration sums one more row, starting above the grid, and finishes the row before it.
        for index in 0..height + 2 {
            let slot = index as usize % 3;
            let y = index.checked_sub(1).filter(|&y| y < height);
            let row =
                y.or_else(|| wraps_down.then_some(if index == 0 { height - 1 } else { 0 })).map(|y| cells.row(y, 0));
            let row = row.filter(|row| row.iter().fold(0, |any, word| any | word) != 0);
            match row {
                Some(row) => sum_across(row, width, wraps_across, &mut sums[slot]),
                None if has_cells[slot] => sums[slot].iter_mut().for_each(|bits| bits.fill(0)),
                None => {}
            }
            has_cells[slot] = row.is_some();
            if index >= 2 && has_cells != [false; 3] {
                sum_down(&sums, &mut totals);
                let row = next.row_mut(index - 2, 0);
                self.apply(totals.each_ref().map(Vec::as_slice), cells.row(index - 2, 0), row);
                row[stride - 1] &= BitGrid::low_bits((width - 1) % 64 + 1);
            }
        }
        next
    }

    /// For rows of one word, as most objects have. It needs no working memory.
    fn step_narrow(self, cells: &BitGrid, [wraps_across, wraps_down]: [bool; 2]) -> BitGrid {
        let rows = cells.words();
        let top_bit = cells.size().width() - 1;
        let seam = u64::from(wraps_across);
        let sum = |row: u64| add(row << 1 | row >> top_bit & seam, row, row >> 1 | (row & seam) << top_bit);
        let (first, last) = if wraps_down { (rows[0], rows[rows.len() - 1]) } else { (0, 0) };
        let mut above = sum(last);
        let mut own = sum(rows[0]);
        let mut next = BitGrid::new(cells.size(), 1);
        for (y, word) in next.words_mut().iter_mut().enumerate() {
            let below = sum(rows.get(y + 1).copied().unwrap_or(first));
            let [ones, twos, fours, eights] = add_rows(above, own, below);
            self.apply([&[ones], &[twos], &[fours], &[eights]], &[rows[y]], std::slice::from_mut(word));
            *word &= BitGrid::low_bits(top_bit + 1);
            above = own;
            own = below;
        }
        next
    }

    /// Applies the rule to a row, given the four bits of the number of live cells in each 3x3 block.
    #[inline(always)]
    fn apply(self, [ones, twos, fours, eights]: [&[u64]; 4], row: &[u64], next: &mut [u64]) {
        let all_if = |bit: u16| 0u64.wrapping_sub(u64::from(bit & 1));
        let words = next.len();
        let row = &row[..words];
        let ones = &ones[..words];
        let twos = &twos[..words];
        let fours = &fours[..words];
        let eights = &eights[..words];
        let mut wanted = self.birth | self.survival << 1;
        while wanted != 0 {
            let total = wanted.trailing_zeros() as u16;
            wanted &= wanted - 1;
            let born = all_if(self.birth >> total);
            let kept = all_if(self.survival << 1 >> total);
            let one = all_if(total);
            let two = all_if(total >> 1);
            let four = all_if(total >> 2);
            let eight = all_if(total >> 3);
            for x in 0..words {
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

/// The four bits of the sum of three numbers of two bits.
#[inline(always)]
fn add_rows(a: (u64, u64), b: (u64, u64), c: (u64, u64)) -> [u64; 4] {
    let (one, carry) = add(a.0, b.0, c.0);
    let (two, four) = add(a.1, b.1, c.1);
    [one, two ^ carry, four ^ two & carry, four & two & carry]
}

fn sum_across(row: &[u64], width: u32, wraps: bool, [ones, twos]: &mut RowSums) {
    let last = row.len() - 1;
    let top_bit = (width - 1) % 64;
    let ones = &mut ones[..row.len()];
    let twos = &mut twos[..row.len()];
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

fn sum_down([[a1, a2], [b1, b2], [c1, c2]]: &[RowSums; 3], [ones, twos, fours, eights]: &mut [Vec<u64>; 4]) {
    // Slices of one length need no bounds checks, so the loop is vectorised.
    let words = ones.len();
    let a1 = &a1[..words];
    let a2 = &a2[..words];
    let b1 = &b1[..words];
    let b2 = &b2[..words];
    let c1 = &c1[..words];
    let c2 = &c2[..words];
    let ones = &mut ones[..];
    let twos = &mut twos[..words];
    let fours = &mut fours[..words];
    let eights = &mut eights[..words];
    for x in 0..words {
        [ones[x], twos[x], fours[x], eights[x]] = add_rows((a1[x], a2[x]), (b1[x], b2[x]), (c1[x], c2[x]));
    }
}
