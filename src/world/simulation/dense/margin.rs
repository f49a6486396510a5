//! The endless plane, or a tube or a strip, on a bounded grid.
//!
//! No pattern grows faster than its rule's reach. So while there are `m` dead cells on every side, the next
//! `m / reach` generations are those of an infinite grid. Then the bounding box is measured again, and the grid
//! is refitted if the margin has become thin or wasteful. A GPU measures it a little early, and steps on
//! while the answer comes back.

use super::grid::PlacedGrid;
use crate::engine::SKIP_SPAN;
use crate::gpu::Pending;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Axis, Rect, Topology};
use crate::world::simulation::{Population, SimulationError};

/// What is known of the dead space round the cells. By default nothing is.
#[derive(Default)]
pub struct Margin {
    /// Nothing can have crossed the grid's border up to this generation.
    safe_until: u64,
    /// The generation at which to measure the bounding box early, if there is time for that.
    measure_at: Option<u64>,
    /// That measurement, and its generation.
    measured: Option<(u64, Pending<Population>)>,
}

impl Margin {
    /// Makes it safe to step so many generations, or fails with `NoRoom`.
    pub fn ensure(&mut self, grid: &mut PlacedGrid, generations: u64) -> Result<(), SimulationError> {
        let generation = grid.engine.generation();
        let needed = generation.saturating_add(generations);
        if self.safe_until >= needed {
            return Ok(());
        }
        let has_cells = self.renew(grid)?;
        if has_cells && self.safe_until < needed {
            return Err(SimulationError::NoRoom { generation, cause: "the memory is used up".into() });
        }
        Ok(())
    }

    /// The generation to which the grid may be stepped now, or `None` if no cell lives.
    pub fn stepping_limit(&mut self, grid: &mut PlacedGrid) -> Result<Option<u64>, SimulationError> {
        let now = grid.engine.generation();
        if self.safe_until <= now && !self.renew(grid)? {
            return Ok(None);
        }
        if self.measure_at.take_if(|generation| *generation <= now).is_some() {
            self.measured = Some((now, grid.request_population()?));
        }
        Ok(Some(self.measure_at.unwrap_or(self.safe_until)))
    }

    /// Returns whether any cell lives.
    fn renew(&mut self, grid: &mut PlacedGrid) -> Result<bool, SimulationError> {
        let now = grid.engine.generation();
        let lead = grid.backend.hardware().defaults().margin_lead;
        let reach = u64::from(grid.rule().reach());
        let mut generations = 0;
        if let Some((measured_at, population)) = self.measured.take() {
            let Some(bounds) = population.wait()?.bounds else { return Ok(false) };
            let grown = bounds.grown(grid.rule().spread(now - measured_at) as i64);
            generations = match fit_around(grid, grown) {
                Err(SimulationError::NoRoom { .. }) => 0,
                margin => margin? / reach,
            };
        }
        // When memory is short, the exact box may still fit.
        if generations < SKIP_SPAN.into() {
            let Some(bounds) = grid.live_bounds()? else { return Ok(false) };
            generations = fit_around(grid, bounds)? / reach;
        }
        // A pass of another length would wake every tile.
        let whole_passes = generations - generations % u64::from(SKIP_SPAN);
        let safe_until = now.saturating_add(if whole_passes > 0 { whole_passes } else { generations });
        let measure_at = (lead > 0 && safe_until - now >= 2 * lead).then(|| safe_until - lead);
        *self = Self { safe_until, measure_at, measured: None };
        Ok(true)
    }
}

/// Refits the grid round `bounds` if need be. Returns the margin on the narrowest side, in cells.
fn fit_around(grid: &mut PlacedGrid, bounds: Rect) -> Result<u64, SimulationError> {
    let extent = grid.extent();
    let reach = i64::from(grid.rule().reach());
    let across = (bounds.left - extent.left).min(extent.right - bounds.right);
    let down = (bounds.top - extent.top).min(extent.bottom - bounds.bottom);
    let present = match grid.topology() {
        Topology::Band { endless: Axis::X, .. } => across,
        Topology::Band { endless: Axis::Y, .. } => down,
        _ => across.min(down),
    };
    // A wider margin is more to step, and a narrower one has to be measured and renewed more often.
    let usual =
        (bounds.cells().sqrt() as i64 / 32).clamp(grid.backend.hardware().defaults().min_margin, 2048) / 64 * 64;
    // Half of it must last while a summary steps ahead.
    let mut margin = usual.max(2 * i64::from(ACTIVITY_SPAN) * reach);
    let is_wasteful = extent.cells() > 1.5 * grid.topology().grid_for(bounds.grown(margin)).cells();
    if present >= margin / 2 && !is_wasteful {
        return Ok(present.unsigned_abs());
    }
    // When memory is short, a thinner margin still allows some generations.
    loop {
        match grid.refit(bounds.grown(margin)) {
            Err(SimulationError::NoRoom { .. }) if present >= (margin / 2).max(reach) => {
                return Ok(present.unsigned_abs());
            }
            Err(SimulationError::NoRoom { .. }) if margin / 2 >= reach => margin /= 2,
            refitted => return refitted.map(|()| margin.unsigned_abs()),
        }
    }
}
