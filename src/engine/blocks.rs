//! The blocks of a summary (a downsampled view of the grid), in host memory or in GPU memory.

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
}

/// A list of `BlockSummary`s on the GPU.
#[derive(Clone)]
pub struct DeviceBlocks {
    pub gpu: Arc<Gpu>,
    pub buffer: wgpu::Buffer,
}
