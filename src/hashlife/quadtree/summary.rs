//! Downsamples a tree, from the exact counts of its nodes.
//!
//! It works in *patches*, which are squares of a few blocks. A patch that occurs again is copied, so a large picture
//! of a repetitive pattern takes few look-ups.

use foldhash::HashMap;

use super::{Counter, LEAF_LEVEL, LEAF_SIDE, LeafPlane, Node, Root, Square, Store};
use crate::life::summary::{BlockSummary, share};
use crate::life::{BitGrid, Rect};

/// Square blocks of `2^level` cells a side, which line up with the tree's nodes.
#[derive(Clone, Copy)]
pub struct BlockGrid {
    /// The cells that they cover.
    pub rect: Rect,
    pub level: u32,
}

/// The blocks, row by row. A cell is active if it differs between `now` and `later`.
pub fn summarise(
    store: &mut Store,
    counter: &mut Counter,
    [now, later]: [Root; 2],
    grid: BlockGrid,
) -> Vec<BlockSummary> {
    let patch_level = (grid.level + 3).max(LEAF_LEVEL);
    let level = now.level.max(later.level).max(patch_level + 1);
    let [now, later] = [now, later].map(|root| root.grown_to(store, level));
    let [across, down] = [grid.rect.width(), grid.rect.height()].map(|cells| (cells >> grid.level) as usize);
    let mut summariser = Summariser {
        store,
        counter,
        grid,
        patch_level,
        patch_side: 1 << (patch_level - grid.level),
        patches: Vec::new(),
        places: HashMap::default(),
        blocks: vec![BlockSummary::default(); across * down],
    };
    summariser.add(now.square(), later.node);
    summariser.blocks
}

/// The squares of this level that differ between `now` and `later`, or `None` if there are more than `most`.
pub fn changed_squares(
    store: &mut Store,
    counter: &mut Counter,
    [now, later]: [Root; 2],
    level: u32,
    most: usize,
) -> Option<Vec<(Rect, BlockSummary)>> {
    let root_level = now.level.max(later.level).max(level + 1);
    let [now, later] = [now, later].map(|root| root.grown_to(store, root_level));
    let mut stack = vec![(now.square(), later.node)];
    let mut changed = Vec::new();
    while let Some((now, later)) = stack.pop() {
        if now.node == later {
        } else if now.level > level {
            stack.extend(now.quarters(store).into_iter().zip(store.children(later)));
        } else if changed.len() == most {
            return None;
        } else {
            changed.push((now.rect(), summary_of(store, counter, [now.node, later], level)));
        }
    }
    Some(changed)
}

fn summary_of(store: &Store, counter: &mut Counter, [now, later]: [Node; 2], level: u32) -> BlockSummary {
    let [occupied, active] = [Node::EMPTY, later].map(|other| share(counter.differences(store, now, other), level));
    BlockSummary { occupied, active }
}

struct Summariser<'a> {
    store: &'a Store,
    counter: &'a mut Counter,
    grid: BlockGrid,
    patch_level: u32,
    /// In blocks.
    patch_side: usize,
    /// The blocks of each distinct patch, and where those of a pair of nodes start.
    patches: Vec<BlockSummary>,
    places: HashMap<(Node, Node), usize>,
    blocks: Vec<BlockSummary>,
}

impl Summariser<'_> {
    fn add(&mut self, now: Square, later: Node) {
        let Some(part) = now.rect().intersection(self.grid.rect) else { return };
        if now.node.is_empty() && later.is_empty() {
            return;
        }
        if now.level > self.patch_level {
            let pairs = now.quarters(self.store).into_iter().zip(self.store.children(later));
            return pairs.for_each(|(now, later)| self.add(now, later));
        }
        let unused = self.patches.len();
        let side = self.patch_side;
        let place = *self.places.entry((now.node, later)).or_insert(unused);
        if place == unused {
            self.patches.resize(place + side * side, BlockSummary::default());
            self.count([now.node, later], now.level, place);
        }
        let in_blocks = |cells: u64| (cells >> self.grid.level) as usize;
        let offset_in = |whole: Rect, across: usize| {
            in_blocks(part.top.abs_diff(whole.top)) * across + in_blocks(part.left.abs_diff(whole.left))
        };
        let across = in_blocks(self.grid.rect.width());
        let width = in_blocks(part.width());
        let from = place + offset_in(now.rect(), side);
        let to = offset_in(self.grid.rect, across);
        for row in 0..in_blocks(part.height()) {
            self.blocks[to + row * across..][..width].copy_from_slice(&self.patches[from + row * side..][..width]);
        }
    }

    /// Fills in the blocks of a square of a patch. `place` is that of its first block.
    fn count(&mut self, [now, later]: [Node; 2], level: u32, place: usize) {
        if now.is_empty() && later.is_empty() {
        } else if level == self.grid.level {
            self.patches[place] = summary_of(self.store, self.counter, [now, later], level);
        } else if level == LEAF_LEVEL {
            self.count_leaf([now, later], place);
        } else {
            let half = 1 << (level - 1 - self.grid.level);
            let pairs = [now, later].map(|node| self.store.children(node));
            for quarter in 0..4 {
                let offset = quarter / 2 * half * self.patch_side + quarter % 2 * half;
                self.count(pairs.map(|children| children[quarter]), level - 1, place + offset);
            }
        }
    }

    fn count_leaf(&mut self, [now, later]: [Node; 2], place: usize) {
        let level = self.grid.level;
        let side = 1 << self.grid.level;
        let occupied = self.store.occupied(now);
        let active = self.store.differences(now, later);
        let mask = BitGrid::low_bits(side as u32) as u32;
        let planes = self.store.cells(now);
        for y in (0..LEAF_SIDE).step_by(side) {
            let mut columns = (y..y + side).fold(0, |columns, y| columns | occupied[y] | active[y]);
            while columns != 0 {
                let x = columns.trailing_zeros() >> level << level;
                columns &= !(mask << x);
                let share_of = |rows: &LeafPlane| {
                    share(rows[y..y + side].iter().map(|row| (row >> x & mask).count_ones()).sum::<u32>().into(), level)
                };
                let state = || planes.iter().rev().fold(0, |state, rows| state << 1 | (rows[y] >> x & 1) as u16);
                self.patches[place + (y >> level) * self.patch_side + (x >> level) as usize] = BlockSummary {
                    occupied: if level == 0 { state() } else { share_of(&occupied) },
                    active: share_of(&active),
                };
            }
        }
    }
}
