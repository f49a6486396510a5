//! Finds the exact generation at which a world settled, from small parts of it that were saved during the run.
//!
//! A settled world is inactive cells, which repeat every six generations, plus active objects. Both are periodic, so
//! they can be extrapolated backwards without stepping. The world settled just after the last generation that differs
//! from that extrapolation. It can differ only within the light cone of what was active earlier, so only patches round
//! the active areas are kept, and stepped again on the host.

use std::ops::Range;

use super::{CellReader, CensusContext, Deferred, Patch, PeriodicObject};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, BitGrid, Rect};
use crate::support::threads::Threads;

/// The patches, saved at the start of an interval of generations, from which all its activity can be replayed.
pub struct KeptInterval {
    pub generations: Range<u64>,
    patches: Vec<KeptPatch>,
}

struct KeptPatch {
    /// The cells at the start of the interval.
    patch: Patch,
    /// The part of the patch that stays correct when it is stepped to the end of the interval.
    exact: Rect,
}

impl KeptPatch {
    /// Returns the areas of the patch that stay correct, and that lie in `focus` or on a torus in a copy of it.
    fn areas_within(&self, context: &CensusContext, focus: Option<Rect>) -> Vec<Area> {
        let Some(focus) = focus else { return self.patch.area(self.exact).into_iter().collect() };
        let offsets = context.topology.overlapping_copy_offsets(focus, self.exact);
        offsets.filter_map(|offset| self.patch.area(focus.moved(offset).intersection(self.exact)?)).collect()
    }
}

impl KeptInterval {
    /// Requests the patches for the interval from now to `end`. Returns `None` if they take more than `max_bytes`.
    pub fn request<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        active: &[Rect],
        end: u64,
        max_bytes: u64,
    ) -> Result<Option<Deferred<Self, R::Error>>, R::Error> {
        // Activity can spread this many cells. One span is added because activity compares a cell with a later
        // generation, and one because the inactive cells are stepped past the end.
        let cone = (end - context.generation) as u32 + 2 * ACTIVITY_SPAN;
        // The cells within that distance must stay correct, and errors spread in from a patch's edge just as fast.
        let stored_rect = |area: Rect| context.with_margin(area, 2 * cone);
        let bytes = |rect: Rect| rect.width().div_ceil(8) * rect.height();
        let bytes_of_areas: u64 = active.iter().map(|&area| bytes(stored_rect(area))).sum();
        let keeps_whole_grid = !context.topology.is_plane() && bytes_of_areas >= bytes(context.extent);
        let needed_bytes = if keeps_whole_grid { bytes(context.extent) } else { bytes_of_areas };
        if needed_bytes > max_bytes {
            return Ok(None);
        }

        let mut requests = Vec::new();
        if keeps_whole_grid {
            requests.push((context.request(reader, context.extent)?, context.extent));
        } else {
            for &area in active {
                let exact = context.with_margin(area, cone);
                requests.push((context.request(reader, stored_rect(area))?, exact));
            }
        }
        let generations = context.generation..end;
        Ok(Some(Box::new(|| {
            let mut patches = Vec::new();
            for (wait_for_patch, exact) in requests {
                patches.push(KeptPatch { patch: wait_for_patch()?, exact });
            }
            Ok(Self { generations, patches })
        })))
    }

    /// Returns the memory that the patches' cells take.
    pub fn bytes(&self) -> u64 {
        self.patches.iter().map(|kept| size_of_val(kept.patch.cells.words()) as u64).sum()
    }

    /// Returns the interval's last generation at which the cells in `focus` had not settled, or `None` if they had
    /// already settled at the start. They must have settled by the end of the interval. Without a focus, this is about
    /// the whole world.
    pub fn last_unsettled(
        &self,
        context: &CensusContext,
        active_objects: &[PeriodicObject],
        focus: Option<Rect>,
        threads: &Threads,
    ) -> Option<u64> {
        let kept_patches = self.patches.iter().collect();
        let last_in_each =
            threads.map(kept_patches, |kept| self.last_unsettled_in_patch(context, kept, active_objects, focus));
        last_in_each.into_iter().flatten().max()
    }

    /// Replays one patch, and returns the last generation at which it differs from the settled world run backwards.
    fn last_unsettled_in_patch(
        &self,
        context: &CensusContext,
        kept: &KeptPatch,
        active_objects: &[PeriodicObject],
        focus: Option<Rect>,
    ) -> Option<u64> {
        let first = &kept.patch;
        let compared = kept.areas_within(context, focus);
        if compared.is_empty() {
            return None;
        }
        let Range { start, end } = self.generations;
        let active_objects: Vec<&PeriodicObject> = active_objects
            .iter()
            .filter(|object| context.topology.overlap(first.rect, object.bounds_between(start, end)))
            .collect();

        // The inactive cells are those that are left at the end of the interval once the active objects are erased.
        let mut inactive = first.clone();
        for _ in start..end {
            inactive = inactive.next();
        }
        for object in &active_objects {
            inactive.paint(object, end, 0);
        }
        let inactive_phases = inactive.phases(ACTIVITY_SPAN);

        let span = u64::from(ACTIVITY_SPAN);
        let mut actual = first.clone();
        let mut last = None;
        for generation in start..end {
            // Phase 0 is at `end`, so the phase is `generation - end`, modulo the span.
            let phase = (span - (end - generation) % span) % span;
            let mut expected = inactive_phases[phase as usize].clone();
            for object in &active_objects {
                expected.paint(object, generation, 1);
            }
            if compared.iter().any(|&area| differ_within(area, &expected.cells, &actual.cells)) {
                last = Some(generation);
            }
            actual = actual.next();
        }
        last
    }
}

fn differ_within(area: Area, a: &BitGrid, b: &BitGrid) -> bool {
    for y in area.rows() {
        let row_a = a.row(y, 0);
        let row_b = b.row(y, 0);
        if row_a == row_b {
            continue;
        }
        for x in (area.x..area.right()).step_by(64) {
            let changes = BitGrid::bits_at(row_a, x) ^ BitGrid::bits_at(row_b, x);
            if changes & BitGrid::low_bits(area.right() - x) != 0 {
                return true;
            }
        }
    }
    false
}
