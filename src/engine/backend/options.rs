//! Chooses a backend from what the user asks for. The library and the command line both choose here.

use std::sync::Arc;

use super::{Backend, MemoryLimits, tuning};
use crate::engine::{AlgorithmChoice, Engine, EngineError, Fallback};
use crate::gpu::{AdapterChoice, Adapters, Gpu, GpuError};
use crate::support::threads::{Threads, core_count};

/// What the user asks for. Whatever is `None` is chosen to suit the machine.
#[derive(Clone, Debug, Default)]
pub struct BackendOptions {
    pub engine: Engine,
    pub adapter: Option<AdapterChoice>,
    pub threads: Option<usize>,
    /// The bytes that one grid or quadtree may take.
    pub memory: Option<u64>,
    /// Whether the automatic choice is to be the CPU, because opening a GPU would take longer than the work.
    pub is_small_job: bool,
    pub notifier: Notifier,
}

/// How the user is told that the automatic choice has had to make do with less. By default it goes to the log.
#[derive(Clone, Copy, Debug)]
pub struct Notifier {
    /// Is told why no GPU could be opened.
    pub on_no_gpu: fn(GpuError, &Adapters),
    /// Is told when a GPU has been opened, but one of its shaders has failed.
    pub on_fallback: fn(&str),
}

impl Default for Notifier {
    fn default() -> Self {
        Self {
            on_no_gpu: |cause, _| log::info!("using the CPU engine: {cause}"),
            on_fallback: |notice| log::warn!("{notice}"),
        }
    }
}

impl BackendOptions {
    /// Opens the backend. `adapters` is called only if a GPU is in question, since finding them takes time.
    pub fn open<'a>(&self, adapters: impl FnOnce() -> &'a Adapters) -> Result<Backend, EngineError> {
        let gpu = self.open_gpu(adapters)?;
        let threads = Threads::start(self.threads)?;
        let mut backend = match gpu {
            Some(gpu) => gpu.with_census_threads(threads),
            None => self.with_memory_limit(self.on_host(threads)),
        };
        if self.engine == Engine::Auto {
            let fallback = Arc::new(Fallback::new(self.notifier.on_fallback));
            backend = backend.with_algorithms(AlgorithmChoice::Automatic).with_fallback(fallback);
        }
        Ok(backend)
    }

    /// Opens the GPU that the options call for, without starting any threads. Returns `None` if the host is to do
    /// the stepping.
    pub fn open_gpu<'a>(&self, adapters: impl FnOnce() -> &'a Adapters) -> Result<Option<Backend>, EngineError> {
        let gpu = match (self.engine, &self.adapter) {
            (Engine::Auto | Engine::Gpu, Some(choice)) => Gpu::open(adapters().choose(choice)?)?,
            (Engine::Gpu, None) => Gpu::open(adapters().choose(&AdapterChoice::Fastest)?)?,
            (Engine::Auto, None) if self.is_small_job => return Ok(None),
            (Engine::Auto, None) => {
                let adapters = adapters();
                match adapters.choose(&AdapterChoice::Hardware).and_then(Gpu::open) {
                    Ok(gpu) => gpu,
                    Err(cause) => {
                        (self.notifier.on_no_gpu)(cause, adapters);
                        return Ok(None);
                    }
                }
            }
            (Engine::Cpu | Engine::HashLife | Engine::Reference, choice) => {
                // An adapter that was asked for must exist, even where only a window would use it.
                if let Some(choice) = choice {
                    adapters().choose(choice)?;
                }
                return Ok(None);
            }
        };
        Ok(Some(self.on_gpu(gpu)))
    }

    /// Opens the hardware that may work beside `first`, which `open` has returned. All of it shares the threads of
    /// `first`. A GPU that cannot be opened is left out.
    pub fn open_others(&self, first: &Backend, find_adapters: impl FnOnce() -> Adapters) -> Vec<Backend> {
        let Some(first_gpu) = first.hardware().gpu().filter(|_| self.adapter.is_none()) else { return Vec::new() };
        let threads = first.hardware().threads();
        let mut others = Vec::new();
        for adapter in find_adapters().other_hardware_than(&first_gpu.adapter) {
            match Gpu::open(adapter) {
                Ok(gpu) => others.push(self.on_gpu(gpu).with_census_threads(threads.clone())),
                Err(error) => (self.notifier.on_fallback)(&format!("leaving out {}: {error}", adapter.label())),
            }
        }
        if self.engine == Engine::Auto {
            others.push(self.with_memory_limit(Backend::cpu(threads.clone())));
        }
        others
    }

    fn on_gpu(&self, gpu: Arc<Gpu>) -> Backend {
        let tuned = tuning::load(&gpu.adapter);
        self.with_memory_limit(Backend::tuned_gpu(gpu, tuned))
    }

    fn with_memory_limit(&self, backend: Backend) -> Backend {
        match self.memory {
            Some(bytes) => backend.with_memory(MemoryLimits::fixed(bytes)),
            None => backend,
        }
    }

    /// Whether the user has asked for a GPU, as opposed to leaving the choice open or asking for the host.
    pub fn asks_for_gpu(&self) -> bool {
        self.engine == Engine::Gpu || self.adapter.is_some()
    }

    /// Returns one single-threaded backend on the host for each thread, to run small worlds side by side. They
    /// divide the memory between them.
    pub fn one_per_thread(&self) -> Vec<Backend> {
        let count = self.threads.unwrap_or_else(core_count);
        let backend = self.on_host(Threads::SINGLE);
        let total_bytes = self.memory.unwrap_or(backend.memory().grid_bytes);
        vec![backend.with_memory(MemoryLimits::fixed(total_bytes / count as u64)); count]
    }

    fn on_host(&self, threads: Threads) -> Backend {
        match self.engine {
            Engine::Reference => Backend::reference().with_census_threads(threads),
            Engine::HashLife => Backend::hashlife().with_census_threads(threads),
            Engine::Auto | Engine::Gpu | Engine::Cpu => Backend::cpu(threads),
        }
    }
}
