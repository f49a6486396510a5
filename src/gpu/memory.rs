//! How much of a GPU's memory grids may take.

use super::heap::{DeviceHeap, device_heap};
use super::{DeviceClass, Gpu};
use crate::support::host_memory::{self, UNKNOWN};

/// The bytes that grids may take on a device.
pub fn budget(gpu: &Gpu) -> u64 {
    host_memory::less_reserve(match gpu.profile.class {
        DeviceClass::Discrete => device_heap(&gpu.adapter.raw).map_or(UNKNOWN, |memory| memory.free),
        DeviceClass::Integrated => free_on_integrated(host_memory::free(), device_heap(&gpu.adapter.raw)),
        DeviceClass::Software => host_memory::free(),
    })
}

/// For a GPU that shares the host's memory. Its driver may set aside only a little of that for textures.
fn free_on_integrated(host_free: u64, own: Option<DeviceHeap>) -> u64 {
    (host_free / 2).min(own.map_or(u64::MAX, |memory| memory.free))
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
