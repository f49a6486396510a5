//! The threads and the GPU of a search, which count batches of soups from one queue.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::SearchError;
use super::gpu::{self, DeviceBatch, ReportCodes, SearchDevice};
use super::limits::MAX_SHARDS;
use super::plan::SoupSeries;
use super::queue::SoupQueue;
use super::worker::{Batch, BatchCounter, FirstPath};
use crate::engine::{Backend, BackendOptions, Engine};
use crate::soups::workers::{Outbox, Worker, run_workers};
use crate::support::shard::Shard;
use crate::world::progress::StopSignal;

/// A thread's batches grow until each takes about this long.
const BATCH_TIME: Duration = Duration::from_millis(40);

/// The GPU waits if the threads fall behind it by this many batches, plus so many for each thread.
const MAX_WAITING_BATCHES: usize = 64;
const WAITING_BATCHES_PER_THREAD: usize = 4;

/// What the threads share with whoever runs them.
pub struct Controls {
    pub queue: SoupQueue,
    /// Setting this drops the batches that are under way.
    pub stop: StopSignal,
    /// Soups that settle before this generation are not candidates for the longest-lived.
    pub threshold: AtomicU64,
}

pub struct SearchPool {
    host: HostWorkers,
    device: Option<SearchDevice>,
}

struct HostWorkers {
    series: SoupSeries,
    shard: Shard,
    /// One backend for each thread, for the soups that take the exact path.
    backends: Vec<Backend>,
    first_path: FirstPath,
    /// Whether the threads take soups from the queue. If not, they only finish the GPU's batches.
    take_soups: bool,
}

impl SearchPool {
    /// Makes a pool on the CPU alone. Under the reference engine and HashLife, every soup takes the exact path.
    pub fn new(series: &SoupSeries, shard: Shard, options: &BackendOptions) -> Result<Self, SearchError> {
        if shard.count() > MAX_SHARDS {
            return Err(SearchError::TooManyShards);
        }
        let first_path = match options.engine {
            Engine::Auto | Engine::Gpu | Engine::Cpu => FirstPath::Fast,
            Engine::Reference | Engine::HashLife => FirstPath::Exact,
        };
        let backends = options.one_per_thread();
        let host = HostWorkers { series: series.clone(), shard, backends, first_path, take_soups: true };
        Ok(Self { host, device: None })
    }

    /// Adds the GPU of `backend`, if it has one. It fails if the GPU does not pass its test.
    pub fn add_gpu(&mut self, backend: &Backend) -> Result<(), SearchError> {
        let Some(gpu) = backend.hardware().gpu() else { return Ok(()) };
        let mut device = SearchDevice::new(gpu, &self.host.series, self.host.shard, backend.memory().grid_bytes)?;
        gpu::self_test(&mut device, &self.host.series, self.host.shard)?;
        self.device = Some(device);
        Ok(())
    }

    /// Gives all the soups to the GPU, if there is one. The threads then only finish its batches.
    pub fn leave_soups_to_gpu(&mut self) {
        self.host.take_soups = self.device.is_none();
    }

    pub fn shard(&self) -> Shard {
        self.host.shard
    }

    pub fn threads(&self) -> usize {
        self.host.backends.len()
    }

    /// Returns the name of the pool's GPU.
    pub fn adapter(&self) -> Option<String> {
        self.device.as_ref().map(|device| device.queue.gpu.adapter.label())
    }

    /// Runs until the queue is empty, the search is stopped, or something fails. `on_batch` is called on this thread
    /// with each batch, in any order, and with `None` whenever there has been none for a while.
    pub fn run(
        self,
        controls: &Controls,
        on_batch: impl FnMut(Option<Batch>) -> Result<(), SearchError>,
    ) -> Result<(), SearchError> {
        let host = &self.host;
        let report_codes = &self.device.as_ref().map(|device| device.codes.clone()).unwrap_or_default();
        let (to_threads, from_device) =
            mpsc::sync_channel(MAX_WAITING_BATCHES + WAITING_BATCHES_PER_THREAD * host.backends.len());

        // Only the workers hold the two ends of the channel, so that neither side waits for one that has returned.
        let mut workers: Vec<Worker<'_, Batch, SearchError>> = Vec::new();
        let from_device = Arc::new(Mutex::new(from_device));
        for backend in &host.backends {
            let from_device = from_device.clone();
            workers.push(Box::new(move |outbox| host.work(backend, report_codes, controls, &from_device, outbox)));
        }
        drop(from_device);
        if let Some(mut device) = self.device {
            workers.push(Box::new(move |_| {
                let take = |count| controls.queue.take(count);
                // Sending fails only once the threads have stopped, and then the batch is not wanted.
                let pass_on = |batch| drop(to_threads.send(batch));
                Ok(gpu::feed(&mut device, host.shard, take, pass_on, &controls.stop)?)
            }));
        } else {
            drop(to_threads);
        }
        run_workers(workers, &controls.stop, on_batch)
    }
}

impl HostWorkers {
    /// Does one thread's work. The GPU's batches come first, so that it never has to wait.
    fn work(
        &self,
        backend: &Backend,
        report_codes: &ReportCodes,
        controls: &Controls,
        from_device: &Mutex<Receiver<DeviceBatch>>,
        outbox: &Outbox<Batch, SearchError>,
    ) -> Result<(), SearchError> {
        let mut counter =
            BatchCounter::new(&self.series, self.shard, backend, self.first_path, report_codes, &controls.stop);
        let from_device = || from_device.lock().unwrap_or_else(PoisonError::into_inner);
        let mut batch_size = 1;
        loop {
            let threshold = controls.threshold.load(Ordering::Relaxed);
            let started = Instant::now();
            let waiting = from_device().try_recv().ok();
            let counted = if let Some(batch) = waiting {
                counter.finish(&batch, threshold)
            } else if self.take_soups
                && let Some(positions) = controls.queue.take(batch_size)
            {
                let counted = counter.run(positions, threshold);
                batch_size = if started.elapsed() < BATCH_TIME { 2 * batch_size } else { batch_size.div_ceil(2) };
                counted
            } else {
                let Ok(batch) = from_device().recv() else { return Ok(()) };
                counter.finish(&batch, threshold)
            };
            match counted {
                Ok(batch) => outbox.send(batch),
                Err(SearchError::Cancelled(_)) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }
}
