//! Keeps the list of the tiles that still have to be run, and puts a tile back on it when it cannot be proved.

use std::collections::{BTreeMap, VecDeque};

use super::TileError;
use super::ledger::{Entry, Ledger};
use super::proof::{self, Fault};
use super::strips::THICK_STRIP;
use super::tiling::{MIN_SIDE, Tile};
use super::window::Outcome;
use crate::life::Rect;
use crate::life::tally::Digest;
use crate::support::shard::Shard;

/// A tile is split no further than to this many pieces along the side of the largest window. Beyond that, nearly all
/// the work would be halo, and a slightly wider halo is unlikely to help.
const MAX_PIECES_PER_WINDOW: u32 = 8;

/// The halos of finished tiles are taken as a guide once there are so many of them.
const MIN_TILES_FOR_USUAL_HALO: u64 = 3;

pub struct Agenda<'a> {
    pub ledger: &'a mut Ledger,
    /// The rectangles of the tiles to run. One that has since been finished or split is passed over.
    waiting: VecDeque<Rect>,
    /// The area of the tiles that are waiting or running.
    cells_left: f64,
    /// The number of the tiling's tiles that are finished, with all their pieces.
    finished_tiles: u64,
    /// For each halo, the number of tiles that have been finished with it and have not been found at fault.
    halo_counts: BTreeMap<u32, u64>,
}

impl<'a> Agenda<'a> {
    /// Lists the unfinished tiles of a shard, and any finished tile that is at fault.
    pub fn new(ledger: &'a mut Ledger, shard: Shard) -> Result<Self, TileError> {
        let mut waiting = VecDeque::new();
        let mut finished = Vec::new();
        let mut halo_counts = BTreeMap::new();
        for (number, pieces) in (0..).zip(&ledger.pieces) {
            for Entry { tile, result } in pieces {
                if result.is_some() {
                    finished.push(tile.rect);
                    *halo_counts.entry(tile.halo).or_default() += 1;
                } else if shard.position_of(number).is_some() {
                    waiting.push_back(tile.rect);
                }
            }
        }
        let cells_left = waiting.iter().map(|rect| rect.cells()).sum();
        let finished_tiles = ledger.finished_tiles();
        let mut agenda = Self { ledger, waiting, cells_left, finished_tiles, halo_counts };
        for rect in finished {
            agenda.repair_around(rect)?;
        }
        Ok(agenda)
    }

    pub fn cells_left(&self) -> f64 {
        self.cells_left
    }

    pub fn finished_tiles(&self) -> u64 {
        self.finished_tiles
    }

    /// Returns the tile that is to be run next, and leaves it on the list.
    pub fn next_tile(&mut self) -> Option<Tile> {
        loop {
            match self.ledger.entry(*self.waiting.front()?) {
                Some(Entry { tile, result: None }) => return Some(*tile),
                _ => self.waiting.pop_front(),
            };
        }
    }

    /// Takes the next tile off the list. It is to be run as `tile`, which may have a wider halo than was planned.
    pub fn start(&mut self, tile: Tile) {
        self.waiting.pop_front();
        self.ledger.replace(tile.rect, [Entry { tile, result: None }]);
    }

    /// Puts back a tile that was started and could not be finished.
    pub fn give_back(&mut self, tile: Tile) {
        self.waiting.push_front(tile.rect);
    }

    /// Returns the halo that at least half of the finished tiles have needed, or 0 if too few are finished. A thin soup
    /// needs a wide halo everywhere, and it would be a waste to find that out again for each tile.
    pub fn usual_halo(&self) -> u32 {
        let total: u64 = self.halo_counts.values().sum();
        let mut wider = 0;
        for (&halo, &count) in self.halo_counts.iter().rev() {
            wider += count;
            if total >= MIN_TILES_FOR_USUAL_HALO && 2 * wider >= total {
                return halo;
            }
        }
        0
    }

    /// Whether a tile is still wanted as it is. It is not if another device has run it in the meantime.
    pub fn awaits(&self, tile: Tile) -> bool {
        self.ledger.entry(tile.rect) == Some(&Entry { tile, result: None })
    }

    /// Takes in the outcome of a tile that is awaited, and checks it against the finished neighbours.
    pub fn record(&mut self, tile: Tile, outcome: Outcome) -> Result<(), TileError> {
        let again = match outcome {
            Outcome::Finished(result) => {
                self.ledger.replace(tile.rect, [Entry { tile, result: Some(result) }]);
                self.cells_left -= tile.rect.cells();
                self.finished_tiles += u64::from(self.ledger.is_finished_at(tile.rect));
                *self.halo_counts.entry(tile.halo).or_default() += 1;
                return self.repair_around(tile.rect);
            }
            Outcome::NeedsWiderHalo if self.ledger.tiling.window(tile) == self.ledger.tiling.extent() => {
                return Err(TileError::EndlessShip);
            }
            Outcome::NeedsWiderHalo => with_doubled_halo(tile),
            Outcome::NeedsThickStrips if tile.strip_width == THICK_STRIP => {
                return Err(TileError::OversizedObject(tile.rect.corner()));
            }
            Outcome::NeedsThickStrips => {
                Tile { halo: tile.halo + THICK_STRIP - tile.strip_width, strip_width: THICK_STRIP, ..tile }
            }
        };
        self.reopen(again);
        self.waiting.push_front(tile.rect);
        self.repair_around(tile.rect)
    }

    /// Splits the next tile, so that the window of each piece is at most `max_window` cells a side. The halo is cut
    /// down if need be, but it must stay above half of what it was, since that has failed already.
    pub fn split_next(&mut self, tile: Tile, max_window: u32) -> Result<(), TileError> {
        let min_piece = MIN_SIDE.max(max_window / MAX_PIECES_PER_WINDOW);
        let max_halo = max_window.saturating_sub(min_piece) / 2 / Digest::WORD_CELLS * Digest::WORD_CELLS;
        let halo = tile.halo.min(max_halo);
        let no_halo_fits = TileError::NoHaloFits { tile: tile.rect.corner(), max_halo };
        if halo <= tile.halo / 2 || halo < tile.strip_width {
            return Err(no_halo_fits);
        }
        let pieces = Tile { halo, ..tile }.split(max_window - 2 * halo);
        if pieces == [tile] {
            return Err(no_halo_fits);
        }

        self.ledger.replace(tile.rect, pieces.iter().map(|&tile| Entry { tile, result: None }));
        self.waiting.pop_front();
        for piece in pieces.iter().rev() {
            self.waiting.push_front(piece.rect);
        }
        for piece in pieces {
            self.repair_around(piece.rect)?;
        }
        Ok(())
    }

    /// Puts tiles back on the list until no strip that the tile at `rect` shares has a fault.
    fn repair_around(&mut self, rect: Rect) -> Result<(), TileError> {
        loop {
            let tile = self.ledger.entry(rect).expect("the tile is in the ledger").tile;
            match proof::find_fault(self.ledger, tile) {
                None => return Ok(()),
                Some(Fault::Disagrees(faulty)) => {
                    // This rerun comes first, so that a soup which defeats every halo is found out early.
                    self.reopen(with_doubled_halo(faulty));
                    self.waiting.push_front(faulty.rect);
                }
                Some(Fault::LacksStrip(faulty)) => {
                    // This rerun comes last, since other neighbours may yet be split too.
                    self.reopen(faulty);
                    self.waiting.push_back(faulty.rect);
                }
                Some(Fault::Contradiction) => return Err(TileError::Contradiction),
            }
        }
    }

    /// Drops the result of a tile, if it has one, and plans to run it again as `tile`.
    fn reopen(&mut self, tile: Tile) {
        let before = self.ledger.entry(tile.rect).expect("the tile is in the ledger");
        if before.result.is_some() {
            self.cells_left += tile.rect.cells();
            self.finished_tiles -= u64::from(self.ledger.is_finished_at(tile.rect));
            self.halo_counts.entry(before.tile.halo).and_modify(|count| *count -= 1);
        }
        self.ledger.replace(tile.rect, [Entry { tile, result: None }]);
        self.ledger.reruns = self.ledger.reruns.saturating_add(1);
    }
}

fn with_doubled_halo(tile: Tile) -> Tile {
    Tile { halo: 2 * tile.halo, ..tile }
}
