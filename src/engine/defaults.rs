//! The settings that differ by kind of hardware, in one table. The step kernel's are in `gpu/shape.rs`.

use crate::gpu::Class;

#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// The side of a soup that is large for this hardware, yet runs briskly on it.
    pub soup_side: u32,
    /// The sides of the grids that `bench` times, and of the soup that `bench --soup` runs.
    pub bench_sides: &'static [u32],
    pub bench_soup_side: u32,
    /// The least dead space round a pattern on the open plane. A real GPU steps a small grid no faster
    /// than a larger one, and is slow to resize it.
    pub least_margin: i64,
    /// How many generations before that margin runs out it is measured again. A GPU steps those while
    /// the answer is on its way. It is a whole number of skipping passes.
    pub margin_lead: u64,
    /// A real GPU steps a smaller grid whole in the time that it takes to list the awake tiles.
    pub least_cells_to_skip: u64,
    /// Whether the skipping kernel is compiled before stepping starts. A real GPU would step thousands
    /// of generations in the time that takes.
    pub compiles_ahead: bool,
    /// Cells a second that any hardware of this kind beats. It sizes the first submissions.
    pub lowest_rate: f64,
}

impl Defaults {
    pub const CPU: Self = Self {
        soup_side: 4096,
        bench_sides: &[1024, 4096, 16_384],
        bench_soup_side: 8192,
        least_margin: 64,
        margin_lead: 0,
        least_cells_to_skip: 0,
        compiles_ahead: false,
        lowest_rate: 2e7,
    };

    pub const REFERENCE: Self = Self { soup_side: 256, ..Self::CPU };

    const SOFTWARE: Self = Self { soup_side: 1024, margin_lead: 12, ..Self::CPU };

    const INTEGRATED: Self = Self {
        soup_side: 8192,
        least_margin: 512,
        margin_lead: 96,
        least_cells_to_skip: 1 << 26,
        compiles_ahead: true,
        lowest_rate: 1e9,
        ..Self::CPU
    };

    const DISCRETE: Self = Self {
        soup_side: 32_768,
        bench_sides: &[1024, 4096, 16_384, 65_536],
        bench_soup_side: 65_536,
        ..Self::INTEGRATED
    };

    pub fn of_gpu(class: Class) -> Self {
        match class {
            Class::Discrete => Self::DISCRETE,
            Class::Integrated => Self::INTEGRATED,
            Class::Software => Self::SOFTWARE,
        }
    }
}
