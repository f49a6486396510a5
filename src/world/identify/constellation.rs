//! Picks a *constellation* out of a world: the cells that work together with a chosen one, however far apart they lie.
//!
//! The surroundings of the chosen cell are run for a while, and every cell belongs to the group of the cells that it
//! came from. Groups join whenever they come near enough to interact. So the parts of a gun or of a Cordership join,
//! but the gliders that a gun has already fired do not.

use foldhash::{HashMap, HashMapExt};

use super::probe::Probe;
use super::snapshot::Snapshot;
use crate::census::PeriodicObject;
use crate::engine::MemoryLimits;
use crate::life::{BitGrid, Point, Rect, Topology};
use crate::world::SimulationError;
use crate::world::progress::Reporter;
use crate::world::simulation::Capture;

/// Only the cells within this distance of the chosen one are considered.
const RADIUS: i64 = 400;

/// The number of generations for which the surroundings are run. All parts of a Cordership meet within this time.
const GENERATIONS: u64 = 400;

/// Fewer generations are run once so many cells have been followed in all, which takes about a second.
const MAX_FOLLOWED_CELLS: u64 = 5_000_000;

/// Returns the rectangle of the world in which to look for the constellation at `cell`.
pub fn surroundings(cell: Point, topology: Topology) -> Rect {
    let rect = Rect::of_cell(cell).grown(RADIUS);
    match topology.period() {
        // A small torus is cut open as far from the cell as possible.
        Some(torus) => {
            let left = rect.left.max(cell.x - torus.x / 2);
            let top = rect.top.max(cell.y - torus.y / 2);
            Rect { left, top, right: rect.right.min(left + torus.x), bottom: rect.bottom.min(top + torus.y) }
        }
        None => rect,
    }
}

pub struct Constellation {
    /// The constellation's own cells, on the open plane and where they are in the world.
    pub pattern: Capture,
    pub bounds: Rect,
}

impl Constellation {
    /// Returns the constellation of the live cell that is nearest to `cell`, if one lies within `radius`.
    ///
    /// If that cell belongs to a `known` object that nothing disturbs, the result is `None` too, since the object is
    /// then all that there is to find.
    pub fn at(
        surroundings: &Capture,
        cell: Point,
        radius: u32,
        known: Option<&PeriodicObject>,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<Self>, SimulationError> {
        let mut probe = Probe::new(surroundings, MemoryLimits::of_host(), reporter)?;
        let start = probe.snapshot(0)?;
        let Some(chosen) = nearest_cell(&start, cell, radius) else { return Ok(None) };

        let mut groups = Groups::new(&start, probe.rule().range());
        let mut is_disturbed = known.is_none();
        let mut followed_cells = 0;
        for age in 1..=GENERATIONS {
            let snapshot = probe.snapshot(age)?;
            groups.advance_to(&snapshot);
            if let Some(object) = known {
                let expected = object.at(probe.generation_at(age));
                is_disturbed |= expected.cells().iter().any(|&cell| snapshot.state(cell) == 0);
            }
            followed_cells += snapshot.population;
            if followed_cells > MAX_FOLLOWED_CELLS {
                break;
            }
        }
        if !is_disturbed {
            return Ok(None);
        }

        let chosen_group = groups.group_at_start(chosen);
        let mut cells = Vec::new();
        start.for_each_cell(|cell, state| {
            if groups.group_at_start(cell) == chosen_group {
                cells.push((cell, state));
            }
        });
        let bounds = cells.iter().fold(Rect::of_cell(chosen), |bounds, &(cell, _)| bounds.union(Rect::of_cell(cell)));
        let mut grid = BitGrid::new(bounds.size().expect("the surroundings are small"), probe.rule().planes());
        for (cell, state) in cells {
            grid.set_state((cell.x - bounds.left) as u32, (cell.y - bounds.top) as u32, state);
        }
        let pattern = Capture::of_cells(grid, bounds.corner(), probe.rule(), probe.generation_at(0));
        Ok(Some(Self { pattern, bounds }))
    }
}

fn nearest_cell(snapshot: &Snapshot, target: Point, radius: u32) -> Option<Point> {
    let reach = Rect::of_cell(target).grown(radius.into());
    let mut near = Vec::new();
    snapshot.for_each_cell(|cell, _| {
        if reach.contains(Rect::of_cell(cell)) {
            near.push(cell);
        }
    });
    near.into_iter().min_by_key(|cell| (cell.x - target.x).pow(2) + (cell.y - target.y).pow(2))
}

/// The groups to which the occupied *sites* belong. A site is a square whose side is the rule's range, so that a cell
/// always comes from the sites next to its own.
struct Groups {
    site_side: i64,
    /// A forest of the group numbers, in which each number leads to that of the group that it has joined.
    parents: Vec<usize>,
    at_start: HashMap<Point, usize>,
    now: HashMap<Point, usize>,
}

impl Groups {
    fn new(start: &Snapshot, range: u32) -> Self {
        let mut groups =
            Self { site_side: range.into(), parents: Vec::new(), at_start: HashMap::new(), now: HashMap::new() };
        start.for_each_cell(|cell, _| {
            groups.now.insert(groups.site_of(cell), groups.parents.len());
            groups.parents.push(groups.parents.len());
        });
        groups.at_start = groups.now.clone();
        groups.join_neighbours();
        groups
    }

    fn site_of(&self, cell: Point) -> Point {
        Point { x: cell.x.div_euclid(self.site_side), y: cell.y.div_euclid(self.site_side) }
    }

    fn group_at_start(&mut self, cell: Point) -> usize {
        self.root(self.at_start[&self.site_of(cell)])
    }

    fn root(&mut self, mut group: usize) -> usize {
        while self.parents[group] != group {
            self.parents[group] = self.parents[self.parents[group]];
            group = self.parents[group];
        }
        group
    }

    /// Gives each cell of the next generation the group of a cell that it came from. Those are all in one group.
    fn advance_to(&mut self, next: &Snapshot) {
        let mut sites = HashMap::with_capacity(self.now.len());
        next.for_each_cell(|cell, _| {
            let site = self.site_of(cell);
            let mut around = [0, -1, 1].into_iter().flat_map(|y| [0, -1, 1].map(|x| site + Point { x, y }));
            if let Some(&group) = around.find_map(|parent| self.now.get(&parent)) {
                sites.insert(site, group);
            }
        });
        self.now = sites;
        self.join_neighbours();
    }

    /// Joins the groups of all sites that are at most two apart, and so share a neighbour.
    fn join_neighbours(&mut self) {
        let later_in_reading_order: Vec<Point> = (0..=2)
            .flat_map(|y| (-2..=2).map(move |x| Point { x, y }))
            .filter(|step| step.y > 0 || step.x > 0)
            .collect();
        let sites = std::mem::take(&mut self.now);
        for (&site, &group) in &sites {
            for &other in later_in_reading_order.iter().filter_map(|&step| sites.get(&(site + step))) {
                let root = self.root(other);
                self.parents[root] = self.root(group);
            }
        }
        self.now = sites;
    }
}
