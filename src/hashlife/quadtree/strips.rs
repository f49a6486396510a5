//! Goes through a tree from the top down, for whatever needs its cells in reading order.

use super::{LEAF_SIDE, MAX_PLANES, Node, Store, Tree, bounding_box};
use crate::life::{Point, Rect};

/// A row of squares of one level, without the empty ones.
pub struct Strip {
    pub top: i64,
    pub level: u32,
    /// Each one's first column, and its node, from the left.
    pub squares: Vec<(i64, Node)>,
}

impl Strip {
    /// Its squares as rectangles, with neighbours joined up to `most` at a time.
    fn runs(&self, most: usize) -> Vec<Rect> {
        let side = 1 << self.level;
        let runs = self.squares.chunk_by(move |a, b| a.0 + side == b.0).flat_map(move |run| run.chunks(most));
        runs.map(move |run| {
            let Point { x: left, y: top } = Point { x: run[0].0, y: self.top };
            Rect { left, top, right: left + side * run.len() as i64, bottom: top + side }
        })
        .collect()
    }

    /// For a strip of leaves. Visits each one's rows that hold anything, in reading order, as a word for each plane.
    pub fn try_for_each_word<E>(
        &self,
        store: &Store,
        mut on_word: impl FnMut(Point, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let word = &mut [0; MAX_PLANES][..store.planes() as usize];
        for y in 0..LEAF_SIDE {
            for &(x, leaf) in &self.squares {
                for (bits, rows) in word.iter_mut().zip(store.cells(leaf)) {
                    *bits = rows[y].into();
                }
                if word.iter().any(|&bits| bits != 0) {
                    on_word(Point { x, y: self.top + y as i64 }, word)?;
                }
            }
        }
        Ok(())
    }
}

/// The level of the squares that `occupied_runs` joins.
pub const RUN_LEVEL: u32 = 8;

/// Rectangles of a convenient size that hold every cell, in reading order and within the bounding box.
pub fn occupied_runs(tree: Tree<'_>) -> impl Iterator<Item = Rect> {
    const SQUARES_PER_RUN: usize = 16;
    let bounds = bounding_box(tree);
    strips(tree, RUN_LEVEL)
        .flat_map(|strip| strip.runs(SQUARES_PER_RUN))
        .filter_map(move |run| run.intersection(bounds?))
}

/// The strips of this level that hold anything. If the root is smaller, it is the only one.
pub fn strips(Tree { store, root }: Tree<'_>, level: u32) -> impl Iterator<Item = Strip> {
    let corner = root.square().corner;
    let mut stack = vec![Strip { top: corner.y, level: root.level, squares: vec![(corner.x, root.node)] }];
    stack.retain(|_| !root.node.is_empty());
    std::iter::from_fn(move || {
        loop {
            let strip = stack.pop()?;
            if strip.level <= level {
                return Some(strip);
            }
            let half = 1 << (strip.level - 1);
            for (top, first) in [(strip.top + half, 2), (strip.top, 0)] {
                let pairs = strip.squares.iter().flat_map(|&(left, node)| {
                    let children = store.children(node);
                    [(left, children[first]), (left + half, children[first + 1])]
                });
                let squares: Vec<(i64, Node)> = pairs.filter(|(_, node)| !node.is_empty()).collect();
                if !squares.is_empty() {
                    stack.push(Strip { top, level: strip.level - 1, squares });
                }
            }
        }
    })
}
