//! The endless plane, on an engine with a dead border.
//!
//! No pattern grows faster than a cell a generation. So with a margin of `m` dead cells on every
//! side, the next `m` generations are those of an infinite grid. Then the margin is measured again,
//! and the grid is refitted if it has become thin or wasteful. A GPU measures it a little early, and
//! steps on while the answer comes back.

use super::{Population, Universe, UniverseError};
use crate::engine::{EngineError, Grid, SKIP_SPAN};
use crate::gpu::{GpuError, Pending};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Edges, Point, Rect, grouped};

/// What is known of the dead space round the cells.
pub(super) struct Margin {
    /// Nothing can have crossed the grid's border up to this generation.
    safe_until: u64,
    /// The generation at which to measure it early, if there is time for that.
    measure_at: Option<u64>,
    /// That measurement, and its generation.
    measured: Option<(u64, Pending<Population>)>,
}

impl Margin {
    pub(super) const UNKNOWN: Self = Self { safe_until: 0, measure_at: None, measured: None };
}

impl Universe {
    /// Gives the cells dead space all round, where there is room, so that a picture has no edge.
    pub fn leave_margin(&mut self) -> Result<(), UniverseError> {
        if self.edges != Edges::Open || self.margin.safe_until > self.generation() {
            return Ok(());
        }
        match self.renew_margin() {
            Ok(_) | Err(UniverseError::NoRoom { .. }) => Ok(()),
            Err(other) => Err(other),
        }
    }

    /// On the open plane, the grid's border must not show in a summary.
    pub(super) fn make_room_to_look_ahead(&mut self) -> Result<(), UniverseError> {
        let needed = self.generation().saturating_add(ACTIVITY_SPAN.into());
        if self.edges != Edges::Open || self.margin.safe_until >= needed {
            return Ok(());
        }
        let has_cells = self.renew_margin()?;
        if has_cells && self.margin.safe_until < needed {
            return Err(UniverseError::NoRoom { generation: self.generation(), cause: "the memory is used up".into() });
        }
        Ok(())
    }

    /// The generation to which the open plane may be stepped now, or `None` if no cell lives.
    pub(super) fn stepping_limit(&mut self) -> Result<Option<u64>, UniverseError> {
        let now = self.generation();
        if self.margin.safe_until <= now && !self.renew_margin()? {
            return Ok(None);
        }
        if self.margin.measure_at.take_if(|generation| *generation <= now).is_some() {
            self.margin.measured = Some((now, self.request_grid_population()?));
        }
        Ok(Some(self.margin.measure_at.unwrap_or(self.margin.safe_until)))
    }

    /// Returns whether any cell lives.
    fn renew_margin(&mut self) -> Result<bool, UniverseError> {
        let (now, lead) = (self.generation(), self.backend.defaults().margin_lead);
        let mut room = 0;
        if let Some((generation, population)) = self.margin.measured.take() {
            let Some(bounds) = population.wait()?.bounds else { return Ok(false) };
            room = match self.make_room_round(bounds.grown((now - generation) as i64)) {
                Err(UniverseError::NoRoom { .. }) => 0,
                other => other?,
            };
        }
        // When memory is short, the exact box may still fit.
        if room < SKIP_SPAN.into() {
            let Some(bounds) = self.grid_population()?.bounds else { return Ok(false) };
            room = self.make_room_round(bounds)?;
        }
        // A pass of another length would wake every tile.
        let whole_passes = room - room % u64::from(SKIP_SPAN);
        let safe_until = now.saturating_add(if whole_passes > 0 { whole_passes } else { room });
        let measure_at = (lead > 0 && safe_until - now >= 2 * lead).then(|| safe_until - lead);
        self.margin = Margin { safe_until, measure_at, measured: None };
        Ok(true)
    }

    /// `bounds` holds every cell. Returns how many generations can be stepped safely.
    fn make_room_round(&mut self, bounds: Rect) -> Result<u64, UniverseError> {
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
            return Ok(present.unsigned_abs());
        }
        // When memory is short, a thinner margin still buys some generations.
        loop {
            let Err(cause) = self.refit(bounds.grown(margin))? else { return Ok(margin.unsigned_abs()) };
            margin /= 2;
            if margin <= present && present > 0 {
                return Ok(present.unsigned_abs());
            }
            if margin == 0 {
                return Err(UniverseError::NoRoom { generation: self.generation(), cause });
            }
        }
    }

    /// A wider margin is more to step, and a narrower one has to be measured and renewed more often.
    fn comfortable_margin(&self, bounds: Rect) -> i64 {
        (bounds.cells().sqrt() as i64 / 32).clamp(self.backend.defaults().least_margin, 2048) / 64 * 64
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
