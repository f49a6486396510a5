//! Counts and measures a tree without visiting any node twice.

use foldhash::HashMap;

use super::{LEAF_LEVEL, LeafPlane, Node, Store, Tree};
use crate::life::Rect;

/// Remembers the counts of branches, since most of them are asked for again in the next generation. It serves one
/// store, until that is renumbered.
#[derive(Default)]
pub struct Counter(HashMap<(Node, Node), u128>);

impl Counter {
    /// The cells that are not in state 0.
    pub fn occupied(&mut self, store: &Store, node: Node) -> u128 {
        self.differences(store, node, Node::EMPTY)
    }

    /// The cells whose states differ between two nodes of one level.
    pub fn differences(&mut self, store: &Store, a: Node, b: Node) -> u128 {
        if a == b {
            return 0;
        }
        if a.is_leaf() || b.is_leaf() {
            return store.differences(a, b).iter().map(|row| row.count_ones()).sum::<u32>().into();
        }
        if let Some(&count) = self.0.get(&(a, b)) {
            return count;
        }
        let pairs = store.children(a).into_iter().zip(store.children(b));
        let count = pairs.map(|(a, b)| self.differences(store, a, b)).sum();
        self.0.insert((a, b), count);
        count
    }

    pub fn bytes(&self) -> u64 {
        (self.0.capacity() * size_of::<((Node, Node), u128)>()) as u64
    }
}

/// How many of a tree's squares of this level are not empty.
pub fn occupied_squares(tree: Tree<'_>, level: u32) -> u128 {
    // Each distinct node of a level, and how often it occurs.
    let mut nodes: HashMap<Node, u128> = HashMap::from_iter([(tree.root.node, 1)]);
    for _ in level..tree.root.level {
        for (node, times) in std::mem::take(&mut nodes) {
            let children = tree.store.children(node).into_iter().filter(|child| !child.is_empty());
            for child in children {
                *nodes.entry(child).or_default() += times;
            }
        }
    }
    nodes.into_iter().filter(|(node, _)| !node.is_empty()).map(|(_, times)| times).sum()
}

/// The box round the cells that are not in state 0.
pub fn bounding_box(tree: Tree<'_>) -> Option<Rect> {
    let corner = tree.root.square().corner;
    let side = |start: i64, axis: usize, is_last: bool| start.wrapping_add_unsigned(outermost(tree, axis, is_last));
    (!tree.root.node.is_empty()).then(|| Rect {
        left: side(corner.x, 0, false),
        top: side(corner.y, 1, false),
        right: side(corner.x, 0, true) + 1,
        bottom: side(corner.y, 1, true) + 1,
    })
}

/// The first or last column (axis 0) or row (axis 1) with a cell in it, from the root's corner.
///
/// It goes down a level at a time, with only the distinct nodes that lie along that edge.
fn outermost(Tree { store, root }: Tree<'_>, axis: usize, is_last: bool) -> u64 {
    let mut edge = vec![root.node];
    let mut offset = 0;
    for level in (LEAF_LEVEL..root.level).rev() {
        let half = |is_second: bool| {
            let quarters = edge.iter().flat_map(|&node| store.children(node).into_iter().enumerate());
            quarters.filter(move |&(quarter, child)| !child.is_empty() && (quarter >> axis & 1 != 0) == is_second)
        };
        let is_second = is_last == half(is_last).next().is_some();
        edge = half(is_second).map(|(_, child)| child).collect();
        edge.sort_unstable();
        edge.dedup();
        offset += u64::from(is_second) << level;
    }
    let lines_of = |rows: LeafPlane| (0..).zip(rows).fold(0, |lines, (y, row)| lines | [row, row.min(1) << y][axis]);
    let lines: u32 = edge.iter().fold(0, |lines, &leaf| lines | lines_of(store.occupied(leaf)));
    offset + u64::from(if is_last { lines.ilog2() } else { lines.trailing_zeros() })
}
