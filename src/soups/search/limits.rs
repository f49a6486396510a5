//! The limits that the GPU's search puts on every search, so that the engines take the same ones.

/// The maximum length of a root, in bytes. The GPU hashes a seed within one dispatch.
pub const MAX_ROOT_BYTES: usize = 200;

/// The GPU works out a soup's number in 32 bits, from that of its batch's first.
pub const MAX_SHARDS: u64 = 1 << 16;
