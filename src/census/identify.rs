//! Identifies the one object at a position.

use super::cluster::{self, ClusterFinder};
use super::{
    ActiveObjects, CellReader, CellSet, CensusContext, PeriodSearch, PeriodicObject, apgcode, names, separate,
};
use crate::life::divisors::gcd;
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

    /// Returns whether `cells` holds the whole object. Only part of an oversized cluster is read.
    pub fn is_whole(&self) -> bool {
        self.code != apgcode::OVERSIZED
    }

    pub fn common_name(&self) -> Option<&'static str> {
        names::of(&self.code)
    }

    /// Returns a ship's speed and direction, such as `c/4 to the south-east`, or `None` for any other object.
    pub fn velocity(&self) -> Option<String> {
        let ship = self.periodic.as_ref().filter(|object| object.is_ship())?;
        let speed = speed_notation(ship.shift(), ship.period() as i64);
        Some(format!("{speed} to the {}", compass_direction(ship.shift())))
    }
}

/// Returns the usual notation for the speed of a ship that moves by `shift` in each `period`. An orthogonal or diagonal
/// speed is in lowest terms, such as `c/4` or `2c/5`. An oblique one gives both distances, such as `(2,1)c/6`.
fn speed_notation(shift: Point, period: i64) -> String {
    let longer = shift.x.abs().max(shift.y.abs());
    let shorter = shift.x.abs().min(shift.y.abs());
    let is_oblique = shorter != 0 && shorter != longer;
    if is_oblique {
        return format!("({longer},{shorter})c/{period}");
    }
    let divisor = gcd(longer, period);
    match (longer / divisor, period / divisor) {
        (1, 1) => "c".into(),
        (1, period) => format!("c/{period}"),
        (cells, period) => format!("{cells}c/{period}"),
    }
}

/// Returns the direction of a non-zero `shift`, such as `west` or `south-east`. North is up.
fn compass_direction(shift: Point) -> String {
    let vertical = if shift.y < 0 { "north" } else { "south" };
    let horizontal = if shift.x < 0 { "west" } else { "east" };
    if shift.x == 0 {
        vertical.into()
    } else if shift.y == 0 {
        horizontal.into()
    } else {
        format!("{vertical}-{horizontal}")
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
