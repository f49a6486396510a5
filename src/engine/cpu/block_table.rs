//! Steps any rule by looking up each cell's 3x3 block with AVX-512, 64 cells to an instruction.
//!
//! Spreading the cells out to a byte each costs less than a circuit of ten gates in `program`, and a
//! rule that looks at how neighbours are arranged may have sixty.

use std::arch::x86_64::{
    __m512i, _mm512_mask_add_epi8, _mm512_permutexvar_epi8, _mm512_set1_epi8, _mm512_test_epi8_mask,
};

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, u32x16};

use super::kernel::{self, LaneSegment, unroll};
use super::ternary::{CellVector, select};
use crate::life::Rule;

/// A bit for each 3x3 block, which says whether its middle cell is live next. The west and middle columns choose the
/// byte, and the east column chooses the bit.
pub struct BlockTable([u8; 64]);

impl BlockTable {
    pub fn new(rule: &Rule, generation: u64) -> Self {
        let mut bytes = [0; 64];
        for block in (0..512).filter(|&block| rule.is_live_next(block, generation)) {
            let west = column_bits(block, 0);
            let middle = column_bits(block, 1);
            let east = column_bits(block, 2);
            bytes[west << 3 | middle] |= 1 << east;
        }
        Self(bytes)
    }

    #[inline(always)]
    pub fn step(&self, simd: Avx512, layer: &mut [u8], segment: LaneSegment) {
        let table = CellVector::from_slice(simd, &self.0);
        let bits = CellVector::from_slice(simd, &std::array::from_fn::<u8, 64, _>(|index| 1 << (index % 8)));
        for offset in (0..segment.length).step_by(CellVector::LEN) {
            let from = segment.from + offset;
            let to = segment.to + offset;
            // After the update below, each byte of `pairs` has the west column in bits 3 to 5 and the middle one in
            // bits 0 to 2, which is an index into the table.
            let mut pairs = columns(simd, layer, from, segment.stride, 0);
            let mut east = columns(simd, layer, from, segment.stride, 1);
            unroll!(for lane in [0, 1, 2, 3, 4, 5, 6, 7] {
                let middle = std::mem::replace(&mut east, columns(simd, layer, from, segment.stride, lane + 2));
                let mut next = CellVector::splat(simd, 0);
                for tile in 0..8 {
                    pairs[tile] = select(CellVector::splat(simd, 7), middle[tile], shifted(pairs[tile], 3));
                    let byte = look_up(simd, table.into(), pairs[tile].into());
                    let bit = look_up(simd, bits.into(), east[tile].into());
                    next = set_where_common(simd, next.into(), 1 << tile, byte, bit).simd_into(simd);
                }
                kernel::store::<Avx512>(next, layer, to, lane);
            });
        }
    }
}

/// Returns the three cells of a column of `block`, with the top one in bit 0. Column 0 is the west one.
/// `block` has its cells in reading order, from bit 8 down to bit 0.
fn column_bits(block: usize, column: usize) -> usize {
    (0..3).map(|row| (block >> (8 - 3 * row - column) & 1) << row).sum()
}

/// Returns, for each tile, bytes whose lowest three bits are a column's cells from the top. The other bits of those
/// bytes are arbitrary.
#[inline(always)]
fn columns(simd: Avx512, layer: &[u8], place: usize, stride: usize, column: usize) -> [CellVector; 8] {
    let top = kernel::cells_near(simd, layer, place, stride, 0, column);
    let middle = kernel::cells_near(simd, layer, place, stride, 1, column);
    let bottom = kernel::cells_near(simd, layer, place, stride, 2, column);
    let mut tiles = [top; 8];
    unroll!(for tile in [0, 1, 2, 3] {
        let in_pair = tile as i32 % 2;
        let pair = tile as i32 / 2 * 2;
        let upper = select(CellVector::splat(simd, 0x55), shifted(top, -in_pair), shifted(middle, 1 - in_pair));
        tiles[tile] = select(CellVector::splat(simd, 0x33), shifted(upper, -pair), shifted(bottom, 2 - tile as i32));
        tiles[tile + 4] = shifted(tiles[tile], -4);
    });
    tiles
}

/// Shifts left, or right by a negative distance. Bits that enter a byte come from the neighbouring byte.
#[inline(always)]
fn shifted(bytes: CellVector, distance: i32) -> CellVector {
    let words: u32x16<Avx512> = bytes.bitcast();
    if distance < 0 { words >> distance.unsigned_abs() } else { words << distance.unsigned_abs() }.bitcast()
}

fearless_simd::kernel!(
    /// Returns the byte of `table` for each of `indices`. Only the lowest six bits of an index are used.
    #[inline(always)]
    fn look_up(_token: Avx512, table: __m512i, indices: __m512i) -> __m512i {
        _mm512_permutexvar_epi8(indices, table)
    }
);

fearless_simd::kernel!(
    /// Sets `bit`, which was clear, in the bytes where `a` and `b` have a bit in common.
    #[inline(always)]
    fn set_where_common(_token: Avx512, bytes: __m512i, bit: u8, a: __m512i, b: __m512i) -> __m512i {
        _mm512_mask_add_epi8(bytes, _mm512_test_epi8_mask(a, b), bytes, _mm512_set1_epi8(bit.cast_signed()))
    }
);
