//! Steps a block under any rule, by applying each gate of its circuit to all the rows in turn.
//!
//! As in `life`, each generation writes a row where the one above it was.

use super::block::{BLOCK_SIDE, Block, MARGIN, rows_of};
use crate::life::Rule;
use crate::life::circuit::{Basis, BitSum, Circuit, Formula, Wire, WithFormula};
use crate::quadtree::{LEAF_SIDE, LeafPlane, MOST_PLANES};

/// Loops go over so many rows at a time, which the compiler turns into vectors.
const CHUNK: usize = 8;

/// A bit for each cell of a block. The rows past its end let a loop read below its last row.
type Rows = [u64; BLOCK_SIDE + CHUNK];

struct Program {
    basis: Basis,
    inputs: usize,
    gates: Vec<(Formula, [Wire; 3])>,
    outputs: Vec<Wire>,
}

pub struct CircuitStepper {
    /// For even and for odd generations, or one for both.
    programs: Vec<Program>,
    planes: Box<[Rows; MOST_PLANES]>,
    wires: Vec<Rows>,
}

impl CircuitStepper {
    pub fn new(rule: &Rule) -> Self {
        let program = |Circuit { basis, inputs, gates, outputs }| Program {
            basis,
            inputs,
            gates: gates.into_iter().map(Formula::of).collect(),
            outputs,
        };
        let programs: Vec<Program> = Circuit::phases(rule).into_iter().map(program).collect();
        let wires = programs.iter().map(|program| program.inputs + program.gates.len()).max().unwrap_or(0);
        let blank = [0; BLOCK_SIDE + CHUNK];
        Self { programs, planes: Box::new([blank; MOST_PLANES]), wires: vec![blank; wires] }
    }

    #[inline(always)]
    pub fn step(&mut self, block: Block<'_>, generations: usize, is_odd: bool, middle: &mut [LeafPlane]) {
        let planes = &mut self.planes[..middle.len()];
        for (plane, rows) in planes.iter_mut().enumerate() {
            let needed = &rows_of(block, plane)[MARGIN - generations..];
            rows[..needed.len()].copy_from_slice(needed);
        }
        for done in 0..generations {
            let count = (LEAF_SIDE + 2 * (generations - done - 1)).next_multiple_of(CHUNK).min(BLOCK_SIDE);
            self.programs[(usize::from(is_odd) + done) % self.programs.len()].run(planes, &mut self.wires, count);
        }
        for (cells, rows) in middle.iter_mut().zip(planes) {
            *cells = std::array::from_fn(|y| (rows[y] >> MARGIN) as u32);
        }
    }
}

impl Program {
    /// Works out `count` rows of the next generation.
    #[inline(always)]
    fn run(&self, planes: &mut [Rows], wires: &mut [Rows], count: usize) {
        let mut live = planes[0];
        for dying in &planes[1..] {
            live.iter_mut().zip(dying).for_each(|(live, dying)| *live &= !dying);
        }
        match self.basis {
            Basis::Count => count_neighbours(&live, wires, count),
            Basis::Cells => list_neighbours(&live, wires, count),
        }
        for (wire, plane) in wires[self.basis.inputs()..self.inputs].iter_mut().zip(&*planes) {
            wire[..BLOCK_SIDE].copy_from_slice(&plane[1..=BLOCK_SIDE]);
        }
        for (output, &(formula, inputs)) in (self.inputs..).zip(&self.gates) {
            let (earlier, later) = wires.split_at_mut(output);
            formula.apply(Operands { inputs: inputs.map(|wire| &earlier[wire]), output: &mut later[0], count });
        }
        for (plane, &wire) in planes.iter_mut().zip(&self.outputs) {
            *plane = wires[wire];
        }
    }
}

#[inline(always)]
fn count_neighbours(live: &Rows, wires: &mut [Rows], count: usize) {
    let [ones, twos, fours, eights, centre] = wires.first_chunk_mut().expect("the basis has five inputs");
    for y in 0..count.min(BLOCK_SIDE) {
        let column = BitSum::of(live[y], live[y + 1], live[y + 2]);
        let [low, high] = [column.ones, column.twos].map(|bit| BitSum::of(bit << 1, bit, bit >> 1));
        let carry = low.twos & high.ones;
        (ones[y], twos[y]) = (low.ones, low.twos ^ high.ones);
        (fours[y], eights[y], centre[y]) = (high.twos ^ carry, high.twos & carry, live[y + 1]);
    }
}

#[inline(always)]
fn list_neighbours(live: &Rows, wires: &mut [Rows], count: usize) {
    for (down, [west, middle, east]) in (0..3).zip(wires.as_chunks_mut().0) {
        for y in 0..count.min(BLOCK_SIDE) {
            (west[y], middle[y], east[y]) = (live[y + down] << 1, live[y + down], live[y + down] >> 1);
        }
    }
}

struct Operands<'a> {
    inputs: [&'a Rows; 3],
    output: &'a mut Rows,
    count: usize,
}

impl WithFormula<u64> for Operands<'_> {
    #[inline(always)]
    fn run(self, formula: impl Fn(u64, u64, u64) -> u64) {
        let [a, b, c] = self.inputs.map(|rows| rows.as_chunks::<CHUNK>().0);
        for (index, output) in self.output.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate().take(self.count / CHUNK) {
            let (a, b, c) = (a[index], b[index], c[index]);
            *output = std::array::from_fn(|y| formula(a[y], b[y], c[y]));
        }
    }
}
