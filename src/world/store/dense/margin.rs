//! Runs the endless plane, or a tube or a strip, on a bounded grid.
//!
//! No pattern grows faster than its rule's range. So while there are `m` dead cells on every side, the next
//! `m / range` generations are those of an infinite grid. Then the bounding box is measured again, and the grid is
//! refitted if the margin has become thin or wasteful. A GPU measures the box a little early, and steps on while the
//! answer comes back.

use super::grid::PlacedGrid;
use crate::engine::SKIP_SPAN;
use crate::gpu::Pending;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Axis, Rect, Topology};
use crate::world::SimulationError;
use crate::world::store::Population;

/// The usual margin is the pattern's side divided by this. A wider margin is more to step, and a narrower one has to
/// be measured and renewed more often.
const SIDE_PER_MARGIN: i64 = 32;
const MAX_USUAL_MARGIN: i64 = 2048;
/// The usual margin is a whole number of words.
const MARGIN_STEP: i64 = 64;
/// A grid is shrunk when it has this many times the cells that the pattern and its usual margin need.
const MAX_WASTE: f64 = 1.5;

/// What is known of the dead space round the cells. By default nothing is known.
#[derive(Default)]
pub struct Margin {
    /// Nothing can have crossed the grid's border up to this generation.
    safe_until: u64,
    /// The generation at which to measure the bounding box early, if there is time for that.
    measure_at: Option<u64>,
    measurement: Option<EarlyMeasurement>,
}

struct EarlyMeasurement {
    generation: u64,
    population: Pending<Population>,
}

impl Margin {
    /// Makes it safe to step so many generations, or fails with `CannotGrow`.
    pub fn ensure(&mut self, grid: &mut PlacedGrid, generations: u64) -> Result<(), SimulationError> {
        let generation = grid.engine.generation();
        let needed = generation.saturating_add(generations);
        if self.safe_until >= needed {
            return Ok(());
        }
        let has_cells = self.renew(grid)?;
        if has_cells && self.safe_until < needed {
            return Err(SimulationError::cannot_grow(generation, "the memory is used up"));
        }
        Ok(())
    }

    /// Returns the generation to which the grid may be stepped now, or `None` if no cell lives.
    pub fn stepping_limit(&mut self, grid: &mut PlacedGrid) -> Result<Option<u64>, SimulationError> {
        let now = grid.engine.generation();
        if self.safe_until <= now {
            let has_cells = self.renew(grid)?;
            if !has_cells {
                return Ok(None);
            }
        }
        if self.measure_at.is_some_and(|generation| generation <= now) {
            self.measure_at = None;
            self.measurement = Some(EarlyMeasurement { generation: now, population: grid.request_population()? });
        }
        Ok(Some(self.measure_at.unwrap_or(self.safe_until)))
    }

    /// Measures the margin again, and refits the grid if need be. Returns whether any cell lives.
    fn renew(&mut self, grid: &mut PlacedGrid) -> Result<bool, SimulationError> {
        let now = grid.engine.generation();
        let lead = grid.backend.hardware().defaults().margin_lead;
        let range = u64::from(grid.rule().range());
        let mut generations = 0;
        if let Some(measurement) = self.measurement.take() {
            let Some(bounds) = measurement.population.wait()?.bounds else { return Ok(false) };
            let grown = bounds.grown(grid.rule().spread(now - measurement.generation) as i64);
            generations = match fit_around(grid, grown) {
                Ok(margin) => margin / range,
                Err(SimulationError::CannotGrow { .. }) => 0,
                Err(error) => return Err(error),
            };
        }
        // When memory is short, the exact box may fit where the early one, with its growth since, does not.
        if generations < SKIP_SPAN.into() {
            let Some(bounds) = grid.live_bounds()? else { return Ok(false) };
            generations = fit_around(grid, bounds)? / range;
        }
        // A pass of another length would wake every tile, so the limit is a whole number of passes where possible.
        let whole_passes = generations - generations % u64::from(SKIP_SPAN);
        let safe_until = now.saturating_add(if whole_passes > 0 { whole_passes } else { generations });
        let has_time_to_measure_early = lead > 0 && safe_until - now >= 2 * lead;
        let measure_at = has_time_to_measure_early.then(|| safe_until - lead);
        *self = Self { safe_until, measure_at, measurement: None };
        Ok(true)
    }
}

/// Refits the grid round `bounds` if need be. Returns the margin on the narrowest side, in cells.
fn fit_around(grid: &mut PlacedGrid, bounds: Rect) -> Result<u64, SimulationError> {
    let extent = grid.extent();
    let range = i64::from(grid.rule().range());
    let across = (bounds.left - extent.left).min(extent.right - bounds.right);
    let down = (bounds.top - extent.top).min(extent.bottom - bounds.bottom);
    let present = match grid.topology() {
        Topology::Band { endless: Axis::X, .. } => across,
        Topology::Band { endless: Axis::Y, .. } => down,
        _ => across.min(down),
    };
    let min_margin = grid.backend.hardware().defaults().min_margin;
    let usual = (bounds.cells().sqrt() as i64 / SIDE_PER_MARGIN).clamp(min_margin, MAX_USUAL_MARGIN);
    // Half of the margin must last while a summary steps ahead.
    let mut margin = (usual / MARGIN_STEP * MARGIN_STEP).max(2 * i64::from(ACTIVITY_SPAN) * range);
    let is_wasteful = extent.cells() > MAX_WASTE * grid.topology().grid_for(bounds.grown(margin)).cells();
    if present >= margin / 2 && !is_wasteful {
        return Ok(present.unsigned_abs());
    }
    // When memory is short, a thinner margin still allows some generations.
    loop {
        match grid.refit(bounds.grown(margin)) {
            Ok(()) => return Ok(margin.unsigned_abs()),
            Err(SimulationError::CannotGrow { .. }) if present >= (margin / 2).max(range) => {
                return Ok(present.unsigned_abs());
            }
            Err(SimulationError::CannotGrow { .. }) if margin / 2 >= range => margin /= 2,
            Err(error) => return Err(error),
        }
    }
}
