//! The sizes and limits that a census works with.

/// The maximum width and height, in cells, of a cluster that is separated and named. Every patch is read with a margin
/// of about this size.
pub const MAX_OBJECT_SIDE: u32 = 240;

/// The side, in cells, of the patches in which a world is counted. A larger patch wastes less work on its margin, and a
/// smaller one stays in the processor's cache.
pub const PATCH_SIDE: u32 = 2048;

/// The maximum number of non-repeating clusters that are listed individually.
pub const MAX_LISTED_PATHOLOGICAL: usize = 256;
