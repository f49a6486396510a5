//! Finds the active objects: ships, and oscillators whose period does not divide six. They are the only objects that
//! have active cells, so only the active areas of a world are searched.

use std::collections::{BTreeMap, HashSet};

use super::area_search::{self, AreaFindings, SearchGoal};
use super::{CellReader, CellSet, CensusContext, Patch, PeriodSearch, PeriodicObject};
use crate::life::{Point, Rect};

pub enum ActivityExplanation {
    /// These objects account for all activity.
    Complete(Vec<PeriodicObject>),
    /// The area of this index has activity that belongs to no periodic object.
    Unexplained {
        area: usize,
        /// Whether that activity is in an oversized cluster. A longer search would only make it larger.
        is_oversized: bool,
    },
}

#[derive(Debug, Default)]
pub struct ActiveObjects {
    pub objects: Vec<PeriodicObject>,
    /// The box round the cells, in the areas searched, that belong to no ship.
    pub non_ship_bounds: Option<Rect>,
}

/// Joins tiles that lie close together, since each area is read and stepped with a wide margin.
pub fn merge_nearby_tiles(tiles: impl Iterator<Item = Rect>) -> Vec<Rect> {
    const SIDE: i64 = 512;
    let mut areas = BTreeMap::new();
    for tile in tiles {
        // The origin is the middle of a square, because small patterns lie round it.
        let square = [tile.top, tile.left].map(|place| (place + SIDE / 2).div_euclid(SIDE));
        areas.entry(square).and_modify(|area: &mut Rect| *area = area.union(tile)).or_insert(tile);
    }
    areas.into_values().collect()
}

impl ActiveObjects {
    /// Finds every periodic object that has an active cell in `areas`.
    pub fn find<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        areas: &[Rect],
        period_search: PeriodSearch,
    ) -> Result<Self, R::Error> {
        Ok(search(context, reader, areas, period_search, SearchGoal::FindAll)?.0)
    }

    /// Finds the active objects, but stops at the first activity in `areas` that none of them accounts for.
    pub fn explain<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        areas: &[Rect],
        period_search: PeriodSearch,
    ) -> Result<ActivityExplanation, R::Error> {
        let (found, failure) = search(context, reader, areas, period_search, SearchGoal::ExplainAll)?;
        Ok(failure.unwrap_or(ActivityExplanation::Complete(found.objects)))
    }

    /// Treats all the cells of a small torus as one oscillator, which catches objects that go all the way round it.
    /// Returns `None` if the world is not a small torus, or does not repeat.
    pub fn whole_torus<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
    ) -> Result<Option<PeriodicObject>, R::Error> {
        /// In cells. A larger torus is very unlikely to hold such an object.
        const SMALL_TORUS: i64 = 128 * 128;
        if context.topology.period().is_none_or(|torus| torus.x * torus.y > SMALL_TORUS) {
            return Ok(None);
        }
        Ok(cycle_of(context, context.read(reader, context.extent)?))
    }
}

/// Also returns the first activity that is left unexplained, if the goal is to explain all.
fn search<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    areas: &[Rect],
    period_search: PeriodSearch,
    goal: SearchGoal,
) -> Result<(ActiveObjects, Option<ActivityExplanation>), R::Error> {
    let mut clusters = Vec::new();
    let mut ships = Vec::new();
    let mut non_ship_bounds = None::<Rect>;
    let mut area = 0;
    let mut failure = None;
    let mut workers = vec![(); reader.threads().count()];
    context.in_parallel(
        reader,
        areas,
        period_search.longest_span(),
        &mut workers,
        |(), area, patch| area_search::search(context, area, patch, period_search, goal),
        |found: AreaFindings| {
            clusters.extend(found.clusters);
            ships.extend(found.ships);
            non_ship_bounds = non_ship_bounds.into_iter().chain(found.non_ship_bounds).reduce(Rect::union);
            if goal == SearchGoal::ExplainAll && found.has_unexplained {
                failure = Some(ActivityExplanation::Unexplained { area, is_oversized: found.is_oversized });
            }
            area += 1;
            failure.is_none()
        },
    )?;
    let (objects, has_overlap) = without_duplicates(context, clusters, ships);
    let overlap = has_overlap.then_some(ActivityExplanation::Unexplained { area: 0, is_oversized: false });
    Ok((ActiveObjects { objects, non_ship_bounds }, failure.or(overlap)))
}

/// Removes duplicates. An object that straddles two areas is found in both, and a large ship may hold smaller ones,
/// such as the gliders that it sends between its parts. Also returns whether it dropped an object that only partly
/// overlaps another.
fn without_duplicates(
    context: &CensusContext,
    clusters: Vec<PeriodicObject>,
    mut ships: Vec<PeriodicObject>,
) -> (Vec<PeriodicObject>, bool) {
    ships.sort_by_key(|ship| std::cmp::Reverse(ship.phases()[0].cells().len()));
    let mut taken = HashSet::new();
    let mut has_overlap = false;
    let has_ships = !ships.is_empty();
    let is_new = |object: &PeriodicObject| {
        // Clusters are the same or share no cell, so one cell each tells them apart.
        let all = object.phases()[0].cells();
        let cells = || all[..if has_ships { all.len() } else { 1 }].iter().map(|&cell| context.topology.wrap(cell));
        if cells().any(|cell| taken.contains(&cell)) {
            has_overlap |= !cells().all(|cell| taken.contains(&cell));
            return false;
        }
        taken.extend(cells());
        true
    };
    (ships.into_iter().chain(clusters).filter(is_new).collect(), has_overlap)
}

fn cycle_of(context: &CensusContext, start: Patch) -> Option<PeriodicObject> {
    let later = std::iter::successors(Some(start.next()), |patch| Some(patch.next()));
    let period =
        later.take(PeriodSearch::Long.longest_span() as usize).position(|patch| patch.cells == start.cells)? + 1;
    let phases = start.phases(period as u32);
    let cell_sets = phases.iter().map(|patch| CellSet::of_grid(&patch.cells, patch.rect.corner()));
    PeriodicObject::of_phases(cell_sets.collect(), Point::default(), context.generation)
}
