//! Adds cells to a tree as a file gives them, row by row, at the cost of the leaves that they touch.

use foldhash::HashMap;

use super::{LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Node, OutOfMemory, Quadtree, Root, Square, Store, fill};
use crate::life::{BitGrid, Point, Rect};

const SIDE: i64 = LEAF_SIDE as i64;

/// A longer run is filled in as a rectangle, which costs the logarithm of its length.
const LONGEST_SPELLED_RUN: i64 = 4096;

/// It gathers one row of leaves at a time, so it is quickest if the cells come from the top down.
pub struct TreeBuilder<'a> {
    quadtree: &'a mut Quadtree,
    limit: u64,
    /// The first row of the leaves that are being gathered.
    top: i64,
    /// From a leaf's first column to the place of its planes in `gathered`.
    places: HashMap<i64, usize>,
    gathered: Vec<LeafPlane>,
}

impl<'a> TreeBuilder<'a> {
    /// The tree may take `limit` bytes.
    pub fn new(quadtree: &'a mut Quadtree, limit: u64) -> Self {
        Self { quadtree, limit, top: 0, places: HashMap::default(), gathered: Vec::new() }
    }

    /// Adds up to 64 cells of a row, given as a word for each bit of their states. They must all have been dead.
    pub fn add_word(&mut self, start: Point, planes: &[u64]) -> Result<(), OutOfMemory> {
        let first_leaf = Root::aligned(Rect::of_cell(start), LEAF_LEVEL).corner();
        if first_leaf.y != self.top || size_of_val(&self.gathered[..]) as u64 > self.limit / 16 {
            self.flush()?;
            self.top = first_leaf.y;
        }
        let offset = start - first_leaf;
        let count = self.quadtree.store.planes() as usize;
        for (plane, &cells) in planes.iter().enumerate().take(count) {
            let spread = u128::from(cells) << offset.x;
            for (leaf, row) in (0..3).map(|leaf| (leaf, (spread >> (leaf * SIDE)) as u32)).filter(|part| part.1 != 0) {
                let place = *self.places.entry(first_leaf.x + leaf * SIDE).or_insert(self.gathered.len());
                self.gathered.resize(self.gathered.len().max(place + count), [0; LEAF_SIDE]);
                self.gathered[place + plane][offset.y as usize] |= row;
            }
        }
        Ok(())
    }

    pub fn add_run(&mut self, start: Point, length: i64, state: u8) -> Result<(), OutOfMemory> {
        if length > LONGEST_SPELLED_RUN {
            let Quadtree { store, root } = self.quadtree;
            *root = fill(store, *root, Rect { right: start.x + length, ..Rect::of_cell(start) }, state);
            return self.quadtree.keep_within(self.limit);
        }
        (0..length).step_by(64).try_for_each(|x| {
            let run = BitGrid::low_bits((length - x) as u32);
            let planes: [u64; MAX_PLANES] = std::array::from_fn(|plane| run * u64::from(state >> plane & 1));
            self.add_word(start + Point { x, y: 0 }, &planes)
        })
    }

    pub fn finish(mut self) -> Result<(), OutOfMemory> {
        self.flush()
    }

    fn flush(&mut self) -> Result<(), OutOfMemory> {
        let Quadtree { store, root } = &mut *self.quadtree;
        let count = self.gathered.len() / self.places.len().max(1);
        let mut leaves: Vec<(i64, &[LeafPlane])> =
            self.places.drain().map(|(left, place)| (left, &self.gathered[place..][..count])).collect();
        leaves.sort_unstable_by_key(|&(left, _)| left);
        if let Some((&(left, _), &(last, _))) = leaves.first().zip(leaves.last()) {
            *root = root.covering(store, Rect { left, top: self.top, right: last + SIDE, bottom: self.top + SIDE });
            root.node = add_leaves(store, root.square(), self.top, &leaves);
        }
        self.gathered.clear();
        self.quadtree.keep_within(self.limit)
    }
}

/// `leaves` lie side by side in the square, from row `top`. Each has its first column, and they are sorted by that.
fn add_leaves(store: &mut Store, square: Square, top: i64, leaves: &[(i64, &[LeafPlane])]) -> Node {
    let Some(&(_, added)) = leaves.first() else { return square.node };
    if square.level == LEAF_LEVEL {
        let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
        for ((merged, old), added) in cells.iter_mut().zip(store.cells(square.node)).zip(added) {
            *merged = std::array::from_fn(|y| old[y] | added[y]);
        }
        return store.leaf(&cells[..added.len()]);
    }
    let quarters = square.quarters(store);
    let mut children = store.children(square.node);
    let (west, east) = leaves.split_at(leaves.partition_point(|&(left, _)| left < quarters[3].corner.x));
    let first = if top < quarters[3].corner.y { 0 } else { 2 };
    children[first] = add_leaves(store, quarters[first], top, west);
    children[first + 1] = add_leaves(store, quarters[first + 1], top, east);
    store.branch(children)
}
