//! The base case of the recursion: steps a block, and returns the leaf in its middle.
//!
//! Golly's recursion stops at a far smaller square. With SIMD, however, stepping a whole block takes about as long as
//! the cache misses of one more level of the tree would, and it stores no intermediate nodes.

use fearless_simd::{Level, dispatch};

use super::block::Block;
use super::{circuit, life};
use crate::hashlife::quadtree::LeafPlane;
use crate::life::Rule;

/// The only part of HashLife that computes cells. The tree and its results work with any rule of range 1.
pub struct BlockStepper {
    simd: Level,
    /// The stepper for a rule other than Life. It is `None` for Life, which has its own stepper in `life.rs`.
    circuit: Option<circuit::CircuitStepper>,
}

impl BlockStepper {
    pub fn new(rule: &Rule, simd: Level) -> Self {
        assert!(rule.suits_hashlife(), "a result is the middle half of a node, a quarter of its side later");
        let circuit = if rule.is_life() { None } else { Some(circuit::CircuitStepper::new(rule)) };
        Self { simd, circuit }
    }

    /// Steps `block` by up to `MARGIN` generations, and writes its middle leaf to `middle`. `is_odd` says whether the
    /// step starts from an odd generation, which matters under some B0 rules.
    #[inline(always)]
    pub fn step(&mut self, block: Block<'_>, generations: usize, is_odd: bool, middle: &mut [LeafPlane]) {
        match &mut self.circuit {
            None => dispatch!(self.simd, simd => life::step(simd, block, generations, &mut middle[0])),
            Some(circuit) => dispatch!(self.simd, _ => circuit.step(block, generations, is_odd, middle)),
        }
    }
}
