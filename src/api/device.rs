//! The hardware that worlds run on.

use std::cell::LazyCell;
use std::fmt;
use std::num::NonZeroUsize;

use super::Error;
use crate::engine::{Backend, EngineKind};
use crate::gpu::Adapters;
use crate::hardware::HardwareOptions;

/// What steps the cells. All engines give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A hardware GPU, else the CPU. On the endless plane, HashLife takes over wherever it is faster.
    #[default]
    Auto,
    /// The fastest adapter, even a software one.
    Gpu,
    /// All cores.
    Cpu,
    /// HashLife alone, which runs only the endless plane. It is fast where a pattern repeats, in space or in time.
    HashLife,
}

/// A GPU with its compiled kernels, or a pool of threads. Opening a GPU is slow, so open it once and start
/// many worlds on it with [`Setup::start_on`](super::Setup::start_on). A clone is the same device.
#[derive(Clone)]
pub struct Device(pub(super) Backend);

impl Device {
    /// Chooses as the command line does. A GPU uses what `ashfield bench --tune` has saved for it.
    pub fn open(engine: Engine) -> Result<Self, Error> {
        let engine = match engine {
            Engine::Auto => None,
            Engine::Gpu => Some(EngineKind::Gpu),
            Engine::Cpu => Some(EngineKind::Cpu),
            Engine::HashLife => Some(EngineKind::HashLife),
        };
        Self::with(&HardwareOptions { engine, ..HardwareOptions::default() })
    }

    /// The CPU engine, with so many threads. Small worlds run fastest side by side, with one thread each.
    pub fn cpu(threads: NonZeroUsize) -> Result<Self, Error> {
        Self::with(&HardwareOptions {
            engine: Some(EngineKind::Cpu),
            threads: Some(threads.get()),
            ..Default::default()
        })
    }

    fn with(options: &HardwareOptions) -> Result<Self, Error> {
        let adapters = LazyCell::new(Adapters::find);
        options.open(|| &adapters, |cause, _| log::info!("using the CPU engine: {cause}")).map(Self).map_err(Error::of)
    }

    /// Limits the bytes that one world's grid or quadtree may take. By default that is what was free when it was opened.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        Self(self.0.with_memory(bytes))
    }

    /// The engine that was chosen. For [`Engine::Auto`] that is [`Engine::Gpu`] or [`Engine::Cpu`].
    pub fn engine(&self) -> Engine {
        match self.0.kind() {
            EngineKind::Gpu => Engine::Gpu,
            EngineKind::Cpu | EngineKind::Reference => Engine::Cpu,
            EngineKind::HashLife => Engine::HashLife,
        }
    }

    /// The adapter's or the processor's name.
    pub fn name(&self) -> String {
        self.0.hardware_name()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Device").field(&self.name()).finish()
    }
}
