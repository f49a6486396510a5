//! Traverses a tree in horizontal strips from top to bottom, for code that needs the cells in reading order.

use super::{LEAF_SIDE, MAX_PLANES, Node, Store, Tree, bounding_box};
use crate::life::{Point, Rect};

/// A row of squares of one level, without the empty ones.
pub struct Strip {
    pub top: i64,
    pub level: u32,
    /// The squares, from left to right.
    pub squares: Vec<StripSquare>,
}

#[derive(Clone, Copy)]
pub struct StripSquare {
    /// The square's first column.
    pub left: i64,
    pub node: Node,
}

impl Strip {
    /// Returns rectangles that cover the squares. Each joins up to `max_squares` adjacent squares.
    fn runs(&self, max_squares: usize) -> Vec<Rect> {
        let side = 1 << self.level;
        let mut runs = Vec::new();
        for adjacent in self.squares.chunk_by(|a, b| a.left + side == b.left) {
            for run in adjacent.chunks(max_squares) {
                let left = run[0].left;
                runs.push(Rect { left, top: self.top, right: left + side * run.len() as i64, bottom: self.top + side });
            }
        }
        runs
    }

    /// Splits the strip into its upper and lower halves, which are strips of the next level down.
    fn halves(&self, store: &Store) -> [Self; 2] {
        let level = self.level - 1;
        let side = 1 << level;
        let mut upper = Self { top: self.top, level, squares: Vec::new() };
        let mut lower = Self { top: self.top + side, level, squares: Vec::new() };
        for &StripSquare { left, node } in &self.squares {
            let [nw, ne, sw, se] = store.children(node);
            upper.push_unless_empty(left, nw);
            upper.push_unless_empty(left + side, ne);
            lower.push_unless_empty(left, sw);
            lower.push_unless_empty(left + side, se);
        }
        [upper, lower]
    }

    fn push_unless_empty(&mut self, left: i64, node: Node) {
        if !node.is_empty() {
            self.squares.push(StripSquare { left, node });
        }
    }

    /// Calls `on_word` for each row of each leaf, in reading order, and skips the empty rows. `on_word` is given the
    /// position of the row's first cell, and a word for each plane. The strip's squares must be leaves.
    pub fn try_for_each_word<E>(
        &self,
        store: &Store,
        mut on_word: impl FnMut(Point, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let word = &mut [0; MAX_PLANES][..store.planes() as usize];
        for y in 0..LEAF_SIDE {
            for &StripSquare { left: x, node: leaf } in &self.squares {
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

/// Returns rectangles of a convenient size that together hold every cell. They come in reading order, and lie within
/// the bounding box.
pub fn occupied_runs(tree: Tree<'_>) -> impl Iterator<Item = Rect> {
    const SQUARES_PER_RUN: usize = 16;
    let bounds = bounding_box(tree);
    strips(tree, RUN_LEVEL)
        .flat_map(|strip| strip.runs(SQUARES_PER_RUN))
        .filter_map(move |run| run.intersection(bounds?))
}

/// Returns the strips of this level that are not empty, from top to bottom. If the root's level is lower than `level`,
/// the root is the only strip.
pub fn strips(Tree { store, root }: Tree<'_>, level: u32) -> impl Iterator<Item = Strip> {
    let corner = root.square().corner;
    let mut stack = Vec::new();
    if !root.node.is_empty() {
        let squares = vec![StripSquare { left: corner.x, node: root.node }];
        stack.push(Strip { top: corner.y, level: root.level, squares });
    }
    std::iter::from_fn(move || {
        loop {
            let strip = stack.pop()?;
            if strip.level <= level {
                return Some(strip);
            }
            // The upper half is pushed last, so that it is popped first.
            let [upper, lower] = strip.halves(store);
            for half in [lower, upper] {
                if !half.squares.is_empty() {
                    stack.push(half);
                }
            }
        }
    })
}
