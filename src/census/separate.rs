//! Splits a cluster into the objects that it is made of, by the definition that lifelib uses.
//!
//! Touching is not the test: an aircraft carrier is two pieces and one object, and a bi-block is two objects. Cells
//! that touch, within a generation or across two, form an *island*. A cluster can be divided if its islands can be put
//! into groups that each evolve alone exactly as they do together.
//!
//! A *grouping* is a list that gives the number of each island's group. Islands can affect each other only at a
//! *junction*, which is a dead cell that has neighbours in several of them. A grouping works if every junction also
//! stays dead beside each group alone.
//!
//! Unlike lifelib, this divides a group of ships however many islands it has.

use std::collections::BTreeSet;

use super::cell_set::cells_around;
use super::{CellSet, IsotropicRule, PeriodicObject, apgcode};
use crate::life::Point;
use crate::life::summary::ACTIVITY_SPAN;

// These are lifelib's limits, past which it leaves a cluster whole. They are kept so that the counts agree.

/// The maximum number of islands among which groupings are searched for.
const MAX_ISLANDS: usize = 16;
/// The maximum size of one search, measured as the number of groups to the power of the number of islands.
const MAX_GROUPINGS: u64 = 1 << 20;
/// The maximum number of groups that are tried for a still life or an oscillator of up to `MAX_COMMON_PERIOD`.
const MAX_GROUPS_OF_COMMON_PERIODS: usize = 4;
const MAX_COMMON_PERIOD: u64 = 3;

/// The first grouping that is tried joins the islands at each junction that has at least this many live neighbours.
const MIN_CROWDED_NEIGHBOURS: usize = 3;

/// Splits a cluster into its objects, each with its own period. The cluster must repeat on the open plane.
pub fn objects(rule: IsotropicRule, cluster: PeriodicObject) -> Vec<PeriodicObject> {
    let Some(groups) = divide(rule, &cluster) else { return vec![cluster] };
    let run_alone = |group| PeriodicObject::detect(rule, group, 0, cluster.period() as u32, None);
    match groups.into_iter().map(run_alone).collect::<Option<Vec<PeriodicObject>>>() {
        Some(parts) => parts.into_iter().flat_map(|part| objects(rule, part)).collect(),
        None => vec![cluster],
    }
}

/// Returns the sorted codes of a cluster's objects, or `None` if they may depend on the phase in which it is met.
pub fn codes_in_any_phase(rule: IsotropicRule, cluster: &PeriodicObject) -> Option<Vec<String>> {
    let codes = |phase: u64| {
        let mut codes: Vec<String> = objects(rule, cluster.starting_at(phase)).iter().map(apgcode::of).collect();
        codes.sort_unstable();
        codes
    };
    let first = codes(0);
    // The phase decides only the order in which groupings are tried. The order cannot matter if the cluster is one
    // object, or if every island is an object of its own.
    if first.len() == 1 || first.len() == Islands::of(cluster).count {
        return Some(first);
    }
    // Trying every phase is cheap only if the period is short.
    if cluster.period() > ACTIVITY_SPAN.into() {
        return None;
    }
    let all_phases_agree = (1..cluster.period()).all(|phase| codes(phase) == first);
    all_phases_agree.then_some(first)
}

/// Divides a cluster into groups that evolve independently. Returns the first phase of each group, or `None` if the
/// cluster is one object.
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

/// Returns a grouping with several groups that each stand alone, or `None` if none is found. Like lifelib, it tries two
/// cheap groupings before it searches, and the limits apply only to the search.
fn group_islands(
    rule: IsotropicRule,
    cluster: &PeriodicObject,
    island_count: usize,
    junctions: &[Junction],
) -> Option<Vec<usize>> {
    let stands_alone = |grouping: &[usize]| junctions.iter().all(|junction| junction.stays_dead(rule, grouping));
    let crowded =
        join_where(island_count, junctions, |junction, _| junction.neighbours.len() >= MIN_CROWDED_NEIGHBOURS);
    if group_count(&crowded) > 1 && stands_alone(&crowded) {
        return Some(crowded);
    }
    let fails = |junction: &Junction, grouping: &[usize]| !junction.stays_dead(rule, grouping);
    // Where only two groups meet and one alone would give birth, they must be together in any grouping that works.
    let forced = join_where(island_count, junctions, |junction, grouping| {
        junction.groups(grouping).len() == 2 && fails(junction, grouping)
    });
    let forced_count = group_count(&forced);
    if forced_count == 1 {
        return None;
    }
    let grouping = if stands_alone(&forced) {
        forced
    } else if forced_count <= MAX_ISLANDS {
        // The search treats each forced group as one island.
        let forced_junctions = junctions.iter().map(|junction| junction.between_groups(&forced));
        let group_of_forced = fewest_groups(rule, cluster, forced_count, forced_junctions)?;
        forced.iter().map(|&group| group_of_forced[group]).collect()
    } else if cluster.is_ship() {
        join_where(island_count, junctions, fails)
    } else {
        return None;
    };
    (group_count(&grouping) > 1).then_some(grouping)
}

fn group_count(grouping: &[usize]) -> usize {
    grouping.iter().max().map_or(0, |last| last + 1)
}

/// Returns the grouping that results from starting with each island alone, and joining the groups at every junction for
/// which `must_join` is true, until nothing changes. Each round judges all junctions before it joins any groups, so the
/// result does not depend on the order of the junctions.
fn join_where(
    island_count: usize,
    junctions: &[Junction],
    must_join: impl Fn(&Junction, &[usize]) -> bool,
) -> Vec<usize> {
    let mut grouping: Vec<usize> = (0..island_count).collect();
    loop {
        let groups = group_count(&grouping);
        let mut links: Vec<Vec<usize>> = vec![Vec::new(); groups];
        for junction in junctions.iter().filter(|junction| must_join(junction, &grouping)) {
            for pair in junction.groups(&grouping).windows(2) {
                links[pair[0]].push(pair[1]);
                links[pair[1]].push(pair[0]);
            }
        }
        let joined = connected_components(&links);
        if group_count(&joined) == groups {
            return grouping;
        }
        for group in &mut grouping {
            *group = joined[*group];
        }
    }
}

/// Returns the number of the connected component of each node in a graph. `links` lists the neighbours of each node.
fn connected_components(links: &[Vec<usize>]) -> Vec<usize> {
    let mut components = vec![None; links.len()];
    let mut count = 0;
    for first in 0..links.len() {
        if components[first].is_some() {
            continue;
        }
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if components[node].is_none() {
                components[node] = Some(count);
                pending.extend(&links[node]);
            }
        }
        count += 1;
    }
    components.into_iter().flatten().collect()
}

/// Searches, as lifelib does, for the working grouping that has the fewest groups, but at least two. Returns `None` if
/// there is none within the limits.
fn fewest_groups(
    rule: IsotropicRule,
    cluster: &PeriodicObject,
    island_count: usize,
    junctions: impl Iterator<Item = Junction>,
) -> Option<Vec<usize>> {
    let is_common = !cluster.is_ship() && cluster.period() <= MAX_COMMON_PERIOD;
    let max_groups = island_count.min(if is_common { MAX_GROUPS_OF_COMMON_PERIODS } else { MAX_ISLANDS });
    // Islands are given their groups in order, so a junction can be checked once its highest island has a group.
    let mut by_last_island: Vec<BTreeSet<Junction>> = (0..island_count).map(|_| BTreeSet::new()).collect();
    for junction in junctions {
        let last_island = junction.neighbours.last().expect("a junction has neighbours").island;
        by_last_island[last_island].insert(junction);
    }
    (2..=max_groups)
        .take_while(|&groups| (groups as u64).saturating_pow(island_count as u32) <= MAX_GROUPINGS)
        .find_map(|groups| extend_grouping(rule, &by_last_island, groups, &mut Vec::new()))
}

/// Extends `grouping`, which gives a group to each of the first islands, to all the islands by backtracking. The result
/// has exactly `groups` groups. Returns `None` if no such extension keeps every junction dead.
fn extend_grouping(
    rule: IsotropicRule,
    junctions_by_last_island: &[BTreeSet<Junction>],
    groups: usize,
    grouping: &mut Vec<usize>,
) -> Option<Vec<usize>> {
    let used = group_count(grouping);
    let Some(junctions) = junctions_by_last_island.get(grouping.len()) else {
        // Every island has a group.
        return (used == groups).then(|| grouping.clone());
    };
    // The next island joins a group that is in use, or starts the next new one.
    (0..groups.min(used + 1)).find_map(|group| {
        grouping.push(group);
        let stays_dead = junctions.iter().all(|junction| junction.stays_dead(rule, grouping));
        let found = if stays_dead { extend_grouping(rule, junctions_by_last_island, groups, grouping) } else { None };
        grouping.pop();
        found
    })
}

/// A dead cell whose neighbours belong to several islands. It stays dead, since a birth would have joined them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Junction {
    /// The live neighbours, sorted by island.
    neighbours: Vec<LiveNeighbour>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LiveNeighbour {
    island: usize,
    /// The neighbour's position (0 to 8, in reading order) in the 3x3 block round the junction.
    bit: usize,
}

impl Junction {
    /// Returns the different groups that meet at this junction.
    fn groups(&self, grouping: &[usize]) -> Vec<usize> {
        let mut groups: Vec<usize> = self.neighbours.iter().map(|neighbour| grouping[neighbour.island]).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// Returns this junction as it would be if each group were one island.
    fn between_groups(&self, grouping: &[usize]) -> Self {
        let regroup = |&LiveNeighbour { island, bit }: &LiveNeighbour| LiveNeighbour { island: grouping[island], bit };
        let mut neighbours: Vec<LiveNeighbour> = self.neighbours.iter().map(regroup).collect();
        neighbours.sort_unstable();
        Self { neighbours }
    }

    /// Returns whether the cell stays dead beside each group alone.
    fn stays_dead(&self, rule: IsotropicRule, grouping: &[usize]) -> bool {
        let block_of_group = |group: usize| {
            let members = self.neighbours.iter().filter(|neighbour| grouping[neighbour.island] == group);
            members.map(|neighbour| 1 << neighbour.bit).sum()
        };
        self.neighbours.iter().all(|neighbour| !rule.is_live_next(block_of_group(grouping[neighbour.island])))
    }
}

/// The cells of a cluster's phases, each labelled with the number of its island.
struct Islands<'a> {
    phases: &'a [CellSet],
    /// For each phase, the island of each cell.
    labels: Vec<Vec<usize>>,
    count: usize,
}

impl<'a> Islands<'a> {
    /// Labels the islands by a flood fill through space and time.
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
                // The first phase follows the last one, but moved by the shift.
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

    /// Returns the junctions of all phases, each once.
    fn junctions(&self) -> Vec<Junction> {
        let mut junctions = BTreeSet::new();
        for (phase, labels) in self.phases.iter().zip(&self.labels) {
            let fringe: CellSet = phase.cells().iter().flat_map(|&cell| cells_around(cell, 1)).collect();
            for &cell in fringe.cells() {
                let label = |(index, bit): (usize, usize)| LiveNeighbour { island: labels[index], bit };
                let mut neighbours: Vec<LiveNeighbour> = phase.indices_around(cell).map(label).collect();
                neighbours.sort_unstable();
                if let [first, .., last] = &neighbours[..]
                    && first.island != last.island
                {
                    junctions.insert(Junction { neighbours });
                }
            }
        }
        junctions.into_iter().collect()
    }
}
