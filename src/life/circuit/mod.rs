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
use truth::TruthTable;

/// The inputs that describe a cell's 3x3 block to a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The four bits of its number of live cells, lowest first, and whether the middle one is live.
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

    /// `Count` if the rule depends only on the number of neighbours, since that is cheaper. Otherwise `Cells`.
    pub fn of(rule: &Rule) -> Self {
        let is_enough = |generation| {
            let (live, dead) = live_and_dead(rule, Self::Count, generation);
            (live & dead).is_empty()
        };
        if rule.table().is_some() || is_enough(0) && is_enough(1) { Self::Count } else { Self::Cells }
    }

    /// The inputs for a block, with input 0 in bit 0.
    fn encode(self, block: usize) -> usize {
        match self {
            Self::Count => block.count_ones() as usize | block & 16,
            Self::Cells => block.reverse_bits() >> (usize::BITS - 9),
        }
    }
}

/// The inputs are those of the basis. A rule of more than two states adds the bits of the cell's
/// own state. The outputs are the bits of its next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    pub basis: Basis,
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl Circuit {
    /// The circuits for the steps from even and from odd generations, or one if they are the same. The rule must be
    /// one that `has_circuit`.
    pub fn phases(rule: &Rule) -> Vec<Self> {
        thread_local! {
            // Finding a circuit can take longer than running a soup, and a sweep makes an engine for each soup.
            static LAST: RefCell<Option<(Rule, Vec<Circuit>)>> = const { RefCell::new(None) };
        }
        LAST.with_borrow_mut(|last| {
            last.take_if(|(known, _)| known != rule);
            let generations = 0..=u64::from(rule.alternates());
            let find = || (rule.clone(), generations.map(|generation| Self::new(rule, generation)).collect());
            last.get_or_insert_with(find).1.clone()
        })
    }

    fn new(rule: &Rule, generation: u64) -> Self {
        let basis = Basis::of(rule);
        let state_bits = if rule.states() > 2 { rule.planes() as usize } else { 0 };
        let mut circuit = Self { basis, inputs: basis.inputs() + state_bits, gates: Vec::new(), outputs: Vec::new() };
        circuit.outputs = match rule.table().and_then(|table| table.by_count.as_ref()) {
            Some(by_count) => {
                let bits: Vec<_> = (0..rule.planes()).map(|bit| counted_state_bit(by_count, bit)).collect();
                circuit.append(&Vec::from_iter(0..circuit.inputs), &bits)
            }
            None => circuit.append(&Vec::from_iter(0..basis.inputs()), &[live_and_dead(rule, basis, generation)]),
        };
        if state_bits > 0 && rule.table().is_none() {
            let inputs: Vec<Wire> = (basis.inputs()..circuit.inputs).chain([circuit.outputs[0]]).collect();
            let bits: Vec<(TruthTable, TruthTable)> = (0..state_bits).map(|bit| next_state_bit(rule, bit)).collect();
            circuit.outputs = circuit.append(&inputs, &bits);
        }
        merge::merge_gates(circuit.inputs, &mut circuit.gates, &mut circuit.outputs);
        circuit
    }

    /// Adds gates for functions of `inputs`, each given by the rows where it is 1 and where it is 0.
    fn append(&mut self, inputs: &[Wire], functions: &[(TruthTable, TruthTable)]) -> Vec<Wire> {
        let (gates, outputs) = synthesis::synthesise(inputs.len(), functions);
        let first_gate = self.inputs + self.gates.len();
        let place = |wire: Wire| inputs.get(wire).copied().unwrap_or_else(|| first_gate + wire - inputs.len());
        self.gates.extend(gates.iter().map(|gate| Gate { table: gate.table, inputs: gate.inputs.map(place) }));
        outputs.into_iter().map(place).collect()
    }
}

fn live_and_dead(rule: &Rule, basis: Basis, generation: u64) -> (TruthTable, TruthTable) {
    let rows = |live: bool| {
        let blocks = (0..512).filter(|&block| rule.is_live_next(block, generation) == live);
        blocks.map(|block| basis.encode(block)).collect()
    };
    (rows(true), rows(false))
}

/// One bit of a table's next state, as a function of `Basis::Count` and, with more than two states, of the cell's state.
fn counted_state_bit(by_count: &[[u8; 9]], bit: u32) -> (TruthTable, TruthTable) {
    let row = |(state, count): (usize, usize)| {
        let is_live = usize::from(state == 1);
        let own = if by_count.len() > 2 { state } else { 0 };
        (count + is_live) | is_live << 4 | own << Basis::Count.inputs()
    };
    let rows = |value: u8| {
        let cases = (0..by_count.len()).flat_map(|state| (0..9).map(move |count| (state, count)));
        cases.filter(|&(state, count)| by_count[state][count] >> bit & 1 == value).map(row).collect()
    };
    (rows(1), rows(0))
}

/// One bit of a Generations cell's next state, as a function of its state and of whether the table makes it live.
fn next_state_bit(rule: &Rule, bit: usize) -> (TruthTable, TruthTable) {
    let states = usize::from(rule.states());
    let rows = |value: usize| {
        let cases = (0..states).flat_map(|state| [(state, false), (state, true)]);
        let has_value = |&(state, lives): &(usize, bool)| {
            let next = match (state, lives) {
                (0 | 1, true) => 1,
                (0, false) => 0,
                _ => (state + 1) % states,
            };
            next >> bit & 1 == value
        };
        cases.filter(has_value).map(|(state, lives)| state | usize::from(lives) << rule.planes()).collect()
    };
    (rows(1), rows(0))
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
