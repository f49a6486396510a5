//! Runs any rule's circuit. Each gate is applied to 32 vectors of cells before the next, so that
//! choosing its formula costs little beside the work.
//!
//! Where there is a `Table`, it does the work on the neighbours, and only a Generations rule's ageing is left.
//!
//! A batch has a layer for each plane, one for the live cells if that is not the only plane, and a
//! last one whose lanes hold the program's registers. So every operand is just a place in the layers.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::kernel::{self, LAYER, PITCH, SPAN, Stretch, Sum, TwoInputs, written_out};
#[cfg(target_arch = "x86_64")]
use super::table::Table;
use crate::life::Rule;
use crate::life::circuit::{Basis, Circuit, Formula, Gate, WithFormula};

/// The vectors that an operand takes from each lane.
const DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Register(usize),
    /// A layer's present generation.
    Present(usize),
    /// Its next.
    Next(usize),
}

struct Instruction {
    formula: Formula,
    operands: [Operand; 4],
}

impl Instruction {
    fn new(table: u8, inputs: [Operand; 3], output: Operand) -> Self {
        let (formula, order) = Formula::of(Gate { table, inputs: [0, 1, 2] });
        Self { formula, operands: [inputs[order[0]], inputs[order[1]], inputs[order[2]], output] }
    }
}

/// What is done with a cell's block before the gates run.
enum Neighbours {
    /// The basis goes to the registers.
    Gathered(Basis),
    /// The table's answer goes to the live layer's next generation.
    #[cfg(target_arch = "x86_64")]
    LookedUp(Table),
}

pub struct Program {
    neighbours: Neighbours,
    live_layer: usize,
    step: Vec<Instruction>,
    find_live: Vec<Instruction>,
}

/// The index of the layer that marks the cells in state 1.
pub fn live_layer(planes: usize) -> usize {
    if planes == 1 { 0 } else { planes }
}

impl Program {
    /// The programs for the steps from even and from odd generations, or one if they are the same.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only AVX-512 has tables"))]
    pub fn phases(rule: &Rule, level: Level) -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(tables) = Table::phases(rule, level) {
            return tables.into_iter().map(|table| Self::looking_up(table, rule)).collect();
        }
        Circuit::phases(rule).iter().map(Self::gathering).collect()
    }

    #[cfg(target_arch = "x86_64")]
    fn looking_up(table: Table, rule: &Rule) -> Self {
        let neighbours = Neighbours::LookedUp(table);
        match rule.planes() as usize {
            1 => Self { neighbours, live_layer: 0, step: Vec::new(), find_live: Vec::new() },
            planes => Self::new(neighbours, vec![Operand::Next(live_layer(planes))], &Circuit::ageing(rule)),
        }
    }

    fn gathering(circuit: &Circuit) -> Self {
        let live = Operand::Present(live_layer(circuit.outputs.len()));
        let homes = (0..circuit.basis.inputs()).map(|wire| if wire == 4 { live } else { Operand::Register(wire) });
        Self::new(Neighbours::Gathered(circuit.basis), homes.collect(), circuit)
    }

    /// `homes` are those of the inputs before the state's bits. It gives each other wire a register, and
    /// reuses those of finished wires to stay in the cache.
    fn new(neighbours: Neighbours, mut homes: Vec<Operand>, circuit: &Circuit) -> Self {
        const COPY: u8 = 0b1010_1010;
        const ONLY_FIRST: u8 = 0b0000_0010;
        let planes = circuit.outputs.len();
        let live_layer = live_layer(planes);
        homes.extend((0..circuit.inputs - homes.len()).map(Operand::Present));
        let mut step = Vec::new();
        for (index, gate) in circuit.gates.iter().enumerate() {
            let needed_later = circuit.gates[index + 1..].iter().flat_map(|gate| &gate.inputs).chain(&circuit.outputs);
            let taken: Vec<Operand> = needed_later.filter_map(|&wire| homes.get(wire).copied()).collect();
            let free = (0..).map(Operand::Register).find(|register| !taken.contains(register));
            let plane = circuit.outputs.iter().position(|&wire| wire == homes.len());
            let home = plane.map(Operand::Next).or(free).expect("registers do not run out");
            step.push(Instruction::new(gate.table, gate.inputs.map(|wire| homes[wire]), home));
            homes.push(home);
        }
        for (plane, &wire) in
            circuit.outputs.iter().enumerate().filter(|&(plane, &wire)| homes[wire] != Operand::Next(plane))
        {
            step.push(Instruction::new(COPY, [homes[wire]; 3], Operand::Next(plane)));
        }
        let find_live = (1..planes).step_by(2).map(|plane| {
            let inputs = [if plane == 1 { 0 } else { live_layer }, plane, (plane + 1).min(planes - 1)];
            Instruction::new(ONLY_FIRST, inputs.map(Operand::Next), Operand::Next(live_layer))
        });
        Self { neighbours, live_layer, step, find_live: find_live.collect() }
    }

    /// The vectors that a stretch must be a multiple of.
    pub fn unit(&self) -> usize {
        if self.step.is_empty() { 1 } else { DEPTH }
    }

    /// Steps a stretch, or with `is_loading` only marks the live cells at its `to`.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], stretch: Stretch, is_loading: bool) {
        // With no gates to take turns with, a table does the whole stretch at once.
        let unit = if self.step.is_empty() { stretch.length } else { DEPTH * S::u8s::LEN };
        let steps = if is_loading { &[] } else { &self.step[..] };
        for offset in (0..stretch.length).step_by(unit) {
            let (from, to) = (stretch.from + offset, stretch.to + offset);
            let (live, registers) = layers[self.live_layer * LAYER..][..2 * LAYER].split_at_mut(LAYER);
            match self.neighbours {
                _ if is_loading => {}
                Neighbours::Gathered(basis) => {
                    for slot in (0..DEPTH).map(|depth| depth * S::u8s::LEN) {
                        match basis {
                            Basis::Count => gather_counts(simd, live, from + slot, stretch.stride, registers, slot),
                            Basis::Cells => gather_cells(simd, live, from + slot, stretch.stride, registers, slot),
                        }
                    }
                }
                #[cfg(target_arch = "x86_64")]
                Neighbours::LookedUp(ref table) => {
                    table.step(live, Stretch { from, to, length: unit, ..stretch });
                }
            }
            for Instruction { formula, operands } in steps.iter().chain(&self.find_live) {
                let mut places = [0; 4];
                for (place, operand) in places.iter_mut().zip(operands) {
                    *place = match *operand {
                        Operand::Register(index) => (self.live_layer + 1) * LAYER + index * unit,
                        Operand::Present(layer) => layer * LAYER + from,
                        Operand::Next(layer) => layer * LAYER + to,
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
    /// Of the three inputs and the output, in lane 0.
    places: [usize; 4],
}

impl<S: Simd> WithFormula<S::u8s> for Operands<'_, S> {
    #[inline(always)]
    fn run(self, formula: impl Fn(S::u8s, S::u8s, S::u8s) -> S::u8s) {
        let Self { simd, layers, places: [a, b, c, output] } = self;
        // The lanes' offsets are bounded, so each span is checked once, outside the loop.
        for lane in 0..kernel::LANES {
            written_out!(for depth in [0, 1, 2, 3] {
                let offset = lane * PITCH + depth * S::u8s::LEN;
                let result = formula(
                    load(simd, layers, a, offset),
                    load(simd, layers, b, offset),
                    load(simd, layers, c, offset),
                );
                result.store_slice(&mut layers[output..][..SPAN][offset..][..S::u8s::LEN]);
            });
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, layers: &[u8], place: usize, offset: usize) -> S::u8s {
    S::u8s::from_slice(simd, &layers[place..][..SPAN][offset..][..S::u8s::LEN])
}

#[inline(always)]
fn set<S: Simd>(registers: &mut [u8], register: usize, slot: usize, lane: usize, cells: S::u8s) {
    kernel::store::<S>(cells, registers, register * DEPTH * S::u8s::LEN + slot, lane);
}

#[inline(always)]
#[expect(unused_assignments, reason = "the last pair hands its sums on to none")]
fn gather_counts<S: Simd>(simd: S, live: &[u8], place: usize, stride: usize, registers: &mut [u8], slot: usize) {
    let mut west = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, 0);
    let mut first = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, 1);
    written_out!(for pair in [0, 2, 4, 6] {
        let second = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, pair + 2);
        let east = kernel::column_sum::<S, TwoInputs>(simd, live, place, stride, pair + 3);
        // The pair's own sum serves both its cells.
        let (ones, upper) = (first.ones ^ second.ones, Sum::of(first.twos, second.twos, first.ones & second.ones));
        written_out!(for side in [0, 1] {
            let (lane, outer) = (pair + side, if side == 0 { west } else { east });
            let middle = Sum::of(upper.ones, outer.twos, ones & outer.ones);
            set::<S>(registers, 0, slot, lane, ones ^ outer.ones);
            set::<S>(registers, 1, slot, lane, middle.ones);
            set::<S>(registers, 2, slot, lane, upper.twos ^ middle.twos);
            set::<S>(registers, 3, slot, lane, upper.twos & middle.twos);
        });
        (west, first) = (second, east);
    });
}

#[inline(always)]
fn gather_cells<S: Simd>(simd: S, live: &[u8], place: usize, stride: usize, registers: &mut [u8], slot: usize) {
    written_out!(for input in [0, 1, 2, 3, 5, 6, 7, 8] {
        written_out!(for lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            set::<S>(
                registers,
                input,
                slot,
                lane,
                kernel::cells_near(simd, live, place, stride, input / 3, lane + input % 3),
            );
        });
    });
}
