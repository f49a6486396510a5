//! Names the one object at a place.

use super::cluster::{self, Marks};
use super::{Movers, Orbit, Patience, Shape, Source, Space, apgcode, names, separate};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// How far from a still part of an oscillator its moving parts are looked for.
const STATOR_REACH: i64 = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub code: String,
    /// When it was seen, and its cells then.
    pub generation: u64,
    pub cells: Shape,
    /// How it goes on, if it repeats.
    pub orbit: Option<Orbit>,
}

impl Sighting {
    /// All that `near` may read.
    pub fn surroundings(space: &Space, cell: Point, radius: u32) -> Rect {
        let nearby = Rect::of_cell(cell).grown(i64::from(radius) + STATOR_REACH);
        space.with_clusters(nearby, Patience::Usual.longest_span()).union(nearby)
    }

    /// The object with the live cell nearest to `cell`, if there is one within `radius`.
    pub fn near<S: Source>(space: &Space, source: &mut S, cell: Point, radius: u32) -> Result<Option<Self>, S::Error> {
        let around = Rect::of_cell(cell).grown(radius.into());
        let nearby = space.read(source, around)?.shape_within(around);
        let distance = |other: &&Point| (other.x - cell.x).pow(2) + (other.y - cell.y).pow(2);
        let Some(&target) = nearby.cells().iter().min_by_key(distance) else { return Ok(None) };

        let area = space.around(Rect::of_cell(target), STATOR_REACH as u32);
        let movers = Movers::find(space, source, &[area], Patience::Usual)?.orbits;
        let holds_target = |mover: &&Orbit| {
            mover.at(space.generation).cells().iter().any(|&own| space.home(own) == space.home(target))
        };
        let cells = match movers.iter().find(holds_target) {
            Some(mover) => mover.at(space.generation),
            None => quiet_cluster(space, source, target, &movers)?,
        };
        if cells.bounds().is_some_and(|bounds| space.is_oversized(bounds)) {
            return Ok(Some(Self {
                code: apgcode::OVERSIZED.into(),
                generation: space.generation,
                cells,
                orbit: None,
            }));
        }
        let longest = movers.iter().map(Orbit::period).fold(ACTIVITY_SPAN.into(), u64::max) as u32;
        let trace = |cells: &Shape, walls| Orbit::trace(space.law, cells.clone(), space.generation, longest, walls);
        let Some(orbit) = trace(&cells, None) else {
            let leans = space.walls().is_some() && trace(&cells, space.walls()).is_some();
            let code = if leans { apgcode::AGAINST_BORDER } else { apgcode::RESTLESS };
            return Ok(Some(Self { code: code.into(), generation: space.generation, cells, orbit: None }));
        };
        let mut objects = separate::objects(space.law, orbit).into_iter();
        let object =
            objects.find(|object| object.phases()[0].cells().iter().any(|&own| space.home(own) == space.home(target)));
        Ok(object.map(|object| {
            let cells = object.phases()[0].clone();
            Self { code: apgcode::of(&object), generation: space.generation, orbit: trace(&cells, None), cells }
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
        let orbit = self.orbit.as_ref().filter(|orbit| orbit.is_ship())?;
        let (Point { x, y }, period) = (orbit.shift(), orbit.period());
        let (far, near) = (x.unsigned_abs().max(y.unsigned_abs()), x.unsigned_abs().min(y.unsigned_abs()));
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

/// The live cells that keep company with `target`, apart from `movers`.
fn quiet_cluster<S: Source>(space: &Space, source: &mut S, target: Point, movers: &[Orbit]) -> Result<Shape, S::Error> {
    let inner = Rect::of_cell(target);
    let mut patch = space.read(source, space.with_clusters(inner, ACTIVITY_SPAN))?;
    movers.iter().for_each(|mover| patch.paint(space, mover, space.generation, 0));
    let area = patch.area(inner).expect("a patch holds its own middle");
    let phases = patch.phases(space, ACTIVITY_SPAN + 1);
    let mut cells = Shape::default();
    Marks::new(cluster::ever_live(&phases), space, &phases[0], inner)
        .drain(area, None, |spots, _| cells = cluster::live_cells(&phases[0], spots));
    Ok(cells)
}
