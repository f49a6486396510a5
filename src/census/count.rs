//! Counts the objects of one patch after another, and caches the objects of each cluster that it has named.

use std::collections::HashMap;

use super::cluster::{self, ClusterFinder, PatchCoord};
use super::oversized::ClusterPart;
use super::patch::merge_into;
use super::sizes::MAX_UNEXPLAINED;
use super::{CellSet, CensusContext, ObjectKind, Patch, PeriodicObject, apgcode, separate};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// Bounds the memory of one counter's cache. The clusters that recur in ash have far fewer cells.
const MAX_CACHED_CELLS: usize = 1 << 22;

/// One of the objects in a cluster.
#[derive(Clone, Copy)]
struct CountedObject {
    /// Its index among the counter's kinds.
    kind: usize,
    cells: u64,
    middle: Point,
}

#[derive(Default)]
pub struct ObjectCounter {
    kinds: Vec<ObjectKind>,
    kind_of_code: HashMap<String, usize>,
    /// From a cluster's live cells to its objects, both relative to the cluster's first cell.
    cache: HashMap<Box<[u32]>, Box<[CountedObject]>>,
    cached_cells: usize,
    /// The same cache for ships, relative to their first cell.
    ship_cache: HashMap<CellSet, Box<[CountedObject]>>,
    key: Vec<u32>,
    /// The PATHOLOGICAL clusters that have an entry each in `kinds`.
    unexplained: usize,
}

impl ObjectCounter {
    /// Counts the clusters whose first cell lies in `inner`, and returns this patch's parts of oversized clusters. The
    /// patch must have its active objects erased, and cover the cluster margin and `ACTIVITY_SPAN` more.
    pub fn count_patch(&mut self, context: &CensusContext, inner: Rect, patch: Patch) -> Vec<ClusterPart> {
        let area = patch.area(inner).expect("a patch holds its own middle");
        let phases = patch.phases(ACTIVITY_SPAN + 1);
        let now = &phases[0];
        let ever_live = cluster::ever_live(&phases);
        let mut active = now.cells.clone();
        merge_into(&mut active, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
        let mut parts = Vec::new();
        ClusterFinder::new(ever_live, context, now, inner).for_each_cluster(area, None, |coords, bounds| {
            let rect = bounds.at(now.rect.corner());
            if context.is_oversized(rect) {
                parts.push(ClusterPart::new(context, inner, &phases, coords));
            } else if coords.iter().any(|&[x, y]| (y, x) < (coords[0][1], coords[0][0])) {
                // It starts in another patch, and is counted there.
            } else if coords.iter().any(|&coord| cluster::is_set(&active, coord)) {
                self.count_unnamed(context, apgcode::PATHOLOGICAL, &cluster::live_cells(now, coords));
            } else if context.topology.dead_border().is_some_and(|border| !border.contains(rect.grown(1))) {
                let cells = cluster::live_cells(now, coords);
                match PeriodicObject::detect(
                    context.rule,
                    cells.clone(),
                    context.generation,
                    ACTIVITY_SPAN,
                    context.topology.dead_border(),
                ) {
                    Some(periodic) => self.count_uncached(context, &periodic),
                    None => self.count_unnamed(context, apgcode::PATHOLOGICAL, &cells),
                }
            } else {
                self.count_inactive(context, now, coords);
            }
        });
        parts
    }

    /// Counts a cluster with no active cell. Nearly all clusters are such, and nearly all of those are in the cache.
    fn count_inactive(&mut self, context: &CensusContext, patch: &Patch, coords: &[PatchCoord]) {
        let [left, top] = coords[0];
        let origin = cluster::world_point(patch, coords[0]);
        let live = coords.iter().filter(|&&coord| cluster::is_set(&patch.cells, coord));
        self.key.clear();
        self.key.extend(live.map(|&[x, y]| u32::from(x.wrapping_sub(left)) << 16 | u32::from(y - top)));
        if let Some(objects) = self.cache.get(&self.key[..]) {
            for object in objects {
                record(&mut self.kinds, context, object, origin);
            }
            return;
        }
        let cells = cluster::live_cells(patch, coords).moved(Point::default() - origin);
        let Some(periodic) = PeriodicObject::detect(context.rule, cells.clone(), 0, ACTIVITY_SPAN, None) else {
            return self.count_unnamed(context, apgcode::PATHOLOGICAL, &cells.moved(origin));
        };
        let objects = self.name(context, periodic);
        for object in &objects {
            record(&mut self.kinds, context, object, origin);
        }
        self.cached_cells += self.key.len();
        if self.cached_cells > MAX_CACHED_CELLS {
            self.cache = HashMap::new();
            self.cached_cells = self.key.len();
        }
        self.cache.insert(self.key[..].into(), objects);
    }

    pub fn count_active(&mut self, context: &CensusContext, active: &PeriodicObject) {
        // A ship may depend on a dead border, so the cache is not used where there is one.
        if !active.is_ship() || context.topology.dead_border().is_some() {
            return self.count_uncached(context, active);
        }
        let cells = active.at(context.generation);
        let origin = cells.cells()[0];
        let cells = cells.moved(Point::default() - origin);
        if !self.ship_cache.contains_key(&cells) {
            let periodic = PeriodicObject::detect(context.rule, cells.clone(), 0, active.period() as u32, None);
            let Some(periodic) = periodic else { return self.count_uncached(context, active) };
            let objects = self.name(context, periodic);
            self.ship_cache.insert(cells.clone(), objects);
        }
        for object in &self.ship_cache[&cells] {
            record(&mut self.kinds, context, object, origin);
        }
    }

    /// Counts an object without the cache, and checks whether it repeats only because of the world's edges.
    fn count_uncached(&mut self, context: &CensusContext, periodic: &PeriodicObject) {
        let periodic = periodic.starting_at(context.generation);
        let cells = &periodic.phases()[0];
        let alone =
            PeriodicObject::detect(context.rule, cells.clone(), context.generation, periodic.period() as u32, None);
        if alone.as_ref() == Some(&periodic) {
            let objects = self.name(context, periodic);
            for object in &objects {
                record(&mut self.kinds, context, object, Point::default());
            }
        } else if context.topology.dead_border().is_some() {
            self.count_unnamed(context, apgcode::AGAINST_BORDER, cells);
        } else {
            self.count_unnamed(context, &apgcode::oversized(periodic.period(), cells.cells().len() as u64), cells);
        }
    }

    fn count_unnamed(&mut self, context: &CensusContext, code: &str, cells: &CellSet) {
        if code == apgcode::PATHOLOGICAL && self.unexplained < MAX_UNEXPLAINED {
            // It gets an entry of its own, from which the census lists it.
            self.kind_of_code.remove(code);
            self.unexplained += 1;
        }
        let object = self.object(code, cells);
        record(&mut self.kinds, context, &object, Point::default());
    }

    fn name(&mut self, context: &CensusContext, periodic: PeriodicObject) -> Box<[CountedObject]> {
        let objects = separate::objects(context.rule, periodic);
        objects.iter().map(|object| self.object(&apgcode::of(object), &object.phases()[0])).collect()
    }

    fn object(&mut self, code: &str, cells: &CellSet) -> CountedObject {
        let kind = *self.kind_of_code.entry(code.into()).or_insert_with(|| {
            self.kinds.push(ObjectKind { code: code.into(), count: 0, cells: 0, places: Vec::new() });
            self.kinds.len() - 1
        });
        let middle = cells.bounds().expect("a cluster has a live cell").middle();
        CountedObject { kind, cells: cells.cells().len() as u64, middle }
    }

    pub fn into_kinds(self) -> Vec<ObjectKind> {
        self.kinds
    }
}

fn record(kinds: &mut [ObjectKind], context: &CensusContext, object: &CountedObject, origin: Point) {
    let kind = &mut kinds[object.kind];
    let mut place = origin + object.middle;
    if !context.extent.contains(Rect::of_cell(place)) {
        place = context.topology.wrap(place);
    }
    kind.add_place(place);
    kind.count += 1;
    kind.cells += object.cells;
}
