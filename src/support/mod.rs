//! General plumbing that the rest of the crate shares. Nothing in this folder knows about Life.

pub mod config;
pub mod host_memory;
pub mod output;
pub mod prefetch;
pub mod shard;
pub mod threads;
pub mod wording;
