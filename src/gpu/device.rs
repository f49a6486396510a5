//! An open device. wgpu reports faults by callback or by panic; here they become errors.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::pool::BufferPool;
use super::{Adapter, CommandQueue, GpuError, Profile};

/// Submissions take milliseconds, so one that takes this long will never end.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Far shorter than a submission, so the next one is still running when a poll finds the last one finished.
const POLL_INTERVAL: Duration = Duration::from_micros(250);

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the panics that become errors here from being printed as well.
pub fn hush_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| if IS_CATCHING.get() { log::warn!("{panic}") } else { report(panic) }));
}

/// Returns `None` if `call` panics.
fn caught<T>(call: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING.set(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(false);
    result.ok()
}

/// How to open an adapter.
#[derive(Clone, Debug)]
pub struct DeviceOptions {
    pub limits: wgpu::Limits,
    pub profile: Profile,
    /// Whether to time compute passes on the GPU, if it can. No other optional feature is ever used.
    pub timestamps: bool,
}

impl DeviceOptions {
    /// All that the adapter offers. `ASHFIELD_LIMITS=minimum` takes only what WebGPU guarantees, and
    /// `ASHFIELD_PROFILE` treats it as another kind of GPU.
    pub fn of(adapter: &Adapter) -> Result<Self, GpuError> {
        let is_minimum = std::env::var_os("ASHFIELD_LIMITS").is_some_and(|limits| limits == "minimum");
        let forced = std::env::var_os("ASHFIELD_PROFILE").filter(|name| !name.is_empty());
        Ok(Self {
            limits: if is_minimum { wgpu::Limits::default() } else { adapter.raw.limits() },
            profile: forced.map_or(Ok(Profile::of(&adapter.info)), |name| name.to_string_lossy().parse())?,
            timestamps: false,
        })
    }
}

/// A submission, which can be waited for.
pub struct Submitted {
    index: wgpu::SubmissionIndex,
    has_finished: Arc<AtomicBool>,
}

impl Submitted {
    /// As of the last submit, poll or wait on any thread.
    pub(super) fn has_finished(&self) -> bool {
        self.has_finished.load(Ordering::Acquire)
    }
}

pub struct Gpu {
    pub adapter: Adapter,
    pub profile: Profile,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// The first thing that went wrong. No result after it can be trusted.
    fault: Arc<OnceLock<GpuError>>,
    /// Held to submit, because a surface can be configured only while no other thread submits.
    submitting: Mutex<()>,
    has_window: AtomicBool,
    pub(super) pool: BufferPool,
    pub(super) pass_counting: OnceLock<wgpu::ComputePipeline>,
    /// Tests set it, to run out of memory for the pooled buffers of this label.
    #[cfg(test)]
    pub refused_label: Mutex<&'static str>,
}

impl Gpu {
    pub fn open(adapter: &Adapter) -> Result<Arc<Self>, GpuError> {
        Self::open_with(adapter, DeviceOptions::of(adapter)?)
    }

    pub fn open_with(adapter: &Adapter, options: DeviceOptions) -> Result<Arc<Self>, GpuError> {
        let DeviceOptions { limits, profile, timestamps } = options;
        let wanted_features = if timestamps { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ashfield"),
            required_limits: limits.clone(),
            required_features: wanted_features & adapter.raw.features(),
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
        Ok(Arc::new(Self {
            adapter: adapter.clone(),
            profile,
            device,
            queue,
            limits,
            fault,
            submitting: Mutex::new(()),
            has_window: AtomicBool::new(false),
            pool: BufferPool::default(),
            pass_counting: OnceLock::new(),
            #[cfg(test)]
            refused_label: Mutex::new(""),
        }))
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Makes everything fail from now on.
    pub fn set_fatal_error(&self, fault: GpuError) {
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

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<Submitted, GpuError> {
        self.submit_all(vec![encoder.finish()])
    }

    pub fn submit_all(&self, commands: Vec<wgpu::CommandBuffer>) -> Result<Submitted, GpuError> {
        let submit = || {
            let submitted = Submitted { index: self.queue.submit(commands), has_finished: Arc::default() };
            let has_finished = submitted.has_finished.clone();
            self.queue.on_submitted_work_done(move || has_finished.store(true, Ordering::Release));
            submitted
        };
        self.exclusively(|| self.guarded(submit))
    }

    /// Runs `work` while no other thread submits.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Makes every later wait poll instead of blocking. In wgpu 30, a blocked wait holds a lock that
    /// presenting a frame needs.
    pub fn share_with_window(&self) {
        self.has_window.store(true, Ordering::Relaxed);
    }

    /// Returns whether the submission has finished, and does not wait.
    pub(super) fn poll(&self, submitted: &Submitted) -> Result<bool, GpuError> {
        if !submitted.has_finished() {
            self.poll_device(wgpu::PollType::Poll)?;
        }
        Ok(submitted.has_finished())
    }

    pub fn wait(&self, submitted: &Submitted) -> Result<(), GpuError> {
        if submitted.has_finished() || self.has_window.load(Ordering::Relaxed) {
            return self.poll_until(|| submitted.has_finished());
        }
        let submission_index = Some(submitted.index.clone());
        self.poll_device(wgpu::PollType::Wait { submission_index, timeout: Some(LONGEST_WAIT) })
    }

    /// Waits for something that a callback of wgpu's does.
    pub(super) fn poll_until(&self, is_done: impl Fn() -> bool) -> Result<(), GpuError> {
        let started = Instant::now();
        while !is_done() {
            self.poll_device(wgpu::PollType::Poll)?;
            if started.elapsed() > LONGEST_WAIT {
                self.set_fatal_error(GpuError::Lost("its work never finished".into()));
            } else if !is_done() {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        self.check()
    }

    fn poll_device(&self, kind: wgpu::PollType) -> Result<(), GpuError> {
        if let Err(error) = self.guarded(|| self.device.poll(kind))? {
            self.set_fatal_error(GpuError::Lost(error.to_string()));
        }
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

    /// A buffer of at least `bytes`, which holds anything.
    pub(super) fn pooled_buffer(
        &self,
        label: &str,
        bytes: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        let size = BufferPool::size_for(bytes);
        #[cfg(test)]
        if *self.refused_label.lock().unwrap() == label {
            return Err(GpuError::OutOfMemory);
        }
        let make = || self.buffer(label, size, usage);
        self.pool.take(size, usage).map_or_else(make, Ok).or_else(|_| {
            // Idle buffers of other sizes may be what fills the memory.
            self.pool.clear();
            make()
        })
    }

    /// A buffer of zeros for a shader to fill and the host to fetch.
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
    pub fn read<T: bytemuck::Pod + Send>(self: &Arc<Self>, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        CommandQueue::new(self)?.download(buffer, buffer.size() as usize / size_of::<T>())?.wait()
    }
}
