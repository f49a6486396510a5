//! Opens a backend's GPU again after the driver has lost it.

use super::hardware::Processor;
use super::{Backend, MemoryLimits};
use crate::engine::Tuned;
use crate::gpu::{AdapterChoice, Adapters, Gpu, GpuError, memory};

/// A backend that holds no wgpu object. DirectX makes no new device while anything still holds the lost one.
pub struct DetachedBackend {
    /// The backend, with the reference engine standing in for its GPU.
    backend: Backend,
    /// The adapter to open again. There is none if the backend never had a GPU.
    adapter: Option<wgpu::AdapterInfo>,
    tuned: Vec<Tuned>,
}

impl DetachedBackend {
    pub fn new(mut backend: Backend) -> Self {
        let adapter = backend.hardware.gpu().map(|gpu| gpu.adapter.info.clone());
        let tuned = backend.hardware.tuned_kernels();
        if adapter.is_some() {
            backend.hardware.processor = Processor::Reference;
        }
        Self { backend, adapter, tuned }
    }

    /// Opens the same adapter again, or the fastest one if that has gone.
    pub fn attach(self, adapters: &Adapters) -> Result<Backend, GpuError> {
        let mut backend = self.backend;
        let Some(wanted) = self.adapter else { return Ok(backend) };
        if let Some(adapter) = adapters.list.iter().find(|adapter| adapter.info == wanted) {
            backend.hardware.processor = Processor::of_gpu(Gpu::open(adapter)?, self.tuned);
        } else {
            let gpu = Gpu::open(adapters.choose(&AdapterChoice::Fastest)?)?;
            backend.memory = MemoryLimits { grid_bytes: memory::budget(&gpu), ..backend.memory };
            backend.hardware.processor = Processor::of_gpu(gpu, Vec::new());
        }
        Ok(backend)
    }
}
