//! The parts of pipelines and passes that need no device.

/// One entry of a compute shader's layout.
#[derive(Clone, Copy)]
pub enum Binding {
    /// A uniform whose offset in its buffer is given with each dispatch.
    DynamicUniform,
    ReadOnlyBuffer,
    WritableBuffer,
    /// A two-dimensional texture of unsigned integers.
    ReadOnlyTexture,
    WriteOnlyTexture(wgpu::TextureFormat),
}

impl Binding {
    pub(super) fn layout_entry(self, number: u32) -> wgpu::BindGroupLayoutEntry {
        use wgpu::{BindingType, BufferBindingType};
        let buffer = |ty| BindingType::Buffer {
            ty,
            has_dynamic_offset: matches!(self, Self::DynamicUniform),
            min_binding_size: None,
        };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = match self {
            Self::DynamicUniform => buffer(BufferBindingType::Uniform),
            Self::ReadOnlyBuffer => buffer(BufferBindingType::Storage { read_only: true }),
            Self::WritableBuffer => buffer(BufferBindingType::Storage { read_only: false }),
            Self::ReadOnlyTexture => {
                BindingType::Texture { sample_type: wgpu::TextureSampleType::Uint, view_dimension, multisampled: false }
            }
            Self::WriteOnlyTexture(format) => {
                BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format, view_dimension }
            }
        };
        wgpu::BindGroupLayoutEntry { binding: number, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    }
}

/// One entry of a bind group.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(&'a wgpu::Buffer),
    /// The `bytes` bytes of a buffer that start at `offset`.
    Range {
        buffer: &'a wgpu::Buffer,
        offset: u64,
        bytes: u64,
    },
    Texture(&'a wgpu::TextureView),
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "Only pictures use it."))]
    Sampler(&'a wgpu::Sampler),
}

impl<'a> Resource<'a> {
    pub(super) fn binding(self) -> wgpu::BindingResource<'a> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Range { buffer, offset, bytes } => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset,
                size: wgpu::BufferSize::new(bytes),
            }),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
        }
    }
}

/// Joins a fragment shader to the vertex shader that draws one triangle over the whole target.
#[cfg(feature = "render")]
pub fn fullscreen_source(fragment: &str) -> String {
    [include_str!("../../shaders/shared/fullscreen.wgsl"), fragment].join("\n")
}

/// Begins a render pass that keeps the contents of `target`.
#[cfg(feature = "render")]
pub fn render_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}
