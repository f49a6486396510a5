//! The blocks of a summary (a downsampled view of the grid) or of an age map, in host memory or in GPU memory.

use std::sync::Arc;

use crate::gpu::{Gpu, GpuError};
use crate::life::summary::BlockSummary;

/// The blocks of a `LodRegion`, row by row, in the memory where they were computed.
#[derive(Clone)]
pub enum SummaryBlocks {
    Host(Vec<BlockSummary>),
    Device(DeviceBlocks),
}

impl SummaryBlocks {
    /// Returns the blocks in host memory. If they are on the GPU, this waits for them to be read back.
    pub fn into_host(self) -> Result<Vec<BlockSummary>, GpuError> {
        match self {
            Self::Host(blocks) => Ok(blocks),
            Self::Device(blocks) => blocks.gpu.read(&blocks.buffer),
        }
    }

    /// Returns the blocks in a storage buffer of `gpu`.
    #[cfg(feature = "render")]
    pub fn into_buffer(self, gpu: &Arc<Gpu>) -> Result<wgpu::Buffer, GpuError> {
        match self {
            Self::Device(blocks) if Arc::ptr_eq(&blocks.gpu, gpu) => Ok(blocks.buffer),
            other => gpu.upload("blocks", bytemuck::cast_slice(&other.into_host()?), wgpu::BufferUsages::STORAGE),
        }
    }
}

/// The blocks of an age map, row by row, in the memory of the engine that last sampled them.
#[derive(Clone)]
pub enum AgeBlocks {
    Host(Arc<Vec<u32>>),
    Device(DeviceBlocks),
}

impl AgeBlocks {
    /// Returns the blocks in host memory. If they are on a GPU, this waits for them to be read back.
    pub fn to_host(&self) -> Result<Arc<Vec<u32>>, GpuError> {
        match self {
            Self::Host(blocks) => Ok(blocks.clone()),
            Self::Device(blocks) => Ok(Arc::new(blocks.gpu.read(&blocks.buffer)?)),
        }
    }

    /// Returns the blocks in a storage buffer of `gpu`.
    pub fn to_buffer(&self, gpu: &Arc<Gpu>) -> Result<wgpu::Buffer, GpuError> {
        if let Self::Device(blocks) = self
            && Arc::ptr_eq(&blocks.gpu, gpu)
        {
            return Ok(blocks.buffer.clone());
        }
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        gpu.upload("ages", bytemuck::cast_slice(&self.to_host()?), usage)
    }

    /// Moves the blocks to host memory, and lets `change` alter them. They are first copied if they are shared.
    pub(super) fn change_on_host(&mut self, change: impl FnOnce(&mut [u32])) -> Result<(), GpuError> {
        *self = Self::Host(self.to_host()?);
        if let Self::Host(blocks) = self {
            change(Arc::make_mut(blocks).as_mut_slice());
        }
        Ok(())
    }
}

/// A list of blocks on a GPU.
#[derive(Clone)]
pub struct DeviceBlocks {
    pub gpu: Arc<Gpu>,
    pub buffer: wgpu::Buffer,
}
