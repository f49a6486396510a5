//! Tidies a circuit: joins gates that together have three inputs, and drops those left unused.

use super::{Circuit, Gate, Wire};

pub fn merge_gates(circuit: &mut Circuit) {
    for index in 0..circuit.gates.len() {
        while let Some(joined) = used_inputs(circuit.gates[index]).into_iter().find_map(|wire| {
            let inner = *circuit.gates.get(wire.checked_sub(circuit.inputs)?)?;
            join(circuit.gates[index], wire, inner)
        }) {
            circuit.gates[index] = joined;
        }
        let gate = &mut circuit.gates[index];
        *gate = tabulate(&used_inputs(*gate), |value| output(*gate, value));
    }
    drop_unused(circuit);
}

fn output(gate: Gate, value: &dyn Fn(Wire) -> bool) -> bool {
    let [a, b, c] = gate.inputs.map(|wire| u8::from(value(wire)));
    gate.table >> (a + 2 * b + 4 * c) & 1 == 1
}

/// The distinct wires that a gate's output depends on.
fn used_inputs(gate: Gate) -> Vec<Wire> {
    let mut wires = gate.inputs.to_vec();
    wires.sort_unstable();
    wires.dedup();
    let table = tabulate(&wires, |value| output(gate, value)).table;
    let matters = |place: usize| (0..8).any(|case| (table >> case ^ table >> (case ^ 1 << place)) & 1 == 1);
    wires.into_iter().enumerate().filter(|&(place, _)| matters(place)).map(|(_, wire)| wire).collect()
}

/// The gate that computes `function` of up to three wires. Any other wire counts as 0.
fn tabulate(wires: &[Wire], function: impl Fn(&dyn Fn(Wire) -> bool) -> bool) -> Gate {
    let table = (0..8).fold(0, |table, case| {
        let value = |wire| wires.iter().position(|&known| known == wire).is_some_and(|place| case >> place & 1 == 1);
        table | u8::from(function(&value)) << case
    });
    Gate { table, inputs: std::array::from_fn(|place| wires.get(place).or(wires.first()).copied().unwrap_or(0)) }
}

/// `outer` with the gate that drives `wire` built in, if three inputs are enough for that.
fn join(outer: Gate, wire: Wire, inner: Gate) -> Option<Gate> {
    let mut wires = used_inputs(outer);
    wires.retain(|&other| other != wire);
    wires.extend(used_inputs(inner));
    wires.sort_unstable();
    wires.dedup();
    (wires.len() <= 3).then(|| {
        tabulate(&wires, |value| {
            output(outer, &|input| if input == wire { output(inner, value) } else { value(input) })
        })
    })
}

fn drop_unused(circuit: &mut Circuit) {
    let mut is_used = vec![false; circuit.inputs + circuit.gates.len()];
    is_used[..circuit.inputs].fill(true);
    circuit.outputs.iter().for_each(|&wire| is_used[wire] = true);
    for (index, gate) in circuit.gates.iter().enumerate().rev() {
        if is_used[circuit.inputs + index] {
            gate.inputs.iter().for_each(|&wire| is_used[wire] = true);
        }
    }
    let renumber = |wire: Wire| is_used[..wire].iter().filter(|&&used| used).count();
    let kept = circuit.gates.iter().zip(&is_used[circuit.inputs..]).filter(|(_, used)| **used);
    circuit.gates = kept.map(|(gate, _)| Gate { table: gate.table, inputs: gate.inputs.map(renumber) }).collect();
    circuit.outputs.iter_mut().for_each(|wire| *wire = renumber(*wire));
}
