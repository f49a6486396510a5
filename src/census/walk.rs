//! Reads a world one patch at a time, and counts the inactive clusters of each on all threads.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::count::{ObjectCounter, Separation};
use super::oversized::PartMerger;
use super::sizes::PATCH_SIDE;
use super::{CellReader, CensusContext, ObjectIndex, PeriodicObject};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// Counts the clusters whose first cells lie in `patches`, without the cells of `active_objects`. Returns the counter
/// of each thread, and the parts of the clusters that are oversized.
pub fn count_patches<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    patches: &[Rect],
    active_objects: &[PeriodicObject],
    separation: Separation,
) -> Result<(Vec<ObjectCounter>, PartMerger), R::Error> {
    let mut counters: Vec<ObjectCounter> =
        (0..reader.threads().count()).map(|_| ObjectCounter::new(separation)).collect();
    let mut merger = PartMerger::default();
    let object_index = ObjectIndex::new(context, active_objects);
    context.process_areas(
        reader,
        patches,
        ACTIVITY_SPAN,
        &mut counters,
        |counter, inner, mut patch| {
            object_index.erase_from(&mut patch);
            let patch = patch.into_part(context.with_cluster_margin(inner, ACTIVITY_SPAN));
            let oversized_parts = counter.count_patch(context, inner, &patch);
            (inner, oversized_parts)
        },
        |(inner, oversized_parts)| {
            merger.add(context, inner, oversized_parts);
            ControlFlow::Continue(())
        },
    )?;
    Ok((counters, merger))
}

/// Divides `extent` into patches, and returns those that touch any of `areas`, in reading order.
pub fn patches_touching(extent: Rect, areas: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let side = i64::from(PATCH_SIDE);
    let mut touched = BTreeSet::new();
    for area in areas.filter_map(|area| area.intersection(extent)) {
        let Rect { left, top, right, bottom } = area.moved(Point::default() - extent.corner());
        for row in top / side..=(bottom - 1) / side {
            for column in left / side..=(right - 1) / side {
                touched.insert((row, column));
            }
        }
    }
    let patch_rect = |(row, column): (i64, i64)| {
        let left = extent.left + column * side;
        let top = extent.top + row * side;
        Rect { left, top, right: extent.right.min(left + side), bottom: extent.bottom.min(top + side) }
    };
    touched.into_iter().map(patch_rect).collect()
}
