//! Runs any rule's circuit. Each gate is applied to 32 vectors of cells before the next, so that
//! choosing its formula costs little beside the work.
//!
//! A batch has a layer for each plane, one for the live cells if that is not the only plane, and a
//! last one whose lanes hold the program's registers. So every operand is just a place in the layers.

use fearless_simd::prelude::*;

use super::kernel::{self, LANE_PITCH, LAYER_BYTES, LaneSegment, SPAN_BYTES, SegmentWork, unroll};
use crate::life::circuit::{Basis, Circuit, Formula, Gate, Wire, WithFormula};
use crate::life::circuit::{BitSum, TwoInputs};

/// The number of vectors that an operand takes from each lane.
pub const OPERAND_VECTORS: usize = 4;

/// The input wire that carries the block's middle cell, in either `Basis`.
const MIDDLE_CELL_WIRE: Wire = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Register(usize),
    /// A layer's present generation.
    Present(usize),
    /// A layer's next generation.
    Next(usize),
}

struct Instruction {
    formula: Formula,
    /// The three inputs, in the order that `formula` takes them, and then the output.
    operands: [Operand; 4],
}

impl Instruction {
    fn new(table: u8, inputs: [Operand; 3], output: Operand) -> Self {
        let (formula, order) = Formula::of(Gate { table, inputs: [0, 1, 2] });
        Self { formula, operands: [inputs[order[0]], inputs[order[1]], inputs[order[2]], output] }
    }
}

pub struct CircuitProgram {
    basis: Basis,
    live_layer: usize,
    /// The instructions that compute the planes of the next generation.
    step: Vec<Instruction>,
    /// The instructions that then fill the layer of live cells from those planes. There are none for a single plane.
    find_live: Vec<Instruction>,
}

/// Returns the index of the layer that marks the cells in state 1.
pub fn live_layer(planes: usize) -> usize {
    if planes == 1 { 0 } else { planes }
}

impl CircuitProgram {
    /// Compiles a circuit. Each wire gets a register, and the registers of wires that are no longer needed are reused,
    /// so that the working memory stays in the cache.
    pub fn new(circuit: &Circuit) -> Self {
        // These truth tables copy the first input, and give the first input where neither of the others is set.
        const COPY: u8 = 0b1010_1010;
        const ONLY_FIRST: u8 = 0b0000_0010;
        let basis = circuit.basis;
        let planes = circuit.outputs.len();
        let live_layer = live_layer(planes);
        let location_of_input = |wire: Wire| match wire.checked_sub(basis.inputs()) {
            Some(plane) => Operand::Present(plane),
            None if wire == MIDDLE_CELL_WIRE => Operand::Present(live_layer),
            None => Operand::Register(wire),
        };
        let mut locations: Vec<Operand> = (0..circuit.inputs).map(location_of_input).collect();
        let mut step = Vec::new();
        for (index, gate) in circuit.gates.iter().enumerate() {
            let needed_later = circuit.gates[index + 1..].iter().flat_map(|gate| &gate.inputs).chain(&circuit.outputs);
            let taken: Vec<Operand> = needed_later.filter_map(|&wire| locations.get(wire).copied()).collect();
            let output_wire = locations.len();
            let location = match circuit.outputs.iter().position(|&wire| wire == output_wire) {
                Some(plane) => Operand::Next(plane),
                None => {
                    let free = (0..).map(Operand::Register).find(|register| !taken.contains(register));
                    free.expect("registers do not run out")
                }
            };
            step.push(Instruction::new(gate.table, gate.inputs.map(|wire| locations[wire]), location));
            locations.push(location);
        }
        // An output that no gate has written to its own plane is copied there.
        for (plane, &wire) in circuit.outputs.iter().enumerate() {
            if locations[wire] != Operand::Next(plane) {
                step.push(Instruction::new(COPY, [locations[wire]; 3], Operand::Next(plane)));
            }
        }
        // A cell is live if only plane 0 has its bit set. Each instruction rules out two more planes.
        let find_live = (1..planes).step_by(2).map(|plane| {
            let inputs = [if plane == 1 { 0 } else { live_layer }, plane, (plane + 1).min(planes - 1)];
            Instruction::new(ONLY_FIRST, inputs.map(Operand::Next), Operand::Next(live_layer))
        });
        Self { basis, live_layer, step, find_live: find_live.collect() }
    }

    /// Steps a segment, or only finds its live cells, as `work` says.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], segment: LaneSegment, work: SegmentWork) {
        let is_loading = work == SegmentWork::FindLive;
        let unit = OPERAND_VECTORS * S::u8s::LEN;
        let steps = if is_loading { &[] } else { &self.step[..] };
        for offset in (0..segment.length).step_by(unit) {
            let from = segment.from + offset;
            let to = segment.to + offset;
            let (live, registers) =
                layers[self.live_layer * LAYER_BYTES..][..2 * LAYER_BYTES].split_at_mut(LAYER_BYTES);
            for vector in 0..if is_loading { 0 } else { OPERAND_VECTORS } {
                let place = from + vector * S::u8s::LEN;
                let vector_offset = vector * S::u8s::LEN;
                match self.basis {
                    Basis::Count => gather_counts(simd, live, place, segment.stride, registers, vector_offset),
                    Basis::Cells => gather_cells(simd, live, place, segment.stride, registers, vector_offset),
                }
            }
            for Instruction { formula, operands } in steps.iter().chain(&self.find_live) {
                let mut places = [0; 4];
                for (place, operand) in places.iter_mut().zip(operands) {
                    *place = match *operand {
                        Operand::Register(index) => (self.live_layer + 1) * LAYER_BYTES + index * unit,
                        Operand::Present(layer) => layer * LAYER_BYTES + from,
                        Operand::Next(layer) => layer * LAYER_BYTES + to,
                    };
                }
                formula.apply(Operands { simd, layers, places });
            }
        }
    }
}

struct Operands<'a, S> {
    simd: S,
    layers: &'a mut [u8],
    /// The offsets of the three inputs and the output, in lane 0.
    places: [usize; 4],
}

impl<S: Simd> WithFormula<S::u8s> for Operands<'_, S> {
    #[inline(always)]
    fn run(self, formula: impl Fn(S::u8s, S::u8s, S::u8s) -> S::u8s) {
        let Self { simd, layers, places: [a, b, c, output] } = self;
        // The lanes' offsets are bounded, so each span is checked once, outside the loop.
        for lane in 0..kernel::LANES {
            unroll!(for vector in [0, 1, 2, 3] {
                let offset = lane * LANE_PITCH + vector * S::u8s::LEN;
                let result = formula(
                    load(simd, layers, a, offset),
                    load(simd, layers, b, offset),
                    load(simd, layers, c, offset),
                );
                result.store_slice(&mut layers[output..][..SPAN_BYTES][offset..][..S::u8s::LEN]);
            });
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, layers: &[u8], place: usize, offset: usize) -> S::u8s {
    S::u8s::from_slice(simd, &layers[place..][..SPAN_BYTES][offset..][..S::u8s::LEN])
}

#[inline(always)]
fn set_register<S: Simd>(registers: &mut [u8], register: usize, vector_offset: usize, lane: usize, cells: S::u8s) {
    kernel::store::<S>(cells, registers, register * OPERAND_VECTORS * S::u8s::LEN + vector_offset, lane);
}

/// Writes the four bits of each 3x3 block's count of live cells to registers 0 to 3.
#[inline(always)]
#[expect(unused_assignments, reason = "the last pair hands its sums on to none")]
fn gather_counts<S: Simd>(
    simd: S,
    live: &[u8],
    place: usize,
    stride: usize,
    registers: &mut [u8],
    vector_offset: usize,
) {
    let mut west = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, 0);
    let mut first = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, 1);
    unroll!(for pair in [0, 2, 4, 6] {
        let second = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, pair + 2);
        let east = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, pair + 3);
        // The sum of the pair of columns is shared by the cells of both.
        let ones = first.ones ^ second.ones;
        let upper = BitSum::of(first.twos, second.twos, first.ones & second.ones);
        unroll!(for side in [0, 1] {
            let lane = pair + side;
            let outer = if side == 0 { west } else { east };
            let middle = BitSum::of(upper.ones, outer.twos, ones & outer.ones);
            set_register::<S>(registers, 0, vector_offset, lane, ones ^ outer.ones);
            set_register::<S>(registers, 1, vector_offset, lane, middle.ones);
            set_register::<S>(registers, 2, vector_offset, lane, upper.twos ^ middle.twos);
            set_register::<S>(registers, 3, vector_offset, lane, upper.twos & middle.twos);
        });
        west = second;
        first = east;
    });
}

/// Writes each cell's eight neighbours to the registers of their wires. The middle cell is read from its layer.
#[inline(always)]
fn gather_cells<S: Simd>(
    simd: S,
    live: &[u8],
    place: usize,
    stride: usize,
    registers: &mut [u8],
    vector_offset: usize,
) {
    unroll!(for input in [0, 1, 2, 3, 5, 6, 7, 8] {
        unroll!(for lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            set_register::<S>(
                registers,
                input,
                vector_offset,
                lane,
                kernel::cells_near(simd, live, place, stride, input / 3, lane + input % 3),
            );
        });
    });
}
