//! Turns generations into submissions of dense or skipping passes.
//!
//! A submission holds many passes over a small grid, or a part of one pass over a large grid. It is
//! queued while the one before it runs, so the scheduler goes by what earlier submissions reported.
//!
//! To find whether skipping pays, one skipping pass steps every tile and the awake ones are counted.
//! Dense passes go on until that count has arrived.

use std::time::Duration;

use super::awake_counts::{AwakeCounts, SparseSubmission, TileChoice};
use super::band_runner::BandRunner;
use super::dense::DenseKernel;
use super::general::{GeneralKernel, GeneralStep};
use super::layout::PassProgress;
use super::sparse::SparseKernel;
use super::storage::{GridTextures, SlabTextures};
use crate::engine::skipping::{SKIP_SPAN, SkipPolicy};
use crate::gpu::{CommandQueue, GpuError};

/// No submission is expected to take longer. Even at twice this, it stays well under 100 ms.
const MAX_BUDGET: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
enum PassKind {
    Dense { generations: u32 },
    Skipping(TileChoice),
}

impl PassKind {
    fn generations(self) -> u32 {
        match self {
            Self::Dense { generations } => generations,
            Self::Skipping(TileChoice::CountOnly) => 0,
            Self::Skipping(_) => SKIP_SPAN,
        }
    }
}

/// The state that decides between dense and skipping passes. It outlives a scheduler when the grid is reshaped.
pub struct SkipState {
    pub policy: SkipPolicy,
    pub awake_counts: AwakeCounts,
    /// Whether the grid suits skipping passes at all.
    pub is_allowed: bool,
}

impl SkipState {
    pub fn wants_to_skip(&self, remaining: u64) -> bool {
        self.is_allowed && self.policy.wants_to_skip(remaining)
    }
}

/// What steps every cell.
enum Path {
    Fast(DenseKernel),
    General(GeneralKernel),
}

/// Owns everything that stepping needs except the current textures.
pub struct Scheduler {
    queue: CommandQueue,
    pub spare: SlabTextures,
    dense: Path,
    /// This is compiled only when a skipping pass is needed, since compiling takes time.
    pub sparse: Option<SparseKernel>,
    in_progress: Option<(PassKind, PassProgress)>,
}

impl Scheduler {
    pub fn new(runner: &BandRunner, textures: &GridTextures) -> Result<Self, GpuError> {
        let spare = SlabTextures::new(&runner.queue.gpu, &textures.layout)?;
        let dense = if textures.grid.needs_general_path() {
            Path::General(GeneralKernel::new(runner, textures)?)
        } else {
            Path::Fast(DenseKernel::new(runner, textures, &spare)?)
        };
        Ok(Self { queue: runner.queue.clone(), spare, dense, sparse: None, in_progress: None })
    }

    /// Forgets a half-done pass, whose source has changed.
    pub fn restart(&mut self) {
        self.in_progress = None;
    }

    /// Queues one submission of about `budget` towards `goal`. All its passes are of one kind.
    pub fn advance(
        &mut self,
        textures: &mut GridTextures,
        skip: &mut SkipState,
        goal: u64,
        budget: Duration,
    ) -> Result<(), GpuError> {
        let budget = budget.min(MAX_BUDGET);
        self.queue.flush()?;
        if skip.awake_counts.awaits_count() && skip.wants_to_skip(goal - textures.generation) {
            skip.awake_counts.collect_all(&mut skip.policy)?;
        }
        if skip.is_allowed && skip.awake_counts.is_all_asleep() {
            // A half-done pass stays valid, since these generations change no cell.
            textures.generation +=
                skip.policy.skip_whole_passes(goal - textures.generation, textures.grid.size.cells());
        }

        let mut submission = None;
        while textures.generation < goal && !self.queue.is_full() {
            let Some((pass, progress)) = self.next_pass(textures, skip, goal - textures.generation) else { break };
            if !self.queue.is_empty() && submission.is_some() != matches!(pass, PassKind::Skipping(_)) {
                break;
            }
            let Some(progress) = self.record(textures, &mut skip.policy, pass, progress, &mut submission, budget)?
            else {
                break;
            };
            self.in_progress = Some((pass, progress));
            if progress.slab == textures.layout.slabs.len() {
                self.end_pass(textures, &mut skip.policy, pass);
            }
        }
        if !self.queue.is_empty() {
            let timing = self.queue.submit_stepping()?;
            if let Some(submission) = submission {
                skip.awake_counts.push(submission, timing);
            }
        }
        self.queue.throttle(budget)?;
        skip.awake_counts.collect_ready(&mut skip.policy)
    }

    /// Returns the half-done pass if it fits in `remaining` generations, or else a new pass. Returns `None`
    /// if a skipping pass is wanted but its kernel or a count of awake tiles is not ready.
    fn next_pass(
        &mut self,
        textures: &GridTextures,
        skip: &mut SkipState,
        remaining: u64,
    ) -> Option<(PassKind, PassProgress)> {
        match self.in_progress {
            Some((pass, _)) if u64::from(pass.generations()) <= remaining => return self.in_progress,
            Some(_) => {
                self.restart();
                skip.policy.wake_all();
            }
            None => {}
        }
        if !skip.wants_to_skip(remaining) {
            let deepest = if let Path::Fast(_) = self.dense { textures.layout.config.halo } else { 1 };
            return Some((
                PassKind::Dense { generations: remaining.min(deepest.into()) as u32 },
                PassProgress::default(),
            ));
        }
        let choice = if skip.policy.knows_awake_tiles() { TileChoice::Awake } else { TileChoice::All };
        (self.sparse.is_some() && !skip.awake_counts.awaits_count())
            .then_some((PassKind::Skipping(choice), PassProgress::default()))
    }

    /// Returns how far the pass has then got, or `None` if the submission has no room.
    fn record(
        &mut self,
        textures: &GridTextures,
        skip_policy: &mut SkipPolicy,
        pass: PassKind,
        progress: PassProgress,
        submission: &mut Option<SparseSubmission>,
        budget: Duration,
    ) -> Result<Option<PassProgress>, GpuError> {
        let dense = match &mut self.dense {
            Path::Fast(dense) => dense,
            Path::General(general) => {
                let from = &textures.cells;
                let to = &self.spare;
                let generation = textures.generation;
                return general.record(GeneralStep { textures, from, to, generation }, progress, budget);
            }
        };
        if progress.is_start() && pass.generations() > 0 {
            textures.cells.refresh_ghosts(&textures.layout, &self.queue);
        }
        match pass {
            PassKind::Dense { generations } => {
                skip_policy.wake_all();
                Ok(dense.record(textures, generations, progress, budget))
            }
            PassKind::Skipping(choice) => {
                let sparse = self.sparse.as_ref().expect("no skipping pass starts without it");
                let submission = match submission {
                    Some(submission) => submission,
                    None => submission.insert(sparse.begin(textures)?),
                };
                Ok(sparse.record(textures, choice, progress, submission, skip_policy.awake_share(), budget))
            }
        }
    }

    fn end_pass(&mut self, textures: &mut GridTextures, skip_policy: &mut SkipPolicy, pass: PassKind) {
        self.in_progress = None;
        match pass {
            PassKind::Skipping(TileChoice::CountOnly) => return skip_policy.note_counting(),
            PassKind::Dense { generations } => skip_policy.note_dense(generations.into()),
            PassKind::Skipping(_) => {
                skip_policy.note_skipping_pass();
                if !skip_policy.is_known_to_pay() {
                    self.in_progress = Some((PassKind::Skipping(TileChoice::CountOnly), PassProgress::default()));
                }
            }
        }
        textures.generation += u64::from(pass.generations());
        std::mem::swap(&mut textures.cells, &mut self.spare);
        if let Path::Fast(dense) = &mut self.dense {
            dense.bindings.swap();
        }
        if let Some(sparse) = &mut self.sparse {
            sparse.bindings.swap();
            sparse.pass_number = sparse.pass_number.wrapping_add(matches!(pass, PassKind::Skipping(_)).into());
        }
    }
}
