//! An open device: submitting and waiting, allocating, and running shaders.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::fatal_error::{FatalError, catch_panic};
use super::pipeline::Resource;
#[cfg(feature = "render")]
use super::pipeline::render_pass;
use super::pool::BufferPool;
use super::staging::Staging;
use super::{Adapter, GpuError, GpuOptions, Profile};

/// Submissions take milliseconds, so one that takes this long will never end.
const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// The time between polls of the device. It is far shorter than a submission, so a poll notices the end of one
/// submission while the next is still running.
const POLL_INTERVAL: Duration = Duration::from_micros(250);

/// The sizes, in bytes, of the shared blocks that small buffers are allocated from. With larger blocks, a nearly full
/// GPU refuses even small buffers.
const MEMORY_BLOCK_BYTES: Range<u64> = 8 << 20..16 << 20;

/// A handle to a submission, with which it can be waited for.
pub struct Submitted {
    index: wgpu::SubmissionIndex,
    has_finished: Arc<AtomicBool>,
}

impl Submitted {
    /// Returns whether the last submit, poll or wait on any thread found the submission finished. This does not ask the
    /// GPU.
    pub(super) fn has_finished(&self) -> bool {
        self.has_finished.load(Ordering::Acquire)
    }
}

/// An open device and its queue.
pub struct Gpu {
    pub adapter: Adapter,
    /// The kind of GPU that this device is treated as.
    pub profile: Profile,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    fatal_error: FatalError,
    /// This lock is held while submitting, because a surface can be configured only while no other thread submits.
    submitting: Mutex<()>,
    has_window: AtomicBool,
    pub(super) pool: Arc<BufferPool>,
    /// The shader that counts finished compute passes, which shows when a driver has silently dropped work.
    pub(super) pass_counter_pipeline: OnceLock<Result<wgpu::ComputePipeline, GpuError>>,
    pub(super) trial_device: Option<TrialDevice>,
    /// Tests set this predicate. Each shader for whose source it returns true fails to compile.
    #[cfg(test)]
    pub broken_shaders: Mutex<fn(&str) -> bool>,
    /// Tests set this to make pooled buffers with this label fail with `OutOfMemory`.
    #[cfg(test)]
    pub refused_label: Mutex<&'static str>,
}

/// A second device on the same adapter, on which shaders are tried first. It is opened when first needed, and again
/// after it has been lost.
#[derive(Default)]
pub(super) struct TrialDevice(pub(super) Mutex<Option<Arc<Gpu>>>);

impl Gpu {
    pub fn open(adapter: &Adapter) -> Result<Arc<Self>, GpuError> {
        Self::open_with(adapter, GpuOptions::of(adapter)?)
    }

    pub fn open_with(adapter: &Adapter, options: GpuOptions) -> Result<Arc<Self>, GpuError> {
        let GpuOptions { limits, profile, timestamps, uses_trial_device } = options;
        let mut wanted_features = wgpu::Features::empty();
        wanted_features.set(wgpu::Features::TIMESTAMP_QUERY, timestamps);
        // Metal's buffers are coherent within a workgroup as they are, which is all that any shader here needs.
        wanted_features.set(wgpu::Features::MEMORY_DECORATION_COHERENT, adapter.info.backend != wgpu::Backend::Metal);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ashfield"),
            required_limits: limits.clone(),
            required_features: wanted_features & adapter.raw.features(),
            memory_hints: wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: MEMORY_BLOCK_BYTES },
            ..Default::default()
        };
        let failure = |cause: String| GpuError::Open { adapter: adapter.label(), cause };
        // `request_device` panics if wgpu cannot allocate its own internal buffers.
        let (device, queue) = catch_panic(|| pollster::block_on(adapter.raw.request_device(&descriptor)))
            .ok_or_else(|| failure("it is out of memory or has stopped working".into()))?
            .map_err(|error| failure(error.to_string()))?;
        let fatal_error = FatalError::default();
        let on_error = fatal_error.clone();
        let on_loss = fatal_error.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.set(match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Rejected(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.set(GpuError::Lost(if message.is_empty() { "the device was lost".into() } else { message }));
        });
        Ok(Arc::new(Self {
            adapter: adapter.clone(),
            profile,
            device,
            queue,
            limits,
            fatal_error,
            submitting: Mutex::new(()),
            has_window: AtomicBool::new(false),
            pool: Arc::default(),
            pass_counter_pipeline: OnceLock::new(),
            trial_device: uses_trial_device.then(TrialDevice::default),
            #[cfg(test)]
            broken_shaders: Mutex::new(|_| false),
            #[cfg(test)]
            refused_label: Mutex::new(""),
        }))
    }

    /// Fails if the device has been lost, or has refused a command.
    pub fn check(&self) -> Result<(), GpuError> {
        self.fatal_error.check()
    }

    /// Makes every later call on this device fail. The first error is kept.
    pub fn set_fatal_error(&self, error: GpuError) {
        self.fatal_error.set(error);
    }

    /// Runs a wgpu or egui call that panics if the device is lost, and returns an error instead.
    pub fn catch_device_loss<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.fatal_error.catch_device_loss(call)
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
        self.with_submit_lock(|| self.catch_device_loss(submit))
    }

    /// Runs `work` while no other thread submits.
    pub fn with_submit_lock<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Makes every later wait poll instead of blocking. In wgpu 30, a blocked wait holds a lock that
    /// presenting a frame needs.
    #[cfg(feature = "app")]
    pub fn use_polling_waits(&self) {
        self.has_window.store(true, Ordering::Relaxed);
    }

    /// Whether a window draws with this device. If so, the window's frames wait behind whatever else is submitted.
    pub fn has_window(&self) -> bool {
        self.has_window.load(Ordering::Relaxed)
    }

    /// Returns whether the submission has finished, and does not wait.
    pub(super) fn poll(&self, submitted: &Submitted) -> Result<bool, GpuError> {
        if !submitted.has_finished() {
            self.poll_device(wgpu::PollType::Poll)?;
        }
        Ok(submitted.has_finished())
    }

    pub fn wait(&self, submitted: &Submitted) -> Result<(), GpuError> {
        if submitted.has_finished() || self.has_window() {
            return self.poll_until(|| submitted.has_finished());
        }
        let submission_index = Some(submitted.index.clone());
        self.poll_device(wgpu::PollType::Wait { submission_index, timeout: Some(WAIT_TIMEOUT) })
    }

    /// Polls the device until one of wgpu's callbacks makes `is_done` true.
    fn poll_until(&self, is_done: impl Fn() -> bool) -> Result<(), GpuError> {
        let started = Instant::now();
        while !is_done() {
            self.poll_device(wgpu::PollType::Poll)?;
            if started.elapsed() > WAIT_TIMEOUT {
                self.set_fatal_error(GpuError::Lost("its work never finished".into()));
            } else if !is_done() {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        self.check()
    }

    fn poll_device(&self, kind: wgpu::PollType) -> Result<(), GpuError> {
        if let Err(error) = self.catch_device_loss(|| self.device.poll(kind))? {
            self.set_fatal_error(GpuError::Lost(error.to_string()));
        }
        self.check()
    }

    /// Runs `allocate` in an error scope, so that running out of memory is not fatal to the device.
    pub fn try_allocate<T>(&self, allocate: impl FnOnce(&wgpu::Device) -> T) -> Result<T, GpuError> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let allocated = allocate(&self.device);
        if pollster::block_on(scope.pop()).is_some() {
            return Err(GpuError::OutOfMemory);
        }
        self.check()?;
        Ok(allocated)
    }

    /// Creates a buffer of zeros.
    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.try_allocate(|device| device.create_buffer(&descriptor))
    }

    /// Returns a buffer of at least `bytes`, with arbitrary contents. It comes from the pool if possible.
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
        if let Some(buffer) = self.pool.take(size, usage) {
            return Ok(buffer);
        }
        if let Ok(buffer) = self.buffer(label, size, usage) {
            return Ok(buffer);
        }
        // Idle buffers of other sizes may be what fills the memory, so free them and try again.
        self.pool.clear();
        self.buffer(label, size, usage)
    }

    /// Creates a buffer of zeros for a shader to fill and the host to fetch.
    pub fn result_buffer(&self, label: &str, size: u64) -> Result<wgpu::Buffer, GpuError> {
        self.buffer(label, size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
    }

    /// Creates a buffer that holds `contents` from the next submission on.
    pub fn upload(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let buffer = self.buffer(label, contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST)?;
        self.queue.write_buffer(&buffer, 0, contents);
        Ok(buffer)
    }

    #[cfg(feature = "render")]
    pub fn uniform(&self, value: &impl bytemuck::Pod) -> Result<wgpu::Buffer, GpuError> {
        self.upload("uniform", bytemuck::bytes_of(value), wgpu::BufferUsages::UNIFORM)
    }

    /// Like `uniform`, but a storage buffer. Mesa 22's software driver compiles a few uniform values into a
    /// fragment shader, and leaks a copy of the shader for each new value. Use this only for a fragment shader's
    /// values that change in every frame, since that driver reads storage buffers more slowly.
    #[cfg(feature = "render")]
    pub fn storage_parameters(&self, value: &impl bytemuck::Pod) -> Result<wgpu::Buffer, GpuError> {
        self.upload("parameters", bytemuck::bytes_of(value), wgpu::BufferUsages::STORAGE)
    }

    /// Creates a plain two-dimensional texture of zeros.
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

    pub(super) fn staging(&self, label: &str, bytes: u64) -> Result<Staging, GpuError> {
        let buffer = self.pooled_buffer(label, bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)?;
        Ok(Staging::new(buffer, self.pool.clone(), self.fatal_error.clone()))
    }

    /// Copies a range of bytes from `staging` to the host. The submission that fills `staging` must have finished.
    pub(super) fn read_staging<T: bytemuck::Pod>(
        &self,
        staging: &Staging,
        bytes: Range<u64>,
    ) -> Result<Vec<T>, GpuError> {
        // The callback that marks the buffer as mapped may be run by another thread's poll, so wait for it.
        self.poll_until(|| staging.is_map_request_done())?;
        staging.read(bytes)
    }

    /// Waits for all submitted work, and copies a buffer to the host.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        let staging = self.staging("readback", buffer.size())?;
        let mut encoder = self.encoder("readback");
        encoder.copy_buffer_to_buffer(buffer, 0, &staging.buffer, 0, buffer.size());
        staging.map_on_submit(&encoder);
        self.wait(&self.submit(encoder)?)?;
        self.read_staging(&staging, 0..buffer.size())
    }

    /// Runs a pipeline whose layout was derived, in a pass of its own.
    #[cfg(feature = "render")]
    pub fn compute(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::ComputePipeline,
        resources: &[(u32, Resource<'_>)],
        workgroups: [u32; 2],
    ) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
        pass.dispatch_workgroups(workgroups[0], workgroups[1], 1);
    }

    /// Runs a `fullscreen_pipeline` over a rectangle of `target`: left, top, width and height.
    #[cfg(feature = "render")]
    pub fn fullscreen_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        resources: &[(u32, Resource<'_>)],
        target: &wgpu::TextureView,
        [left, top, width, height]: [u32; 4],
    ) {
        let mut pass = render_pass(encoder, target);
        pass.set_scissor_rect(left, top, width, height);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
        pass.draw(0..3, 0..1);
    }

    #[cfg(feature = "render")]
    pub fn linear_sampler(&self, address_mode: wgpu::AddressMode) -> wgpu::Sampler {
        let filter = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address_mode,
            address_mode_v: address_mode,
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        })
    }

    /// Creates a bind group. Each entry of `resources` is a binding's number and what to bind there.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[(u32, Resource<'_>)]) -> wgpu::BindGroup {
        let entries =
            resources.iter().map(|&(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.binding() });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
