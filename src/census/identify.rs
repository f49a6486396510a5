//! Identifies the one object at a position.

use super::cluster::{self, ClusterFinder};
use super::{ActiveObjects, CellReader, CellSet, CensusContext, PeriodSearch, PeriodicObject, apgcode, separate};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// The distance, in cells, within which active cells are searched for round the chosen cell. That cell may be in a
/// still part of an oscillator, some way from the moving part (the *rotor*).
const ROTOR_SEARCH_RADIUS: i64 = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct IdentifiedObject {
    pub code: String,
    /// The generation at which the object was identified.
    pub generation: u64,
    /// The object's cells at that generation.
    pub cells: CellSet,
    /// The object's phases and movement, or `None` if it does not repeat.
    pub periodic: Option<PeriodicObject>,
}

impl IdentifiedObject {
    /// Returns a rectangle that holds every cell that `near` may read.
    pub fn surroundings(context: &CensusContext, cell: Point, radius: u32) -> Rect {
        let nearby = Rect::of_cell(cell).grown(i64::from(radius) + ROTOR_SEARCH_RADIUS);
        context.with_cluster_margin(nearby, PeriodSearch::Medium.longest_span()).union(nearby)
    }

    /// Identifies the object that has the live cell nearest to `cell`. Returns `None` if no cell within `radius` is
    /// live.
    pub fn near<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        cell: Point,
        radius: u32,
    ) -> Result<Option<Self>, R::Error> {
        let around = Rect::of_cell(cell).grown(radius.into());
        let nearby = context.read(reader, around)?.cells_within(around);
        let squared_distance = |other: &&Point| (other.x - cell.x).pow(2) + (other.y - cell.y).pow(2);
        let Some(&target) = nearby.cells().iter().min_by_key(squared_distance) else { return Ok(None) };

        let area = context.with_margin(Rect::of_cell(target), ROTOR_SEARCH_RADIUS as u32);
        let active_objects = ActiveObjects::find(context, reader, &[area], PeriodSearch::Medium)?.objects;
        let wrapped_target = context.topology.wrap(target);
        let holds_target =
            |cells: &CellSet| cells.cells().iter().any(|&cell| context.topology.wrap(cell) == wrapped_target);
        let cells = match active_objects.iter().map(|active| active.at(context.generation)).find(holds_target) {
            Some(cells) => cells,
            None => inactive_cluster(context, reader, target, &active_objects)?,
        };

        let unnamed =
            |code: &str, cells| Self { code: code.into(), generation: context.generation, cells, periodic: None };
        if cells.bounds().is_some_and(|bounds| context.is_oversized(bounds)) {
            return Ok(Some(unnamed(apgcode::OVERSIZED, cells)));
        }
        let max_period = active_objects.iter().map(PeriodicObject::period).fold(ACTIVITY_SPAN.into(), u64::max) as u32;
        let detect = |cells: &CellSet, border| {
            PeriodicObject::detect(context.rule, cells.clone(), context.generation, max_period, border)
        };
        let Some(cluster) = detect(&cells, None) else {
            let border = context.topology.dead_border();
            let needs_border = border.is_some() && detect(&cells, border).is_some();
            let code = if needs_border { apgcode::AGAINST_BORDER } else { apgcode::PATHOLOGICAL };
            return Ok(Some(unnamed(code, cells)));
        };

        let objects = separate::objects(context.rule, cluster);
        let Some(object) = objects.iter().find(|object| holds_target(&object.phases()[0])) else { return Ok(None) };
        let cells = object.phases()[0].clone();
        let periodic = detect(&cells, None);
        Ok(Some(Self { code: apgcode::of(object), generation: context.generation, cells, periodic }))
    }
}

/// Returns the live cells of the cluster that holds `target`, once `active_objects` are erased.
fn inactive_cluster<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    target: Point,
    active_objects: &[PeriodicObject],
) -> Result<CellSet, R::Error> {
    let inner = Rect::of_cell(target);
    let mut patch = context.read(reader, context.with_cluster_margin(inner, ACTIVITY_SPAN))?;
    for active in active_objects {
        patch.paint(active, context.generation, 0);
    }
    let area = patch.area(inner).expect("a patch holds its own middle");
    let phases = patch.phases(ACTIVITY_SPAN + 1);
    let mut cells = CellSet::default();
    let finder = ClusterFinder::new(cluster::ever_live(&phases), context, &phases[0], inner);
    // The area is a single cell, so at most one cluster is visited.
    finder.for_each_cluster(area, None, |coords, _| cells = cluster::live_cells(&phases[0], coords));
    Ok(cells)
}
