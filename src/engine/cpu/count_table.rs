//! Steps any rule that only counts neighbours, with AVX-512 and without leaving the registers.
//!
//! The lowest three bits of a block's count go to one gate for births and one for survivals. A gate's
//! table is part of its instruction, so the loop jumps to one of 256. Keeping the rule in masks
//! instead takes nearly twice as many instructions.

use fearless_simd::Avx512;
use fearless_simd::prelude::*;

use super::kernel::{self, LANES, LaneSegment};
use super::ternary::{self, A, B, C, CellVector, ThreeInputs, gate, select};
use crate::life::Rule;
use crate::life::circuit::BitSum;

/// The number of lanes that are stepped for each jump to a gate. More would not fit in the registers.
const GROUP_LANES: usize = 4;

/// The bit of a 3x3 block that holds its middle cell.
const MIDDLE_CELL: usize = 1 << 4;

/// A rule as two masks, for dead and for live cells. Bit `n` says whether the cell is live next when its block holds
/// `n` live cells, itself included.
#[derive(Clone, Copy, Default)]
pub struct CountTable {
    births: u16,
    survivals: u16,
}

impl CountTable {
    pub fn new(rule: &Rule, generation: u64) -> Self {
        let mut table = Self::default();
        for block in (0..512).filter(|&block| rule.is_live_next(block, generation)) {
            let count_bit = 1 << block.count_ones();
            if block & MIDDLE_CELL == 0 {
                table.births |= count_bit;
            } else {
                table.survivals |= count_bit;
            }
        }
        table
    }

    #[inline(always)]
    pub fn step(self, simd: Avx512, layer: &mut [u8], segment: LaneSegment) {
        // The gates see only three bits, so they take counts of 8 and 9 for 0 and 1. A live cell never counts 0, so
        // that entry can hold survival at 8. Only birth at 8 and survival at 9 then need correcting.
        let births = self.births as u8;
        let survivals = self.survivals as u8 | (self.survivals >> 8 & 1) as u8;
        let corrects_eight = self.births >> 8 == 1;
        let corrects_nine = self.survivals >> 9 != self.survivals >> 1 & 1;
        let stride = segment.stride;
        for offset in (0..segment.length).step_by(CellVector::LEN) {
            let from = segment.from + offset;
            let to = segment.to + offset;
            let mut sums = [kernel::column_sum::<_, ThreeInputs>(simd, layer, from, stride, 0); GROUP_LANES + 2];
            sums[1] = kernel::column_sum::<_, ThreeInputs>(simd, layer, from, stride, 1);
            for first in (0..LANES / GROUP_LANES).map(|group| group * GROUP_LANES) {
                let [mut ones, mut twos, mut fours, mut eights] = [[CellVector::splat(simd, 0); GROUP_LANES]; 4];
                for lane in 0..GROUP_LANES {
                    sums[lane + 2] = kernel::column_sum::<_, ThreeInputs>(simd, layer, from, stride, first + lane + 2);
                    let outer = sums[if lane % 2 == 0 { lane } else { lane + 2 }];
                    [ones[lane], twos[lane], fours[lane], eights[lane]] =
                        count(sums[lane | 1], sums[(lane | 1) + 1], outer);
                }
                let mut born = ternary::any_gate(births, fours, twos, ones);
                for lane in 0..if corrects_eight { GROUP_LANES } else { 0 } {
                    born[lane] |= eights[lane];
                }
                let mut survives = ternary::any_gate(survivals, fours, twos, ones);
                for lane in 0..if corrects_nine { GROUP_LANES } else { 0 } {
                    survives[lane] = gate::<{ A ^ B & C }>(survives[lane], eights[lane], ones[lane]);
                }
                for lane in 0..GROUP_LANES {
                    let centre = kernel::cells_near(simd, layer, from, stride, 1, first + lane + 1);
                    kernel::store::<Avx512>(select(centre, survives[lane], born[lane]), layer, to, first + lane);
                }
                sums[0] = sums[GROUP_LANES];
                sums[1] = sums[GROUP_LANES + 1];
            }
        }
    }
}

/// Returns the four bits of the sum of three columns, lowest first. Two adjacent cells have the same `p` and `q`, so
/// they share the terms that depend only on those.
#[inline(always)]
fn count(p: BitSum<CellVector>, q: BitSum<CellVector>, outer: BitSum<CellVector>) -> [CellVector; 4] {
    let ones = p.ones ^ q.ones;
    let twos = p.twos ^ q.twos;
    let carry = select(ones, outer.ones, p.ones);
    let two = twos ^ outer.twos;
    let four = select(twos, outer.twos, p.twos);
    [ones ^ outer.ones, two ^ carry, gate::<{ A ^ B & C }>(four, two, carry), gate::<{ A & B & C }>(four, two, carry)]
}
