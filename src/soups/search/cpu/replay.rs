//! Finds the exact generation at which a soup settled, from snapshots that were taken while it ran.
//!
//! The soup's final objects are run backwards, and compared with what the soup really held. It settled one generation
//! after the last at which the two differ.

use std::collections::VecDeque;
use std::iter::successors;

use super::escapes::Escaped;
use super::field::Field;
use super::plane::SPAN;
use crate::census::{CellSet, IsotropicRule};
use crate::life::{BitGrid, Point};

/// The number of recent snapshots that are kept. A soup that settled before the earliest of them is given up.
const MAX_SNAPSHOTS: usize = 256;

/// The cells that stay on the field for ever, as they are at `generation`.
pub struct Ash {
    pub generation: u64,
    /// A number of generations after which the cells repeat. It is a multiple of `SPAN`.
    pub period: u64,
    pub cells: CellSet,
}

struct Snapshot {
    generation: u64,
    cells: BitGrid,
    corner: Point,
    escaped: Vec<Escaped>,
}

/// The latest snapshots of one soup, newest first. They are `interval` generations apart.
pub struct Replay {
    interval: u64,
    snapshots: VecDeque<Snapshot>,
}

impl Replay {
    /// Creates an empty replay. `interval` must be a multiple of `SPAN`.
    pub fn new(interval: u64) -> Self {
        Self { interval, snapshots: VecDeque::new() }
    }

    pub fn add(&mut self, field: &Field, escaped: &[Escaped]) {
        let generation = field.generation();
        let extent = field.extent();
        let cells = field.cells().to_grid(extent);
        self.snapshots.truncate(MAX_SNAPSHOTS - 1);
        self.snapshots.push_front(Snapshot { generation, cells, corner: extent.corner(), escaped: escaped.to_vec() });
    }

    /// Returns the generation at which the soup settled, or `None` if that was before the earliest snapshot. `ships`
    /// are the ships that escaped for good.
    pub fn settled_at(&self, rule: IsotropicRule, ash: &Ash, ships: &[Escaped]) -> Option<u64> {
        let run = |cells: CellSet| successors(Some(cells), move |cells| Some(cells.next(rule, None)));
        let phases: Vec<CellSet> = run(ash.cells.clone()).take(ash.period as usize).step_by(SPAN).collect();
        for Snapshot { generation, cells, corner, escaped } in &self.snapshots {
            let steps_back = (ash.generation - generation) as usize / SPAN;
            let phase = &phases[(phases.len() - steps_back % phases.len()) % phases.len()];
            // A ship that had already escaped for good is left out of both the actual and the expected cells.
            let actual = with_ships(&CellSet::of_grid(cells, *corner), escaped, ships, *generation);
            let expected = |ash: &CellSet, generation: u64| with_ships(ash, ships, escaped, generation);
            if actual != expected(phase, *generation) {
                // This is the newest snapshot that had not settled, so the last difference is within its interval.
                let generations = (*generation..generation + self.interval).zip(run(actual).zip(run(phase.clone())));
                let unsettled = generations.filter(|(generation, (actual, ash))| *actual != expected(ash, *generation));
                return unsettled.last().map(|(generation, _)| generation + 1);
            }
        }
        // Every snapshot had settled, which gives the answer only if the earliest is the soup's start.
        let earliest = self.snapshots.back()?;
        if earliest.generation == 0 { Some(0) } else { None }
    }
}

/// Returns `cells` together with the cells at `generation` of each of `ships` that is not in `left_out`.
fn with_ships(cells: &CellSet, ships: &[Escaped], left_out: &[Escaped], generation: u64) -> CellSet {
    let mut cells = cells.clone();
    for ship in ships {
        let is_left_out = left_out.iter().any(|other| other.since == ship.since && other.corner == ship.corner);
        if !is_left_out {
            cells = cells.union(&ship.cells_at(generation));
        }
    }
    cells
}
