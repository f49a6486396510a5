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

/// The limit on a texture's side on any device. Past this, a dispatch would need more workgroups than an axis allows.
const MAX_TEXTURE_SIDE: u32 = 32_768;

/// Identifies a step kernel, in the caches and among the results of self-tests.
#[derive(PartialEq)]
pub enum KernelKey {
    Fast {
        rule: Rule,
        config: KernelConfig,
        kind: KernelKind,
    },
    /// The general path has only one kernel for each rule.
    General {
        rule: Rule,
    },
}

/// Compiled kernels, the oldest first.
type KernelCache<T> = Mutex<Vec<(KernelKey, Arc<T>)>>;

pub struct GpuContext {
    pub gpu: Arc<Gpu>,
    pub defaults: Defaults,
    /// The maximum width and height of a texture. Tests lower it, so that even small grids are cut into slabs.
    pub max_texture_side: u32,
    /// A config that overrides the default and tuned ones. Tests set this, to try every config on any adapter.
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
        let max_texture_side = gpu.limits.max_texture_dimension_2d.min(MAX_TEXTURE_SIDE);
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

    /// Returns how `grid` is cut into slabs, and the config that steps it.
    pub fn layout(&self, grid: &Grid) -> SlabLayout {
        SlabLayout::new(grid, self.config_for(grid), self.max_texture_side)
    }

    fn config_for(&self, grid: &Grid) -> KernelConfig {
        if let Some(forced) = self.forced_config {
            return forced;
        }
        match Tuned::for_grid(&self.tuned, grid, &self.gpu.limits) {
            Some(tuned) if tuned.compiles_quickly(self.gpu.profile, &grid.rule) => tuned,
            _ => KernelConfig::choose(self.gpu.profile, &self.gpu.limits, grid.size, &grid.rule),
        }
    }

    /// Returns the outcome of the kernel's self-test, or `None` if it has not been tested yet.
    pub fn verdict(&self, key: &KernelKey) -> Option<Result<(), GpuError>> {
        let verdicts = self.verdicts.lock().expect("comparing does not panic");
        verdicts.iter().find(|(tested, _)| tested == key).map(|(_, verdict)| verdict.clone())
    }

    pub fn set_verdict(&self, key: KernelKey, verdict: Result<(), GpuError>) {
        self.verdicts.lock().expect("comparing does not panic").push((key, verdict));
    }

    /// Returns a fast step kernel, and compiles it if it is not in the cache.
    pub fn kernel(&self, config: KernelConfig, rule: &Rule, kind: KernelKind) -> Result<Arc<StepPipeline>, GpuError> {
        cached(&self.kernels, KernelKey::Fast { rule: rule.clone(), config, kind }, || {
            log::info!("compiling the step kernel for {rule}: {config}");
            StepPipeline::step(&self.gpu, config, rule, kind)
        })
    }

    pub fn general_pipelines(&self, rule: &Rule) -> Result<Arc<GeneralPipelines>, GpuError> {
        cached(&self.general_pipelines, KernelKey::General { rule: rule.clone() }, || {
            GeneralPipelines::new(&self.gpu, rule)
        })
    }

    /// Returns the shader that lists the awake tiles, and compiles it on the first call.
    pub fn gather(&self) -> Result<&StepPipeline, GpuError> {
        self.gather.get_or_init(|| StepPipeline::gather(&self.gpu)).as_ref().map_err(Clone::clone)
    }

    pub fn band_pipeline(&self, pass: BandPass) -> Result<&wgpu::ComputePipeline, GpuError> {
        let compile = || self.gpu.compute_pipeline(&format!("{pass:?}"), &pass.source());
        self.band_pipelines[pass as usize].get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// Creates a pacer for work that is counted in cells.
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
    if let Some((_, kernel)) = kernels.iter().find(|(known, _)| *known == key) {
        return Ok(kernel.clone());
    }
    let kernel = Arc::new(compile()?);
    if kernels.len() == MAX_CACHED_KERNELS {
        kernels.remove(0);
    }
    kernels.push((key, kernel.clone()));
    Ok(kernel)
}
