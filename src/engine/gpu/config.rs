//! The step kernel's parameters: the defaults for each device, grid and rule, and the values that tuning tries.

use std::fmt;

use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::engine::skipping::SKIP_SPAN;
use crate::gpu::{DeviceClass, Profile, Vendor};
use crate::life::circuit::{Basis, Circuit};
use crate::life::{Rule, Size};

/// The shape and the gates of a step kernel. A workgroup is `lanes_x` by `lanes_y` lanes (invocations), and each lane
/// holds `rows` texels, one above the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct KernelConfig {
    pub lanes_x: u32,
    pub lanes_y: u32,
    pub rows: u32,
    /// The depth, in cells, of the border that is loaded around a tile. It is also the maximum number of generations in
    /// a pass, and ranges from `SKIP_SPAN` up to 64.
    pub halo: u32,
    /// The kind of gates that the kernel is built from. The first version of `tuning.json` lacks this field.
    #[serde(default)]
    pub circuit: KernelCircuit,
    /// This field and the next two choose which of several equivalent formulas the shader uses for each three-input
    /// gate. On NVIDIA, the wrong ones cost up to two fifths of the speed.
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
    /// For GPUs with two-input gates, and perhaps a few fused pairs of them.
    TwoInput,
}

impl KernelCircuit {
    #[cfg(feature = "app")]
    pub const ALL: [Self; 2] = [Self::ThreeInput, Self::TwoInput];

    fn for_vendor(vendor: Vendor) -> Self {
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

/// Equivalent formulas for "exactly one of three".
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExactlyOne {
    Textbook,
    Xor,
}

impl Majority {
    #[cfg(feature = "app")]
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
    #[cfg(feature = "app")]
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

/// For Life on NVIDIA, on the largest grids. This config and `NVIDIA_LARGE` take most of NVIDIA's registers, and 20 KiB
/// of workgroup memory.
const NVIDIA_HUGE: KernelConfig = config(16, 8, 32, 18);
const NVIDIA_LARGE: KernelConfig = config(16, 8, 32, 24);
/// For Life on NVIDIA with only the 16 KiB of workgroup memory that WebGPU's minimum limits allow.
const NVIDIA_MINIMUM: KernelConfig = config(8, 16, 24, 24);
/// For NVIDIA under a rule other than Life, whose circuit needs more registers.
const NVIDIA_OTHER_RULES: KernelConfig = config(8, 16, 16, 24);
/// For Life on AMD's discrete cards. AMD's older integrated GPUs could keep only two waves of this kernel running.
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

/// For skipping passes. Each of their tiles stores 384x40 cells.
const SPARSE_TILE: KernelConfig = config(4, 8, 8, SKIP_SPAN);
/// For skipping passes under a rule of many planes, and on a software adapter under any rule but Life.
const SPARSE_TILE_MANY_PLANES: KernelConfig = config(4, 16, 4, SKIP_SPAN);

/// For the rules whose kernels FXC compiles in time only with two rows.
const TWO_ROWS: KernelConfig = config(4, 64, 2, 16);
/// For skipping passes under the rules that need `TWO_ROWS`.
const SPARSE_TILE_TWO_ROWS: KernelConfig = config(4, 32, 2, SKIP_SPAN);

/// Grids of fewer cells than this get `SMALL`.
const MIN_CELLS_FOR_MEDIUM: u64 = 1 << 23;
/// Grids of fewer cells than this get `MEDIUM` instead of one of the configs for large grids.
const MIN_CELLS_FOR_LARGE: u64 = 1 << 26;
/// Grids of fewer cells than this get `NVIDIA_LARGE` instead of `NVIDIA_HUGE`.
const MIN_CELLS_FOR_HUGE: u64 = 1 << 30;
/// A grid of at most this width fits across one tile of `SMALL`, so it gets that config however tall it is.
const MAX_WIDTH_FOR_SMALL: u32 = 3 * TEXEL_CELLS;
/// Narrower grids get `LARGE` instead of a config for one vendor, most of which have wider tiles.
const MIN_WIDTH_FOR_VENDOR_CONFIGS: u32 = 4096;
/// A rule of more planes than this gets a config with fewer rows, since every plane of a row takes registers.
const MAX_PLANES_FOR_USUAL_ROWS: u32 = 2;

/// Loading and storing a tile is counted as the work of stepping it this many generations.
const LOAD_AND_STORE_GENERATIONS: u32 = 4;

/// FXC is given a kernel of at most this `code_size` wherever there is one. Its compile time grows by about 3.5 ms for
/// each unit on a Zen 3, and it caches nothing from one start of the program to the next.
const USUAL_SIZE_FOR_FXC: usize = 600;
/// FXC is never given a kernel with a larger `code_size` than this.
const MAX_SIZE_FOR_FXC: usize = 1150;

/// Loading, exchanging and storing one plane of a row takes FXC as long as this many gates of the rule's circuit.
const GATES_PER_PLANE: usize = 60;

/// The values that the tuner tries.
const LANES: [(u32, u32); 7] = [(8, 32), (8, 16), (16, 8), (4, 32), (16, 16), (8, 8), (4, 16)];
const ROWS: [u32; 5] = [4, 8, 16, 24, 32];
const HALOS: [u32; 6] = [12, 18, 24, 32, 48, 64];

impl KernelConfig {
    /// Returns the config that a driver is least likely to get wrong: it is small, and it uses the textbook formulas
    /// for its gates.
    pub fn plainest(profile: Profile, rule: &Rule) -> Self {
        let shape = SOFTWARE.or_smaller_for_fxc(profile, rule, &[TWO_ROWS]);
        Self { majority: Majority::Textbook, exactly_one: ExactlyOne::Textbook, ..shape }
    }

    /// A config for a shader that needs only the usual formulas of the three-input gates, and ignores the shape.
    pub const THREE_INPUT_GATES: Self = LARGE;

    /// Returns the config for skipping passes.
    pub fn for_skipping(profile: Profile, rule: &Rule) -> Self {
        let needs_fewer_rows =
            rule.planes() > MAX_PLANES_FOR_USUAL_ROWS || (profile.class == DeviceClass::Software && !rule.is_life());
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

    /// Returns the default config for dense passes over a grid of this size.
    pub fn choose(profile: Profile, limits: &wgpu::Limits, size: Size, rule: &Rule) -> Self {
        // No fast kernel steps such a rule, so the config only decides how the slabs are cut.
        if !rule.has_circuit() {
            return SOFTWARE;
        }
        let config = Self::preferred(profile, limits, size, rule);
        config.or_smaller_for_fxc(profile, rule, &[LARGE, MANY_PLANES, TWO_ROWS]).with_circuit_for(profile, rule)
    }

    /// Returns the config that suits the device, the grid and the rule, however long it takes to compile.
    fn preferred(profile: Profile, limits: &wgpu::Limits, size: Size, rule: &Rule) -> Self {
        if profile.class == DeviceClass::Software {
            return SOFTWARE;
        }
        if size.cells() < MIN_CELLS_FOR_MEDIUM || size.width() <= MAX_WIDTH_FOR_SMALL {
            return SMALL;
        }
        if rule.planes() > MAX_PLANES_FOR_USUAL_ROWS {
            return MANY_PLANES;
        }
        if size.cells() < MIN_CELLS_FOR_LARGE {
            return MEDIUM;
        }
        let has_registers_to_spare = rule.planes() == 1 && Basis::of(rule) == Basis::Count;
        if size.width() < MIN_WIDTH_FOR_VENDOR_CONFIGS || !has_registers_to_spare {
            return LARGE;
        }
        let fits = |config: Self| config.workgroup_bytes() <= limits.max_compute_workgroup_storage_size;
        match profile.vendor {
            Vendor::Amd if profile.class == DeviceClass::Discrete && rule.is_life() && fits(AMD_LARGE) => AMD_LARGE,
            Vendor::Amd | Vendor::Apple | Vendor::Other => LARGE,
            Vendor::Nvidia if !rule.is_life() => NVIDIA_OTHER_RULES,
            Vendor::Nvidia if !fits(NVIDIA_HUGE) => NVIDIA_MINIMUM,
            Vendor::Nvidia if size.cells() < MIN_CELLS_FOR_HUGE => NVIDIA_LARGE,
            Vendor::Nvidia => NVIDIA_HUGE,
        }
    }

    /// Returns this config if it compiles quickly. Otherwise returns the first of `smaller` that does, or the last of
    /// `smaller` if none does.
    fn or_smaller_for_fxc(self, profile: Profile, rule: &Rule, smaller: &[Self]) -> Self {
        let mut chosen = self;
        for &config in smaller {
            if !chosen.compiles_quickly(profile, rule) {
                chosen = config;
            }
        }
        chosen
    }

    /// Whether the device's compiler takes only a second or two to compile this kernel.
    pub fn compiles_quickly(self, profile: Profile, rule: &Rule) -> bool {
        !profile.uses_fxc || !rule.has_circuit() || self.code_size(rule) <= USUAL_SIZE_FOR_FXC
    }

    /// Whether the device's compiler takes at most five seconds to compile this kernel.
    pub fn compiles_in_time(self, profile: Profile, rule: &Rule) -> bool {
        !profile.uses_fxc || self.code_size(rule) <= MAX_SIZE_FOR_FXC
    }

    /// Estimates the size of the kernel's code, in gates. It grows with the rows, since the code for each row is
    /// written out.
    fn code_size(self, rule: &Rule) -> usize {
        let gates: usize = Circuit::phases(rule).iter().map(|circuit| circuit.gates.len()).sum();
        self.rows as usize * (GATES_PER_PLANE * rule.planes() as usize + gates)
    }

    /// Returns this config with the circuit that suits the device's vendor. A rule that does not count its neighbours
    /// has the same kernel under either circuit, so its config is left as it is.
    fn with_circuit_for(self, profile: Profile, rule: &Rule) -> Self {
        if Basis::of(rule) != Basis::Count {
            return self;
        }
        Self { circuit: KernelCircuit::for_vendor(profile.vendor), ..self }
    }

    /// Returns the workgroup memory that the kernel uses. Each lane shares its top and bottom texels, and one word for
    /// each row: see `tops`, `bottoms` and `sides` in shaders/step/tile.wgsl.
    pub fn workgroup_bytes(self) -> u32 {
        let bytes_per_lane = 2 * TEXEL_BYTES as u32 + size_of::<u32>() as u32 * self.rows;
        self.lanes_x * self.lanes_y * bytes_per_lane
    }

    /// Returns the number of columns of texels that a tile stores. One lane of each row holds the halos at both sides.
    pub fn tile_texels(self) -> u32 {
        self.lanes_x - 1
    }

    /// Returns the number of rows that a tile stores, which excludes the halos above and below.
    pub fn tile_rows(self) -> u32 {
        self.lanes_y * self.rows - 2 * self.halo
    }

    /// Returns the work of one tile's pass, in cell updates, including the cost of loading and storing it.
    pub fn cell_updates_per_tile(self, generations: u32) -> u64 {
        u64::from(self.lanes_x * self.lanes_y * self.rows * TEXEL_CELLS)
            * u64::from(generations + LOAD_AND_STORE_GENERATIONS)
    }

    /// For each parameter in turn, a function that gives the configs that differ in that parameter alone.
    #[cfg(feature = "app")]
    pub const VARIATIONS: [fn(Self) -> Vec<Self>; 7] = [
        |config| KernelCircuit::ALL.map(|circuit| Self { circuit, ..config }).into(),
        |config| HALOS.map(|halo| Self { halo, ..config }).into(),
        |config| ROWS.map(|rows| Self { rows, ..config }).into(),
        |config| LANES.map(|(lanes_x, lanes_y)| Self { lanes_x, lanes_y, ..config }).into(),
        |config| config.if_three_input(Majority::ALL.map(|carry| Self { carry, ..config })),
        |config| config.if_three_input(Majority::ALL.map(|majority| Self { majority, ..config })),
        |config| config.if_three_input(ExactlyOne::ALL.map(|exactly_one| Self { exactly_one, ..config })),
    ];

    /// Returns `configs` if this config has the three-input circuit. Otherwise returns an empty list, since the
    /// two-input circuit ignores the gates' formulas.
    #[cfg(feature = "app")]
    fn if_three_input<const COUNT: usize>(self, configs: [Self; COUNT]) -> Vec<Self> {
        if self.circuit == KernelCircuit::ThreeInput { configs.into() } else { Vec::new() }
    }

    /// Whether the tuner could have found this config, and the adapter can run it.
    pub fn is_valid(self, limits: &wgpu::Limits) -> bool {
        LANES.contains(&(self.lanes_x, self.lanes_y))
            && ROWS.contains(&self.rows)
            && HALOS.contains(&self.halo)
            // At least a quarter of a tile's rows must be outside the halo.
            && 3 * self.lanes_y * self.rows >= 8 * self.halo
            && self.workgroup_bytes() <= limits.max_compute_workgroup_storage_size
            && self.lanes_x * self.lanes_y <= limits.max_compute_invocations_per_workgroup
    }

    /// Whether a grid of this width keeps most lanes busy. A config four lanes wide always suits, since no config is
    /// narrower.
    pub fn suits_width(self, width: u32) -> bool {
        self.lanes_x == 4 || self.tile_texels() * TEXEL_CELLS <= width.saturating_mul(2)
    }
}
