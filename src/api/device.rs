//! The hardware that worlds run on.

use std::cell::LazyCell;
use std::fmt;
use std::num::NonZeroUsize;

use super::Error;
use crate::engine::BackendOptions;
use crate::engine::{Backend, Engine, MemoryLimits};
use crate::gpu::Adapters;

/// A GPU with its compiled kernels, or a pool of threads. Opening a GPU is slow, so open it once and start
/// many worlds on it with [`Setup::start_on`](super::Setup::start_on). A clone is the same device.
#[derive(Clone)]
pub struct Device(pub(super) Backend);

impl Device {
    /// Chooses as the command line does. A GPU uses what `ashfield bench --tune` has saved for it.
    pub fn open(engine: Engine) -> Result<Self, Error> {
        Self::with(&BackendOptions { engine, ..BackendOptions::default() })
    }

    /// The CPU engine, with so many threads. Small worlds run fastest side by side, with one thread each.
    pub fn cpu(threads: NonZeroUsize) -> Result<Self, Error> {
        Self::with(&BackendOptions { engine: Engine::Cpu, threads: Some(threads.get()), ..Default::default() })
    }

    fn with(options: &BackendOptions) -> Result<Self, Error> {
        let adapters = LazyCell::new(Adapters::find);
        options.open(|| &adapters).map(Self).map_err(Error::of)
    }

    /// Limits the bytes that one world's grid or quadtree may take. By default that is what was free when it was opened.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        Self(self.0.with_memory(MemoryLimits::fixed(bytes)))
    }

    /// The engine that was chosen. For [`Engine::Auto`] that is [`Engine::Gpu`] or [`Engine::Cpu`].
    pub fn engine(&self) -> Engine {
        self.0.engine()
    }

    /// The adapter's or the processor's name.
    pub fn name(&self) -> String {
        self.0.hardware().name()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Device").field(&self.name()).finish()
    }
}
