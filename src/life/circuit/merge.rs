//! Tidies a circuit: joins gates that together have three inputs, and drops those left unused.

use super::{Gate, Wire};

pub fn merge_gates(input_count: usize, gates: &mut Vec<Gate>, outputs: &mut [Wire]) {
    for index in 0..gates.len() {
        while let Some(joined) = used_inputs(gates[index]).into_iter().find_map(|wire| {
            let inner = *gates.get(wire.checked_sub(input_count)?)?;
            join(gates[index], wire, inner)
        }) {
            gates[index] = joined;
        }
        let gate = &mut gates[index];
        *gate = tabulate(&used_inputs(*gate), |value| output(*gate, value));
    }
    drop_unused(input_count, gates, outputs);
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
