//! Steps every board of a batch, and keeps some of its generations.

use super::crew::{Worker, Workload, share_out};
use super::{BatchError, BatchPlan};
use crate::engine::{BoardGroup, BoardKernel, GroupWidth};
use crate::world::progress::Reporter;

/// The transposing of a wide group pays only if at least this many generations are stepped for each frame.
const MIN_WIDE_GENERATIONS: u64 = 4;

/// A thread looks for a cancellation after about this many updates of a group's cells, which take a few milliseconds.
const CELL_UPDATES_PER_CHECK: u64 = 1 << 20;

/// A job has about this many bytes of boards, if that leaves enough jobs for all threads.
const JOB_BYTES: usize = 128 << 10;

/// Waking another thread pays only for this many cell updates.
const MIN_CELL_UPDATES_PER_THREAD: f64 = 2e6;

/// The generations of each board that are kept.
#[derive(Clone, Copy)]
pub struct Frames {
    /// The generation of the first frame.
    pub first: u64,
    /// The generations from each frame to the next.
    pub every: u64,
    pub count: usize,
}

impl Frames {
    /// Returns the number of generations to step before each frame.
    pub(super) fn steps(self) -> impl Iterator<Item = u64> {
        (0..self.count).map(move |frame| if frame == 0 { self.first } else { self.every })
    }

    fn last(self) -> u64 {
        self.first + self.every * (self.count as u64 - 1)
    }
}

impl BatchPlan {
    /// Writes the frames of the first board to `output`, then those of the second, and so on.
    pub fn step(
        &self,
        boards: &[u8],
        frames: Frames,
        output: &mut [u8],
        reporter: &mut Reporter<'_>,
    ) -> Result<(), BatchError> {
        match &self.kernel {
            Some(kernel) => self.step_groups(kernel, boards, frames, output, reporter),
            None => self.step_worlds(boards, frames, output, reporter),
        }
    }

    fn step_groups(
        &self,
        kernel: &BoardKernel,
        boards: &[u8],
        frames: Frames,
        output: &mut [u8],
        reporter: &mut Reporter<'_>,
    ) -> Result<(), BatchError> {
        let board_bytes = self.board_bytes();
        let count = boards.len() / board_bytes;
        let threads = self.backend.hardware().threads();
        let is_long = frames.last() >= MIN_WIDE_GENERATIONS * frames.count as u64;
        let width = if is_long { self.group_width(kernel, count) } else { GroupWidth::Narrow };
        let group_bytes = kernel.capacity(width) * board_bytes;
        let groups = boards.len().div_ceil(group_bytes);
        let groups_per_job = (JOB_BYTES / group_bytes).min(groups / (8 * threads.count())).max(1);
        let job_bytes = groups_per_job * group_bytes;
        let jobs = boards.chunks(job_bytes).zip(output.chunks_mut(job_bytes.saturating_mul(frames.count)));
        let cell_updates = boards.len() as f64 * (frames.last() as f64 + 1.0);
        let max_threads = groups.min((cell_updates / MIN_CELL_UPDATES_PER_THREAD) as usize);

        share_out(jobs, Workload { boards: count, max_threads }, threads, reporter, |worker| {
            let mut group = kernel.group(width);
            while let Some((boards, output)) = worker.next_job() {
                for (boards, output) in
                    boards.chunks(group_bytes).zip(output.chunks_mut(group_bytes.saturating_mul(frames.count)))
                {
                    group.load(boards)?;
                    self.step_group(&mut group, frames, output, worker)?;
                }
                worker.note_finished(boards.len() / board_bytes);
                worker.check()?;
            }
            Ok(())
        })
    }

    fn step_group(
        &self,
        group: &mut BoardGroup<'_>,
        frames: Frames,
        output: &mut [u8],
        worker: &mut Worker<'_, impl Iterator>,
    ) -> Result<(), BatchError> {
        let board_bytes = self.board_bytes();
        let generations_per_check = (CELL_UPDATES_PER_CHECK / board_bytes as u64).max(1);
        let mut until_check = generations_per_check;
        for (frame, mut remaining) in frames.steps().enumerate() {
            while remaining >= until_check {
                group.step(until_check);
                remaining -= until_check;
                until_check = generations_per_check;
                worker.check()?;
            }
            group.step(remaining);
            until_check -= remaining;
            group.store(&mut output[frame * board_bytes..], frames.count * board_bytes);
        }
        Ok(())
    }
}
