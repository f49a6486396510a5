//! Tracks the submissions that have not been seen to finish, and times each one as it does.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::device::Submitted;
use super::pacer::Timing;
use super::recording::PacedWork;
use super::staging::Staging;
use super::{Gpu, GpuError};

/// Short submissions queue up to this depth, so that the host's pauses do not empty the queue.
const MAX_IN_FLIGHT: usize = 4;

/// Where a queue's time has gone since it was made.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueTime {
    /// The GPU's time, as the host saw it, on the submissions of `CommandQueue::submit_stepping`.
    pub stepping: Duration,
    /// The GPU's time on all other submissions.
    pub other_work: Duration,
    /// The time that the host spent waiting for submissions of either kind.
    pub waiting: Duration,
    /// The time in compute passes by the GPU's own clock, if the device has timestamps.
    pub busy: Option<Duration>,
}

impl QueueTime {
    /// The share of `elapsed` that the GPU has been busy since `earlier`.
    pub fn busy_share_since(self, earlier: Self, elapsed: Duration) -> Option<f64> {
        Some(self.busy?.saturating_sub(earlier.busy.unwrap_or_default()).div_duration_f64(elapsed).min(1.0))
    }
}

pub(super) struct Submission {
    pub(super) submitted: Submitted,
    pub(super) submitted_at: Instant,
    pub(super) is_stepping: bool,
    pub(super) work: Vec<PacedWork>,
    pub(super) expected: Duration,
    /// Set when it has finished.
    pub(super) timing: Arc<OnceLock<Timing>>,
    pub(super) passes: u32,
    /// Present if it has compute passes. Bytes 0..4 are the `PassCounter`'s value, and 8..24 any timestamps.
    pub(super) pass_stats: Option<Arc<Staging>>,
}

pub(super) struct InFlight {
    submissions: VecDeque<Submission>,
    /// How many submissions have been seen to finish and removed. Submissions are numbered from 0.
    retired: u64,
    /// The last retired submission ended between these two times.
    last_end: [Instant; 2],
    last_timestamp: u64,
    /// The number of compute passes in all retired submissions.
    passes: u32,
    pub(super) time: QueueTime,
}

impl InFlight {
    pub(super) fn new() -> Self {
        let submissions = VecDeque::new();
        let last_end = [Instant::now(); 2];
        Self { submissions, retired: 0, last_end, last_timestamp: 0, passes: 0, time: QueueTime::default() }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.retired + self.submissions.len() as u64
    }

    pub(super) fn push(&mut self, submission: Submission) {
        self.submissions.push_back(submission);
    }

    /// This does not ask the GPU, and so knows only what the last submit or wait found.
    pub(super) fn has_finished(&self, number: u64) -> bool {
        let Some(index) = number.checked_sub(self.retired) else { return true };
        self.submissions.get(index as usize).is_some_and(|submission| submission.submitted.has_finished())
    }

    /// Waits for every submission below this number.
    pub(super) fn wait_for_all_before(&mut self, gpu: &Gpu, number: u64) -> Result<(), GpuError> {
        (self.retired..number).try_for_each(|_| self.retire_oldest(gpu))
    }

    /// Waits for the oldest submissions, but only while about `reserve` of work is queued behind them.
    pub(super) fn throttle(&mut self, gpu: &Gpu, reserve: Duration) -> Result<(), GpuError> {
        while self.submissions.len() > 1 {
            let behind: Duration = self.submissions.iter().skip(1).map(|submission| submission.expected).sum();
            if behind < reserve && self.submissions.len() <= MAX_IN_FLIGHT && !self.has_finished(self.retired) {
                break;
            }
            self.retire_oldest(gpu)?;
        }
        Ok(())
    }

    fn retire_oldest(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        // The list is empty here only after a failed submit, which has set the fatal error.
        let Some(submission) = self.submissions.pop_front() else { return gpu.check() };
        self.retired += 1;
        let asked_at = Instant::now();
        let was_running = !gpu.poll(&submission.submitted)?;
        gpu.wait(&submission.submitted)?;
        let now = Instant::now();

        let [earliest_start, latest_start] = self.last_end.map(|end| end.max(submission.submitted_at));
        self.last_end = [if was_running { now } else { earliest_start }, now];
        let timing = Timing {
            since_submission: now - submission.submitted_at,
            running: now - earliest_start,
            is_exact: was_running && earliest_start == latest_start,
        };
        for PacedWork { pacer, amount, expected } in &submission.work {
            pacer.record(*amount, expected.div_duration_f64(submission.expected), timing);
        }
        submission.timing.get_or_init(|| timing);

        // A submission that had already finished may have ended long ago, so its expected time is the limit.
        let spent = (now - latest_start).min(if was_running { Duration::MAX } else { submission.expected });
        *if submission.is_stepping { &mut self.time.stepping } else { &mut self.time.other_work } += spent;
        self.time.waiting += now - asked_at;
        submission.pass_stats.map_or(Ok(()), |pass_stats| self.check_pass_stats(gpu, &pass_stats, submission.passes))
    }

    fn check_pass_stats(&mut self, gpu: &Gpu, pass_stats: &Staging, passes: u32) -> Result<(), GpuError> {
        self.passes = self.passes.wrapping_add(passes);
        if gpu.read_staging::<u32>(pass_stats, 0..4)?[0] != self.passes {
            gpu.set_fatal_error(GpuError::Lost("the system aborted some of its work".into()));
        }
        if gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.add_busy_time(gpu, &gpu.read_staging(pass_stats, 8..24)?);
        }
        gpu.check()
    }

    /// Submissions may overlap on the GPU, and that time counts once.
    fn add_busy_time(&mut self, gpu: &Gpu, timestamps: &[u64]) {
        let ticks = timestamps[1].saturating_sub(timestamps[0].max(self.last_timestamp));
        self.last_timestamp = timestamps[1];
        let nanoseconds = ticks as f64 * f64::from(gpu.queue.get_timestamp_period());
        *self.time.busy.get_or_insert_default() += Duration::from_nanos(nanoseconds as u64);
    }
}
