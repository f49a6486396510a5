//! What the GPU engines on one device share: its settings, and compiled shaders.

use std::sync::{Arc, Mutex, OnceLock};

use super::kernel::Program;
use super::layout::{Layout, TEXEL_CELLS};
use super::shape::Shape;
use super::source::{BandPass, Tiles};
use super::tuning::Tuned;
use crate::engine::{Defaults, Grid};
use crate::gpu::{Gpu, GpuError, Pacer};
use crate::life::Rule;

/// Compiled step kernels beyond this many are forgotten, the oldest first.
const KERNELS_KEPT: usize = 32;

pub type Variant = (Shape, Rule, Tiles);

pub struct GpuContext {
    pub gpu: Arc<Gpu>,
    pub defaults: Defaults,
    /// The longest side of a texture. Tests lower it, to put slabs in small grids.
    pub longest_side: u32,
    /// Tests set it, to try every shape on any adapter.
    pub forced_shape: Option<Shape>,
    pub tuned: Vec<Tuned>,
    /// The kernels that have passed their self-test.
    tested: Mutex<Vec<Variant>>,
    band_pipelines: [OnceLock<wgpu::ComputePipeline>; BandPass::ALL.len()],
    kernels: Mutex<Vec<(Variant, Arc<Program>)>>,
    gather: OnceLock<Result<Program, GpuError>>,
}

impl GpuContext {
    pub fn new(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        // Past this, a dispatch would need more workgroups than an axis allows.
        let longest_side = gpu.limits.max_texture_dimension_2d.min(32_768);
        Self {
            defaults: Defaults::of_gpu(gpu.profile.class),
            gpu,
            longest_side,
            forced_shape: None,
            tuned,
            tested: Mutex::default(),
            band_pipelines: Default::default(),
            kernels: Mutex::default(),
            gather: OnceLock::new(),
        }
    }

    pub fn widest_grid(&self) -> u32 {
        self.longest_side * TEXEL_CELLS
    }

    pub fn layout(&self, grid: &Grid) -> Layout {
        let chosen = || Shape::choose(self.gpu.profile, &self.gpu.limits, grid.size, &grid.rule);
        Layout::new(
            grid,
            self.forced_shape.or(Tuned::for_grid(&self.tuned, grid, &self.gpu.limits)).unwrap_or_else(chosen),
            self.longest_side,
        )
    }

    pub fn is_tested(&self, variant: &Variant) -> bool {
        self.tested.lock().expect("comparing does not panic").contains(variant)
    }

    pub fn mark_tested(&self, variant: Variant) {
        self.tested.lock().expect("comparing does not panic").push(variant);
    }

    /// Compiles the kernel when it is first needed.
    pub fn kernel(&self, shape: Shape, rule: &Rule, tiles: Tiles) -> Result<Arc<Program>, GpuError> {
        let (mut kernels, variant) =
            (self.kernels.lock().expect("compiling does not panic"), (shape, rule.clone(), tiles));
        if let Some((_, kernel)) = kernels.iter().find(|known| known.0 == variant) {
            return Ok(kernel.clone());
        }
        log::info!("compiling the step kernel for {rule}: {shape}");
        let kernel = Arc::new(Program::step(&self.gpu, shape, rule, tiles)?);
        if kernels.len() == KERNELS_KEPT {
            kernels.remove(0);
        }
        kernels.push((variant, kernel.clone()));
        Ok(kernel)
    }

    pub fn gather(&self) -> Result<&Program, GpuError> {
        self.gather.get_or_init(|| Program::gather(&self.gpu)).as_ref().map_err(Clone::clone)
    }

    pub fn band_pipeline(&self, pass: BandPass) -> &wgpu::ComputePipeline {
        let compile = || self.gpu.compute_pipeline(&format!("{pass:?}"), &pass.source(), None);
        self.band_pipelines[pass as usize].get_or_init(compile)
    }

    /// A new pacer for work that is counted in cells.
    pub fn pacer(&self) -> Pacer {
        Pacer::new(self.defaults.lowest_rate)
    }
}
