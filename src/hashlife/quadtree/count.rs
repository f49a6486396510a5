//! Counts the cells and the occupied squares of a tree, without visiting any branch twice.

use foldhash::HashMap;

use super::{Node, Store, Tree};

/// Counts cells, and caches the count for each pair of branches, because most are asked for again in the next
/// generation. A counter is valid for only one store, and only until a garbage collection renumbers that store.
#[derive(Default)]
pub struct Counter {
    differences: HashMap<(Node, Node), u128>,
}

impl Counter {
    /// Returns the number of cells that are not in state 0.
    pub fn occupied(&mut self, store: &Store, node: Node) -> u128 {
        self.differences(store, node, Node::EMPTY)
    }

    /// Returns the number of cells whose states differ between two nodes of the same level.
    pub fn differences(&mut self, store: &Store, a: Node, b: Node) -> u128 {
        if a == b {
            return 0;
        }
        if a.is_leaf() || b.is_leaf() {
            return store.differences(a, b).iter().map(|row| row.count_ones()).sum::<u32>().into();
        }
        if let Some(&count) = self.differences.get(&(a, b)) {
            return count;
        }
        let pairs = store.children(a).into_iter().zip(store.children(b));
        let count = pairs.map(|(a, b)| self.differences(store, a, b)).sum();
        self.differences.insert((a, b), count);
        count
    }

    pub fn bytes(&self) -> u64 {
        (self.differences.capacity() * size_of::<((Node, Node), u128)>()) as u64
    }
}

/// Returns the number of the tree's squares of this level that are not empty.
pub fn occupied_squares(tree: Tree<'_>, level: u32) -> u128 {
    // This maps each distinct node of the current level to the number of times that it occurs.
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
