//! `Quadtree`: a tree with a store of its own.

use std::fmt;

use bytesize::ByteSize;

use super::{Marks, Root, Store, Tree, import, same_states};

pub struct Quadtree {
    pub store: Store,
    pub root: Root,
}

/// A tree exceeded its memory limit. The field is the limit, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its quadtree needs more than the memory limit of {}", ByteSize(self.0))]
pub struct OutOfMemory(pub u64);

impl fmt::Debug for Quadtree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Quadtree").field("root", &self.root).finish_non_exhaustive()
    }
}

impl Quadtree {
    pub fn new(planes: u32) -> Self {
        Self { store: Store::new(planes), root: Root::EMPTY }
    }

    /// Copies `tree` into a new store, which holds only the nodes that the tree uses.
    pub fn copy_of(tree: Tree<'_>) -> Self {
        let mut store = Store::new(tree.store.planes());
        Self { root: import(&mut store, tree, same_states), store }
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { store: &self.store, root: self.root }
    }

    /// If the store has passed `limit` bytes, this frees all that the root does not use, and so renumbers the nodes.
    pub fn keep_within(&mut self, limit: u64) -> Result<(), OutOfMemory> {
        if self.store.bytes() > limit {
            let marks = Marks::of(self.tree());
            self.root.node = self.store.retain(marks).of(self.root.node);
            if !leaves_enough_free(self.store.bytes(), limit) {
                return Err(OutOfMemory(limit));
            }
        }
        Ok(())
    }
}

/// Returns whether a garbage collection that kept `kept_bytes` left at least an eighth of `limit` free. With less free
/// memory than that, most of the time would be spent on collecting.
pub fn leaves_enough_free(kept_bytes: u64, limit: u64) -> bool {
    kept_bytes <= limit - limit / 8
}
