//! Tidies a circuit: joins gates that together have three inputs, and drops those left unused.

use super::{Gate, Wire};

/// Builds into each gate the gates that drive it, as far as three inputs allow, and then removes the unused gates.
/// `outputs` is renumbered to match.
pub fn merge_gates(input_count: usize, gates: &mut Vec<Gate>, outputs: &mut [Wire]) {
    for index in 0..gates.len() {
        let mut gate = gates[index];
        while let Some(joined) = join_any_input(gate, input_count, gates) {
            gate = joined;
        }
        // Tabulating it again disconnects the wires that it ignores, so that their gates can be dropped.
        gates[index] = tabulate(&used_inputs(gate), |value| output(gate, value));
    }
    drop_unused(input_count, gates, outputs);
}

/// Returns `outer` with one of the gates that drive it built in, or `None` if none of them fits.
fn join_any_input(outer: Gate, input_count: usize, gates: &[Gate]) -> Option<Gate> {
    used_inputs(outer).into_iter().find_map(|wire| {
        // No gate drives an input of the circuit.
        let inner_index = wire.checked_sub(input_count)?;
        join(outer, wire, *gates.get(inner_index)?)
    })
}

/// Returns a gate's output, given a function that returns the value of each wire.
fn output(gate: Gate, value: &dyn Fn(Wire) -> bool) -> bool {
    let [a, b, c] = gate.inputs.map(|wire| u8::from(value(wire)));
    gate.table >> (a + 2 * b + 4 * c) & 1 == 1
}

/// Returns the distinct wires that a gate's output depends on.
fn used_inputs(gate: Gate) -> Vec<Wire> {
    let mut wires = gate.inputs.to_vec();
    wires.sort_unstable();
    wires.dedup();
    let table = tabulate(&wires, |value| output(gate, value)).table;
    // A wire matters if flipping it changes the output in some case.
    let matters = |place: usize| (0..8).any(|case| (table >> case ^ table >> (case ^ 1 << place)) & 1 == 1);
    wires.into_iter().enumerate().filter(|&(place, _)| matters(place)).map(|(_, wire)| wire).collect()
}

/// Returns the gate over `wires`, which are at most three, that computes `function`. That is called for each
/// combination of their values, with a lookup from a wire to its value. Any other wire counts as 0.
fn tabulate(wires: &[Wire], function: impl Fn(&dyn Fn(Wire) -> bool) -> bool) -> Gate {
    let mut table = 0;
    for case in 0..8 {
        let value = |wire| wires.iter().position(|&known| known == wire).is_some_and(|place| case >> place & 1 == 1);
        if function(&value) {
            table |= 1 << case;
        }
    }
    // The gate ignores its spare inputs, so any wire will do for them.
    let spare = wires.first().copied().unwrap_or(0);
    Gate { table, inputs: std::array::from_fn(|place| wires.get(place).copied().unwrap_or(spare)) }
}

/// Returns `outer` with `inner`, the gate that drives `wire`, built in. Returns `None` if that would need more than
/// three inputs.
fn join(outer: Gate, wire: Wire, inner: Gate) -> Option<Gate> {
    let mut wires = used_inputs(outer);
    wires.retain(|&other| other != wire);
    wires.extend(used_inputs(inner));
    wires.sort_unstable();
    wires.dedup();
    if wires.len() > 3 {
        return None;
    }
    Some(tabulate(&wires, |value| {
        let value_with_inner = |input| if input == wire { output(inner, value) } else { value(input) };
        output(outer, &value_with_inner)
    }))
}

/// Removes the gates that no output depends on, and renumbers the remaining wires.
fn drop_unused(input_count: usize, gates: &mut Vec<Gate>, outputs: &mut [Wire]) {
    let mut is_used = vec![false; input_count + gates.len()];
    is_used[..input_count].fill(true);
    for &wire in outputs.iter() {
        is_used[wire] = true;
    }
    for (index, gate) in gates.iter().enumerate().rev() {
        if is_used[input_count + index] {
            for &wire in &gate.inputs {
                is_used[wire] = true;
            }
        }
    }
    let renumber = |wire: Wire| is_used[..wire].iter().filter(|&&used| used).count();
    let kept = gates.iter().zip(&is_used[input_count..]).filter(|(_, used)| **used);
    *gates = kept.map(|(gate, _)| Gate { table: gate.table, inputs: gate.inputs.map(renumber) }).collect();
    for wire in outputs.iter_mut() {
        *wire = renumber(*wire);
    }
}
