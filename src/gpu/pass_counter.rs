//! Finds out when the system has aborted a submission.
//!
//! macOS aborts work that holds up the display, and wgpu 30 then reports it as done (gfx-rs/wgpu#9545).
//! So the last dispatch of each compute pass adds one to a counter, which comes back with every
//! submission. Metal runs a pass's dispatches in order, so one that is cut short never counts.

use super::{Gpu, GpuError, Resource};

pub const SHADER: &str = include_str!("../../shaders/count_pass.wgsl");

#[derive(Clone)]
pub(super) struct PassCounter {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    pub(super) buffer: wgpu::Buffer,
}

impl PassCounter {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let pipeline = gpu.pass_counter_pipeline.get_or_init(|| gpu.compute_pipeline("count pass", SHADER)).clone()?;
        let buffer = gpu.result_buffer("passes", 4)?;
        let bindings = gpu.bind(&pipeline.get_bind_group_layout(0), &[(0, Resource::Buffer(&buffer))]);
        Ok(Self { pipeline, bindings, buffer })
    }

    /// Ends `pass` with the dispatch that adds one to the counter.
    pub(super) fn end_pass(&self, mut pass: wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_shader_of_the_queue_is_valid() {
        crate::testing::assert_valid_shader("count pass", super::SHADER, crate::testing::Compilers::All);
    }

    #[test]
    fn the_counter_is_one_word() {
        assert_eq!(crate::testing::wgsl_binding_size(super::SHADER, "passes"), size_of::<u32>());
    }
}
