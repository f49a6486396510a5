//! Identifies the one object at a position.

use super::cluster::{self, ClusterFinder};
use super::{
    ActiveObjects, CellReader, CellSet, CensusContext, PeriodSearch, PeriodicObject, apgcode, names, separate,
};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// How far from a still part of an oscillator its moving parts are looked for.
const STATOR_REACH: i64 = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct IdentifiedObject {
    pub code: String,
    /// The generation at which it was identified, and its cells then.
    pub generation: u64,
    pub cells: CellSet,
    /// Its phases and movement, or `None` if it does not repeat.
    pub periodic: Option<PeriodicObject>,
}

impl IdentifiedObject {
    /// A rectangle that holds every cell that `near` may read.
    pub fn surroundings(context: &CensusContext, cell: Point, radius: u32) -> Rect {
        let nearby = Rect::of_cell(cell).grown(i64::from(radius) + STATOR_REACH);
        context.with_cluster_margin(nearby, PeriodSearch::Medium.longest_span()).union(nearby)
    }

    /// The object with the live cell nearest to `cell`, if there is one within `radius`.
    pub fn near<R: CellReader>(
        context: &CensusContext,
        reader: &mut R,
        cell: Point,
        radius: u32,
    ) -> Result<Option<Self>, R::Error> {
        let around = Rect::of_cell(cell).grown(radius.into());
        let nearby = context.read(reader, around)?.cells_within(around);
        let distance = |other: &&Point| (other.x - cell.x).pow(2) + (other.y - cell.y).pow(2);
        let Some(&target) = nearby.cells().iter().min_by_key(distance) else { return Ok(None) };

        let area = context.with_margin(Rect::of_cell(target), STATOR_REACH as u32);
        let active_objects = ActiveObjects::find(context, reader, &[area], PeriodSearch::Medium)?.objects;
        let holds_target = |active: &&PeriodicObject| {
            active
                .at(context.generation)
                .cells()
                .iter()
                .any(|&own| context.topology.wrap(own) == context.topology.wrap(target))
        };
        let cells = match active_objects.iter().find(holds_target) {
            Some(active) => active.at(context.generation),
            None => inactive_cluster(context, reader, target, &active_objects)?,
        };
        if cells.bounds().is_some_and(|bounds| context.is_oversized(bounds)) {
            return Ok(Some(Self {
                code: apgcode::OVERSIZED.into(),
                generation: context.generation,
                cells,
                periodic: None,
            }));
        }
        let longest = active_objects.iter().map(PeriodicObject::period).fold(ACTIVITY_SPAN.into(), u64::max) as u32;
        let detect = |cells: &CellSet, border| {
            PeriodicObject::detect(context.rule, cells.clone(), context.generation, longest, border)
        };
        let Some(periodic) = detect(&cells, None) else {
            let needs_border =
                context.topology.dead_border().is_some() && detect(&cells, context.topology.dead_border()).is_some();
            let code = if needs_border { apgcode::AGAINST_BORDER } else { apgcode::PATHOLOGICAL };
            return Ok(Some(Self { code: code.into(), generation: context.generation, cells, periodic: None }));
        };
        let mut objects = separate::objects(context.rule, periodic).into_iter();
        let object = objects.find(|object| {
            object.phases()[0].cells().iter().any(|&own| context.topology.wrap(own) == context.topology.wrap(target))
        });
        Ok(object.map(|object| {
            let cells = object.phases()[0].clone();
            Self { code: apgcode::of(&object), generation: context.generation, periodic: detect(&cells, None), cells }
        }))
    }

    pub fn is_whole(&self) -> bool {
        self.code != apgcode::OVERSIZED
    }

    pub fn common_name(&self) -> Option<&'static str> {
        names::of(&self.code)
    }

    /// A ship's speed and direction, such as `c/4 to the south-east`. North is up.
    pub fn velocity(&self) -> Option<String> {
        let ship = self.periodic.as_ref().filter(|object| object.is_ship())?;
        let Point { x, y } = ship.shift();
        let period = ship.period();
        let far = x.unsigned_abs().max(y.unsigned_abs());
        let near = x.unsigned_abs().min(y.unsigned_abs());
        let common = (1..=far).rfind(|factor| far % factor == 0 && period % factor == 0)?;
        let speed = match (far / common, period / common) {
            _ if near != 0 && near != far => format!("({far},{near})c/{period}"),
            (1, 1) => "c".into(),
            (1, period) => format!("c/{period}"),
            (cells, period) => format!("{cells}c/{period}"),
        };
        let sides =
            [["north", "", "south"][(y.signum() + 1) as usize], ["west", "", "east"][(x.signum() + 1) as usize]];
        Some(format!("{speed} to the {}", sides.join("-").trim_matches('-')))
    }
}

/// The live cells of the cluster that holds `target`, once `active_objects` are erased.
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
    ClusterFinder::new(cluster::ever_live(&phases), context, &phases[0], inner).for_each_cluster(
        area,
        None,
        |coords, _| cells = cluster::live_cells(&phases[0], coords),
    );
    Ok(cells)
}
