//! A grid's textures, copies between them, and the bands of rows that passes work on.

use std::ops::Range;

use super::layout::{Slab, SlabLayout};
use super::texel::{TEXEL_CELLS, TEXEL_FORMAT};
use crate::engine::Grid;
use crate::gpu::{CommandQueue, Gpu, GpuError};
use crate::life::Area;

/// A grid's cells, as they will be once all that is queued has run.
pub struct GridTextures {
    pub grid: Grid,
    pub layout: SlabLayout,
    pub cells: SlabTextures,
    pub generation: u64,
}

/// One texture for each slab.
pub struct SlabTextures(pub Vec<wgpu::TextureView>);

impl SlabTextures {
    pub fn new(gpu: &Gpu, layout: &SlabLayout) -> Result<Self, GpuError> {
        let textures = layout.slabs.iter().map(|slab| cell_texture(gpu, layout.texture_size(slab)));
        Ok(Self(textures.collect::<Result<_, _>>()?))
    }

    /// Copies each slab's outermost rows into its neighbours' ghosts.
    pub fn refresh_ghosts(&self, layout: &SlabLayout, queue: &CommandQueue) {
        let halo = layout.config.halo;
        for (upper, slab) in layout.slabs.iter().enumerate().filter(|(_, slab)| slab.ghosts_below > 0) {
            let lower = (upper + 1) % layout.slabs.len();
            let seam = slab.texture_row(slab.rows.end);
            for plane in 0..layout.planes {
                let at = |index: usize, row: u32| TexelOrigin {
                    texture: &self.0[index],
                    corner: [0, row + plane * layout.slabs[index].plane_rows()],
                };
                copy(queue, at(upper, seam - halo), at(lower, 0), [layout.texels(), halo]);
                copy(queue, at(lower, halo), at(upper, seam), [layout.texels(), halo]);
            }
        }
    }
}

pub fn cell_texture(gpu: &Gpu, size: [u32; 2]) -> Result<wgpu::TextureView, GpuError> {
    use wgpu::TextureUsages as Usage;
    gpu.texture(
        "cells",
        size,
        TEXEL_FORMAT,
        Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
    )
}

/// A texture, and the top-left texel of a rectangle in it.
#[derive(Clone, Copy)]
pub struct TexelOrigin<'a> {
    pub texture: &'a wgpu::TextureView,
    pub corner: [u32; 2],
}

impl<'a> TexelOrigin<'a> {
    fn copy_info(self) -> wgpu::TexelCopyTextureInfo<'a> {
        let [x, y] = self.corner;
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..self.texture.texture().as_image_copy() }
    }
}

/// Records a copy of a rectangle of `width` by `height` texels.
pub fn copy(queue: &CommandQueue, from: TexelOrigin<'_>, to: TexelOrigin<'_>, [width, height]: [u32; 2]) {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    queue.encode(|encoder| encoder.copy_texture_to_texture(from.copy_info(), to.copy_info(), size));
}

/// Some rows of an area, all within one slab.
#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub area: Area,
    /// The index of `slab` in the layout, and so of its texture.
    pub slab_index: usize,
    pub slab: &'a Slab,
}

/// Mirrors `Band` in shaders/shared/band.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BandUniform {
    left: u32,
    top: u32,
    right: u32,
    bottom: u32,
    texture_top: u32,
    plane_rows: u32,
    planes: u32,
    grid_width: u32,
}

impl Band<'_> {
    pub fn uniform(self, layout: &SlabLayout) -> BandUniform {
        BandUniform {
            left: self.area.x,
            top: self.area.y,
            right: self.area.right(),
            bottom: self.area.bottom(),
            texture_top: self.texture_top(),
            plane_rows: self.slab.plane_rows(),
            planes: layout.planes,
            grid_width: layout.width,
        }
    }

    /// Returns the texture's row that holds plane 0 of the band's first row.
    pub fn texture_top(self) -> u32 {
        self.slab.texture_row(self.area.y)
    }

    /// Returns the place in the slab's texture of the band's top-left texel on this plane.
    pub fn texture_corner(self, plane: u32) -> [u32; 2] {
        [self.columns().start, self.texture_top() + plane * self.slab.plane_rows()]
    }

    /// Returns the columns of texels that the band touches.
    pub fn columns(self) -> Range<u32> {
        self.area.x / TEXEL_CELLS..self.area.right().div_ceil(TEXEL_CELLS)
    }

    /// Returns the numbers of columns and rows of texels that the band touches.
    pub fn texels(self) -> [u32; 2] {
        [self.columns().len() as u32, self.area.height]
    }
}

#[cfg(test)]
mod tests {
    use super::super::source::BandPass;
    use super::*;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn the_uniform_is_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            &BandPass::Read.source(),
            "Band",
            BandUniform { left, top, right, bottom, texture_top, plane_rows, planes, grid_width }
        );
    }
}
