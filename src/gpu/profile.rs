//! What kind of GPU a device is. Everything that differs by hardware is chosen from this.

use wgpu::{Backend, DeviceType};

/// PCI vendor IDs.
pub(super) const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const APPLE: u32 = 0x106b;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    pub vendor: Vendor,
    pub class: DeviceClass,
    /// Whether shaders go through FXC, DirectX's old compiler, which takes many seconds to compile a large shader.
    pub uses_fxc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Apple,
    Other,
}

impl Vendor {
    /// Recognises the vendor by the adapter's name, since Metal reports no vendor ID. Other backends get `Other`.
    fn from_metal_name(info: &wgpu::AdapterInfo) -> Self {
        let is_metal = info.backend == Backend::Metal;
        if is_metal && info.name.starts_with("Apple") {
            Self::Apple
        } else if is_metal && info.name.starts_with("AMD") {
            Self::Amd
        } else {
            Self::Other
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceClass {
    /// A card with memory of its own.
    Discrete,
    /// Any other hardware. It shares the host's memory.
    Integrated,
    /// A driver that runs shaders on the CPU.
    Software,
}

impl Profile {
    /// The names that `ASHFIELD_PROFILE` takes.
    pub const NAMED: [(&str, Self); 7] = [
        ("nvidia", Self::new(Vendor::Nvidia, DeviceClass::Discrete)),
        ("amd", Self::new(Vendor::Amd, DeviceClass::Discrete)),
        ("intel", Self::new(Vendor::Other, DeviceClass::Discrete)),
        ("apple", Self::new(Vendor::Apple, DeviceClass::Integrated)),
        ("integrated", Self::new(Vendor::Other, DeviceClass::Integrated)),
        ("software", Self::new(Vendor::Other, DeviceClass::Software)),
        ("fxc", Self { uses_fxc: true, ..Self::new(Vendor::Nvidia, DeviceClass::Discrete) }),
    ];

    const fn new(vendor: Vendor, class: DeviceClass) -> Self {
        Self { vendor, class, uses_fxc: false }
    }

    pub fn from_name(wanted: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.trim())).map(|&(_, profile)| profile)
    }

    pub fn of(info: &wgpu::AdapterInfo) -> Self {
        let vendor = match info.vendor {
            NVIDIA => Vendor::Nvidia,
            AMD => Vendor::Amd,
            APPLE => Vendor::Apple,
            _ => Vendor::from_metal_name(info),
        };
        let class = match info.device_type {
            DeviceType::DiscreteGpu => DeviceClass::Discrete,
            DeviceType::Cpu => DeviceClass::Software,
            DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => DeviceClass::Integrated,
        };
        Self::new(vendor, class)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adapters_are_known_by_their_vendor_or_on_metal_by_their_name() {
        for (vendor, name, backend, device_type, wanted) in [
            (0x10de, "NVIDIA H100", Backend::Vulkan, DeviceType::DiscreteGpu, "nvidia"),
            (0x1002, "Radeon RX 7900 XTX", Backend::Dx12, DeviceType::DiscreteGpu, "amd"),
            (0, "AMD Radeon Pro 5500M", Backend::Metal, DeviceType::DiscreteGpu, "amd"),
            (0, "Apple M2", Backend::Metal, DeviceType::IntegratedGpu, "apple"),
            (0x8086, "Arc A770", Backend::Vulkan, DeviceType::DiscreteGpu, "intel"),
            (0x8086, "Iris Xe", Backend::Gl, DeviceType::Other, "integrated"),
            (0x10005, "llvmpipe", Backend::Vulkan, DeviceType::Cpu, "software"),
        ] {
            let info = wgpu::AdapterInfo { vendor, name: name.into(), ..wgpu::AdapterInfo::new(device_type, backend) };
            assert_eq!(Profile::of(&info), Profile::from_name(wanted).unwrap(), "{name}");
        }
    }
}
