//! A rule's tree as a circuit. Each node becomes a choice, by one cell's state, among the wires of its children.

use foldhash::HashMap;

use super::{Gate, Wire};
use crate::life::rule_table::{CENTRE, RuleTree};

/// Input `9 * plane + cell` is that bit of the state of that cell in the block. The outputs are the next state's bits.
pub struct TreeCircuit {
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl TreeCircuit {
    /// Returns `None` if that takes more than `most_gates`, or if the tree fills empty space, which no gate can.
    pub fn new(tree: &RuleTree, most_gates: usize) -> Option<Self> {
        let planes = (tree.states - 1).ilog2() as usize + 1;
        let attempt = |asks_centre_first: bool| {
            let (gates, known) = Default::default();
            let mut builder = Builder { tree, planes, most_gates, gates, known, signals: HashMap::default() };
            let outputs = (0..planes).map(|bit| builder.output(bit, asks_centre_first)).collect::<Option<_>>()?;
            Some(Self { inputs: 9 * planes, gates: builder.gates, outputs })
        };
        [false, true].into_iter().filter_map(attempt).min_by_key(|circuit| circuit.gates.len())
    }
}

/// A wire or its complement. Without a wire, it is a constant. Every wire is 0 in empty space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Signal {
    wire: Option<Wire>,
    is_inverted: bool,
}

impl Signal {
    fn constant(value: bool) -> Self {
        Self { wire: None, is_inverted: value }
    }
}

/// One bit of the result, from a node on, and perhaps for only one state of the middle cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    node: u32,
    level: usize,
    bit: usize,
    centre: Option<usize>,
}

struct Builder<'a> {
    tree: &'a RuleTree,
    planes: usize,
    most_gates: usize,
    gates: Vec<Gate>,
    known: HashMap<(u8, [Wire; 3]), Wire>,
    signals: HashMap<Question, Signal>,
}

impl Builder<'_> {
    fn output(&mut self, bit: usize, asks_centre_first: bool) -> Option<Wire> {
        let whole = Question { node: self.tree.root, level: 0, bit, centre: None };
        let signal = if asks_centre_first {
            let cases = (0..self.tree.states).map(|state| self.signal(Question { centre: Some(state), ..whole }));
            let cases: Vec<Signal> = cases.collect::<Option<_>>()?;
            self.choose(CENTRE, &cases)?
        } else {
            self.signal(whole)?
        };
        signal.wire.or_else(|| self.gate(Gate { table: 0, inputs: [0; 3] })).filter(|_| !signal.is_inverted)
    }

    fn signal(&mut self, question: Question) -> Option<Signal> {
        /// A large tree may have few gates, and yet take long to go through.
        const MAX_QUESTIONS: usize = 1 << 15;
        let Question { node, level, bit, centre } = question;
        let Some(&cell) = self.tree.inputs.get(level) else { return Some(Signal::constant(node >> bit & 1 != 0)) };
        if let Some(&signal) = self.signals.get(&question) {
            return Some(signal);
        }
        let children = self.tree.children(node);
        let mut below = |&node: &u32| self.signal(Question { node, level: level + 1, ..question });
        let signal = match centre.filter(|_| cell == CENTRE) {
            Some(state) => below(&children[state])?,
            None => {
                let cases: Vec<Signal> = children.iter().map(below).collect::<Option<_>>()?;
                self.choose(cell, &cases)?
            }
        };
        self.signals.insert(question, signal);
        (self.signals.len() < MAX_QUESTIONS).then_some(signal)
    }

    /// The one of `cases` that a cell's state picks. The states that share a case share a gate.
    fn choose(&mut self, cell: usize, cases: &[Signal]) -> Option<Signal> {
        let mut others: Vec<Signal> = cases.iter().copied().filter(|&case| case != cases[0]).collect();
        others.sort_unstable();
        others.dedup();
        others.into_iter().try_fold(cases[0], |otherwise, case| {
            let is_picked: Vec<bool> = cases.iter().map(|&other| other == case).collect();
            let condition = self.has_state(cell, &is_picked, self.planes)?;
            self.select(condition, case, otherwise)
        })
    }

    /// Whether the lowest `bits` of a cell's state are the index of a true value. Indices past the end never occur.
    fn has_state(&mut self, cell: usize, values: &[bool], bits: usize) -> Option<Signal> {
        let Some(top) = bits.checked_sub(1) else { return Some(Signal::constant(values[0])) };
        let (low, high) = values.split_at(values.len().min(1 << top));
        let low = self.has_state(cell, low, top)?;
        let high = if high.is_empty() { low } else { self.has_state(cell, high, top)? };
        self.select(Signal { wire: Some(9 * top + cell), is_inverted: false }, high, low)
    }

    fn select(&mut self, condition: Signal, if_set: Signal, otherwise: Signal) -> Option<Signal> {
        if if_set == otherwise {
            return Some(otherwise);
        }
        let signals = [condition, if_set, otherwise];
        let [a, b, c] = std::array::from_fn(|input| {
            let Signal { wire, is_inverted } = signals[input];
            wire.map_or(0, |_| [0xaa, 0xcc, 0xf0][input]) ^ if is_inverted { u8::MAX } else { 0 }
        });
        let table = a & b | !a & c;
        let is_inverted = table & 1 == 1;
        let wire = match if is_inverted { !table } else { table } {
            0xaa => condition.wire,
            table => Some(self.gate(Gate { table, inputs: signals.map(|signal| signal.wire.unwrap_or(0)) })?),
        };
        Some(Signal { wire, is_inverted })
    }

    fn gate(&mut self, gate: Gate) -> Option<Wire> {
        let wire = *self.known.entry((gate.table, gate.inputs)).or_insert_with(|| {
            self.gates.push(gate);
            9 * self.planes + self.gates.len() - 1
        });
        (self.gates.len() <= self.most_gates).then_some(wire)
    }
}
