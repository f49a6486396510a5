//! Clusters too large for one patch, such as a maze or a young soup. Each patch gives its pieces of
//! them, and pieces that share a cell at a seam between patches are joined.

use std::collections::HashMap;

use super::cluster::{self, Spot};
use super::{Kind, PATCH_SIDE, Patch, Space, apgcode};
use crate::life::{Point, Rect};

/// The periods that divide the span of activity.
const PERIODS: [usize; 4] = [1, 2, 3, 6];

/// A link across a seam spans two cells at most, so it has an end in the next patch's first two lines.
const SEAM_WIDTH: i64 = 2;

/// What one patch holds of a cluster.
pub struct Piece {
    /// The live cells that are this patch's to count.
    cells: u64,
    /// One of the cluster's cells.
    place: Point,
    /// For each of `PERIODS`, whether the cluster keeps to it here.
    repeats: [bool; 4],
    /// Its cells that a neighbouring patch sees too.
    seam: Vec<Point>,
}

impl Piece {
    pub fn new(space: &Space, inner: Rect, phases: &[Patch], spots: &[Spot]) -> Self {
        let place = cluster::place(&phases[0], spots[0]);
        let mut piece = Self { cells: 0, place, repeats: [true; 4], seam: Vec::new() };
        for &spot in spots {
            let cell = cluster::place(&phases[0], spot);
            if inner.contains(Rect::of_cell(cell)) {
                let is_live = |age: usize| cluster::is_set(&phases[age].cells, spot);
                piece.cells += u64::from(is_live(0));
                for (repeats, period) in piece.repeats.iter_mut().zip(PERIODS) {
                    *repeats &= is_live(period) == is_live(0);
                }
            }
            if inner.grown(SEAM_WIDTH).contains(Rect::of_cell(cell)) {
                let (home, side) = (space.home(cell), i64::from(PATCH_SIDE));
                let Point { x, y } = home - space.extent.corner();
                if x.rem_euclid(side) < SEAM_WIDTH || y.rem_euclid(side) < SEAM_WIDTH {
                    piece.seam.push(home);
                }
            }
        }
        piece
    }
}

/// Joins the pieces of patches that come in reading order.
#[derive(Default)]
pub struct Joiner {
    pieces: Vec<Piece>,
    /// For each piece, an earlier one of the same cluster, or itself.
    parents: Vec<usize>,
    piece_at: HashMap<Point, usize>,
}

impl Joiner {
    pub fn add(&mut self, space: &Space, inner: Rect, pieces: Vec<Piece>) {
        if inner.left == space.extent.left {
            // Only the rows above are finished with. The first ones come round again on a torus, as
            // do the last ones, which the first patches saw above them.
            let is_needed = |y: i64| y >= inner.top - SEAM_WIDTH || y < space.extent.top + SEAM_WIDTH;
            self.piece_at.retain(|cell, _| is_needed(cell.y));
        }
        for mut piece in pieces {
            let index = self.pieces.len();
            self.parents.push(index);
            for cell in std::mem::take(&mut piece.seam) {
                if let Some(other) = self.piece_at.insert(cell, index) {
                    let (a, b) = (self.root(index), self.root(other));
                    self.parents[a.max(b)] = a.min(b);
                }
            }
            self.pieces.push(piece);
        }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    /// One entry for each cluster.
    pub fn into_kinds(mut self) -> Vec<Kind> {
        let mut kinds = Vec::new();
        while let Some(piece) = self.pieces.pop() {
            let root = self.root(self.pieces.len());
            if let Some(whole) = self.pieces.get_mut(root) {
                whole.cells += piece.cells;
                whole.repeats = std::array::from_fn(|index| whole.repeats[index] && piece.repeats[index]);
                continue;
            }
            let period = PERIODS.into_iter().zip(piece.repeats).find(|&(_, repeats)| repeats);
            let code =
                period.map_or(apgcode::RESTLESS.into(), |(period, _)| apgcode::oversized(period as u64, piece.cells));
            kinds.push(Kind { code, count: 1, cells: piece.cells, places: vec![piece.place] });
        }
        kinds
    }
}
