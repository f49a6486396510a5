//! The name of a node, and the cells of a leaf.

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// One bit of the state of each cell in a leaf: its rows from the top, with the leftmost cell in bit 0.
pub type LeafPlane = [u32; LEAF_SIDE];

/// Enough for 256 states.
pub const MAX_PLANES: usize = 8;

/// A node's number in its store. Two nodes of one level have the same cells only if they have the same number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// It stands for an empty square of any level.
    pub const EMPTY: Self = Self(0);

    /// No node has this number.
    pub(super) const NONE: Self = Self(u32::MAX);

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

    /// Its place among the leaves, or among the branches. Place 0 of each is the empty node.
    pub(super) fn index(self) -> usize {
        (self.0 & !Self::LEAF_BIT) as usize
    }

    pub fn bits(self) -> u64 {
        self.0.into()
    }
}
