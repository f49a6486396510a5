//! Separates a world into objects and names them, as Catagolue does. It knows nothing of engines.
//!
//! Nearly all of a settled world is *inactive*: its period is 1, 2, 3 or 6. The few *active objects*, which are
//! ships and oscillators of other periods, are found first, in the areas that have active cells (`active_objects`,
//! `velocity`). The rest is then read one rectangular *patch* at a time, with the active objects erased, and split into
//! *clusters* of cells that are near enough to interact (`cluster`). A cluster is separated and named the first time
//! that it is seen (`separate`, `apgcode`), and looked up after that (`count`). Watching every cell for the longest
//! period would be simpler, and twenty times slower.
//!
//! `part` counts one rectangle of a world. `collision` finds whether the ships will ever hit anything, `onset` when the
//! world settled, and `identify` which object lies at one position.

mod active_objects;
pub mod apgcode;
mod area_search;
mod cell_reader;
mod cell_set;
pub mod cluster;
mod collision;
mod context;
mod count;
#[cfg(feature = "app")]
mod identify;
mod inactive_map;
mod isotropic;
pub mod names;
mod object_index;
mod object_kind;
mod occupancy;
mod onset;
mod oversized;
mod part;
mod patch;
mod period_search;
mod periodic;
mod separate;
mod sizes;
mod small_cluster;
mod speed;
#[cfg(test)]
mod tests;
mod totalistic;
mod trajectory;
mod unseparated;
mod velocity;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

pub use active_objects::{ActiveObjects, ActivityExplanation, merge_nearby_tiles};
pub use cell_reader::{CellReader, Deferred};
pub use cell_set::CellSet;
pub use collision::collision;
pub use context::CensusContext;
#[cfg(feature = "app")]
pub use identify::IdentifiedObject;
pub use isotropic::{IsotropicRule, UnsupportedRule};
pub use object_index::ObjectIndex;
pub use object_kind::{ObjectClass, ObjectKind};
pub use onset::KeptInterval;
pub use part::{PartCensus, overhang};
pub use patch::Patch;
pub use period_search::PeriodSearch;
pub use periodic::PeriodicObject;
pub use separate::{codes_in_any_phase, objects as separate_objects};
pub use speed::Velocity;
pub use unseparated::separate_at;

use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};
use count::{ObjectCounter, Separation};
use sizes::MAX_LISTED_PATHOLOGICAL;
use walk::{count_patches, patches_touching};

/// The objects of a world. Every live cell belongs to exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// The kinds of object, with the commonest first. Kinds with equal counts are sorted by code.
    pub kinds: Vec<ObjectKind>,
    /// The position and the population of each PATHOLOGICAL (non-repeating) cluster, in reading order. The list is
    /// empty if there are more than `MAX_LISTED_PATHOLOGICAL` such clusters.
    pub unexplained: Vec<(Point, u64)>,
}

impl Census {
    /// Counts the objects of a world, using all of the reader's threads.
    ///
    /// The `occupied` rectangles must hold every cell that is not part of one of the `active_objects`. Activity that
    /// those objects do not account for is counted as PATHOLOGICAL.
    pub fn take<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        occupied: &[Rect],
        active_objects: &[PeriodicObject],
    ) -> Result<Self, R::Error> {
        // A cluster includes cells that are born later, at most a cell farther out in each generation. So on the open
        // plane its first cell in reading order may lie outside the bounding box.
        let margin = if context.topology.is_plane() { ACTIVITY_SPAN } else { 0 };
        let context = &CensusContext { extent: context.extent.grown(margin.into()), ..*context };
        let patches = patches_touching(context.extent, occupied.iter().map(|area| area.grown(margin.into())));
        let (mut counters, merger) = count_patches(context, reader, &patches, active_objects, Separation::AtOnce)?;
        for object in active_objects {
            counters[0].count_active(context, object);
        }
        let counted_kinds = counters.into_iter().flat_map(ObjectCounter::into_kinds);
        Ok(Self::of_kinds(counted_kinds.chain(merger.into_kinds(&mut BTreeSet::new()))))
    }

    /// Builds a census from partial counts, by adding up those that have the same code.
    pub fn of_kinds(partial_counts: impl Iterator<Item = ObjectKind>) -> Self {
        let mut merged = BTreeMap::<String, ObjectKind>::new();
        let mut unexplained = Vec::new();
        for part in partial_counts {
            if part.code == apgcode::PATHOLOGICAL && unexplained.len() < MAX_LISTED_PATHOLOGICAL {
                unexplained.push((part.places[0], part.cells));
            }
            match merged.get_mut(&part.code) {
                Some(kind) => kind.merge(&part),
                None => {
                    merged.insert(part.code.clone(), part);
                }
            }
        }
        // The list holds either every PATHOLOGICAL cluster or none.
        if merged.get(apgcode::PATHOLOGICAL).is_some_and(|kind| kind.count > unexplained.len() as u64) {
            unexplained.clear();
        }
        unexplained.sort_by_key(|&(place, cells)| (cell_set::reading_order(place), cells));
        let mut kinds: Vec<ObjectKind> = merged.into_values().collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.count));
        Self { kinds, unexplained }
    }

    /// Returns the number of objects of all kinds.
    pub fn total(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }
}
