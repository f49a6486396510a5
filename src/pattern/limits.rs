//! The limits that stop a small or endless input from using up memory or time.

/// How many bytes of text may pass without adding a cell. This is what stops a gzip bomb.
pub const MAX_BYTES_WITHOUT_CELLS: u64 = 4 << 20;

/// After so many dead cells in a row, the dead rows of an array or a board count as text that adds no cell.
pub const MAX_DEAD_CELLS: usize = 1 << 30;

/// What reading a pattern may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The bytes of host memory that may hold a quadtree or a list of cells.
    pub memory: u64,
    /// The most cells, live or dead, that a pattern may span if a quadtree of it would pass `memory`. This is what
    /// stops an endless stream.
    pub cells: u64,
}
