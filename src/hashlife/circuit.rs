//! Steps a block under any rule, with its circuit.

use super::block::{Block, MARGIN, rows_of};
use crate::life::Rule;
use crate::life::circuit::Circuit;
use crate::life::circuit::rows::{EMPTY_ROWS, RowCircuit, Rows};
use crate::quadtree::{LEAF_SIDE, LeafPlane, MOST_PLANES};

pub struct CircuitStepper {
    /// For even and for odd generations, or one for both.
    circuits: Vec<RowCircuit>,
    planes: Box<[Rows; MOST_PLANES]>,
}

impl CircuitStepper {
    pub fn new(rule: &Rule) -> Self {
        let circuits = Circuit::phases(rule).into_iter().map(RowCircuit::new).collect();
        Self { circuits, planes: Box::new([EMPTY_ROWS; MOST_PLANES]) }
    }

    #[inline(always)]
    pub fn step(&mut self, block: Block<'_>, generations: usize, is_odd: bool, middle: &mut [LeafPlane]) {
        let planes = &mut self.planes[..middle.len()];
        for (plane, rows) in planes.iter_mut().enumerate() {
            let needed = &rows_of(block, plane)[MARGIN - generations..];
            rows[..needed.len()].copy_from_slice(needed);
        }
        for done in 0..generations {
            let phase = (usize::from(is_odd) + done) % self.circuits.len();
            self.circuits[phase].step(planes, LEAF_SIDE + 2 * (generations - done - 1));
        }
        for (cells, rows) in middle.iter_mut().zip(planes) {
            *cells = std::array::from_fn(|y| (rows[y] >> MARGIN) as u32);
        }
    }
}
