//! A layer over wgpu: adapters, the device and its profile, memory budgets, and a queue that sizes its
//! submissions by time and reads results back without blocking. Nothing here knows of Life.

mod adapter;
mod compiler;
mod compute_units;
mod device;
mod error;
mod fatal_error;
mod heap;
mod in_flight;
pub mod memory;
mod options;
mod pacer;
mod pass_counter;
mod pending;
mod pipeline;
mod pool;
mod profile;
mod queue;
mod recording;
mod staging;

#[cfg(feature = "app")]
pub use adapter::missing_driver_hint;
pub use adapter::{Adapter, AdapterChoice, Adapters};
pub use compute_units::compute_units;
pub use device::Gpu;
#[cfg(feature = "app")]
pub use device::Submitted;
pub use error::GpuError;
#[cfg(feature = "app")]
pub use fatal_error::silence_caught_panics;
pub use in_flight::QueueTime;
pub use options::GpuOptions;
pub use pacer::{Pacer, Timing};
pub use pending::Pending;
#[cfg(test)]
pub use pipeline::fullscreen_source;
#[cfg(feature = "app")]
pub use pipeline::render_pass;
pub use pipeline::{Binding, Resource};
pub use profile::{DeviceClass, Profile, Vendor};
pub use queue::CommandQueue;
pub use recording::{MAX_UNIFORMS, Workgroups};
