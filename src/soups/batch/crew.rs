//! Shares out the jobs of a batch among threads. The calling thread works too, and reports the progress of all.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::BatchError;
use crate::support::threads::Threads;
use crate::world::progress::{Cancelled, Progress, Reporter, Stage, StopSignal};

const REPORT_INTERVAL: Duration = Duration::from_millis(25);

/// How much there is to do.
#[derive(Clone, Copy)]
pub struct Workload {
    pub boards: usize,
    /// The most threads that would have anything to do.
    pub max_threads: usize,
}

struct Shared<Jobs> {
    jobs: Mutex<Jobs>,
    finished_boards: AtomicU64,
    stop: StopSignal,
    first_error: Mutex<Option<BatchError>>,
}

/// One thread's line to the rest of the crew.
pub struct Worker<'a, Jobs> {
    shared: &'a Shared<Jobs>,
    /// Reports the progress if that is due. It does nothing on any thread but the calling one.
    report: &'a mut dyn FnMut(),
}

impl<Jobs: Iterator> Worker<'_, Jobs> {
    pub fn next_job(&mut self) -> Option<Jobs::Item> {
        self.shared.jobs.lock().expect("no worker panics").next()
    }

    pub fn note_finished(&mut self, boards: usize) {
        self.shared.finished_boards.fetch_add(boards as u64, Ordering::Relaxed);
    }

    /// Fails if the batch has been cancelled, or another thread has failed. Call this every few milliseconds.
    pub fn check(&mut self) -> Result<(), Cancelled> {
        (self.report)();
        if self.shared.stop.is_stopped() { Err(Cancelled) } else { Ok(()) }
    }

    /// Returns a reporter for the work on one world, which calls `check`.
    pub fn reporter(&mut self) -> Reporter<'_> {
        Reporter::new(|_| if self.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}

/// Calls `work` on each thread, and returns the first error. Each call takes jobs until none are left.
pub fn share_out<Jobs: Iterator + Send>(
    jobs: Jobs,
    workload: Workload,
    threads: &Threads,
    reporter: &mut Reporter<'_>,
    work: impl Fn(&mut Worker<'_, Jobs>) -> Result<(), BatchError> + Sync,
) -> Result<(), BatchError> {
    let shared = Shared {
        jobs: Mutex::new(jobs),
        finished_boards: AtomicU64::new(0),
        stop: StopSignal::default(),
        first_error: Mutex::new(None),
    };
    let fail = |error: BatchError| {
        shared.first_error.lock().expect("no worker panics").get_or_insert(error);
        shared.stop.stop();
    };
    let work_with = |report: &mut dyn FnMut()| {
        if let Err(error) = work(&mut Worker { shared: &shared, report }) {
            fail(error);
        }
    };

    let mut last_report = Instant::now();
    let mut report = || {
        if last_report.elapsed() < REPORT_INTERVAL {
            return;
        }
        last_report = Instant::now();
        let finished = shared.finished_boards.load(Ordering::Relaxed);
        let done = Some(finished as f64 / workload.boards as f64);
        if let Err(cancelled) = reporter.send(Progress { done, finished, ..reporter.progress(Stage::RunningBoards) }) {
            fail(cancelled.into());
        }
    };
    // Nothing is ever sent on this channel. It closes when the last helper has dropped its end.
    let (at_work, helpers) = channel::<()>();
    let helper_count = workload.max_threads.min(threads.count()).saturating_sub(1);
    let help = |_at_work| work_with(&mut || {});
    threads.run_beside(vec![at_work; helper_count], help, || {
        work_with(&mut report);
        while helpers.recv_timeout(REPORT_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            report();
        }
    });
    match shared.first_error.into_inner().expect("no worker panics") {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
