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
const MAX_ISLANDS: usize = 16;
const MAX_GROUPINGS: u64 = 1 << 20;
const MAX_GROUPS_OF_COMMON_PERIODS: usize = 4;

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

/// The first phase of each group, or `None` if the cluster is one object.
fn divide(rule: IsotropicRule, cluster: &PeriodicObject) -> Option<Vec<CellSet>> {
    let islands = Islands::of(cluster);
    if islands.count < 2 {
        return None;
    }
    let grouping = group_islands(rule, cluster, islands.count, &islands.junctions())?;
    let mut groups = vec![Vec::new(); group_count(&grouping)];
    for (&cell, &island) in islands.phases[0].cells().iter().zip(&islands.labels[0]) {
        groups[grouping[island]].push(cell);
    }
    Some(groups.into_iter().map(CellSet::from_iter).collect())
}

/// A group for each island, such that there are several and each stands alone. Like lifelib, it tries two cheap
/// groupings before it searches, and the limits apply only to the search.
fn group_islands(
    rule: IsotropicRule,
    cluster: &PeriodicObject,
    islands: usize,
    junctions: &[Junction],
) -> Option<Vec<usize>> {
    let stands_alone = |grouping: &[usize]| junctions.iter().all(|junction| junction.stays_dead(rule, grouping));
    let crowded = join_where(islands, junctions, |junction, _| junction.neighbours.len() >= 3);
    if group_count(&crowded) > 1 && stands_alone(&crowded) {
        return Some(crowded);
    }
    // Where only two groups meet and one alone would give birth, they must be together in any grouping that works.
    let fails = |junction: &Junction, grouping: &[usize]| !junction.stays_dead(rule, grouping);
    let forced = join_where(islands, junctions, |junction, grouping| {
        junction.groups(grouping).len() == 2 && fails(junction, grouping)
    });
    let grouping = match group_count(&forced) {
        1 => return None,
        _ if stands_alone(&forced) => forced,
        count @ ..=MAX_ISLANDS => {
            let of_forced =
                fewest_groups(rule, cluster, count, junctions.iter().map(|junction| junction.between(&forced)))?;
            forced.iter().map(|&group| of_forced[group]).collect()
        }
        _ if cluster.is_ship() => join_where(islands, junctions, fails),
        _ => return None,
    };
    (group_count(&grouping) > 1).then_some(grouping)
}

fn group_count(grouping: &[usize]) -> usize {
    grouping.iter().max().map_or(0, |last| last + 1)
}

/// Starts with each island alone, and joins the groups at every junction that `must_join`, until none is left. Each
/// round judges all junctions before it joins any, so the result does not depend on their order.
fn join_where(islands: usize, junctions: &[Junction], must_join: impl Fn(&Junction, &[usize]) -> bool) -> Vec<usize> {
    let mut grouping: Vec<usize> = (0..islands).collect();
    loop {
        let groups = group_count(&grouping);
        let mut links: Vec<Vec<usize>> = vec![Vec::new(); groups];
        for junction in junctions.iter().filter(|junction| must_join(junction, &grouping)) {
            for pair in junction.groups(&grouping).windows(2) {
                links[pair[0]].push(pair[1]);
                links[pair[1]].push(pair[0]);
            }
        }
        let joined = connected_parts(&links);
        if group_count(&joined) == groups {
            return grouping;
        }
        for group in &mut grouping {
            *group = joined[*group];
        }
    }
}

/// For each node of a graph, the number of the connected part that it lies in.
fn connected_parts(links: &[Vec<usize>]) -> Vec<usize> {
    let mut parts = vec![None; links.len()];
    let mut count = 0;
    for first in 0..links.len() {
        if parts[first].is_some() {
            continue;
        }
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if parts[node].replace(count).is_none() {
                pending.extend(&links[node]);
            }
        }
        count += 1;
    }
    parts.into_iter().flatten().collect()
}

/// A group for each of so many islands, by lifelib's search for the fewest groups that work.
fn fewest_groups(
    rule: IsotropicRule,
    cluster: &PeriodicObject,
    islands: usize,
    junctions: impl Iterator<Item = Junction>,
) -> Option<Vec<usize>> {
    let is_common = !cluster.is_ship() && cluster.period() <= 3;
    let most_groups = islands.min(if is_common { MAX_GROUPS_OF_COMMON_PERIODS } else { MAX_ISLANDS });
    // A junction is decided once its island of the highest number has a group.
    let mut by_last_island: Vec<BTreeSet<Junction>> = (0..islands).map(|_| BTreeSet::new()).collect();
    for junction in junctions {
        let &(last, _) = junction.neighbours.last().expect("a junction has neighbours");
        by_last_island[last].insert(junction);
    }
    (2..=most_groups)
        .take_while(|&groups| (groups as u64).saturating_pow(islands as u32) <= MAX_GROUPINGS)
        .find_map(|groups| extend_grouping(rule, &by_last_island, groups, &mut Vec::new()))
}

/// Extends `grouping`, which gives a group to each of the first islands, until all are grouped. Returns `None` if no
/// extension keeps every junction dead.
fn extend_grouping(
    rule: IsotropicRule,
    junctions: &[BTreeSet<Junction>],
    groups: usize,
    grouping: &mut Vec<usize>,
) -> Option<Vec<usize>> {
    let used = group_count(grouping);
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
    /// The different groups that meet here.
    fn groups(&self, grouping: &[usize]) -> Vec<usize> {
        let mut groups: Vec<usize> = self.neighbours.iter().map(|&(island, _)| grouping[island]).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// The same junction, if each group were one island.
    fn between(&self, grouping: &[usize]) -> Self {
        let mut neighbours: Vec<(usize, usize)> =
            self.neighbours.iter().map(|&(island, bit)| (grouping[island], bit)).collect();
        neighbours.sort_unstable();
        Self { neighbours }
    }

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
        let last = phases.len() - 1;
        let no_shift = Point::default();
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

    /// The junctions of all phases, each once.
    fn junctions(&self) -> Vec<Junction> {
        let mut junctions = BTreeSet::new();
        for (phase, labels) in self.phases.iter().zip(&self.labels) {
            let fringe: CellSet = phase.cells().iter().flat_map(|&cell| cells_around(cell, 1)).collect();
            for &cell in fringe.cells() {
                let mut neighbours: Vec<(usize, usize)> =
                    phase.indices_around(cell).map(|(index, bit)| (labels[index], bit)).collect();
                neighbours.sort_unstable();
                if let [(first, _), .., (last, _)] = neighbours[..]
                    && first != last
                {
                    junctions.insert(Junction { neighbours });
                }
            }
        }
        junctions.into_iter().collect()
    }
}
