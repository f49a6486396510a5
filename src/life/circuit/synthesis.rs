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
                best = found;
                order = moved;
            }
        }
    }
    best
}

struct Synthesiser {
    /// What each wire carries. All are 0 in row 0.
    wires: Vec<TruthTable>,
    /// The same, transposed: for each group of 64 wires and each row, a bit for each wire.
    groups: Vec<[u64; TruthTable::ROWS]>,
    gates: Vec<Gate>,
}

impl Synthesiser {
    fn new(inputs: usize) -> Self {
        let mut synthesiser = Self { wires: Vec::new(), groups: Vec::new(), gates: Vec::new() };
        for input in 0..inputs {
            synthesiser.add_wire(TruthTable::input(input));
        }
        synthesiser
    }

    fn add_wire(&mut self, truth: TruthTable) -> Wire {
        let wire = self.wires.len();
        self.wires.push(truth);
        self.groups.resize(wire / 64 + 1, [0; TruthTable::ROWS]);
        for (row, bits) in self.groups[wire / 64].iter_mut().enumerate() {
            *bits |= u64::from(truth.contains(row)) << (wire % 64);
        }
        wire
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
            let both_on = low.0 | on_high;
            let both_off = low.1 | off_high;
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
        let mut candidates = vec![0; self.groups.len()];
        for &input in inputs {
            for second in 0..self.wires.len() {
                self.find_third_wires([input, second], on, off, &mut candidates);
                for (group, mut bits) in candidates.iter().copied().enumerate() {
                    while bits != 0 {
                        let third = 64 * group + bits.trailing_zeros() as usize;
                        if (second..self.wires.len()).contains(&third)
                            && let Some(wire) = self.gate_over([input, second, third], on, off)
                        {
                            return Some(wire);
                        }
                        bits &= bits - 1;
                    }
                }
            }
        }
        None
    }

    /// Sets a bit for each wire that may complete a gate over `pair`. Such a wire must tell apart any row of `on` and
    /// row of `off` that the pair does not. A few such rows rule out nearly all wires, 64 at a time.
    fn find_third_wires(&self, pair: [Wire; 2], on: TruthTable, off: TruthTable, candidates: &mut [u64]) {
        candidates.fill(u64::MAX);
        let a = self.wires[pair[0]];
        let b = self.wires[pair[1]];
        for rows in [a & b, a & !b, !a & b, !a & !b] {
            if let (Some([one, two]), Some([three, four])) = ((rows & on).ends(), (rows & off).ends()) {
                for (bits, row) in candidates.iter_mut().zip(&self.groups) {
                    *bits &= (row[one] ^ row[three]) & (row[two] ^ row[four]) & (row[one] ^ row[four]);
                }
            }
        }
    }

    fn gate_over(&mut self, inputs: [Wire; 3], on: TruthTable, off: TruthTable) -> Option<Wire> {
        let literal = |which: usize, case: usize| {
            let wire = self.wires[inputs[which]];
            if case >> which & 1 == 1 { wire } else { !wire }
        };
        let mut table = 0u8;
        let mut truth = TruthTable::NONE;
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
            table = !table;
            truth = !truth;
        }
        self.gates.push(Gate { table, inputs });
        Some(self.add_wire(truth))
    }
}
