//! How many tiles each skipping submission found awake. That is learnt a submission or two later, so
//! that the GPU never waits for the host to hear it.

use std::collections::VecDeque;

use crate::engine::skipping::Skipper;
use crate::gpu::{GpuError, Pacer, Pending, Timing};

/// Which tiles a skipping pass steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileChoice {
    /// Every one, because it is not known which may sleep.
    All,
    Awake,
    /// None. The awake ones are only counted, to find whether skipping would pay.
    CountOnly,
}

/// The tiles of one indirect dispatch.
pub struct Chunk {
    pub choice: TileChoice,
    pub tiles: u32,
    pub starts_pass: bool,
    pub ends_pass: bool,
}

/// A submission of skipping passes.
pub struct Draft {
    pub chunks: Vec<Chunk>,
    /// For each chunk, the arguments of its dispatch. The first is the number of awake tiles.
    pub counts: Pending<Vec<[u32; 3]>>,
    pub pacer: Pacer,
    pub tile_work: u64,
    /// Those of the whole grid.
    pub cells: u64,
}

impl Draft {
    /// The tiles that it steps if all are awake.
    pub fn most_stepped(&self) -> u64 {
        self.chunks
            .iter()
            .filter(|chunk| chunk.choice != TileChoice::CountOnly)
            .map(|chunk| u64::from(chunk.tiles))
            .sum()
    }
}

struct Report {
    draft: Draft,
    timing: Pending<Timing>,
    /// Whether the cells have been edited since.
    is_outdated: bool,
}

#[derive(Default)]
pub struct Reports {
    waiting: VecDeque<Report>,
    /// The tiles of the pass being reported that were awake, and all its tiles so far.
    awake: u64,
    seen: u64,
    is_all_asleep: bool,
}

impl Reports {
    pub fn push(&mut self, draft: Draft, timing: Pending<Timing>) {
        self.waiting.push_back(Report { draft, timing, is_outdated: false });
    }

    /// Whether a pass has found no tile awake. The world then repeats until it is edited.
    pub fn is_all_asleep(&self) -> bool {
        self.is_all_asleep
    }

    pub fn note_edit(&mut self) {
        self.is_all_asleep = false;
        self.waiting.iter_mut().for_each(|report| report.is_outdated = true);
    }

    /// Whether a count that is to decide on skipping has yet to be collected.
    pub fn awaits_count(&self) -> bool {
        let mut chunks = self.waiting.iter().flat_map(|report| &report.draft.chunks);
        chunks.any(|chunk| chunk.choice == TileChoice::CountOnly)
    }

    pub fn collect_ready(&mut self, skipper: &mut Skipper) -> Result<(), GpuError> {
        while let Some(report) = self.waiting.pop_front_if(|report| report.timing.is_ready()) {
            self.collect(report, skipper)?;
        }
        Ok(())
    }

    pub fn collect_all(&mut self, skipper: &mut Skipper) -> Result<(), GpuError> {
        std::mem::take(&mut self.waiting).into_iter().try_for_each(|report| self.collect(report, skipper))
    }

    fn collect(
        &mut self,
        Report { draft, timing, is_outdated }: Report,
        skipper: &mut Skipper,
    ) -> Result<(), GpuError> {
        let (most_stepped, mut stepped) = (draft.most_stepped(), 0);
        for (chunk, [awake, ..]) in draft.chunks.iter().zip(draft.counts.wait()?) {
            if chunk.starts_pass {
                (self.awake, self.seen) = (0, 0);
            }
            (self.awake, self.seen) = (self.awake + u64::from(awake), self.seen + u64::from(chunk.tiles));
            let share = self.awake as f64 / self.seen as f64;
            if chunk.choice != TileChoice::CountOnly {
                stepped += u64::from(awake);
                if chunk.ends_pass {
                    skipper.note_stepped(share, draft.cells);
                }
            }
            if chunk.ends_pass && chunk.choice != TileChoice::All && !is_outdated {
                skipper.note_awake(share);
                self.is_all_asleep = self.awake == 0;
            }
        }
        // With few tiles awake, the time is mostly that of the dispatches, and must not lower the rate.
        let timing = timing.wait()?;
        draft.pacer.record(
            stepped * draft.tile_work,
            1.0,
            Timing { is_exact: timing.is_exact && 2 * stepped > most_stepped, ..timing },
        );
        Ok(())
    }
}
