//! Counts one rectangle of a settled world, so that the counts of rectangles that make up the world add up to its
//! census. A cluster belongs to the rectangle that holds its first cell in reading order, over all its phases.

use std::collections::BTreeSet;

use super::cell_set::reading_order;
use super::count::{ObjectCounter, Separation};
use super::walk::{count_patches, patches_touching};
use super::{CellReader, Census, CensusContext, PeriodicObject};
use crate::life::Rect;

pub struct PartCensus {
    /// The objects, among which there may be unseparated clusters (see `unseparated`).
    pub census: Census,
    /// The periods of those objects.
    pub periods: BTreeSet<u64>,
    /// How many cells the inactive clusters that touch the rectangle stick out of it. Small clusters are left out.
    pub overhang: u64,
    /// Whether a cluster that is too large to be an object crosses the rectangle's border. It is then counted wrongly.
    pub is_crossed_by_oversized: bool,
}

impl PartCensus {
    /// Counts the objects that belong to `part`. `active_objects` must hold all those that touch it, and no ship.
    ///
    /// The result depends only on the cells of the part, and on those within two cells of a cluster that touches it.
    pub fn take<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        part: Rect,
        active_objects: &[PeriodicObject],
    ) -> Result<Self, R::Error> {
        let whole_patches = patches_touching(context.extent, [part].into_iter());
        let patches: Vec<Rect> = whole_patches.iter().filter_map(|patch| patch.intersection(part)).collect();
        let (mut counters, merger) = count_patches(context, reader, &patches, active_objects, Separation::PutOff)?;
        for object in active_objects {
            let first_cells = object.phases().iter().map(|phase| phase.cells()[0]);
            let first_cell = first_cells.min_by_key(|&cell| reading_order(cell)).expect("an object has a phase");
            if part.contains(Rect::of_cell(context.topology.wrap(first_cell))) {
                counters[0].count_active(context, object);
            }
        }

        let overhang_of = |bounds: Option<Rect>| bounds.map_or(0, |bounds| overhang(context, part, bounds));
        let overhang = counters.iter().map(|counter| overhang_of(counter.large_cluster_bounds)).max().unwrap_or(0);
        let is_crossed_by_oversized = counters.iter().any(|counter| overhang_of(counter.oversized_bounds) > 0);
        let mut periods: BTreeSet<u64> = counters.iter().flat_map(|counter| &counter.periods).copied().collect();
        let oversized_kinds = merger.into_kinds(&mut periods);
        let kinds = counters.into_iter().flat_map(ObjectCounter::into_kinds).chain(oversized_kinds);
        Ok(Self { census: Census::of_kinds(kinds), periods, overhang, is_crossed_by_oversized })
    }
}

/// Returns how many cells `bounds` stick out of `part`. Along an axis on which the part spans the whole world, nothing
/// can stick out.
pub fn overhang(context: &CensusContext, part: Rect, bounds: Rect) -> u64 {
    let mut cells = 0;
    if part.width() < context.extent.width() {
        cells = cells.max(part.left - bounds.left).max(bounds.right - part.right);
    }
    if part.height() < context.extent.height() {
        cells = cells.max(part.top - bounds.top).max(bounds.bottom - part.bottom);
    }
    cells.unsigned_abs()
}
