//! Finds the nodes that a garbage collection must keep, by walking down from the roots.

use super::{Marks, Node, Results, Store, Tree};

impl Marks {
    /// Creates marks for the nodes of `store`, with only the empty node marked.
    pub fn new(store: &Store, results: Results) -> Self {
        Self::with_counts(store.node_counts(), results)
    }

    /// Marks the nodes that a tree's cells need.
    pub fn of(Tree { store, root }: Tree<'_>) -> Self {
        let mut marks = Self::new(store, Results::Discard);
        marks.add(store, root.node);
        marks
    }

    /// Marks a node and all its descendants, and also their results if those are to be kept.
    pub fn add(&mut self, store: &Store, node: Node) {
        if !self.insert(node) || node.is_leaf() {
            return;
        }
        for child in store.children(node) {
            self.add(store, child);
        }
        if self.results == Results::Keep
            && let Some(result) = store.result(node)
        {
            self.add(store, result);
        }
    }
}
