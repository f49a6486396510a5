//! The flags that choose an engine and its hardware, and the backend that they make.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::console::notice;
use super::flags::byte_count;
use crate::app::usage::with_advice;
use crate::engine::BackendOptions;
use crate::engine::{Backend, Engine, EngineError, Notifier};
use crate::gpu::{AdapterChoice, Adapters, Gpu, GpuError, missing_driver_hint};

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
    pub adapter: Option<AdapterChoice>,
    /// For the CPU engine and the census [default: one for each core]
    #[arg(long, allow_negative_numbers = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most that the grid or the quadtree may take, such as 4GiB [default: what is free]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = byte_count)]
    memory: Option<u64>,
}

impl EngineFlags {
    pub fn options(&self) -> BackendOptions {
        let engine = match self.engine {
            EngineChoice::Auto => Engine::Auto,
            EngineChoice::Gpu => Engine::Gpu,
            EngineChoice::Cpu => Engine::Cpu,
            EngineChoice::Reference => Engine::Reference,
            EngineChoice::Hashlife => Engine::HashLife,
        };
        BackendOptions { engine, ..self.hardware.options() }
    }

    /// `adapters` is called only if a GPU is in question, since finding them takes time.
    pub fn backend<'a>(&self, adapters: impl FnOnce() -> &'a Adapters) -> Result<Backend, EngineError> {
        self.options().open(adapters)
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
    pub fn options(&self) -> BackendOptions {
        let threads = self.threads.map(usize::from);

        BackendOptions {
            engine: Engine::Auto,
            adapter: self.adapter.clone(),
            threads,
            memory: self.memory,
            notifier: Notifier { on_no_gpu: report_no_gpu, on_fallback: |message| notice(message) },
        }
    }

    pub fn backend<'a>(&self, kind: Engine, adapters: impl FnOnce() -> &'a Adapters) -> Result<Backend, EngineError> {
        BackendOptions { engine: kind, ..self.options() }.open(adapters)
    }

    /// The device to draw with: the engine's own, if it has one.
    pub fn drawing_device(&self, backend: &Backend, adapters: &Adapters) -> anyhow::Result<Arc<Gpu>> {
        if let Some(gpu) = backend.hardware().gpu() {
            return Ok(gpu.clone());
        }
        ensure!(
            !adapters.list.is_empty(),
            "drawing needs a graphics adapter; install a Vulkan driver, such as mesa-vulkan-drivers"
        );
        Ok(Gpu::open(adapters.choose(self.adapter.as_ref().unwrap_or(&AdapterChoice::Fastest))?)?)
    }

    /// Makes `--threads` hold for the census too.
    pub fn limit_host_threads(&self) -> anyhow::Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build_global();
        pool.context("could not start the threads; try a smaller --threads")
    }
}
