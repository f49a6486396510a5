//! Names the clusters that the fast paths find, as the census would, and remembers the answers.

use foldhash::HashMap;

use super::kinds::{KindId, Kinds};
use crate::census::cluster::PatchCoord;
use crate::census::{CellSet, IsotropicRule, PeriodSearch, PeriodicObject, codes_in_any_phase};
use crate::life::Point;

/// The cache is emptied when it exceeds this many cells, to bound its memory. The clusters that recur have far fewer.
const MAX_CACHED_CELLS: usize = 1 << 20;

/// The maximum width or height of a cluster that is named here. It is well within the census's own limits.
const MAX_CLUSTER_SIDE: u64 = 160;

/// A cluster's live cells in reading order, relative to the corner of their bounding box. Each cell has its y in the
/// high 16 bits and its x in the low 16 bits.
type Shape = [u32];

struct Entry {
    /// The objects in the cluster, or `None` if only the full census can name them.
    objects: Option<Box<[KindId]>>,
    /// The number of times that this shape has been looked up.
    hits: u64,
}

/// A cache that maps the shape of a cluster to the objects in it.
pub struct ClusterNames {
    pub kinds: Kinds,
    rule: IsotropicRule,
    cache: HashMap<Box<Shape>, Entry>,
    cached_cells: usize,
    /// The shape that is being looked up. The buffer is kept to avoid an allocation for each cluster.
    shape: Vec<u32>,
}

impl ClusterNames {
    pub fn new(rule: IsotropicRule) -> Self {
        Self { kinds: Kinds::default(), rule, cache: HashMap::default(), cached_cells: 0, shape: Vec::new() }
    }

    /// Returns the objects in a cluster that stays in place, given its live cells, or `None` if they are not certain.
    pub fn of(&mut self, cells: &[PatchCoord]) -> Option<&[KindId]> {
        write_shape(cells.iter().map(|&[x, y]| Point { x: x.into(), y: y.into() }), &mut self.shape);
        if !self.cache.contains_key(&self.shape[..]) {
            self.add_shape_to_cache();
        }
        let entry = self.cache.get_mut(&self.shape[..])?;
        entry.hits += 1;
        entry.objects.as_deref()
    }

    /// Returns each named cluster in the cache, as its cells, its objects and the number of times it was looked up.
    pub fn named(&self) -> impl Iterator<Item = (CellSet, &[KindId], u64)> {
        self.cache.iter().filter_map(|(shape, entry)| Some((cells_of(shape), entry.objects.as_deref()?, entry.hits)))
    }

    /// Names the cluster in `self.shape`, and caches the answer for each of its phases.
    fn add_shape_to_cache(&mut self) {
        if self.cached_cells > MAX_CACHED_CELLS {
            self.cache = HashMap::default();
            self.cached_cells = 0;
        }
        let cells = cells_of(&self.shape);
        let cluster = self.stationary_cluster(cells.clone());
        let codes = cluster.as_ref().and_then(|cluster| codes_in_any_phase(self.rule, cluster));
        let objects: Option<Box<[KindId]>> = codes.map(|codes| codes.iter().map(|code| self.kinds.id(code)).collect());
        let phases = match &cluster {
            Some(cluster) => cluster.phases(),
            None => std::slice::from_ref(&cells),
        };
        for phase in phases {
            let mut shape = Vec::new();
            write_shape(phase.cells().iter().copied(), &mut shape);
            self.cached_cells += shape.len();
            self.cache.insert(shape.into(), Entry { objects: objects.clone(), hits: 0 });
        }
    }

    /// Runs `cells` until they repeat. Returns `None` if they do not, or if they are a ship or too large.
    fn stationary_cluster(&self, cells: CellSet) -> Option<PeriodicObject> {
        let max_period = PeriodSearch::Long.longest_span();
        let cluster = PeriodicObject::detect(self.rule, cells, 0, max_period, None)?;
        if cluster.is_ship() {
            return None;
        }
        let bounds = cluster.bounds_at(0);
        if bounds.width().max(bounds.height()) > MAX_CLUSTER_SIDE {
            return None;
        }
        Some(cluster)
    }
}

/// Replaces the contents of `shape` with the `Shape` of `cells`.
#[inline(always)]
fn write_shape(cells: impl Iterator<Item = Point> + Clone, shape: &mut Vec<u32>) {
    let (left, top) = cells.clone().fold((i64::MAX, i64::MAX), |(x, y), cell| (x.min(cell.x), y.min(cell.y)));
    shape.clear();
    shape.extend(cells.map(|cell| ((cell.y - top) << 16 | (cell.x - left)) as u32));
    shape.sort_unstable();
}

fn cells_of(shape: &Shape) -> CellSet {
    shape.iter().map(|&cell| Point { x: (cell & 0xffff).into(), y: (cell >> 16).into() }).collect()
}
