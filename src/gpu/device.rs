//! An open device. wgpu reports faults by callback or by panic; here they become errors.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::{Adapter, GpuError};

/// Submissions take milliseconds, so one that takes this long will never end.
const PATIENCE: Duration = Duration::from_secs(120);

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the panics that become errors here from being printed as well.
pub fn hush_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| if IS_CATCHING.get() { log::warn!("{panic}") } else { report(panic) }));
}

/// Nothing if `call` panics.
fn caught<T>(call: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING.set(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(false);
    result.ok()
}

pub struct Gpu {
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// The first thing that went wrong. No result after it can be trusted.
    fault: Arc<OnceLock<GpuError>>,
    /// Held to submit, because a surface can be configured only while no other thread submits.
    submitting: Mutex<()>,
}

impl Gpu {
    /// Opens the adapter with all that it offers, and no optional feature. `ASHFIELD_LIMITS=minimum`
    /// takes only what WebGPU guarantees.
    pub fn open(adapter: &Adapter) -> Result<Arc<Self>, GpuError> {
        let is_minimum = std::env::var_os("ASHFIELD_LIMITS").is_some_and(|limits| limits == "minimum");
        Self::open_with_limits(adapter, if is_minimum { wgpu::Limits::default() } else { adapter.raw.limits() })
    }

    pub fn open_with_limits(adapter: &Adapter, limits: wgpu::Limits) -> Result<Arc<Self>, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ashfield"),
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let failure = |cause: String| GpuError::Open { adapter: adapter.label(), cause };
        // wgpu panics as it drops a device whose first buffers it could not make.
        let (device, queue) = caught(|| pollster::block_on(adapter.raw.request_device(&descriptor)))
            .ok_or_else(|| failure("it is out of memory or has stopped working".into()))?
            .map_err(|error| failure(error.to_string()))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Rejected(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| {
                GpuError::Lost(if message.is_empty() { "the device was lost".into() } else { message })
            });
        });
        Ok(Arc::new(Self { adapter: adapter.clone(), device, queue, limits, fault, submitting: Mutex::new(()) }))
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Makes everything fail from now on.
    pub fn condemn(&self, fault: GpuError) {
        self.fault.get_or_init(|| fault);
    }

    /// Runs one of the calls in which wgpu or egui panics when the device is lost.
    pub fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.check()?;
        let result =
            caught(call).ok_or_else(|| self.fault.get_or_init(|| GpuError::Lost("the device was lost".into())).clone());
        self.check().and(result)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, GpuError> {
        self.submit_all(vec![encoder.finish()])
    }

    pub fn submit_all(&self, commands: Vec<wgpu::CommandBuffer>) -> Result<wgpu::SubmissionIndex, GpuError> {
        self.exclusively(|| self.guarded(|| self.queue.submit(commands)))
    }

    /// Runs `work` while no other thread submits.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    pub fn wait(&self, index: wgpu::SubmissionIndex) -> Result<(), GpuError> {
        let wait = wgpu::PollType::Wait { submission_index: Some(index), timeout: Some(PATIENCE) };
        self.guarded(|| self.device.poll(wait))?
            .err()
            .into_iter()
            .for_each(|error| self.condemn(GpuError::Lost(error.to_string())));
        self.check()
    }

    /// Runs `allocate`. If memory runs out there, the device stays usable.
    pub fn try_allocate<T>(&self, allocate: impl FnOnce(&wgpu::Device) -> T) -> Result<T, GpuError> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate(&self.device);
        match pollster::block_on(scope.pop()) {
            Some(_) => Err(GpuError::OutOfMemory),
            None => self.check().map(|()| allocated),
        }
    }

    /// A buffer of zeros.
    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.try_allocate(|device| device.create_buffer(&descriptor))
    }

    /// A buffer of zeros for a shader to fill and `read` to fetch.
    pub fn result_buffer(&self, label: &str, size: u64) -> Result<wgpu::Buffer, GpuError> {
        self.buffer(label, size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
    }

    /// A buffer that holds `contents` from the next submission on.
    pub fn upload(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let buffer = self.buffer(label, contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST)?;
        self.queue.write_buffer(&buffer, 0, contents);
        Ok(buffer)
    }

    pub fn uniform(&self, value: &impl bytemuck::Pod) -> Result<wgpu::Buffer, GpuError> {
        self.upload("uniform", bytemuck::bytes_of(value), wgpu::BufferUsages::UNIFORM)
    }

    /// Like `uniform`, for the few values that Mesa 22's software driver would compile into a fragment
    /// shader. It makes a copy for each new value and never frees it. These are slower to read there.
    pub fn parameters(&self, value: &impl bytemuck::Pod) -> Result<wgpu::Buffer, GpuError> {
        self.upload("parameters", bytemuck::bytes_of(value), wgpu::BufferUsages::STORAGE)
    }

    /// A plain two-dimensional texture of zeros.
    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Result<wgpu::TextureView, GpuError> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        Ok(self.try_allocate(|device| device.create_texture(&descriptor))?.create_view(&Default::default()))
    }

    /// Waits for all that was submitted, and fetches a buffer.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        let staging =
            self.buffer("readback", buffer.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)?;
        let mut encoder = self.encoder("readback");
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        let (sender, receiver) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait(self.submit(encoder)?)?;
        // Another thread's poll may be the one that runs the callback.
        let lost = |cause: &dyn std::error::Error| GpuError::Lost(cause.to_string());
        receiver.recv_timeout(PATIENCE).map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).map_err(|error| lost(&error))?))
    }
}
