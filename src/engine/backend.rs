//! Which engine to use, on what hardware, and how large a grid it can hold.

use std::sync::Arc;

use super::cpu::{Cpu, CpuEngine};
use super::gpu::{GpuContext, GpuEngine, KernelConfig, Tuned};
use super::reference::ReferenceEngine;
use super::{Algorithm, Defaults, Engine, EngineError, EngineKind, Fallback, Grid, TooLarge};
use crate::gpu::{AdapterChoice, Adapters, DeviceClass, Gpu, GpuError, memory};
use crate::life::{Edges, Rule, Size};

#[derive(Clone)]
pub(super) enum Hardware {
    Gpu(Arc<GpuContext>),
    Cpu(Arc<Cpu>),
    Reference,
}

/// Makes engines of one kind.
#[derive(Clone)]
pub struct Backend {
    pub(super) hardware: Hardware,
    /// The bytes that one grid may take.
    pub budget: u64,
    /// Without one, the open plane changes to whichever is faster.
    pub algorithm: Option<Algorithm>,
    /// The bytes that a quadtree may take, if the user has said.
    pub tree_budget: Option<u64>,
    /// Without one, a step kernel that fails on the GPU is an error.
    pub fallback: Option<Arc<Fallback>>,
}

impl Backend {
    pub(super) fn new(hardware: Hardware, budget: u64) -> Self {
        Self { hardware, budget, algorithm: Some(Algorithm::Dense), tree_budget: None, fallback: None }
    }

    pub fn gpu(gpu: Arc<Gpu>) -> Self {
        Self::tuned_gpu(gpu, Vec::new())
    }

    pub fn tuned_gpu(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        let budget = memory::budget(&gpu);
        Self::new(Hardware::Gpu(Arc::new(GpuContext::new(gpu, tuned))), budget)
    }

    /// With `None`, it uses one thread for each core.
    pub fn cpu(threads: Option<usize>) -> Result<Self, EngineError> {
        Ok(Self::new(Hardware::Cpu(Arc::new(Cpu::new(threads)?)), crate::host_memory::budget()))
    }

    pub fn reference() -> Self {
        Self::new(Hardware::Reference, crate::host_memory::budget())
    }

    /// HashLife alone. Its hardware only gives it a name and defaults.
    pub fn hashlife() -> Result<Self, EngineError> {
        Ok(Self { algorithm: Some(Algorithm::HashLife), ..Self::cpu(Some(1))? })
    }

    /// Limits a grid, and a quadtree, to so many bytes.
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { budget: bytes, tree_budget: Some(bytes), ..self }
    }

    /// The same backend on another device.
    pub fn moved_to(&self, gpu: Arc<Gpu>) -> Self {
        let tuned = if let Hardware::Gpu(context) = &self.hardware { context.tuned.clone() } else { Vec::new() };
        Self { hardware: Hardware::Gpu(Arc::new(GpuContext::new(gpu, tuned))), ..self.clone() }
    }

    /// Returns the CPU backend with which to go on after `error`, and tells the user. Returns the error itself unless
    /// it is a bad shader's and this backend has a fallback.
    pub fn fall_back_to_cpu(&self, error: EngineError) -> Result<Self, EngineError> {
        let Some(fallback) = self.fallback.as_ref().filter(|_| error.is_bad_shader()) else { return Err(error) };
        fallback.report(format!("using the CPU engine: {error}"));
        let cpu = Self::cpu(fallback.threads)?;
        // `with_memory` sets both budgets, so the tree's says whether the user has given a limit.
        Ok(Self { hardware: cpu.hardware, budget: self.tree_budget.unwrap_or(cpu.budget), ..self.clone() })
    }

    /// Drops the device and its adapter, and keeps what is needed to open them again after a loss.
    pub fn detached(self) -> DetachedBackend {
        match &self.hardware {
            Hardware::Gpu(context) => DetachedBackend::Gpu {
                adapter: Box::new(context.gpu.adapter.info.clone()),
                tuned: context.tuned.clone(),
                settings: Self { hardware: Hardware::Reference, ..self },
            },
            _ => DetachedBackend::Host(self),
        }
    }

    pub fn kind(&self) -> EngineKind {
        match self.hardware {
            _ if self.algorithm == Some(Algorithm::HashLife) => EngineKind::HashLife,
            Hardware::Gpu(_) => EngineKind::Gpu,
            Hardware::Cpu(_) => EngineKind::Cpu,
            Hardware::Reference => EngineKind::Reference,
        }
    }

    pub fn device(&self) -> Option<&Arc<Gpu>> {
        match &self.hardware {
            Hardware::Gpu(context) => Some(&context.gpu),
            _ => None,
        }
    }

    pub fn cpu_threads(&self) -> Option<usize> {
        if let Hardware::Cpu(cpu) = &self.hardware { Some(cpu.threads()) } else { None }
    }

    /// The adapter's or the processor's name.
    pub fn hardware_name(&self) -> String {
        match &self.hardware {
            Hardware::Gpu(context) => context.gpu.adapter.label(),
            Hardware::Cpu(cpu) => {
                let plural = if cpu.threads() == 1 { "" } else { "s" };
                format!("{}, {} thread{plural}, {}-bit vectors", processor_name(), cpu.threads(), cpu.vector_bits())
            }
            Hardware::Reference => format!("{}, 1 thread", processor_name()),
        }
    }

    pub fn defaults(&self) -> Defaults {
        match &self.hardware {
            Hardware::Gpu(context) => context.defaults,
            Hardware::Cpu(_) => Defaults::CPU,
            Hardware::Reference => Defaults::REFERENCE,
        }
    }

    /// The default soup's size, or the largest power of two that fits if that is smaller.
    pub fn default_size(&self, rule: &Rule) -> Size {
        let side = self.defaults().soup_side;
        let fitting = self.largest_square(rule).map_or(side, |size| 1 << size.width().ilog2());
        Size::square(side.min(fitting))
    }

    /// The config of the kernel that would step this grid. Returns `None` unless that is a GPU's fast kernel.
    pub fn kernel_config(&self, grid: &Grid) -> Option<KernelConfig> {
        let Hardware::Gpu(context) = &self.hardware else { return None };
        (!grid.needs_general_path()).then(|| context.layout(grid).config)
    }

    pub fn bytes_needed(&self, grid: &Grid) -> Result<u64, TooLarge> {
        // For a summary's activity, the general path steps ahead in two more copies of the grid.
        let pairs = if grid.needs_general_path() { 2 } else { 1 };
        Ok(match &self.hardware {
            Hardware::Gpu(context) if grid.size.width() > context.max_grid_width() => {
                return Err(TooLarge::Width { size: grid.size, widest: context.max_grid_width() });
            }
            Hardware::Gpu(context) => context.layout(grid).bytes().saturating_mul(pairs),
            Hardware::Cpu(_) => CpuEngine::bytes_needed(grid.size, grid.rule.planes()).saturating_mul(pairs),
            Hardware::Reference => ReferenceEngine::bytes_needed(grid.size),
        })
    }

    /// What a grid takes of the host's own memory.
    pub fn host_bytes(&self, grid: &Grid) -> u64 {
        let has_own_memory = self.device().is_some_and(|gpu| gpu.profile.class == DeviceClass::Discrete);
        if has_own_memory { 0 } else { self.bytes_needed(grid).unwrap_or(0) }
    }

    pub fn fits(&self, grid: &Grid) -> bool {
        self.bytes_needed(grid).is_ok_and(|needed| needed <= self.budget)
    }

    pub fn largest_square(&self, rule: &Rule) -> Option<Size> {
        let fits = |side: u32| self.fits(&Grid { size: Size::square(side), edges: Edges::Wrap, rule: rule.clone() });
        let side = (0..31).rev().fold(0, |side, bit| if fits(side | 1 << bit) { side | 1 << bit } else { side });
        (side > 0).then(|| Size::square(side))
    }

    /// Refuses a grid that would not fit, before anything is allocated. Call it before `Engine::reshape` too.
    pub fn check(&self, grid: &Grid) -> Result<(), TooLarge> {
        // If a grid is both too wide and too large, the lack of memory is the more useful error.
        let least = CpuEngine::bytes_needed(grid.size, grid.rule.planes());
        let needed =
            self.bytes_needed(grid).or_else(|error| if least > self.budget { Ok(least) } else { Err(error) })?;
        if needed <= self.budget {
            return Ok(());
        }
        let largest = self.largest_square(&grid.rule);
        Err(TooLarge::Memory { size: grid.size, engine: self.kind(), needed, budget: self.budget, largest })
    }

    /// An engine whose cells are all dead.
    pub fn create(&self, grid: Grid) -> Result<Box<dyn Engine>, EngineError> {
        grid.check()?;
        self.check(&grid)?;
        Ok(match &self.hardware {
            Hardware::Gpu(context) => Box::new(GpuEngine::new(context.clone(), grid, self.fallback.clone())?),
            Hardware::Cpu(cpu) => Box::new(CpuEngine::new(cpu.clone(), grid)?),
            Hardware::Reference => Box::new(ReferenceEngine::new(grid)?),
        })
    }
}

/// A backend without its wgpu objects.
pub enum DetachedBackend {
    Host(Backend),
    /// `settings` has everything but the hardware.
    Gpu {
        adapter: Box<wgpu::AdapterInfo>,
        tuned: Vec<Tuned>,
        settings: Backend,
    },
}

impl DetachedBackend {
    /// Opens the same adapter again, or the fastest if that one has gone.
    pub fn attached(self, adapters: &Adapters) -> Result<Backend, GpuError> {
        let (wanted, tuned, settings) = match self {
            Self::Host(backend) => return Ok(backend),
            Self::Gpu { adapter, tuned, settings } => (adapter, tuned, settings),
        };
        Ok(match adapters.list.iter().find(|adapter| adapter.info == *wanted) {
            Some(adapter) => Backend { hardware: Backend::tuned_gpu(Gpu::open(adapter)?, tuned).hardware, ..settings },
            None => {
                let Backend { hardware, budget, .. } =
                    Backend::gpu(Gpu::open(adapters.choose(&AdapterChoice::Fastest)?)?);
                Backend { hardware, budget, ..settings }
            }
        })
    }
}

fn processor_name() -> String {
    let refresh = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(refresh).ok();
    let brand = system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH).into()
}
