//! Converts a rule's tree into a circuit. Each node becomes a multiplexer, in which one cell's state chooses among the
//! wires of the node's children.

use foldhash::HashMap;

use super::gate::INPUT_TABLES;
use super::{Gate, Wire};
use crate::life::rule_table::{CENTRE, RuleTree};

/// A circuit that computes a rule table. Input `9 * plane + cell` is bit `plane` of the state of that cell of the 3x3
/// block. The outputs are the bits of the middle cell's next state.
pub struct TreeCircuit {
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl TreeCircuit {
    /// Builds the circuit for a tree. Returns `None` if it would need more than `max_gates` gates, if the tree is too
    /// large to go through, or if the rule fills empty space, which gates cannot do.
    pub fn new(tree: &RuleTree, max_gates: usize) -> Option<Self> {
        let planes = (tree.states - 1).ilog2() as usize + 1;
        let attempt = |order: CellOrder| {
            let mut builder = Builder {
                tree,
                planes,
                max_gates,
                gates: Vec::new(),
                gate_wires: HashMap::default(),
                signals: HashMap::default(),
            };
            let outputs = (0..planes).map(|bit| builder.output(bit, order)).collect::<Option<_>>()?;
            Some(Self { inputs: 9 * planes, gates: builder.gates, outputs })
        };
        let circuits = [CellOrder::AsInTree, CellOrder::CentreFirst].into_iter().filter_map(attempt);
        circuits.min_by_key(|circuit| circuit.gates.len())
    }
}

/// The order in which a circuit branches on the cells of the block.
#[derive(Clone, Copy)]
enum CellOrder {
    AsInTree,
    CentreFirst,
}

/// A wire or its complement. A signal without a wire is the constant `is_inverted`. Every wire is 0 in empty space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Signal {
    wire: Option<Wire>,
    is_inverted: bool,
}

impl Signal {
    fn constant(value: bool) -> Self {
        Self { wire: None, is_inverted: value }
    }

    /// Returns the signal's truth table, given that its wire is input `input` of a gate.
    fn table_as_input(self, input: usize) -> u8 {
        let table = if self.wire.is_some() { INPUT_TABLES[input] } else { 0 };
        if self.is_inverted { !table } else { table }
    }
}

/// One bit of the next state, as the subtree at `node` computes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Subproblem {
    node: u32,
    level: usize,
    bit: usize,
    /// The state of the middle cell, if the circuit has already branched on it.
    centre: Option<usize>,
}

/// A circuit that is being built. The methods return `None` when they give up on it.
struct Builder<'a> {
    tree: &'a RuleTree,
    planes: usize,
    max_gates: usize,
    gates: Vec<Gate>,
    /// The output wire of each gate, by its table and inputs, so that equal gates are shared.
    gate_wires: HashMap<(u8, [Wire; 3]), Wire>,
    /// The subproblems that have been solved.
    signals: HashMap<Subproblem, Signal>,
}

impl Builder<'_> {
    /// Returns the wire that carries one bit of the next state.
    fn output(&mut self, bit: usize, order: CellOrder) -> Option<Wire> {
        let whole = Subproblem { node: self.tree.root, level: 0, bit, centre: None };
        let signal = match order {
            CellOrder::AsInTree => self.signal(whole)?,
            CellOrder::CentreFirst => {
                let mut cases = Vec::new();
                for state in 0..self.tree.states {
                    cases.push(self.signal(Subproblem { centre: Some(state), ..whole })?);
                }
                self.choose(CENTRE, &cases)?
            }
        };
        if signal.is_inverted {
            // The bit is 1 in empty space, where every wire is 0.
            return None;
        }
        match signal.wire {
            Some(wire) => Some(wire),
            // The bit is always 0, but an output needs a wire.
            None => self.gate(Gate { table: 0, inputs: [0; 3] }),
        }
    }

    /// Returns the signal that solves a subproblem, adding gates as needed.
    fn signal(&mut self, subproblem: Subproblem) -> Option<Signal> {
        /// Limits the time spent, since a large tree may need few gates and yet take long to go through.
        const MAX_SUBPROBLEMS: usize = 1 << 15;
        let Subproblem { node, level, bit, centre } = subproblem;
        // Below the last level, `node` is the next state itself.
        let Some(&cell) = self.tree.inputs.get(level) else { return Some(Signal::constant(node >> bit & 1 != 0)) };
        if let Some(&signal) = self.signals.get(&subproblem) {
            return Some(signal);
        }
        let children = self.tree.children(node);
        let mut below = |&node: &u32| self.signal(Subproblem { node, level: level + 1, ..subproblem });
        let signal = match centre {
            Some(state) if cell == CENTRE => below(&children[state])?,
            _ => {
                let cases: Vec<Signal> = children.iter().map(below).collect::<Option<_>>()?;
                self.choose(cell, &cases)?
            }
        };
        self.signals.insert(subproblem, signal);
        (self.signals.len() < MAX_SUBPROBLEMS).then_some(signal)
    }

    /// Returns a signal that equals `cases[state]`, where `state` is the state of `cell`. States that have the same
    /// case share a gate.
    fn choose(&mut self, cell: usize, cases: &[Signal]) -> Option<Signal> {
        let mut others: Vec<Signal> = cases.iter().copied().filter(|&case| case != cases[0]).collect();
        others.sort_unstable();
        others.dedup();
        let mut chosen = cases[0];
        for case in others {
            let is_picked: Vec<bool> = cases.iter().map(|&other| other == case).collect();
            let condition = self.has_state(cell, &is_picked, self.planes)?;
            chosen = self.select(condition, case, chosen)?;
        }
        Some(chosen)
    }

    /// Returns a signal that equals `values[index]`, where `index` is the lowest `bits` bits of the state of `cell`. An
    /// index past the end of `values` never occurs.
    fn has_state(&mut self, cell: usize, values: &[bool], bits: usize) -> Option<Signal> {
        let Some(top) = bits.checked_sub(1) else { return Some(Signal::constant(values[0])) };
        let (low, high) = values.split_at(values.len().min(1 << top));
        let low = self.has_state(cell, low, top)?;
        let high = if high.is_empty() { low } else { self.has_state(cell, high, top)? };
        self.select(Signal { wire: Some(9 * top + cell), is_inverted: false }, high, low)
    }

    /// Returns a signal that equals `if_set` where `condition` is 1, and `otherwise` elsewhere.
    fn select(&mut self, condition: Signal, if_set: Signal, otherwise: Signal) -> Option<Signal> {
        if if_set == otherwise {
            return Some(otherwise);
        }
        let signals = [condition, if_set, otherwise];
        let [a, b, c] = std::array::from_fn(|input| signals[input].table_as_input(input));
        let table = a & b | !a & c;
        // A gate must give 0 when all its wires are 0. If this one does not, the signal inverts its complement.
        let is_inverted = table & 1 == 1;
        let table = if is_inverted { !table } else { table };
        let wire = if table == INPUT_TABLES[0] {
            // The gate would only copy the condition's wire.
            condition.wire
        } else {
            let inputs = signals.map(|signal| signal.wire.unwrap_or(0));
            Some(self.gate(Gate { table, inputs })?)
        };
        Some(Signal { wire, is_inverted })
    }

    /// Returns the output wire of `gate`, which is added unless the circuit already has an equal gate.
    fn gate(&mut self, gate: Gate) -> Option<Wire> {
        let wire = *self.gate_wires.entry((gate.table, gate.inputs)).or_insert_with(|| {
            self.gates.push(gate);
            9 * self.planes + self.gates.len() - 1
        });
        (self.gates.len() <= self.max_gates).then_some(wire)
    }
}
