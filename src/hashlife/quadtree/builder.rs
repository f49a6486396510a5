//! Adds cells to a tree row by row, as a file gives them. The cost depends on the number of leaves that they touch.

use foldhash::HashMap;

use super::{LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Node, OutOfMemory, Quadtree, Root, Square, Store, fill};
use crate::life::{BitGrid, Point, Rect};

const SIDE: i64 = LEAF_SIDE as i64;

/// The maximum length of a run that is added a word at a time. A longer run is filled in as a rectangle, whose cost
/// grows only with the logarithm of its length.
const MAX_RUN_ADDED_AS_WORDS: i64 = 4096;

/// The gathered leaves are moved into the tree early if they take more than its memory limit divided by this.
const GATHERED_BYTES_DIVISOR: u64 = 16;

/// The maximum number of leaves that a word of 64 cells can overlap.
const MAX_LEAVES_PER_WORD: i64 = 3;

/// Gathers the cells of one row of leaves at a time, and then merges those leaves into the tree. It is therefore
/// fastest if the cells come from the top down.
pub struct TreeBuilder<'a> {
    quadtree: &'a mut Quadtree,
    max_bytes: u64,
    /// The first row of the leaves that are being gathered.
    top: i64,
    /// A map from a gathered leaf's first column to the index of its first plane in `gathered`.
    leaf_starts: HashMap<i64, usize>,
    gathered: Vec<LeafPlane>,
}

impl<'a> TreeBuilder<'a> {
    /// Creates a builder that adds to `quadtree`, and fails if the tree needs more than `max_bytes`.
    pub fn new(quadtree: &'a mut Quadtree, max_bytes: u64) -> Self {
        Self { quadtree, max_bytes, top: 0, leaf_starts: HashMap::default(), gathered: Vec::new() }
    }

    /// Adds up to 64 cells of a row, given as a word for each bit of their states. They must all have been dead.
    pub fn add_word(&mut self, start: Point, planes: &[u64]) -> Result<(), OutOfMemory> {
        let first_leaf = Root::aligned(Rect::of_cell(start), LEAF_LEVEL).corner();
        if first_leaf.y != self.top || size_of_val(&self.gathered[..]) as u64 > self.max_bytes / GATHERED_BYTES_DIVISOR
        {
            self.flush()?;
            self.top = first_leaf.y;
        }
        let offset = start - first_leaf;
        let plane_count = self.quadtree.store.planes() as usize;
        for (plane, &cells) in planes.iter().enumerate().take(plane_count) {
            let spread = u128::from(cells) << offset.x;
            for leaf in 0..MAX_LEAVES_PER_WORD {
                let row = (spread >> (leaf * SIDE)) as u32;
                if row == 0 {
                    continue;
                }
                let leaf_start = *self.leaf_starts.entry(first_leaf.x + leaf * SIDE).or_insert(self.gathered.len());
                self.gathered.resize(self.gathered.len().max(leaf_start + plane_count), [0; LEAF_SIDE]);
                self.gathered[leaf_start + plane][offset.y as usize] |= row;
            }
        }
        Ok(())
    }

    pub fn add_run(&mut self, start: Point, length: i64, state: u8) -> Result<(), OutOfMemory> {
        if length > MAX_RUN_ADDED_AS_WORDS {
            let Quadtree { store, root } = self.quadtree;
            *root = fill(store, *root, Rect { right: start.x + length, ..Rect::of_cell(start) }, state);
            return self.quadtree.keep_within(self.max_bytes);
        }
        for x in (0..length).step_by(64) {
            let run = BitGrid::low_bits((length - x) as u32);
            let planes: [u64; MAX_PLANES] = std::array::from_fn(|plane| run * u64::from(state >> plane & 1));
            self.add_word(start + Point { x, y: 0 }, &planes)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), OutOfMemory> {
        self.flush()
    }

    /// Merges the gathered leaves into the tree.
    fn flush(&mut self) -> Result<(), OutOfMemory> {
        let Quadtree { store, root } = &mut *self.quadtree;
        let plane_count = store.planes() as usize;
        let mut leaves = Vec::with_capacity(self.leaf_starts.len());
        for (left, start) in self.leaf_starts.drain() {
            leaves.push(GatheredLeaf { left, cells: &self.gathered[start..][..plane_count] });
        }
        leaves.sort_unstable_by_key(|leaf| leaf.left);
        if let (Some(first), Some(last)) = (leaves.first(), leaves.last()) {
            let rect = Rect { left: first.left, top: self.top, right: last.left + SIDE, bottom: self.top + SIDE };
            *root = root.covering(store, rect);
            root.node = add_leaves(store, root.square(), self.top, &leaves);
        }
        self.gathered.clear();
        self.quadtree.keep_within(self.max_bytes)
    }
}

struct GatheredLeaf<'a> {
    /// The leaf's first column.
    left: i64,
    cells: &'a [LeafPlane],
}

/// Returns the square's node with the cells of `leaves` added. The leaves must lie inside the square, start at row
/// `top`, and be sorted from left to right.
fn add_leaves(store: &mut Store, square: Square, top: i64, leaves: &[GatheredLeaf<'_>]) -> Node {
    let Some(&GatheredLeaf { cells: added, .. }) = leaves.first() else { return square.node };
    if square.level == LEAF_LEVEL {
        let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
        for ((merged, old), added) in cells.iter_mut().zip(store.cells(square.node)).zip(added) {
            *merged = std::array::from_fn(|y| old[y] | added[y]);
        }
        return store.leaf(&cells[..added.len()]);
    }
    let quarters = square.quarters(store);
    let mut children = store.children(square.node);
    let centre = quarters[3].corner;
    let (west, east) = leaves.split_at(leaves.partition_point(|leaf| leaf.left < centre.x));
    let west_quarter = if top < centre.y { 0 } else { 2 };
    let east_quarter = west_quarter + 1;
    children[west_quarter] = add_leaves(store, quarters[west_quarter], top, west);
    children[east_quarter] = add_leaves(store, quarters[east_quarter], top, east);
    store.branch(children)
}
