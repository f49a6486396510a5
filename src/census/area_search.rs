//! Searches one active area for movers: first among its clusters, and then by velocity.

use super::cluster::{self, Marks, Spot};
use super::velocity::{Phases, square};
use super::{Orbit, Patch, Patience, Shape, Space};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{BitGrid, Point, Rect};

/// The ships of a stream are checked this far from the edge of the patch, so that each is seen whole.
const STREAM_MARGIN: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// What is found must not depend on how the world was cut into areas.
    FindAll,
    /// The first activity that is not explained ends the search.
    ExplainAll,
}

#[derive(Default)]
pub struct Findings {
    /// The clusters that repeat.
    pub clusters: Vec<Orbit>,
    /// The ships that were found by their velocity. One may hold some of the clusters.
    pub ships: Vec<Orbit>,
    pub has_unexplained: bool,
    /// Whether some of that is in a cluster that is too large over the longest span.
    pub is_oversized: bool,
    /// The box round the area's cells that belong to no ship.
    pub ashore: Option<Rect>,
}

/// `patch` is the distinct part of `inner` with its clusters and the longest span.
pub fn search(space: &Space, inner: Rect, patch: Patch, patience: Patience, goal: Goal) -> Findings {
    let (needed, shortest) = (space.with_clusters(inner, 0), Patience::Glance.longest_span());
    let rect = space.with_clusters(inner, shortest);
    let phases_up_to = |span: u32| {
        let phases = patch.part(space, space.distinct_part(space.with_clusters(inner, span))).phases(space, span + 1);
        phases.into_iter().map(|phase| phase.into_part(space, rect)).collect::<Vec<Patch>>()
    };
    let phases = phases_up_to(shortest);
    let mut active = phases[0].clone();
    cluster::merge_into(&mut active.cells, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
    let mut search = Search { space, inner, phases: &phases, active, found: Findings::default() };

    // A cluster that is too large already only grows with the span, so the longer ones leave it alone.
    let (mut oversized, mut small) = (BitGrid::new(phases[0].cells.size(), 1), Vec::new());
    let mut seeds = oversized.clone();
    search.visit_clusters(cluster::ever_live(&phases), None, |search, spots, is_oversized| {
        set_all(if is_oversized { &mut oversized } else { &mut seeds }, spots);
        if !is_oversized {
            small.push(spots.to_vec());
        } else if goal == Goal::FindAll {
            search.try_stream(spots);
        }
    });
    let longer_spans = if small.is_empty() { &[] } else { &patience.spans()[1..] };
    for (&span, marks) in longer_spans.iter().zip(patch.ever_live(space, needed, longer_spans)).rev() {
        search.visit_clusters(marks.into_part(space, rect).cells, Some(&seeds), |search, spots, is_oversized| {
            if !is_oversized {
                search.try_cluster(spots, span);
            } else if span == patience.longest_span() && goal == Goal::ExplainAll {
                set_all(&mut oversized, spots);
            }
        });
    }
    for spots in &small {
        if spots.iter().any(|&spot| cluster::is_set(&search.active.cells, spot)) {
            search.try_cluster(spots, shortest);
        }
    }
    if goal == Goal::ExplainAll
        && !search.explain_by_velocity(&phases)
        && patience != Patience::Glance
        && !small.is_empty()
    {
        search.explain_by_velocity(&phases_up_to(Patience::Usual.longest_span()));
    }
    search.finish(oversized)
}

fn set_all(grid: &mut BitGrid, spots: &[Spot]) {
    spots.iter().for_each(|&[x, y]| grid.set_state(x.into(), y.into(), 1));
}

struct Search<'a> {
    space: &'a Space,
    inner: Rect,
    /// Up to the shortest span.
    phases: &'a [Patch],
    /// The active cells that nothing accounts for yet.
    active: Patch,
    found: Findings,
}

impl Search<'_> {
    /// Visits each cluster that has unexplained activity in the area, and among `seeds` if there are any.
    /// A visit hears whether the cluster is too large to be an object.
    fn visit_clusters(
        &mut self,
        marks: BitGrid,
        seeds: Option<&BitGrid>,
        mut visit: impl FnMut(&mut Self, &[Spot], bool),
    ) {
        let (space, now, mut active) = (self.space, &self.phases[0], self.active.cells.clone());
        if let Some(seeds) = seeds {
            cluster::merge_into(&mut active, seeds, |a, b| a & b);
        }
        let area = now.area(self.inner).expect("a patch holds its own middle");
        Marks::new(marks, space, now, self.inner).drain(area, Some(&active), |spots, bounds| {
            visit(self, spots, space.is_oversized(bounds.at(Point::default())))
        });
    }

    /// Runs a cluster alone, and keeps it if it repeats within `span`.
    fn try_cluster(&mut self, spots: &[Spot], span: u32) {
        let (space, cells) = (self.space, cluster::live_cells(&self.phases[0], spots));
        if let Some(orbit) = Orbit::trace(space.law, cells, space.generation, span, space.walls()) {
            spots.iter().for_each(|&[x, y]| self.active.cells.set_state(x.into(), y.into(), 0));
            self.found.clusters.push(orbit);
        }
    }

    /// Takes the ships out of an oversized cluster, if all its activity in sight is ships.
    fn try_stream(&mut self, spots: &[Spot]) {
        let (now, phases) = (&self.phases[0], Phases { space: self.space, patches: self.phases });
        let in_sight =
            self.inner.union(now.rect.grown(-STREAM_MARGIN.min(now.rect.width().min(now.rect.height()) as i64 / 3)));
        let (mut ships, mut left) = (Vec::new(), None::<Patch>);
        for cell in spots.iter().map(|&spot| cluster::place(now, spot)) {
            if left.as_ref().unwrap_or(&self.active).is_live(cell)
                && now.is_live(cell)
                && in_sight.contains(Rect::of_cell(cell))
            {
                let Some(ship) = phases.ship_at(cell) else { return };
                let left = left.get_or_insert_with(|| self.active.clone());
                ship.phases()[0].paint(&mut left.cells, left.rect, 0);
                ships.push(ship);
            }
        }
        ships.into_iter().for_each(|ship| self.add_ship(ship));
    }

    /// Returns whether every active cell that is left in the area is a ship's.
    fn explain_by_velocity(&mut self, patches: &[Patch]) -> bool {
        let phases = Phases { space: self.space, patches };
        for &cell in self.active.shape_within(self.inner).cells() {
            // A cell that is active because it will be born has its cause nearby.
            let mut seeds =
                square(cell, 0).chain(square(cell, ACTIVITY_SPAN.into())).filter(|&seed| patches[0].is_live(seed));
            let mut tried = Vec::new();
            while self.active.is_live(cell) {
                let is_new = |seed: &Point| !tried.iter().any(|ship: &Shape| ship.index_of(*seed).is_some());
                let seed = seeds.find(|seed| self.active.is_live(*seed) && is_new(seed));
                let Some(ship) = seed.and_then(|seed| phases.ship_at(seed)) else { return false };
                tried.push(ship.phases()[0].clone());
                self.add_ship(ship);
            }
        }
        true
    }

    /// Keeps a ship if it accounts for any activity in the area.
    fn add_ship(&mut self, ship: Orbit) {
        let cells = ship.phases()[0].union(&ship.at(self.space.generation.wrapping_add(ACTIVITY_SPAN.into())));
        let explains =
            cells.cells().iter().any(|&cell| self.inner.contains(Rect::of_cell(cell)) && self.active.is_live(cell));
        if explains {
            cells.paint(&mut self.active.cells, self.active.rect, 0);
            self.found.ships.push(ship);
        }
    }

    fn finish(mut self, mut oversized: BitGrid) -> Findings {
        let mut ashore = self.phases[0].clone();
        let area = ashore.area(self.inner).expect("a patch holds its own middle");
        let ships = self.found.clusters.iter().chain(&self.found.ships).filter(|orbit| orbit.is_ship());
        ships.for_each(|ship| ashore.paint(self.space, ship, self.space.generation, 0));
        self.found.ashore = ashore.shape_within(self.inner).bounds();

        cluster::merge_into(&mut oversized, &self.active.cells, |a, b| a & b);
        let has_cells = |grid: &BitGrid| grid.cropped(area).words().iter().any(|&word| word != 0);
        Findings { has_unexplained: has_cells(&self.active.cells), is_oversized: has_cells(&oversized), ..self.found }
    }
}
