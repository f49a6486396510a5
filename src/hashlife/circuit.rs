//! Steps a block under any rule but Life.

use super::block::{Block, MARGIN, rows_of};
use crate::hashlife::quadtree::{LEAF_SIDE, LeafPlane, MAX_PLANES};
use crate::life::Rule;
use crate::life::circuit::rows::{EMPTY_ROWS, Rows};
use crate::life::tile_rule::TileRule;

/// The maximum number of gates in a rule's circuit. Most blocks have few cells that change, so looking those cells up
/// individually is faster than evaluating a larger circuit.
const MAX_GATES: usize = 100;

pub struct CircuitStepper {
    rule: TileRule,
    planes: Box<[Rows; MAX_PLANES]>,
}

impl CircuitStepper {
    pub fn new(rule: &Rule) -> Self {
        Self { rule: TileRule::new(rule, MAX_GATES), planes: Box::new([EMPTY_ROWS; MAX_PLANES]) }
    }

    /// Steps `block`, and writes its middle leaf to `middle`. Each generation computes two rows fewer than the one
    /// before, so that only the rows of the middle leaf are left at the end.
    #[inline(always)]
    pub fn step(&mut self, block: Block<'_>, generations: usize, is_odd: bool, middle: &mut [LeafPlane]) {
        let planes = &mut self.planes[..middle.len()];
        for (plane, rows) in planes.iter_mut().enumerate() {
            let needed = &rows_of(block, plane)[MARGIN - generations..];
            rows[..needed.len()].copy_from_slice(needed);
        }
        for done in 0..generations {
            self.rule.step(planes, LEAF_SIDE + 2 * (generations - done - 1), is_odd != (done % 2 == 1), done == 0);
        }
        for (cells, rows) in middle.iter_mut().zip(planes) {
            *cells = std::array::from_fn(|y| (rows[y] >> MARGIN) as u32);
        }
    }
}
