//! Runs any rule's circuit. Each gate is applied to 32 vectors of cells before the next, so that
//! choosing its formula costs little beside the work.

use std::cell::Cell;

use fearless_simd::prelude::*;

use super::kernel::{self, LANES, PITCH, Stretch, Sum};
use crate::life::circuit::{Basis, Bits, Circuit, Formula, WithFormula};

/// The vectors that a register takes from each lane.
const DEPTH: usize = 4;

type Register<T> = [[Cell<T>; LANES]; DEPTH];

struct Instruction {
    formula: Formula,
    inputs: [usize; 3],
    output: usize,
}

pub struct Program {
    basis: Basis,
    /// The planes of the cell's own state that are inputs too, in the registers after the basis.
    state_inputs: usize,
    instructions: Vec<Instruction>,
    outputs: Vec<usize>,
    registers: usize,
}

pub struct Registers<S: Simd> {
    simd: S,
    file: Vec<Register<S::u8s>>,
}

impl<S: Simd> Registers<S> {
    /// The bytes of each lane that a program steps at once.
    pub const UNIT: usize = DEPTH * S::u8s::LEN;

    #[inline(always)]
    pub fn new(simd: S, programs: &[Program]) -> Self {
        let count = programs.iter().map(|program| program.registers).max().unwrap_or(0);
        let zero = S::u8s::splat(simd, 0);
        Self { simd, file: vec![std::array::from_fn(|_| std::array::from_fn(|_| Cell::new(zero))); count] }
    }
}

impl Program {
    /// Gives each wire a register, and reuses those of finished wires to stay in the cache.
    pub fn new(circuit: &Circuit) -> Self {
        let mut homes: Vec<usize> = (0..circuit.inputs).collect();
        let mut registers = circuit.inputs;
        let mut instructions = Vec::new();
        for (index, &gate) in circuit.gates.iter().enumerate() {
            let needed_later = circuit.gates[index + 1..].iter().flat_map(|gate| &gate.inputs).chain(&circuit.outputs);
            let taken: Vec<usize> = needed_later.filter_map(|&wire| homes.get(wire).copied()).collect();
            let output = (0..registers).find(|register| !taken.contains(register)).unwrap_or(registers);
            let (formula, wires) = Formula::of(gate);
            instructions.push(Instruction { formula, inputs: wires.map(|wire| homes[wire]), output });
            homes.push(output);
            registers = registers.max(output + 1);
        }
        let outputs = circuit.outputs.iter().map(|&wire| homes[wire]).collect();
        Self {
            basis: circuit.basis,
            state_inputs: circuit.inputs - circuit.basis.inputs(),
            instructions,
            outputs,
            registers,
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, registers: &mut Registers<S>, layers: &mut [u8], stretch: Stretch) {
        const LAYER: usize = LANES * PITCH;
        let (simd, file, stride) = (registers.simd, &registers.file[..], stretch.stride);
        for offset in (0..stretch.length).step_by(Registers::<S>::UNIT) {
            for depth in 0..DEPTH {
                let from = stretch.from + offset + depth * S::u8s::LEN;
                let live = &layers[self.state_inputs * LAYER..];
                match self.basis {
                    Basis::Count => gather_counts(simd, live, from, stride, file, depth),
                    Basis::Cells => gather_cells(simd, live, from, stride, file, depth),
                }
                for (plane, register) in file[self.basis.inputs()..][..self.state_inputs].iter().enumerate() {
                    for (lane, slot) in register[depth].iter().enumerate() {
                        slot.set(kernel::cells_near(simd, &layers[plane * LAYER..], from, stride, 1, lane + 1));
                    }
                }
            }
            for Instruction { formula, inputs: [a, b, c], output } in &self.instructions {
                formula.apply(Operands { inputs: [&file[*a], &file[*b], &file[*c]], output: &file[*output] });
            }
            for (plane, &output) in self.outputs.iter().enumerate() {
                for (depth, vectors) in file[output].iter().enumerate() {
                    let to = plane * LAYER + stretch.to + offset + depth * S::u8s::LEN;
                    for (lane, cells) in vectors.iter().enumerate() {
                        kernel::store::<S>(cells.get(), layers, to, lane);
                    }
                }
            }
        }
    }
}

struct Operands<'a, T> {
    inputs: [&'a Register<T>; 3],
    output: &'a Register<T>,
}

impl<T: Bits> WithFormula<T> for Operands<'_, T> {
    #[inline(always)]
    fn run(self, formula: impl Fn(T, T, T) -> T) {
        let [a, b, c] = self.inputs;
        for depth in 0..DEPTH {
            for lane in 0..LANES {
                self.output[depth][lane].set(formula(a[depth][lane].get(), b[depth][lane].get(), c[depth][lane].get()));
            }
        }
    }
}

#[inline(always)]
fn gather_counts<S: Simd>(simd: S, live: &[u8], place: usize, stride: usize, file: &[Register<S::u8s>], depth: usize) {
    let file: &[_; Basis::Count.inputs()] = file.first_chunk().expect("the inputs have registers");
    let mut west = kernel::column_sum(simd, live, place, stride, 0);
    let mut first = kernel::column_sum(simd, live, place, stride, 1);
    for pair in [0, 2, 4, 6] {
        let second = kernel::column_sum(simd, live, place, stride, pair + 2);
        let east = kernel::column_sum(simd, live, place, stride, pair + 3);
        // The pair's own sum serves both its cells.
        let (ones, upper) = (first.ones ^ second.ones, Sum::of(first.twos, second.twos, first.ones & second.ones));
        for (lane, outer) in [(pair, west), (pair + 1, east)] {
            let middle = Sum::of(upper.ones, outer.twos, ones & outer.ones);
            file[0][depth][lane].set(ones ^ outer.ones);
            file[1][depth][lane].set(middle.ones);
            file[2][depth][lane].set(upper.twos ^ middle.twos);
            file[3][depth][lane].set(upper.twos & middle.twos);
            file[4][depth][lane].set(kernel::cells_near(simd, live, place, stride, 1, lane + 1));
        }
        (west, first) = (second, east);
    }
}

#[inline(always)]
fn gather_cells<S: Simd>(simd: S, live: &[u8], place: usize, stride: usize, file: &[Register<S::u8s>], depth: usize) {
    for (row, registers) in file[..Basis::Cells.inputs()].chunks_exact(3).enumerate() {
        let mut west = kernel::cells_near(simd, live, place, stride, row, 0);
        let mut middle = kernel::cells_near(simd, live, place, stride, row, 1);
        for lane in 0..LANES {
            let east = kernel::cells_near(simd, live, place, stride, row, lane + 2);
            for (register, cells) in registers.iter().zip([west, middle, east]) {
                register[depth][lane].set(cells);
            }
            (west, middle) = (middle, east);
        }
    }
}
