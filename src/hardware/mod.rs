//! Chooses the engine and the hardware that worlds run on, for the library and the command line alike.

pub mod tuning;

use std::sync::Arc;

use crate::engine::{Backend, EngineError, EngineKind, Fallback};
use crate::gpu::{AdapterChoice, Adapters, Gpu, GpuError};

/// Whatever is `None` is chosen to suit the machine.
#[derive(Clone, Default)]
pub struct HardwareOptions {
    /// By default, a hardware GPU if there is one, and else the CPU. On the open plane, HashLife then takes over
    /// wherever it is faster.
    pub engine: Option<EngineKind>,
    pub adapter: Option<AdapterChoice>,
    pub threads: Option<usize>,
    /// The bytes that one grid or quadtree may take.
    pub memory: Option<u64>,
    /// Tells the user when the automatic choice has to do without a GPU's kernel. By default, that goes to the log.
    pub notify: Option<fn(&str)>,
}

impl HardwareOptions {
    /// `adapters` is called only if a GPU is in question, since finding them takes time. If the choice falls to
    /// the CPU for lack of a GPU, `on_fallback` is told why.
    pub fn open<'a>(
        &self,
        adapters: impl FnOnce() -> &'a Adapters,
        on_fallback: impl FnOnce(GpuError, &Adapters),
    ) -> Result<Backend, EngineError> {
        if let Some(kind) = self.engine {
            return self.open_kind(kind, adapters);
        }
        let mut backend = self.open_fastest(adapters, on_fallback)?;
        backend.algorithm = None;
        let notify = self.notify.unwrap_or(|notice| log::warn!("{notice}"));
        backend.fallback = Some(Arc::new(Fallback::new(self.threads, notify)));
        Ok(backend)
    }

    fn open_fastest<'a>(
        &self,
        adapters: impl FnOnce() -> &'a Adapters,
        on_fallback: impl FnOnce(GpuError, &Adapters),
    ) -> Result<Backend, EngineError> {
        if self.adapter.is_some() {
            return self.open_kind(EngineKind::Gpu, adapters);
        }
        let adapters = adapters();
        match adapters.choose(&AdapterChoice::Hardware).and_then(Gpu::open) {
            Ok(gpu) => Ok(self.limit(tuned(gpu))),
            Err(cause) => {
                on_fallback(cause, adapters);
                self.open_kind(EngineKind::Cpu, || adapters)
            }
        }
    }

    /// Opens this kind of engine, whichever the options name.
    pub fn open_kind<'a>(
        &self,
        kind: EngineKind,
        adapters: impl FnOnce() -> &'a Adapters,
    ) -> Result<Backend, EngineError> {
        // An adapter that was asked for must exist, even where only a window would use it.
        let choice = self.adapter.clone().or((kind == EngineKind::Gpu).then_some(AdapterChoice::Fastest));
        let adapter = choice.map(|choice| adapters().choose(&choice)).transpose()?;
        Ok(self.limit(match (kind, adapter) {
            (EngineKind::Gpu, Some(adapter)) => tuned(Gpu::open(adapter)?),
            (EngineKind::Reference, _) => Backend::reference(),
            (EngineKind::HashLife, _) => Backend::hashlife()?,
            _ => Backend::cpu(self.threads)?,
        }))
    }

    /// Backends of one thread each, which share the memory. There are none if a GPU was asked for.
    pub fn open_one_per_core(&self) -> Result<Vec<Backend>, EngineError> {
        if self.engine == Some(EngineKind::Gpu) || self.adapter.is_some() {
            return Ok(Vec::new());
        }
        let cores = self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let open = |_| {
            let backend = match self.engine {
                Some(EngineKind::Reference) => Backend::reference(),
                Some(EngineKind::HashLife) => Backend::hashlife()?,
                _ => Backend::cpu(Some(1))?,
            };
            let share = self.memory.unwrap_or(backend.budget) / cores as u64;
            Ok(backend.with_memory(share))
        };
        (0..cores).map(open).collect()
    }

    fn limit(&self, backend: Backend) -> Backend {
        if let Some(bytes) = self.memory { backend.with_memory(bytes) } else { backend }
    }
}

fn tuned(gpu: Arc<Gpu>) -> Backend {
    let configs = tuning::load(&gpu.adapter);
    Backend::tuned_gpu(gpu, configs)
}
