//! Finds a small circuit for given functions.
//!
//! A function that one gate over existing wires can give costs that gate. Any other is split on the next input, as in a
//! binary decision diagram, and the half that is built second may reuse the wires of the first. The order of the inputs
//! matters most, so it is searched.

use super::truth::TruthTable;
use super::{Gate, Wire};

/// Each function is the rows where it is 1 and those where it is 0. Row 0 must be among the latter.
pub fn synthesise(inputs: usize, functions: &[(TruthTable, TruthTable)]) -> (Vec<Gate>, Vec<Wire>) {
    let attempt = |order: &[usize]| {
        let mut synthesiser = Synthesiser::new(inputs);
        let outputs: Vec<Wire> = functions.iter().map(|&(on, off)| synthesiser.build(on, off, order)).collect();
        (synthesiser.gates, outputs)
    };
    // Moves each input in turn to the position that gives the fewest gates, in two rounds.
    let mut order: Vec<usize> = (0..inputs).collect();
    let mut best = attempt(&order);
    for input in (0..inputs).chain(0..inputs) {
        for place in 0..inputs {
            let mut moved = order.clone();
            moved.retain(|&other| other != input);
            moved.insert(place, input);
            let found = attempt(&moved);
            if found.0.len() < best.0.len() {
                (best, order) = (found, moved);
            }
        }
    }
    best
}

struct Synthesiser {
    /// What each wire carries. All are 0 in row 0.
    wires: Vec<TruthTable>,
    gates: Vec<Gate>,
}

impl Synthesiser {
    fn new(inputs: usize) -> Self {
        Self { wires: (0..inputs).map(TruthTable::input).collect(), gates: Vec::new() }
    }

    /// A wire that has one value in the rows `on` and the other in `off`. It may carry the function or its complement.
    fn build(&mut self, on: TruthTable, off: TruthTable, order: &[usize]) -> Wire {
        let separates = |wire: &TruthTable| {
            ((*wire & off) | (!*wire & on)).is_empty() || ((*wire & on) | (!*wire & off)).is_empty()
        };
        if !on.is_empty()
            && let Some(wire) = self.wires.iter().position(separates)
        {
            return wire;
        }
        if let Some(wire) = self.single_gate(on, off, order) {
            return wire;
        }
        let (&input, rest) = order.split_first().expect("one gate gives any function of three inputs");
        let [low, high] = [false, true].map(|value| (on.given(input, value), off.given(input, value)));
        // Where the rows that matter allow it, one wire serves both halves, as it is or inverted.
        for (on_high, off_high) in [high, (high.1, high.0)] {
            let (both_on, both_off) = (low.0 | on_high, low.1 | off_high);
            if (both_on & both_off).is_empty() {
                self.build(both_on, both_off, rest);
                return self.build(on, off, &[input]);
            }
        }
        let first = self.build(low.0, low.1, rest);
        if let Some(wire) = self.single_gate(on, off, &[input]) {
            return wire;
        }
        let second = self.build(high.0, high.1, rest);
        self.gate_over([input, first, second], on, off).expect("a multiplexer joins the halves")
    }

    /// One gate over an input of `inputs` and any two wires, if that is enough.
    fn single_gate(&mut self, on: TruthTable, off: TruthTable, inputs: &[usize]) -> Option<Wire> {
        for &input in inputs {
            for second in 0..self.wires.len() {
                for third in second..self.wires.len() {
                    if let Some(wire) = self.gate_over([input, second, third], on, off) {
                        return Some(wire);
                    }
                }
            }
        }
        None
    }

    fn gate_over(&mut self, inputs: [Wire; 3], on: TruthTable, off: TruthTable) -> Option<Wire> {
        // One word rules out most candidates at an eighth of the cost.
        let [a, b, c] = inputs.map(|wire| self.wires[wire].first_word());
        let is_mixed = |rows: u64| rows & on.first_word() != 0 && rows & off.first_word() != 0;
        if [a & b, a & !b, !a & b, !a & !b].iter().any(|rows| is_mixed(rows & c) || is_mixed(rows & !c)) {
            return None;
        }
        let literal = |which: usize, case: usize| {
            let wire = self.wires[inputs[which]];
            if case >> which & 1 == 1 { wire } else { !wire }
        };
        let (mut table, mut truth) = (0u8, TruthTable::NONE);
        for case in 0..8 {
            let rows = literal(0, case) & literal(1, case) & literal(2, case);
            if !(rows & on).is_empty() {
                if !(rows & off).is_empty() {
                    return None;
                }
                table |= 1 << case;
                truth = truth | rows;
            }
        }
        if table & 1 == 1 {
            (table, truth) = (!table, !truth);
        }
        self.gates.push(Gate { table, inputs });
        self.wires.push(truth);
        Some(self.wires.len() - 1)
    }
}
