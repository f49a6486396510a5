//! Decides how much of a GPU's memory grids may take.

use super::heap::{DeviceHeap, device_heap};
use super::{DeviceClass, Gpu};
use crate::support::host_memory::{self, ASSUMED_FREE_BYTES};

/// Returns the number of bytes that grids may take on a device.
pub fn budget(gpu: &Gpu) -> u64 {
    host_memory::minus_reserve(match gpu.profile.class {
        DeviceClass::Discrete => device_heap(&gpu.adapter.raw).map_or(ASSUMED_FREE_BYTES, |memory| memory.free),
        DeviceClass::Integrated => free_on_integrated(host_memory::free(), device_heap(&gpu.adapter.raw)),
        DeviceClass::Software => host_memory::free(),
    })
}

/// Returns the free bytes on a GPU that shares the host's memory. That is half of the host's free memory, but no more
/// than is free in the GPU's `own` heap, since its driver may set aside only a little memory for textures.
fn free_on_integrated(host_free: u64, own: Option<DeviceHeap>) -> u64 {
    let half_of_host = host_free / 2;
    match own {
        Some(heap) => half_of_host.min(heap.free),
        None => half_of_host,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integrated_gpu_gets_no_more_than_its_own_heap_has_free() {
        let heap = |free: u64| Some(DeviceHeap { total: free, free });
        assert_eq!(
            [heap(256 << 20), heap(32 << 30), None].map(|own| free_on_integrated(16 << 30, own)),
            [256 << 20, 8 << 30, 8 << 30]
        );
    }
}
