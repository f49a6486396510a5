//! How much memory one world may take.

use crate::support::host_memory;

/// The limits on one world's cells, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct MemoryLimits {
    /// The limit on a grid. A GPU's grid is in the GPU's memory.
    pub grid_bytes: u64,
    /// The user's limit on a quadtree. Without one, a quadtree may take the host's free memory.
    pub tree_bytes: Option<u64>,
}

impl MemoryLimits {
    /// Allows a grid what is free in the host's memory now.
    pub fn of_host() -> Self {
        Self::of_free(host_memory::budget())
    }

    /// Allows a grid the free bytes that were measured on its hardware.
    pub fn of_free(grid_bytes: u64) -> Self {
        Self { grid_bytes, tree_bytes: None }
    }

    /// Applies the user's own limit to both kinds of storage.
    pub fn fixed(bytes: u64) -> Self {
        Self { grid_bytes: bytes, tree_bytes: Some(bytes) }
    }

    /// Returns the limits for a world that has moved from a GPU to the CPU. The user's own limit still holds there.
    pub fn on_host(self) -> Self {
        match self.tree_bytes {
            Some(bytes) => Self::fixed(bytes),
            None => Self::of_host(),
        }
    }
}
