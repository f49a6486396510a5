//! The base case: steps a *block* of four leaves, 64 cells a side, and returns the leaf in its middle.
//!
//! Golly stops at a far smaller square. But with SIMD, stepping a whole block takes about as long as the cache misses
//! of one more level of the tree would, and it stores nothing on the way.

use fearless_simd::{Level, dispatch};

use super::{circuit, life};
use crate::life::Rule;
use crate::quadtree::{LEAF_LEVEL, LEAF_SIDE, LeafPlane};

pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;
pub const BLOCK_SIDE: usize = 2 * LEAF_SIDE;

/// The cells between a block's side and its middle leaf. So that leaf is exact for as many generations.
pub const MARGIN: usize = LEAF_SIDE / 2;

/// The planes of each quarter: north-west, north-east, south-west and south-east.
pub type Block<'a> = [&'a [LeafPlane]; 4];

/// A plane's rows, each with its leftmost cell in bit 0.
#[inline(always)]
pub fn rows_of(block: Block<'_>, plane: usize) -> [u64; BLOCK_SIDE] {
    let mut rows = [0; BLOCK_SIDE];
    for (half, [west, east]) in rows.as_chunks_mut::<LEAF_SIDE>().0.iter_mut().zip(block.as_chunks().0) {
        let west = &west[plane];
        let east = &east[plane];
        for y in 0..LEAF_SIDE {
            half[y] = u64::from(west[y]) | u64::from(east[y]) << LEAF_SIDE;
        }
    }
    rows
}

/// All that HashLife knows of a rule. The tree and its results work with any states and any rule of reach 1.
pub struct BlockStepper {
    simd: Level,
    /// Life needs none.
    circuit: Option<circuit::CircuitStepper>,
}

impl BlockStepper {
    pub fn new(rule: &Rule, simd: Level) -> Self {
        assert!(rule.suits_hashlife(), "a result is the middle half of a node, a quarter of its side later");
        Self { simd, circuit: (!rule.is_life()).then(|| circuit::CircuitStepper::new(rule)) }
    }

    /// Steps up to `MARGIN` generations. `is_odd` says whether the first is odd, which matters under some B0 rules.
    #[inline(always)]
    pub fn step(&mut self, block: Block<'_>, generations: usize, is_odd: bool, middle: &mut [LeafPlane]) {
        match &mut self.circuit {
            None => dispatch!(self.simd, simd => life::step(simd, block, generations, &mut middle[0])),
            Some(circuit) => dispatch!(self.simd, _ => circuit.step(block, generations, is_odd, middle)),
        }
    }
}
