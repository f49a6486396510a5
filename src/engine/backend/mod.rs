//! A *backend* is all that a world needs to know of the machine: the hardware, the algorithms that it may use, and its
//! limits on memory. The three are independent, and `options` chooses them from what the user asks for.

#[cfg(feature = "app")]
mod detached;
mod hardware;
mod memory;
mod options;
pub mod tuning;

use std::sync::Arc;

#[cfg(feature = "app")]
pub use detached::DetachedBackend;
pub use hardware::Hardware;
pub(super) use hardware::Processor;
pub use memory::MemoryLimits;
pub use options::BackendOptions;
#[cfg(feature = "app")]
pub use options::Notifier;

use super::cpu::CpuEngine;
use super::{AlgorithmChoice, Engine, EngineError, Fallback, Grid, GridEngine, TooLarge, Tuned};
use crate::gpu::Gpu;
use crate::life::{Edges, Rule, Size};
use crate::support::threads::Threads;

#[derive(Clone)]
pub struct Backend {
    hardware: Hardware,
    algorithms: AlgorithmChoice,
    memory: MemoryLimits,
}

impl Backend {
    pub(super) fn new(hardware: Hardware, memory: MemoryLimits) -> Self {
        Self { hardware, algorithms: AlgorithmChoice::DenseOnly, memory }
    }

    /// The GPU engine with its default kernels.
    #[cfg(feature = "app")]
    pub fn gpu(gpu: Arc<Gpu>) -> Self {
        Self::tuned_gpu(gpu, Vec::new())
    }

    /// The GPU engine, which uses the `tuned` kernels for the sizes of grid that they were found for.
    pub fn tuned_gpu(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        let memory = MemoryLimits::of_free(crate::gpu::memory::budget(&gpu));
        Self::new(Hardware::new(Processor::of_gpu(gpu, tuned), Threads::SINGLE), memory)
    }

    /// The CPU engine on these threads.
    pub fn cpu(threads: Threads) -> Self {
        Self::new(Hardware::of_cpu(threads), MemoryLimits::of_host())
    }

    pub fn reference() -> Self {
        Self::new(Hardware::new(Processor::Reference, Threads::SINGLE), MemoryLimits::of_host())
    }

    /// HashLife alone. It steps on one thread, and never makes a grid engine.
    pub fn hashlife() -> Self {
        Self::cpu(Threads::SINGLE).with_algorithms(AlgorithmChoice::HashLifeOnly)
    }

    pub fn with_algorithms(self, algorithms: AlgorithmChoice) -> Self {
        Self { algorithms, ..self }
    }

    pub fn with_memory(self, memory: MemoryLimits) -> Self {
        Self { memory, ..self }
    }

    /// Gives the census these threads. The CPU engine keeps the threads that it was made with.
    pub fn with_census_threads(self, threads: Threads) -> Self {
        Self { hardware: self.hardware.with_threads(threads), ..self }
    }

    /// Lets a GPU go on with a plainer kernel, or on the CPU, when a step kernel fails.
    pub fn with_fallback(self, fallback: Arc<Fallback>) -> Self {
        Self { hardware: self.hardware.with_fallback(fallback), ..self }
    }

    /// Returns the same backend on another device of the same adapter.
    #[cfg(feature = "app")]
    pub fn moved_to(&self, gpu: Arc<Gpu>) -> Self {
        let processor = Processor::of_gpu(gpu, self.hardware.tuned_kernels());
        Self { hardware: self.hardware.with_processor(processor), ..*self }
    }

    /// Returns the CPU backend with which to go on after `error`, and tells the user. It returns the error itself
    /// unless a bad shader caused it and this backend has a fallback.
    pub fn fall_back_to_cpu(&self, error: EngineError) -> Result<Self, EngineError> {
        let Some(fallback) = self.hardware.fallback().filter(|_| error.is_bad_shader()) else { return Err(error) };
        fallback.report(format!("using the CPU engine: {error}"));
        let cpu = Hardware::of_cpu(self.hardware.threads().clone());
        Ok(Self { hardware: self.hardware.with_processor(cpu.processor), memory: self.memory.on_host(), ..*self })
    }

    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    pub fn algorithms(&self) -> AlgorithmChoice {
        self.algorithms
    }

    pub fn memory(&self) -> MemoryLimits {
        self.memory
    }

    /// Returns the engine that was chosen, which is never `Engine::Auto`.
    pub fn engine(&self) -> Engine {
        match self.algorithms {
            AlgorithmChoice::HashLifeOnly => Engine::HashLife,
            AlgorithmChoice::Automatic | AlgorithmChoice::DenseOnly => self.hardware.engine(),
        }
    }

    /// Returns the engine that a user would ask for to get this backend, which may be `Engine::Auto`.
    #[cfg(feature = "app")]
    pub fn requested_engine(&self) -> Engine {
        match self.algorithms {
            AlgorithmChoice::Automatic => Engine::Auto,
            AlgorithmChoice::DenseOnly | AlgorithmChoice::HashLifeOnly => self.engine(),
        }
    }

    /// Returns the default soup's size, or the largest power of two that fits if that is smaller.
    pub fn default_size(&self, rule: &Rule) -> Size {
        let side = self.hardware.defaults().soup_side;
        match self.largest_square(rule) {
            Some(largest) => Size::square(side.min(1 << largest.width().ilog2())),
            None => Size::square(side),
        }
    }

    pub fn fits(&self, grid: &Grid) -> bool {
        self.hardware.bytes_needed(grid).is_ok_and(|needed| needed <= self.memory.grid_bytes)
    }

    /// Returns the largest square torus that fits, which is found by a binary search over its side.
    pub fn largest_square(&self, rule: &Rule) -> Option<Size> {
        let side = self.longest_side(|side| Grid { size: Size::square(side), edges: Edges::Wrap, rule: rule.clone() });
        (side > 0).then(|| Size::square(side))
    }

    /// Returns the largest side for which `grid_of` gives a grid that fits, or 0 if none does.
    pub fn longest_side(&self, grid_of: impl Fn(u32) -> Grid) -> u32 {
        let mut side = 0;
        for bit in (0..31).rev() {
            let larger = side | 1 << bit;
            if self.fits(&grid_of(larger)) {
                side = larger;
            }
        }
        side
    }

    /// Refuses a grid that would not fit, before anything is allocated. Call it before `GridEngine::reshape` too.
    pub fn check(&self, grid: &Grid) -> Result<(), TooLarge> {
        let budget = self.memory.grid_bytes;
        let packed_bytes = CpuEngine::bytes_needed(grid.size, grid.rule.planes());
        let needed = match self.hardware.bytes_needed(grid) {
            Ok(needed) => needed,
            // If a grid is both too wide and too large, the lack of memory is the more useful error.
            Err(_) if packed_bytes > budget => packed_bytes,
            Err(too_wide) => return Err(too_wide),
        };
        if needed <= budget {
            return Ok(());
        }
        let largest = self.largest_square(&grid.rule);
        Err(TooLarge::Memory { size: grid.size, engine: self.engine(), needed, budget, largest })
    }

    /// Makes an engine whose cells are all dead.
    pub fn create(&self, grid: Grid) -> Result<Box<dyn GridEngine>, EngineError> {
        grid.check()?;
        self.check(&grid)?;
        self.hardware.create_engine(grid)
    }
}
