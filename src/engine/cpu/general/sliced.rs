//! A row of whole numbers, one for each cell, as bit planes. One operation on a word then works on 64 of them.

use fearless_simd::prelude::*;

/// A row's length is a multiple of this many words, which is a multiple of every vector's.
pub const CHUNK: usize = 8;

/// A number may be taken from this many words to the right.
const LONGEST_SHIFT: usize = 17;

/// In two's complement. Each plane is followed by `LONGEST_SHIFT` words that mean nothing.
#[derive(Clone, Default)]
pub struct SlicedRow {
    planes: usize,
    length: usize,
    words: Vec<u64>,
}

impl SlicedRow {
    /// Its numbers are then arbitrary.
    #[inline(always)]
    pub fn resize(&mut self, planes: usize, length: usize) {
        (self.planes, self.length) = (planes, length);
        if self.words.len() < planes * self.pitch() {
            self.words.resize(planes * self.pitch(), 0);
        }
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    #[inline(always)]
    fn pitch(&self) -> usize {
        self.length + LONGEST_SHIFT.next_multiple_of(CHUNK)
    }

    /// Above the last plane, the sign repeats.
    #[inline(always)]
    fn plane(&self, plane: usize) -> &[u64] {
        &self.words[plane.min(self.planes - 1) * self.pitch()..][..self.pitch()]
    }

    /// Each number becomes -1, 0 or 1.
    #[inline(always)]
    pub fn set_difference(&mut self, added: &[u64], removed: &[u64]) {
        self.resize(2, added.len());
        let pitch = self.pitch();
        let (odd, negative) = self.words.split_at_mut(pitch);
        for ((odd, negative), (added, removed)) in odd.iter_mut().zip(negative).zip(added.iter().zip(removed)) {
            (*odd, *negative) = (added ^ removed, removed & !added);
        }
    }

    /// Each number becomes that of `a` plus the one `shift` cells to the right in `b`, cut to so many planes.
    #[inline(always)]
    pub fn set_sum<S: Simd>(&mut self, simd: S, a: &Self, b: &Self, shift: u32, planes: usize, carries: &mut [u64]) {
        self.resize(planes, a.length);
        let (pitch, length, lanes, bits) = (self.pitch(), self.length, S::u64s::LEN, shift % 64);
        for (plane, sums) in self.words.chunks_exact_mut(pitch).take(planes).enumerate() {
            let (a, b) = (&a.plane(plane)[..length], &b.plane(plane)[shift as usize / 64..][..=length]);
            let inputs = a.chunks_exact(lanes).zip(b.chunks_exact(lanes).zip(b[1..].chunks_exact(lanes)));
            let outputs = sums.chunks_exact_mut(lanes).zip(carries.chunks_exact_mut(lanes));
            // A shift by 64 is not defined, so with no bits to shift the next word is masked out.
            let (next_mask, carry_mask) = (if bits == 0 { 0 } else { u64::MAX }, if plane == 0 { 0 } else { u64::MAX });
            for ((a, (b, next)), (sum, carry)) in inputs.zip(outputs) {
                let load = |words: &[u64]| S::u64s::from_slice(simd, words);
                let (a, carry_in) = (load(a), load(carry) & carry_mask);
                let b = load(b) >> bits | (load(next) << ((64 - bits) % 64)) & next_mask;
                sum.copy_from_slice((a ^ b ^ carry_in).as_slice());
                carry.copy_from_slice((a & b | (a ^ b) & carry_in).as_slice());
            }
        }
    }

    /// For the cells of one chunk, whether an odd number of the thresholds is reached. The numbers have no sign.
    #[inline(always)]
    pub fn odd_thresholds_reached(&self, thresholds: &[u32], first_word: usize) -> [u64; CHUNK] {
        let mut is_odd = [0; CHUNK];
        for &threshold in thresholds {
            let mut is_reached = [u64::MAX; CHUNK];
            for plane in (threshold.trailing_zeros() as usize).min(self.planes)..self.planes {
                let bits: &[u64; CHUNK] = self.words[plane * self.pitch() + first_word..].first_chunk().expect("whole");
                let is_clear = u64::from(threshold >> plane & 1).wrapping_sub(1);
                is_reached =
                    std::array::from_fn(|at| bits[at] & is_reached[at] | (bits[at] | is_reached[at]) & is_clear);
            }
            is_odd = std::array::from_fn(|at| is_odd[at] ^ is_reached[at]);
        }
        is_odd
    }
}
