//! Takes a simulation to a generation, or until it settles, while an observer follows and may stop it.

use crate::census::Census;
use crate::engine::ADVANCE_BUDGET;
use crate::world::objects::take_census;
use crate::world::settling::{Settled, Settler, StartState, Verdict};
use crate::world::simulation::{Simulation, SimulationError, Task, WorkDone};

/// The usual limit on the generations that settling may take. A 65536x65536 soup needs about a fifth of it.
pub const DEFAULT_CAP: u64 = 200_000;

/// Follows a run. Where a method returns false, the run ends as `Interrupted`.
pub trait Observer {
    /// Is called before each slice of stepping, which takes a few hundredths of a second.
    fn before_slice(&mut self, simulation: &mut dyn Simulation) -> bool;

    /// Is told what share is done of work that does not step the world onwards.
    fn on_task(&mut self, task: Task, done: f64) -> bool;

    /// Is called wherever stepping stops. Returns the next generation at which it must stop.
    fn on_stop(&mut self, _simulation: &mut dyn Simulation) -> Result<u64, RunError> {
        Ok(u64::MAX)
    }
}

/// An observer that only says whether to go on.
pub struct While<F>(pub F);

impl<F: FnMut() -> bool> Observer for While<F> {
    fn before_slice(&mut self, _: &mut dyn Simulation) -> bool {
        (self.0)()
    }

    fn on_task(&mut self, _: Task, _: f64) -> bool {
        (self.0)()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{0}")]
    Simulation(#[from] SimulationError),
    #[error(transparent)]
    Observer(Box<dyn std::error::Error + Send + Sync>),
}

/// Why a run stopped. Whatever the reason, the simulation is whole and can be reported and saved.
pub enum Ending {
    Reached,
    Settled(Settled),
    /// The cap came before it settled. `growth` is in cells a generation, if the population grows linearly.
    Capped {
        growth: Option<f64>,
    },
    /// It was seen to grow for ever, before the cap.
    Growing,
    Interrupted,
    NoRoom(SimulationError),
}

impl Ending {
    pub fn settled(&self) -> Option<&Settled> {
        if let Self::Settled(settled) = self { Some(settled) } else { None }
    }

    /// The run's stepping, without the replay that finds where a world settled.
    pub fn work(&self, simulation: &dyn Simulation) -> WorkDone {
        self.settled().map_or_else(|| simulation.work_done(), |settled| settled.work)
    }

    /// Passes on the errors after which the simulation may not be whole.
    fn of_error(error: RunError) -> Result<Self, RunError> {
        match error {
            RunError::Simulation(SimulationError::Cancelled) => Ok(Self::Interrupted),
            RunError::Simulation(error @ SimulationError::NoRoom { .. }) => Ok(Self::NoRoom(error)),
            other => Err(other),
        }
    }
}

/// Some stepping may still be queued when its methods return.
pub struct Driver<'a> {
    simulation: &'a mut dyn Simulation,
    observer: &'a mut dyn Observer,
}

impl<'a> Driver<'a> {
    pub fn new(simulation: &'a mut dyn Simulation, observer: &'a mut dyn Observer) -> Self {
        Self { simulation, observer }
    }

    pub fn run_to(&mut self, goal: u64) -> Result<Ending, RunError> {
        self.step_to(goal).map(|()| Ending::Reached).or_else(Ending::of_error)
    }

    /// `cap` is the last generation to try.
    pub fn settle(&mut self, start: StartState<'_>, cap: u64) -> Result<Ending, RunError> {
        self.run_settler(Settler::new(start, self.simulation, cap)?).or_else(Ending::of_error)
    }

    /// Like `settle`, but it gives up on a world that is seen to grow for ever.
    pub fn settle_unless_growing(&mut self, start: StartState<'_>, cap: u64) -> Result<Ending, RunError> {
        self.run_settler(Settler::new(start, self.simulation, cap)?.stops_at_growth()).or_else(Ending::of_error)
    }

    /// Counts a world that has settled, or was given up on. If that is interrupted, it changes the `ending`.
    pub fn census(&mut self, ending: &mut Ending) -> Result<Option<Census>, RunError> {
        if !matches!(ending, Ending::Settled(_) | Ending::Capped { .. } | Ending::Growing) {
            return Ok(None);
        }
        match take_census(self.simulation, ending.settled(), &mut |task, done| self.observer.on_task(task, done)) {
            Ok(census) => Ok(Some(census)),
            Err(error) => {
                *ending = Ending::of_error(error.into())?;
                Ok(None)
            }
        }
    }

    /// It prefers a grid. HashLife would gain little, since settling stops often and takes escaping ships off the grid.
    fn run_settler(&mut self, settler: Settler<'_>) -> Result<Ending, RunError> {
        self.simulation.prefer_dense(true)?;
        let ending = self.follow_settler(settler);
        self.simulation.prefer_dense(false)?;
        ending
    }

    fn follow_settler(&mut self, mut settler: Settler<'_>) -> Result<Ending, RunError> {
        loop {
            match settler.check(self.simulation, &mut |task, done| self.observer.on_task(task, done))? {
                Verdict::RunTo(goal) => self.step_to(goal)?,
                Verdict::Settled(settled) => return Ok(Ending::Settled(settled)),
                Verdict::Capped { growth } => return Ok(Ending::Capped { growth }),
                Verdict::Growing => return Ok(Ending::Growing),
            }
        }
    }

    fn step_to(&mut self, goal: u64) -> Result<(), RunError> {
        loop {
            let stop = goal.min(self.observer.on_stop(self.simulation)?);
            if self.simulation.generation() >= goal {
                return Ok(());
            }
            while self.simulation.generation() < stop {
                if !self.observer.before_slice(self.simulation) {
                    return Err(SimulationError::Cancelled.into());
                }
                self.simulation.advance(stop, ADVANCE_BUDGET)?;
            }
        }
    }
}
