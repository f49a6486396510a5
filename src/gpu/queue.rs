//! Compute work that is recorded in order and submitted without waiting.
//!
//! A GPU idles from the moment its queue *drains* until the host has submitted more, and in those 50
//! microseconds a large one could have stepped two billion cells. So nothing here waits for the latest
//! submission unless it is told to. Results come back as `Pending` values, to be collected once more
//! work is queued behind them.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use wgpu::BufferUsages as Usage;

use super::in_flight::{InFlight, QueueTime, Submission, WorkKind};
use super::pacer::Timing;
use super::pass_counter::PassCounter;
use super::pending::Timeline;
use super::recording::{Recording, UNIFORM_BYTES, Workgroups};
use super::{Gpu, GpuError, Pacer, Pending, Resource};

/// Records compute work and submits it. Clones are handles to the same queue.
#[derive(Clone)]
pub struct CommandQueue {
    pub gpu: Arc<Gpu>,
    /// The buffer that every submission writes its uniforms to.
    uniforms: wgpu::Buffer,
    state: Arc<Mutex<QueueState>>,
}

struct QueueState {
    /// The work that has been recorded since the last submission, if any.
    recording: Option<Recording>,
    in_flight: InFlight,
    counter: PassCounter,
    timestamps: Option<wgpu::QuerySet>,
}

impl QueueState {
    /// Returns the current recording, and starts one if there is none.
    fn recording(&mut self, gpu: &Gpu) -> &mut Recording {
        self.recording.get_or_insert_with(|| Recording::new(gpu, self.counter.clone(), self.timestamps.clone()))
    }
}

impl CommandQueue {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let uniforms = gpu.buffer("uniforms", UNIFORM_BYTES, Usage::UNIFORM | Usage::COPY_DST)?;
        let timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            })
        });
        let state =
            QueueState { recording: None, in_flight: InFlight::new(), counter: PassCounter::new(gpu)?, timestamps };
        Ok(Self { gpu: gpu.clone(), uniforms, state: Arc::new(Mutex::new(state)) })
    }

    fn state(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether nothing has been dispatched since the last submission.
    pub fn is_empty(&self) -> bool {
        self.state().recording.as_ref().is_none_or(|recording| recording.passes == 0)
    }

    /// Whether what is recorded should be submitted before more is added.
    pub fn is_full(&self) -> bool {
        self.state().recording.as_ref().is_some_and(Recording::is_full)
    }

    /// Returns how long the recorded work is expected to take.
    pub fn recorded_time(&self) -> Duration {
        self.state().recording.as_ref().map_or(Duration::ZERO, |recording| recording.expected)
    }

    /// Returns a binding for a uniform of type `T` with a dynamic offset. `uniform_offset` gives the offset.
    pub fn dynamic_uniform<T>(&self) -> Resource<'_> {
        Resource::Range { buffer: &self.uniforms, offset: 0, bytes: size_of::<T>() as u64 }
    }

    /// Adds a uniform to this submission, and returns its dynamic offset.
    pub fn uniform_offset(&self, value: &impl bytemuck::Pod) -> u32 {
        self.state().recording(&self.gpu).add_uniform(bytemuck::bytes_of(value))
    }

    /// Adds a uniform to this submission, for a binding that has no dynamic offset.
    pub fn uniform(&self, value: &impl bytemuck::Pod) -> Resource<'_> {
        let offset = self.uniform_offset(value).into();
        Resource::Range { buffer: &self.uniforms, offset, bytes: size_of_val(value) as u64 }
    }

    /// Returns a storage buffer for this submission alone. It may be longer than `bytes`, and has arbitrary contents.
    pub fn scratch(&self, bytes: u64) -> Result<wgpu::Buffer, GpuError> {
        self.state().recording(&self.gpu).scratch(&self.gpu, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    /// Records copies and clears.
    pub fn encode(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        record(self.state().recording(&self.gpu).encoder());
    }

    pub fn dispatch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        bindings: &wgpu::BindGroup,
        offsets: &[u32],
        workgroups: Workgroups<'_>,
    ) {
        self.state().recording(&self.gpu).dispatch(pipeline, bindings, offsets, workgroups);
    }

    /// Declares the amount of work just recorded, so that `pacer` is updated when the submission finishes.
    pub fn add_work(&self, pacer: &Pacer, amount: u64) {
        self.state().recording(&self.gpu).add_work(pacer, amount);
    }

    /// Adds to the submission's expected time, for work whose amount is known only after it has run.
    pub fn add_time(&self, expected: Duration) {
        self.state().recording(&self.gpu).expected += expected;
    }

    /// Requests the first `count` values of `buffer`, as they are at the end of this submission.
    pub fn download<T: bytemuck::Pod + Send>(
        &self,
        buffer: &wgpu::Buffer,
        count: usize,
    ) -> Result<Pending<Vec<T>>, GpuError> {
        let mut state = self.state();
        let bytes = (count * size_of::<T>()) as u64;
        let (staging, offset) = state.recording(&self.gpu).download(&self.gpu, buffer, bytes)?;
        let gpu = self.gpu.clone();
        let fetch = move || gpu.read_staging(&staging, offset..offset + bytes);
        Ok(Pending::queued(Arc::new(self.clone()), state.in_flight.next_number(), fetch))
    }

    /// Submits what is recorded, if anything is.
    pub fn flush(&self) -> Result<(), GpuError> {
        self.submit(WorkKind::Other)?;
        Ok(())
    }

    /// Submits what is recorded, and counts its time as `QueueTime::stepping`. The pending result is how long the
    /// submission took. Panics if nothing is recorded.
    pub fn submit_stepping(&self) -> Result<Pending<Timing>, GpuError> {
        let number = self.state().in_flight.next_number();
        let timing = self.submit(WorkKind::Stepping)?.expect("something was recorded");
        let fetch = move || Ok(*timing.get().expect("it is set before the wait ends"));
        Ok(Pending::queued(Arc::new(self.clone()), number, fetch))
    }

    /// Submits what is recorded. Returns the cell that will receive its timing, or `None` if nothing was recorded.
    fn submit(&self, kind: WorkKind) -> Result<Option<Arc<OnceLock<Timing>>>, GpuError> {
        let mut state = self.state();
        let Some(mut recording) = state.recording.take() else {
            self.gpu.check()?;
            return Ok(None);
        };
        // The caller already counts this work as done, so failing to submit it is fatal.
        let fail = |error: &GpuError| self.gpu.set_fatal_error(error.clone());
        let passes = recording.passes;
        let pass_stats = if passes > 0 { Some(recording.add_pass_stats(&self.gpu).inspect_err(fail)?) } else { None };
        let work = std::mem::take(&mut recording.work);
        let expected = recording.expected;
        let timing = Arc::default();
        // A driver may do the work before `submit` returns, so the clock starts first.
        let submitted_at = Instant::now();
        let submitted = recording.submit(&self.gpu, &self.uniforms)?;

        state.in_flight.push(Submission {
            submitted,
            submitted_at,
            kind,
            work,
            expected,
            timing: Arc::clone(&timing),
            passes,
            pass_stats,
        });
        Ok(Some(timing))
    }

    /// Waits if the host is far ahead of the GPU. `budget` is how long each submission is meant to take.
    pub fn throttle(&self, budget: Duration) -> Result<(), GpuError> {
        self.state().in_flight.throttle(&self.gpu, budget / 2)
    }

    /// Submits what is recorded, and waits for every submission.
    pub fn wait_idle(&self) -> Result<(), GpuError> {
        self.flush()?;
        let in_flight = &mut self.state().in_flight;
        in_flight.wait_for_all_before(&self.gpu, in_flight.next_number())
    }

    pub fn time(&self) -> QueueTime {
        self.state().in_flight.time
    }
}

impl Timeline for CommandQueue {
    fn has_finished(&self, submission: u64) -> bool {
        self.state().in_flight.has_finished(submission)
    }

    fn wait_for(&self, submission: u64) -> Result<(), GpuError> {
        self.flush()?;
        self.state().in_flight.wait_for_all_before(&self.gpu, submission + 1)
    }
}
