//! Chooses the AVX-512 kernel that finds, from a rule's table, which cells it calls on to be live.

use fearless_simd::{Avx512, Level, Simd};

use super::arranged::BlockTable;
use super::counted::CountTable;
use super::kernel::Stretch;
use crate::life::Rule;
use crate::life::circuit::Basis;

/// A rule that looks at no more cells than this, as Wolfram's do, has a circuit that is faster than a `BlockTable`.
const FEW_CELLS: usize = 4;

pub enum Table {
    Counts(Avx512, CountTable),
    Blocks(Avx512, BlockTable),
}

impl Table {
    /// One for each phase of the rule, unless the processor or the rule is better served by a circuit.
    pub fn phases(rule: &Rule, level: Level) -> Option<Vec<Self>> {
        let (simd, generations) = (level.as_avx512()?, 0..=u64::from(rule.alternates()));
        let matters =
            |cell: &u32| (0..512).any(|block| rule.is_live_next(block, 0) != rule.is_live_next(block ^ 1 << cell, 0));
        match Basis::of(rule) {
            Basis::Count => Some(generations.map(|phase| Self::Counts(simd, CountTable::new(rule, phase))).collect()),
            Basis::Cells if (0..9).filter(matters).count() <= FEW_CELLS => None,
            Basis::Cells => Some(generations.map(|phase| Self::Blocks(simd, BlockTable::new(rule, phase))).collect()),
        }
    }

    /// It is never inlined, so that the kernels are compiled only once.
    #[inline(never)]
    pub fn step(&self, layer: &mut [u8], stretch: Stretch) {
        match *self {
            Self::Counts(simd, table) => simd.vectorize(
                #[inline(always)]
                || table.step(simd, layer, stretch),
            ),
            Self::Blocks(simd, ref table) => simd.vectorize(
                #[inline(always)]
                || table.step(simd, layer, stretch),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::kernel::{LAYER, PITCH};
    use super::*;

    #[test]
    fn tables_agree_with_their_rules_on_every_block() {
        const STRIDE: usize = 512;
        let stretch = Stretch { from: 3 * STRIDE, to: 0, length: STRIDE, stride: STRIDE };
        let rules =
            ["B8/S", "B/S7", "B/S8", "B/S0", "B1/S08", "B017/S1", "B3678/S34678", "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k"];
        for rule in rules.map(|spelling| spelling.parse::<Rule>().unwrap()) {
            let tables = Table::phases(&rule, Level::new());
            assert_eq!(tables.is_some(), Level::new().as_avx512().is_some(), "{rule}");
            for (generation, table) in (0..).zip(tables.iter().flatten()) {
                // Each block has a byte of its own, round lane 3.
                let mut layer = vec![0; LAYER];
                for (block, cell) in (0..512).flat_map(|block| (0..9).map(move |cell| (block, cell))) {
                    let place = (2 + cell % 3) * PITCH + (2 + cell / 3) * STRIDE + block;
                    layer[place] = if block >> (8 - cell) & 1 == 1 { u8::MAX } else { 0 };
                }
                table.step(&mut layer, stretch);
                for (block, &next) in layer[3 * PITCH..][..512].iter().enumerate() {
                    let expected = if rule.is_live_next(block, generation) { u8::MAX } else { 0 };
                    assert_eq!(next, expected, "{rule}: block {block:09b}, generation {generation}");
                }
            }
        }
    }
}
