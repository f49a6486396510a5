//! The threads and the instruction set that CPU engines share.

use fearless_simd::{Level, dispatch};

use super::kernel;
use crate::life::Area;
use crate::support::threads::Threads;

/// Work other than stepping is cut into tasks of about this many cells, so that a small grid wakes no other thread.
pub(super) const CELLS_PER_TASK: u32 = 1 << 22;

pub struct Cpu {
    pub threads: Threads,
    pub(super) level: Level,
    /// The maximum number of rows in a tile. Tests lower it, to put seams in small grids.
    pub(super) max_tile_rows: u32,
}

impl Cpu {
    pub fn new(threads: Threads) -> Self {
        Self { threads, level: Level::new(), max_tile_rows: u32::MAX }
    }

    #[cfg(test)]
    pub fn limited(self, level: Level, max_tile_rows: u32) -> Self {
        Self { level, max_tile_rows, ..self }
    }

    /// Returns the number of bits in the widest vector that this processor has.
    pub fn vector_bits(&self) -> usize {
        dispatch!(self.level, simd => kernel::vector_bytes(simd)) * 8
    }

    /// Maps bands of `area` in parallel, and merges the results.
    pub(super) fn reduce<T: Default + Send>(
        &self,
        area: Area,
        map: impl Fn(Area) -> T + Sync,
        merge: fn(T, T) -> T,
    ) -> T {
        let bands: Vec<Area> = area.bands(CELLS_PER_TASK.div_ceil(area.width)).collect();
        self.threads.map(bands, map).into_iter().fold(T::default(), merge)
    }
}
