//! Takes a universe to a generation, or until it settles, with progress and a log on the way.

use super::checkpoint::Checkpoint;
use super::progress::Meter;
use super::stats::StatsLog;
use super::{Status, notice};
use crate::census::Census;
use crate::life::grouped;
use crate::universe::{Settled, Settler, Universe, UniverseError, Verdict, World};

/// The default for `--gens` where it is a cap. A 64k soup needs about a fifth of it.
pub const DEFAULT_CAP: u64 = 200_000;

/// Why a run stopped. Whatever the reason, the universe is whole and can be reported and saved.
pub enum Ending {
    Reached,
    Settled(Settled),
    /// `growth` is in cells a generation.
    Capped {
        growth: Option<f64>,
    },
    /// It was seen to grow for ever, before the cap.
    Growing,
    Interrupted,
    NoRoom(UniverseError),
}

impl Ending {
    pub fn settled(&self) -> Option<&Settled> {
        if let Self::Settled(settled) = self { Some(settled) } else { None }
    }

    /// Tells the user of an ending that was not the one asked for.
    pub fn conclude(self, generation: u64) -> anyhow::Result<Status> {
        let generation = grouped(generation);
        Ok(match self {
            Self::Reached | Self::Settled(_) => Status::Done,
            Self::Capped { growth } => {
                let outlook = growth.map_or("a higher --gens gives it longer".into(), |cells| {
                    format!("it shows linear growth, of about {cells:.3} cells a generation, like a gun or a puffer")
                });
                notice(format!("the world has not settled by generation {generation}; {outlook}"));
                Status::NotSettled
            }
            Self::Growing => {
                notice(format!("the world grows for ever, so it was stopped at generation {generation}"));
                Status::NotSettled
            }
            Self::Interrupted => {
                notice(format!("interrupted at generation {generation}"));
                Status::Interrupted
            }
            Self::NoRoom(error) => return Err(error.into()),
        })
    }
}

pub struct Driver<'a> {
    universe: &'a mut Universe,
    meter: Meter,
    stats: Option<&'a mut StatsLog>,
    checkpoint: Option<&'a mut Checkpoint>,
}

impl<'a> Driver<'a> {
    pub fn new(universe: &'a mut Universe, meter: Meter, stats: Option<&'a mut StatsLog>) -> Self {
        Self { universe, meter, stats, checkpoint: None }
    }

    pub fn with_checkpoint(self, checkpoint: Option<&'a mut Checkpoint>) -> Self {
        Self { checkpoint, ..self }
    }

    /// Waits for the stepping that is still queued, and clears the progress line.
    pub fn finish(self) -> Result<(), UniverseError> {
        self.universe.wait_idle()
    }

    pub fn run_to(&mut self, goal: u64) -> anyhow::Result<Ending> {
        self.step_to(goal).map(|()| Ending::Reached).or_else(early_ending)
    }

    /// The universe must be at the start of `world`.
    pub fn settle(&mut self, world: &World, cap: u64) -> anyhow::Result<Ending> {
        self.run_settler(Settler::new(world, self.universe, cap)?)
    }

    /// Like `settle`, but it gives up on a world that is seen to grow for ever.
    pub fn settle_unless_growing(&mut self, world: &World, cap: u64) -> anyhow::Result<Ending> {
        self.run_settler(Settler::new(world, self.universe, cap)?.stops_at_growth())
    }

    fn run_settler(&mut self, mut settler: Settler<'_>) -> anyhow::Result<Ending> {
        let mut settle = || loop {
            match settler.look(self.universe, &mut |task, done| self.meter.show_task(task, done))? {
                Verdict::RunTo(goal) => self.step_to(goal)?,
                Verdict::Settled(settled) => return Ok(Ending::Settled(settled)),
                Verdict::Capped { growth } => return Ok(Ending::Capped { growth }),
                Verdict::Growing => return Ok(Ending::Growing),
            }
        };
        settle().or_else(early_ending)
    }

    /// Counts a world that has settled, or was given up on. An interruption becomes the `ending`.
    pub fn census(&mut self, ending: &mut Ending) -> anyhow::Result<Option<Census>> {
        if !matches!(ending, Ending::Settled(_) | Ending::Capped { .. } | Ending::Growing) {
            return Ok(None);
        }
        match self.universe.census(ending.settled(), &mut |task, done| self.meter.show_task(task, done)) {
            Ok(census) => Ok(Some(census)),
            Err(error) => early_ending(error.into()).map(|early| *ending = early).map(|()| None),
        }
    }

    fn step_to(&mut self, goal: u64) -> anyhow::Result<()> {
        loop {
            let next_row = self.stats.as_mut().map_or(Ok(goal), |stats| stats.visit(self.universe))?;
            if self.universe.generation() == goal {
                return Ok(());
            }
            let stop = goal.min(next_row);
            self.meter.advance(self.universe, stop, |universe| {
                self.checkpoint.iter_mut().for_each(|checkpoint| checkpoint.save_if_due(universe));
                true
            })?;
            if self.universe.generation() < stop {
                return Err(UniverseError::Cancelled.into());
            }
        }
    }
}

fn early_ending(error: anyhow::Error) -> anyhow::Result<Ending> {
    match error.downcast_ref() {
        Some(UniverseError::Cancelled) => Ok(Ending::Interrupted),
        Some(UniverseError::NoRoom { .. }) => Ok(Ending::NoRoom(error.downcast()?)),
        _ => Err(error),
    }
}
