//! Names the clusters that the fast paths find, as the census would, and remembers the answers.

use foldhash::HashMap;

use super::kinds::{KindId, Kinds};
use crate::census::cluster::PatchCoord;
use crate::census::{CellSet, IsotropicRule, PeriodSearch, PeriodicObject, codes_in_any_phase};
use crate::life::Point;

/// Bounds the cache's memory. The clusters that recur are far fewer.
const MAX_CACHED_CELLS: usize = 1 << 20;

/// The census has limits of its own on a cluster's side. This is well within them.
const LARGEST_SIDE: u64 = 160;

/// Live cells in reading order, from the corner of their box. Each has y in its high half.
type Shape = [u32];

struct Entry {
    /// It is `None` where only the census can tell.
    objects: Option<Box<[KindId]>>,
    hits: u64,
}

pub struct ClusterNames {
    pub kinds: Kinds,
    rule: IsotropicRule,
    cache: HashMap<Box<Shape>, Entry>,
    cached_cells: usize,
    shape: Vec<u32>,
}

impl ClusterNames {
    pub fn new(rule: IsotropicRule) -> Self {
        Self { kinds: Kinds::default(), rule, cache: HashMap::default(), cached_cells: 0, shape: Vec::new() }
    }

    /// The objects in a cluster that stays in place, from its live cells. Returns `None` if that is not sure.
    pub fn of(&mut self, cells: &[PatchCoord]) -> Option<&[KindId]> {
        write_shape(cells.iter().map(|&[x, y]| Point { x: x.into(), y: y.into() }), &mut self.shape);
        if !self.cache.contains_key(&self.shape[..]) {
            self.learn();
        }
        let entry = self.cache.get_mut(&self.shape[..])?;
        entry.hits += 1;
        entry.objects.as_deref()
    }

    /// Each cluster that has been named: its cells, its objects, and how often it was asked about.
    pub fn named(&self) -> impl Iterator<Item = (CellSet, &[KindId], u64)> {
        self.cache.iter().filter_map(|(shape, entry)| Some((cells_of(shape), entry.objects.as_deref()?, entry.hits)))
    }

    fn learn(&mut self) {
        if self.cached_cells > MAX_CACHED_CELLS {
            self.cache = HashMap::default();
            self.cached_cells = 0;
        }
        let cells = cells_of(&self.shape);
        let longest = PeriodSearch::Long.longest_span();
        let cluster = PeriodicObject::detect(self.rule, cells.clone(), 0, longest, None).filter(|cluster| {
            !cluster.is_ship() && cluster.bounds_at(0).width().max(cluster.bounds_at(0).height()) <= LARGEST_SIDE
        });
        let codes = cluster.as_ref().and_then(|cluster| codes_in_any_phase(self.rule, cluster));
        let objects: Option<Box<[KindId]>> = codes.map(|codes| codes.iter().map(|code| self.kinds.id(code)).collect());
        for phase in cluster.as_ref().map_or(std::slice::from_ref(&cells), PeriodicObject::phases) {
            let mut shape = Vec::new();
            write_shape(phase.cells().iter().copied(), &mut shape);
            self.cached_cells += shape.len();
            self.cache.insert(shape.into(), Entry { objects: objects.clone(), hits: 0 });
        }
    }
}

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
