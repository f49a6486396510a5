//! A pooled buffer that the GPU copies results into and the host then reads.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Gpu, GpuError};

pub(super) struct Staging {
    gpu: Arc<Gpu>,
    pub(super) buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Staging {
    pub(super) fn new(gpu: &Arc<Gpu>, label: &str, bytes: u64) -> Result<Self, GpuError> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.pooled_buffer(label, bytes, usage)?;
        Ok(Self { gpu: gpu.clone(), buffer, mapped: Arc::default() })
    }

    /// Makes it readable once `encoder` has run.
    pub(super) fn map_after(&self, encoder: &wgpu::CommandEncoder) {
        let mapped = self.mapped.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| drop(mapped.set(result)));
    }

    /// The submission must have finished.
    pub(super) fn read<T: bytemuck::Pod>(&self, bytes: Range<u64>) -> Result<Vec<T>, GpuError> {
        let lost = |cause: &dyn std::error::Error| GpuError::Lost(cause.to_string());
        // Another thread's poll may be the one that runs the callback.
        self.gpu.poll_until(|| self.mapped.get().is_some())?;
        self.mapped.wait().as_ref().map_err(|error| lost(error))?;
        Ok(bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(bytes).map_err(|error| lost(&error))?))
    }
}

impl Drop for Staging {
    /// One that is not mapped yet may still be in use, so it is freed instead of pooled.
    fn drop(&mut self) {
        if matches!(self.mapped.get(), Some(Ok(()))) && self.gpu.guarded(|| self.buffer.unmap()).is_ok() {
            self.gpu.pool.put_back(self.buffer.clone());
        }
    }
}
