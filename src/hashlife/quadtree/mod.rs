//! The endless plane as a quadtree in which equal squares are stored once.
//!
//! A *node* of level `k` is a square of `2^k` cells a side. A *leaf* has level 5 and holds its cells as bits. A
//! *branch* holds its four quarters. Nodes never change, so an edit makes new ones along its path, and an old root
//! stays valid until the garbage is collected. The cost of an operation depends on the number of
//! distinct nodes in the tree, and not on the area that it covers.
//!
//! Nothing here steps cells. `hashlife` does that, and keeps its results in the same store.

mod bounds;
mod builder;
mod changes;
mod count;
mod edit;
mod huge_pages;
mod index;
mod marking;
mod marks;
mod node;
mod owned;
mod read;
mod root;
mod store;
mod strips;
#[cfg(feature = "render")]
mod summary;
#[cfg(test)]
mod tests;

pub use bounds::bounding_box;
pub use builder::TreeBuilder;
pub use changes::changed_squares;
pub use count::{Counter, occupied_squares};
#[cfg(feature = "app")]
pub use edit::live_only;
pub use edit::{crop, fill, import, same_states, write};
pub use index::{HashIndex, mix};
pub use marks::{Marks, Renumbering, Results};
pub use node::{LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Node, NodeCounts};
pub use owned::{OutOfMemory, Quadtree, leaves_enough_free};
pub use read::{digest, read};
pub use root::{MAX_ROOT_LEVEL, Root, Square, Tree};
pub use store::Store;
pub use strips::{RUN_LEVEL, occupied_runs, strips};
#[cfg(feature = "render")]
pub use summary::{BlockGrid, summarise};
