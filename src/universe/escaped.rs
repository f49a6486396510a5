//! Ships that have left the rest of the open plane behind. They are taken off the grid, which would
//! otherwise swell with the square of the time, and are added to whatever is read or measured.

use std::collections::{BTreeMap, HashMap};

use super::read_ahead::ReadAhead;
use super::{Population, Universe, UniverseError};
use crate::census::{Orbit, Shape};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::tally::Digest;
use crate::life::{BitGrid, Edges, Point, Rect};

#[derive(Default)]
pub(super) struct Escaped {
    pub(super) ships: Vec<Orbit>,
    /// Nothing on the grid can reach them up to this generation. To go past it, they are put back.
    pub(super) apart_until: u64,
}

impl Escaped {
    pub(super) fn population(&self, generation: u64) -> Population {
        let ships = self.ships.iter().map(|ship| Population::of_shape(&ship.at(generation)));
        ships.fold(Population::default(), Population::merged)
    }

    pub(super) fn cells_in(&self, generation: u64, rect: Rect) -> Shape {
        let in_sight = self.ships.iter().filter(|ship| ship.swept(generation, generation).intersection(rect).is_some());
        let cells = in_sight.flat_map(|ship| ship.at(generation).cells().to_vec());
        cells.filter(|&cell| rect.contains(Rect::of_cell(cell))).collect()
    }

    pub(super) fn active_cells(&self, generation: u64) -> u64 {
        let of_ship = |ship: &Orbit| {
            let (now, later) = (ship.at(generation), ship.at(generation.wrapping_add(ACTIVITY_SPAN.into())));
            2 * now.union(&later).cells().len() - now.cells().len() - later.cells().len()
        };
        self.ships.iter().map(of_ship).sum::<usize>() as u64
    }
}

impl Universe {
    /// Puts every escaped ship back on the grid.
    pub(super) fn recall_ships(&mut self) -> Result<(), UniverseError> {
        self.recall_ships_where(|_| true).map(drop)
    }

    /// Returns where the ships that were put back are. If there is no room for them, they stay apart.
    pub(super) fn recall_ships_where(
        &mut self,
        is_wanted: impl Fn(&Orbit) -> bool,
    ) -> Result<Vec<Rect>, UniverseError> {
        let generation = self.generation();
        let wanted = self.escaped.ships.iter().filter(|ship| is_wanted(ship));
        let places: Vec<Rect> = wanted.map(|ship| ship.swept(generation, generation)).collect();
        let Some(all) = places.iter().copied().reduce(Rect::union) else { return Ok(places) };
        self.grow_to_hold(all)?;
        let recalled: Vec<Orbit> = self.escaped.ships.extract_if(.., |ship| is_wanted(ship)).collect();
        self.set_movers(&recalled, generation, 1)?;
        Ok(places)
    }

    /// Sets the cells that `movers` have at a generation, and leaves those between them as they are.
    pub(super) fn set_movers(&mut self, movers: &[Orbit], generation: u64, state: u8) -> Result<(), UniverseError> {
        /// Cells are read and written a square of this side at a time.
        const SQUARE: i64 = 256;
        let (mut squares, extent) = (BTreeMap::<(i64, i64), Vec<Point>>::new(), self.extent());
        for &cell in
            movers.iter().map(|mover| mover.at(generation)).collect::<Vec<Shape>>().iter().flat_map(Shape::cells)
        {
            let Point { x, y } = cell - extent.corner();
            let (x, y) = match self.edges {
                Edges::Wrap => (x.rem_euclid(extent.width() as i64), y.rem_euclid(extent.height() as i64)),
                _ if state == 0 && !extent.contains(Rect::of_cell(cell)) => continue,
                _ => (x, y),
            };
            squares
                .entry((y.div_euclid(SQUARE), x.div_euclid(SQUARE)))
                .or_default()
                .push(extent.corner() + Point { x, y });
        }
        let mut parts = Vec::new();
        for shape in squares.into_values().map(Shape::from_iter) {
            let rect = shape.bounds().expect("no square is empty");
            parts.push((self.request_grid(rect)?, rect, shape));
        }
        parts.into_iter().try_for_each(|(cells, rect, shape)| {
            let mut cells = cells.wait()?;
            shape.paint(&mut cells, rect, state);
            self.write_grid(rect.corner(), &cells)
        })
    }

    /// The digest of `frame`, which holds every cell. Only the grid and the ships are visited.
    pub(super) fn digest_with_ships(&mut self, frame: Rect) -> Result<Digest, UniverseError> {
        let place_of = |cell: Point| (((cell.x - frame.left) / 32) as u32, (cell.y - frame.top) as u32);
        let mut loose_words: HashMap<(u32, u32), u32> = HashMap::new();
        let mut digest = Digest::default();
        // The grid's part is widened to whole words, so that no word is summed in two halves.
        let middle = self.extent().intersection(frame).map(|part| {
            let (left, right) = (part.left - frame.left, part.right - frame.left);
            Rect { left: frame.left + left / 32 * 32, right: frame.left + (right + 31) / 32 * 32, ..part }
        });
        for ship in self.escaped.ships.iter().map(|ship| ship.at(self.generation())) {
            let is_loose = |&&cell: &&Point| !middle.is_some_and(|middle| middle.contains(Rect::of_cell(cell)));
            for &cell in ship.cells().iter().filter(is_loose) {
                *loose_words.entry(place_of(cell)).or_default() |= 1 << ((cell.x - frame.left) % 32);
            }
        }
        for ((column, row), word) in loose_words {
            digest = digest.merged(Digest::of_word(word, column, row));
        }
        let Some(middle) = middle else { return Ok(digest) };
        let mut reader = ReadAhead::new(BitGrid::bands(middle, 1));
        for band in BitGrid::bands(middle, 1) {
            let (cells, (first_column, first_row)) = (reader.read(self, band)?, place_of(band.corner()));
            for y in cells.size().area().rows() {
                let words: &[u32] = bytemuck::cast_slice(cells.row(y, 0));
                for (&word, column) in words.iter().zip(first_column..).filter(|&(&word, _)| word != 0) {
                    digest = digest.merged(Digest::of_word(word, column, first_row + y));
                }
            }
        }
        Ok(digest)
    }
}
