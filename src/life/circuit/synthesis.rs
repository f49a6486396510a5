//! Finds a small circuit for given functions.
//!
//! If one gate over existing wires can compute a function, that gate is added. Any other function is split on the next
//! input, as in a binary decision diagram, and the half that is built second may reuse the wires of the first. The
//! order of the inputs has the largest effect on the circuit's size, so many orders are tried.

use super::truth::TruthTable;
use super::{Gate, Wire};

/// The number of times that the search for a good order goes through all the inputs. Each round takes as long as the
/// first, and may find a smaller circuit.
const ORDERING_ROUNDS: usize = 2;

/// A boolean function that is specified in only some rows of its truth table. Its value in other rows does not matter.
#[derive(Clone, Copy)]
pub struct PartialFunction {
    /// The rows in which the function must be 1.
    pub on: TruthTable,
    /// The rows in which the function must be 0.
    pub off: TruthTable,
}

impl PartialFunction {
    /// The function that is not specified in any row.
    pub const UNSPECIFIED: Self = Self { on: TruthTable::NONE, off: TruthTable::NONE };

    /// Requires the function to have `value` in `row`.
    pub fn require(&mut self, row: usize, value: bool) {
        let rows = if value { &mut self.on } else { &mut self.off };
        *rows = *rows | TruthTable::from_iter([row]);
    }

    /// Returns whether some row is required to be both 1 and 0.
    pub fn is_contradictory(self) -> bool {
        !(self.on & self.off).is_empty()
    }
}

/// Returns the gates of a circuit that computes all of `functions`, and the wire that carries each function.
///
/// Each function must have row 0 among its `off` rows.
pub fn synthesise(inputs: usize, functions: &[PartialFunction]) -> (Vec<Gate>, Vec<Wire>) {
    let attempt = |order: &[usize]| {
        let mut synthesiser = Synthesiser::new(inputs);
        let outputs: Vec<Wire> =
            functions.iter().map(|function| synthesiser.build(function.on, function.off, order)).collect();
        (synthesiser.gates, outputs)
    };
    let mut order: Vec<usize> = (0..inputs).collect();
    let (mut best_gates, mut best_outputs) = attempt(&order);
    for _ in 0..ORDERING_ROUNDS {
        // Moves each input in turn to the position that gives the fewest gates.
        for input in 0..inputs {
            for place in 0..inputs {
                let mut moved = order.clone();
                moved.retain(|&other| other != input);
                moved.insert(place, input);
                let (gates, outputs) = attempt(&moved);
                if gates.len() < best_gates.len() {
                    best_gates = gates;
                    best_outputs = outputs;
                    order = moved;
                }
            }
        }
    }
    (best_gates, best_outputs)
}

struct Synthesiser {
    /// The function that each wire carries. Every wire is 0 in row 0.
    wires: Vec<TruthTable>,
    /// `wires` transposed: for each group of 64 wires and each row, a word with a bit for each wire.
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

    /// Returns a wire that has one value in the rows `on` and the other value in the rows `off`, adding gates as
    /// needed. The wire may carry the function or its complement. `order` lists the inputs to split on.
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
        let low_on = on.given(input, false);
        let low_off = off.given(input, false);
        let high_on = on.given(input, true);
        let high_off = off.given(input, true);
        // If the halves never conflict, one wire serves both. The high half is tried as it is, and then inverted.
        for (extra_on, extra_off) in [(high_on, high_off), (high_off, high_on)] {
            let both_on = low_on | extra_on;
            let both_off = low_off | extra_off;
            if (both_on & both_off).is_empty() {
                self.build(both_on, both_off, rest);
                return self.build(on, off, &[input]);
            }
        }
        let first = self.build(low_on, low_off, rest);
        if let Some(wire) = self.single_gate(on, off, &[input]) {
            return wire;
        }
        let second = self.build(high_on, high_off, rest);
        self.gate_over([input, first, second], on, off).expect("a multiplexer joins the halves")
    }

    /// Looks for one gate that separates the rows `on` from the rows `off`, over one of `inputs` and any two wires.
    /// Adds the first such gate and returns its wire, or returns `None` if there is none.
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

    /// Sets a bit in `candidates` for each wire that may complete a gate over `pair`.
    ///
    /// Wherever the pair has the same values in a row of `on` and a row of `off`, the third wire must differ between
    /// those rows. Testing a few such rows rules out nearly all the wires, 64 at a time.
    fn find_third_wires(&self, pair: [Wire; 2], on: TruthTable, off: TruthTable, candidates: &mut [u64]) {
        candidates.fill(u64::MAX);
        let a = self.wires[pair[0]];
        let b = self.wires[pair[1]];
        for rows in [a & b, a & !b, !a & b, !a & !b] {
            let on_rows = (rows & on).first_and_last_row();
            let off_rows = (rows & off).first_and_last_row();
            if let (Some([first_on, last_on]), Some([first_off, last_off])) = (on_rows, off_rows) {
                for (bits, row) in candidates.iter_mut().zip(&self.groups) {
                    *bits &= (row[first_on] ^ row[first_off])
                        & (row[last_on] ^ row[last_off])
                        & (row[first_on] ^ row[last_off]);
                }
            }
        }
    }

    /// Adds a gate over `inputs` that separates the rows `on` from the rows `off`, and returns its wire. Returns `None`
    /// if those three wires are not enough to tell the rows apart.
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
        // A gate must give 0 when all its inputs are 0. If this one does not, its complement is used.
        if table & 1 == 1 {
            table = !table;
            truth = !truth;
        }
        self.gates.push(Gate { table, inputs });
        Some(self.add_wire(truth))
    }
}
