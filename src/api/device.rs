//! The hardware that worlds run on.

use std::fmt;
use std::num::NonZeroUsize;
#[cfg(feature = "render")]
use std::sync::Arc;
use std::sync::LazyLock;

use super::Error;
use crate::engine::{Backend, BackendOptions, Engine, MemoryLimits};
use crate::gpu::Adapters;

/// Chooses the engine and the hardware. Whatever is not set is chosen to suit the machine, as on the command line.
///
/// ```
/// use ashfield::{DeviceOptions, Engine};
///
/// let device = DeviceOptions::new().engine(Engine::Cpu).threads(2.try_into()?).memory(1 << 30).open()?;
/// assert_eq!(device.engine(), Engine::Cpu);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    pub(crate) backend: BackendOptions,
}

impl DeviceOptions {
    /// The smallest [`workload`](Self::workload) for which a GPU is looked for. One core takes about a fifth of a second
    /// for it.
    pub const MIN_GPU_WORKLOAD: f64 = 2e10;

    /// Leaves every choice open.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses what steps the cells.
    pub fn engine(self, engine: Engine) -> Self {
        Self { backend: BackendOptions { engine, ..self.backend } }
    }

    /// Chooses the graphics adapter, by a part of its name or by its number in `ashfield info`. The word `hardware`
    /// means the fastest adapter that is not a software one.
    pub fn adapter(self, adapter: &str) -> Self {
        let Ok(choice) = adapter.parse();
        Self { backend: BackendOptions { adapter: Some(choice), ..self.backend } }
    }

    /// Sets the number of threads for the CPU engine and for the census. By default there is one for each core.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { backend: BackendOptions { threads: Some(threads.get()), ..self.backend } }
    }

    /// Limits the bytes that one world's grid or quadtree may take. By default the limit is the memory that is free
    /// when the device is opened. A sweep or a search divides the limit among the soups that it runs side by side.
    pub fn memory(self, bytes: u64) -> Self {
        Self { backend: BackendOptions { memory: Some(bytes), ..self.backend } }
    }

    /// Says about how many cell updates the device is for. [`Engine::Auto`] then looks for no GPU if the CPU would be done
    /// before one has been opened.
    pub fn workload(self, cell_updates: f64) -> Self {
        Self { backend: BackendOptions { is_small_job: cell_updates < Self::MIN_GPU_WORKLOAD, ..self.backend } }
    }

    /// Opens the device. A GPU uses the kernels that `ashfield bench --tune` has saved for it.
    pub fn open(&self) -> Result<Device, Error> {
        let adapters: LazyLock<Adapters> = LazyLock::new(Adapters::find);
        let backend = self.backend.open(|| &adapters)?;
        Ok(Device {
            backend,
            #[cfg(feature = "render")]
            drawing: Arc::new(crate::render::DrawingDevice::new(adapters, self.backend.adapter.clone())),
        })
    }

    /// Opens all the hardware that these options allow, for [`TiledSetup::start_on`](super::TiledSetup::start_on).
    ///
    /// The first device is the one that [`open`](Self::open) gives. If that is a GPU and no adapter was chosen, every
    /// other hardware GPU follows, and for [`Engine::Auto`] also the CPU.
    pub fn open_all(&self) -> Result<Vec<Device>, Error> {
        Ok(self.with_other_devices(self.open()?))
    }

    /// Returns what `open_all` does, given the device that `open` has opened.
    pub(crate) fn with_other_devices(&self, first: Device) -> Vec<Device> {
        let others = self.backend.open_others(&first.backend, Adapters::find);
        let mut devices: Vec<Device> = others.into_iter().map(|backend| first.with_backend(backend)).collect();
        devices.insert(0, first);
        devices
    }
}

/// Returns the number of bytes of the host's memory that this process could still take, less a small reserve. It heeds the
/// limits of a container or a batch job.
pub fn available_memory() -> u64 {
    crate::support::host_memory::budget()
}

/// A GPU with its compiled kernels, or a pool of threads. Opening a GPU is slow, so open it once and start many worlds
/// on it with [`Setup::start_on`](super::Setup::start_on). A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) backend: Backend,
    #[cfg(feature = "render")]
    drawing: Arc<crate::render::DrawingDevice>,
}

impl Device {
    /// Opens an engine as the command line does. [`DeviceOptions`] has more choices.
    pub fn open(engine: Engine) -> Result<Self, Error> {
        DeviceOptions::new().engine(engine).open()
    }

    /// Opens the CPU engine, with so many threads. Small worlds run fastest side by side, with one thread each.
    pub fn cpu(threads: NonZeroUsize) -> Result<Self, Error> {
        DeviceOptions::new().engine(Engine::Cpu).threads(threads).open()
    }

    /// Limits the bytes that one world's grid or quadtree may take. By default the limit is the memory that was free
    /// when the device was opened.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        self.with_backend(self.backend.clone().with_memory(MemoryLimits::fixed(bytes)))
    }

    /// Returns the engine that was chosen. For [`Engine::Auto`] that is [`Engine::Gpu`] or [`Engine::Cpu`].
    pub fn engine(&self) -> Engine {
        self.backend.engine()
    }

    /// Returns the adapter's or the processor's name.
    pub fn name(&self) -> String {
        self.backend.hardware().name()
    }

    /// Returns a device that steps on another backend, and draws as this one does.
    pub(crate) fn with_backend(&self, backend: Backend) -> Self {
        let mut device = self.clone();
        device.backend = backend;
        device
    }

    /// Returns the GPU to draw with, which is the engine's own if it has one.
    #[cfg(feature = "render")]
    pub(crate) fn drawing_gpu(&self) -> Result<Arc<crate::gpu::Gpu>, crate::render::RenderError> {
        match self.backend.hardware().gpu() {
            Some(gpu) => Ok(gpu.clone()),
            None => self.drawing.open(),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Device").field(&self.name()).finish()
    }
}
