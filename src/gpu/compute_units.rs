//! Finds how many compute units a GPU has. wgpu does not say, so this asks Vulkan, or else guesses from the adapter's
//! name and class.

use super::{DeviceClass, Gpu, Vendor};

/// The guess for a discrete card that does not report its size. The guess is that of a large card, since more
/// workgroups than a GPU can run at once only take more memory.
const DISCRETE_UNITS: u32 = 128;
/// The guess for an integrated GPU that does not report its size.
const INTEGRATED_UNITS: u32 = 16;

/// The maximum number of GPU cores in each tier of Apple's chips, by the last word of the chip's name.
const APPLE_CORES: [(&str, u32); 3] = [("Pro", 20), ("Max", 40), ("Ultra", 80)];

/// Returns the number of the GPU's units that run workgroups: NVIDIA's multiprocessors, AMD's compute units or Apple's
/// cores.
pub fn compute_units(gpu: &Gpu) -> u32 {
    match reported_units(&gpu.adapter.raw) {
        Some(units) if units > 0 => units,
        _ => guess_units(gpu.profile.vendor, gpu.profile.class, &gpu.adapter.info.name),
    }
}

fn guess_units(vendor: Vendor, class: DeviceClass, name: &str) -> u32 {
    if vendor == Vendor::Apple {
        for (tier, cores) in APPLE_CORES {
            if name.split(' ').any(|word| word == tier) {
                return cores;
            }
        }
    }
    match class {
        DeviceClass::Discrete => DISCRETE_UNITS,
        DeviceClass::Integrated => INTEGRATED_UNITS,
        DeviceClass::Software => 1,
    }
}

/// Returns the number of units that the driver reports. Only NVIDIA's and AMD's Vulkan drivers report it.
#[cfg(not(target_vendor = "apple"))]
#[expect(unsafe_code, reason = "the backend is reached only through unsafe calls")]
fn reported_units(adapter: &wgpu::Adapter) -> Option<u32> {
    use ash::vk;

    // SAFETY: The handle is only read, and does not outlive the adapter.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = vulkan.shared_instance();
    if instance.instance_api_version() < vk::API_VERSION_1_1 {
        return None;
    }
    let capabilities = vulkan.physical_device_capabilities();
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    let mut properties = if capabilities.supports_extension(ash::nv::shader_sm_builtins::NAME) {
        vk::PhysicalDeviceProperties2::default().push_next(&mut nvidia)
    } else if capabilities.supports_extension(ash::amd::shader_core_properties2::NAME) {
        vk::PhysicalDeviceProperties2::default().push_next(&mut amd)
    } else {
        return None;
    };
    // SAFETY: The call is part of Vulkan 1.1, and the chained struct belongs to an extension that is supported.
    unsafe { instance.raw_instance().get_physical_device_properties2(vulkan.raw_physical_device(), &mut properties) };
    // Only one of the two structs was filled in. The other's count is still 0.
    Some(nvidia.shader_sm_count.max(amd.active_compute_unit_count))
}

#[cfg(target_vendor = "apple")]
fn reported_units(_: &wgpu::Adapter) -> Option<u32> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apples_large_gpus_are_known_by_their_names() {
        let names = ["Apple M2", "Apple M4 Pro", "Apple M3 Max", "Apple M3 Ultra"];
        assert_eq!(names.map(|name| guess_units(Vendor::Apple, DeviceClass::Integrated, name)), [16, 20, 40, 80]);
        assert_eq!(guess_units(Vendor::Amd, DeviceClass::Discrete, "AMD Radeon Pro 5500M"), DISCRETE_UNITS);
    }
}
