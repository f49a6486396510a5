//! When checkpoints are taken, and what is dropped to stay within the budget.

use std::time::{Duration, Instant};

use super::era::{Checkpoint, Era};
use super::{Change, History};
use crate::engine::Grid;
use crate::gpu::{Pending, memory};
use crate::life::{BitGrid, Edges, Rect};
use crate::universe::capture::CaptureRequest;
use crate::universe::{Population, Universe, UniverseError};

/// Stepping gets this many times as long as checkpoints take, so they cost about a fiftieth.
const WORK_PER_CHECKPOINT: u32 = 50;

/// A replay this short is not noticed.
const LEAST_WORK: Duration = Duration::from_millis(50);

const MOST_CHECKPOINTS: usize = 48;

/// Each may keep a file open.
const MOST_ERAS: usize = 64;

/// A checkpoint that is taken while a GPU steps on. The cells' box is asked for first, and then the cells.
pub(super) struct NextCheckpoint {
    stage: Stage,
    /// The edits that its cells have had.
    steps: usize,
    /// The host's time on it so far.
    spent: Duration,
}

enum Stage {
    /// With the generation that is measured.
    Measuring(u64, Pending<Population>),
    Reading(Box<CaptureRequest>),
}

/// The memory that history may use, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub budget: u64,
    /// What it and a grid in host memory may take together. The grid comes first.
    pub with_grid: u64,
}

impl Allowance {
    pub const NONE: Self = Self { budget: 0, with_grid: 0 };

    /// The default is a quarter of the free memory, up to 2 GiB.
    pub fn of_host(budget: Option<u64>) -> Self {
        let free = memory::budget(None);
        Self { budget: budget.unwrap_or((free / 4).min(2 << 30)), with_grid: free }
    }

    fn beside(self, grid_bytes: u64) -> u64 {
        /// A part of what every memory budget leaves to the program itself. It holds many edits.
        const ALWAYS: u64 = 16 << 20;
        self.budget.min(self.with_grid.saturating_sub(grid_bytes).max(ALWAYS))
    }
}

impl History {
    pub fn budget(&self) -> u64 {
        self.allowance.budget
    }

    /// The present world's own pattern is left out, since it is held with or without history.
    pub fn bytes(&self) -> u64 {
        let of_era = |era: &Era| {
            era.world_bytes()
                + era.record_bytes()
                + era.checkpoints.iter().map(|kept| kept.capture.bytes()).sum::<u64>()
        };
        self.eras.iter().map(of_era).sum::<u64>() - self.era().world_bytes()
    }

    /// Whether making this change would end what can be undone, so that the user should be asked first.
    pub fn is_too_large(&self, change: &Change, universe: &Universe) -> bool {
        let more = match change {
            Change::Start(_) => self.era().world_bytes(),
            Change::Edit(edit) => edit.bytes(),
            Change::Continue(_) => return false,
        };
        self.first_generation().is_some() && self.era().record_bytes() + more > self.room(universe)
    }

    pub(super) fn room(&self, universe: &Universe) -> u64 {
        // The open plane may be about to grow.
        let copies = if universe.edges() == Edges::Open { 2 } else { 1 };
        self.allowance.beside(universe.backend().host_bytes(universe.grid()).saturating_mul(copies))
    }

    /// Gives up what a new grid will need, unless it is going to be refused.
    pub(super) fn make_room_for(&mut self, grid: &Grid, universe: &Universe) {
        let backend = universe.backend();
        if backend.fits(grid) {
            let both = backend.host_bytes(grid) + backend.host_bytes(universe.grid());
            self.trim(universe, self.allowance.beside(both));
        }
    }

    /// Until one has been timed, a nanosecond a byte is assumed.
    fn checkpoint_time(&self, universe: &Universe) -> Duration {
        let bytes = || BitGrid::bytes_needed(universe.size(), universe.rule().planes());
        self.checkpoint_time.unwrap_or_else(|| Duration::from_nanos(bytes()))
    }

    pub(super) fn checkpoint_if_due(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        let is_due = self.work >= LEAST_WORK.max(self.checkpoint_time(universe) * WORK_PER_CHECKPOINT);
        if is_due && self.next_checkpoint.is_none() {
            self.start_checkpoint(universe)?;
        }
        self.continue_checkpoint(universe, false)
    }

    /// For a state that is likely to be wanted again: it is kept if that is quicker than reaching it.
    pub(super) fn checkpoint_if_dear(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        let is_dear = self.work >= (LEAST_WORK / 10).max(self.checkpoint_time(universe) * 2);
        if is_dear { self.checkpoint(universe) } else { Ok(()) }
    }

    /// Takes one of the present generation, and waits for it.
    pub(super) fn checkpoint(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        self.continue_checkpoint(universe, true)?;
        universe.wait_idle()?;
        self.start_checkpoint(universe)?;
        self.continue_checkpoint(universe, true)
    }

    fn spare_bytes(&self, universe: &Universe) -> u64 {
        self.room(universe).saturating_sub(self.era().record_bytes())
    }

    fn start_checkpoint(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        self.work = Duration::ZERO;
        let known =
            |kept: &Checkpoint| (kept.steps, kept.capture.generation()) == (self.applied, universe.generation());
        if self.spare_bytes(universe) == 0
            || self.first_generation().is_none()
            || self.era().checkpoints.iter().any(known)
        {
            return Ok(());
        }
        let started = Instant::now();
        let stage = Stage::Measuring(universe.generation(), universe.request_population()?);
        self.next_checkpoint = Some(NextCheckpoint { stage, steps: self.applied, spent: started.elapsed() });
        Ok(())
    }

    /// Takes the checkpoint that is under way as far as it can go without waiting, or to its end.
    pub(super) fn continue_checkpoint(&mut self, universe: &mut Universe, waits: bool) -> Result<(), UniverseError> {
        let can_go_on = |next: &mut NextCheckpoint| match &next.stage {
            Stage::Measuring(_, population) => waits || population.is_ready(),
            Stage::Reading(request) => waits || request.is_ready(),
        };
        while let Some(NextCheckpoint { stage, steps, spent }) = self.next_checkpoint.take_if(can_go_on) {
            let started = Instant::now();
            match stage {
                // An edit has made the box useless.
                Stage::Measuring(..) if steps != self.applied => {}
                Stage::Measuring(generation, population) => {
                    let age = universe.generation() - generation;
                    let bounds = population.wait()?.bounds.map(|bounds| universe.light_cone(bounds, age));
                    let stage = self.request_cells(universe, bounds)?.map(|request| Stage::Reading(Box::new(request)));
                    self.next_checkpoint =
                        stage.map(|stage| NextCheckpoint { stage, steps, spent: spent + started.elapsed() });
                }
                Stage::Reading(request) => {
                    self.eras[self.present].checkpoints.push(Checkpoint { steps, capture: request.wait()? });
                    self.checkpoint_time = Some(spent + started.elapsed());
                }
            }
        }
        Ok(())
    }

    /// Makes room for the cells and asks for them, unless they are too many to keep.
    fn request_cells(
        &mut self,
        universe: &mut Universe,
        bounds: Option<Rect>,
    ) -> Result<Option<CaptureRequest>, UniverseError> {
        let size = bounds.and_then(|bounds| bounds.size().ok());
        let bytes = size.map_or(0, |size| BitGrid::bytes_needed(size, universe.rule().planes()));
        if bytes > self.spare_bytes(universe) {
            return Ok(None);
        }
        self.trim(universe, self.room(universe) - bytes);
        universe.request_capture(universe.blank(), bounds).map(Some)
    }

    /// Drops checkpoints, and then other eras, until the rest fits in `room`.
    pub(super) fn trim(&mut self, universe: &Universe, room: u64) {
        let checkpoints = |history: &Self| history.eras.iter().map(|era| era.checkpoints.len()).sum::<usize>();
        while (self.bytes() > room || checkpoints(self) > MOST_CHECKPOINTS)
            && let Some((era, index)) = self.least_missed(universe.generation())
        {
            self.eras[era].checkpoints.remove(index);
        }
        while self.eras.len() > 1 && (self.bytes() > room || self.eras.len() > MOST_ERAS) {
            self.eras.remove(if self.present > 0 { 0 } else { self.eras.len() - 1 });
            self.present = self.present.saturating_sub(1);
        }
    }

    /// The checkpoint that saves least for its age, so that those that stay grow sparser with age.
    fn least_missed(&self, generation: u64) -> Option<(usize, usize)> {
        let since_start = generation.saturating_sub(self.first_generation().unwrap_or(0)) as f64;
        let scored = self.eras.iter().enumerate().flat_map(|(number, era)| {
            let eras_away = number.abs_diff(self.present) as f64;
            let latest = if number == self.present { generation } else { era.left_at };
            era.checkpoints.iter().enumerate().map(move |(index, kept)| {
                let age = latest.abs_diff(kept.capture.generation()) as f64 + eras_away * since_start;
                ((era.worth(kept) as f64 + 1.0) / (age + 1.0), (number, index))
            })
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }
}
