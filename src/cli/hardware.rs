//! The flags that choose an engine and its hardware, and the backend that they make.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::flags::byte_count;
use super::{notice, tuning};
use crate::engine::{Backend, EngineKind};
use crate::gpu::{AdapterChoice, Adapters, Gpu, missing_driver_hint};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineChoice {
    /// A hardware GPU, else the CPU
    Auto,
    /// Any adapter, a software one too
    Gpu,
    /// Bit-packed, with SIMD, on all cores
    Cpu,
    /// The textbook loop
    Reference,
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
    /// The most that the grid may take, such as 4GiB [default: what is free]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = byte_count)]
    memory: Option<u64>,
}

impl EngineFlags {
    /// `adapters` is called only if a GPU is in question, since looking takes time.
    pub fn backend<'a>(&self, adapters: impl FnOnce() -> &'a Adapters) -> anyhow::Result<Backend> {
        let kind = match self.engine {
            EngineChoice::Auto | EngineChoice::Gpu => EngineKind::Gpu,
            EngineChoice::Cpu => EngineKind::Cpu,
            EngineChoice::Reference => EngineKind::Reference,
        };
        if self.engine != EngineChoice::Auto || self.hardware.adapter.is_some() {
            return self.hardware.backend(kind, adapters);
        }
        let adapters = adapters();
        match adapters.choose(&AdapterChoice::Hardware).map(Gpu::open) {
            Ok(Ok(gpu)) => return Ok(self.hardware.limit(tuned(gpu))),
            Ok(Err(error)) => notice(format!("using the CPU engine: {error}")),
            Err(_) => notice("no hardware GPU was found, so the CPU engine is used"),
        }
        missing_driver_hint(&adapters.list, Path::new("/")).into_iter().for_each(notice);
        self.hardware.backend(EngineKind::Cpu, || adapters)
    }

    /// Backends of one thread each, which share the memory. There are none if a GPU was asked for.
    pub fn one_backend_a_core(&self) -> anyhow::Result<Vec<Backend>> {
        if self.engine == EngineChoice::Gpu || self.hardware.adapter.is_some() {
            return Ok(Vec::new());
        }
        let all_cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let cores = self.hardware.threads.map_or_else(all_cores, usize::from);
        let backend = |_| {
            let is_reference = self.engine == EngineChoice::Reference;
            let mut backend =
                self.hardware.limit(if is_reference { Backend::reference() } else { Backend::cpu(Some(1))? });
            backend.budget /= cores as u64;
            Ok(backend)
        };
        (0..cores).map(backend).collect()
    }
}

impl HardwareFlags {
    pub fn backend<'a>(&self, kind: EngineKind, adapters: impl FnOnce() -> &'a Adapters) -> anyhow::Result<Backend> {
        // An adapter that was asked for must exist, even where only a window would use it.
        let choice = self.adapter.clone().or((kind == EngineKind::Gpu).then_some(AdapterChoice::Fastest));
        let adapter = choice.map(|choice| adapters().choose(&choice)).transpose()?;
        Ok(self.limit(match (kind, adapter) {
            (EngineKind::Gpu, Some(adapter)) => tuned(Gpu::open(adapter)?),
            (EngineKind::Reference, _) => Backend::reference(),
            _ => Backend::cpu(self.threads.map(usize::from))?,
        }))
    }

    /// The device to draw with: the engine's own, if it has one.
    pub fn drawing_device(&self, backend: &Backend, adapters: &Adapters) -> anyhow::Result<Arc<Gpu>> {
        if let Some(gpu) = backend.device() {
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

    fn limit(&self, mut backend: Backend) -> Backend {
        backend.budget = self.memory.unwrap_or(backend.budget);
        backend
    }
}

fn tuned(gpu: Arc<Gpu>) -> Backend {
    let shapes = tuning::recall(&gpu.adapter);
    Backend::tuned_gpu(gpu, shapes)
}
