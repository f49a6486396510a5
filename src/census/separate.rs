//! Splits a cluster into the objects that it is made of, by the definition that lifelib uses.
//!
//! Touching is not the test: an aircraft carrier is two pieces and one object, and a bi-block is two
//! objects. Cells that touch, within a generation or across two, form an *island*. A cluster can be
//! divided if its islands can be sorted into groups that each do alone just what they did in company.
//!
//! Unlike lifelib, this divides a fleet of ships however many islands it has.

use std::collections::BTreeSet;

use super::velocity::square;
use super::{Law, Orbit, Shape};
use crate::life::Point;

/// lifelib's limits, past which it leaves a cluster whole. They are kept so that the counts agree.
const MOST_ISLANDS: usize = 16;
const MOST_SORTINGS: u64 = 1 << 20;
const MOST_GROUPS_OF_COMMON_PERIODS: usize = 4;

/// The objects in an orbit of the endless plane, each with its own period.
pub fn objects(law: Law, orbit: Orbit) -> Vec<Orbit> {
    let Some(groups) = divide(law, &orbit) else { return vec![orbit] };
    let alone = |group| Orbit::trace(law, group, 0, orbit.period() as u32, None);
    match groups.into_iter().map(alone).collect::<Option<Vec<Orbit>>>() {
        Some(parts) => parts.into_iter().flat_map(|part| objects(law, part)).collect(),
        None => vec![orbit],
    }
}

/// The first phase of each group, for the fewest groups that work.
fn divide(law: Law, orbit: &Orbit) -> Option<Vec<Shape>> {
    let islands = Islands::of(orbit);
    let sorting = match islands.count {
        0 | 1 => return None,
        2..=MOST_ISLANDS => fewest_groups(law, orbit, &islands)?,
        _ if orbit.is_ship() => groups_by_need(law, &islands)?,
        _ => return None,
    };
    let cells = || islands.phases[0].cells().iter().zip(&islands.labels[0]);
    let group = |group| cells().filter(|&(_, &island)| sorting[island] == group).map(|(&cell, _)| cell).collect();
    Some((0..=*sorting.iter().max()?).map(group).collect())
}

/// A group for each island, by lifelib's search.
fn fewest_groups(law: Law, orbit: &Orbit, islands: &Islands<'_>) -> Option<Vec<usize>> {
    let is_common = !orbit.is_ship() && orbit.period() <= 3;
    let most_groups = islands.count.min(if is_common { MOST_GROUPS_OF_COMMON_PERIODS } else { MOST_ISLANDS });
    let junctions = islands.junctions();
    (2..=most_groups)
        .take_while(|&groups| (groups as u64).saturating_pow(islands.count as u32) <= MOST_SORTINGS)
        .find_map(|groups| sort(law, &junctions, groups, &mut Vec::new()))
}

/// A group for each island, where there are too many to search. Each starts alone, and the islands of a
/// junction are joined wherever a group alone would give birth there.
fn groups_by_need(law: Law, islands: &Islands<'_>) -> Option<Vec<usize>> {
    let junctions: Vec<Junction> = islands.junctions().into_iter().flatten().collect();
    let mut sorting: Vec<usize> = (0..islands.count).collect();
    while let Some(failing) = junctions.iter().find(|junction| !junction.holds(law, &sorting)) {
        let joined: Vec<usize> = failing.neighbours.iter().map(|&island| sorting[island]).collect();
        if joined.iter().all(|&group| group == joined[0]) {
            return None;
        }
        sorting.iter_mut().filter(|group| joined.contains(group)).for_each(|group| *group = joined[0]);
    }
    let groups: Vec<usize> = sorting.iter().copied().collect::<BTreeSet<usize>>().into_iter().collect();
    (groups.len() > 1).then(|| sorting.iter().map(|group| groups.partition_point(|other| other < group)).collect())
}

/// Extends `sorting`, which gives a group to each of the first islands, to one that works.
fn sort(law: Law, junctions: &[BTreeSet<Junction>], groups: usize, sorting: &mut Vec<usize>) -> Option<Vec<usize>> {
    let used = sorting.iter().max().map_or(0, |last| last + 1);
    let Some(decided) = junctions.get(sorting.len()) else { return (used == groups).then(|| sorting.clone()) };
    (0..groups.min(used + 1)).find_map(|group| {
        sorting.push(group);
        let holds = decided.iter().all(|junction| junction.holds(law, sorting));
        let found = if holds { sort(law, junctions, groups, sorting) } else { None };
        sorting.pop();
        found
    })
}

/// A dead cell whose neighbours belong to several islands. It stays dead, or they would be one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Junction {
    /// The island of each live neighbour, in order.
    neighbours: Vec<usize>,
}

impl Junction {
    /// Whether it stays dead beside each group alone.
    fn holds(&self, law: Law, sorting: &[usize]) -> bool {
        let within = |group| self.neighbours.iter().filter(|&&island| sorting[island] == group).count() as u32;
        self.neighbours.iter().all(|&island| !law.is_live_next(false, within(sorting[island])))
    }
}

struct Islands<'a> {
    phases: &'a [Shape],
    /// For each phase, the island of each cell.
    labels: Vec<Vec<usize>>,
    count: usize,
}

impl<'a> Islands<'a> {
    fn of(orbit: &'a Orbit) -> Self {
        const UNSEEN: usize = usize::MAX;
        let phases = orbit.phases();
        let (last, still) = (phases.len() - 1, Point::default());
        let mut labels: Vec<Vec<usize>> = phases.iter().map(|phase| vec![UNSEEN; phase.cells().len()]).collect();
        let mut count = 0;
        // Every cell has a parent, so every island has a cell in the first phase.
        while let Some(first) = labels[0].iter().position(|&label| label == UNSEEN) {
            labels[0][first] = count;
            let mut pending = vec![(0, phases[0].cells()[first])];
            while let Some((phase, cell)) = pending.pop() {
                let later = if phase == last { (0, still - orbit.shift()) } else { (phase + 1, still) };
                let earlier = if phase == 0 { (last, orbit.shift()) } else { (phase - 1, still) };
                for (phase, offset) in [(phase, still), later, earlier] {
                    for near in square(cell + offset, 1) {
                        if let Some(index) = phases[phase].index_of(near).filter(|&at| labels[phase][at] == UNSEEN) {
                            labels[phase][index] = count;
                            pending.push((phase, near));
                        }
                    }
                }
            }
            count += 1;
        }
        Self { phases, labels, count }
    }

    /// For each island, the junctions in which it is the last.
    fn junctions(&self) -> Vec<BTreeSet<Junction>> {
        let mut junctions: Vec<BTreeSet<Junction>> = (0..self.count).map(|_| BTreeSet::new()).collect();
        for (phase, labels) in self.phases.iter().zip(&self.labels) {
            let fringe: Shape = phase.cells().iter().flat_map(|&cell| square(cell, 1)).collect();
            for &cell in fringe.cells() {
                let mut neighbours: Vec<usize> =
                    square(cell, 1).filter_map(|near| Some(labels[phase.index_of(near)?])).collect();
                neighbours.sort_unstable();
                if let [first, .., last] = neighbours[..]
                    && first != last
                {
                    junctions[last].insert(Junction { neighbours });
                }
            }
        }
        junctions
    }
}
