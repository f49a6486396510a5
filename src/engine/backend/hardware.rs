//! The processor that steps grids, and the host's threads that work beside it.

use std::sync::{Arc, LazyLock};

use crate::engine::cpu::{Cpu, CpuEngine};
#[cfg(feature = "app")]
use crate::engine::gpu::KernelConfig;
use crate::engine::gpu::{GpuContext, GpuEngine, Tuned};
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Defaults, Engine, EngineError, Fallback, Grid, GridEngine, TooLarge};
use crate::gpu::{DeviceClass, Gpu};
use crate::support::threads::Threads;

#[derive(Clone)]
pub(in crate::engine) enum Processor {
    Gpu(Arc<GpuContext>),
    Cpu(Arc<Cpu>),
    Reference,
}

/// Makes grid engines of one kind, and knows what they cost. A clone shares the same device and threads.
#[derive(Clone)]
pub struct Hardware {
    pub(super) processor: Processor,
    /// The census runs on these threads, whichever processor steps the cells.
    threads: Threads,
    /// Without a fallback, a step kernel that fails on the GPU is an error.
    fallback: Option<Arc<Fallback>>,
}

impl Hardware {
    pub(in crate::engine) fn new(processor: Processor, threads: Threads) -> Self {
        Self { processor, threads, fallback: None }
    }

    pub(super) fn of_cpu(threads: Threads) -> Self {
        Self::new(Processor::Cpu(Arc::new(Cpu::new(threads.clone()))), threads)
    }

    pub(super) fn with_processor(&self, processor: Processor) -> Self {
        Self { processor, ..self.clone() }
    }

    pub(super) fn with_threads(self, threads: Threads) -> Self {
        Self { threads, ..self }
    }

    pub(super) fn with_fallback(self, fallback: Arc<Fallback>) -> Self {
        Self { fallback: Some(fallback), ..self }
    }

    /// Returns `Gpu`, `Cpu` or `Reference`.
    pub(super) fn engine(&self) -> Engine {
        match self.processor {
            Processor::Gpu(_) => Engine::Gpu,
            Processor::Cpu(_) => Engine::Cpu,
            Processor::Reference => Engine::Reference,
        }
    }

    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match &self.processor {
            Processor::Gpu(context) => Some(&context.gpu),
            Processor::Cpu(_) | Processor::Reference => None,
        }
    }

    /// Returns the kernel configurations that tuning has found for this GPU. Other processors have none.
    #[cfg(feature = "app")]
    pub(super) fn tuned_kernels(&self) -> Vec<Tuned> {
        match &self.processor {
            Processor::Gpu(context) => context.tuned.clone(),
            Processor::Cpu(_) | Processor::Reference => Vec::new(),
        }
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Returns the number of threads that step the cells, if the CPU engine does that.
    #[cfg(feature = "app")]
    pub fn cpu_threads(&self) -> Option<usize> {
        match &self.processor {
            Processor::Cpu(cpu) => Some(cpu.threads.count()),
            Processor::Gpu(_) | Processor::Reference => None,
        }
    }

    pub fn fallback(&self) -> Option<&Fallback> {
        self.fallback.as_deref()
    }

    /// Returns the adapter's or the processor's name.
    pub fn name(&self) -> String {
        match &self.processor {
            Processor::Gpu(context) => context.gpu.adapter.label(),
            Processor::Cpu(cpu) => {
                let threads = cpu.threads.count();
                let plural = if threads == 1 { "" } else { "s" };
                format!("{}, {threads} thread{plural}, {}-bit vectors", *PROCESSOR_NAME, cpu.vector_bits())
            }
            Processor::Reference => format!("{}, 1 thread", *PROCESSOR_NAME),
        }
    }

    pub fn defaults(&self) -> Defaults {
        match &self.processor {
            Processor::Gpu(context) => context.defaults,
            Processor::Cpu(_) => Defaults::CPU,
            Processor::Reference => Defaults::REFERENCE,
        }
    }

    /// Returns the configuration of the kernel that would step this grid, if that is a GPU's fast kernel.
    #[cfg(feature = "app")]
    pub fn kernel_config(&self, grid: &Grid) -> Option<KernelConfig> {
        match &self.processor {
            Processor::Gpu(context) if !grid.needs_general_path() => Some(context.layout(grid).config),
            _ => None,
        }
    }

    /// Returns the memory that an engine needs for this grid. It fails if the grid is too wide for a GPU's textures.
    pub fn bytes_needed(&self, grid: &Grid) -> Result<u64, TooLarge> {
        // For a summary's activity, the general path steps ahead in two more copies of the grid.
        let pairs = if grid.needs_general_path() { 2 } else { 1 };
        match &self.processor {
            Processor::Gpu(context) if grid.size.width() > context.max_grid_width() => {
                Err(TooLarge::Width { size: grid.size, widest: context.max_grid_width() })
            }
            Processor::Gpu(context) => Ok(context.layout(grid).bytes().saturating_mul(pairs)),
            Processor::Cpu(_) => Ok(CpuEngine::bytes_needed(grid.size, grid.rule.planes()).saturating_mul(pairs)),
            Processor::Reference => Ok(ReferenceEngine::bytes_needed(grid.size)),
        }
    }

    /// Returns what a grid takes of the host's own memory, which is nothing on a discrete GPU.
    pub fn host_bytes(&self, grid: &Grid) -> u64 {
        let has_own_memory = self.gpu().is_some_and(|gpu| gpu.profile.class == DeviceClass::Discrete);
        if has_own_memory { 0 } else { self.bytes_needed(grid).unwrap_or(0) }
    }

    pub(super) fn create_engine(&self, grid: Grid) -> Result<Box<dyn GridEngine>, EngineError> {
        Ok(match &self.processor {
            Processor::Gpu(context) => Box::new(GpuEngine::new(context.clone(), grid, self.fallback.clone())?),
            Processor::Cpu(cpu) => Box::new(CpuEngine::new(cpu.clone(), grid)?),
            Processor::Reference => Box::new(ReferenceEngine::new(grid)?),
        })
    }
}

impl Processor {
    pub(super) fn of_gpu(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        Self::Gpu(Arc::new(GpuContext::new(gpu, tuned)))
    }
}

/// The processor's name is read only once, because the window asks for it in every frame.
static PROCESSOR_NAME: LazyLock<String> = LazyLock::new(read_processor_name);

fn read_processor_name() -> String {
    let refresh = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(refresh).ok();
    let brand = system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH).into()
}
