//! Decides whether a part of a pattern repeats and gives something off, as a gun or a puffer does.
//!
//! After one period, such an engine and all its stream or trail are where they were, but for the engine's shift. So the
//! two generations differ only at the far end of the stream or the trail, and in stray objects. If all that differs is
//! still lifes, oscillators and ships, then the engine is not among it, and has repeated exactly. The difference
//! between the two counts of those objects is what one period has added.

use std::collections::{BTreeMap, BTreeSet};

use super::snapshot::{Snapshot, SnapshotReader, rect_of_square, square_holding};
use crate::census::{
    ActiveObjects, ActivityExplanation, CellSet, Census, CensusContext, IsotropicRule, ObjectClass, PeriodSearch,
    PeriodicObject, apgcode, separate_objects,
};
use crate::life::{Point, Rect, Topology};

/// Objects are counted in areas that reach this far beyond the squares that differ, so that they hold the whole of
/// each object that differs.
const AREA_MARGIN: i64 = 16;

/// Under a wrong period or shift, the whole stream or trail differs. These limits tell that case before any counting.
const MAX_DIFFERING_SQUARES: usize = 1500;
const MAX_AREA_SIDE: u64 = 2048;

/// What one period adds to the pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Emission {
    /// These objects, by their apgcodes.
    Objects(BTreeMap<String, u64>),
    /// Another piece of one endless object, such as a wick.
    Unnamed,
}

/// The changes in the counts of objects.
#[derive(Default)]
struct Balance {
    named: BTreeMap<String, i64>,
    /// The change in the live cells of the objects that have no apgcode of their own.
    unnamed_cells: i64,
}

/// Returns what has been added from `before` to `after`, if an engine has repeated with this `shift`. Returns `None` if
/// it has not, or if nothing has been added.
pub fn between(rule: IsotropicRule, before: &Snapshot, after: &Snapshot, shift: Point) -> Option<Emission> {
    let mut earlier = SnapshotReader { snapshot: before, shift };
    let mut later = SnapshotReader { snapshot: after, shift: Point::default() };
    let mut balance = Balance::default();
    for area in differing_areas(before, after, shift)? {
        if let Some(codes) = plainly_added(rule, &earlier, after, area) {
            for code in codes {
                *balance.named.entry(code).or_default() += 1;
            }
        } else {
            balance.add(&settled_objects(rule, &mut later, area)?, 1);
            balance.add(&settled_objects(rule, &mut earlier, area)?, -1);
        }
    }

    balance.named.retain(|_, change| *change != 0);
    if balance.unnamed_cells > 0 {
        return Some(Emission::Unnamed);
    }
    let gained = |(code, change): (String, i64)| Some((code, u64::try_from(change).ok()?));
    let objects: BTreeMap<String, u64> = balance.named.into_iter().map(gained).collect::<Option<_>>()?;
    (balance.unnamed_cells == 0 && !objects.is_empty()).then_some(Emission::Objects(objects))
}

impl Balance {
    fn add(&mut self, census: &Census, sign: i64) {
        for kind in &census.kinds {
            if kind.class() == ObjectClass::Unnamed {
                self.unnamed_cells += sign * kind.cells as i64;
            } else {
                *self.named.entry(kind.code.clone()).or_default() += sign * kind.count as i64;
            }
        }
    }
}

/// Returns areas that do not come near each other, and hold every cell in which `after` differs from the shifted
/// `before`. Returns `None` if too much differs.
fn differing_areas(before: &Snapshot, after: &Snapshot, shift: Point) -> Option<Vec<Rect>> {
    let mut corners: BTreeSet<Point> = after.squares().map(|(corner, _)| corner).collect();
    for (corner, _) in before.squares() {
        let moved = rect_of_square(corner + shift);
        for y in [moved.top, moved.bottom - 1] {
            corners.extend([moved.left, moved.right - 1].map(|x| square_holding(Point { x, y })));
        }
    }
    corners.retain(|&corner| after.unaligned_square(corner) != before.unaligned_square(corner - shift));
    if corners.len() > MAX_DIFFERING_SQUARES {
        return None;
    }

    let mut areas: Vec<Rect> = Vec::new();
    for corner in corners {
        let mut area = rect_of_square(corner).grown(AREA_MARGIN);
        while let Some(near) = areas.iter().position(|other| other.intersection(area.grown(AREA_MARGIN)).is_some()) {
            area = area.union(areas.swap_remove(near));
        }
        if area.width().max(area.height()) > MAX_AREA_SIDE {
            return None;
        }
        areas.push(area);
    }
    Some(areas)
}

/// Returns the codes of the objects that an area has gained, if it has lost no cell and the new cells repeat alone.
/// Unlike the census, this also names the members of a row that is too closely packed to be divided.
fn plainly_added(
    rule: IsotropicRule,
    earlier: &SnapshotReader<'_>,
    after: &Snapshot,
    area: Rect,
) -> Option<Vec<String>> {
    let old = earlier.snapshot.read(area.moved(Point::default() - earlier.shift));
    let mut new = after.read(area);
    for (new, old) in new.words_mut().iter_mut().zip(old.words()) {
        if old & !*new != 0 {
            return None;
        }
        *new &= !old;
    }
    let max_period = PeriodSearch::Medium.longest_span();
    let cluster = PeriodicObject::detect(rule, CellSet::of_grid(&new, area.corner()), 0, max_period, None)?;
    Some(separate_objects(rule, cluster).iter().map(apgcode::of).collect())
}

/// Counts the objects of an area. Returns `None` unless all that is active there is ships and oscillators.
fn settled_objects(rule: IsotropicRule, reader: &mut SnapshotReader<'_>, area: Rect) -> Option<Census> {
    let context = CensusContext { rule, topology: Topology::Plane, extent: area, generation: 0 };
    for period_search in [PeriodSearch::Short, PeriodSearch::Medium] {
        let Ok(explanation) = ActiveObjects::explain(&context, reader, &[area], period_search);
        if let ActivityExplanation::Complete(active_objects) = explanation {
            let Ok(census) = Census::take(&context, reader, &[area], &active_objects);
            return Some(census);
        }
    }
    None
}
