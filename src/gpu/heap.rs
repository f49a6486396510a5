//! Finds how much memory of its own an adapter has.

/// An adapter's own memory, in bytes.
pub struct DeviceHeap {
    pub total: u64,
    pub free: u64,
}

/// Returns the size and the free space of the adapter's largest device-local heap. wgpu does not report memory, so this
/// asks Vulkan, and returns `None` on other backends.
#[cfg(not(target_vendor = "apple"))]
#[expect(unsafe_code, reason = "the backend is reached only through unsafe calls")]
pub fn device_heap(adapter: &wgpu::Adapter) -> Option<DeviceHeap> {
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
    let free = if has_budget {
        budget.heap_budget[index].saturating_sub(budget.heap_usage[index])
    } else {
        // The driver does not report what is in use, so assume that three quarters of the heap are free.
        heap.size / 4 * 3
    };
    Some(DeviceHeap { total: heap.size, free })
}

#[cfg(target_vendor = "apple")]
pub fn device_heap(_: &wgpu::Adapter) -> Option<DeviceHeap> {
    None
}
