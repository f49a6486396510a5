//! The general path's compiled shaders for one rule.

use wgpu::BufferUsages as Usage;

use super::source::{CountShape, GeneralSource};
use super::uniform::SOURCE_SLABS;
use crate::engine::gpu::texel::TEXEL_FORMAT;
use crate::gpu::{Binding, Gpu, GpuError};
use crate::life::Rule;

/// The numbers of the bindings in shaders/general.
pub const UNIFORM: u32 = 0;
pub const SOURCES: [u32; SOURCE_SLABS] = [1, 6, 7, 8];
pub const DESTINATION: u32 = 2;
pub const PADDED: u32 = 3;
pub const TABLE: u32 = 4;
pub const LIVES: u32 = 5;

pub struct GeneralPipelines {
    /// The pass that copies a band and its surroundings to a buffer.
    pub pad: wgpu::ComputePipeline,
    /// The pass that counts neighbours. Only Larger than Life has it.
    pub count: Option<(wgpu::ComputePipeline, CountShape)>,
    /// The pass that writes the next generation.
    pub finish: wgpu::ComputePipeline,
    pub table: wgpu::Buffer,
    /// The minimum number of rows that is worth a dispatch.
    pub min_rows: u32,
    /// The approximate cost of one cell update under this rule, in cell updates of Life.
    pub cost: u64,
}

impl GeneralPipelines {
    pub fn new(gpu: &Gpu, rule: &Rule) -> Result<Self, GpuError> {
        let GeneralSource { pad, count, finish, mut table, min_rows, cost } = GeneralSource::new(rule);
        // A buffer that is bound must not be empty.
        if table.is_empty() {
            table.push(0);
        }
        let mut pad_bindings = vec![(UNIFORM, Binding::DynamicUniform), (PADDED, Binding::WritableBuffer)];
        pad_bindings.extend(SOURCES.map(|number| (number, Binding::ReadOnlyTexture)));
        let count_bindings = [
            (UNIFORM, Binding::DynamicUniform),
            (PADDED, Binding::ReadOnlyBuffer),
            (TABLE, Binding::ReadOnlyBuffer),
            (LIVES, Binding::WritableBuffer),
        ];
        let finish_bindings = [
            (UNIFORM, Binding::DynamicUniform),
            (SOURCES[0], Binding::ReadOnlyTexture),
            (DESTINATION, Binding::WriteOnlyTexture(TEXEL_FORMAT)),
            (PADDED, Binding::ReadOnlyBuffer),
            (TABLE, Binding::ReadOnlyBuffer),
            (LIVES, Binding::ReadOnlyBuffer),
        ];
        let count = match count {
            Some((source, shape)) => Some((gpu.generated_pipeline("count", &source, &count_bindings)?, shape)),
            None => None,
        };
        Ok(Self {
            pad: gpu.generated_pipeline("pad", &pad, &pad_bindings)?,
            count,
            finish: gpu.generated_pipeline("step", &finish, &finish_bindings)?,
            table: gpu.upload("rule", bytemuck::cast_slice(&table), Usage::STORAGE)?,
            min_rows,
            cost,
        })
    }
}
