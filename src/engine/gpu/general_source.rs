//! Assembles the general path's shaders for a rule, and the table that they read.

use std::sync::Arc;

use super::source::{gate_lines, unroll, wgsl};
use super::texel::TEXEL_CELLS;
use crate::life::circuit::TreeCircuit;
use crate::life::rule_table::{CENTRE, RuleTree, TreeBuilder};
use crate::life::{Family, LargerThanLife, Rule};

/// A larger circuit takes long to compile, and spills out of the registers.
const MOST_GATES: usize = 400;

pub struct GeneralSource {
    pub pad: String,
    /// Only Larger than Life has this pass.
    pub count: Option<String>,
    /// The pass that writes the next generation.
    pub finish: String,
    /// It is empty if no shader reads it.
    pub table: Vec<u32>,
    /// The rows that one invocation of `count` goes through.
    pub segment: u32,
    /// About how many of Life's cell updates one of these costs.
    pub cost: u64,
}

impl GeneralSource {
    pub fn new(rule: &Rule) -> Self {
        let (reach, planes, is_larger) = (rule.reach(), rule.planes(), matches!(rule.family(), Family::Larger(_)));
        let constants = format!(
            "const REACH = {reach}u; const PLANES = {planes}u; const PADDING = {}u; const ONLY_LIVE = {is_larger}; \
             const LAST_STATE = {}u;",
            padding(rule),
            rule.states() - 1
        );
        let shader = |own: &str| {
            let text = [&constants, wgsl!("shared/texel"), wgsl!("general/part"), own].join("\n");
            let loops = [("r", "ROWS", 3), ("p", "PLANES", planes), ("c", "HALF", 16)];
            loops.into_iter().fold(text, |text, (name, bound, count)| unroll(&text, name, bound, count))
        };
        let pad = shader(wgsl!("general/pad"));
        let Family::Larger(larger) = rule.family() else {
            let (next_state, table) = next_state_function(rule);
            let (finish, cost) =
                (shader(&(next_state + wgsl!("general/block"))), if table.is_empty() { 8 } else { 64 });
            return Self { pad, count: None, finish, table, segment: 1, cost };
        };
        // Mesa's software driver ends an invocation after 65,535 iterations of its loops, which limits this.
        let segment = if larger.is_square() { (2 * reach).clamp(16, 256) } else { 1 };
        Self {
            pad,
            count: Some(shader(&format!("const SEGMENT = {segment}u;\n{}", wgsl!("general/count")))),
            finish: shader(wgsl!("general/decay")),
            table: count_table(larger),
            segment,
            cost: if larger.is_square() { 32 } else { 16 * u64::from(2 * reach + 1) },
        }
    }
}

/// The texels of padding on each side of a row.
pub fn padding(rule: &Rule) -> u32 {
    rule.reach().div_ceil(TEXEL_CELLS)
}

fn count_table(rule: &LargerThanLife) -> Vec<u32> {
    let half_widths = (0..=2 * rule.range).map(|row| rule.half_width(row.abs_diff(rule.range)));
    let lives = |count| u32::from(rule.is_live_next(false, count)) | u32::from(rule.is_live_next(true, count)) << 1;
    half_widths.chain((0..=rule.cells()).map(lives)).collect()
}

/// Generates `fn next_state`, and returns the table that it reads.
fn next_state_function(rule: &Rule) -> (String, Vec<u32>) {
    let trees: Vec<Arc<RuleTree>> = match rule.table() {
        Some(table) => vec![table.tree.clone()],
        None => (0..=u64::from(rule.alternates())).map(|generation| block_tree(rule, generation).into()).collect(),
    };
    // A rule that alternates has two states, and any such rule's circuits are small enough.
    let Some(circuits) = trees.iter().map(|tree| TreeCircuit::new(tree, MOST_GATES)).collect::<Option<Vec<_>>>() else {
        let RuleTree { inputs, entries, root, .. } = &*trees[0];
        let order: String = inputs.iter().map(|cell| format!("{cell}u, ")).collect();
        let body = unroll(wgsl!("general/lookup"), "i", "INPUTS", inputs.len() as u32);
        return (format!("const ROOT = {root}u; const ORDER = array({order});\n{body}"), entries.clone());
    };
    let mut text = String::new();
    for (phase, TreeCircuit { inputs, gates, outputs }) in circuits.iter().enumerate() {
        let wires: String = (0..*inputs).map(|wire| format!("    let wire_{wire} = block[{wire}];\n")).collect();
        text += &format!("fn phase_{phase}() -> State {{\n{wires}{}}}\n", gate_lines(*inputs, gates, outputs));
    }
    let odd = if circuits.len() > 1 { "if part.is_odd_generation == 1u { return phase_1(); } " } else { "" };
    (text + &format!("fn next_state() -> State {{ {odd}return phase_0(); }}\n"), Vec::new())
}

/// The tree of a rule of the `Block` family, for the step from `generation`.
fn block_tree(rule: &Rule, generation: u64) -> RuleTree {
    let (states, mut builder) = (usize::from(rule.states()), TreeBuilder::default());
    let next_state = |neighbours: usize, state: usize| {
        let block = neighbours >> 4 << 5 | usize::from(state == 1) << 4 | neighbours & 15;
        match state {
            0 | 1 if rule.is_live_next(block, generation) => 1,
            0 => 0,
            _ => ((state + 1) % states) as u32,
        }
    };
    let leaf = |neighbours| builder.node(&(0..states).map(|state| next_state(neighbours, state)).collect::<Vec<_>>());
    let mut nodes: Vec<u32> = (0..256).map(leaf).collect();
    while nodes.len() > 1 {
        let by_state = |pair: &[u32]| (0..states).map(|state| pair[usize::from(state == 1)]).collect::<Vec<_>>();
        nodes = nodes.chunks(2).map(|pair| builder.node(&by_state(pair))).collect();
    }
    builder.finish(states, (0..9).filter(|&cell| cell != CENTRE).chain([CENTRE]).collect(), nodes[0])
}
