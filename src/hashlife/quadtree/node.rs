//! `Node`, the handle by which a node is referred to, and the layout of a leaf's cells.

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// One bit of the state of each cell in a leaf: its rows from the top, with the leftmost cell in bit 0.
pub type LeafPlane = [u32; LEAF_SIDE];

/// The maximum number of bit planes in a leaf, which is enough for 256 states.
pub const MAX_PLANES: usize = 8;

/// A node's number in its store. Two nodes of one level have the same cells only if they have the same number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// The empty square, of any level.
    pub const EMPTY: Self = Self(0);

    /// A number that no node has. It marks a branch whose result has not been computed.
    pub(super) const NONE: Self = Self(u32::MAX);

    /// The bit that is set in the number of a leaf, and clear in that of a branch.
    const LEAF_BIT: u32 = 1 << 31;

    pub(super) fn branch(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn leaf(index: usize) -> Self {
        Self(index as u32 | Self::LEAF_BIT)
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub(super) fn is_leaf(self) -> bool {
        self.0 & Self::LEAF_BIT != 0
    }

    /// Returns the node's index among the store's leaves, or among its branches. Index 0 of each is the empty node.
    pub(super) fn index(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }

    pub fn bits(self) -> u64 {
        self.0.into()
    }
}

/// A number of branches and a number of leaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct NodeCounts {
    pub branches: usize,
    pub leaves: usize,
}

impl NodeCounts {
    pub fn total(self) -> usize {
        self.branches + self.leaves
    }
}
