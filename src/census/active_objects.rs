//! Finds the active objects: ships, and oscillators whose period does not divide six. They are the only objects that
//! have active cells, so only the active areas of a world are searched.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use super::area_search::{self, AreaFindings, SearchGoal};
use super::{CellReader, CellSet, CensusContext, Patch, PeriodSearch, PeriodicObject};
use crate::life::{Point, Rect};

/// Whether periodic objects account for all the activity in the areas that were searched.
pub enum ActivityExplanation {
    /// These objects account for all activity.
    Complete(Vec<PeriodicObject>),
    /// An area has activity that belongs to no periodic object.
    Unexplained {
        /// The index of that area among those that were searched.
        area: usize,
        /// Whether that activity is in an oversized cluster. A longer search would only make the cluster larger.
        is_oversized: bool,
    },
}

#[derive(Debug, Default)]
pub struct ActiveObjects {
    pub objects: Vec<PeriodicObject>,
    /// The bounding box of the cells in the searched areas that belong to no ship.
    pub non_ship_bounds: Option<Rect>,
}

/// Merges tiles that lie close together into larger areas. This saves work, because each area is read and stepped with
/// a wide margin.
pub fn merge_nearby_tiles(tiles: impl Iterator<Item = Rect>) -> Vec<Rect> {
    /// The plane is divided into squares of this side, in cells. Tiles whose corners lie in one square are merged.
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
        Ok(search(context, reader, areas, period_search, SearchGoal::FindAll)?.found)
    }

    /// Finds the active objects, but stops at the first activity in `areas` that none of them accounts for.
    pub fn explain<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        areas: &[Rect],
        period_search: PeriodSearch,
    ) -> Result<ActivityExplanation, R::Error> {
        let SearchOutcome { found, failure } = search(context, reader, areas, period_search, SearchGoal::ExplainAll)?;
        Ok(failure.unwrap_or(ActivityExplanation::Complete(found.objects)))
    }

    /// Treats all the cells of a small torus as one oscillator, which catches objects that go all the way round it.
    /// Returns `None` if the world is not a small torus, or does not repeat.
    pub fn whole_torus<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
    ) -> Result<Option<PeriodicObject>, R::Error> {
        /// The maximum area of a small torus, in cells. A larger torus is very unlikely to hold such an object.
        const MAX_TORUS_CELLS: i64 = 128 * 128;
        if context.topology.period().is_none_or(|torus| torus.x * torus.y > MAX_TORUS_CELLS) {
            return Ok(None);
        }
        let world = context.read(reader, context.extent)?;
        Ok(as_one_oscillator(context, world))
    }
}

struct SearchOutcome {
    found: ActiveObjects,
    /// The first activity that was left unexplained. It is meaningful only if the goal was `SearchGoal::ExplainAll`.
    failure: Option<ActivityExplanation>,
}

/// Searches `areas` in parallel, and combines what is found in them.
fn search<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    areas: &[Rect],
    period_search: PeriodSearch,
    goal: SearchGoal,
) -> Result<SearchOutcome, R::Error> {
    let mut clusters = Vec::new();
    let mut ships = Vec::new();
    let mut non_ship_bounds = None::<Rect>;
    let mut area_index = 0;
    let mut failure = None;
    // The search keeps no state per thread, so the workers only set how many areas are searched at once.
    let mut workers = vec![(); reader.threads().count()];
    context.process_areas(
        reader,
        areas,
        period_search.longest_span(),
        &mut workers,
        |(), area, patch| area_search::search(context, area, patch, period_search, goal),
        |found: AreaFindings| {
            clusters.extend(found.clusters);
            ships.extend(found.ships);
            if let Some(bounds) = found.non_ship_bounds {
                non_ship_bounds = Some(non_ship_bounds.unwrap_or(bounds).union(bounds));
            }
            if goal == SearchGoal::ExplainAll && found.has_unexplained {
                failure = Some(ActivityExplanation::Unexplained { area: area_index, is_oversized: found.is_oversized });
                return ControlFlow::Break(());
            }
            area_index += 1;
            ControlFlow::Continue(())
        },
    )?;
    let DistinctObjects { objects, has_partial_overlap } = without_duplicates(context, clusters, ships);
    if failure.is_none() && has_partial_overlap {
        failure = Some(ActivityExplanation::Unexplained { area: 0, is_oversized: false });
    }
    Ok(SearchOutcome { found: ActiveObjects { objects, non_ship_bounds }, failure })
}

struct DistinctObjects {
    objects: Vec<PeriodicObject>,
    /// Whether an object was dropped although only some of its cells belong to the objects that were kept.
    has_partial_overlap: bool,
}

/// Drops every object that shares a cell with one that is kept, preferring the largest ships.
///
/// Duplicates arise in two ways. An object that straddles two areas is found in both, and a large ship may contain
/// smaller ones, such as the gliders that it sends between its parts.
fn without_duplicates(
    context: &CensusContext,
    clusters: Vec<PeriodicObject>,
    mut ships: Vec<PeriodicObject>,
) -> DistinctObjects {
    ships.sort_by_key(|ship| std::cmp::Reverse(ship.phases()[0].cells().len()));
    let has_ships = !ships.is_empty();
    let mut taken = HashSet::new();
    let mut objects = Vec::new();
    let mut has_partial_overlap = false;
    for object in ships.into_iter().chain(clusters) {
        let all_cells = object.phases()[0].cells();
        // Two clusters either are the same or share no cell, so without ships one cell of each tells them apart.
        let compared = if has_ships { all_cells } else { &all_cells[..1] };
        let wrapped_cells = || compared.iter().map(|&cell| context.topology.wrap(cell));
        if !wrapped_cells().any(|cell| taken.contains(&cell)) {
            taken.extend(wrapped_cells());
            objects.push(object);
        } else if !wrapped_cells().all(|cell| taken.contains(&cell)) {
            has_partial_overlap = true;
        }
    }
    DistinctObjects { objects, has_partial_overlap }
}

/// Returns all the cells of `start` as one oscillator, or `None` if they do not return within the longest search.
fn as_one_oscillator(context: &CensusContext, start: Patch) -> Option<PeriodicObject> {
    let max_period = PeriodSearch::Long.longest_span() as usize;
    let later = std::iter::successors(Some(start.next()), |patch| Some(patch.next()));
    let period = later.take(max_period).position(|patch| patch.cells == start.cells)? + 1;
    let phases = start.phases(period as u32);
    let cell_sets = phases.iter().map(|patch| CellSet::of_grid(&patch.cells, patch.rect.corner()));
    PeriodicObject::of_phases(cell_sets.collect(), Point::default(), context.generation)
}
