//! The settings that differ by kind of hardware, in one table. The step kernel's settings are in `gpu/config.rs`.

use crate::gpu::DeviceClass;

#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// The side of a soup that is large for this hardware, yet runs briskly on it.
    pub soup_side: u32,
    /// The sides of the grids that the benchmark times.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub bench_sides: &'static [u32],
    /// The side of the soup that the benchmark runs.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub bench_soup_side: u32,
    /// The smallest margin of dead cells round a pattern on the open plane. A hardware GPU steps a small
    /// grid no faster than a larger one, and is slow to resize it.
    pub min_margin: i64,
    /// The margin is measured again this many generations before it runs out, so that a GPU can step while
    /// the result is read back. This is a multiple of `SKIP_SPAN`.
    pub margin_lead: u64,
    /// The minimum number of cells in a grid that uses skipping passes. A hardware GPU steps all of a smaller grid in
    /// the time that listing its awake tiles takes.
    pub min_cells_to_skip: u64,
    /// Whether the sparse kernel is compiled before stepping starts. A hardware GPU would step thousands of
    /// generations in the time that compiling takes.
    pub compiles_ahead: bool,
    /// A rate, in cells a second, that all hardware of this kind exceeds. It sizes the first submissions.
    pub min_rate: f64,
    /// A rate that no hardware of this kind exceeds, even if nearly all cells are skipped.
    pub max_rate: f64,
    /// The number of soups that a search hands to a GPU at a time. This is a power of two.
    pub soups_per_batch: u32,
}

impl Defaults {
    pub const CPU: Self = Self {
        soup_side: 4096,
        bench_sides: &[1024, 4096, 16_384],
        bench_soup_side: 8192,
        min_margin: 64,
        margin_lead: 0,
        min_cells_to_skip: 0,
        compiles_ahead: false,
        min_rate: 2e7,
        max_rate: 1e13,
        soups_per_batch: 16,
    };

    pub const REFERENCE: Self = Self { soup_side: 256, ..Self::CPU };

    const SOFTWARE: Self = Self { soup_side: 1024, margin_lead: 12, ..Self::CPU };

    const INTEGRATED: Self = Self {
        soup_side: 8192,
        min_margin: 512,
        margin_lead: 96,
        min_cells_to_skip: 1 << 26,
        compiles_ahead: true,
        min_rate: 1e9,
        max_rate: 1e15,
        soups_per_batch: 256,
        ..Self::CPU
    };

    const DISCRETE: Self = Self {
        soup_side: 32_768,
        bench_sides: &[1024, 4096, 16_384, 65_536],
        bench_soup_side: 65_536,
        soups_per_batch: 1024,
        ..Self::INTEGRATED
    };

    pub fn of_gpu(class: DeviceClass) -> Self {
        match class {
            DeviceClass::Discrete => Self::DISCRETE,
            DeviceClass::Integrated => Self::INTEGRATED,
            DeviceClass::Software => Self::SOFTWARE,
        }
    }
}
