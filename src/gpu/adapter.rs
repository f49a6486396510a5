//! Finds the machine's adapters and picks one.

use std::convert::Infallible;
use std::path::Path;
use std::str::FromStr;

use wgpu::{Backend, DeviceType, Dx12Compiler};

#[cfg(feature = "app")]
use super::Vendor;
use super::heap::device_heap;
#[cfg(feature = "app")]
use super::profile::NVIDIA;
use super::{GpuError, Profile};

/// A number below this chooses an adapter by its index. A larger number is part of a model's name, as in "4090".
const MAX_INDEXED_ADAPTERS: usize = 32;

/// A GPU as the system offers it, before a device is opened on it.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub raw: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
    /// Whether shaders are compiled by FXC, DirectX's old compiler.
    uses_fxc: bool,
}

impl Adapter {
    pub fn profile(&self) -> Profile {
        Profile { uses_fxc: self.uses_fxc, ..Profile::of(&self.info) }
    }

    /// Whether this is a driver that runs on the CPU. Use it to choose and name adapters. How an open
    /// device is used depends on its `Profile` instead.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Returns the adapter's name, followed by "(software)" for a software adapter.
    pub fn label(&self) -> String {
        format!("{}{}", self.info.name, if self.is_software() { " (software)" } else { "" })
    }

    /// Returns the driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info).trim().into()
    }

    #[cfg(feature = "app")]
    pub fn kind(&self) -> &'static str {
        match self.info.device_type {
            DeviceType::DiscreteGpu => "discrete",
            DeviceType::IntegratedGpu => "integrated",
            DeviceType::VirtualGpu => "virtual",
            DeviceType::Cpu => "software",
            DeviceType::Other => "other",
        }
    }

    /// Returns a sort key that puts the adapters that are likely to be fastest first: by type, then by backend, and
    /// then by the size of their memory.
    fn rank(&self) -> impl Ord + use<> {
        let types = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
        let backends = [Backend::Vulkan, Backend::Metal, Backend::Dx12];
        (
            types.iter().position(|&kind| kind == self.info.device_type).unwrap_or(types.len()),
            backends.iter().position(|&backend| backend == self.info.backend).unwrap_or(backends.len()),
            std::cmp::Reverse(device_heap(&self.raw).map(|heap| heap.total)),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AdapterChoice {
    Fastest,
    /// The fastest adapter that is not a software one.
    Hardware,
    /// An index into `Adapters::list`, or else a part of an adapter's name.
    Named(String),
}

impl FromStr for AdapterChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(if text.eq_ignore_ascii_case("hardware") { Self::Hardware } else { Self::Named(text.into()) })
    }
}

/// The adapters that can run compute shaders, the fastest first.
pub struct Adapters {
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub instance: wgpu::Instance,
    pub list: Vec<Adapter>,
}

impl Adapters {
    pub fn find() -> Self {
        Self::find_with(wgpu::InstanceDescriptor::new_without_display_handle())
    }

    /// Finds the adapters of an instance made from `descriptor`. wgpu's environment variables, such as `WGPU_BACKEND`,
    /// apply on top of the descriptor.
    pub fn find_with(mut descriptor: wgpu::InstanceDescriptor) -> Self {
        // This validation adds a dispatch and barriers to each indirect dispatch. Ours never exceed the limits.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        // By default, a debug build loads Vulkan's slow validation layers wherever they are installed.
        // `WGPU_VALIDATION=1` still turns them on.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION);
        let mut descriptor = descriptor.with_env();
        let compiler = &mut descriptor.backend_options.dx12.shader_compiler;
        if let Dx12Compiler::Auto = compiler {
            *compiler = match std::env::current_exe() {
                Ok(program) => dx12_compiler_beside(&program),
                Err(_) => Dx12Compiler::Fxc,
            };
        }
        let has_only_fxc = matches!(compiler, Dx12Compiler::Fxc);
        let instance = wgpu::Instance::new(descriptor);
        let found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let has_compute_shaders = |raw: &wgpu::Adapter| {
            raw.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        };
        let describe = |raw: wgpu::Adapter| {
            let info = raw.get_info();
            Adapter { uses_fxc: has_only_fxc && info.backend == Backend::Dx12, info, raw }
        };
        let mut list: Vec<_> = found.into_iter().filter(has_compute_shaders).map(describe).collect();
        list.sort_by_cached_key(Adapter::rank);
        Self { instance, list }
    }

    pub fn choose(&self, choice: &AdapterChoice) -> Result<&Adapter, GpuError> {
        match choice {
            AdapterChoice::Fastest => self.list.first().ok_or(GpuError::NoAdapter),
            AdapterChoice::Hardware => {
                self.list.iter().find(|adapter| !adapter.is_software()).ok_or(GpuError::NoHardware)
            }
            AdapterChoice::Named(wanted) => self.choose_named(wanted),
        }
    }

    /// Returns the hardware adapters but for `taken`, which must be the fastest. A card is listed once for each graphics
    /// API that can drive it, so only the adapters of the same API as `taken` are returned.
    pub fn other_hardware_than(&self, taken: &Adapter) -> Vec<&Adapter> {
        let same_api = self.list.iter().filter(|adapter| adapter.info.backend == taken.info.backend);
        same_api.skip(1).filter(|adapter| !adapter.is_software()).collect()
    }

    /// Returns the adapter whose index is `wanted`, or the first one whose label contains `wanted`, ignoring case.
    fn choose_named(&self, wanted: &str) -> Result<&Adapter, GpuError> {
        if self.list.is_empty() {
            return Err(GpuError::NoAdapter);
        }
        let found = match wanted.parse::<usize>() {
            Ok(index) if index < MAX_INDEXED_ADAPTERS => self.list.get(index),
            _ => self.list.iter().find(|adapter| adapter.label().to_lowercase().contains(&wanted.to_lowercase())),
        };
        found.ok_or_else(|| GpuError::UnknownAdapter { wanted: wanted.into(), found: self.numbered_labels() })
    }

    fn numbered_labels(&self) -> String {
        let labels: Vec<String> =
            self.list.iter().enumerate().map(|(index, adapter)| format!("{index} {}", adapter.label())).collect();
        labels.join(", ")
    }
}

/// Returns DXC if its library is in the program's folder, and else FXC, which is part of Windows. wgpu's own choice
/// would take any version of DXC from the `PATH`, and would not say which compiler it had found.
fn dx12_compiler_beside(program: &Path) -> Dx12Compiler {
    let library = program.with_file_name("dxcompiler.dll");
    match library.to_str() {
        Some(path) if library.is_file() => Dx12Compiler::DynamicDxc { dxc_path: path.into() },
        _ => Dx12Compiler::Fxc,
    }
}

/// Returns advice if the machine has an NVIDIA card that Vulkan cannot see. `root` is the file system's root.
#[cfg(feature = "app")]
pub fn missing_driver_hint(adapters: &[Adapter], root: &Path) -> Option<&'static str> {
    let has_card = has_nvidia_card(root);
    let is_driver =
        |info: &wgpu::AdapterInfo| Profile::of(info).vendor == Vendor::Nvidia && info.backend == Backend::Vulkan;
    let has_driver = adapters.iter().any(|adapter| is_driver(&adapter.info));
    (has_card && !has_driver).then_some(
        "this machine has an NVIDIA card but no Vulkan driver for it. Install the loader (libvulkan1) and the \
         driver's graphics part (libnvidia-gl-<version> on Ubuntu, nvidia-vulkan-icd on Debian). In a container, \
         install libvulkan1, libegl1 and libxext6, and start it with NVIDIA_DRIVER_CAPABILITIES=all",
    )
}

#[cfg(feature = "app")]
fn has_nvidia_card(root: &Path) -> bool {
    /// The start of the PCI class code of every display controller.
    const DISPLAY_CLASS_PREFIX: &str = "0x03";

    if root.join("dev/nvidiactl").exists() {
        return true;
    }
    let Ok(devices) = std::fs::read_dir(root.join("sys/bus/pci/devices")) else { return false };
    devices.flatten().any(|device| {
        let field = |name| std::fs::read_to_string(device.path().join(name)).unwrap_or_default();
        field("vendor").trim() == format!("{NVIDIA:#x}") && field("class").starts_with(DISPLAY_CLASS_PREFIX)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directx_gets_dxc_only_if_its_library_is_beside_the_program() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("ashfield.exe");
        assert!(matches!(dx12_compiler_beside(&program), Dx12Compiler::Fxc));
        let library = folder.path().join("dxcompiler.dll");
        std::fs::write(&library, "").unwrap();
        let chosen = dx12_compiler_beside(&program);
        assert!(matches!(chosen, Dx12Compiler::DynamicDxc { dxc_path } if Path::new(&dxc_path) == library));
    }

    #[test]
    fn a_card_without_a_driver_gets_advice() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(missing_driver_hint(&[], root.path()), None);
        let device = root.path().join("sys/bus/pci/devices/0000");
        std::fs::create_dir_all(&device).unwrap();
        std::fs::write(device.join("vendor"), "0x10de\n").unwrap();
        std::fs::write(device.join("class"), "0x030200\n").unwrap();
        assert!(missing_driver_hint(&[], root.path()).unwrap().contains("libvulkan1"));
    }
}
