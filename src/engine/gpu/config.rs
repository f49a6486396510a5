//! The step kernel's parameters: the defaults for each device, grid and rule, and the values that tuning tries.

use std::fmt;

use super::texel::TEXEL_CELLS;
use crate::engine::skipping::SKIP_SPAN;
use crate::gpu::{DeviceClass, Profile, Vendor};
use crate::life::circuit::{Basis, Circuit};
use crate::life::{Rule, Size};

/// A workgroup is `lanes_x` by `lanes_y` lanes (invocations), and each holds `rows` texels, one above the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct KernelConfig {
    pub lanes_x: u32,
    pub lanes_y: u32,
    pub rows: u32,
    /// The most generations in a pass, from `SKIP_SPAN` up to 64.
    pub halo: u32,
    /// The first version of `tuning.json` lacks this field.
    #[serde(default)]
    pub circuit: KernelCircuit,
    /// Which of several equivalent formulas the shader uses for each three-input gate. On NVIDIA, the wrong
    /// ones cost up to two fifths of the speed.
    pub carry: Majority,
    pub majority: Majority,
    pub exactly_one: ExactlyOne,
}

/// The kind of instruction that the circuits for counting neighbours and for Life are designed for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KernelCircuit {
    /// For GPUs on which any function of three inputs is one instruction.
    #[default]
    ThreeInput,
    /// For those with two-input gates, and perhaps a few fused pairs of them.
    TwoInput,
}

impl KernelCircuit {
    pub const ALL: [Self; 2] = [Self::ThreeInput, Self::TwoInput];

    fn for_maker(vendor: Vendor) -> Self {
        if matches!(vendor, Vendor::Amd | Vendor::Apple) { Self::TwoInput } else { Self::ThreeInput }
    }
}

/// Equivalent formulas for "at least two of three".
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Majority {
    Textbook,
    Xor,
    Select,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExactlyOne {
    Textbook,
    Xor,
}

impl Majority {
    pub const ALL: [Self; 3] = [Self::Textbook, Self::Xor, Self::Select];

    pub fn formula(self) -> &'static str {
        match self {
            Self::Textbook => "(a & b) | (a & c) | (b & c)",
            Self::Xor => "a ^ ((a ^ b) & (a ^ c))",
            Self::Select => "((a ^ b) & c) | (~(a ^ b) & a)",
        }
    }
}

impl ExactlyOne {
    pub const ALL: [Self; 2] = [Self::Textbook, Self::Xor];

    pub fn formula(self) -> &'static str {
        match self {
            Self::Textbook => "(a ^ b ^ c) & ~(a & b)",
            Self::Xor => "c ^ ((c & b) | (b ^ a))",
        }
    }
}

impl fmt::Display for KernelConfig {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lanes_x, lanes_y, rows, halo, circuit, carry, majority, exactly_one } = self;
        let gates = match circuit {
            KernelCircuit::ThreeInput => format!("gates {carry:?}/{majority:?}/{exactly_one:?}").to_lowercase(),
            KernelCircuit::TwoInput => "two-input gates".into(),
        };
        write!(out, "{lanes_x}x{lanes_y} lanes, {rows} rows, halo {halo}, {gates}")
    }
}

const fn config(lanes_x: u32, lanes_y: u32, rows: u32, halo: u32) -> KernelConfig {
    KernelConfig {
        lanes_x,
        lanes_y,
        rows,
        halo,
        circuit: KernelCircuit::ThreeInput,
        carry: Majority::Textbook,
        majority: Majority::Xor,
        exactly_one: ExactlyOne::Xor,
    }
}

/// These take most of NVIDIA's registers, and 20 KiB of workgroup memory.
const NVIDIA_HUGE: KernelConfig = config(16, 8, 32, 18);
const NVIDIA_LARGE: KernelConfig = config(16, 8, 32, 24);
/// For NVIDIA with the 16 KiB of WebGPU's minimum limits.
const NVIDIA_MINIMUM: KernelConfig = config(8, 16, 24, 24);
/// For NVIDIA under a rule other than Life, whose circuit needs more registers.
const NVIDIA_OTHER_RULES: KernelConfig = config(8, 16, 16, 24);
/// For Life on AMD's cards. Its older integrated GPUs could keep only two waves of this running.
const AMD_LARGE: KernelConfig = KernelConfig { circuit: KernelCircuit::TwoInput, ..config(16, 16, 16, 18) };
/// The default for large grids. Other vendors' compilers do badly with more than eight rows.
const LARGE: KernelConfig = config(8, 32, 8, 24);
/// A small grid needs small tiles to occupy the whole GPU, and a deep halo to spread the cost of each dispatch.
const MEDIUM: KernelConfig = config(8, 32, 8, 48);
const SMALL: KernelConfig = config(4, 32, 4, 48);
/// For rules of many planes, which fill the registers with few rows.
const MANY_PLANES: KernelConfig = config(8, 32, 4, 16);
/// A software adapter compiles slowly, and a single tile must fit in a submission.
const SOFTWARE: KernelConfig = config(4, 32, 4, 12);

/// The tiles of skipping passes store 384x40 cells. The second config is for many planes, and for software.
const SPARSE_TILE: KernelConfig = config(4, 8, 8, SKIP_SPAN);
const SPARSE_TILE_MANY_PLANES: KernelConfig = config(4, 16, 4, SKIP_SPAN);

/// For the rules whose kernels FXC compiles in time only with two rows. The second config is for skipping.
const TWO_ROWS: KernelConfig = config(4, 64, 2, 16);
const SPARSE_TILE_TWO_ROWS: KernelConfig = config(4, 32, 2, SKIP_SPAN);

/// FXC's time goes by a kernel's `code_size`, at about 3.5 ms for each unit on a Zen 3, and it keeps nothing from one
/// start to the next. It gets a kernel of the first size where there is one, and never one beyond the second.
const USUAL_SIZE_FOR_FXC: usize = 600;
const MAX_SIZE_FOR_FXC: usize = 1150;

/// Loading, exchanging and storing one plane of a row takes FXC as long as this many gates of the rule's circuit.
const GATES_PER_PLANE: usize = 60;

/// The values that the tuner tries.
const LANES: [(u32, u32); 7] = [(8, 32), (8, 16), (16, 8), (4, 32), (16, 16), (8, 8), (4, 16)];
const ROWS: [u32; 5] = [4, 8, 16, 24, 32];
const HALOS: [u32; 6] = [12, 18, 24, 32, 48, 64];

impl KernelConfig {
    /// The config that a driver is least likely to get wrong: it is small, and its gates are the textbook's.
    pub fn plainest(profile: Profile, rule: &Rule) -> Self {
        let shape = SOFTWARE.or_smaller_for_fxc(profile, rule, &[TWO_ROWS]);
        Self { majority: Majority::Textbook, exactly_one: ExactlyOne::Textbook, ..shape }
    }

    /// For a shader that needs only the gates' usual spellings.
    pub const THREE_INPUT_GATES: Self = LARGE;

    pub fn for_skipping(profile: Profile, rule: &Rule) -> Self {
        let needs_fewer_rows = rule.planes() > 2 || profile.class == DeviceClass::Software && !rule.is_life();
        let config = if needs_fewer_rows { SPARSE_TILE_MANY_PLANES } else { SPARSE_TILE };
        let smaller = [SPARSE_TILE_MANY_PLANES, SPARSE_TILE_TWO_ROWS];
        config.or_smaller_for_fxc(profile, rule, &smaller).with_circuit_for(profile, rule)
    }

    #[cfg(test)]
    pub const ALL: [Self; 10] = [
        NVIDIA_HUGE,
        NVIDIA_LARGE,
        NVIDIA_MINIMUM,
        NVIDIA_OTHER_RULES,
        LARGE,
        MEDIUM,
        SMALL,
        MANY_PLANES,
        SOFTWARE,
        AMD_LARGE,
    ];

    pub fn choose(profile: Profile, limits: &wgpu::Limits, size: Size, rule: &Rule) -> Self {
        // No fast kernel steps such a rule, so the config only decides how the slabs are cut.
        if !rule.has_circuit() {
            return SOFTWARE;
        }
        let fits = |config: Self| config.workgroup_bytes() <= limits.max_compute_workgroup_storage_size;
        let has_registers_to_spare = size.width() >= 4096 && rule.planes() == 1 && Basis::of(rule) == Basis::Count;
        let config = match profile.vendor {
            _ if profile.class == DeviceClass::Software => SOFTWARE,
            _ if size.cells() < 1 << 23 || size.width() <= 3 * TEXEL_CELLS => SMALL,
            _ if rule.planes() > 2 => MANY_PLANES,
            _ if size.cells() < 1 << 26 => MEDIUM,
            _ if !has_registers_to_spare => LARGE,
            Vendor::Amd if profile.class == DeviceClass::Discrete && rule.is_life() && fits(AMD_LARGE) => AMD_LARGE,
            Vendor::Amd | Vendor::Apple | Vendor::Other => LARGE,
            Vendor::Nvidia if !rule.is_life() => NVIDIA_OTHER_RULES,
            Vendor::Nvidia if !fits(NVIDIA_HUGE) => NVIDIA_MINIMUM,
            Vendor::Nvidia if size.cells() < 1 << 30 => NVIDIA_LARGE,
            Vendor::Nvidia => NVIDIA_HUGE,
        };
        config.or_smaller_for_fxc(profile, rule, &[LARGE, MANY_PLANES, TWO_ROWS]).with_circuit_for(profile, rule)
    }

    /// Returns this config if it compiles quickly. Otherwise it returns the first of `smaller` that does, or their last.
    fn or_smaller_for_fxc(self, profile: Profile, rule: &Rule, smaller: &[Self]) -> Self {
        let mut chosen = self;
        for &config in smaller {
            if !chosen.compiles_quickly(profile, rule) {
                chosen = config;
            }
        }
        chosen
    }

    /// Whether the device's compiler takes only a second or two over this kernel.
    pub fn compiles_quickly(self, profile: Profile, rule: &Rule) -> bool {
        !profile.uses_fxc || !rule.has_circuit() || self.code_size(rule) <= USUAL_SIZE_FOR_FXC
    }

    /// Whether the device's compiler takes at most five seconds over this kernel.
    pub fn compiles_in_time(self, profile: Profile, rule: &Rule) -> bool {
        !profile.uses_fxc || self.code_size(rule) <= MAX_SIZE_FOR_FXC
    }

    /// An estimate in gates, since the code for each row is written out.
    fn code_size(self, rule: &Rule) -> usize {
        let gates: usize = Circuit::phases(rule).iter().map(|circuit| circuit.gates.len()).sum();
        self.rows as usize * (GATES_PER_PLANE * rule.planes() as usize + gates)
    }

    /// A rule that does not count its neighbours has the same kernel under either circuit.
    fn with_circuit_for(self, profile: Profile, rule: &Rule) -> Self {
        let counts = Basis::of(rule) == Basis::Count;
        Self { circuit: if counts { KernelCircuit::for_maker(profile.vendor) } else { self.circuit }, ..self }
    }

    pub fn workgroup_bytes(self) -> u32 {
        self.lanes_x * self.lanes_y * (32 + 4 * self.rows)
    }

    /// The columns of texels that a tile stores.
    pub fn tile_texels(self) -> u32 {
        self.lanes_x - 1
    }

    /// The rows that a tile stores.
    pub fn tile_rows(self) -> u32 {
        self.lanes_y * self.rows - 2 * self.halo
    }

    /// The work of one tile's pass, in cell updates. Loading and storing count as four generations.
    pub fn cell_updates_per_tile(self, generations: u32) -> u64 {
        u64::from(self.lanes_x * self.lanes_y * self.rows * TEXEL_CELLS) * u64::from(generations + 4)
    }

    /// For each parameter in turn, a function that gives the configs that differ in that parameter alone.
    pub const VARIATIONS: [fn(Self) -> Vec<Self>; 7] = [
        |config| KernelCircuit::ALL.map(|circuit| Self { circuit, ..config }).into(),
        |config| HALOS.map(|halo| Self { halo, ..config }).into(),
        |config| ROWS.map(|rows| Self { rows, ..config }).into(),
        |config| LANES.map(|(lanes_x, lanes_y)| Self { lanes_x, lanes_y, ..config }).into(),
        |config| config.if_three_input(Majority::ALL.map(|carry| Self { carry, ..config })),
        |config| config.if_three_input(Majority::ALL.map(|majority| Self { majority, ..config })),
        |config| config.if_three_input(ExactlyOne::ALL.map(|exactly_one| Self { exactly_one, ..config })),
    ];

    /// Returns `configs` for the three-input circuit, and none for the other, which ignores the gates' formulas.
    fn if_three_input<const COUNT: usize>(self, configs: [Self; COUNT]) -> Vec<Self> {
        if self.circuit == KernelCircuit::ThreeInput { configs.into() } else { Vec::new() }
    }

    /// Whether the tuner could have found it, and the adapter can run it.
    pub fn is_valid(self, limits: &wgpu::Limits) -> bool {
        LANES.contains(&(self.lanes_x, self.lanes_y))
            && ROWS.contains(&self.rows)
            && HALOS.contains(&self.halo)
            // At least a quarter of a tile's rows must be outside the halo.
            && 3 * self.lanes_y * self.rows >= 8 * self.halo
            && self.workgroup_bytes() <= limits.max_compute_workgroup_storage_size
            && self.lanes_x * self.lanes_y <= limits.max_compute_invocations_per_workgroup
    }

    /// Whether the grid is wide enough to keep most lanes busy. Four lanes always suit, since no config has fewer.
    pub fn suits_width(self, width: u32) -> bool {
        self.lanes_x == 4 || self.tile_texels() * TEXEL_CELLS <= width.saturating_mul(2)
    }
}
