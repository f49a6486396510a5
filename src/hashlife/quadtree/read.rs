//! A tree's cells as rows of bits.

use fearless_simd::{Level, dispatch};

use super::strips::{Strip, strips};
use super::{LEAF_LEVEL, LEAF_SIDE, Node, Store, Tree};
use crate::life::tally::{Digest, DigestRows};
use crate::life::{BitGrid, Rect};

/// Returns the cells in `rect`, which must be small enough to fit in memory.
pub fn read(Tree { store, root }: Tree<'_>, rect: Rect) -> BitGrid {
    let mut cells = BitGrid::new(rect.size().expect("the rectangle fits in memory"), store.planes());
    root.square().visit(store, LEAF_LEVEL, rect, &mut |leaf| {
        let from = rect.on_grid(leaf.rect()).expect("the leaf overlaps the rectangle");
        let to = leaf.rect().on_grid(rect).expect("the leaf overlaps the rectangle");
        for (plane, rows) in (0..).zip(store.cells(leaf.node)) {
            for (y, &row) in to.rows().zip(&rows[from.y as usize..]).filter(|(_, row)| **row != 0) {
                let bits = u64::from(row >> from.x) & BitGrid::low_bits(from.width);
                BitGrid::add_bits(cells.row_mut(y, plane), to.x as usize, bits);
            }
        }
    });
    cells
}

/// Returns the digest of the cells, as if they were on a grid that covers `frame`. The frame must hold every cell, and
/// be no larger than a grid can be. The cost is proportional to the number of leaves that are not empty, including
/// repeated ones.
pub fn digest(tree: Tree<'_>, frame: Rect) -> Digest {
    let mut digest = Digest::default();
    let simd = Level::new();
    for strip in strips(tree, LEAF_LEVEL) {
        for plane in 0..tree.store.planes() {
            digest = digest.merged(dispatch!(simd, _ => digest_of_strip(tree.store, &strip, plane, frame)));
        }
    }
    digest
}

#[inline(always)]
fn digest_of_strip(store: &Store, strip: &Strip, plane: u32, frame: Rect) -> Digest {
    const SIDE: i64 = LEAF_SIDE as i64;
    // Each 32-bit word of the frame starts this many cells into a leaf, and ends in the next leaf.
    let shift = frame.left.rem_euclid(SIDE) as u32;
    let mut digest = Digest::default();
    let rows = DigestRows::new((strip.top - frame.top) as u32, plane);
    for run in strip.squares.chunk_by(|a, b| a.left + SIDE == b.left) {
        let mut west = &[0; LEAF_SIDE];
        let first_column = (run[0].left + i64::from(shift) - frame.left) / SIDE - 1;
        for (column, leaf) in (first_column..).zip(run.iter().map(|square| square.node).chain([Node::EMPTY])) {
            let east = &store.cells(leaf)[plane as usize];
            let mut words = [0; LEAF_SIDE];
            for y in 0..LEAF_SIDE {
                // `east` is shifted in two parts, because a single shift by 32 would overflow when `shift` is 0.
                words[y] = west[y] >> shift | east[y] << 1 << (31 - shift);
            }
            digest = digest.merged(rows.of_column(&words, column as u32));
            west = east;
        }
    }
    digest
}
