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
    /// Returns the options with the adapter's own limits and profile. `ASHFIELD_LIMITS=minimum` takes only the limits
    /// that WebGPU guarantees, and `ASHFIELD_PROFILE` forces another profile.
    pub fn of(adapter: &Adapter) -> Result<Self, GpuError> {
        let is_minimum = std::env::var_os("ASHFIELD_LIMITS").is_some_and(|limits| limits == "minimum");
        let profile = match std::env::var_os("ASHFIELD_PROFILE") {
            Some(name) if !name.is_empty() => {
                let name = name.to_string_lossy();
                Profile::from_name(&name).ok_or_else(|| GpuError::UnknownProfile(name.into()))?
            }
            _ => adapter.profile(),
        };
        Ok(Self {
            limits: if is_minimum { wgpu::Limits::default() } else { adapter.raw.limits() },
            profile,
            timestamps: false,
            uses_trial_device: adapter.info.backend == wgpu::Backend::Vulkan,
        })
    }
}
