//! Splits a cluster into the objects that it is made of, by the definition that lifelib uses.
//!
//! Touching is not the test: an aircraft carrier is two pieces and one object, and a bi-block is two objects. Cells
//! that touch, within a generation or across two, form an *island*. A cluster can be divided if its islands can be put
//! into groups that each evolve alone exactly as they do together.
//!
//! Unlike lifelib, this divides a group of ships however many islands it has.

use std::collections::BTreeSet;

use super::cell_set::cells_around;
use super::{CellSet, IsotropicRule, PeriodicObject, apgcode};
use crate::life::Point;
use crate::life::summary::ACTIVITY_SPAN;

/// lifelib's limits, past which it leaves a cluster whole. They are kept so that the counts agree.
const MOST_ISLANDS: usize = 16;
const MOST_GROUPINGS: u64 = 1 << 20;
const MOST_GROUPS_OF_COMMON_PERIODS: usize = 4;

/// The objects in a cluster that repeats on the endless plane, each with its own period.
pub fn objects(rule: IsotropicRule, cluster: PeriodicObject) -> Vec<PeriodicObject> {
    let Some(groups) = divide(rule, &cluster) else { return vec![cluster] };
    let alone = |group| PeriodicObject::detect(rule, group, 0, cluster.period() as u32, None);
    match groups.into_iter().map(alone).collect::<Option<Vec<PeriodicObject>>>() {
        Some(parts) => parts.into_iter().flat_map(|part| objects(rule, part)).collect(),
        None => vec![cluster],
    }
}

/// The codes of a cluster's objects, in order. Returns `None` if they may depend on the phase in which it is met.
pub fn codes_in_any_phase(rule: IsotropicRule, cluster: &PeriodicObject) -> Option<Vec<String>> {
    let codes = |phase: u64| {
        let mut codes: Vec<String> = objects(rule, cluster.starting_at(phase)).iter().map(apgcode::of).collect();
        codes.sort_unstable();
        codes
    };
    let first = codes(0);
    // The phase decides only the order in which groupings are tried, and at these two extremes there is no choice.
    let is_unique = first.len() == 1 || first.len() == Islands::of(cluster).count;
    let is_cheap_to_try = cluster.period() <= ACTIVITY_SPAN.into();
    (is_unique || is_cheap_to_try && (1..cluster.period()).all(|phase| codes(phase) == first)).then_some(first)
}

/// The first phase of each group, for the fewest groups that work.
fn divide(rule: IsotropicRule, cluster: &PeriodicObject) -> Option<Vec<CellSet>> {
    let islands = Islands::of(cluster);
    let grouping = match islands.count {
        0 | 1 => return None,
        2..=MOST_ISLANDS => fewest_groups(rule, cluster, &islands)?,
        _ if cluster.is_ship() => groups_by_merging(rule, &islands)?,
        _ => return None,
    };
    let cells = || islands.phases[0].cells().iter().zip(&islands.labels[0]);
    let group = |group| cells().filter(|&(_, &island)| grouping[island] == group).map(|(&cell, _)| cell).collect();
    Some((0..=*grouping.iter().max()?).map(group).collect())
}

/// A group for each island, by lifelib's search.
fn fewest_groups(rule: IsotropicRule, cluster: &PeriodicObject, islands: &Islands<'_>) -> Option<Vec<usize>> {
    let is_common = !cluster.is_ship() && cluster.period() <= 3;
    let most_groups = islands.count.min(if is_common { MOST_GROUPS_OF_COMMON_PERIODS } else { MOST_ISLANDS });
    let junctions = islands.junctions();
    (2..=most_groups)
        .take_while(|&groups| (groups as u64).saturating_pow(islands.count as u32) <= MOST_GROUPINGS)
        .find_map(|groups| extend_grouping(rule, &junctions, groups, &mut Vec::new()))
}

/// A group for each island, where there are too many to search. Each starts alone, and the islands of a
/// junction are joined wherever a group alone would give birth there.
fn groups_by_merging(rule: IsotropicRule, islands: &Islands<'_>) -> Option<Vec<usize>> {
    let junctions: Vec<Junction> = islands.junctions().into_iter().flatten().collect();
    let mut grouping: Vec<usize> = (0..islands.count).collect();
    while let Some(failing) = junctions.iter().find(|junction| !junction.stays_dead(rule, &grouping)) {
        let joined: Vec<usize> = failing.neighbours.iter().map(|&(island, _)| grouping[island]).collect();
        if joined.iter().all(|&group| group == joined[0]) {
            return None;
        }
        grouping.iter_mut().filter(|group| joined.contains(group)).for_each(|group| *group = joined[0]);
    }
    let groups: Vec<usize> = grouping.iter().copied().collect::<BTreeSet<usize>>().into_iter().collect();
    (groups.len() > 1).then(|| grouping.iter().map(|group| groups.partition_point(|other| other < group)).collect())
}

/// Extends `grouping`, which gives a group to each of the first islands, until all are grouped. Returns `None` if no
/// extension keeps every junction dead.
fn extend_grouping(
    rule: IsotropicRule,
    junctions: &[BTreeSet<Junction>],
    groups: usize,
    grouping: &mut Vec<usize>,
) -> Option<Vec<usize>> {
    let used = grouping.iter().max().map_or(0, |last| last + 1);
    let Some(decided) = junctions.get(grouping.len()) else { return (used == groups).then(|| grouping.clone()) };
    (0..groups.min(used + 1)).find_map(|group| {
        grouping.push(group);
        let stays_dead = decided.iter().all(|junction| junction.stays_dead(rule, grouping));
        let found = if stays_dead { extend_grouping(rule, junctions, groups, grouping) } else { None };
        grouping.pop();
        found
    })
}

/// A dead cell whose neighbours belong to several islands. It stays dead, since a birth would have joined them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Junction {
    /// The island of each live neighbour, and its bit in the 3x3 block, in order.
    neighbours: Vec<(usize, usize)>,
}

impl Junction {
    /// Whether it stays dead beside each group alone.
    fn stays_dead(&self, rule: IsotropicRule, grouping: &[usize]) -> bool {
        let within = |group| self.neighbours.iter().filter(move |(island, _)| grouping[*island] == group);
        let block = |group| within(group).map(|(_, bit)| 1 << bit).sum();
        self.neighbours.iter().all(|&(island, _)| !rule.is_live_next(block(grouping[island])))
    }
}

struct Islands<'a> {
    phases: &'a [CellSet],
    /// For each phase, the island of each cell.
    labels: Vec<Vec<usize>>,
    count: usize,
}

impl<'a> Islands<'a> {
    fn of(cluster: &'a PeriodicObject) -> Self {
        const UNSEEN: usize = usize::MAX;
        let phases = cluster.phases();
        let (last, no_shift) = (phases.len() - 1, Point::default());
        let mut labels: Vec<Vec<usize>> = phases.iter().map(|phase| vec![UNSEEN; phase.cells().len()]).collect();
        let mut count = 0;
        // Every cell has a parent, so every island has a cell in the first phase.
        while let Some(first) = labels[0].iter().position(|&label| label == UNSEEN) {
            labels[0][first] = count;
            let mut pending = vec![(0, phases[0].cells()[first])];
            while let Some((phase, cell)) = pending.pop() {
                let later = if phase == last { (0, no_shift - cluster.shift()) } else { (phase + 1, no_shift) };
                let earlier = if phase == 0 { (last, cluster.shift()) } else { (phase - 1, no_shift) };
                for (phase, offset) in [(phase, no_shift), later, earlier] {
                    for (index, _) in phases[phase].indices_around(cell + offset) {
                        if labels[phase][index] == UNSEEN {
                            labels[phase][index] = count;
                            pending.push((phase, phases[phase].cells()[index]));
                        }
                    }
                }
            }
            count += 1;
        }
        Self { phases, labels, count }
    }

    /// For each island, the junctions in which it is the island with the highest number.
    fn junctions(&self) -> Vec<BTreeSet<Junction>> {
        let mut junctions: Vec<BTreeSet<Junction>> = (0..self.count).map(|_| BTreeSet::new()).collect();
        for (phase, labels) in self.phases.iter().zip(&self.labels) {
            let fringe: CellSet = phase.cells().iter().flat_map(|&cell| cells_around(cell, 1)).collect();
            for &cell in fringe.cells() {
                let mut neighbours: Vec<(usize, usize)> =
                    phase.indices_around(cell).map(|(index, bit)| (labels[index], bit)).collect();
                neighbours.sort_unstable();
                if let [(first, _), .., (last, _)] = neighbours[..]
                    && first != last
                {
                    junctions[last].insert(Junction { neighbours });
                }
            }
        }
        junctions
    }
}
