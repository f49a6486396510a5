//! The base case: steps a block, and returns the leaf in its middle.
//!
//! Golly stops at a far smaller square. But with SIMD, stepping a whole block takes about as long as the cache misses
//! of one more level of the tree would, and it stores nothing on the way.

use fearless_simd::{Level, dispatch};

use super::block::Block;
use super::{circuit, life};
use crate::hashlife::quadtree::LeafPlane;
use crate::life::Rule;

/// The only part of HashLife that computes cells. The tree and its results work with any rule of range 1.
pub struct BlockStepper {
    simd: Level,
    /// Life has a stepper of its own, and needs no circuit.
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
