//! Compiles shaders, so that one which fails to compile leaves the device usable.
//!
//! naga, Metal and DirectX report a failure as an error, which an error scope catches. A Vulkan driver returns an
//! error code instead, and wgpu 30 then treats the whole device as lost. So on Vulkan the large, generated shaders
//! are first compiled on a *trial device* that holds nothing. The driver's cache then serves the second compilation.

use std::sync::PoisonError;

use super::device::TrialDevice;
use super::fatal_error::catch_panic;
use super::pipeline::Binding;
#[cfg(feature = "render")]
use super::pipeline::fullscreen_source;
use super::{Gpu, GpuError, GpuOptions};

/// The maximum length of a compiler's message in an error. The whole message is logged.
const MAX_CAUSE_CHARS: usize = 200;

impl Gpu {
    /// Compiles a small, fixed shader whose entry point is `main`. wgpu derives its layout.
    pub fn compute_pipeline(&self, label: &str, source: &str) -> Result<wgpu::ComputePipeline, GpuError> {
        self.compile_compute(label, source, None)
    }

    /// Compiles a shader that was generated for a rule or a configuration. Its entry point is `main`. Each entry of
    /// `bindings` is a binding's number and its type.
    pub fn generated_pipeline(
        &self,
        label: &str,
        source: &str,
        bindings: &[(u32, Binding)],
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        if let Some(trial_device) = &self.trial_device {
            self.compile_on_trial_device(trial_device, label, source, bindings)?;
        }
        self.compile_compute(label, source, Some(bindings))
    }

    /// Compiles the shader on the trial device and discards the result. The trial device is opened first if it is not
    /// open or has been lost.
    fn compile_on_trial_device(
        &self,
        trial_device: &TrialDevice,
        label: &str,
        source: &str,
        bindings: &[(u32, Binding)],
    ) -> Result<(), GpuError> {
        let mut slot = trial_device.0.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|trial| trial.check().is_err()) {
            let options = GpuOptions {
                limits: self.limits.clone(),
                profile: self.profile,
                timestamps: false,
                uses_trial_device: false,
            };
            *slot = Gpu::open_with(&self.adapter, options).ok();
        }
        match &*slot {
            Some(trial) => trial.compile_compute(label, source, Some(bindings)).map(drop),
            // A GPU that is too full for a second device can still run the shader.
            None => Ok(()),
        }
    }

    /// Compiles a compute shader on this device. Without `bindings`, wgpu derives the layout.
    ///
    /// Workgroup memory is not zeroed: that is slow on Metal and DirectX, where one invocation clears all of it, and
    /// has raced on AMD's own driver (gfx-rs/wgpu#4591). A shader that needs zeros stores them.
    fn compile_compute(
        &self,
        label: &str,
        source: &str,
        bindings: Option<&[(u32, Binding)]>,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        self.compile(label, source, |module| {
            let layout = bindings.map(|bindings| self.pipeline_layout(label, bindings));
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: layout.as_ref(),
                module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })
    }

    fn pipeline_layout(&self, label: &str, bindings: &[(u32, Binding)]) -> wgpu::PipelineLayout {
        let entries: Vec<_> = bindings.iter().map(|&(number, binding)| binding.layout_entry(number)).collect();
        let group = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries });
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &[Some(&group)],
            immediate_size: 0,
        })
    }

    /// Compiles a fragment shader named `main` that runs for each pixel of its target. wgpu derives the layout.
    #[cfg(feature = "render")]
    pub fn fullscreen_pipeline(
        &self,
        label: &str,
        fragment: &str,
        target: wgpu::ColorTargetState,
    ) -> Result<wgpu::RenderPipeline, GpuError> {
        self.compile(label, &fullscreen_source(fragment), |module| {
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(label),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("fullscreen"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some("main"),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        })
    }

    /// Compiles `source` to a module and passes that to `create_pipeline`. Both run inside error scopes, so that a
    /// failure becomes a `GpuError::Compile`.
    fn compile<T>(
        &self,
        label: &str,
        source: &str,
        create_pipeline: impl FnOnce(&wgpu::ShaderModule) -> T,
    ) -> Result<T, GpuError> {
        self.check()?;
        #[cfg(test)]
        let source = if self.broken_shaders.lock().unwrap()(source) { "a syntax error" } else { source };

        let internal_errors = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation_errors = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let pipeline = catch_panic(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            create_pipeline(
                &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source }),
            )
        });
        let validation_error = pollster::block_on(validation_errors.pop());
        let internal_error = pollster::block_on(internal_errors.pop());

        let cause = if self.check().is_err() {
            "the driver refused it".into()
        } else if let Some(error) = internal_error.or(validation_error) {
            error.to_string()
        } else if let Some(pipeline) = pipeline {
            return Ok(pipeline);
        } else {
            "the compiler crashed".into()
        };
        log::warn!("the {label} shader did not compile: {cause}");
        Err(GpuError::Compile {
            adapter: self.adapter.label(),
            shader: label.into(),
            cause: shorten_to_one_line(&cause),
        })
    }
}

fn shorten_to_one_line(message: &str) -> String {
    let words: Vec<&str> = message.split_whitespace().collect();
    words.join(" ").chars().take(MAX_CAUSE_CHARS).collect()
}
