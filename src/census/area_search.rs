//! Searches one active area for active objects: first among its clusters, and then by velocity.
//!
//! A *span* is a number of generations. The clusters of a span are formed from the cells that are live at any time
//! within it, and each is then run alone for that long to see whether it repeats.

use super::cell_set::cells_around;
use super::cluster::{self, ClusterFinder, PatchCoord};
use super::patch::merge_into;
use super::velocity::ShipFinder;
use super::{CellSet, CensusContext, Patch, PeriodSearch, PeriodicObject};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{BitGrid, Point, Rect};

/// The distance, in cells, from the patch's edge within which the ships of a stream are not checked, so that each ship
/// that is checked lies wholly inside the patch.
const STREAM_MARGIN: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchGoal {
    /// Find every active object. The result must not depend on how the world was cut into areas.
    FindAll,
    /// Account for all activity. The first activity that is not explained ends the search.
    ExplainAll,
}

#[derive(Default)]
pub struct AreaFindings {
    /// The clusters that repeat.
    pub clusters: Vec<PeriodicObject>,
    /// The ships that were found by their velocity. Such a ship may contain some of the `clusters`.
    pub ships: Vec<PeriodicObject>,
    /// Whether the area has active cells that none of these objects accounts for.
    pub has_unexplained: bool,
    /// Whether any of those cells is in a cluster that is oversized over the longest span.
    pub is_oversized: bool,
    /// The bounding box of the area's cells that belong to no ship.
    pub non_ship_bounds: Option<Rect>,
}

/// Finds the active objects that have an active cell in `inner`.
///
/// `patch` must cover `inner` with the cluster margin and the longest span, except that on a torus it holds no cell
/// twice.
pub fn search(
    context: &CensusContext,
    inner: Rect,
    patch: Patch,
    period_search: PeriodSearch,
    goal: SearchGoal,
) -> AreaFindings {
    let exact_rect = context.with_cluster_margin(inner, 0);
    let shortest_span = PeriodSearch::Short.longest_span();
    let rect = context.with_cluster_margin(inner, shortest_span);
    // Returns the cells of `rect` at each generation from now to the end of `span`.
    let phases_up_to = |span: u32| {
        let stepped_rect = context.topology.distinct_part(context.with_cluster_margin(inner, span));
        let phases = patch.part(stepped_rect).phases(span + 1);
        phases.into_iter().map(|phase| phase.into_part(rect)).collect::<Vec<Patch>>()
    };
    let phases = phases_up_to(shortest_span);
    let mut active = phases[0].clone();
    merge_into(&mut active.cells, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
    let mut search = AreaSearch { context, inner, phases: &phases, active, found: AreaFindings::default() };

    // Sort the clusters of the shortest span by size. A cluster only grows with the span, so the longer spans start
    // only from the cells of the small ones.
    let mut oversized_cells = BitGrid::new(phases[0].cells.size(), 1);
    let mut small_cells = oversized_cells.clone();
    let mut small_clusters = Vec::new();
    search.visit_clusters(cluster::ever_live(&phases), None, |search, coords, size| match size {
        ClusterSize::Small => {
            set_all(&mut small_cells, coords);
            small_clusters.push(coords.to_vec());
        }
        ClusterSize::Oversized => {
            set_all(&mut oversized_cells, coords);
            if goal == SearchGoal::FindAll {
                search.try_stream(coords);
            }
        }
    });

    // Try the clusters of each span, from the longest span down to the shortest.
    let longer_spans = if small_clusters.is_empty() { &[] } else { &period_search.spans()[1..] };
    for (&span, ever_live) in longer_spans.iter().zip(patch.ever_live(exact_rect, longer_spans)).rev() {
        let ever_live = ever_live.into_part(rect).cells;
        search.visit_clusters(ever_live, Some(&small_cells), |search, coords, size| {
            if size == ClusterSize::Small {
                search.try_cluster(coords, span);
            } else if span == period_search.longest_span() && goal == SearchGoal::ExplainAll {
                set_all(&mut oversized_cells, coords);
            }
        });
    }
    for coords in &small_clusters {
        if coords.iter().any(|&coord| cluster::is_set(&search.active.cells, coord)) {
            search.try_cluster(coords, shortest_span);
        }
    }

    // Any activity that is left may belong to ships that do not form clusters of their own.
    if goal == SearchGoal::ExplainAll {
        let is_explained = search.explain_by_velocity(&phases);
        if !is_explained && period_search != PeriodSearch::Short && !small_clusters.is_empty() {
            search.explain_by_velocity(&phases_up_to(PeriodSearch::Medium.longest_span()));
        }
    }
    search.finish(oversized_cells)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ClusterSize {
    Small,
    /// The cluster is too large to count as an object.
    Oversized,
}

fn set_all(grid: &mut BitGrid, coords: &[PatchCoord]) {
    for &[x, y] in coords {
        grid.set_state(x.into(), y.into(), 1);
    }
}

struct AreaSearch<'a> {
    context: &'a CensusContext,
    /// The area that is searched. The patches also cover a margin round it.
    inner: Rect,
    /// The patch at each generation from now to the end of the shortest span.
    phases: &'a [Patch],
    /// The active cells that nothing accounts for yet.
    active: Patch,
    found: AreaFindings,
}

impl AreaSearch<'_> {
    /// Visits each cluster of `ever_live` that has an unexplained active cell in the area. If `seeds` is given, that
    /// cell must also be among them.
    fn visit_clusters(
        &mut self,
        ever_live: BitGrid,
        seeds: Option<&BitGrid>,
        mut visit: impl FnMut(&mut Self, &[PatchCoord], ClusterSize),
    ) {
        let context = self.context;
        let now = &self.phases[0];
        let mut active = self.active.cells.clone();
        if let Some(seeds) = seeds {
            merge_into(&mut active, seeds, |a, b| a & b);
        }
        let area = now.area(self.inner).expect("a patch holds its own middle");
        let finder = ClusterFinder::new(ever_live, context, now, self.inner);
        finder.for_each_cluster(area, Some(&active), |coords, bounds| {
            let is_oversized = context.is_oversized(bounds.at(Point::default()));
            let size = if is_oversized { ClusterSize::Oversized } else { ClusterSize::Small };
            visit(self, coords, size);
        });
    }

    /// Runs a cluster alone, and keeps it if it repeats within `span`.
    fn try_cluster(&mut self, coords: &[PatchCoord], span: u32) {
        let context = self.context;
        let cells = cluster::live_cells(&self.phases[0], coords);
        let border = context.topology.dead_border();
        if let Some(object) = PeriodicObject::detect(context.rule, cells, context.generation, span, border) {
            for &[x, y] in coords {
                self.active.cells.set_state(x.into(), y.into(), 0);
            }
            self.found.clusters.push(object);
        }
    }

    /// Records the ships of an oversized cluster, such as a glider stream. It records none unless every live, active
    /// cell that it checks belongs to a ship.
    fn try_stream(&mut self, coords: &[PatchCoord]) {
        let now = &self.phases[0];
        let finder = ShipFinder { context: self.context, patches: self.phases };
        // The margin takes at most a third of a small patch on each side.
        let shorter_side = now.rect.width().min(now.rect.height()) as i64;
        let margin = STREAM_MARGIN.min(shorter_side / 3);
        let checked = self.inner.union(now.rect.grown(-margin));
        let mut ships = Vec::new();
        // The active cells without the ships found so far. The copy is made only once a ship is found.
        let mut remaining = None::<Patch>;
        for cell in coords.iter().map(|&coord| cluster::world_point(now, coord)) {
            let is_unexplained = remaining.as_ref().unwrap_or(&self.active).is_live(cell);
            if is_unexplained && now.is_live(cell) && checked.contains(Rect::of_cell(cell)) {
                let Some(ship) = finder.ship_at(cell) else { return };
                let remaining = remaining.get_or_insert_with(|| self.active.clone());
                ship.phases()[0].paint(&mut remaining.cells, remaining.rect, 0);
                ships.push(ship);
            }
        }
        for ship in ships {
            self.add_ship(ship);
        }
    }

    /// Searches by velocity for a ship at each active cell that is left in the area, and records the ships. Returns
    /// `false` at the first cell that no ship accounts for.
    fn explain_by_velocity(&mut self, patches: &[Patch]) -> bool {
        let finder = ShipFinder { context: self.context, patches };
        for &cell in self.active.cells_within(self.inner).cells() {
            // The cell itself is tried first. If it is active because it will be born, its cause is a live cell nearby.
            let mut seeds = cells_around(cell, 0)
                .chain(cells_around(cell, ACTIVITY_SPAN.into()))
                .filter(|&seed| patches[0].is_live(seed));
            let mut tried = Vec::new();
            while self.active.is_live(cell) {
                let is_new = |seed: &Point| !tried.iter().any(|ship: &CellSet| ship.index_of(*seed).is_some());
                let seed = seeds.find(|seed| self.active.is_live(*seed) && is_new(seed));
                let Some(ship) = seed.and_then(|seed| finder.ship_at(seed)) else { return false };
                tried.push(ship.phases()[0].clone());
                self.add_ship(ship);
            }
        }
        true
    }

    /// Records a ship, and marks its cells as explained, if it accounts for any activity in the area.
    fn add_ship(&mut self, ship: PeriodicObject) {
        let later = self.context.generation.wrapping_add(ACTIVITY_SPAN.into());
        let cells = ship.phases()[0].union(&ship.at(later));
        let is_unexplained = |&cell: &Point| self.inner.contains(Rect::of_cell(cell)) && self.active.is_live(cell);
        if cells.cells().iter().any(is_unexplained) {
            cells.paint(&mut self.active.cells, self.active.rect, 0);
            self.found.ships.push(ship);
        }
    }

    /// Completes the findings. `oversized_cells` marks the cells of the clusters that were too large.
    fn finish(mut self, mut oversized_cells: BitGrid) -> AreaFindings {
        let mut without_ships = self.phases[0].clone();
        let area = without_ships.area(self.inner).expect("a patch holds its own middle");
        let ships = self.found.clusters.iter().chain(&self.found.ships).filter(|object| object.is_ship());
        for ship in ships {
            without_ships.paint(ship, self.context.generation, 0);
        }
        self.found.non_ship_bounds = without_ships.cells_within(self.inner).bounds();

        merge_into(&mut oversized_cells, &self.active.cells, |a, b| a & b);
        let has_cells = |grid: &BitGrid| grid.cropped(area).words().iter().any(|&word| word != 0);
        AreaFindings {
            has_unexplained: has_cells(&self.active.cells),
            is_oversized: has_cells(&oversized_cells),
            ..self.found
        }
    }
}
