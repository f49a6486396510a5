//! Puts off the separation of a cluster whose objects may depend on its phase.
//!
//! A few clusters can be divided in more than one way, and the phase in which they are met decides which is chosen. A
//! census meets them at the generation at which the whole world settled. A part of a world is counted before that is
//! known, so it counts such a cluster under a code that spells out its cells, and the cluster is separated at the end.

use super::sizes::MAX_OBJECT_SIDE;
use super::{CellSet, IsotropicRule, ObjectKind, PeriodSearch, PeriodicObject, apgcode, separate};
use crate::life::Point;

const PREFIX: &str = "cluster_";

/// Returns the code for a cluster's cells. After the prefix come the x and y of each cell, from the top-left corner of
/// their bounding box, as in `cluster_0.0_1.0`.
pub(super) fn code_of(cells: &CellSet) -> String {
    let corner = cells.bounds().expect("a cluster has a live cell").corner();
    let places: Vec<String> =
        cells.cells().iter().map(|cell| format!("{}.{}", cell.x - corner.x, cell.y - corner.y)).collect();
    format!("{PREFIX}{}", places.join("_"))
}

/// Returns the cells that follow the prefix of a code, or `None` if they are not valid.
fn cells_of(places: &str) -> Option<CellSet> {
    let coordinate = |text: &str| text.parse::<u32>().ok().filter(|&value| value < MAX_OBJECT_SIDE).map(i64::from);
    let cell = |place: &str| {
        let (x, y) = place.split_once('.')?;
        Some(Point { x: coordinate(x)?, y: coordinate(y)? })
    };
    places.split('_').map(cell).collect()
}

/// Returns the objects of a kind that was counted at generation 0, as they are separated at `generation`. Their cells
/// and places are still those of generation 0. Any other kind than an unseparated cluster is returned as it is.
///
/// Returns `None` if the code does not describe an oscillating cluster.
pub fn separate_at(rule: IsotropicRule, kind: ObjectKind, generation: u64) -> Option<Vec<ObjectKind>> {
    let Some(places) = kind.code.strip_prefix(PREFIX) else { return Some(vec![kind]) };
    let cells = cells_of(places)?;
    let middle = cells.bounds()?.middle();
    let max_period = PeriodSearch::Long.longest_span();
    let cluster = PeriodicObject::detect(rule, cells, 0, max_period, None)?;
    let phase = generation % cluster.period();
    let as_met = PeriodicObject::detect(rule, cluster.at(phase), 0, max_period, None)?;

    let mut kinds = Vec::new();
    for object in separate::objects(rule, as_met) {
        let cells = object.at(cluster.period() - phase);
        let offset = cells.bounds()?.middle() - middle;
        kinds.push(ObjectKind {
            code: apgcode::of(&object),
            count: kind.count,
            cells: kind.count.saturating_mul(cells.cells().len() as u64),
            places: kind.places.iter().map(|&place| place + offset).collect(),
        });
    }
    Some(kinds)
}
