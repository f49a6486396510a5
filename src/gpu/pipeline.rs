//! Compiling shaders, and binding what they use.

use super::Gpu;

/// Something to bind.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(&'a wgpu::Buffer),
    /// A part of a buffer: its offset and its length in bytes.
    Range(&'a wgpu::Buffer, u64, u64),
    Texture(&'a wgpu::TextureView),
    Sampler(&'a wgpu::Sampler),
}

impl Gpu {
    fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    /// Compiles a shader whose entry point is `main`. With no layout, wgpu derives one.
    ///
    /// Workgroup memory is not zeroed: on Metal and DirectX one invocation would do it all, and AMD's own
    /// driver has done it without a barrier (gfx-rs/wgpu#4591). A shader that needs zeros stores them.
    pub fn compute_pipeline(
        &self,
        label: &str,
        source: &str,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout,
            module: &self.shader(label, source),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    /// Runs a pipeline whose layout was derived, in a pass of its own.
    pub fn compute(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::ComputePipeline,
        resources: &[(u32, Resource<'_>)],
        workgroups: [u32; 2],
    ) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
        pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
    }

    /// Compiles a fragment shader named `main` that covers its target. wgpu derives the layout.
    pub fn cover_pipeline(&self, label: &str, fragment: &str, target: wgpu::ColorTargetState) -> wgpu::RenderPipeline {
        let module = &self.shader(label, &cover_source(fragment));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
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
    }

    /// Runs a `cover_pipeline` over a rectangle of `target`: left, top, width and height.
    pub fn cover(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        resources: &[(u32, Resource<'_>)],
        target: &wgpu::TextureView,
        [left, top, width, height]: [u32; 4],
    ) {
        let mut pass = render_pass(encoder, target);
        pass.set_scissor_rect(left, top, width, height);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..3, 0..1);
    }

    pub fn linear_sampler(&self) -> wgpu::Sampler {
        let filter = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        })
    }

    /// Binds each resource at the number beside it.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[(u32, Resource<'_>)]) -> wgpu::BindGroup {
        let entries = resources.iter().map(|&(binding, resource)| wgpu::BindGroupEntry {
            binding,
            resource: match resource {
                Resource::Buffer(buffer) => buffer.as_entire_binding(),
                Resource::Range(buffer, offset, bytes) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset,
                    size: wgpu::BufferSize::new(bytes),
                }),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
            },
        });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

/// A fragment shader, with the vertex shader that makes it cover its target.
pub fn cover_source(fragment: &str) -> String {
    [include_str!("../../shaders/shared/cover.wgsl"), fragment].join("\n")
}

/// A pass that draws over what `target` holds.
pub fn render_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}
