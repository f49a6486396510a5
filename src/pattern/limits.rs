//! The limits that stop a small or endless input from using up memory or time.

/// The maximum number of bytes of text that may be read without finding a cell. This limit stops a gzip bomb.
pub const MAX_BYTES_WITHOUT_CELLS: u64 = 4 << 20;

/// The number of consecutive dead cells after which the dead rows of an array or a board start to count towards
/// `MAX_BYTES_WITHOUT_CELLS`.
pub const MAX_DEAD_CELLS: usize = 1 << 30;

/// A dead row counts as at least this many cells towards `MAX_DEAD_CELLS`, so that an endless stream of short dead rows
/// reaches that limit sooner.
pub const MIN_DEAD_ROW_CELLS: usize = 256;

/// The resources that reading a pattern may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The maximum number of bytes of host memory for a quadtree or a list of cells.
    pub memory: u64,
    /// The maximum number of cells, live or dead, that a pattern may span if a quadtree of it would exceed `memory`.
    /// This limit stops an endless stream.
    pub cells: u64,
}
