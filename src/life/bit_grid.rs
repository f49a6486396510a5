//! A rectangle of cells in host memory.

use super::{Area, Point, Rect, Size};

/// Cells as bit planes: plane `p` holds bit `p` of each cell's state.
///
/// A row is stored as its planes, one after another. Each is whole 64-bit words, with the leftmost
/// cell in bit 0. Bits past the width are always 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BitGrid {
    size: Size,
    planes: u32,
    words: Vec<u64>,
}

// The engines view these words as bytes and as pairs of `u32`.
const _: () = assert!(cfg!(target_endian = "little"));

impl BitGrid {
    pub fn new(size: Size, planes: u32) -> Self {
        Self { size, planes, words: vec![0; Self::word_count(size, planes) as usize] }
    }

    /// Returns an empty grid as `new` does, or `None` if the system refuses the memory for it.
    pub fn try_new(size: Size, planes: u32) -> Option<Self> {
        let count = usize::try_from(Self::word_count(size, planes)).ok()?;
        Some(Self { size, planes, words: bytemuck::try_zeroed_vec(count).ok()? })
    }

    pub fn bytes_needed(size: Size, planes: u32) -> u64 {
        Self::word_count(size, planes) * 8
    }

    fn word_count(size: Size, planes: u32) -> u64 {
        u64::from(size.width().div_ceil(64)) * u64::from(size.height()) * u64::from(planes)
    }

    /// Returns the number of rows in a band of this width. A band is large enough to be worth one transfer, and small
    /// enough to take little memory.
    pub fn rows_per_band(width: u32, planes: u32) -> u32 {
        const BAND_BYTES: u64 = 4 << 20;
        (BAND_BYTES / Self::bytes_needed(Size::of(width, 1), planes)).max(1) as u32
    }

    /// Cuts `rect` into bands of `rows_per_band` rows, from the top. Panics if no grid could hold it.
    pub fn bands(rect: Rect, planes: u32) -> impl Iterator<Item = Rect> {
        let size = rect.size().expect("a grid could hold it");
        size.area().bands(Self::rows_per_band(size.width(), planes)).map(move |band| band.at(rect.corner()))
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn planes(&self) -> u32 {
        self.planes
    }

    /// Returns the number of words in one plane of one row.
    #[inline]
    pub fn stride(&self) -> usize {
        self.size.width().div_ceil(64) as usize
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Returns all the words for editing. The caller must keep the bits past the width at 0.
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    #[inline]
    fn row_start(&self, y: u32, plane: u32) -> usize {
        (y as usize * self.planes as usize + plane as usize) * self.stride()
    }

    #[inline]
    pub fn row(&self, y: u32, plane: u32) -> &[u64] {
        &self.words[self.row_start(y, plane)..][..self.stride()]
    }

    /// Returns one plane of one row for editing. The caller must keep the bits past the width at 0.
    #[inline]
    pub fn row_mut(&mut self, y: u32, plane: u32) -> &mut [u64] {
        let start = self.row_start(y, plane);
        let stride = self.stride();
        &mut self.words[start..][..stride]
    }

    /// Returns a mask of the 64 cells from `x` on, in which a bit is set if its cell is in any state but 0.
    #[inline(always)]
    pub fn occupied(&self, x: u32, y: u32) -> u64 {
        (0..self.planes).fold(0, |cells, plane| cells | Self::bits_at(self.row(y, plane), x))
    }

    pub fn state(&self, x: u32, y: u32) -> u8 {
        (0..self.planes)
            .fold(0, |state, plane| state | ((self.row(y, plane)[x as usize / 64] >> (x % 64)) as u8 & 1) << plane)
    }

    pub fn set_state(&mut self, x: u32, y: u32, state: u8) {
        for plane in 0..self.planes {
            let word = &mut self.row_mut(y, plane)[x as usize / 64];
            *word = *word & !(1 << (x % 64)) | u64::from(state >> plane & 1) << (x % 64);
        }
    }

    /// Returns every cell that is not in state 0, as `(x, y, state)`, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32, u8)> {
        self.size.area().rows().flat_map(move |y| {
            (0..self.size.width()).step_by(64).flat_map(move |left| {
                let mut rest = self.occupied(left, y);
                std::iter::from_fn(move || {
                    if rest == 0 {
                        return None;
                    }
                    let x = left + rest.trailing_zeros();
                    rest &= rest - 1;
                    Some((x, y, self.state(x, y)))
                })
            })
        })
    }

    /// Returns a copy of a part of the grid.
    pub fn cropped(&self, area: Area) -> Self {
        let mut part = Self::new(area.size(), self.planes);
        part.paste(self, Point::default() - area.corner());
        part
    }

    /// Overwrites cells with `source`, whose corner goes to `corner`. What falls outside is left out.
    pub fn paste(&mut self, source: &Self, corner: Point) {
        let own = self.size.area().at(Point::default());
        let Some(area) = source.size.area().at(corner).on_grid(own) else { return };
        let from = area.corner() - corner;
        for row in 0..area.height {
            for plane in 0..self.planes {
                let cells = source.row(from.y as u32 + row, plane);
                Self::copy_bits(cells, from.x as u32, self.row_mut(area.y + row, plane), area.x, area.width);
            }
        }
    }

    /// Returns a grid of `planes` planes that has the cells which are in state 1, and no others.
    pub fn live_only(&self, planes: u32) -> Self {
        let mut live = Self::new(self.size, planes);
        for y in self.size.area().rows() {
            for (column, word) in live.row_mut(y, 0).iter_mut().enumerate() {
                let in_higher_state = (1..self.planes).fold(0, |cells, plane| cells | self.row(y, plane)[column]);
                *word = self.row(y, 0)[column] & !in_higher_state;
            }
        }
        live
    }

    /// Returns the 64 bits of `row` from `x` on. Bits past the row's end are 0.
    #[inline(always)]
    pub fn bits_at(row: &[u64], x: u32) -> u64 {
        let word = |index: usize| u128::from(row.get(index).copied().unwrap_or(0));
        let first = x as usize / 64;
        ((word(first + 1) << 64 | word(first)) >> (x % 64)) as u64
    }

    /// Sets the bits of `row` from `x` on that are set in `bits`.
    #[inline]
    pub fn add_bits(row: &mut [u64], x: usize, bits: u64) {
        let spread = u128::from(bits) << (x % 64);
        row[x / 64] |= spread as u64;
        if let Some(next) = row.get_mut(x / 64 + 1) {
            *next |= (spread >> 64) as u64;
        }
    }

    /// Returns a word with its lowest `count` bits set. A count of 64 or more sets all of them.
    #[inline(always)]
    pub fn low_bits(count: u32) -> u64 {
        !u64::MAX.unbounded_shl(count)
    }

    /// Copies `count` bits, from bit `from` of `source` to bit `to` of `target`. The target's other bits do not change.
    pub fn copy_bits(source: &[u64], from: u32, target: &mut [u64], to: u32, count: u32) {
        let mut done = 0;
        // Whole grids are saved, loaded and counted this way, so it pays to fill whole words of the target at once.
        if count >= 64
            && to.is_multiple_of(64)
            && let Some(words) = source.get(from as usize / 64..)
            && let Some(target_words) = target.get_mut(to as usize / 64..(to + count) as usize / 64)
        {
            done = 64 * Self::copy_words(words, from % 64, target_words);
        }
        while done < count {
            let shift = (to + done) % 64;
            let run = (64 - shift).min(count - done);
            let mask = Self::low_bits(run) << shift;
            let word = &mut target[(to + done) as usize / 64];
            *word = *word & !mask | Self::bits_at(source, from + done) << shift & mask;
            done += run;
        }
    }

    /// Fills the first words of `target` with the bits of `source` from bit `shift` on, which is below 64. Returns the
    /// number of words that were filled, which is fewer than all if `source` runs out.
    fn copy_words(source: &[u64], shift: u32, target: &mut [u64]) -> u32 {
        if shift == 0 {
            let words = target.len().min(source.len());
            target[..words].copy_from_slice(&source[..words]);
            return words as u32;
        }
        let later = source.get(1..).unwrap_or_default();
        for ((word, low), high) in target.iter_mut().zip(source).zip(later) {
            *word = low >> shift | high << (64 - shift);
        }
        target.len().min(later.len()) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paste_overwrites_its_rectangle_and_clips() {
        let mut stamp = BitGrid::new(Size::of(70, 2), 2);
        stamp.set_state(0, 1, 3);
        stamp.set_state(69, 1, 2);
        stamp.set_state(5, 0, 1);
        let mut grid = BitGrid::new(Size::of(131, 2), 2);
        grid.set_state(60, 0, 1);
        grid.set_state(62, 0, 1);
        grid.paste(&stamp, Point { x: 61, y: -1 });
        assert_eq!(grid.cells().collect::<Vec<_>>(), [(60, 0, 1), (61, 0, 3), (130, 0, 2)]);
        assert_eq!(grid.live_only(1).cells().collect::<Vec<_>>(), [(60, 0, 1)]);
    }
}
