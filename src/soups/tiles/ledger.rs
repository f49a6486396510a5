//! The tiles of a soup as they are now, with the results of those that have been run.

use std::collections::BTreeSet;

use super::strips::Fingerprint;
use super::tiling::{Tile, Tiling};
use crate::census::ObjectKind;
use crate::life::Rect;
use crate::life::tally::Digest;
use crate::soups::results_file::{ResultsError, check_equal};
use crate::world::WorldSpec;
use crate::world::store::WorkDone;

/// What a window has found of its tile. It is true of the soup only once all tiles agree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileResult {
    pub population: u64,
    /// What the tile adds to the soup's digest.
    pub digest: Digest,
    /// Each strip that was recorded, in the soup's coordinates, with its fingerprint.
    pub strips: Vec<(Rect, Fingerprint)>,
    /// There is ash only if the goal is a census.
    pub ash: Option<Ash>,
}

impl TileResult {
    pub fn fingerprint_of(&self, strip: Rect) -> Option<Fingerprint> {
        self.strips.iter().find(|(rect, _)| *rect == strip).map(|&(_, fingerprint)| fingerprint)
    }
}

/// The objects that belong to a tile. Like the tile's population and digest, they are in the phase that they have at
/// every common multiple of the soup's periods.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ash {
    /// The generation from which the tile's own cells are periodic.
    pub settled_at: u64,
    pub periods: BTreeSet<u64>,
    /// Each kind has only its topmost place.
    pub kinds: Vec<ObjectKind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub tile: Tile,
    pub result: Option<Box<TileResult>>,
}

#[derive(Clone)]
pub struct Ledger {
    pub tiling: Tiling,
    /// For each tile of the tiling, its one entry, or the entries of the pieces into which it has been split.
    pub(super) pieces: Vec<Vec<Entry>>,
    /// How often a tile has had to be run again.
    pub reruns: u64,
    /// The stepping of all windows, halos included. Its times are those of the runs as a whole, by the clock.
    pub work: WorkDone,
}

impl Ledger {
    /// Returns a ledger in which no tile has been run.
    pub fn new(tiling: Tiling) -> Self {
        let pieces =
            (0..tiling.count()).map(|number| vec![Entry { tile: tiling.tile(number), result: None }]).collect();
        Self { tiling, pieces, reruns: 0, work: WorkDone::default() }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.pieces.iter().flatten()
    }

    /// Returns the entries that share a cell with `rect`. Its cells outside the soup are left out.
    pub(super) fn entries_touching(&self, rect: Rect) -> impl Iterator<Item = &Entry> {
        let near = self.tiling.numbers_touching(rect).into_iter().flat_map(|number| &self.pieces[number as usize]);
        near.filter(move |entry| entry.tile.rect.intersection(rect).is_some())
    }

    /// Returns the entry whose tile is exactly `rect`. There is none if that tile has been split.
    pub(super) fn entry(&self, rect: Rect) -> Option<&Entry> {
        self.entries_touching(rect).find(|entry| entry.tile.rect == rect)
    }

    /// Puts `entries` in the place of the entry whose tile is `rect`. Together they must cover the same cells.
    pub(super) fn replace(&mut self, rect: Rect, entries: impl IntoIterator<Item = Entry>) {
        let pieces = &mut self.pieces[self.tiling.numbers_touching(rect)[0] as usize];
        let index = pieces.iter().position(|entry| entry.tile.rect == rect).expect("the tile is in the ledger");
        pieces.splice(index..=index, entries);
    }

    /// Returns the numbers of the tiling's tiles that lack a result, for themselves or for any of their pieces.
    pub fn unfinished_tiles(&self) -> impl Iterator<Item = u64> {
        (0..).zip(&self.pieces).filter(|(_, pieces)| !is_finished(pieces)).map(|(number, _)| number)
    }

    /// Whether the tiling's tile that holds `rect` has a result, for itself or for all its pieces.
    pub(super) fn is_finished_at(&self, rect: Rect) -> bool {
        is_finished(&self.pieces[self.tiling.numbers_touching(rect)[0] as usize])
    }

    pub fn finished_tiles(&self) -> u64 {
        self.tiling.count() - self.unfinished_tiles().count() as u64
    }

    /// Checks that this ledger is about the soup of `wanted`.
    pub fn check_soup(&self, wanted: &WorldSpec) -> Result<(), ResultsError> {
        let found = &self.tiling.world;
        check_equal("size", found.size, wanted.size)?;
        check_equal("kind of edge", found.edges.name(), wanted.edges.name())?;
        check_equal("rule", &found.rule, &wanted.rule)?;
        let found = self.tiling.soup;
        let wanted = wanted.soup().expect("only a soup is run in tiles");
        check_equal("seed", found.seed, wanted.seed)?;
        check_equal("density", found.density, wanted.density)?;
        check_equal("symmetry", found.symmetry, wanted.symmetry)
    }

    /// Takes over the tiles with which another ledger of the same tiling has got further. A tile that both have is
    /// counted once.
    pub fn merge(&mut self, other: Self) -> Result<(), ResultsError> {
        other.check_soup(&self.tiling.world)?;
        check_equal("tile side", other.tiling.side, self.tiling.side)?;
        let has_same_results = |(own, other): (&Vec<Entry>, &Vec<Entry>)| is_finished(own) && own == other;
        if self.pieces.iter().zip(&other.pieces).any(has_same_results) {
            // One of the two holds the other's runs already, as the output of an earlier merge does.
            self.reruns = self.reruns.max(other.reruns);
            if other.work.time > self.work.time {
                self.work = other.work;
            }
        } else {
            self.reruns = self.reruns.saturating_add(other.reruns);
            self.work = self.work.plus(other.work);
        }
        for (own, other) in self.pieces.iter_mut().zip(other.pieces) {
            if advancement(&other) > advancement(own) {
                *own = other;
            }
        }
        Ok(())
    }
}

fn is_finished(pieces: &[Entry]) -> bool {
    pieces.iter().all(|piece| piece.result.is_some())
}

/// Returns a key that is larger for a tile that is nearer to being proved. Halos and strips only ever grow, and a
/// window records more strips when a neighbour has been split.
fn advancement(pieces: &[Entry]) -> impl Ord + use<> {
    let finished = || pieces.iter().filter_map(|piece| Some((piece.tile, piece.result.as_ref()?)));
    let cells: u64 = finished().map(|(tile, _)| tile.rect.width() * tile.rect.height()).sum();
    let margins: u64 = finished().map(|(tile, _)| u64::from(tile.halo + tile.strip_width)).sum();
    let strips: usize = finished().map(|(_, result)| result.strips.len()).sum();
    (cells, margins, strips)
}
