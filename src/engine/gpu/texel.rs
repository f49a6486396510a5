//! The unit in which the GPU stores cells. shaders/shared/texel.wgsl gives the order of its bits.

pub const TEXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
pub const TEXEL_CELLS: u32 = 128;
pub const TEXEL_BYTES: u64 = 16;
