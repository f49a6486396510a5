//! Limits that come from the GPU's search. They apply to every search, so that all engines accept the same searches.

/// The maximum length of a root, in bytes. It is limited because the GPU hashes a whole seed within one dispatch.
pub const MAX_ROOT_BYTES: usize = 200;

/// The maximum number of shards. It is limited because the GPU uses 32 bits to work out a soup's number from the number
/// of the first soup in its batch.
pub const MAX_SHARDS: u64 = 1 << 16;
