//! The step kernel's few parameters, and which suit a device, a grid and a rule.

use std::fmt;

use crate::engine::skipping::SPAN;
use crate::gpu::{Class, Maker, Profile};
use crate::life::circuit::Basis;
use crate::life::{Rule, Size};

/// A workgroup is `lanes_x` by `lanes_y` lanes, and each holds `rows` texels, one above the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Shape {
    pub lanes_x: u32,
    pub lanes_y: u32,
    pub rows: u32,
    /// The most generations in a pass, from `SPAN` up to 64.
    pub halo: u32,
    /// The first version of `tuning.json` has none.
    #[serde(default)]
    pub circuit: KernelCircuit,
    /// How the three-input gates of these names are spelled. On NVIDIA, the wrong spellings cost up to two
    /// fifths of the speed.
    pub carry: Majority,
    pub majority: Majority,
    pub exactly_one: ExactlyOne,
}

/// The instructions that the circuits for counting neighbours and for Life are made for.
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

    fn for_maker(maker: Maker) -> Self {
        if matches!(maker, Maker::Amd | Maker::Apple) { Self::TwoInput } else { Self::ThreeInput }
    }
}

/// Spellings of "at least two of three".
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

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lanes_x, lanes_y, rows, halo, circuit, carry, majority, exactly_one } = self;
        let gates = match circuit {
            KernelCircuit::ThreeInput => format!("gates {carry:?}/{majority:?}/{exactly_one:?}").to_lowercase(),
            KernelCircuit::TwoInput => "two-input gates".into(),
        };
        write!(out, "{lanes_x}x{lanes_y} lanes, {rows} rows, halo {halo}, {gates}")
    }
}

const fn shape(lanes_x: u32, lanes_y: u32, rows: u32, halo: u32) -> Shape {
    Shape {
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
const NVIDIA_HUGE: Shape = shape(16, 8, 32, 18);
const NVIDIA_LARGE: Shape = shape(16, 8, 32, 24);
/// For NVIDIA with the 16 KiB of WebGPU's minimum limits.
const NVIDIA_MINIMUM: Shape = shape(8, 16, 24, 24);
/// For NVIDIA under a rule that needs registers of its own.
const NVIDIA_ROOMY: Shape = shape(8, 16, 16, 24);
/// For Life on AMD's cards. Its older integrated GPUs could keep only two waves of this running.
const AMD_LARGE: Shape = Shape { circuit: KernelCircuit::TwoInput, ..shape(16, 16, 16, 18) };
/// Otherwise, other makers' compilers want no more than eight rows.
const LARGE: Shape = shape(8, 32, 8, 24);
/// A small grid needs small tiles to fill the chip, and a deep halo to pay for each dispatch.
const MEDIUM: Shape = shape(8, 32, 8, 48);
const SMALL: Shape = shape(4, 32, 4, 48);
/// For rules of many planes, which fill the registers with few rows.
const DEEP_STATE: Shape = shape(8, 32, 4, 16);
/// A software adapter compiles slowly, and a single tile must fit in a submission.
const SOFTWARE: Shape = shape(4, 32, 4, 12);

/// Tiles that may sleep store 384x40 cells. The second shape is for many planes, and for software.
const SLEEPY: Shape = shape(4, 8, 8, SPAN);
const SLEEPY_DEEP: Shape = shape(4, 16, 4, SPAN);

impl Shape {
    #[cfg(test)]
    pub const ALL_SLEEPY: [Self; 2] = [SLEEPY, SLEEPY_DEEP];

    pub fn for_skipping(profile: Profile, rule: &Rule) -> Self {
        let is_deep = rule.planes() > 2 || profile.class == Class::Software && !rule.is_life();
        if is_deep { SLEEPY_DEEP } else { SLEEPY }.with_circuit_for(profile, rule)
    }

    #[cfg(test)]
    pub const ALL: [Self; 10] = [
        NVIDIA_HUGE,
        NVIDIA_LARGE,
        NVIDIA_MINIMUM,
        NVIDIA_ROOMY,
        LARGE,
        MEDIUM,
        SMALL,
        DEEP_STATE,
        SOFTWARE,
        AMD_LARGE,
    ];

    pub fn choose(profile: Profile, limits: &wgpu::Limits, size: Size, rule: &Rule) -> Self {
        let fits = |shape: Self| shape.workgroup_bytes() <= limits.max_compute_workgroup_storage_size;
        let has_registers_to_spare = size.width() >= 4096 && rule.planes() == 1 && Basis::of(rule) == Basis::Count;
        let shape = match profile.maker {
            _ if profile.class == Class::Software => SOFTWARE,
            _ if size.cells() < 1 << 23 || size.width() <= 3 * 128 => SMALL,
            _ if rule.planes() > 2 => DEEP_STATE,
            _ if size.cells() < 1 << 26 => MEDIUM,
            _ if !has_registers_to_spare => LARGE,
            Maker::Amd if profile.class == Class::Discrete && rule.is_life() && fits(AMD_LARGE) => AMD_LARGE,
            Maker::Amd | Maker::Apple | Maker::Other => LARGE,
            Maker::Nvidia if !rule.is_life() => NVIDIA_ROOMY,
            Maker::Nvidia if !fits(NVIDIA_HUGE) => NVIDIA_MINIMUM,
            Maker::Nvidia if size.cells() < 1 << 30 => NVIDIA_LARGE,
            Maker::Nvidia => NVIDIA_HUGE,
        };
        shape.with_circuit_for(profile, rule)
    }

    /// A rule that does not count its neighbours has the same kernel under either circuit.
    fn with_circuit_for(self, profile: Profile, rule: &Rule) -> Self {
        let counts = Basis::of(rule) == Basis::Count;
        Self { circuit: if counts { KernelCircuit::for_maker(profile.maker) } else { self.circuit }, ..self }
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
    pub fn tile_work(self, generations: u32) -> u64 {
        u64::from(self.lanes_x * self.lanes_y * self.rows * 128) * u64::from(generations + 4)
    }
}
