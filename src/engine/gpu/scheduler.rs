//! Turns generations into submissions of dense or skipping passes.
//!
//! A submission holds many passes over a small grid, or a part of one pass over a large grid. It is
//! queued while the one before it runs, so the scheduler goes by what earlier submissions reported.
//!
//! To find whether skipping pays, one skipping pass steps every tile and the awake ones are counted.
//! Dense passes go on until that count has arrived.

use std::time::Duration;

use super::bands::Bands;
use super::dense::DenseKernel;
use super::layout::Progress;
use super::reports::{Draft, Reports, TileChoice};
use super::sparse::SparseKernel;
use super::storage::{Board, Textures};
use crate::engine::skipping::{SPAN, Skipper};
use crate::gpu::{CommandQueue, GpuError};

/// No submission is expected to take longer. Even at twice this, it stays well under 100 ms.
const LONGEST_BUDGET: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
enum Pass {
    Dense { generations: u32 },
    Skipping(TileChoice),
}

impl Pass {
    fn generations(self) -> u32 {
        match self {
            Self::Dense { generations } => generations,
            Self::Skipping(TileChoice::CountOnly) => 0,
            Self::Skipping(_) => SPAN,
        }
    }
}

/// What decides between dense and skipping passes. It outlives a scheduler when the grid is reshaped.
pub struct SkipState {
    pub skipper: Skipper,
    pub reports: Reports,
    /// Whether the grid suits skipping passes at all.
    pub is_allowed: bool,
}

impl SkipState {
    pub fn wants_to_skip(&self, remaining: u64) -> bool {
        self.is_allowed && self.skipper.wants_to_skip(remaining)
    }
}

/// All that stepping needs beside the cells themselves.
pub struct Scheduler {
    queue: CommandQueue,
    pub spare: Textures,
    dense: DenseKernel,
    /// It is added before the first skipping pass, since compiling it takes time.
    pub sparse: Option<SparseKernel>,
    under_way: Option<(Pass, Progress)>,
}

impl Scheduler {
    pub fn new(bands: &Bands, board: &Board) -> Result<Self, GpuError> {
        let spare = Textures::new(&bands.queue.gpu, &board.layout)?;
        let dense = DenseKernel::new(bands, board, &spare)?;
        Ok(Self { queue: bands.queue.clone(), spare, dense, sparse: None, under_way: None })
    }

    /// Forgets a half-done pass, whose source has changed.
    pub fn restart(&mut self) {
        self.under_way = None;
    }

    /// Queues one submission of about `budget` towards `goal`. All its passes are of one kind.
    pub fn advance(
        &mut self,
        board: &mut Board,
        skip: &mut SkipState,
        goal: u64,
        budget: Duration,
    ) -> Result<(), GpuError> {
        let budget = budget.min(LONGEST_BUDGET);
        self.queue.flush()?;
        if skip.reports.awaits_count() && skip.wants_to_skip(goal - board.generation) {
            skip.reports.collect_all(&mut skip.skipper)?;
        }
        if skip.is_allowed && skip.reports.is_all_asleep() {
            // A half-done pass stays valid, since these generations change no cell.
            board.generation += skip.skipper.sleep_through(goal - board.generation, board.grid.size.cells());
        }

        let mut draft = None;
        while board.generation < goal && !self.queue.is_full() {
            let Some((pass, progress)) = self.next_pass(board, skip, goal - board.generation) else { break };
            if !self.queue.is_empty() && draft.is_some() != matches!(pass, Pass::Skipping(_)) {
                break;
            }
            let Some(progress) = self.record(board, &mut skip.skipper, (pass, progress), &mut draft, budget)? else {
                break;
            };
            self.under_way = Some((pass, progress));
            if progress.slab == board.layout.slabs.len() {
                self.end_pass(board, &mut skip.skipper, pass);
            }
        }
        if !self.queue.is_empty() {
            let timing = self.queue.submit_main_work()?;
            if let Some(draft) = draft {
                skip.reports.push(draft, timing);
            }
        }
        self.queue.throttle(budget)?;
        skip.reports.collect_ready(&mut skip.skipper)
    }

    /// The pass that is under way, if it ends in time, or else a new one. There is none if that must wait.
    fn next_pass(&mut self, board: &Board, skip: &mut SkipState, remaining: u64) -> Option<(Pass, Progress)> {
        match self.under_way {
            Some((pass, _)) if u64::from(pass.generations()) <= remaining => return self.under_way,
            Some(_) => {
                self.restart();
                skip.skipper.wake_all();
            }
            None => {}
        }
        if !skip.wants_to_skip(remaining) {
            return Some((
                Pass::Dense { generations: remaining.min(board.layout.shape.halo.into()) as u32 },
                Progress::default(),
            ));
        }
        let choice = if skip.skipper.knows_sleepers() { TileChoice::Awake } else { TileChoice::All };
        (self.sparse.is_some() && !skip.reports.awaits_count()).then_some((Pass::Skipping(choice), Progress::default()))
    }

    /// Returns how far the pass has then got, or `None` if the submission has no room.
    fn record(
        &self,
        board: &Board,
        skipper: &mut Skipper,
        (pass, progress): (Pass, Progress),
        draft: &mut Option<Draft>,
        budget: Duration,
    ) -> Result<Option<Progress>, GpuError> {
        if progress.is_start() && pass.generations() > 0 {
            board.cells.refresh_ghosts(&board.layout, &self.queue);
        }
        match pass {
            Pass::Dense { generations } => {
                skipper.wake_all();
                Ok(self.dense.record(board, generations, progress, budget))
            }
            Pass::Skipping(choice) => {
                let sparse = self.sparse.as_ref().expect("no skipping pass starts without it");
                let draft = match draft {
                    Some(draft) => draft,
                    None => draft.insert(sparse.begin(board)?),
                };
                Ok(sparse.record(board, (choice, progress), draft, skipper.awake_share(), budget))
            }
        }
    }

    fn end_pass(&mut self, board: &mut Board, skipper: &mut Skipper, pass: Pass) {
        self.under_way = None;
        match pass {
            Pass::Skipping(TileChoice::CountOnly) => return skipper.note_counting(),
            Pass::Dense { generations } => skipper.note_dense(generations.into()),
            Pass::Skipping(_) => {
                skipper.note_pass();
                if !skipper.is_known_to_pay() {
                    self.under_way = Some((Pass::Skipping(TileChoice::CountOnly), Progress::default()));
                }
            }
        }
        board.generation += u64::from(pass.generations());
        std::mem::swap(&mut board.cells, &mut self.spare);
        self.dense.bindings.swap();
        if let Some(sparse) = &mut self.sparse {
            sparse.bindings.swap();
            sparse.pass_number = sparse.pass_number.wrapping_add(matches!(pass, Pass::Skipping(_)).into());
        }
    }
}
