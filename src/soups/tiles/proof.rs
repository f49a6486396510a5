//! Checks that neighbouring tiles agree, which proves that all of them are right.
//!
//! Suppose that every tile is right at one sample. Up to the next, its cells depend only on themselves and on the
//! strips just outside its border. If its window holds the same cells there as the neighbours that own them, those are
//! right too, and so the tile is right at the next sample. All tiles are right at generation 0.

use super::ledger::Ledger;
use super::strips::THICK_STRIP;
use super::tiling::Tile;
use crate::life::Rect;

/// A strip of one tile that another tile depends on. Both windows must record it.
#[derive(Clone, Copy)]
struct SharedStrip {
    rect: Rect,
    owner: Tile,
    /// The tile that has the strip in its halo.
    dependant: Tile,
}

/// Why a finished tile is not proved.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The tile has not recorded a strip that is needed, because a neighbour has since changed its shape or its strips.
    LacksStrip(Tile),
    /// The tile disagrees with a neighbour, and is the one whose false seam is nearer to the strip.
    Disagrees(Tile),
    /// Two tiles disagree although neither window has a false seam.
    Contradiction,
}

/// Returns the strips that a tile's window must record, in the soup's coordinates.
pub fn strips_of(ledger: &Ledger, tile: Tile) -> Vec<Rect> {
    let mut strips = Vec::new();
    for strip in shared_strips(ledger, tile) {
        if !strips.contains(&strip.rect) {
            strips.push(strip.rect);
        }
    }
    strips
}

/// Returns a fault in one of the strips that a tile shares. Windows that have not been run yet are passed over.
pub fn find_fault(ledger: &Ledger, tile: Tile) -> Option<Fault> {
    for SharedStrip { rect, owner, dependant } in shared_strips(ledger, tile) {
        let mut fingerprints = Vec::new();
        for sharer in [owner, dependant] {
            if let Some(result) = ledger.entry(sharer.rect).and_then(|entry| entry.result.as_ref()) {
                let Some(fingerprint) = result.fingerprint_of(rect) else { return Some(Fault::LacksStrip(sharer)) };
                fingerprints.push(fingerprint);
            }
        }
        if let [first, second] = fingerprints[..]
            && first != second
        {
            let with_distance = |sharer: Tile| Some((ledger.tiling.distance_from_seam(rect, sharer)?, sharer));
            let nearer = [dependant, owner].into_iter().filter_map(with_distance).min_by_key(|&(distance, _)| distance);
            return Some(nearer.map_or(Fault::Contradiction, |(_, sharer)| Fault::Disagrees(sharer)));
        }
    }
    None
}

/// Whether every tile has been run, and agrees with all its neighbours.
pub fn is_proved(ledger: &Ledger) -> bool {
    ledger.entries().all(|entry| entry.result.is_some())
        && ledger.entries().all(|entry| find_fault(ledger, entry.tile).is_none())
}

/// Returns the strips that a tile depends on, and those of its own that others depend on.
fn shared_strips(ledger: &Ledger, tile: Tile) -> Vec<SharedStrip> {
    let mut strips = outer_strips(ledger, tile);
    for part in ledger.tiling.parts_of(tile.rect.grown(THICK_STRIP.into())) {
        for neighbour in ledger.entries_touching(part) {
            strips.extend(outer_strips(ledger, neighbour.tile).into_iter().filter(|strip| strip.owner == tile));
        }
    }
    strips
}

/// Returns the cells just outside a tile's border, cut up by their owners. Where a torus brings the tile's own cells
/// there, the window wraps as the soup does, and nothing needs proving.
fn outer_strips(ledger: &Ledger, dependant: Tile) -> Vec<SharedStrip> {
    let mut strips: Vec<SharedStrip> = Vec::new();
    for part in ledger.tiling.parts_of(dependant.rect.grown(dependant.strip_width.into())) {
        for owner in ledger.entries_touching(part).filter(|entry| entry.tile != dependant) {
            let rect = part.intersection(owner.tile.rect).expect("the owner touches the part");
            // Round a thin torus the same cells are reached more than once, and one strip is enough for them.
            if !strips.iter().any(|strip| strip.rect.contains(rect)) {
                strips.retain(|strip| !rect.contains(strip.rect));
                strips.push(SharedStrip { rect, owner: owner.tile, dependant });
            }
        }
    }
    strips
}
