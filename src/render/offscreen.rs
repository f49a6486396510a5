//! Draws frames to a texture instead of a window, and reads them back.

use std::sync::Arc;

use crate::gpu::{Gpu, GpuError};
use crate::life::Size;

const BYTES_PER_PIXEL: u32 = 4;

/// A frame is read back in bands of rows that have at most this many pixels, which limits the size of each buffer.
const MAX_BAND_PIXELS: u32 = 4 << 20;

/// A frame in host memory: red, green, blue and alpha, row by row.
pub struct Image {
    pub size: Size,
    pub pixels: Vec<[u8; 4]>,
}

/// A target to draw on and read back.
pub struct Offscreen {
    gpu: Arc<Gpu>,
    pub target: wgpu::TextureView,
}

impl Offscreen {
    /// Creates a target. Its size must be within the adapter's limit for textures.
    pub fn new(gpu: &Arc<Gpu>, size: Size, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        Ok(Self { gpu: gpu.clone(), target: gpu.texture("frame", [size.width(), size.height()], format, usage)? })
    }

    /// Copies the target to host memory, and waits until that is done.
    pub fn read(&self) -> Result<Image, GpuError> {
        let texture = self.target.texture();
        let size = Size::of(texture.width(), texture.height());
        // wgpu needs aligned rows in the buffer, so each row is padded to `stride` pixels.
        let stride = size.width().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / BYTES_PER_PIXEL);
        let mut pixels = Vec::with_capacity(size.cells() as usize);
        for band in size.area().bands(MAX_BAND_PIXELS / stride) {
            let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
            let buffer =
                self.gpu.buffer("frame", u64::from(BYTES_PER_PIXEL) * u64::from(stride * band.height), usage)?;
            let mut encoder = self.gpu.encoder("frame");
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(BYTES_PER_PIXEL * stride),
                rows_per_image: None,
            };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y: band.y, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width: band.width, height: band.height, depth_or_array_layers: 1 },
            );
            self.gpu.submit(encoder)?;
            let rows: Vec<[u8; 4]> = self.gpu.read(&buffer)?;
            for row in rows.chunks_exact(stride as usize) {
                pixels.extend_from_slice(&row[..band.width as usize]);
            }
        }
        Ok(Image { size, pixels })
    }
}
