//! Finds the nodes that a garbage collection must keep, by walking down from the roots.

use super::{Marks, Node, Store, Tree};

impl Marks {
    /// With `keeps_results`, marking a branch also marks what HashLife has worked out for it.
    pub fn new(store: &Store, keeps_results: bool) -> Self {
        Self::with_counts(store.counts(), keeps_results)
    }

    /// Marks the nodes that a tree's cells need.
    pub fn of(Tree { store, root }: Tree<'_>) -> Self {
        let mut marks = Self::new(store, false);
        marks.add(store, root.node);
        marks
    }

    /// Marks a node and all its descendants.
    pub fn add(&mut self, store: &Store, node: Node) {
        if !self.insert(node) || node.is_leaf() {
            return;
        }
        for child in store.children(node) {
            self.add(store, child);
        }
        if let Some(result) = store.result(node).filter(|_| self.keeps_results) {
            self.add(store, result);
        }
    }
}
