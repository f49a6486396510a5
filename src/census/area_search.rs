//! Searches one active area for active objects: first among its clusters, and then by velocity.

use super::cell_set::cells_around;
use super::cluster::{self, ClusterFinder, PatchCoord};
use super::patch::merge_into;
use super::velocity::ShipFinder;
use super::{CellSet, CensusContext, Patch, PeriodSearch, PeriodicObject};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{BitGrid, Point, Rect};

/// Ships in a stream are checked only this far or more from the patch's edge, so that each lies wholly inside it.
const STREAM_MARGIN: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchGoal {
    /// What is found must not depend on how the world was cut into areas.
    FindAll,
    /// The first activity that is not explained ends the search.
    ExplainAll,
}

#[derive(Default)]
pub struct AreaFindings {
    /// The clusters that repeat.
    pub clusters: Vec<PeriodicObject>,
    /// The ships that were found by their velocity. One may hold some of the clusters.
    pub ships: Vec<PeriodicObject>,
    pub has_unexplained: bool,
    /// Whether some of that is in a cluster that is too large over the longest span.
    pub is_oversized: bool,
    /// The box round the area's cells that belong to no ship.
    pub non_ship_bounds: Option<Rect>,
}

/// `patch` covers `inner` with the cluster margin and the longest span, but on a torus holds no cell twice.
pub fn search(
    context: &CensusContext,
    inner: Rect,
    patch: Patch,
    period_search: PeriodSearch,
    goal: SearchGoal,
) -> AreaFindings {
    let needed = context.with_cluster_margin(inner, 0);
    let shortest = PeriodSearch::Short.longest_span();
    let rect = context.with_cluster_margin(inner, shortest);
    let phases_up_to = |span: u32| {
        let phases =
            patch.part(context.topology.distinct_part(context.with_cluster_margin(inner, span))).phases(span + 1);
        phases.into_iter().map(|phase| phase.into_part(rect)).collect::<Vec<Patch>>()
    };
    let phases = phases_up_to(shortest);
    let mut active = phases[0].clone();
    merge_into(&mut active.cells, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
    let mut search = AreaSearch { context, inner, phases: &phases, active, found: AreaFindings::default() };

    // A cluster that is too large already only grows with the span, so the longer ones leave it alone.
    let mut oversized = BitGrid::new(phases[0].cells.size(), 1);
    let mut small = Vec::new();
    let mut seeds = oversized.clone();
    search.visit_clusters(cluster::ever_live(&phases), None, |search, coords, is_oversized| {
        set_all(if is_oversized { &mut oversized } else { &mut seeds }, coords);
        if !is_oversized {
            small.push(coords.to_vec());
        } else if goal == SearchGoal::FindAll {
            search.try_stream(coords);
        }
    });
    let longer_spans = if small.is_empty() { &[] } else { &period_search.spans()[1..] };
    for (&span, ever_live) in longer_spans.iter().zip(patch.ever_live(needed, longer_spans)).rev() {
        search.visit_clusters(ever_live.into_part(rect).cells, Some(&seeds), |search, coords, is_oversized| {
            if !is_oversized {
                search.try_cluster(coords, span);
            } else if span == period_search.longest_span() && goal == SearchGoal::ExplainAll {
                set_all(&mut oversized, coords);
            }
        });
    }
    for coords in &small {
        if coords.iter().any(|&coord| cluster::is_set(&search.active.cells, coord)) {
            search.try_cluster(coords, shortest);
        }
    }
    if goal == SearchGoal::ExplainAll
        && !search.explain_by_velocity(&phases)
        && period_search != PeriodSearch::Short
        && !small.is_empty()
    {
        search.explain_by_velocity(&phases_up_to(PeriodSearch::Medium.longest_span()));
    }
    search.finish(oversized)
}

fn set_all(grid: &mut BitGrid, coords: &[PatchCoord]) {
    for &[x, y] in coords {
        grid.set_state(x.into(), y.into(), 1);
    }
}

struct AreaSearch<'a> {
    context: &'a CensusContext,
    inner: Rect,
    /// The patch at each generation from now to the end of the shortest span.
    phases: &'a [Patch],
    /// The active cells that nothing accounts for yet.
    active: Patch,
    found: AreaFindings,
}

impl AreaSearch<'_> {
    /// Visits each cluster that has unexplained activity in the area, and among `seeds` if there are any. The last
    /// argument of `visit` is whether the cluster is too large to be an object.
    fn visit_clusters(
        &mut self,
        ever_live: BitGrid,
        seeds: Option<&BitGrid>,
        mut visit: impl FnMut(&mut Self, &[PatchCoord], bool),
    ) {
        let context = self.context;
        let now = &self.phases[0];
        let mut active = self.active.cells.clone();
        if let Some(seeds) = seeds {
            merge_into(&mut active, seeds, |a, b| a & b);
        }
        let area = now.area(self.inner).expect("a patch holds its own middle");
        ClusterFinder::new(ever_live, context, now, self.inner).for_each_cluster(
            area,
            Some(&active),
            |coords, bounds| visit(self, coords, context.is_oversized(bounds.at(Point::default()))),
        );
    }

    /// Runs a cluster alone, and keeps it if it repeats within `span`.
    fn try_cluster(&mut self, coords: &[PatchCoord], span: u32) {
        let context = self.context;
        let cells = cluster::live_cells(&self.phases[0], coords);
        if let Some(object) =
            PeriodicObject::detect(context.rule, cells, context.generation, span, context.topology.dead_border())
        {
            for &[x, y] in coords {
                self.active.cells.set_state(x.into(), y.into(), 0);
            }
            self.found.clusters.push(object);
        }
    }

    /// Records the ships of an oversized cluster, such as a glider stream, if all the activity that it checks is ships.
    fn try_stream(&mut self, coords: &[PatchCoord]) {
        let now = &self.phases[0];
        let finder = ShipFinder { context: self.context, patches: self.phases };
        let checked =
            self.inner.union(now.rect.grown(-STREAM_MARGIN.min(now.rect.width().min(now.rect.height()) as i64 / 3)));
        let mut ships = Vec::new();
        let mut remaining = None::<Patch>;
        for cell in coords.iter().map(|&coord| cluster::world_point(now, coord)) {
            if remaining.as_ref().unwrap_or(&self.active).is_live(cell)
                && now.is_live(cell)
                && checked.contains(Rect::of_cell(cell))
            {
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

    /// Returns whether every active cell that is left in the area is a ship's.
    fn explain_by_velocity(&mut self, patches: &[Patch]) -> bool {
        let finder = ShipFinder { context: self.context, patches };
        for &cell in self.active.cells_within(self.inner).cells() {
            // A cell that is active because it will be born has its cause nearby.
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

    /// Keeps a ship if it accounts for any activity in the area.
    fn add_ship(&mut self, ship: PeriodicObject) {
        let cells = ship.phases()[0].union(&ship.at(self.context.generation.wrapping_add(ACTIVITY_SPAN.into())));
        let explains =
            cells.cells().iter().any(|&cell| self.inner.contains(Rect::of_cell(cell)) && self.active.is_live(cell));
        if explains {
            cells.paint(&mut self.active.cells, self.active.rect, 0);
            self.found.ships.push(ship);
        }
    }

    fn finish(mut self, mut oversized: BitGrid) -> AreaFindings {
        let mut without_ships = self.phases[0].clone();
        let area = without_ships.area(self.inner).expect("a patch holds its own middle");
        let ships = self.found.clusters.iter().chain(&self.found.ships).filter(|object| object.is_ship());
        for ship in ships {
            without_ships.paint(ship, self.context.generation, 0);
        }
        self.found.non_ship_bounds = without_ships.cells_within(self.inner).bounds();

        merge_into(&mut oversized, &self.active.cells, |a, b| a & b);
        let has_cells = |grid: &BitGrid| grid.cropped(area).words().iter().any(|&word| word != 0);
        AreaFindings {
            has_unexplained: has_cells(&self.active.cells),
            is_oversized: has_cells(&oversized),
            ..self.found
        }
    }
}
