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

/// The maximum time that a submission is planned to take. Even one that takes twice as long stays well under 100 ms.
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

    fn is_skipping(self) -> bool {
        matches!(self, Self::Skipping(_))
    }
}

/// A pass, and how far it has got.
#[derive(Clone, Copy)]
struct Pass {
    kind: PassKind,
    progress: PassProgress,
}

impl Pass {
    fn start(kind: PassKind) -> Self {
        Self { kind, progress: PassProgress::default() }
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

/// The kernel that runs dense passes, which step every cell.
enum DensePath {
    Fast(DenseKernel),
    General(GeneralKernel),
}

/// Owns everything that stepping needs except the current textures.
pub struct Scheduler {
    queue: CommandQueue,
    pub spare: SlabTextures,
    dense: DensePath,
    /// The kernel for skipping passes. It is compiled only when one is needed, since compiling takes time.
    pub sparse: Option<SparseKernel>,
    /// The pass that the next submission continues, if any.
    in_progress: Option<Pass>,
}

impl Scheduler {
    pub fn new(runner: &BandRunner, textures: &GridTextures) -> Result<Self, GpuError> {
        let spare = SlabTextures::new(&runner.queue.gpu, &textures.layout)?;
        let dense = if textures.grid.needs_general_path() {
            DensePath::General(GeneralKernel::new(runner, textures)?)
        } else {
            DensePath::Fast(DenseKernel::new(runner, textures, &spare)?)
        };
        Ok(Self { queue: runner.queue.clone(), spare, dense, sparse: None, in_progress: None })
    }

    /// Forgets any half-done pass. Call this when the cells that the pass reads have changed.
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
            let Some(pass) = self.next_pass(textures, skip, goal - textures.generation) else { break };
            // Dense and skipping passes never share a submission.
            let holds_skipping_passes = submission.is_some();
            if !self.queue.is_empty() && holds_skipping_passes != pass.kind.is_skipping() {
                break;
            }
            let Some(progress) = self.record(textures, &mut skip.policy, pass, &mut submission, budget)? else {
                break;
            };
            self.in_progress = Some(Pass { progress, ..pass });
            if progress.slab == textures.layout.slabs.len() {
                self.end_pass(textures, &mut skip.policy, pass.kind);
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
    fn next_pass(&mut self, textures: &GridTextures, skip: &mut SkipState, remaining: u64) -> Option<Pass> {
        if let Some(pass) = self.in_progress {
            if u64::from(pass.kind.generations()) <= remaining {
                return Some(pass);
            }
            self.restart();
            skip.policy.wake_all();
        }
        if !skip.wants_to_skip(remaining) {
            let max_generations = match self.dense {
                DensePath::Fast(_) => textures.layout.config.halo,
                DensePath::General(_) => 1,
            };
            let generations = remaining.min(max_generations.into()) as u32;
            return Some(Pass::start(PassKind::Dense { generations }));
        }
        if self.sparse.is_none() || skip.awake_counts.awaits_count() {
            return None;
        }
        let choice = if skip.policy.knows_awake_tiles() { TileChoice::Awake } else { TileChoice::All };
        Some(Pass::start(PassKind::Skipping(choice)))
    }

    /// Records the next part of a pass. Returns how far the pass has then got, or `None` if no more of it fits in the
    /// submission. The first part of a skipping pass in a submission sets `submission`.
    fn record(
        &mut self,
        textures: &GridTextures,
        skip_policy: &mut SkipPolicy,
        Pass { kind, progress }: Pass,
        submission: &mut Option<SparseSubmission>,
        budget: Duration,
    ) -> Result<Option<PassProgress>, GpuError> {
        let dense = match &mut self.dense {
            DensePath::Fast(dense) => dense,
            DensePath::General(general) => {
                let from = &textures.cells;
                let to = &self.spare;
                let generation = textures.generation;
                return general.record(GeneralStep { textures, from, to, generation }, progress, budget);
            }
        };
        if progress.is_start() && kind.generations() > 0 {
            textures.cells.refresh_ghosts(&textures.layout, &self.queue);
        }
        match kind {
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
                Ok(sparse.record(textures, choice, progress, submission, skip_policy.awake_fraction(), budget))
            }
        }
    }

    /// Notes that a pass is completely recorded. Unless it only counted tiles, this advances the generation and swaps
    /// the current and the spare textures.
    fn end_pass(&mut self, textures: &mut GridTextures, skip_policy: &mut SkipPolicy, kind: PassKind) {
        self.in_progress = None;
        match kind {
            PassKind::Skipping(TileChoice::CountOnly) => {
                skip_policy.note_counting();
                return;
            }
            PassKind::Dense { generations } => skip_policy.note_dense(generations.into()),
            PassKind::Skipping(_) => {
                skip_policy.note_skipping_pass();
                if !skip_policy.is_known_to_pay() {
                    self.in_progress = Some(Pass::start(PassKind::Skipping(TileChoice::CountOnly)));
                }
            }
        }
        textures.generation += u64::from(kind.generations());
        std::mem::swap(&mut textures.cells, &mut self.spare);
        if let DensePath::Fast(dense) = &mut self.dense {
            dense.bindings.swap();
        }
        if let Some(sparse) = &mut self.sparse {
            sparse.bindings.swap();
            if kind.is_skipping() {
                sparse.pass_number = sparse.pass_number.wrapping_add(1);
            }
        }
    }
}
