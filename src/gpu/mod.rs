//! wgpu's plumbing: adapters, the device and its profile, memory budgets, and a queue that is paced and
//! read back without blocking. Nothing here knows of Life.

mod adapter;
mod device;
mod in_flight;
pub mod memory;
mod pacer;
mod pass_counter;
mod pending;
mod pipeline;
mod pool;
mod profile;
mod queue;
mod recording;
mod staging;

pub use adapter::{Adapter, AdapterChoice, Adapters, missing_driver_hint};
pub use device::{DeviceOptions, Gpu, Submitted, hush_caught_panics};
pub use in_flight::QueueTime;
pub use pacer::{Pacer, Timing};
pub use pending::Pending;
#[cfg(test)]
pub use pipeline::cover_source;
pub use pipeline::{Resource, render_pass};
pub use profile::{Class, Maker, Profile};
pub use queue::CommandQueue;
pub use recording::{MOST_UNIFORMS, Workgroups};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics adapter with compute shaders was found; install a Vulkan driver, or use --engine cpu")]
    NoAdapter,
    #[error("no hardware GPU was found; `ashfield info` lists the adapters that there are")]
    NoHardware,
    #[error("no adapter matches {wanted:?}; the adapters are: {found}")]
    UnknownAdapter { wanted: String, found: String },
    #[error(
        "ASHFIELD_PROFILE is {0:?}, which is no profile; unset it, or use one of: {names}",
        names = Profile::NAMED.map(|(name, _)| name).join(", ")
    )]
    UnknownProfile(String),
    #[error("could not open {adapter}: {cause}; try another --adapter, or --engine cpu")]
    Open { adapter: String, cause: String },
    #[error("the GPU ran out of memory; close other programs that use it, or choose a smaller --size")]
    OutOfMemory,
    #[error("the GPU stopped working ({0}); run again, or use --engine cpu")]
    Lost(String),
    #[error(
        "{0} computes wrong cells, as a check against the CPU shows; update its driver, or use another --adapter or --engine cpu"
    )]
    WrongCells(String),
    #[error("the GPU refused a command, which is a bug in ashfield or the driver; --engine cpu avoids it: {0}")]
    Rejected(String),
}
