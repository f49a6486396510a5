//! The endless plane, on an engine with a dead border.
//!
//! No pattern grows faster than a cell a generation. So with a margin of `m` dead cells on every
//! side, the next `m` generations are those of an infinite grid. Then the margin is measured again,
//! and the grid is refitted if it has become thin or wasteful.

use super::{Universe, UniverseError};
use crate::engine::{EngineError, Grid, SKIP_SPAN};
use crate::gpu::GpuError;
use crate::life::{Edges, Point, Rect, grouped};

impl Universe {
    /// Gives the cells dead space all round, where there is room, so that a picture has no edge.
    pub fn leave_margin(&mut self) -> Result<(), UniverseError> {
        if self.edges != Edges::Open || self.safe_until > self.generation() {
            return Ok(());
        }
        match self.renew_margin() {
            Ok(_) | Err(UniverseError::NoRoom { .. }) => Ok(()),
            Err(other) => Err(other),
        }
    }

    /// Returns whether any cell lives.
    pub(super) fn renew_margin(&mut self) -> Result<bool, UniverseError> {
        let Some(room) = self.make_room()? else { return Ok(false) };
        // A pass of another length would wake every tile.
        let whole_passes = room - room % u64::from(SKIP_SPAN);
        self.safe_until = self.generation().saturating_add(if whole_passes > 0 { whole_passes } else { room });
        Ok(true)
    }

    /// Returns how many generations can be stepped safely, or nothing if no cell lives.
    pub(super) fn make_room(&mut self) -> Result<Option<u64>, UniverseError> {
        let Some(bounds) = self.grid_population()?.bounds else { return Ok(None) };
        let extent = self.extent();
        let sides = [
            bounds.left - extent.left,
            bounds.top - extent.top,
            extent.right - bounds.right,
            extent.bottom - bounds.bottom,
        ];
        let present = sides.into_iter().min().unwrap_or(0);
        let mut margin = self.comfortable_margin(bounds);
        let is_wasteful = extent.cells() > 1.5 * bounds.grown(margin).cells();
        if present >= margin / 2 && !is_wasteful {
            return Ok(Some(present.unsigned_abs()));
        }
        // When memory is short, a thinner margin still buys some generations.
        loop {
            let Err(cause) = self.refit(bounds.grown(margin))? else { return Ok(Some(margin.unsigned_abs())) };
            margin /= 2;
            if margin <= present && present > 0 {
                return Ok(Some(present.unsigned_abs()));
            }
            if margin == 0 {
                return Err(UniverseError::NoRoom { generation: self.generation(), cause });
            }
        }
    }

    /// A wider margin is more to step, and a narrower one has to be measured and renewed more often.
    fn comfortable_margin(&self, bounds: Rect) -> i64 {
        // A real GPU steps a small grid no faster than a larger one, but is slow to be asked.
        let is_real_gpu = self.backend.device().is_some_and(|gpu| !gpu.adapter.is_software());
        let least = if is_real_gpu { 512 } else { 64 };
        (bounds.cells().sqrt() as i64 / 32).clamp(least, 2048) / 64 * 64
    }

    /// Makes the engine hold exactly `wanted`. The inner error says why that does not fit.
    pub(super) fn refit(&mut self, wanted: Rect) -> Result<Result<(), String>, UniverseError> {
        let last = Point { x: wanted.right - 1, y: wanted.bottom - 1 };
        if !wanted.corner().is_within_limit() || !last.is_within_limit() {
            return Ok(Err(format!("coordinates are limited to ±{}", grouped(Point::LIMIT))));
        }
        let grid = match wanted.size() {
            Ok(size) => Grid { size, ..self.engine.grid().clone() },
            Err(error) => return Ok(Err(error.to_string())),
        };
        match self.reshape(grid, wanted.corner()) {
            Ok(()) => Ok(Ok(())),
            Err(
                cause @ (EngineError::TooLarge(_)
                | EngineError::OutOfMemory(_)
                | EngineError::Gpu(GpuError::OutOfMemory)),
            ) => Ok(Err(cause.to_string())),
            Err(other) => Err(other.into()),
        }
    }
}
