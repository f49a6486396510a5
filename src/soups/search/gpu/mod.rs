//! The GPU's fast path. A workgroup hashes seeds, steps their soups until they settle, and counts the common objects.
//! The host reads back the counts and the few other clusters, which it names. It runs a soup itself if the GPU
//! gives up on it.
//!
//! `shaders/search/main.wgsl` is the place to start.

mod device;
mod feed;
mod hash;
mod report;
mod self_test;
mod ships;
mod source;
mod tables;

pub use device::{DeviceWork, SearchDevice};
pub use feed::{DeviceBatch, feed};
pub use report::{ReportCodes, ReportKinds, SoupReport};
pub use self_test::self_test;
