//! Prefetches a sparse tile's rows. They are too short and too far apart for the processor's own prefetcher.

use fearless_simd::Level;

use super::tile::{SPARSE_STRIDE, TileShape};
use crate::life::{Area, BitGrid};

/// Prefetches the rows of `tile` and its halo, except any halo that wraps round an edge of the grid. This has an effect
/// only on x86-64.
pub fn tile(level: Level, cells: &BitGrid, shape: TileShape, tile: Area) {
    let plane_bytes = 8 * cells.stride();
    let planes = cells.planes() as usize;
    let rows = tile.y.saturating_sub(shape.depth) as usize * planes..(tile.bottom() + shape.depth) as usize * planes;
    let left = tile.x.saturating_sub(shape.side_halo()) as usize / 8;
    let bytes: &[u8] = bytemuck::cast_slice(cells.words());
    for row in rows.filter_map(|row| bytes.get(row * plane_bytes + left..)?.first_chunk::<SPARSE_STRIDE>()) {
        prefetch_line(level, &row[0]);
        prefetch_line(level, &row[SPARSE_STRIDE - 1]);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(level: Level, byte: &u8) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn instruction(_token: Sse2, byte: &u8) {
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(byte).cast());
        }
    );
    if let Some(sse2) = level.as_sse2() {
        instruction(sse2, byte);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: Level, _: &u8) {}
