//! Notices rare objects as the tiles come in, and chooses the region of the soup in which one can be watched.

use std::collections::HashSet;

use super::ledger::{Ledger, TileResult};
use super::tiling::{SMALL_TILE_HALO, Tile, Tiling};
use crate::life::{Point, Rect, Symmetry};
use crate::soups::rarity::{SoupShape, is_worth_announcing};

/// A region reaches at least this far from its object. That is more than twice as far as wrong cells usually get in
/// Life, and the region still runs in a second or two.
const MIN_REGION_RADIUS: u32 = 2048;

/// The finds of a tile with a narrower halo than this are not announced, since they may well be wrong. The final census
/// has them in any case.
const MIN_HALO_TO_ANNOUNCE: u32 = SMALL_TILE_HALO - 128;

/// The first object of a rare kind. Its tile has not been proved yet.
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the command line prints how to view a find"))]
pub struct Find<'a> {
    pub code: &'a str,
    pub place: Point,
    /// A generation by which the object has formed.
    pub generation: u64,
    /// A rectangle of the soup that gives the object when it is run alone.
    pub region: Rect,
}

pub struct FindWatch {
    seen_codes: HashSet<String>,
    seen_objects: u128,
}

impl FindWatch {
    /// The kinds that the ledger has already are not announced again.
    pub fn new(ledger: &Ledger) -> Self {
        let mut watch = Self { seen_codes: HashSet::new(), seen_objects: 0 };
        for entry in ledger.entries() {
            if let Some(result) = &entry.result {
                watch.note(&ledger.tiling, entry.tile, result, &mut |_| {});
            }
        }
        watch
    }

    pub fn note(&mut self, tiling: &Tiling, tile: Tile, result: &TileResult, on_find: &mut dyn FnMut(Find<'_>)) {
        let Some(ash) = result.ash.as_ref().filter(|_| tile.halo >= MIN_HALO_TO_ANNOUNCE) else { return };
        let shape = if tiling.soup.symmetry == Symmetry::C1 { SoupShape::Asymmetric } else { SoupShape::Other };
        for kind in &ash.kinds {
            let is_new = !self.seen_codes.contains(&kind.code) && self.seen_codes.insert(kind.code.clone());
            // What leans on a dead border or is too large has no code of its own, and is no find.
            let is_named = kind.code.starts_with('x');
            if is_new && is_named && is_worth_announcing(&tiling.world.rule, shape, &kind.code, self.seen_objects) {
                let place = kind.places[0];
                let region = region_for_halo(tiling, place, tile.halo);
                on_find(Find { code: &kind.code, place, generation: ash.settled_at, region });
            }
        }
        self.seen_objects += ash.kinds.iter().map(|kind| u128::from(kind.count)).sum::<u128>();
    }
}

/// Returns a rectangle of the soup that gives the same cells near `place` when it is run alone.
///
/// This is not proved, but the region's seam is much farther from the place than the seams of the windows there were
/// from their strips, along the whole length of which no wrong cell was found.
pub fn region_around(ledger: &Ledger, place: Point) -> Rect {
    let near = ledger.tiling.parts_of(Rect::of_cell(place).grown(MIN_REGION_RADIUS.into()));
    let halos = near.into_iter().flat_map(|part| ledger.entries_touching(part)).map(|entry| entry.tile.halo);
    region_for_halo(&ledger.tiling, place, halos.max().unwrap_or(0))
}

fn region_for_halo(tiling: &Tiling, place: Point, halo: u32) -> Rect {
    let radius = MIN_REGION_RADIUS.max(halo + halo / 2);
    let extent = tiling.extent();
    let around = Rect { left: place.x, top: place.y, right: place.x, bottom: place.y }.grown(radius.into());
    if !tiling.topology().wraps() {
        return around.intersection(extent).expect("an object lies within the soup");
    }
    // Along an axis on which the region would meet itself, it goes exactly once round the torus.
    let width = around.width().min(extent.width()) as i64;
    let height = around.height().min(extent.height()) as i64;
    let left = place.x - width / 2;
    let top = place.y - height / 2;
    Rect { left, top, right: left + width, bottom: top + height }
}
