//! A pooled buffer that the GPU copies results into and the host then reads.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::GpuError;
use super::fatal_error::FatalError;
use super::pool::BufferPool;

pub(super) struct Staging {
    pub(super) buffer: wgpu::Buffer,
    /// The result of mapping the buffer, which wgpu's callback sets.
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    pool: Arc<BufferPool>,
    fatal_error: FatalError,
}

impl Staging {
    pub(super) fn new(buffer: wgpu::Buffer, pool: Arc<BufferPool>, fatal_error: FatalError) -> Self {
        Self { buffer, mapped: Arc::default(), pool, fatal_error }
    }

    /// Maps the buffer once `encoder` has run.
    pub(super) fn map_on_submit(&self, encoder: &wgpu::CommandEncoder) {
        let mapped = self.mapped.clone();
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., move |result| drop(mapped.set(result)));
    }

    pub(super) fn is_map_request_done(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Copies a range of bytes out of the buffer. `is_map_request_done` must be true.
    pub(super) fn read<T: bytemuck::Pod>(&self, bytes: Range<u64>) -> Result<Vec<T>, GpuError> {
        let lost = |cause: &dyn std::error::Error| GpuError::Lost(cause.to_string());
        self.mapped.wait().as_ref().map_err(|error| lost(error))?;
        let view = self.buffer.get_mapped_range(bytes).map_err(|error| lost(&error))?;
        Ok(bytemuck::pod_collect_to_vec(&view))
    }
}

impl Drop for Staging {
    /// Returns the buffer to the pool. A buffer that is not mapped yet may still be in use, so it is freed instead.
    fn drop(&mut self) {
        let is_mapped = matches!(self.mapped.get(), Some(Ok(())));
        if !is_mapped {
            return;
        }
        if self.fatal_error.catch_device_loss(|| self.buffer.unmap()).is_ok() {
            self.pool.put_back(self.buffer.clone());
        }
    }
}
