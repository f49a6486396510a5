//! Counts the objects of one patch after another, and caches the objects of each cluster that it has named.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::cluster::{self, ClusterFinder, PatchCoord};
use super::occupancy::Occupancy;
use super::oversized::ClusterPart;
use super::sizes::MAX_LISTED_PATHOLOGICAL;
use super::small_cluster::{FIRST_COLUMN, FIRST_ROW, Rows, SQUARE_SIDE, Square, SquarePlace};
use super::{CellSet, CensusContext, ObjectKind, Patch, PeriodicObject, apgcode, separate, unseparated};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, BitGrid, Point, Rect};

/// The maximum total number of cells in one counter's cache, which bounds its memory. The clusters that recur in ash
/// have far fewer cells than this.
const MAX_CACHED_CELLS: usize = 1 << 22;

/// The maximum number of small clusters in one counter's cache. A billion cells of Life's ash have about 5,000.
const MAX_CACHED_SQUARES: usize = 1 << 16;

/// When a cluster is separated if its objects may depend on its phase.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Separation {
    #[default]
    AtOnce,
    /// The cluster is counted as a whole, for `unseparated::separate_at`.
    PutOff,
}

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
    separation: Separation,
    kinds: Vec<ObjectKind>,
    /// The periods of the clusters that have been counted.
    pub periods: BTreeSet<u64>,
    /// The bounding box of all clusters that were met and fit no square, whether or not they were counted here.
    pub large_cluster_bounds: Option<Rect>,
    /// The bounding box of the parts of oversized clusters that were met.
    pub oversized_bounds: Option<Rect>,
    /// Maps the live cells of a small inactive cluster to its objects, which are relative to the cluster's first cell.
    small_cache: HashMap<Square, Box<[CountedObject]>>,
    /// Maps each code to its index in `kinds`.
    kind_of_code: HashMap<String, usize>,
    /// Maps the live cells of any other inactive cluster to its objects. Both are relative to the cluster's first cell,
    /// and each cell is packed as `x << 16 | y`.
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
    pub fn new(separation: Separation) -> Self {
        Self { separation, ..Self::default() }
    }

    /// Counts the clusters whose first cell lies in `inner`, and returns this patch's parts of oversized clusters.
    ///
    /// The patch must have its active objects erased. It must cover `inner` with the cluster margin and
    /// `ACTIVITY_SPAN` more cells.
    pub fn count_patch(&mut self, context: &CensusContext, inner: Rect, patch: &Patch) -> Vec<ClusterPart> {
        let area = patch.area(inner).expect("a patch holds its own middle");
        let Occupancy { ever_live, active } = Occupancy::of(context, patch, context.with_cluster_margin(inner, 0));
        let active = active.as_ref();
        let has_square = first_cells_with_squares(context, inner, patch);
        let mut coords = Vec::new();
        let mut parts = Vec::new();
        // Only oversized clusters need every phase of the whole patch.
        let mut phases = None;
        ClusterFinder::new(ever_live, context, patch, inner).for_each_first_cell(area, None, |finder, x, y| {
            if has_square.is_some_and(|area| (area.x..area.right()).contains(&x) && area.rows().contains(&y))
                && let Some(cells) = take_small_cluster(finder, patch, active, x, y)
            {
                return self.count_small(context, cells, cluster::world_point(patch, [x as u16, y as u16]));
            }
            let bounds = finder.flood_fill(x, y, &mut coords).at(patch.rect.corner());
            if context.is_oversized(bounds) {
                self.oversized_bounds = Some(self.oversized_bounds.unwrap_or(bounds).union(bounds));
                let phases = phases.get_or_insert_with(|| patch.clone().phases(ACTIVITY_SPAN + 1));
                parts.push(ClusterPart::new(context, inner, phases, &coords));
            } else {
                self.large_cluster_bounds = Some(self.large_cluster_bounds.unwrap_or(bounds).union(bounds));
                self.count_large(context, patch, active, &coords, bounds);
            }
        });
        parts
    }

    /// Counts a small cluster that has no active cell and touches no dead border. `cells` are its live cells, and
    /// `origin` is its first cell. Nearly all clusters take this path, and nearly all of those are found in the cache.
    #[inline(always)]
    fn count_small(&mut self, context: &CensusContext, cells: Square, origin: Point) {
        if let Some(objects) = self.small_cache.get(&cells) {
            for object in objects {
                record(&mut self.kinds, context, object, origin);
            }
        } else if let Some(objects) = self.count_new_cluster(context, cells.to_cells(), origin) {
            if self.small_cache.len() >= MAX_CACHED_SQUARES {
                self.small_cache.clear();
            }
            self.small_cache.insert(cells, objects);
        }
    }

    /// Counts any other cluster that is not oversized, unless it belongs to another patch.
    fn count_large(
        &mut self,
        context: &CensusContext,
        patch: &Patch,
        active: Option<&BitGrid>,
        coords: &[PatchCoord],
        bounds: Rect,
    ) {
        if coords.iter().any(|&[x, y]| (y, x) < (coords[0][1], coords[0][0])) {
            // The cluster's first cell in reading order lies in another patch, so it is counted there.
        } else if active.is_some_and(|active| coords.iter().any(|&coord| cluster::is_set(active, coord))) {
            self.count_unnamed(context, apgcode::PATHOLOGICAL, &cluster::live_cells(patch, coords));
        } else if context.topology.dead_border().is_some_and(|border| !border.contains(bounds.grown(1))) {
            self.count_at_border(context, &cluster::live_cells(patch, coords));
        } else {
            self.count_inactive(context, patch, coords);
        }
    }

    /// Counts a cluster that touches a dead border. It bypasses the cache, because the border may affect it.
    fn count_at_border(&mut self, context: &CensusContext, cells: &CellSet) {
        let border = context.topology.dead_border();
        match PeriodicObject::detect(context.rule, cells.clone(), context.generation, ACTIVITY_SPAN, border) {
            Some(periodic) => self.count_uncached(context, &periodic),
            None => self.count_unnamed(context, apgcode::PATHOLOGICAL, cells),
        }
    }

    /// Counts a large cluster that has no active cell and touches no dead border.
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
        let Some(objects) = self.count_new_cluster(context, cells, origin) else { return };
        self.cached_cells += self.key.len();
        if self.cached_cells > MAX_CACHED_CELLS {
            self.cache = HashMap::default();
            self.cached_cells = self.key.len();
        }
        self.cache.insert(self.key[..].into(), objects);
    }

    /// Separates, names and counts an inactive cluster that is in no cache. Its `cells` are relative to `origin`.
    /// Returns its objects, or `None` if it does not repeat on its own.
    #[cold]
    fn count_new_cluster(
        &mut self,
        context: &CensusContext,
        cells: CellSet,
        origin: Point,
    ) -> Option<Box<[CountedObject]>> {
        let Some(periodic) = PeriodicObject::detect(context.rule, cells.clone(), 0, ACTIVITY_SPAN, None) else {
            self.count_unnamed(context, apgcode::PATHOLOGICAL, &cells.moved(origin));
            return None;
        };
        let objects = self.separate_and_name(context, periodic);
        for object in &objects {
            record(&mut self.kinds, context, object, origin);
        }
        Some(objects)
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
        self.periods.insert(periodic.period());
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
        self.periods.insert(periodic.period());
        if self.separation == Separation::PutOff
            && periodic.period() > 1
            && separate::codes_in_any_phase(context.rule, &periodic).is_none()
        {
            let cells = &periodic.phases()[0];
            return Box::new([self.counted_object(&unseparated::code_of(cells), cells)]);
        }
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

/// Returns the area of a patch in which a cluster's first cell may lie for the cluster to be sought in a square. The
/// whole square must be exact, and is then also clear of any dead border.
fn first_cells_with_squares(context: &CensusContext, inner: Rect, patch: &Patch) -> Option<Area> {
    let side = i64::from(SQUARE_SIDE);
    if context.is_oversized(Rect { left: 0, top: 0, right: side, bottom: side }) {
        return None;
    }
    let exact = context.with_cluster_margin(inner, 0);
    let first_cells = Rect {
        left: exact.left + i64::from(FIRST_COLUMN),
        top: exact.top + i64::from(FIRST_ROW),
        right: exact.right + i64::from(FIRST_COLUMN) - side,
        bottom: exact.bottom + i64::from(FIRST_ROW) - side,
    };
    patch.area(first_cells)
}

/// Takes the cluster whose first cell is at `(x, y)` from the finder, and returns its live cells. Returns `None`, and
/// leaves the cluster, if it does not fit a square or has an `active` cell.
#[inline(always)]
fn take_small_cluster(
    finder: &mut ClusterFinder,
    patch: &Patch,
    active: Option<&BitGrid>,
    x: u32,
    y: u32,
) -> Option<Square> {
    let place = SquarePlace::around(&patch.cells, x, y);
    // The upper half of the square is tried first, since it holds the commonest objects.
    if let Some(cluster) = finder.take_small::<2>(place, active) {
        return Some(cluster.and(Rows::read(&patch.cells, place)).to_square());
    }
    let cluster = finder.take_small::<4>(place, active)?;
    Some(cluster.and(Rows::read(&patch.cells, place)))
}

/// Adds one object, whose position is relative to `origin`, to the totals of its kind.
#[inline(always)]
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
