//! Keeps *escaped* ships outside the store. They have left the rest of the open plane behind, so their paths are
//! computed instead of stepped, and they are added to whatever is read or measured. Without this, a grid would grow
//! with the square of the time.
//!
//! This module only holds the ships. `settling` decides which ones may escape, and for how long.

use std::collections::{BTreeMap, HashMap};

use super::{ReadAhead, Simulation};
use crate::census::{CellSet, PeriodicObject};
use crate::engine::Algorithm;
use crate::gpu::Pending;
use crate::life::tally::Digest;
use crate::life::{BitGrid, Point, Rect};
use crate::world::SimulationError;
use crate::world::store::{CellStore, Population};

/// Objects are painted into a store one square of this side at a time.
const PAINTED_SQUARE_SIDE: i64 = 256;

const DIGEST_WORD: i64 = Digest::WORD_CELLS as i64;

#[derive(Clone, Default)]
pub(super) struct EscapedShips {
    ships: Vec<PeriodicObject>,
    /// Nothing in the store can reach the ships up to this generation. To step past it, they are put back.
    pub apart_until: u64,
}

impl EscapedShips {
    pub fn bounds(&self, generation: u64) -> Option<Rect> {
        self.ships.iter().map(|ship| ship.bounds_at(generation)).reduce(Rect::union)
    }

    pub fn population(&self, generation: u64) -> Population {
        let ships = self.ships.iter().map(|ship| population_of(&ship.at(generation)));
        ships.fold(Population::default(), Population::merged)
    }

    pub fn population_in(&self, generation: u64, rect: Rect) -> Population {
        population_of(&self.cells_in(generation, rect))
    }

    pub fn cells_in(&self, generation: u64, rect: Rect) -> CellSet {
        let in_sight = self.ships.iter().filter(|ship| ship.bounds_at(generation).intersection(rect).is_some());
        let cells = in_sight.flat_map(|ship| ship.at(generation).cells().to_vec());
        cells.filter(|&cell| rect.contains(Rect::of_cell(cell))).collect()
    }

    /// Counts the cells that are live in only one of this generation and the one `ACTIVITY_SPAN` later.
    pub fn active_cells(&self, generation: u64) -> u64 {
        let of_ship = |ship: &PeriodicObject| {
            let now = ship.at(generation);
            let later = ship.at(generation.wrapping_add(crate::life::summary::ACTIVITY_SPAN.into()));
            2 * now.union(&later).cells().len() - now.cells().len() - later.cells().len()
        };
        self.ships.iter().map(of_ship).sum::<usize>() as u64
    }
}

fn population_of(cells: &CellSet) -> Population {
    Population { count: cells.cells().len() as u128, bounds: cells.bounds() }
}

impl Simulation {
    pub fn escaped_ships(&self) -> &[PeriodicObject] {
        &self.escaped.ships
    }

    /// Whether any ships would be taken out of the store. A ship costs a quadtree little however far it flies, so
    /// ships escape only from a grid.
    pub fn lets_ships_escape(&self) -> bool {
        self.algorithm() == Algorithm::Dense && self.topology().is_plane()
    }

    /// Takes ships out of the store. The caller then says with `keep_ships_apart_until` for how long that is safe.
    pub fn let_ships_escape(&mut self, ships: Vec<PeriodicObject>) -> Result<(), SimulationError> {
        self.switching.abandon_transfer();
        paint_objects(&mut *self.store, &ships, 0)?;
        self.escaped.ships.extend(ships);
        Ok(())
    }

    /// Promises that nothing in the store can reach an escaped ship up to this generation.
    pub fn keep_ships_apart_until(&mut self, generation: u64) {
        self.escaped.apart_until = generation;
    }

    /// Puts some of the escaped ships back into the store. If a grid cannot grow that far, the world moves to a tree.
    pub fn recall_ships(&mut self, is_wanted: impl Fn(&PeriodicObject) -> bool) -> Result<(), SimulationError> {
        self.switching.abandon_transfer();
        self.on_tree_if_too_large(|simulation| simulation.return_ships_to_store(&is_wanted))
    }

    /// Like `recall_ships`, but if the store cannot hold the ships, it fails and they stay outside.
    pub(super) fn return_ships_to_store(
        &mut self,
        is_wanted: impl Fn(&PeriodicObject) -> bool,
    ) -> Result<(), SimulationError> {
        let wanted: Vec<PeriodicObject> = self.escaped.ships.iter().filter(|ship| is_wanted(ship)).cloned().collect();
        add_objects(&mut *self.store, &wanted)?;
        self.escaped.ships.retain(|ship| !is_wanted(ship));
        Ok(())
    }

    /// Renumbers the present generation, and moves `objects` to their places and phases at the new number. All other
    /// cells stay as they are. The objects must include every escaped ship, and must never hit anything.
    pub fn move_objects_to(&mut self, generation: u64, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
        self.escaped = EscapedShips::default();
        paint_objects(&mut *self.store, objects, 0)?;
        self.set_generation(generation);
        let escapes = |object: &PeriodicObject| self.lets_ships_escape() && object.is_ship();
        let (ships, others): (Vec<_>, Vec<_>) = objects.iter().cloned().partition(escapes);
        add_objects(&mut *self.store, &others)?;
        self.escaped.ships = ships;

        // The ships stay apart for as long as none of them can leave the coordinates.
        let farthest = self.escaped.bounds(generation).map_or(0, |bounds| {
            [bounds.left, bounds.top, bounds.right, bounds.bottom].map(i64::unsigned_abs).into_iter().fold(0, u64::max)
        });
        let distance_left = Point::LIMIT.unsigned_abs().saturating_sub(farthest);
        self.escaped.apart_until = generation.saturating_add(distance_left / u64::from(self.rule().range()));
        Ok(())
    }

    pub fn request_cells_without_escaped(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        self.store.request_cells(rect)
    }

    pub fn request_population_without_escaped(&mut self) -> Result<Pending<Population>, SimulationError> {
        self.store.request_population(None)
    }

    /// Returns the digest of `frame`, which holds every cell. It visits only the store's extent and the ships, since
    /// the frame between them may be vast.
    pub(super) fn digest_with_ships(&mut self, frame: Rect) -> Result<Digest, SimulationError> {
        let word_of = |cell: Point| (((cell.x - frame.left) / DIGEST_WORD) as u32, (cell.y - frame.top) as u32);
        // The store's part is widened to whole words, so that no word is summed in two halves.
        let stored_part = self.extent().intersection(frame).map(|part| {
            let first_word = (part.left - frame.left) / DIGEST_WORD;
            let end_word = (part.right - frame.left + DIGEST_WORD - 1) / DIGEST_WORD;
            Rect { left: frame.left + first_word * DIGEST_WORD, right: frame.left + end_word * DIGEST_WORD, ..part }
        });

        let mut outside_words: HashMap<(u32, u32), u32> = HashMap::new();
        for ship in self.escaped_ships() {
            for &cell in ship.at(self.generation()).cells() {
                if !stored_part.is_some_and(|part| part.contains(Rect::of_cell(cell))) {
                    *outside_words.entry(word_of(cell)).or_default() |= 1 << ((cell.x - frame.left) % DIGEST_WORD);
                }
            }
        }
        let mut digest = Digest::default();
        for ((column, row), word) in outside_words {
            digest = digest.merged(Digest::of_word(word, column, row, 0));
        }

        let Some(stored_part) = stored_part else { return Ok(digest) };
        let mut reader = ReadAhead::new(BitGrid::bands(stored_part, 1));
        for band in BitGrid::bands(stored_part, 1) {
            let cells = reader.read(self, band)?;
            let (first_column, first_row) = word_of(band.corner());
            for y in cells.size().area().rows() {
                let words: &[u32] = bytemuck::cast_slice(cells.row(y, 0));
                for (&word, column) in words.iter().zip(first_column..).filter(|&(&word, _)| word != 0) {
                    digest = digest.merged(Digest::of_word(word, column, first_row + y, 0));
                }
            }
        }
        Ok(digest)
    }
}

/// Writes objects into a store, which grows to hold them. If it cannot grow, nothing is written.
pub(super) fn add_objects(store: &mut dyn CellStore, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
    let places = objects.iter().map(|object| object.bounds_at(store.generation()));
    let Some(bounds) = places.reduce(Rect::union) else { return Ok(()) };
    store.reserve(bounds)?;
    paint_objects(store, objects, 1)
}

/// Sets the cells that `objects` have now to `state`, and leaves the cells between them as they are. Cells outside the
/// store's extent are passed over.
fn paint_objects(store: &mut dyn CellStore, objects: &[PeriodicObject], state: u8) -> Result<(), SimulationError> {
    let extent = store.extent();
    let topology = store.topology();
    let mut squares = BTreeMap::<(i64, i64), Vec<Point>>::new();
    for object in objects {
        for &cell in object.at(store.generation()).cells() {
            let cell = topology.wrap(cell);
            if extent.contains(Rect::of_cell(cell)) {
                let offset = cell - extent.corner();
                let square = (offset.y / PAINTED_SQUARE_SIDE, offset.x / PAINTED_SQUARE_SIDE);
                squares.entry(square).or_default().push(cell);
            }
        }
    }
    // All squares are requested before any is waited for, so that a GPU makes one round trip.
    let mut parts = Vec::new();
    for painted in squares.into_values().map(CellSet::from_iter) {
        let rect = painted.bounds().expect("no square is empty");
        parts.push((store.request_cells(rect)?, rect, painted));
    }
    for (cells, rect, painted) in parts {
        let mut cells = cells.wait()?;
        painted.paint(&mut cells, rect, state);
        store.write(rect.corner(), &cells)?;
    }
    Ok(())
}
