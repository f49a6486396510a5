//! Counts the objects of one patch after another, and remembers each cluster that it has named.

use std::collections::HashMap;

use super::cluster::{self, Marks, Spot};
use super::oversized::Piece;
use super::{Kind, Orbit, Patch, Shape, Space, apgcode, separate};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// Bounds the memory of one counter. Ash has far fewer distinct clusters that come up twice.
const MOST_REMEMBERED_CELLS: usize = 1 << 22;

/// One of the objects in a cluster.
#[derive(Clone, Copy)]
struct Object {
    /// Its index among the counter's kinds.
    kind: usize,
    cells: u64,
    middle: Point,
}

#[derive(Default)]
pub struct Counter {
    kinds: Vec<Kind>,
    kind_of_code: HashMap<String, usize>,
    /// From a cluster's live cells to its objects, both counted from the cluster's first spot.
    remembered: HashMap<Box<[u32]>, Box<[Object]>>,
    remembered_cells: usize,
    /// The same for ships, counted from their first cell.
    ships: HashMap<Shape, Box<[Object]>>,
    key: Vec<u32>,
}

impl Counter {
    /// Counts the clusters whose first cell lies in `inner`, and returns the pieces of those that are
    /// too large to be seen whole. The patch holds no movers, and `ACTIVITY_SPAN` more than its clusters.
    pub fn count_patch(&mut self, space: &Space, inner: Rect, patch: Patch) -> Vec<Piece> {
        let area = patch.area(inner).expect("a patch holds its own middle");
        let phases = patch.phases(space, ACTIVITY_SPAN + 1);
        let now = &phases[0];
        let (marked, mut active) = (cluster::ever_live(&phases), now.cells.clone());
        cluster::merge_into(&mut active, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
        let mut pieces = Vec::new();
        Marks::new(marked, space, now, inner).drain(area, None, |spots, bounds| {
            let rect = bounds.at(now.rect.corner());
            if space.is_oversized(rect) {
                pieces.push(Piece::new(space, inner, &phases, spots));
            } else if spots.iter().any(|&[x, y]| (y, x) < (spots[0][1], spots[0][0])) {
                // It starts in another patch, and is counted there.
            } else if spots.iter().any(|&spot| cluster::is_set(&active, spot)) {
                self.count_unnamed(space, apgcode::RESTLESS, &cluster::live_cells(now, spots));
            } else if space.walls().is_some_and(|walls| !walls.contains(rect.grown(1))) {
                let cells = cluster::live_cells(now, spots);
                match Orbit::trace(space.law, cells.clone(), space.generation, ACTIVITY_SPAN, space.walls()) {
                    Some(orbit) => self.count_orbit(space, &orbit),
                    None => self.count_unnamed(space, apgcode::RESTLESS, &cells),
                }
            } else {
                self.count_quiet(space, now, spots);
            }
        });
        pieces
    }

    /// Nearly every cluster comes this way, and is found in memory.
    fn count_quiet(&mut self, space: &Space, patch: &Patch, spots: &[Spot]) {
        let ([left, top], origin) = (spots[0], cluster::place(patch, spots[0]));
        let live = spots.iter().filter(|&&spot| cluster::is_set(&patch.cells, spot));
        self.key.clear();
        self.key.extend(live.map(|&[x, y]| u32::from(x.wrapping_sub(left)) << 16 | u32::from(y - top)));
        if let Some(objects) = self.remembered.get(&self.key[..]) {
            objects.iter().for_each(|object| record(&mut self.kinds, space, object, origin));
            return;
        }
        let cells = cluster::live_cells(patch, spots).moved(Point::default() - origin);
        let Some(orbit) = Orbit::trace(space.law, cells.clone(), 0, ACTIVITY_SPAN, None) else {
            return self.count_unnamed(space, apgcode::RESTLESS, &cells.moved(origin));
        };
        let objects = self.name(space, orbit);
        objects.iter().for_each(|object| record(&mut self.kinds, space, object, origin));
        self.remembered_cells += self.key.len();
        if self.remembered_cells > MOST_REMEMBERED_CELLS {
            (self.remembered, self.remembered_cells) = (HashMap::new(), self.key.len());
        }
        self.remembered.insert(self.key[..].into(), objects);
    }

    pub fn count_mover(&mut self, space: &Space, mover: &Orbit) {
        // A ship may owe its course to a dead border.
        if !mover.is_ship() || space.walls().is_some() {
            return self.count_orbit(space, mover);
        }
        let cells = mover.at(space.generation);
        let origin = cells.cells()[0];
        let cells = cells.moved(Point::default() - origin);
        if !self.ships.contains_key(&cells) {
            let orbit = Orbit::trace(space.law, cells.clone(), 0, mover.period() as u32, None);
            let Some(orbit) = orbit else { return self.count_orbit(space, mover) };
            let objects = self.name(space, orbit);
            self.ships.insert(cells.clone(), objects);
        }
        self.ships[&cells].iter().for_each(|object| record(&mut self.kinds, space, object, origin));
    }

    /// Counts something that repeats where it is, which it may owe to the world's edges.
    fn count_orbit(&mut self, space: &Space, orbit: &Orbit) {
        let orbit = orbit.starting_at(space.generation);
        let cells = &orbit.phases()[0];
        let alone = Orbit::trace(space.law, cells.clone(), space.generation, orbit.period() as u32, None);
        if alone.as_ref() == Some(&orbit) {
            let objects = self.name(space, orbit);
            objects.iter().for_each(|object| record(&mut self.kinds, space, object, Point::default()));
        } else if space.walls().is_some() {
            self.count_unnamed(space, apgcode::AGAINST_BORDER, cells);
        } else {
            self.count_unnamed(space, &apgcode::oversized(orbit.period(), cells.cells().len() as u64), cells);
        }
    }

    fn count_unnamed(&mut self, space: &Space, code: &str, cells: &Shape) {
        let object = self.object(code, cells);
        record(&mut self.kinds, space, &object, Point::default());
    }

    fn name(&mut self, space: &Space, orbit: Orbit) -> Box<[Object]> {
        let objects = separate::objects(space.law, orbit);
        objects.iter().map(|object| self.object(&apgcode::of(object), &object.phases()[0])).collect()
    }

    fn object(&mut self, code: &str, cells: &Shape) -> Object {
        let kind = *self.kind_of_code.entry(code.into()).or_insert_with(|| {
            self.kinds.push(Kind { code: code.into(), count: 0, cells: 0, places: Vec::new() });
            self.kinds.len() - 1
        });
        let middle = cells.bounds().expect("a cluster has a live cell").middle();
        Object { kind, cells: cells.cells().len() as u64, middle }
    }

    pub fn into_kinds(self) -> Vec<Kind> {
        self.kinds
    }
}

fn record(kinds: &mut [Kind], space: &Space, object: &Object, origin: Point) {
    let (kind, mut place) = (&mut kinds[object.kind], origin + object.middle);
    if !space.extent.contains(Rect::of_cell(place)) {
        place = space.home(place);
    }
    kind.add_place(place);
    kind.count += 1;
    kind.cells += object.cells;
}
