//! The sizes, in cells, that a census works with.

/// The widest cluster that is separated and named. Every patch is read with about this margin.
pub const LARGEST_OBJECT: u32 = 240;

/// A larger patch wastes less on its margin, and a smaller one stays in the cache.
pub const PATCH_SIDE: u32 = 2048;

/// So many clusters that do not repeat are listed one by one.
pub const MAX_UNEXPLAINED: usize = 256;
