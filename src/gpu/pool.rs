//! Keeps buffers for reuse, since creating one costs far more than a small readback does.

use std::sync::{Mutex, PoisonError};

/// Idle buffers beyond this many bytes are freed, the longest unused first.
const MAX_IDLE_BYTES: u64 = 48 << 20;

/// The size of the smallest pooled buffer, in bytes.
const MIN_BUFFER_BYTES: u64 = 256;

/// The idle buffers, the longest unused first.
#[derive(Default)]
pub(super) struct BufferPool(Mutex<Vec<wgpu::Buffer>>);

impl BufferPool {
    /// Returns the size of the buffer to use for `bytes`. It is rounded up, so that a buffer also serves requests of
    /// nearly its size.
    pub(super) fn size_for(bytes: u64) -> u64 {
        bytes.next_power_of_two().max(MIN_BUFFER_BYTES)
    }

    pub(super) fn take(&self, size: u64, usage: wgpu::BufferUsages) -> Option<wgpu::Buffer> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = idle.iter().rposition(|buffer| buffer.size() == size && buffer.usage() == usage)?;
        Some(idle.remove(index))
    }

    pub(super) fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Returns `buffer` to the pool. Every command that uses it must have been submitted.
    pub(super) fn put_back(&self, buffer: wgpu::Buffer) {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(buffer);
        let mut bytes: u64 = idle.iter().map(wgpu::Buffer::size).sum();
        while bytes > MAX_IDLE_BYTES {
            bytes -= idle.remove(0).size();
        }
    }
}
