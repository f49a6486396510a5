//! The GPU's fast path. A workgroup hashes a seed, steps the soup until it settles, and counts its common objects.
//! The host reads back the counts and the few other clusters, which it names. It runs a soup itself if the GPU
//! gives up on it.
//!
//! `shaders/search/main.wgsl` is the place to start.

mod device;
mod feed;
mod report;
mod self_test;
mod source;
mod tables;

pub use device::SearchDevice;
pub use feed::{DeviceBatch, feed};
pub use report::SoupReport;
pub use self_test::self_test;
