//! Steps a rule from its table with AVX-512, at a cost that hardly depends on the rule.

use fearless_simd::{Avx512, Level, Simd};

use super::ageing;
use super::block_table::BlockTable;
use super::count_table::CountTable;
use super::kernel::{LAYER_BYTES, LaneSegment, SegmentWork};
use super::program::live_layer;
use crate::life::Rule;
use crate::life::circuit::Basis;

/// A rule that depends on at most this many cells, as Wolfram's do, has a circuit that is faster than a `BlockTable`.
const MAX_CELLS_FOR_CIRCUIT: usize = 4;

/// The number of bytes of each lane that are looked up before `ageing` runs. More would spill out of the first-level
/// cache.
const PIECE_BYTES: usize = 512;

enum LookupTable {
    Counts(CountTable),
    Blocks(BlockTable),
}

pub struct RuleLookup {
    simd: Avx512,
    lookup: LookupTable,
    planes: usize,
    last_state: u8,
}

impl RuleLookup {
    /// Returns a lookup for each phase of the rule, or `None` if there is no AVX-512 or a circuit would be faster.
    pub fn phases(rule: &Rule, level: Level) -> Option<Vec<Self>> {
        let simd = level.as_avx512()?;
        let generations = 0..=u64::from(rule.alternates());
        let affects_result =
            |cell: &u32| (0..512).any(|block| rule.is_live_next(block, 0) != rule.is_live_next(block ^ 1 << cell, 0));
        let basis = Basis::of(rule);
        if basis == Basis::Cells && (0..9).filter(affects_result).count() <= MAX_CELLS_FOR_CIRCUIT {
            return None;
        }
        let lookups = generations.map(|generation| match basis {
            Basis::Count => LookupTable::Counts(CountTable::new(rule, generation)),
            Basis::Cells => LookupTable::Blocks(BlockTable::new(rule, generation)),
        });
        let planes = rule.planes() as usize;
        let last_state = (rule.states() - 1) as u8;
        Some(lookups.map(|lookup| Self { simd, lookup, planes, last_state }).collect())
    }

    /// Steps a segment, or only finds its live cells, as `work` says. This function is never inlined, so that the
    /// kernels are compiled only once.
    #[inline(never)]
    pub fn run(&self, layers: &mut [u8], segment: LaneSegment, work: SegmentWork) {
        match (self.planes, work) {
            // With one plane, that plane is the layer of live cells.
            (1, SegmentWork::FindLive) => {}
            (1, SegmentWork::Step) => self.look_up(layers, segment),
            (planes, SegmentWork::FindLive) => self.simd.vectorize(
                #[inline(always)]
                || ageing::mark_live(planes, layers, segment),
            ),
            (_, SegmentWork::Step) => {
                for offset in (0..segment.length).step_by(PIECE_BYTES) {
                    let length = PIECE_BYTES.min(segment.length - offset);
                    let piece = LaneSegment { from: segment.from + offset, to: segment.to + offset, length, ..segment };
                    self.look_up(layers, piece);
                    self.simd.vectorize(
                        #[inline(always)]
                        || ageing::step(self.simd, self.last_state, layers, piece),
                    );
                }
            }
        }
    }

    /// Writes the rule's births and survivals to the layer of live cells.
    fn look_up(&self, layers: &mut [u8], segment: LaneSegment) {
        let simd = self.simd;
        let live = &mut layers[live_layer(self.planes) * LAYER_BYTES..][..LAYER_BYTES];
        match &self.lookup {
            LookupTable::Counts(table) => simd.vectorize(
                #[inline(always)]
                || table.step(simd, live, segment),
            ),
            LookupTable::Blocks(table) => simd.vectorize(
                #[inline(always)]
                || table.step(simd, live, segment),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::kernel::LANE_PITCH;
    use super::*;

    #[test]
    fn tables_agree_with_their_rules_on_every_block() {
        const STRIDE: usize = 512;
        if Level::new().as_avx512().is_none() {
            crate::testing::report_skip("the rules' lookup tables", "this processor has no AVX-512");
        }
        let segment = LaneSegment { from: 3 * STRIDE, to: 0, length: STRIDE, stride: STRIDE };
        let rules =
            ["B8/S", "B/S7", "B/S8", "B/S0", "B1/S08", "B017/S1", "B3678/S34678", "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k"];
        for rule in rules.map(|spelling| spelling.parse::<Rule>().unwrap()) {
            let tables = RuleLookup::phases(&rule, Level::new());
            assert_eq!(tables.is_some(), Level::new().as_avx512().is_some(), "{rule}");
            for (generation, table) in (0..).zip(tables.iter().flatten()) {
                // Each block has a byte of its own, round lane 3.
                let mut layer = vec![0; LAYER_BYTES];
                for (block, cell) in (0..512).flat_map(|block| (0..9).map(move |cell| (block, cell))) {
                    let place = (2 + cell % 3) * LANE_PITCH + (2 + cell / 3) * STRIDE + block;
                    layer[place] = if block >> (8 - cell) & 1 == 1 { u8::MAX } else { 0 };
                }
                table.run(&mut layer, segment, SegmentWork::Step);
                for (block, &next) in layer[3 * LANE_PITCH..][..512].iter().enumerate() {
                    let expected = if rule.is_live_next(block, generation) { u8::MAX } else { 0 };
                    assert_eq!(next, expected, "{rule}: block {block:09b}, generation {generation}");
                }
            }
        }
    }
}
