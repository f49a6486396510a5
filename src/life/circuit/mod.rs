//! A rule as a boolean circuit, which steps as many cells at once as a word has bits.
//!
//! Every gate is some function of three wires. That is one instruction on NVIDIA's GPUs and with
//! AVX-512, and elsewhere it costs little more than loading its inputs.

pub mod counting;
mod formula;
mod gate;
mod life;
mod merge;
mod of_tree;
pub mod rows;
mod synthesis;
mod truth;

use std::cell::RefCell;

use super::Rule;
pub use formula::{Bits, Formula, WithFormula};
pub use gate::{Gate, Wire};
pub use life::{BitSum, Gates, TwoInputs};
pub use of_tree::TreeCircuit;
use synthesis::PartialFunction;

/// A 3x3 block is a number with a bit for each cell. This is the bit of the middle cell.
const CENTRE_BIT: usize = 1 << 4;

/// The inputs that describe a cell's 3x3 block to a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The four bits of the block's number of live cells, lowest first, and then whether the middle cell is live.
    Count,
    /// Whether each cell is live, row by row from the north-west.
    Cells,
}

impl Basis {
    pub const fn inputs(self) -> usize {
        match self {
            Self::Count => 5,
            Self::Cells => 9,
        }
    }

    /// Returns `Count` if the rule depends only on the number of neighbours, since that is cheaper, or else `Cells`.
    pub fn of(rule: &Rule) -> Self {
        let count_suffices = |generation| !live_next_function(rule, Self::Count, generation).is_contradictory();
        if rule.table().is_some() || (count_suffices(0) && count_suffices(1)) { Self::Count } else { Self::Cells }
    }

    /// Returns the values of the inputs for a 3x3 block, with input 0 in bit 0.
    fn encode(self, block: usize) -> usize {
        match self {
            Self::Count => block.count_ones() as usize | (block & CENTRE_BIT),
            Self::Cells => block.reverse_bits() >> (usize::BITS - 9),
        }
    }
}

/// A circuit that computes a cell's next state.
///
/// Its inputs are those of the basis. Under a rule with more than two states, the bits of the cell's own state follow
/// them. Its outputs are the bits of the next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub basis: Basis,
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl Circuit {
    /// Returns the circuits for the steps from even and from odd generations, or one circuit if the rule does not
    /// alternate. `has_circuit` must be true for the rule.
    pub fn phases(rule: &Rule) -> Vec<Self> {
        thread_local! {
            // Finding a circuit can take longer than running a soup, and a sweep makes an engine for each soup.
            static CACHE: RefCell<Option<(Rule, Vec<Circuit>)>> = const { RefCell::new(None) };
        }
        CACHE.with_borrow_mut(|cache| {
            if let Some((cached_rule, circuits)) = cache
                && cached_rule == rule
            {
                return circuits.clone();
            }
            let mut circuits = vec![Self::new(rule, 0)];
            if rule.alternates() {
                circuits.push(Self::new(rule, 1));
            }
            *cache = Some((rule.clone(), circuits.clone()));
            circuits
        })
    }

    /// Builds the circuit for the step from `generation`.
    fn new(rule: &Rule, generation: u64) -> Self {
        let basis = Basis::of(rule);
        let state_bits = if rule.states() > 2 { rule.planes() as usize } else { 0 };
        let mut circuit = Self { basis, inputs: basis.inputs() + state_bits, gates: Vec::new(), outputs: Vec::new() };
        if let Some(by_count) = rule.table().and_then(|table| table.by_count.as_ref()) {
            let all_inputs: Vec<Wire> = (0..circuit.inputs).collect();
            let functions: Vec<_> = (0..rule.planes()).map(|bit| table_state_bit(by_count, bit)).collect();
            circuit.outputs = circuit.append(&all_inputs, &functions);
        } else {
            let basis_inputs: Vec<Wire> = (0..basis.inputs()).collect();
            circuit.outputs = circuit.append(&basis_inputs, &[live_next_function(rule, basis, generation)]);
        }
        // A Generations rule needs a second stage, which combines the first stage's output with the cell's own state.
        if state_bits > 0 && rule.table().is_none() {
            let mut inputs: Vec<Wire> = (basis.inputs()..circuit.inputs).collect();
            inputs.push(circuit.outputs[0]);
            let functions: Vec<_> = (0..state_bits).map(|bit| generations_state_bit(rule, bit)).collect();
            circuit.outputs = circuit.append(&inputs, &functions);
        }
        merge::merge_gates(circuit.inputs, &mut circuit.gates, &mut circuit.outputs);
        circuit
    }

    /// Adds gates that compute `functions` of the wires `inputs`, and returns the wire that carries each function.
    fn append(&mut self, inputs: &[Wire], functions: &[PartialFunction]) -> Vec<Wire> {
        let (gates, outputs) = synthesis::synthesise(inputs.len(), functions);
        // The synthesiser numbers its wires from 0, with the inputs first. This converts them to this circuit's wires.
        let first_gate = self.inputs + self.gates.len();
        let renumber = |wire: Wire| if wire < inputs.len() { inputs[wire] } else { first_gate + wire - inputs.len() };
        self.gates.extend(gates.iter().map(|gate| Gate { table: gate.table, inputs: gate.inputs.map(renumber) }));
        outputs.into_iter().map(renumber).collect()
    }
}

/// Returns whether a cell is live after the step from `generation`, as a function of the inputs of `basis`. The result
/// is contradictory if those inputs are not enough to decide that.
fn live_next_function(rule: &Rule, basis: Basis, generation: u64) -> PartialFunction {
    let mut function = PartialFunction::UNSPECIFIED;
    for block in 0..512 {
        function.require(basis.encode(block), rule.is_live_next(block, generation));
    }
    function
}

/// Returns one bit of the next state under a rule table, where `by_count[state][live_neighbours]` is that state.
///
/// The function's inputs are those of `Basis::Count`, followed by the cell's state if there are more than two states.
fn table_state_bit(by_count: &[[u8; 9]], bit: u32) -> PartialFunction {
    let mut function = PartialFunction::UNSPECIFIED;
    for (state, next_states) in by_count.iter().enumerate() {
        let state_inputs = if by_count.len() > 2 { state << Basis::Count.inputs() } else { 0 };
        for (neighbours, next) in next_states.iter().enumerate() {
            // The count in the basis includes the cell itself.
            let basis_inputs = if state == 1 { (neighbours + 1) | CENTRE_BIT } else { neighbours };
            function.require(basis_inputs | state_inputs, next >> bit & 1 == 1);
        }
    }
    function
}

/// Returns one bit of a cell's next state under a Generations rule.
///
/// The function's inputs are the bits of the cell's state, followed by the output of `live_next_function`.
fn generations_state_bit(rule: &Rule, bit: usize) -> PartialFunction {
    let states = usize::from(rule.states());
    let mut function = PartialFunction::UNSPECIFIED;
    for state in 0..states {
        for is_live_next in [false, true] {
            let next = match state {
                0 | 1 if is_live_next => 1,
                0 => 0,
                // Any other cell moves on to the next state, and from the last state to dead.
                _ => (state + 1) % states,
            };
            let row = state | usize::from(is_live_next) << rule.planes();
            function.require(row, next >> bit & 1 == 1);
        }
    }
    function
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Family, NAMED_RULES};

    fn evaluate(circuit: &Circuit, inputs: usize) -> usize {
        let mut wires: Vec<usize> = (0..circuit.inputs).map(|input| inputs >> input & 1).collect();
        for gate in &circuit.gates {
            assert_eq!(gate.table & 1, 0);
            let [a, b, c] = gate.inputs.map(|wire| wires[wire]);
            wires.push(usize::from(gate.table) >> (a + 2 * b + 4 * c) & 1);
        }
        circuit.outputs.iter().enumerate().map(|(bit, &wire)| wires[wire] << bit).sum()
    }

    #[test]
    fn circuits_agree_with_their_rules_on_every_input() {
        let others = ["B/S", "B/S012345678", "B03/S23", "B2/S34H", "2-a/3i4/256", "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k"];
        for spelling in NAMED_RULES.iter().map(|named| named.spelling).chain(others) {
            let rule: Rule = spelling.parse().unwrap();
            if !matches!(rule.family(), Family::Block(_)) {
                continue;
            }
            let states = usize::from(rule.states());
            for (generation, circuit) in Circuit::phases(&rule).iter().enumerate() {
                for (neighbours, state) in
                    (0..512).flat_map(|neighbours| (0..states).map(move |state| (neighbours & !16, state)))
                {
                    let block = neighbours | usize::from(state == 1) << 4;
                    let expected = match state {
                        0 | 1 if rule.is_live_next(block, generation as u64) => 1,
                        0 => 0,
                        _ => (state + 1) % states,
                    };
                    let inputs = circuit.basis.encode(block) | state << circuit.basis.inputs();
                    assert_eq!(evaluate(circuit, inputs), expected, "{spelling}: block {block}, state {state}");
                }
            }
        }
    }
}
