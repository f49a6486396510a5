//! The uniform that tells the general path's shaders which rows to step, and where the grid's cells are.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::engine::gpu::layout::Slab;
use crate::engine::gpu::storage::GridTextures;
use crate::life::Seams;

/// The number of slabs that one dispatch of the padding pass can read.
pub const SOURCE_SLABS: usize = 4;

/// The values of `PartUniform::surface`. shaders/general/pad.wgsl mirrors the first and the last.
const DEAD_BORDER: u32 = 0;
const OPPOSITE_SIDES_JOINED: u32 = 1;
const SPHERE: u32 = 2;

/// Mirrors `Slab` in shaders/general/part.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SlabUniform {
    top: u32,
    bottom: u32,
    texture_top: u32,
    plane_rows: u32,
}

impl SlabUniform {
    fn new(slab: &Slab) -> Self {
        Self {
            top: slab.rows.start,
            bottom: slab.rows.end,
            texture_top: slab.ghosts_above,
            plane_rows: slab.plane_rows(),
        }
    }
}

/// Mirrors `Part` in shaders/general/part.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PartUniform {
    size: [u32; 2],
    shifts: [i32; 2],
    twists: [u32; 2],
    surface: u32,
    is_odd_generation: u32,
    top: u32,
    rows: u32,
    texels: u32,
    padded_texels: u32,
    slab: SlabUniform,
    sources: [SlabUniform; SOURCE_SLABS],
    pub adds_to_padded: u32,
    /// Fills the gap that WGSL leaves before `padding`, which it aligns to 8 bytes.
    alignment: u32,
    padding: [u32; 2],
}

impl PartUniform {
    /// Returns the uniform for stepping `rows` of the slab with the index `slab`. It has no source slabs yet.
    pub fn new(textures: &GridTextures, generation: u64, slab: usize, rows: Range<u32>, padded_texels: u32) -> Self {
        let GridTextures { grid, layout, .. } = textures;
        let (surface, twists, shifts) = match grid.edges.seams() {
            None => (DEAD_BORDER, [false; 2], [0; 2]),
            Some(Seams::Opposite { twists, shifts }) => (OPPOSITE_SIDES_JOINED, twists, shifts),
            Some(Seams::Sphere) => (SPHERE, [false; 2], [0; 2]),
        };
        Self {
            size: [grid.size.width(), grid.size.height()],
            shifts,
            twists: twists.map(u32::from),
            surface,
            is_odd_generation: (generation % 2) as u32,
            top: rows.start,
            rows: rows.len() as u32,
            texels: layout.texels(),
            padded_texels,
            slab: SlabUniform::new(&layout.slabs[slab]),
            ..Zeroable::zeroed()
        }
    }

    /// Sets the slabs that the padding pass reads. `slabs` holds their indices, at most `SOURCE_SLABS` of them.
    pub fn set_sources(&mut self, textures: &GridTextures, slabs: &[usize]) {
        self.sources = Zeroable::zeroed();
        for (source, &slab) in self.sources.iter_mut().zip(slabs) {
            *source = SlabUniform::new(&textures.layout.slabs[slab]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::general::source::GeneralSource;
    use crate::life::Rule;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn the_uniform_is_laid_out_as_in_the_shaders() {
        let source = GeneralSource::new(&Rule::life()).pad;
        assert_wgsl_layout!(&source, "Slab", SlabUniform { top, bottom, texture_top, plane_rows });
        assert_wgsl_layout!(
            &source,
            "Part",
            PartUniform {
                size,
                shifts,
                twists,
                surface,
                is_odd_generation,
                top,
                rows,
                texels,
                padded_texels,
                slab,
                sources,
                adds_to_padded,
                padding,
            }
        );
    }
}
