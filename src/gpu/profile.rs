//! What kind of GPU a device is. Everything that differs by hardware is chosen from this.

use std::str::FromStr;

use wgpu::{Backend, DeviceType};

use super::GpuError;

/// Vendors' numbers on the PCI bus.
pub(super) const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const APPLE: u32 = 0x106b;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    pub maker: Maker,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    Nvidia,
    Amd,
    Apple,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A card with memory of its own.
    Discrete,
    /// Any other hardware. It shares the host's memory.
    Integrated,
    /// A driver that runs shaders on the CPU.
    Software,
}

impl Profile {
    /// The names that `ASHFIELD_PROFILE` takes.
    pub const NAMED: [(&str, Self); 6] = [
        ("nvidia", Self { maker: Maker::Nvidia, class: Class::Discrete }),
        ("amd", Self { maker: Maker::Amd, class: Class::Discrete }),
        ("intel", Self { maker: Maker::Other, class: Class::Discrete }),
        ("apple", Self { maker: Maker::Apple, class: Class::Integrated }),
        ("integrated", Self { maker: Maker::Other, class: Class::Integrated }),
        ("software", Self { maker: Maker::Other, class: Class::Software }),
    ];

    pub fn of(info: &wgpu::AdapterInfo) -> Self {
        let maker = match info.vendor {
            NVIDIA => Maker::Nvidia,
            AMD => Maker::Amd,
            APPLE => Maker::Apple,
            // Metal gives no vendor's number.
            _ if info.backend == Backend::Metal && info.name.starts_with("Apple") => Maker::Apple,
            _ if info.backend == Backend::Metal && info.name.starts_with("AMD") => Maker::Amd,
            _ => Maker::Other,
        };
        let class = match info.device_type {
            DeviceType::DiscreteGpu => Class::Discrete,
            DeviceType::Cpu => Class::Software,
            DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => Class::Integrated,
        };
        Self { maker, class }
    }
}

impl FromStr for Profile {
    type Err = GpuError;

    fn from_str(text: &str) -> Result<Self, GpuError> {
        let found = Self::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|&(_, profile)| profile).ok_or_else(|| GpuError::UnknownProfile(text.into()))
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
            let any = crate::testing::ADAPTERS.list[0].info.clone();
            let info = wgpu::AdapterInfo { vendor, name: name.into(), backend, device_type, ..any };
            assert_eq!(Profile::of(&info), wanted.parse().unwrap(), "{name}");
        }
    }
}
