//! Counts the objects of one patch after another, and caches the objects of each cluster that it has named.

use std::collections::HashMap;

use super::cluster::{self, ClusterFinder, PatchCoord};
use super::oversized::ClusterPart;
use super::patch::merge_into;
use super::sizes::MAX_LISTED_PATHOLOGICAL;
use super::{CellSet, CensusContext, ObjectKind, Patch, PeriodicObject, apgcode, separate};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// The maximum total number of cells in one counter's cache, which bounds its memory. The clusters that recur in ash
/// have far fewer cells than this.
const MAX_CACHED_CELLS: usize = 1 << 22;

/// One of the objects in a cluster.
#[derive(Clone, Copy)]
struct CountedObject {
    /// The index of the object's kind in `ObjectCounter::kinds`.
    kind: usize,
    cells: u64,
    /// The middle of the object's bounding box, relative to the origin that is passed to `record`.
    middle: Point,
}

/// The counts and caches of one thread.
#[derive(Default)]
pub struct ObjectCounter {
    kinds: Vec<ObjectKind>,
    /// Maps each code to its index in `kinds`.
    kind_of_code: HashMap<String, usize>,
    /// Maps the live cells of an inactive cluster to its objects. Both are relative to the cluster's first cell, and
    /// each cell is packed as `x << 16 | y`.
    cache: HashMap<Box<[u32]>, Box<[CountedObject]>>,
    /// The total length of the keys in `cache`.
    cached_cells: usize,
    /// Maps the cells of a ship to its objects. Both are relative to the ship's first cell.
    ship_cache: HashMap<CellSet, Box<[CountedObject]>>,
    /// A buffer for the current cluster's key in `cache`, so that a lookup does not allocate.
    key: Vec<u32>,
    /// The number of PATHOLOGICAL clusters that have been given their own entry in `kinds`.
    listed_pathological: usize,
}

impl ObjectCounter {
    /// Counts the clusters whose first cell lies in `inner`, and returns this patch's parts of oversized clusters.
    ///
    /// The patch must have its active objects erased. It must cover `inner` with the cluster margin and
    /// `ACTIVITY_SPAN` more cells.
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
                // The cluster's first cell in reading order lies in another patch, so it is counted there.
            } else if coords.iter().any(|&coord| cluster::is_set(&active, coord)) {
                self.count_unnamed(context, apgcode::PATHOLOGICAL, &cluster::live_cells(now, coords));
            } else if context.topology.dead_border().is_some_and(|border| !border.contains(rect.grown(1))) {
                self.count_at_border(context, &cluster::live_cells(now, coords));
            } else {
                self.count_inactive(context, now, coords);
            }
        });
        parts
    }

    /// Counts a cluster that touches a dead border. It bypasses the cache, because the border may affect it.
    fn count_at_border(&mut self, context: &CensusContext, cells: &CellSet) {
        let border = context.topology.dead_border();
        match PeriodicObject::detect(context.rule, cells.clone(), context.generation, ACTIVITY_SPAN, border) {
            Some(periodic) => self.count_uncached(context, &periodic),
            None => self.count_unnamed(context, apgcode::PATHOLOGICAL, cells),
        }
    }

    /// Counts a cluster that has no active cell. Nearly all clusters take this path, and nearly all of those are found
    /// in the cache.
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
        let objects = self.separate_and_name(context, periodic);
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

    /// Counts the objects that make up one active object.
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
            let objects = self.separate_and_name(context, periodic);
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
            let objects = self.separate_and_name(context, periodic);
            for object in &objects {
                record(&mut self.kinds, context, object, Point::default());
            }
        } else if context.topology.dead_border().is_some() {
            self.count_unnamed(context, apgcode::AGAINST_BORDER, cells);
        } else {
            self.count_unnamed(context, &apgcode::oversized(periodic.period(), cells.cells().len() as u64), cells);
        }
    }

    /// Counts `cells` as one object, under a `code` that does not spell out its cells.
    fn count_unnamed(&mut self, context: &CensusContext, code: &str, cells: &CellSet) {
        if code == apgcode::PATHOLOGICAL && self.listed_pathological < MAX_LISTED_PATHOLOGICAL {
            // Forgetting the code gives this cluster its own entry in `kinds`, from which `Census::of_kinds` lists it.
            self.kind_of_code.remove(code);
            self.listed_pathological += 1;
        }
        let object = self.counted_object(code, cells);
        record(&mut self.kinds, context, &object, Point::default());
    }

    /// Splits a cluster into its objects, and finds the kind of each. It does not count them.
    fn separate_and_name(&mut self, context: &CensusContext, periodic: PeriodicObject) -> Box<[CountedObject]> {
        let objects = separate::objects(context.rule, periodic);
        objects.iter().map(|object| self.counted_object(&apgcode::of(object), &object.phases()[0])).collect()
    }

    /// Describes an object without counting it. A code that is new gets an entry in `kinds`.
    fn counted_object(&mut self, code: &str, cells: &CellSet) -> CountedObject {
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

/// Adds one object, whose position is relative to `origin`, to the totals of its kind.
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
