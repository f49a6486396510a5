//! Downsamples a tree, from the exact counts of its nodes.
//!
//! It works in *patches*, which are squares of a few blocks. A patch that occurs again is copied, so a large picture
//! of a repetitive pattern takes few look-ups.

use foldhash::HashMap;

use super::changes::summary_of;
use super::{Counter, LEAF_LEVEL, LEAF_SIDE, LeafPlane, Node, Root, Square, Store};
use crate::life::summary::{BlockSummary, share};
use crate::life::{BitGrid, Rect};

/// A patch is at least `2^PATCH_LEVELS` blocks on each side. Larger patches need fewer look-ups, but repeat less often.
const PATCH_LEVELS: u32 = 3;

/// Square blocks of `2^level` cells a side, which line up with the tree's nodes.
#[derive(Clone, Copy)]
pub struct BlockGrid {
    /// The cells that the blocks cover.
    pub rect: Rect,
    pub level: u32,
}

/// Returns a summary of each block of `grid`, row by row. A cell is active if it differs between `now` and `later`.
pub fn summarise(
    store: &mut Store,
    counter: &mut Counter,
    [now, later]: [Root; 2],
    grid: BlockGrid,
) -> Vec<BlockSummary> {
    let patch_level = (grid.level + PATCH_LEVELS).max(LEAF_LEVEL);
    let level = now.level.max(later.level).max(patch_level + 1);
    let now = now.grown_to(store, level);
    let later = later.grown_to(store, level);
    let across = (grid.rect.width() >> grid.level) as usize;
    let down = (grid.rect.height() >> grid.level) as usize;
    let mut summariser = Summariser {
        store,
        counter,
        grid,
        patch_level,
        patch_side: 1 << (patch_level - grid.level),
        patches: Vec::new(),
        patch_starts: HashMap::default(),
        blocks: vec![BlockSummary::default(); across * down],
    };
    summariser.add(now.square(), later.node);
    summariser.blocks
}

struct Summariser<'a> {
    store: &'a Store,
    counter: &'a mut Counter,
    grid: BlockGrid,
    patch_level: u32,
    /// The side of a patch, in blocks.
    patch_side: usize,
    /// The blocks of each distinct patch, one patch after another.
    patches: Vec<BlockSummary>,
    /// A map from a patch's nodes, now and later, to the index of its first block in `patches`.
    patch_starts: HashMap<(Node, Node), usize>,
    /// The output: the blocks of the whole grid, row by row.
    blocks: Vec<BlockSummary>,
}

impl Summariser<'_> {
    /// Fills in the output blocks that a square covers. `later` is the node at the same position in the later tree.
    fn add(&mut self, now: Square, later: Node) {
        let Some(part) = now.rect().intersection(self.grid.rect) else { return };
        if now.node.is_empty() && later.is_empty() {
            return;
        }
        if now.level > self.patch_level {
            let pairs = now.quarters(self.store).into_iter().zip(self.store.children(later));
            for (now, later) in pairs {
                self.add(now, later);
            }
            return;
        }
        let unused = self.patches.len();
        let side = self.patch_side;
        let start = *self.patch_starts.entry((now.node, later)).or_insert(unused);
        if start == unused {
            self.patches.resize(start + side * side, BlockSummary::default());
            self.count(now.node, later, now.level, start);
        }
        let in_blocks = |cells: u64| (cells >> self.grid.level) as usize;
        let offset_in = |whole: Rect, across: usize| {
            in_blocks(part.top.abs_diff(whole.top)) * across + in_blocks(part.left.abs_diff(whole.left))
        };
        let across = in_blocks(self.grid.rect.width());
        let width = in_blocks(part.width());
        let from = start + offset_in(now.rect(), side);
        let to = offset_in(self.grid.rect, across);
        for row in 0..in_blocks(part.height()) {
            self.blocks[to + row * across..][..width].copy_from_slice(&self.patches[from + row * side..][..width]);
        }
    }

    /// Fills in the blocks of one square inside a patch. `start` is the index of its first block in `patches`.
    fn count(&mut self, now: Node, later: Node, level: u32, start: usize) {
        if now.is_empty() && later.is_empty() {
            return;
        }
        if level == self.grid.level {
            self.patches[start] = summary_of(self.store, self.counter, now, later, level);
        } else if level == LEAF_LEVEL {
            self.count_leaf(now, later, start);
        } else {
            let half = 1 << (level - 1 - self.grid.level);
            let now_children = self.store.children(now);
            let later_children = self.store.children(later);
            for quarter in 0..4 {
                let offset = quarter / 2 * half * self.patch_side + quarter % 2 * half;
                self.count(now_children[quarter], later_children[quarter], level - 1, start + offset);
            }
        }
    }

    /// Does the same as `count` for a leaf, when the blocks are smaller than a leaf.
    fn count_leaf(&mut self, now: Node, later: Node, start: usize) {
        let level = self.grid.level;
        let side = 1 << self.grid.level;
        let occupied = self.store.occupied(now);
        let active = self.store.differences(now, later);
        let mask = BitGrid::low_bits(side as u32) as u32;
        let planes = self.store.cells(now);
        for y in (0..LEAF_SIDE).step_by(side) {
            let mut columns = (y..y + side).fold(0, |columns, y| columns | occupied[y] | active[y]);
            while columns != 0 {
                // This is the first column of the leftmost block that still has an occupied or active cell.
                let x = columns.trailing_zeros() >> level << level;
                columns &= !(mask << x);
                let fraction_of = |rows: &LeafPlane| {
                    share(rows[y..y + side].iter().map(|row| (row >> x & mask).count_ones()).sum::<u32>().into(), level)
                };
                let state = || planes.iter().rev().fold(0, |state, rows| state << 1 | (rows[y] >> x & 1) as u16);
                self.patches[start + (y >> level) * self.patch_side + (x >> level) as usize] = BlockSummary {
                    occupied: if level == 0 { state() } else { fraction_of(&occupied) },
                    active: fraction_of(&active),
                };
            }
        }
    }
}
