//! Which engine to use, on what hardware, and how large a grid it can hold.

use std::fmt;
use std::sync::Arc;

use bytesize::ByteSize;

use super::cpu::{Cpu, CpuEngine};
use super::gpu::{GpuContext, GpuEngine, Shape, Tuned};
use super::reference::ReferenceEngine;
use super::{Defaults, Engine, EngineError, Grid};
use crate::gpu::{AdapterChoice, Adapters, Class, Gpu, GpuError, memory};
use crate::life::{Rule, Size, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Gpu,
    Cpu,
    Reference,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        })
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum TooLarge {
    #[error(
        "a {size} grid needs {} of memory on the {engine} engine, but the budget is {}; the largest that would fit is {}",
        ByteSize(*needed), ByteSize(*budget), largest.map_or("none".into(), |size| size.to_string())
    )]
    Memory { size: Size, engine: EngineKind, needed: u64, budget: u64, largest: Option<Size> },
    #[error(
        "a {size} grid is too wide for this GPU, whose limit is {} cells; use --engine cpu, or a taller and narrower grid",
        grouped(*widest)
    )]
    Width { size: Size, widest: u32 },
}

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
}

impl Backend {
    pub fn gpu(gpu: Arc<Gpu>) -> Self {
        Self::tuned_gpu(gpu, Vec::new())
    }

    pub fn tuned_gpu(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        Self { budget: memory::budget(Some(&gpu)), hardware: Hardware::Gpu(Arc::new(GpuContext::new(gpu, tuned))) }
    }

    /// With no number of threads, it takes one for each core.
    pub fn cpu(threads: Option<usize>) -> Result<Self, EngineError> {
        Ok(Self { hardware: Hardware::Cpu(Arc::new(Cpu::new(threads)?)), budget: memory::budget(None) })
    }

    pub fn reference() -> Self {
        Self { hardware: Hardware::Reference, budget: memory::budget(None) }
    }

    /// The same backend on another device.
    pub fn moved_to(&self, gpu: Arc<Gpu>) -> Self {
        let tuned = if let Hardware::Gpu(context) = &self.hardware { context.tuned.clone() } else { Vec::new() };
        Self { budget: self.budget, ..Self::tuned_gpu(gpu, tuned) }
    }

    /// Lets go of the device and its adapter, for when they were lost.
    pub fn detached(self) -> DetachedBackend {
        match &self.hardware {
            Hardware::Gpu(context) => DetachedBackend::Gpu {
                adapter: Box::new(context.gpu.adapter.info.clone()),
                tuned: context.tuned.clone(),
                budget: self.budget,
            },
            _ => DetachedBackend::Host(self),
        }
    }

    pub fn kind(&self) -> EngineKind {
        match self.hardware {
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

    /// The usual soup, or the largest power of two that fits.
    pub fn default_size(&self, rule: &Rule) -> Size {
        let side = self.defaults().soup_side;
        let fitting = self.largest_square(rule).map_or(side, |size| 1 << size.width().ilog2());
        Size::square(side.min(fitting))
    }

    /// What a GPU would step this grid with.
    pub fn kernel_shape(&self, grid: &Grid) -> Option<Shape> {
        if let Hardware::Gpu(context) = &self.hardware { Some(context.layout(grid).shape) } else { None }
    }

    pub fn bytes_needed(&self, grid: &Grid) -> Result<u64, TooLarge> {
        Ok(match &self.hardware {
            Hardware::Gpu(context) if grid.size.width() > context.widest_grid() => {
                return Err(TooLarge::Width { size: grid.size, widest: context.widest_grid() });
            }
            Hardware::Gpu(context) => context.layout(grid).bytes(),
            Hardware::Cpu(_) => CpuEngine::bytes_needed(grid.size, grid.rule.planes()),
            Hardware::Reference => ReferenceEngine::bytes_needed(grid.size),
        })
    }

    /// What a grid takes of the host's own memory.
    pub fn host_bytes(&self, grid: &Grid) -> u64 {
        let is_apart = self.device().is_some_and(|gpu| gpu.profile.class == Class::Discrete);
        if is_apart { 0 } else { self.bytes_needed(grid).unwrap_or(0) }
    }

    pub fn fits(&self, grid: &Grid) -> bool {
        self.bytes_needed(grid).is_ok_and(|needed| needed <= self.budget)
    }

    pub fn largest_square(&self, rule: &Rule) -> Option<Size> {
        let fits = |side: u32| self.fits(&Grid { size: Size::square(side), wraps: true, rule: rule.clone() });
        let side = (0..31).rev().fold(0, |side, bit| if fits(side | 1 << bit) { side | 1 << bit } else { side });
        (side > 0).then(|| Size::square(side))
    }

    /// Refuses a grid that would not fit, before anything is allocated.
    pub fn check(&self, grid: &Grid) -> Result<(), TooLarge> {
        // Memory is the more useful cause to name where both apply.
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
        self.check(&grid)?;
        Ok(match &self.hardware {
            Hardware::Gpu(context) => Box::new(GpuEngine::new(context.clone(), grid)?),
            Hardware::Cpu(cpu) => Box::new(CpuEngine::new(cpu.clone(), grid)?),
            Hardware::Reference => Box::new(ReferenceEngine::new(grid)?),
        })
    }
}

/// A backend that holds nothing of any GPU's.
pub enum DetachedBackend {
    Host(Backend),
    Gpu { adapter: Box<wgpu::AdapterInfo>, tuned: Vec<Tuned>, budget: u64 },
}

impl DetachedBackend {
    /// Opens the same adapter again, or the fastest if that one has gone.
    pub fn attached(self, adapters: &Adapters) -> Result<Backend, GpuError> {
        let (wanted, tuned, budget) = match self {
            Self::Host(backend) => return Ok(backend),
            Self::Gpu { adapter, tuned, budget } => (adapter, tuned, budget),
        };
        Ok(match adapters.list.iter().find(|adapter| adapter.info == *wanted) {
            Some(adapter) => Backend { budget, ..Backend::tuned_gpu(Gpu::open(adapter)?, tuned) },
            None => Backend::gpu(Gpu::open(adapters.choose(&AdapterChoice::Fastest)?)?),
        })
    }
}

fn processor_name() -> String {
    let refresh = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(refresh).ok();
    let brand = system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH).into()
}
