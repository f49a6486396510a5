//! Assembles the shaders' source. The step kernel is plain WGSL, except for its config's constants, three
//! gates, its unrolled loops and a rule's circuit, which are generated.

use super::config::{KernelCircuit, KernelConfig};
use crate::life::Rule;
use crate::life::circuit::{Basis, Circuit, Formula, Gate, Wire};

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}
pub(super) use wgsl;

/// A pass over bands of the grid. Its shader is the same for every config and rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BandPass {
    Soup,
    Read,
    Write,
    Reshape,
    PopulationAndBounds,
    Digest,
    /// Summarises blocks that are small enough for one invocation each.
    SmallBlocks,
    /// Summarises larger blocks, which several invocations add to.
    LargeBlocks,
    /// Converts the cell counts of the largest blocks to rounded fractions.
    Shares,
    /// Samples the grid for an age map.
    Ages,
}

impl BandPass {
    pub const ALL: [Self; 10] = [
        Self::Soup,
        Self::Read,
        Self::Write,
        Self::Reshape,
        Self::PopulationAndBounds,
        Self::Digest,
        Self::SmallBlocks,
        Self::LargeBlocks,
        Self::Shares,
        Self::Ages,
    ];

    pub fn source(self) -> String {
        let own = match self {
            Self::Soup => wgsl!("soup"),
            Self::Read => wgsl!("read"),
            Self::Write => wgsl!("write"),
            Self::Reshape => wgsl!("reshape"),
            Self::PopulationAndBounds => wgsl!("population"),
            Self::Digest => wgsl!("digest"),
            Self::SmallBlocks => concat!(wgsl!("summary/lod"), wgsl!("summary/small")),
            Self::LargeBlocks => concat!(wgsl!("summary/lod"), wgsl!("summary/large")),
            Self::Shares => concat!(wgsl!("summary/lod"), wgsl!("summary/shares")),
            Self::Ages => wgsl!("ages"),
        };
        [wgsl!("shared/texel"), wgsl!("shared/band"), own].join("\n")
    }
}

/// Which tiles a step kernel works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelKind {
    /// Every tile of a rectangle.
    Dense,
    /// The tiles in a list of those that are awake.
    Sparse,
}

/// Returns the source of the shader that lists the awake tiles.
pub fn gather() -> String {
    [wgsl!("step/grid"), wgsl!("step/gather")].join("\n")
}

pub fn step_kernel(config: KernelConfig, rule: &Rule, kind: KernelKind) -> String {
    let KernelConfig { lanes_x, lanes_y, rows, halo, .. } = config;
    let planes = rule.planes();
    let constants = format!(
        "const LANES_X = {lanes_x}u; const LANES_Y = {lanes_y}u; const ROWS = {rows}u; \
         const HALO = {halo}u; const PLANES = {planes}u;"
    );
    let state = if planes == 1 { wgsl!("step/one_plane") } else { wgsl!("step/planes") };
    let rule = rule_functions(config, rule);
    let entry = if kind == KernelKind::Dense { wgsl!("step/dense") } else { wgsl!("step/awake") };
    let text =
        [&constants, wgsl!("shared/texel"), state, &rule, wgsl!("step/grid"), wgsl!("step/tile"), entry].join("\n");
    let text = unroll(&text, "r", "ROWS", rows);
    unroll(&text, "p", "PLANES", planes)
}

/// Returns the WGSL of `rule_functions` for a rule of two states, changed to work on single words instead of texels.
pub fn one_word_rule(rule: &Rule) -> String {
    // The circuit of two-input gates works across a texel's four words, so it cannot be used.
    let functions = rule_functions(KernelConfig::THREE_INPUT_GATES, rule).replace("vec4u", "u32");
    format!("alias State = u32;\nfn live(state: State) -> u32 {{ return state; }}\n{functions}")
}

/// Returns the WGSL that defines `Part`, `part_of`, `next_upper` and `next_lower` for the rule, with the config's
/// gates.
fn rule_functions(config: KernelConfig, rule: &Rule) -> String {
    let KernelConfig { circuit, carry, majority, exactly_one, .. } = config;
    let gates = [("carry", carry.formula()), ("majority", majority.formula()), ("exactly_one", exactly_one.formula())]
        .map(|(name, formula)| format!("fn {name}(a: vec4u, b: vec4u, c: vec4u) -> vec4u {{ return {formula}; }}\n"))
        .concat();
    let (sums, life) = match circuit {
        KernelCircuit::ThreeInput => (gates + wgsl!("step/sums_three_input"), wgsl!("step/life_three_input")),
        KernelCircuit::TwoInput => (wgsl!("step/sums_two_input").into(), wgsl!("step/life_two_input")),
    };
    if rule.is_life() {
        return [&sums, life, wgsl!("step/life")].join("\n");
    }
    match Basis::of(rule) {
        Basis::Count => [&sums, wgsl!("step/basis_count"), &circuit_function(rule)].join("\n"),
        Basis::Cells => [wgsl!("step/basis_cells"), &circuit_function(rule)].join("\n"),
    }
}

/// Unrolls loops in WGSL. For the `variable` r and the `bound` ROWS, each `for (var r = 0u; r < ROWS; r += 2u) { ... }`
/// is replaced by one block for each value of r below `count`. The stride may be any literal. A loop ends at the first
/// closing brace that has the same indentation as its `for`.
pub fn unroll(text: &str, variable: &str, bound: &str, count: u32) -> String {
    let opening = format!("for (var {variable} = 0u; {variable} < {bound}; {variable} += ");
    let mut written = String::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let Some((indent, rest)) = line.split_once(&opening) else {
            written += &format!("{line}\n");
            continue;
        };
        let stride: usize = rest.trim_end_matches("u) {").parse().expect("the loop's stride is a literal");
        let closing = format!("{indent}}}");
        let body = lines.by_ref().take_while(|line| *line != closing).collect::<Vec<_>>().join("\n");
        for value in (0..count).step_by(stride) {
            written += &format!("{indent}{{ let {variable} = {value}u;\n{body}\n{closing}\n");
        }
    }
    written
}

/// Generates `fn circuit`, which takes the inputs of the rule's `Basis` and the cell's state, and returns
/// its next state.
fn circuit_function(rule: &Rule) -> String {
    let phases = Circuit::phases(rule);
    let basis_inputs = phases[0].basis.inputs();
    let parameters: String = (0..basis_inputs).map(|wire| format!("wire_{wire}: vec4u, ")).collect();
    let mut text = String::new();
    for (phase, circuit) in phases.iter().enumerate() {
        text += &format!("fn phase_{phase}({parameters}state: State) -> State {{\n");
        for wire in basis_inputs..circuit.inputs {
            text += &format!("    let wire_{wire} = state[{}];\n", wire - basis_inputs);
        }
        text += &format!("{}}}\n", gate_lines(circuit.inputs, &circuit.gates, &circuit.outputs));
    }
    let arguments: String = (0..basis_inputs).map(|wire| format!("wire_{wire}, ")).collect();
    let result = match phases.len() {
        1 => format!("phase_0({arguments}state)"),
        _ => format!("select(phase_0({arguments}state), phase_1({arguments}state), is_odd_generation)"),
    };
    text + &format!("fn circuit({parameters}state: State) -> State {{ return {result}; }}\n")
}

/// Returns the WGSL statements that compute each gate as `wire_N`, and then return the outputs as a `State`. The first
/// `inputs` wires must already be defined.
pub fn gate_lines(inputs: usize, gates: &[Gate], outputs: &[Wire]) -> String {
    let mut text = String::new();
    for (index, &gate) in gates.iter().enumerate() {
        let (formula, wires) = Formula::of(gate);
        let spell = |symbol: char| match symbol {
            'a'..='c' => format!("wire_{}", wires[symbol as usize - 'a' as usize]),
            '!' => "~".into(),
            _ => symbol.into(),
        };
        let formula: String = formula.text().chars().map(spell).collect();
        text += &format!("    let wire_{} = {formula};\n", inputs + index);
    }
    let outputs: String = outputs.iter().map(|wire| format!("wire_{wire}, ")).collect();
    text + &format!("    return State({outputs});\n")
}
