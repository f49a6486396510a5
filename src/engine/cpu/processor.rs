//! The threads and the instruction set that CPU engines share.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::kernel;
use crate::engine::EngineError;
use crate::life::Area;

pub struct Cpu {
    pub(super) pool: rayon::ThreadPool,
    pub(super) level: Level,
    /// The most rows in a tile. Tests lower it, to put seams in small grids.
    pub(super) max_tile_rows: u32,
}

impl Cpu {
    /// With `None`, it uses one thread for each core.
    pub fn new(threads: Option<usize>) -> Result<Self, EngineError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        let pool = pool.map_err(|error| EngineError::Threads(error.to_string()))?;
        Ok(Self { pool, level: Level::new(), max_tile_rows: u32::MAX })
    }

    #[cfg(test)]
    pub fn limited(self, level: Level, max_tile_rows: u32) -> Self {
        Self { level, max_tile_rows, ..self }
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The bits in the widest vector that this processor has.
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
        const CELLS_PER_TASK: u32 = 1 << 22;
        let bands: Vec<Area> = area.bands(CELLS_PER_TASK.div_ceil(area.width)).collect();
        match bands[..] {
            [only] => map(only),
            _ => self.pool.install(|| bands.into_par_iter().map(&map).reduce(T::default, merge)),
        }
    }
}
