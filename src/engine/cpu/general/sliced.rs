//! Rows of whole numbers, one number for each cell, stored as bit planes. One operation on a word then works on 64
//! numbers.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

/// The number of words that are worked on at once. A row's length is a multiple of this.
pub const CHUNK: usize = 8;

/// The number of chunks that may be read past the end of a row. They cover twice the maximum range of a rule.
pub const SLACK: usize = 3;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Chunk([u64; CHUNK]);

impl Chunk {
    const ZEROS: Self = Self([0; CHUNK]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::from_slice(simd, &self.0)
    }
}

/// A row of single bits, which starts at bit `first_bit` of `words`.
#[derive(Clone, Copy)]
pub struct BitsFrom<'a> {
    pub words: &'a [u64],
    pub first_bit: u32,
}

impl BitsFrom<'_> {
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, chunk: usize) -> u64x8<S> {
        let first = CHUNK * chunk + self.first_bit as usize / 64;
        let words = &self.words[first..first + CHUNK + 1];
        let bits = self.first_bit % 64;
        let low = u64x8::from_slice(simd, &words[..CHUNK]);
        if bits == 0 { low } else { low >> bits | u64x8::from_slice(simd, &words[1..]) << (64 - bits) }
    }
}

/// For each cell of a row, the number of set bits in a run of fixed length that starts at that cell.
#[derive(Clone, Default)]
pub struct RunSums {
    planes: usize,
    /// The number of chunks from one plane to the next. The last `SLACK` chunks of each plane hold arbitrary values.
    pitch: usize,
    chunks: Vec<Chunk>,
}

impl RunSums {
    /// Resizes to `planes` planes of `length` chunks, and returns the chunks. Their values are arbitrary.
    #[inline(always)]
    fn resize(&mut self, planes: usize, length: usize) -> &mut [Chunk] {
        self.planes = planes;
        self.pitch = length + SLACK;
        if self.chunks.len() < planes * self.pitch {
            self.chunks.resize(planes * self.pitch, Chunk::ZEROS);
        }
        &mut self.chunks
    }

    /// Sets each cell's sum to that of the `run` bits that start at it. `length` is the row's length in chunks, and
    /// must cover the last of those bits. `spare` is working memory.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, bits: BitsFrom<'_>, run: u32, length: usize, spare: &mut Self) {
        for (chunk, sums) in self.resize(1, length)[..length].iter_mut().enumerate() {
            sums.0 = bits.load(simd, chunk).into();
        }
        // Each further bit of `run` doubles the cells that are summed, and may add one more as the carry.
        for bit in (0..run.ilog2()).rev() {
            std::mem::swap(self, spare);
            let half = run >> (bit + 1);
            let halves = &spare.chunks[..spare.planes * spare.pitch];
            let pitch = spare.pitch;
            let sums = self.resize(spare.planes + 1, length);
            let far = BitsFrom { words: bytemuck::cast_slice(halves), first_bit: half };
            for chunk in 0..length {
                let mut carry = match run >> bit & 1 {
                    0 => u64x8::splat(simd, 0),
                    _ => BitsFrom { first_bit: bits.first_bit + 2 * half, ..bits }.load(simd, chunk),
                };
                let mut place = chunk;
                while let Some(near) = halves.get(place) {
                    let near = near.load(simd);
                    let far = far.load(simd, place);
                    sums[place].0 = (near ^ far ^ carry).into();
                    carry = near & far | (near ^ far) & carry;
                    place += pitch;
                }
                sums[place].0 = carry.into();
            }
        }
    }
}

/// For each cell of a row, the number of live cells in its neighbourhood. The planes of each chunk are adjacent in
/// memory.
#[derive(Clone, Default)]
pub struct Counts {
    planes: usize,
    chunks: Vec<Chunk>,
}

impl Counts {
    pub fn set_zeros(&mut self, planes: usize, length: usize) {
        self.planes = planes;
        self.chunks.clear();
        self.chunks.resize(planes * length, Chunk::ZEROS);
    }

    /// Adds `added` to the counts and subtracts `removed`. Both must be sums of runs of the same length.
    #[inline(always)]
    pub fn add_and_subtract<S: Simd>(&mut self, simd: S, added: &RunSums, removed: &RunSums) {
        let planes = added.planes;
        let pitch = added.pitch;
        let added = &added.chunks[..planes * pitch];
        let removed = &removed.chunks[..planes * pitch];
        for (chunk, counts) in self.chunks.chunks_exact_mut(self.planes).enumerate() {
            let mut carry = u64x8::splat(simd, 0);
            let mut borrow = u64x8::splat(simd, 0);
            let mut place = chunk;
            let (low, high) = counts.split_at_mut(planes);
            for count in low {
                let own = count.load(simd);
                let more = added[place].load(simd);
                let less = removed[place].load(simd);
                let sum = own ^ more ^ carry;
                count.0 = (sum ^ less ^ borrow).into();
                place += pitch;
                carry = own & more | (own ^ more) & carry;
                borrow = !sum & less | !(sum ^ less) & borrow;
            }
            for count in high {
                let own = count.load(simd);
                count.0 = (own ^ carry ^ borrow).into();
                borrow &= !(own ^ carry);
                carry &= own;
            }
        }
    }

    /// Returns a bit for each cell of one chunk, which is set if its count reaches an odd number of the thresholds.
    #[inline(always)]
    pub fn odd_thresholds_reached<S: Simd>(&self, simd: S, thresholds: &[u32], chunk: usize) -> u64x8<S> {
        let mut is_odd = u64x8::splat(simd, 0);
        let counts = &self.chunks[chunk * self.planes..][..self.planes];
        for &threshold in thresholds {
            let mut is_reached = u64x8::splat(simd, u64::MAX);
            let mut rest = threshold;
            for bits in counts {
                is_reached = if rest & 1 == 1 { bits.load(simd) & is_reached } else { bits.load(simd) | is_reached };
                rest >>= 1;
            }
            is_odd ^= is_reached;
        }
        is_odd
    }
}
