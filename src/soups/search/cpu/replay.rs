//! Finds the very generation at which a soup settled, from snapshots that were taken on its way.
//!
//! It is the one after the last at which the soup differs from its final objects, run backwards.

use std::collections::VecDeque;
use std::iter::successors;

use super::escapes::Escaped;
use super::field::Field;
use super::plane::SPAN;
use crate::census::{CellSet, IsotropicRule};
use crate::life::{BitGrid, Point};

const MAX_SNAPSHOTS: usize = 256;

/// What stays on the field for ever.
pub struct Ash {
    pub generation: u64,
    /// A multiple of `SPAN` after which it repeats.
    pub period: u64,
    pub cells: CellSet,
}

struct Snapshot {
    generation: u64,
    cells: BitGrid,
    corner: Point,
    escaped: Vec<Escaped>,
}

/// The latest snapshots of one soup, from every `interval` generations.
pub struct Replay {
    interval: u64,
    snapshots: VecDeque<Snapshot>,
}

impl Replay {
    /// `interval` is a multiple of `SPAN`.
    pub fn new(interval: u64) -> Self {
        Self { interval, snapshots: VecDeque::new() }
    }

    pub fn add(&mut self, field: &Field, escaped: &[Escaped]) {
        let generation = field.generation();
        let reach = field.reach();
        let cells = field.cells().to_grid(reach);
        self.snapshots.truncate(MAX_SNAPSHOTS - 1);
        self.snapshots.push_front(Snapshot { generation, cells, corner: reach.corner(), escaped: escaped.to_vec() });
    }

    /// `ships` are those that escaped for good. Returns `None` if it settled before the earliest snapshot.
    pub fn settled_at(&self, rule: IsotropicRule, ash: &Ash, ships: &[Escaped]) -> Option<u64> {
        let run = |cells: CellSet| successors(Some(cells), move |cells| Some(cells.next(rule, None)));
        let phases: Vec<CellSet> = run(ash.cells.clone()).take(ash.period as usize).step_by(SPAN).collect();
        for Snapshot { generation, cells, corner, escaped } in &self.snapshots {
            let steps_back = (ash.generation - generation) as usize / SPAN;
            let phase = &phases[(phases.len() - steps_back % phases.len()) % phases.len()];
            // A ship that has already gone for good is left out of both.
            let actual = with_ships(&CellSet::of_grid(cells, *corner), escaped, ships, *generation);
            let expected = |ash: &CellSet, generation: u64| with_ships(ash, ships, escaped, generation);
            if actual != expected(phase, *generation) {
                let generations = (*generation..generation + self.interval).zip(run(actual).zip(run(phase.clone())));
                let unsettled = generations.filter(|(generation, (actual, ash))| *actual != expected(ash, *generation));
                return unsettled.last().map(|(generation, _)| generation + 1);
            }
        }
        self.snapshots.back().map(|earliest| earliest.generation).filter(|&generation| generation == 0)
    }
}

/// Adds those of `ships` that are not among `left_out`.
fn with_ships(cells: &CellSet, ships: &[Escaped], left_out: &[Escaped], generation: u64) -> CellSet {
    let is_kept =
        |ship: &&Escaped| left_out.iter().all(|other| (other.since, other.corner) != (ship.since, ship.corner));
    ships.iter().filter(is_kept).fold(cells.clone(), |cells, ship| cells.union(&ship.cells_at(generation)))
}
