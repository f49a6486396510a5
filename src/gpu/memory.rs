//! How much memory a grid may take.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Class, Gpu};

/// Assumed where a discrete GPU's backend gives no figure, or the system gives none for the host.
const UNKNOWN: u64 = 2 << 30;

/// The bytes that grids may take on a device, or with none in host memory.
pub fn budget(gpu: Option<&Gpu>) -> u64 {
    let free = match gpu.map(|gpu| (gpu.profile.class, &gpu.adapter.raw)) {
        Some((Class::Discrete, adapter)) => dedicated(adapter).map_or(UNKNOWN, |memory| memory.free),
        Some((Class::Integrated, adapter)) => shared(host_free().unwrap_or(UNKNOWN), dedicated(adapter)),
        Some((Class::Software, _)) | None => host_free().unwrap_or(UNKNOWN),
    };
    // The rest is for the program itself, its buffers and its pictures.
    free - (free / 32).max(128 << 20).min(free / 2)
}

/// For a GPU that shares the host's memory. Its driver may set aside only a little of that for textures.
fn shared(host_free: u64, own: Option<Dedicated>) -> u64 {
    (host_free / 2).min(own.map_or(u64::MAX, |memory| memory.free))
}

/// Free RAM, or what is left of the container's or the job's limit.
fn host_free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let limits = system.process(own).and_then(sysinfo::Process::cgroup_limits);
    // The group's own figure for free memory counts cached files as taken.
    let left = limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // On macOS the available memory includes the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(system.available_memory().min(unused).min(left))
}

/// An adapter's own memory, in bytes.
pub struct Dedicated {
    pub total: u64,
    pub free: u64,
}

/// Asks Vulkan, since wgpu has no such figure.
#[cfg(not(target_vendor = "apple"))]
#[expect(unsafe_code, reason = "the backend is reached only through unsafe calls")]
pub fn dedicated(adapter: &wgpu::Adapter) -> Option<Dedicated> {
    use ash::vk;

    // SAFETY: The handle is only read, and does not outlive the adapter.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = vulkan.shared_instance();
    if instance.instance_api_version() < vk::API_VERSION_1_1 {
        return None;
    }
    let has_budget = vulkan.physical_device_capabilities().supports_extension(ash::ext::memory_budget::NAME);
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
    if has_budget {
        properties = properties.push_next(&mut budget);
    }
    // SAFETY: The call is part of Vulkan 1.1, and the extension's struct is chained only if it is supported.
    unsafe {
        instance.raw_instance().get_physical_device_memory_properties2(vulkan.raw_physical_device(), &mut properties)
    };

    let memory = properties.memory_properties;
    let heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let (index, heap) = heaps
        .filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
        .max_by_key(|(_, heap)| heap.size)?;
    let free =
        if has_budget { budget.heap_budget[index].saturating_sub(budget.heap_usage[index]) } else { heap.size / 4 * 3 };
    Some(Dedicated { total: heap.size, free })
}

#[cfg(target_vendor = "apple")]
pub fn dedicated(_: &wgpu::Adapter) -> Option<Dedicated> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integrated_gpu_gets_no_more_than_its_own_heap_has_free() {
        let heap = |free: u64| Some(Dedicated { total: free, free });
        assert_eq!(
            [heap(256 << 20), heap(32 << 30), None].map(|own| shared(16 << 30, own)),
            [256 << 20, 8 << 30, 8 << 30]
        );
    }
}
