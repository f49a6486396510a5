//! `SearchPool`: the threads and the GPU of a search, which count batches from one queue.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::SearchError;
use super::exact::ExactPath;
use super::gpu::{self, DeviceBatch, ReportCodes, SearchDevice};
use super::limits::MAX_SHARDS;
use super::plan::SoupSeries;
use super::queue::SoupQueue;
use super::worker::{Batch, Worker};
use crate::engine::BackendOptions;
use crate::engine::{Backend, Engine};
use crate::support::shard::Shard;

/// A thread's batches grow until each takes about this long.
const BATCH_TIME: Duration = Duration::from_millis(40);

/// The longest wait between calls of `on_batch`.
const TICK: Duration = Duration::from_millis(100);

/// What the threads share with whoever runs them.
pub struct Controls {
    pub queue: SoupQueue,
    /// Drops the batches that are under way.
    pub is_stopped: AtomicBool,
    /// Soups that settle before this generation are not candidates for the longest-lived.
    pub threshold: AtomicU64,
}

pub struct SearchPool {
    threads: Threads,
    device: Option<SearchDevice>,
}

struct Threads {
    series: SoupSeries,
    shard: Shard,
    /// One for each thread.
    exact_paths: Vec<ExactPath>,
    uses_fast_path: bool,
    /// If not, they only finish the GPU's batches.
    take_soups: bool,
}

impl SearchPool {
    /// On the CPU alone. Under the reference engine and HashLife, every soup takes the exact path.
    pub fn new(series: &SoupSeries, shard: Shard, options: &BackendOptions) -> Result<Self, SearchError> {
        if shard.count() > MAX_SHARDS {
            return Err(SearchError::TooManyShards);
        }
        let backends = options.one_per_thread();
        let threads = Threads {
            series: series.clone(),
            shard,
            exact_paths: backends.into_iter().map(ExactPath::new).collect(),
            uses_fast_path: !matches!(options.engine, Engine::Reference | Engine::HashLife),
            take_soups: true,
        };
        Ok(Self { threads, device: None })
    }

    /// Adds the GPU of `backend`, if it has one, and that passes its test. With `is_alone`, it takes all the soups.
    pub fn add_gpu(&mut self, backend: &Backend, is_alone: bool) -> Result<(), SearchError> {
        let Some(gpu) = backend.hardware().gpu() else { return Ok(()) };
        let Threads { series, shard, .. } = &self.threads;
        let mut device = SearchDevice::new(gpu, series, *shard, backend.memory().grid_bytes)?;
        gpu::self_test(&mut device, series, *shard)?;
        self.device = Some(device);
        self.threads.take_soups = !is_alone;
        Ok(())
    }

    pub fn shard(&self) -> Shard {
        self.threads.shard
    }

    pub fn threads(&self) -> usize {
        self.threads.exact_paths.len()
    }

    /// The name of its GPU.
    pub fn adapter(&self) -> Option<String> {
        self.device.as_ref().map(|device| device.queue.gpu.adapter.label())
    }

    /// Runs until the queue is empty, it is stopped, or something fails. `on_batch` is called on this thread with each
    /// batch, in any order, and with `None` whenever there has been none for a while.
    pub fn run<E: From<SearchError>>(
        self,
        controls: &Controls,
        mut on_batch: impl FnMut(Option<Batch>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { threads, device } = self;
        let report_codes = device.as_ref().map(|device| device.codes.clone()).unwrap_or_default();
        // The GPU waits if the threads fall this far behind it.
        let (to_threads, from_device) = mpsc::sync_channel(64 + 4 * threads.exact_paths.len());
        let (done, results) = mpsc::channel();
        let from_device = Arc::new(Mutex::new(from_device));
        let threads = &threads;
        let report_codes = &report_codes;
        std::thread::scope(|scope| {
            for exact in &threads.exact_paths {
                let done = done.clone();
                let from_device = from_device.clone();
                scope.spawn(move || {
                    if let Err(error) = threads.work(exact, report_codes, controls, &from_device, &done) {
                        done.send(Err(error)).ok();
                    }
                });
            }
            drop(from_device);
            scope.spawn(move || {
                let Some(mut device) = device else { return };
                let take = |count| controls.queue.take(count);
                let go_on = || !controls.is_stopped.load(Ordering::Relaxed);
                if let Err(error) =
                    gpu::feed(&mut device, threads.shard, take, |batch| drop(to_threads.send(batch)), go_on)
                {
                    done.send(Err(error.into())).ok();
                }
            });
            let mut follow = || loop {
                match results.recv_timeout(TICK) {
                    Ok(batch) => on_batch(Some(batch?))?,
                    Err(RecvTimeoutError::Timeout) => on_batch(None)?,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            };
            follow().inspect_err(|_| controls.is_stopped.store(true, Ordering::Relaxed))
        })
    }
}

impl Threads {
    fn work(
        &self,
        exact: &ExactPath,
        report_codes: &ReportCodes,
        controls: &Controls,
        from_device: &Mutex<Receiver<DeviceBatch>>,
        done: &Sender<Result<Batch, SearchError>>,
    ) -> Result<(), SearchError> {
        let go_on = || !controls.is_stopped.load(Ordering::Relaxed);
        let mut worker = Worker::new(&self.series, self.shard, exact, self.uses_fast_path, report_codes, &go_on);
        let from_device = || from_device.lock().unwrap_or_else(PoisonError::into_inner);
        let mut batch_size = 1;
        loop {
            let threshold = controls.threshold.load(Ordering::Relaxed);
            let started = Instant::now();
            let waiting = from_device().try_recv().ok();
            let batch = if let Some(batch) = waiting {
                worker.finish(&batch, threshold)?
            } else if let Some(positions) = self.take_soups.then(|| controls.queue.take(batch_size)).flatten() {
                let batch = worker.run(positions, threshold)?;
                batch_size = if started.elapsed() < BATCH_TIME { 2 * batch_size } else { batch_size.div_ceil(2) };
                batch
            } else {
                let Ok(batch) = from_device().recv() else { return Ok(()) };
                worker.finish(&batch, threshold)?
            };
            let Some(batch) = batch else { return Ok(()) };
            done.send(Ok(batch)).ok();
        }
    }
}
