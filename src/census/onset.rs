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
    /// Each patch, with the part of it that stays exact when it is stepped to the end of the interval.
    patches: Vec<(Patch, Rect)>,
}

impl KeptInterval {
    /// Requests the patches for the interval from now to `end`. Returns `None` if they take more than `most_bytes`.
    pub fn request<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        active: &[Rect],
        end: u64,
        most_bytes: u64,
    ) -> Result<Option<Deferred<Self, R::Error>>, R::Error> {
        // One span is added because activity compares a cell with a later generation, and one because the inactive
        // cells are stepped past the end.
        let cone = (end - context.generation) as u32 + 2 * ACTIVITY_SPAN;
        let mut parts: Vec<(Rect, Rect)> =
            active.iter().map(|&area| (context.with_margin(area, 2 * cone), context.with_margin(area, cone))).collect();
        let bytes = |rect: Rect| rect.width().div_ceil(8) * rect.height();
        let mut needed: u64 = parts.iter().map(|&(rect, _)| bytes(rect)).sum();
        if !context.topology.is_plane() && needed >= bytes(context.extent) {
            parts = vec![(context.extent, context.extent)];
            needed = bytes(context.extent);
        }
        if needed > most_bytes {
            return Ok(None);
        }
        let requests = parts.into_iter().map(|(rect, exact)| Ok((context.request(reader, rect)?, exact)));
        let requests = requests.collect::<Result<Vec<_>, _>>()?;
        let generations = context.generation..end;
        Ok(Some(Box::new(|| {
            let patches = requests.into_iter().map(|(patch, exact)| Ok((patch()?, exact)));
            Ok(Self { generations, patches: patches.collect::<Result<_, _>>()? })
        })))
    }

    pub fn bytes(&self) -> u64 {
        self.patches.iter().map(|(patch, _)| size_of_val(patch.cells.words()) as u64).sum()
    }

    /// The interval's last generation at which the world had not settled, given that it has by the end. Returns `None`
    /// if it had already settled at the start.
    pub fn last_unsettled(
        &self,
        context: &CensusContext,
        active_objects: &[PeriodicObject],
        threads: &Threads,
    ) -> Option<u64> {
        let last_in_each = threads.map(self.patches.iter().collect(), |(patch, exact)| {
            self.last_in_patch(context, patch, *exact, active_objects)
        });
        last_in_each.into_iter().flatten().max()
    }

    fn last_in_patch(
        &self,
        context: &CensusContext,
        first: &Patch,
        exact: Rect,
        active_objects: &[PeriodicObject],
    ) -> Option<u64> {
        let Range { start, end } = self.generations;
        let active_objects: Vec<&PeriodicObject> = active_objects
            .iter()
            .filter(|object| context.topology.overlap(first.rect, object.bounds_between(start, end)))
            .collect();
        let mut inactive = (start..end).fold(first.clone(), |patch, _| patch.next());
        for object in &active_objects {
            inactive.paint(object, end, 0);
        }
        let inactive = inactive.phases(ACTIVITY_SPAN);
        let area = first.area(exact)?;
        let span = u64::from(ACTIVITY_SPAN);
        let mut actual = first.clone();
        let mut last = None;
        for generation in start..end {
            let mut expected = inactive[((span - (end - generation) % span) % span) as usize].clone();
            for object in &active_objects {
                expected.paint(object, generation, 1);
            }
            if differ_within(area, &expected.cells, &actual.cells) {
                last = Some(generation);
            }
            actual = actual.next();
        }
        last
    }
}

fn differ_within(area: Area, a: &BitGrid, b: &BitGrid) -> bool {
    area.rows().map(|y| (a.row(y, 0), b.row(y, 0))).filter(|(a, b)| a != b).any(|(a, b)| {
        let changes = |x: u32| (BitGrid::bits_at(a, x) ^ BitGrid::bits_at(b, x)) & BitGrid::low_bits(area.right() - x);
        (area.x..area.right()).step_by(64).any(|x| changes(x) != 0)
    })
}
