//! Assembles the general path's shaders for a rule, and the table that they read.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::engine::gpu::source::{gate_lines, unroll, wgsl};
use crate::engine::gpu::texel::TEXEL_CELLS;
use crate::life::circuit::TreeCircuit;
use crate::life::rule_table::{CENTRE, RuleTree, RuleTreeBuilder};
use crate::life::{Family, LargerThanLife, Rule};

/// The maximum size of a rule's circuit. A larger one takes long to compile, and spills out of the registers.
const MAX_GATES: usize = 400;

/// From this range on, it costs more for each invocation to count the rows above its segment than for a workgroup to
/// divide those rows among its invocations.
const MIN_RANGE_TO_COUNT_TOGETHER: u32 = 24;

/// The approximate costs of one cell update, in cell updates of Life. They are used to size submissions. This one is
/// for a rule that is compiled to a circuit.
const CIRCUIT_COST: u64 = 8;
/// The cost for a rule whose tree is walked for each cell.
const LOOKUP_COST: u64 = 64;
/// The cost for Larger than Life with a square neighbourhood, whose counts slide from one row to the next.
const SLIDING_COUNT_COST: u64 = 32;
/// The cost of each row of any other neighbourhood of Larger than Life.
const COST_PER_NEIGHBOURHOOD_ROW: u64 = 16;

/// The bounds on `min_rows` for a square neighbourhood. A taller band wastes less work on the rows above it, but makes
/// the shortest possible submission longer.
const SQUARE_MIN_ROWS: RangeInclusive<u32> = 16..=256;

/// How the cells are divided among the invocations of the pass that counts neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CountShape {
    /// The number of rows in a segment, which is the column of cells that one invocation goes through. A segment is one
    /// word of 32 cells wide.
    segment_rows: u32,
    columns_per_workgroup: u32,
    segments_per_workgroup: u32,
}

impl CountShape {
    /// For a neighbourhood that is not a square. Only a square's counts can slide from one row to the next.
    const NOT_SLIDING: Self = Self { segment_rows: 1, ..Self::ALONE };
    /// For a square of short range, where each invocation counts the rows above its segment by itself.
    const ALONE: Self = Self { segment_rows: 16, columns_per_workgroup: 32, segments_per_workgroup: 2 };
    /// For a square of long range, where a workgroup's invocations count those rows together.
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

    /// Returns the numbers of workgroups across and down for a band of this size.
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
    /// The pass that copies a band and its surroundings to a buffer.
    pub pad: String,
    /// The pass that counts neighbours. Only Larger than Life has it.
    pub count: Option<(String, CountShape)>,
    /// The pass that writes the next generation.
    pub finish: String,
    /// The table that the shaders look the rule up in. It is empty if no shader reads it.
    pub table: Vec<u32>,
    /// The minimum number of rows that is worth a dispatch.
    pub min_rows: u32,
    /// The approximate cost of one cell update under this rule, in cell updates of Life.
    pub cost: u64,
}

impl GeneralSource {
    pub fn new(rule: &Rule) -> Self {
        let range = rule.range();
        let planes = rule.planes();
        let is_larger = matches!(rule.family(), Family::Larger(_));
        let constants = format!(
            "const RANGE = {range}u; const PLANES = {planes}u; const PADDING = {}u; const ONLY_LIVE = {is_larger}; \
             const LAST_STATE = {}u;",
            padding_texels(rule),
            rule.states() - 1
        );
        // The loops run over the 3 rows of a block, the planes, and the 16 columns in half of a word.
        let shader = |own: &str| {
            let text = [&constants, wgsl!("shared/texel"), wgsl!("general/part"), own].join("\n");
            let text = unroll(&text, "r", "ROWS", 3);
            let text = unroll(&text, "p", "PLANES", planes);
            unroll(&text, "c", "HALF", 16)
        };
        let pad = shader(wgsl!("general/pad"));
        let Family::Larger(larger) = rule.family() else {
            let (next_state, table) = next_state_function(rule);
            let finish = shader(&(next_state + wgsl!("general/block")));
            let cost = if table.is_empty() { CIRCUIT_COST } else { LOOKUP_COST };
            return Self { pad, count: None, finish, table, min_rows: 1, cost };
        };
        let shape = CountShape::of(larger);
        Self {
            pad,
            count: Some((shader(&shape.source()), shape)),
            finish: shader(wgsl!("general/decay")),
            table: count_table(larger),
            // Each band of a square's counts first has to count `2 * range` extra rows, so a shorter band would spend
            // most of its work on those.
            min_rows: if larger.is_square() {
                (2 * range).clamp(*SQUARE_MIN_ROWS.start(), *SQUARE_MIN_ROWS.end())
            } else {
                1
            },
            cost: if larger.is_square() {
                SLIDING_COUNT_COST
            } else {
                COST_PER_NEIGHBOURHOOD_ROW * u64::from(2 * range + 1)
            },
        }
    }
}

/// Returns the number of texels of padding on each side of a row.
pub fn padding_texels(rule: &Rule) -> u32 {
    rule.range().div_ceil(TEXEL_CELLS)
}

/// Returns the `table` of shaders/general/count.wgsl: the half-width of each of the neighbourhood's rows, and then an
/// entry for each count. Bit 0 of an entry says whether a dead cell is born, and bit 1 whether a live one survives.
fn count_table(rule: &LargerThanLife) -> Vec<u32> {
    let half_widths = (0..=2 * rule.range).map(|row| rule.half_width(row.abs_diff(rule.range)));
    let lives = |count| {
        let is_born = rule.is_live_next(false, count);
        let survives = rule.is_live_next(true, count);
        u32::from(is_born) | (u32::from(survives) << 1)
    };
    half_widths.chain((0..=rule.cells()).map(lives)).collect()
}

/// Returns the WGSL that defines `fn next_state`, and the table that it reads. The table is empty if the rule is small
/// enough to become a circuit.
fn next_state_function(rule: &Rule) -> (String, Vec<u32>) {
    let trees: Vec<Arc<RuleTree>> = match rule.table() {
        Some(table) => vec![table.tree.clone()],
        None => {
            let phases = if rule.alternates() { 2 } else { 1 };
            (0..phases).map(|generation| block_tree(rule, generation).into()).collect()
        }
    };
    let circuits: Option<Vec<TreeCircuit>> = trees.iter().map(|tree| TreeCircuit::new(tree, MAX_GATES)).collect();
    match circuits {
        Some(circuits) => (next_state_by_circuit(&circuits), Vec::new()),
        // There is only one tree here. A rule that alternates has two states, so its circuits are small enough.
        None => (next_state_by_lookup(&trees[0]), trees[0].entries.clone()),
    }
}

/// Returns a `fn next_state` that walks the tree for each cell.
fn next_state_by_lookup(RuleTree { inputs, root, .. }: &RuleTree) -> String {
    let order: String = inputs.iter().map(|cell| format!("{cell}u, ")).collect();
    let body = unroll(wgsl!("general/lookup"), "i", "INPUTS", inputs.len() as u32);
    format!("const ROOT = {root}u; const ORDER = array({order});\n{body}")
}

/// Returns a `fn next_state` that computes a circuit. A second circuit, if there is one, is for odd generations.
fn next_state_by_circuit(circuits: &[TreeCircuit]) -> String {
    let mut text = String::new();
    for (phase, TreeCircuit { inputs, gates, outputs }) in circuits.iter().enumerate() {
        let wires: String = (0..*inputs).map(|wire| format!("    let wire_{wire} = block[{wire}];\n")).collect();
        text += &format!("fn phase_{phase}() -> State {{\n{wires}{}}}\n", gate_lines(*inputs, gates, outputs));
    }
    let odd = if circuits.len() > 1 { "if part.is_odd_generation == 1u { return phase_1(); } " } else { "" };
    text + &format!("fn next_state() -> State {{ {odd}return phase_0(); }}\n")
}

/// Builds the decision tree of a rule of the `Block` family, for the step from `generation`. The tree asks about the
/// eight neighbours in reading order, and then about the centre.
fn block_tree(rule: &Rule, generation: u64) -> RuleTree {
    let states = usize::from(rule.states());
    let mut builder = RuleTreeBuilder::default();

    // The last level has a node for each set of live neighbours, which maps the centre's state to its next state.
    let mut nodes = Vec::new();
    for neighbours in 0..1 << 8 {
        let next_states: Vec<u32> =
            (0..states).map(|state| next_centre_state(rule, generation, neighbours, state)).collect();
        nodes.push(builder.node(&next_states));
    }
    // Each level above joins the pairs of nodes that differ in one neighbour. Only state 1 counts as live.
    while nodes.len() > 1 {
        let mut parents = Vec::new();
        for pair in nodes.chunks(2) {
            let children: Vec<u32> = (0..states).map(|state| if state == 1 { pair[1] } else { pair[0] }).collect();
            parents.push(builder.node(&children));
        }
        nodes = parents;
    }
    let inputs = (0..9).filter(|&cell| cell != CENTRE).chain([CENTRE]).collect();
    builder.finish(states, inputs, nodes[0])
}

/// Returns the next state of a cell under a rule of the `Block` family. `neighbours` has a bit for each of the cell's
/// eight neighbours, which is set if that neighbour is live.
fn next_centre_state(rule: &Rule, generation: u64, neighbours: usize, state: usize) -> u32 {
    // The centre's bit goes between the upper four and the lower four bits of the neighbours.
    let block = ((neighbours >> 4) << 5) | (usize::from(state == 1) << 4) | (neighbours & 0b1111);
    match state {
        0 | 1 if rule.is_live_next(block, generation) => 1,
        0 => 0,
        // Any other cell goes on to the next state, or from the last state to 0.
        _ => ((state + 1) % usize::from(rule.states())) as u32,
    }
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
