//! Checks shaders with `spirv-val`, since naga does not check its own output, and writes them out for other tools.
//!
//! Each shader is translated as wgpu 30 translates it for each backend. If `ASHFIELD_SHADER_FOLDER` is set, the results
//! are written there: `NAME.wgsl`, and `NAME.ENTRY.STAGE.spv`, `.hlsl` and `.metal` for each entry point.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ShaderStage, StorageAccess, TypeInner};

use super::{parse_wgsl, report_skip};

/// The compilers that the product may give a shader to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compilers {
    All,
    /// The shader is never given to FXC. The names of its files start with `not-fxc-`.
    NotFxc,
    /// The shader needs more workgroup memory than DirectX and Metal allow, so it is translated for Vulkan alone.
    VulkanOnly,
}

/// The bounds checks that wgpu adds: it clamps every index, unless the device does that itself.
const BOUNDS_CHECKS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Checks that a shader needs no optional feature except `@coherent`, that it translates to SPIR-V, HLSL and MSL, and
/// that `spirv-val` accepts the SPIR-V.
#[track_caller]
pub fn assert_valid_shader(name: &str, source: &str, compilers: Compilers) {
    let module = parse_wgsl(name, source);
    let validated = Validator::new(ValidationFlags::all(), Capabilities::MEMORY_DECORATION_COHERENT).validate(&module);
    let info = validated.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));

    let prefix = if compilers == Compilers::NotFxc { "not-fxc-" } else { "" };
    let words: Vec<&str> =
        name.split(|symbol: char| !symbol.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = format!("{prefix}{}", words.join("-"));
    // Only naga can read WGSL that has the `@coherent` attribute, and such a shader is never given to Metal.
    let is_standard = !source.contains("@coherent");
    if is_standard {
        write_out(&format!("{stem}.wgsl"), source.as_bytes());
    }
    for entry in &module.entry_points {
        let entry_point = (entry.stage, entry.name.clone());
        let stem = format!("{stem}.{}.{}", entry.name, hlsl::shader_stage_to_hlsl_str(entry.stage));
        // Resolving the overrides also removes everything that the entry point does not use.
        let (module, info) =
            process_overrides(&module, &info, Some((entry.stage, &entry.name)), &Default::default()).expect(name);
        let spirv = to_spirv(&module, &info, entry_point.clone());
        write_out(&format!("{stem}.spv"), &spirv);
        if compilers != Compilers::VulkanOnly {
            write_out(&format!("{stem}.hlsl"), to_hlsl(&module, &info, entry_point.clone()).as_bytes());
        }
        if is_standard && compilers != Compilers::VulkanOnly {
            write_out(&format!("{stem}.metal"), to_msl(&module, &info, entry_point).as_bytes());
        }
        if let Some(complaint) = spirv_val(&spirv) {
            panic!("spirv-val rejects {stem}: {complaint}");
        }
    }
}

/// Writes a file to the folder that `ASHFIELD_SHADER_FOLDER` names, if that variable is set.
fn write_out(file_name: &str, contents: &[u8]) {
    let Some(folder) = std::env::var_os("ASHFIELD_SHADER_FOLDER").map(PathBuf::from) else { return };
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(file_name), contents).unwrap();
}

/// Translates one entry point to SPIR-V for a Vulkan 1.3 device.
fn to_spirv(module: &Module, info: &ModuleInfo, (shader_stage, entry_point): (ShaderStage, String)) -> Vec<u8> {
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BOUNDS_CHECKS,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let words = spv::write_vec(module, info, &options, Some(&spv::PipelineOptions { shader_stage, entry_point }));
    bytemuck::cast_slice(&words.unwrap()).to_vec()
}

/// Translates one entry point to HLSL for shader model 5.1, which both of Microsoft's compilers accept.
fn to_hlsl(module: &Module, info: &ModuleInfo, entry_point: (ShaderStage, String)) -> String {
    let mut options = hlsl::Options { zero_initialize_workgroup_memory: false, ..Default::default() };
    // Samplers are reached through a buffer of indices, which needs a register that no binding has.
    let sampler_indices = hlsl::BindTarget { register: 99, ..Default::default() };
    options.sampler_buffer_binding_map.insert(hlsl::SamplerIndexBufferKey { group: 0 }, sampler_indices);
    let mut text = String::new();
    let pipeline_options = hlsl::PipelineOptions { entry_point: Some(entry_point) };
    let written = hlsl::Writer::new(&mut text, &options, &pipeline_options).write(module, info, None).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

/// Translates one entry point to MSL for the Metal of macOS 14.
fn to_msl(module: &Module, info: &ModuleInfo, (stage, entry_name): (ShaderStage, String)) -> String {
    const LAST_BUFFER_SLOT: u8 = 30;
    let mut resources = msl::EntryPointResources { sizes_buffer: Some(LAST_BUFFER_SLOT), ..Default::default() };
    for (_, variable) in module.global_variables.iter() {
        let Some(binding) = variable.binding else { continue };
        let slot = binding.binding as u8;
        let mut target = msl::BindTarget::default();
        match module.types[variable.ty].inner {
            TypeInner::Image { .. } => target.texture = Some(slot),
            TypeInner::Sampler { .. } => target.sampler = Some(msl::BindSamplerTarget::Resource(slot)),
            _ => target.buffer = Some(slot),
        }
        target.mutable =
            matches!(variable.space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
        resources.resources.insert(binding, target);
    }
    let options = msl::Options {
        lang_version: (3, 1),
        per_entry_point_map: [(entry_name.clone(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BOUNDS_CHECKS,
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let pipeline_options = msl::PipelineOptions {
        entry_point: Some((stage, entry_name)),
        vertex_pulling_transform: true,
        ..Default::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &pipeline_options).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

/// Runs `spirv-val`, and returns its complaint. Returns `None` if the code is valid, or if the check is skipped.
fn spirv_val(spirv: &[u8]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, spirv).unwrap();
    let output = match Command::new("spirv-val").args(["--target-env", "vulkan1.3"]).arg(file.path()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && !cfg!(target_os = "linux") => {
            report_skip("spirv-val", "it is not installed");
            return None;
        }
        output => output.expect("scripts/test installs spirv-val"),
    };
    let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // Versions after Debian 12's stop at the layout of naga's workgroup arrays, which wgpu ignores (gfx-rs/wgpu#7696).
    if messages.contains("VUID-StandaloneSpirv-None-10684") {
        report_skip("spirv-val on shaders with workgroup arrays", "this version stops at their layout");
        return None;
    }
    if output.status.success() && messages.is_empty() { None } else { Some(messages) }
}

#[cfg(target_os = "linux")]
#[test]
fn spirv_val_catches_the_invalid_code_that_naga_writes_for_an_alias_of_an_array() {
    let source = "alias Pair = array<u32, 2>;
        @group(0) @binding(0) var<storage, read_write> pairs: array<array<u32, 2>>;
        var<private> pair: Pair;
        @compute @workgroup_size(1) fn main() { pairs[0] = pair; }";
    let module = parse_wgsl("alias", source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let complaint = spirv_val(&to_spirv(&module, &info, (ShaderStage::Compute, "main".into())));
    assert!(complaint.is_some_and(|complaint| complaint.contains("OpStore")));
}
