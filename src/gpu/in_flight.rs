//! Tracks the submissions that have not been seen to finish, and times each one as it does.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::device::Submitted;
use super::pacer::Timing;
use super::recording::{PASS_COUNT_PLACE, PacedWork, TIMESTAMPS_PLACE};
use super::staging::Staging;
use super::{Gpu, GpuError};

/// The maximum number of submissions that throttling leaves in the queue. Short submissions queue up to this depth, so
/// that the host's pauses do not empty the queue.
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
    /// Returns the fraction of `elapsed` for which the GPU has been busy since `earlier`, or `None` if it has no
    /// timestamps.
    #[cfg(feature = "app")]
    pub fn busy_fraction_since(self, earlier: Self, elapsed: Duration) -> Option<f64> {
        let busy = self.busy?.saturating_sub(earlier.busy.unwrap_or_default());
        Some(busy.div_duration_f64(elapsed).min(1.0))
    }
}

/// Which field of `QueueTime` a submission's time is added to.
#[derive(Clone, Copy)]
pub(super) enum WorkKind {
    Stepping,
    Other,
}

/// A submission that has not been seen to finish.
pub(super) struct Submission {
    pub(super) submitted: Submitted,
    pub(super) submitted_at: Instant,
    pub(super) kind: WorkKind,
    pub(super) work: Vec<PacedWork>,
    /// How long the submission is expected to take.
    pub(super) expected: Duration,
    /// How long the submission took. This is set when it has finished.
    pub(super) timing: Arc<OnceLock<Timing>>,
    /// The number of compute passes in the submission.
    pub(super) passes: u32,
    /// The `PassCounter`'s value at `PASS_COUNT_PLACE`, and any timestamps at `TIMESTAMPS_PLACE`. It is `None` if the
    /// submission has no compute passes.
    pub(super) pass_stats: Option<Arc<Staging>>,
}

/// Bounds on a moment that the host may not have seen happen.
#[derive(Clone, Copy)]
struct TimeBounds {
    earliest: Instant,
    latest: Instant,
}

pub(super) struct InFlight {
    submissions: VecDeque<Submission>,
    /// How many submissions have been seen to finish and removed. Submissions are numbered from 0.
    retired: u64,
    /// When the last retired submission ended.
    last_end: TimeBounds,
    /// The GPU's clock at the end of the last retired compute pass.
    last_timestamp: u64,
    /// The number of compute passes in all retired submissions.
    passes: u32,
    pub(super) time: QueueTime,
}

impl InFlight {
    pub(super) fn new() -> Self {
        let submissions = VecDeque::new();
        let now = Instant::now();
        let last_end = TimeBounds { earliest: now, latest: now };
        Self { submissions, retired: 0, last_end, last_timestamp: 0, passes: 0, time: QueueTime::default() }
    }

    /// Returns the number that the next submission will have.
    pub(super) fn next_number(&self) -> u64 {
        self.retired + self.submissions.len() as u64
    }

    pub(super) fn push(&mut self, submission: Submission) {
        self.submissions.push_back(submission);
    }

    /// Returns whether the last submit or wait found the submission of this number finished. This does not ask the GPU.
    pub(super) fn has_finished(&self, number: u64) -> bool {
        let Some(index) = number.checked_sub(self.retired) else { return true };
        self.submissions.get(index as usize).is_some_and(|submission| submission.submitted.has_finished())
    }

    /// Waits for every submission below this number.
    pub(super) fn wait_for_all_before(&mut self, gpu: &Gpu, number: u64) -> Result<(), GpuError> {
        for _ in self.retired..number {
            self.retire_oldest(gpu)?;
        }
        Ok(())
    }

    /// Retires the oldest submission for as long as it has already finished, at least `reserve` of work is queued
    /// behind it, or more than `MAX_IN_FLIGHT` are queued. The latest submission is never waited for.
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

    /// Waits for the oldest submission, removes it, and records how long it took.
    fn retire_oldest(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        // The list is empty here only after a failed submit, which has set the fatal error.
        let Some(submission) = self.submissions.pop_front() else { return gpu.check() };
        self.retired += 1;
        let asked_at = Instant::now();
        let was_running = !gpu.poll(&submission.submitted)?;
        gpu.wait(&submission.submitted)?;
        let now = Instant::now();

        // A submission starts once it has been submitted and the one before it has ended.
        let earliest_start = self.last_end.earliest.max(submission.submitted_at);
        let latest_start = self.last_end.latest.max(submission.submitted_at);
        self.last_end = TimeBounds { earliest: if was_running { now } else { earliest_start }, latest: now };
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
        let since_start = now - latest_start;
        let spent = if was_running { since_start } else { since_start.min(submission.expected) };
        match submission.kind {
            WorkKind::Stepping => self.time.stepping += spent,
            WorkKind::Other => self.time.other_work += spent,
        }
        self.time.waiting += now - asked_at;
        if let Some(pass_stats) = &submission.pass_stats {
            self.check_pass_stats(gpu, pass_stats, submission.passes)?;
        }
        Ok(())
    }

    /// Fails if the GPU did not finish all `passes` of a submission. Also adds up their time, if there are timestamps.
    fn check_pass_stats(&mut self, gpu: &Gpu, pass_stats: &Staging, passes: u32) -> Result<(), GpuError> {
        self.passes = self.passes.wrapping_add(passes);
        if gpu.read_staging::<u32>(pass_stats, PASS_COUNT_PLACE)?[0] != self.passes {
            gpu.set_fatal_error(GpuError::Lost("the system aborted some of its work".into()));
        }
        if gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let timestamps = gpu.read_staging::<u64>(pass_stats, TIMESTAMPS_PLACE)?;
            self.add_busy_time(gpu, timestamps[0]..timestamps[1]);
        }
        gpu.check()
    }

    /// Adds the time between two timestamps to `QueueTime::busy`. Submissions may overlap on the GPU, and the overlap
    /// is counted once.
    fn add_busy_time(&mut self, gpu: &Gpu, timestamps: Range<u64>) {
        let ticks = timestamps.end.saturating_sub(timestamps.start.max(self.last_timestamp));
        self.last_timestamp = timestamps.end;
        let nanoseconds = ticks as f64 * f64::from(gpu.queue.get_timestamp_period());
        *self.time.busy.get_or_insert_default() += Duration::from_nanos(nanoseconds as u64);
    }
}
