//! Ships that have left the rest of the open plane behind. They are taken off the grid, which would
//! otherwise grow with the square of the time, and are added to whatever is read or measured.

use std::collections::{BTreeMap, HashMap};

use super::grid::PlacedGrid;
use crate::census::{CellSet, PeriodicObject};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::tally::Digest;
use crate::life::{BitGrid, Point, Rect};
use crate::world::simulation::{Population, ReadAhead, Simulation, SimulationError};

#[derive(Default)]
pub struct EscapedShips {
    pub ships: Vec<PeriodicObject>,
    /// Nothing on the grid can reach them up to this generation. To go past it, they are put back.
    pub apart_until: u64,
}

impl EscapedShips {
    /// For ships that will never hit anything. They stay apart for as long as none can leave the coordinates.
    pub fn of_settled_world(ships: Vec<PeriodicObject>, generation: u64, reach: u32) -> Self {
        let sides = |Rect { left, top, right, bottom }: Rect| [left, top, right, bottom].map(i64::unsigned_abs);
        let farthest = ships.iter().flat_map(|ship| sides(ship.bounds_at(generation))).max();
        let room = Point::LIMIT.unsigned_abs().saturating_sub(farthest.unwrap_or(0));
        Self { ships, apart_until: generation.saturating_add(room / u64::from(reach)) }
    }

    pub fn population(&self, generation: u64) -> Population {
        let ships = self.ships.iter().map(|ship| Population::of_cells(&ship.at(generation)));
        ships.fold(Population::default(), Population::merged)
    }

    pub fn cells_in(&self, generation: u64, rect: Rect) -> CellSet {
        let in_sight = self.ships.iter().filter(|ship| ship.bounds_at(generation).intersection(rect).is_some());
        let cells = in_sight.flat_map(|ship| ship.at(generation).cells().to_vec());
        cells.filter(|&cell| rect.contains(Rect::of_cell(cell))).collect()
    }

    pub fn active_cells(&self, generation: u64) -> u64 {
        let of_ship = |ship: &PeriodicObject| {
            let now = ship.at(generation);
            let later = ship.at(generation.wrapping_add(ACTIVITY_SPAN.into()));
            2 * now.union(&later).cells().len() - now.cells().len() - later.cells().len()
        };
        self.ships.iter().map(of_ship).sum::<usize>() as u64
    }
}

/// Sets the cells that `objects` have at a generation to `state`, and leaves those between them as they are.
pub fn paint_objects(
    grid: &mut PlacedGrid,
    objects: &[PeriodicObject],
    generation: u64,
    state: u8,
) -> Result<(), SimulationError> {
    /// Cells are read and written a square of this side at a time.
    const SQUARE: i64 = 256;
    let mut squares = BTreeMap::<(i64, i64), Vec<Point>>::new();
    let extent = grid.extent();
    let topology = grid.topology();
    for object in objects {
        let on_grid = object.at(generation);
        let on_grid = on_grid.cells().iter().map(|&cell| topology.wrap(cell));
        for cell in on_grid.filter(|&cell| extent.contains(Rect::of_cell(cell))) {
            let Point { x, y } = cell - extent.corner();
            squares.entry((y / SQUARE, x / SQUARE)).or_default().push(cell);
        }
    }
    let mut parts = Vec::new();
    for painted in squares.into_values().map(CellSet::from_iter) {
        let rect = painted.bounds().expect("no square is empty");
        parts.push((grid.request_cells(rect)?, rect, painted));
    }
    for (cells, rect, painted) in parts {
        let mut cells = cells.wait()?;
        painted.paint(&mut cells, rect, state);
        grid.write(rect.corner(), &cells)?;
    }
    Ok(())
}

/// The digest of `frame`, which holds every cell. Only the grid and the ships are visited.
pub fn digest_with_ships(simulation: &mut dyn Simulation, frame: Rect) -> Result<Digest, SimulationError> {
    let place_of = |cell: Point| (((cell.x - frame.left) / 32) as u32, (cell.y - frame.top) as u32);
    let mut loose_words: HashMap<(u32, u32), u32> = HashMap::new();
    let mut digest = Digest::default();
    // The grid's part is widened to whole words, so that no word is summed in two halves.
    let middle = simulation.extent().intersection(frame).map(|part| {
        let (left, right) = (part.left - frame.left, part.right - frame.left);
        Rect { left: frame.left + left / 32 * 32, right: frame.left + (right + 31) / 32 * 32, ..part }
    });
    for ship in simulation.escaped_ships().iter().map(|ship| ship.at(simulation.generation())) {
        let is_loose = |&&cell: &&Point| !middle.is_some_and(|middle| middle.contains(Rect::of_cell(cell)));
        for &cell in ship.cells().iter().filter(is_loose) {
            *loose_words.entry(place_of(cell)).or_default() |= 1 << ((cell.x - frame.left) % 32);
        }
    }
    for ((column, row), word) in loose_words {
        digest = digest.merged(Digest::of_word(word, column, row, 0));
    }
    let Some(middle) = middle else { return Ok(digest) };
    let mut reader = ReadAhead::new(BitGrid::bands(middle, 1));
    for band in BitGrid::bands(middle, 1) {
        let cells = reader.read(simulation, band)?;
        let (first_column, first_row) = place_of(band.corner());
        for y in cells.size().area().rows() {
            let words: &[u32] = bytemuck::cast_slice(cells.row(y, 0));
            for (&word, column) in words.iter().zip(first_column..).filter(|&(&word, _)| word != 0) {
                digest = digest.merged(Digest::of_word(word, column, first_row + y, 0));
            }
        }
    }
    Ok(digest)
}
