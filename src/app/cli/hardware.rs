//! The flags that choose an engine and its hardware, and the backend that they make.

use std::num::NonZeroUsize;
use std::path::Path;

use super::console::notice;
use super::flags::byte_count;
use crate::api::DeviceOptions;
use crate::app::usage::with_advice;
use crate::engine::BackendOptions;
use crate::engine::{Backend, Engine, EngineError, Notifier};
use crate::gpu::{Adapters, GpuError, missing_driver_hint};
use crate::support::threads::ThreadError;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineChoice {
    /// A hardware GPU, else the CPU; on the open plane, HashLife wherever that is faster
    Auto,
    /// Any adapter, a software one too
    Gpu,
    /// Bit-packed, with SIMD, on all cores
    Cpu,
    /// The textbook loop
    Reference,
    /// A quadtree that remembers what repeats; for the open plane only
    Hashlife,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hardware")]
pub struct EngineFlags {
    /// What steps the cells
    #[arg(long, default_value = "auto", ignore_case = true)]
    engine: EngineChoice,
    #[command(flatten)]
    pub hardware: HardwareFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hardware")]
pub struct HardwareFlags {
    /// A part of its name, its number in `ashfield info`, or "hardware" [default: the fastest]
    #[arg(long)]
    adapter: Option<String>,
    /// For the CPU engine and the census [default: one for each core]
    #[arg(long, allow_negative_numbers = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most that the grid or the quadtree may take, such as 4GiB [default: what is free]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = byte_count)]
    memory: Option<u64>,
}

impl EngineFlags {
    pub fn options(&self) -> DeviceOptions {
        self.hardware.options().engine(match self.engine {
            EngineChoice::Auto => Engine::Auto,
            EngineChoice::Gpu => Engine::Gpu,
            EngineChoice::Cpu => Engine::Cpu,
            EngineChoice::Reference => Engine::Reference,
            EngineChoice::Hashlife => Engine::HashLife,
        })
    }

    /// Opens a backend for a window, which has found its adapters already.
    pub fn backend<'a>(&self, adapters: impl FnOnce() -> &'a Adapters) -> Result<Backend, EngineError> {
        self.options().backend.open(adapters)
    }
}

fn report_no_gpu(cause: GpuError, adapters: &Adapters) {
    match cause {
        GpuError::NoHardware => notice("no hardware GPU was found, so the CPU engine is used"),
        other => notice(format!("using the CPU engine: {}", with_advice(&other))),
    }
    if let Some(hint) = missing_driver_hint(&adapters.list, Path::new("/")) {
        notice(hint);
    }
}

impl HardwareFlags {
    pub fn options(&self) -> DeviceOptions {
        let notifier = Notifier { on_no_gpu: report_no_gpu, on_fallback: |message| notice(message) };
        let mut options = DeviceOptions { backend: BackendOptions { notifier, ..BackendOptions::default() } };
        if let Some(adapter) = &self.adapter {
            options = options.adapter(adapter);
        }
        if let Some(threads) = self.threads.and_then(|threads| NonZeroUsize::new(threads.into())) {
            options = options.threads(threads);
        }
        if let Some(bytes) = self.memory {
            options = options.memory(bytes);
        }
        options
    }

    /// Makes `--threads` hold for packing and unpacking snapshots too, which is done on the process's shared threads.
    pub fn limit_file_threads(&self) -> Result<(), ThreadError> {
        let Some(threads) = self.threads else { return Ok(()) };
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        builder.build_global().map_err(|error| ThreadError(error.to_string()))
    }
}
