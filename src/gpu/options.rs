//! The limits and the profile that a device is opened with.

use super::{Adapter, GpuError, Profile};

#[derive(Clone, Debug)]
pub struct GpuOptions {
    pub limits: wgpu::Limits,
    pub profile: Profile,
    /// Whether to time compute passes with timestamp queries, if the GPU has them.
    pub timestamps: bool,
    /// Whether generated shaders are first compiled on a second device, as `compiler.rs` explains.
    pub uses_trial_device: bool,
}

impl GpuOptions {
    /// The adapter's own limits and profile. `ASHFIELD_LIMITS=minimum` takes only the limits that WebGPU
    /// guarantees, and `ASHFIELD_PROFILE` forces another profile.
    pub fn of(adapter: &Adapter) -> Result<Self, GpuError> {
        let is_minimum = std::env::var_os("ASHFIELD_LIMITS").is_some_and(|limits| limits == "minimum");
        let forced = std::env::var_os("ASHFIELD_PROFILE").filter(|name| !name.is_empty());
        let named = |name: &str| Profile::from_name(name).ok_or_else(|| GpuError::UnknownProfile(name.into()));
        Ok(Self {
            limits: if is_minimum { wgpu::Limits::default() } else { adapter.raw.limits() },
            profile: forced.map_or(Ok(adapter.profile()), |name| named(&name.to_string_lossy()))?,
            timestamps: false,
            uses_trial_device: adapter.info.backend == wgpu::Backend::Vulkan,
        })
    }
}
