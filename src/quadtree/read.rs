//! A tree's cells as rows of bits.

use super::{LEAF_LEVEL, LEAF_SIDE, Tree, strips};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Rect};

/// `rect` must be small enough to hold in memory.
pub fn read(Tree { store, root }: Tree<'_>, rect: Rect) -> BitGrid {
    let mut cells = BitGrid::new(rect.size().expect("the rectangle fits in memory"), store.planes());
    root.square().visit(store, LEAF_LEVEL, rect, &mut |leaf| {
        let [from, to] = [(rect, leaf.rect()), (leaf.rect(), rect)]
            .map(|(part, whole)| part.on_grid(whole).expect("the leaf overlaps the rectangle"));
        for (plane, rows) in (0..).zip(store.cells(leaf.node)) {
            for (y, &row) in to.rows().zip(&rows[from.y as usize..]).filter(|(_, row)| **row != 0) {
                let bits = u64::from(row >> from.x) & BitGrid::low_bits(from.width);
                BitGrid::add_bits(cells.row_mut(y, plane), to.x as usize, bits);
            }
        }
    });
    cells
}

/// `frame` holds every cell, and is no larger than a grid. It costs the leaves that are not empty, repeated or not.
pub fn digest(tree: Tree<'_>, frame: Rect) -> Digest {
    let mut digest = Digest::default();
    for strip in strips(tree, LEAF_LEVEL) {
        // A word of the frame starts this far into a leaf, and ends in the next.
        let shift = frame.left.rem_euclid(LEAF_SIDE as i64);
        let mut add = |left: i64, pair: [Option<&(i64, _)>; 2]| {
            let [west, east] = pair.map(|leaf| tree.store.cells(leaf.map(|leaf| leaf.1).unwrap_or_default()));
            let column = (left + shift - frame.left) / LEAF_SIDE as i64;
            for (plane, (west, east)) in (0..).zip(west.iter().zip(east)) {
                for (row, (&west, &east)) in (strip.top - frame.top..).zip(west.iter().zip(east)) {
                    let word = ((u64::from(east) << LEAF_SIDE | u64::from(west)) >> shift) as u32;
                    if word != 0 {
                        digest = digest.merged(Digest::of_word(word, column as u32, row as u32, plane));
                    }
                }
            }
        };
        for run in strip.squares.chunk_by(|a, b| a.0 + LEAF_SIDE as i64 == b.0) {
            add(run[0].0 - LEAF_SIDE as i64, [None, run.first()]);
            run.iter().enumerate().for_each(|(index, leaf)| add(leaf.0, [Some(leaf), run.get(index + 1)]));
        }
    }
    digest
}
