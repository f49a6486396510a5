//! What the GPU engines on one device share: its settings, and compiled shaders.

use std::sync::{Arc, Mutex, OnceLock};

use super::config::KernelConfig;
use super::general::GeneralPipelines;
use super::kernel::StepPipeline;
use super::layout::SlabLayout;
use super::source::{BandPass, KernelKind};
use super::texel::TEXEL_CELLS;
use super::tuning::Tuned;
use crate::engine::{Defaults, Grid};
use crate::gpu::{Gpu, GpuError, Pacer};
use crate::life::Rule;

/// The cache holds this many compiled step kernels, and drops the oldest first.
const MAX_CACHED_KERNELS: usize = 32;

/// A rule, and which fast kernel steps it. The general path has no such choice.
pub type KernelKey = (Rule, Option<(KernelConfig, KernelKind)>);

type KernelCache<T> = Mutex<Vec<(KernelKey, Arc<T>)>>;

pub struct GpuContext {
    pub gpu: Arc<Gpu>,
    pub defaults: Defaults,
    /// The longest side of a texture. Tests lower it, to put slabs in small grids.
    pub max_texture_side: u32,
    /// Tests set this, to try every config on any adapter.
    pub forced_config: Option<KernelConfig>,
    pub tuned: Vec<Tuned>,
    /// The outcome of each kernel's self-test, so that none is compiled and tested twice.
    verdicts: Mutex<Vec<(KernelKey, Result<(), GpuError>)>>,
    band_pipelines: [OnceLock<Result<wgpu::ComputePipeline, GpuError>>; BandPass::ALL.len()],
    kernels: KernelCache<StepPipeline>,
    general_pipelines: KernelCache<GeneralPipelines>,
    gather: OnceLock<Result<StepPipeline, GpuError>>,
}

impl GpuContext {
    pub fn new(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        // Past this, a dispatch would need more workgroups than an axis allows.
        let max_texture_side = gpu.limits.max_texture_dimension_2d.min(32_768);
        Self {
            defaults: Defaults::of_gpu(gpu.profile.class),
            gpu,
            max_texture_side,
            forced_config: None,
            tuned,
            verdicts: Mutex::default(),
            band_pipelines: Default::default(),
            kernels: Mutex::default(),
            general_pipelines: Mutex::default(),
            gather: OnceLock::new(),
        }
    }

    pub fn max_grid_width(&self) -> u32 {
        self.max_texture_side * TEXEL_CELLS
    }

    pub fn layout(&self, grid: &Grid) -> SlabLayout {
        let chosen = || KernelConfig::choose(self.gpu.profile, &self.gpu.limits, grid.size, &grid.rule);
        let tuned = Tuned::for_grid(&self.tuned, grid, &self.gpu.limits)
            .filter(|config| config.compiles_quickly(self.gpu.profile, &grid.rule));
        SlabLayout::new(grid, self.forced_config.or(tuned).unwrap_or_else(chosen), self.max_texture_side)
    }

    /// Returns `None` if the kernel has not been tested yet.
    pub fn verdict(&self, key: &KernelKey) -> Option<Result<(), GpuError>> {
        let verdicts = self.verdicts.lock().expect("comparing does not panic");
        verdicts.iter().find(|(tested, _)| tested == key).map(|(_, verdict)| verdict.clone())
    }

    pub fn set_verdict(&self, key: KernelKey, verdict: Result<(), GpuError>) {
        self.verdicts.lock().expect("comparing does not panic").push((key, verdict));
    }

    /// Compiles the kernel when it is first needed.
    pub fn kernel(&self, config: KernelConfig, rule: &Rule, kind: KernelKind) -> Result<Arc<StepPipeline>, GpuError> {
        cached(&self.kernels, (rule.clone(), Some((config, kind))), || {
            log::info!("compiling the step kernel for {rule}: {config}");
            StepPipeline::step(&self.gpu, config, rule, kind)
        })
    }

    pub fn general_pipelines(&self, rule: &Rule) -> Result<Arc<GeneralPipelines>, GpuError> {
        cached(&self.general_pipelines, (rule.clone(), None), || GeneralPipelines::new(&self.gpu, rule))
    }

    pub fn gather(&self) -> Result<&StepPipeline, GpuError> {
        self.gather.get_or_init(|| StepPipeline::gather(&self.gpu)).as_ref().map_err(Clone::clone)
    }

    pub fn band_pipeline(&self, pass: BandPass) -> Result<&wgpu::ComputePipeline, GpuError> {
        let compile = || self.gpu.compute_pipeline(&format!("{pass:?}"), &pass.source());
        self.band_pipelines[pass as usize].get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// A new pacer for work that is counted in cells.
    pub fn pacer(&self) -> Pacer {
        Pacer::new(self.defaults.min_rate)
    }
}

fn cached<T>(
    cache: &KernelCache<T>,
    key: KernelKey,
    compile: impl FnOnce() -> Result<T, GpuError>,
) -> Result<Arc<T>, GpuError> {
    let mut kernels = cache.lock().expect("compiling does not panic");
    if let Some((_, kernel)) = kernels.iter().find(|known| known.0 == key) {
        return Ok(kernel.clone());
    }
    let kernel = Arc::new(compile()?);
    if kernels.len() == MAX_CACHED_KERNELS {
        kernels.remove(0);
    }
    kernels.push((key, kernel.clone()));
    Ok(kernel)
}
