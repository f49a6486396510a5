//! Steps a group of boards under any rule of two states, by applying each gate of its circuit to a unit of cells in turn.

use fearless_simd::prelude::*;

use super::{Layout, MAX_VECTOR_BYTES, load};
use crate::life::Rule;
use crate::life::circuit::counting::BlockCount;
use crate::life::circuit::{Basis, BitSum, Circuit, Formula, Wire, WithFormula};

/// The number of vectors in a unit. With more, choosing a gate's formula costs less, but the wires outgrow the cache.
pub const UNIT_VECTORS: usize = 16;

#[derive(Clone)]
pub struct BoardCircuit {
    basis: Basis,
    gates: Vec<(Formula, [Wire; 3])>,
    output: Wire,
    /// A rule with B0 has the circuit for cells that are stored inverted. These masks undo that before it and after it.
    input_mask: u8,
    output_mask: u8,
}

impl BoardCircuit {
    pub fn new(rule: &Rule) -> Self {
        let Circuit { basis, gates, outputs, .. } = Circuit::phases(rule).swap_remove(0);
        let mask_if = |is_inverted: bool| if is_inverted { u8::MAX } else { 0 };
        Self {
            basis,
            gates: gates.into_iter().map(Formula::of).collect(),
            output: outputs[0],
            input_mask: mask_if(rule.has_b0() && !rule.alternates()),
            output_mask: mask_if(rule.has_b0()),
        }
    }

    /// Returns the working memory that `step` needs.
    pub fn wire_bytes(&self) -> usize {
        (self.basis.inputs() + self.gates.len()) * UNIT_VECTORS * MAX_VECTOR_BYTES
    }

    /// Steps all the rows as one run of bytes. What that leaves in the border is overwritten before it is read.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, layout: Layout, present: &[u8], next: &mut [u8], wires: &mut [u8]) {
        let unit = UNIT_VECTORS * S::u8s::LEN;
        let span = layout.span();
        for start in span.clone().step_by(unit) {
            self.fill_inputs(simd, layout, &present[start - span.start..], wires);
            for (wire, &(formula, inputs)) in (self.basis.inputs()..).zip(&self.gates) {
                let (earlier, later) = wires.split_at_mut(wire * unit);
                let [a, b, c] = inputs;
                let inputs = [&earlier[a * unit..][..unit], &earlier[b * unit..][..unit], &earlier[c * unit..][..unit]];
                formula.apply(Operands { simd, inputs, output: &mut later[..unit] });
            }
            for (cell, result) in next[start..][..unit].iter_mut().zip(&wires[self.output * unit..][..unit]) {
                *cell = result ^ self.output_mask;
            }
        }
    }

    /// Fills the input wires for one unit. `cells` starts at the north-west neighbour of the unit's first cell.
    #[inline(always)]
    fn fill_inputs<S: Simd>(&self, simd: S, layout: Layout, cells: &[u8], wires: &mut [u8]) {
        let unit = UNIT_VECTORS * S::u8s::LEN;
        let mask = S::u8s::splat(simd, self.input_mask);
        let mut neighbours: [&[u8]; 9] = [&[]; 9];
        for (index, neighbour) in neighbours.iter_mut().enumerate() {
            *neighbour = &cells[index / 3 * layout.row_bytes() + index % 3 * layout.cell_bytes..][..unit];
        }
        for offset in (0..unit).step_by(S::u8s::LEN) {
            let mut block = [mask; 9];
            for (cell, neighbour) in block.iter_mut().zip(neighbours) {
                *cell ^= load(simd, neighbour, offset);
            }
            let [north_west, north, north_east, west, middle, east, south_west, south, south_east] = block;
            if self.basis == Basis::Cells {
                store_inputs::<S>(&block, wires, offset);
                continue;
            }
            let above = BitSum::of(north_west, north, north_east);
            let below = BitSum::of(south_west, south, south_east);
            let BlockCount { ones, twos, fours, eights } = BlockCount::of(above, BitSum::of(west, middle, east), below);
            store_inputs::<S>(&[ones, twos, fours, eights, middle], wires, offset);
        }
    }
}

#[inline(always)]
fn store_inputs<S: Simd>(inputs: &[S::u8s], wires: &mut [u8], offset: usize) {
    for (wire, input) in inputs.iter().enumerate() {
        input.store_slice(&mut wires[wire * UNIT_VECTORS * S::u8s::LEN + offset..][..S::u8s::LEN]);
    }
}

/// The wires of one gate.
struct Operands<'a, S> {
    simd: S,
    inputs: [&'a [u8]; 3],
    output: &'a mut [u8],
}

impl<S: Simd> WithFormula<S::u8s> for Operands<'_, S> {
    #[inline(always)]
    fn run(self, formula: impl Fn(S::u8s, S::u8s, S::u8s) -> S::u8s) {
        let Self { simd, inputs: [a, b, c], output } = self;
        for offset in (0..UNIT_VECTORS).map(|vector| vector * S::u8s::LEN) {
            let result = formula(load(simd, a, offset), load(simd, b, offset), load(simd, c, offset));
            result.store_slice(&mut output[offset..][..S::u8s::LEN]);
        }
    }
}
