//! Collects how many tiles were awake, and so were stepped, in each submission of skipping passes. A pass is one
//! sweep of the whole grid, and a tile is awake if it may change. The counts are read a submission or two
//! later, so that the GPU never waits for the host.

use std::collections::VecDeque;

use crate::engine::skipping::SkipPolicy;
use crate::gpu::{GpuError, Pacer, Pending, Timing};

/// Which tiles a skipping pass steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileChoice {
    /// Every tile, because it is not known which are awake.
    All,
    /// The tiles that are awake.
    Awake,
    /// No tile. The awake tiles are only counted, to find whether skipping would pay.
    CountOnly,
}

/// The workgroup counts of an indirect dispatch. Mirrors `Dispatch` in shaders/step/gather.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DispatchArgs {
    /// The number of awake tiles.
    pub tiles: u32,
    pub y: u32,
    pub z: u32,
}

/// Consecutive tiles, of which one indirect dispatch steps the awake ones.
pub struct TileRange {
    pub choice: TileChoice,
    pub tiles: u32,
    pub starts_pass: bool,
    pub ends_pass: bool,
}

/// A submission of skipping passes.
pub struct SparseSubmission {
    pub ranges: Vec<TileRange>,
    /// The arguments that the GPU wrote for each of `ranges`.
    pub counts: Pending<Vec<DispatchArgs>>,
    /// The pacer that sizes later submissions from this one's measured speed.
    pub pacer: Pacer,
    pub cell_updates_per_tile: u64,
    /// The number of cells in the whole grid.
    pub cells: u64,
}

impl SparseSubmission {
    /// Returns the number of tiles that the submission steps if all are awake.
    pub fn max_stepped(&self) -> u64 {
        self.ranges
            .iter()
            .filter(|range| range.choice != TileChoice::CountOnly)
            .map(|range| u64::from(range.tiles))
            .sum()
    }
}

struct PendingCounts {
    submission: SparseSubmission,
    timing: Pending<Timing>,
    /// Whether the cells have been edited since the submission was made.
    is_outdated: bool,
}

#[derive(Default)]
pub struct AwakeCounts {
    waiting: VecDeque<PendingCounts>,
    /// The number of awake tiles so far in the pass whose counts are being collected.
    awake: u64,
    /// The number of tiles so far in that pass, awake or not.
    seen: u64,
    is_all_asleep: bool,
}

impl AwakeCounts {
    pub fn push(&mut self, submission: SparseSubmission, timing: Pending<Timing>) {
        self.waiting.push_back(PendingCounts { submission, timing, is_outdated: false });
    }

    /// Whether a pass has found no tile awake. Every later pass then gives the same cells, until an edit.
    pub fn is_all_asleep(&self) -> bool {
        self.is_all_asleep
    }

    pub fn note_edit(&mut self) {
        self.is_all_asleep = false;
        for pending in &mut self.waiting {
            pending.is_outdated = true;
        }
    }

    /// Whether the result of a `TileChoice::CountOnly` pass has yet to be collected.
    pub fn awaits_count(&self) -> bool {
        let mut ranges = self.waiting.iter().flat_map(|pending| &pending.submission.ranges);
        ranges.any(|range| range.choice == TileChoice::CountOnly)
    }

    /// Passes the counts of the finished submissions to `skip_policy`, without waiting for the others.
    pub fn collect_ready(&mut self, skip_policy: &mut SkipPolicy) -> Result<(), GpuError> {
        while let Some(pending) = self.waiting.pop_front_if(|pending| pending.timing.is_ready()) {
            self.collect(pending, skip_policy)?;
        }
        Ok(())
    }

    /// Waits for every submission, and passes its counts to `skip_policy`.
    pub fn collect_all(&mut self, skip_policy: &mut SkipPolicy) -> Result<(), GpuError> {
        for pending in std::mem::take(&mut self.waiting) {
            self.collect(pending, skip_policy)?;
        }
        Ok(())
    }

    fn collect(
        &mut self,
        PendingCounts { submission, timing, is_outdated }: PendingCounts,
        skip_policy: &mut SkipPolicy,
    ) -> Result<(), GpuError> {
        let max_stepped = submission.max_stepped();
        let mut stepped = 0;
        for (range, DispatchArgs { tiles: awake, .. }) in submission.ranges.iter().zip(submission.counts.wait()?) {
            if range.starts_pass {
                self.awake = 0;
                self.seen = 0;
            }
            self.awake += u64::from(awake);
            self.seen += u64::from(range.tiles);
            let awake_fraction = self.awake as f64 / self.seen as f64;
            if range.choice != TileChoice::CountOnly {
                stepped += u64::from(awake);
                if range.ends_pass {
                    skip_policy.note_stepped(awake_fraction, submission.cells);
                }
            }
            if range.ends_pass && range.choice != TileChoice::All && !is_outdated {
                skip_policy.note_awake(awake_fraction);
                self.is_all_asleep = self.awake == 0;
            }
        }
        // With half the tiles awake or fewer, the dispatches take most of the time. Such a timing is marked inexact,
        // so that it cannot lower the pacer's estimate of the speed.
        let timing = timing.wait()?;
        submission.pacer.record(
            stepped * submission.cell_updates_per_tile,
            1.0,
            Timing { is_exact: timing.is_exact && 2 * stepped > max_stepped, ..timing },
        );
        Ok(())
    }
}
