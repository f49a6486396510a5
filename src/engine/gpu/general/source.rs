//! Assembles the general path's shaders for a rule, and the table that they read.

use std::sync::Arc;

use crate::engine::gpu::source::{gate_lines, unroll, wgsl};
use crate::engine::gpu::texel::TEXEL_CELLS;
use crate::life::circuit::TreeCircuit;
use crate::life::rule_table::{CENTRE, RuleTree, TreeBuilder};
use crate::life::{Family, LargerThanLife, Rule};

/// A larger circuit takes long to compile, and spills out of the registers.
const MAX_GATES: usize = 400;

/// From this range on, the rows above a segment cost more than sharing them out among a workgroup does.
const MIN_RANGE_TO_COUNT_TOGETHER: u32 = 24;

/// How the cells are shared out among the invocations of the pass that counts neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CountShape {
    /// The rows of a segment, which one invocation goes through. It is one word of 32 cells wide.
    segment_rows: u32,
    columns_per_workgroup: u32,
    segments_per_workgroup: u32,
}

impl CountShape {
    /// Only a square's counts can slide from one row to the next.
    const NOT_SLIDING: Self = Self { segment_rows: 1, ..Self::ALONE };
    const ALONE: Self = Self { segment_rows: 16, columns_per_workgroup: 32, segments_per_workgroup: 2 };
    const TOGETHER: Self = Self { segment_rows: 16, columns_per_workgroup: 4, segments_per_workgroup: 32 };

    fn of(rule: &LargerThanLife) -> Self {
        if !rule.is_square() {
            Self::NOT_SLIDING
        } else if rule.range < MIN_RANGE_TO_COUNT_TOGETHER {
            Self::ALONE
        } else {
            Self::TOGETHER
        }
    }

    /// The workgroups across and down, for a band of this size.
    pub fn workgroups(self, texels: u32, rows: u32) -> [u32; 2] {
        let columns = texels * TEXEL_CELLS / u32::BITS;
        [columns.div_ceil(self.columns_per_workgroup), rows.div_ceil(self.segment_rows * self.segments_per_workgroup)]
    }

    fn source(self) -> String {
        let Self { segment_rows, columns_per_workgroup, segments_per_workgroup } = self;
        let entry = if self == Self::TOGETHER { wgsl!("general/count_together") } else { wgsl!("general/count_alone") };
        let constants = format!(
            "const SEGMENT = {segment_rows}u; const COLUMNS_PER_WORKGROUP = {columns_per_workgroup}u; \
             const SEGMENTS_PER_WORKGROUP = {segments_per_workgroup}u;"
        );
        [&constants, wgsl!("general/count"), entry].join("\n")
    }
}

pub struct GeneralSource {
    pub pad: String,
    /// Only Larger than Life has this pass.
    pub count: Option<(String, CountShape)>,
    /// The pass that writes the next generation.
    pub finish: String,
    /// It is empty if no shader reads it.
    pub table: Vec<u32>,
    /// The fewest rows that are worth a dispatch.
    pub min_rows: u32,
    /// About how many of Life's cell updates one of these costs.
    pub cost: u64,
}

impl GeneralSource {
    pub fn new(rule: &Rule) -> Self {
        let reach = rule.reach();
        let planes = rule.planes();
        let is_larger = matches!(rule.family(), Family::Larger(_));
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
            let finish = shader(&(next_state + wgsl!("general/block")));
            let cost = if table.is_empty() { 8 } else { 64 };
            return Self { pad, count: None, finish, table, min_rows: 1, cost };
        };
        let shape = CountShape::of(larger);
        Self {
            pad,
            count: Some((shader(&shape.source()), shape)),
            finish: shader(wgsl!("general/decay")),
            table: count_table(larger),
            // Each band of a square's counts starts with as many rows again as this.
            min_rows: if larger.is_square() { (2 * reach).clamp(16, 256) } else { 1 },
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
    let Some(circuits) = trees.iter().map(|tree| TreeCircuit::new(tree, MAX_GATES)).collect::<Option<Vec<_>>>() else {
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
    let states = usize::from(rule.states());
    let mut builder = TreeBuilder::default();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_range_has_enough_invocations_for_a_wide_gpu() {
        let rule = "R500,C0,M1,S800..900,B700..850,NM".parse().unwrap();
        let (_, shape) = GeneralSource::new(&rule).count.unwrap();
        let [across, down] = shape.workgroups(4096 / TEXEL_CELLS, 4096);
        assert_eq!(across * shape.columns_per_workgroup * down * shape.segments_per_workgroup, 32_768);
    }
}
