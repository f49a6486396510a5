//! `ashfield info`

use std::fmt;
use std::path::Path;

use bytesize::ByteSize;

use super::console::{Status, print_results};
use crate::app::usage::with_advice;
use crate::engine::Backend;
use crate::gpu::{Adapter, Adapters, Gpu, missing_driver_hint};
use crate::life::{NAMED_RULES, Rule};
use crate::pattern::PRESETS;
use crate::support::threads::Threads;

/// List the adapters and the largest grid that each can hold, the presets and the rules' names
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ashfield info\n  ashfield info --json")]
pub struct InfoFlags {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Everything that the command prints. The names of the fields here and in the types below are the keys of its JSON.
#[derive(serde::Serialize)]
struct Info {
    version: &'static str,
    adapters: Vec<AdapterInfo>,
    cpu: Capacity,
    /// Advice for a machine that has an NVIDIA card which Vulkan cannot see.
    advice: Option<&'static str>,
    presets: Vec<PresetInfo>,
    rules: Vec<RuleInfo>,
}

#[derive(serde::Serialize)]
struct AdapterInfo {
    number: usize,
    kind: &'static str,
    backend: &'static str,
    driver: String,
    longest_texture_side: u32,
    #[serde(flatten)]
    capacity: Capacity,
    /// The reason why the adapter cannot be opened, or `None` if it can.
    error: Option<String>,
}

/// How large a grid an adapter or the CPU can hold.
#[derive(Default, serde::Serialize)]
struct Capacity {
    name: String,
    /// The memory that a grid may take, in bytes.
    memory_budget: u64,
    /// The side of the largest square grid under a rule of two states.
    largest_side: u32,
}

#[derive(serde::Serialize)]
struct PresetInfo {
    name: &'static str,
    description: &'static str,
    discoverer: Option<&'static str>,
}

#[derive(serde::Serialize)]
struct RuleInfo {
    name: &'static str,
    rule: &'static str,
}

pub fn execute(flags: InfoFlags) -> anyhow::Result<Status> {
    let adapters = Adapters::find();
    let presets = PRESETS.iter().map(|preset| PresetInfo {
        name: preset.name,
        description: preset.description,
        discoverer: preset.discoverer,
    });
    let info = Info {
        version: env!("CARGO_PKG_VERSION"),
        adapters: adapters.list.iter().enumerate().map(|(number, adapter)| AdapterInfo::new(number, adapter)).collect(),
        cpu: Capacity::of(&Backend::cpu(Threads::start(None)?)),
        advice: missing_driver_hint(&adapters.list, Path::new("/")),
        presets: presets.collect(),
        rules: NAMED_RULES.iter().map(|named| RuleInfo { name: named.name, rule: named.spelling }).collect(),
    };
    print_results(&info, flags.json)
}

impl AdapterInfo {
    fn new(number: usize, adapter: &Adapter) -> Self {
        let mut info = Self {
            number,
            kind: adapter.kind(),
            backend: adapter.info.backend.to_str(),
            driver: adapter.driver(),
            longest_texture_side: adapter.raw.limits().max_texture_dimension_2d,
            capacity: Capacity { name: adapter.label(), ..Capacity::default() },
            error: None,
        };
        match Gpu::open(adapter) {
            Ok(gpu) => info.capacity = Capacity::of(&Backend::gpu(gpu)),
            Err(error) => info.error = Some(with_advice(&error)),
        }
        info
    }
}

impl Capacity {
    fn of(backend: &Backend) -> Self {
        let largest_side = backend.largest_square(&Rule::life()).map_or(0, |size| size.width());
        Self { name: backend.hardware().name(), memory_budget: backend.memory().grid_bytes, largest_side }
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "largest grid {0}x{0}, in a memory budget of {1}", self.largest_side, ByteSize(self.memory_budget))
    }
}

impl fmt::Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Adapters")?;
        for AdapterInfo { number, kind, backend, driver, longest_texture_side, capacity, error } in &self.adapters {
            writeln!(out, "  {number}  {}", capacity.name)?;
            writeln!(out, "     {kind}, {backend}, {driver}, textures up to {longest_texture_side} a side")?;
            match error {
                Some(error) => writeln!(out, "     {error}")?,
                None => writeln!(out, "     {capacity}")?,
            }
        }
        if self.adapters.is_empty() {
            writeln!(out, "  none with compute shaders, so only the CPU engines run")?;
        }
        if let Some(advice) = self.advice {
            writeln!(out, "  Note: {advice}.")?;
        }
        writeln!(out, "\nCPU\n     {}\n     {}\n\nPresets", self.cpu.name, self.cpu)?;
        for PresetInfo { name, description, discoverer } in &self.presets {
            let credit = discoverer.map(|discoverer| format!(" ({discoverer})")).unwrap_or_default();
            writeln!(out, "  {name:<20} {description}{credit}")?;
        }
        write!(out, "\nRules")?;
        for RuleInfo { name, rule } in &self.rules {
            write!(out, "\n  {name:<20} {rule}")?;
        }
        Ok(())
    }
}
