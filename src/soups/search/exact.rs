//! The exact path, which defines a soup's census. `census --soup` takes it, and so does every soup that a fast
//! path gives up on.

use super::growth::{Fate, Forecast, Halt, LATEST_COUNT};
use super::linear::{self, GrowingSoup};
use crate::census::{CellSet, Census, IsotropicRule, ObjectKind, apgcode};
use crate::engine::{Backend, MemoryLimits};
use crate::life::{CatagolueSoup, Point, Rect, Rule};
use crate::world::WorldSpec;
use crate::world::running::{DEFAULT_CAP, Driver, Ending, Observer, RunError};
use crate::world::settling::StartState;
use crate::world::simulation::{self, Simulation, SimulationError, Task};

/// A world that has been run to its end, and counted unless that was interrupted or had no room.
pub struct CountedWorld {
    pub simulation: Box<dyn Simulation>,
    pub ending: Ending,
    pub census: Option<Census>,
}

impl CountedWorld {
    /// `cap` is the last generation to try.
    pub fn settled(
        world: &WorldSpec,
        mut simulation: Box<dyn Simulation>,
        cap: u64,
        observer: &mut dyn Observer,
    ) -> Result<Self, RunError> {
        let mut driver = Driver::new(&mut *simulation, observer);
        let mut ending = driver.settle(StartState::World(world), cap)?;
        let census = driver.census(&mut ending)?;
        Ok(Self { simulation, ending, census })
    }
}

pub struct ExactPath {
    pub backend: Backend,
    /// A soup that grows for ever is too wide for a grid, so it runs on this whatever the engine.
    hashlife: Backend,
}

impl ExactPath {
    pub fn new(backend: Backend) -> Self {
        let memory = MemoryLimits { tree_bytes: backend.memory().tree_bytes, ..MemoryLimits::of_host() };
        let hashlife =
            Backend::hashlife().with_memory(memory).with_census_threads(backend.hardware().threads().clone());
        Self { backend, hashlife }
    }

    /// `world` is `soup` on the open plane.
    pub fn count(
        &self,
        soup: &CatagolueSoup,
        world: &WorldSpec,
        observer: &mut dyn Observer,
    ) -> Result<CountedWorld, RunError> {
        let rule = IsotropicRule::of(&world.rule).map_err(SimulationError::from)?;
        let fate = fate_of(soup, &world.rule, &mut || observer.on_task(Task::Inspecting, 0.0));
        let mut stop = match fate {
            None | Some(Fate::Bounded) => {
                let simulation = simulation::create(world, &self.backend)?;
                return match fate {
                    None => Ok(CountedWorld { simulation, ending: Ending::Interrupted, census: None }),
                    Some(_) => CountedWorld::settled(world, simulation, DEFAULT_CAP, observer),
                };
            }
            Some(Fate::Linear { from: stop } | Fate::Nonlinear { at: stop, .. }) => stop,
        };
        let mut simulation = simulation::create(world, &self.hashlife)?;
        loop {
            let mut ending = Driver::new(&mut *simulation, observer).run_to(stop)?;
            if !matches!(ending, Ending::Reached) {
                return Ok(CountedWorld { simulation, ending, census: None });
            }
            ending = Ending::Growing;
            if let Some(Fate::Nonlinear { code, .. }) = fate {
                let cells = simulation.population()?.count.try_into().unwrap_or(u64::MAX);
                let growth = ObjectKind { code: code.into(), count: 1, cells, places: vec![Point::default()] };
                return Ok(CountedWorld { simulation, ending, census: Some(Census::of_kinds([growth].into_iter())) });
            }
            let Some(unnamed) = Driver::new(&mut *simulation, observer).census(&mut ending)? else {
                return Ok(CountedWorld { simulation, ending, census: None });
            };
            let go_on = &mut || observer.on_task(Task::Counting, 1.0);
            let growing = GrowingSoup::new(&world.rule, rule, || forecast(soup, &world.rule), stop, go_on);
            let census = match growing.and_then(|growing| growing.name(unnamed.clone())) {
                Ok(census) => census,
                Err(Halt::NoRoom) => linear::without_code(unnamed),
                Err(Halt::Cancelled) => {
                    return Ok(CountedWorld { simulation, ending: Ending::Interrupted, census: None });
                }
            };
            // What neither repeats nor grows is mostly the rest of the soup, which has yet to settle.
            if stop >= LATEST_COUNT || census.kinds.iter().all(|kind| kind.code != apgcode::PATHOLOGICAL) {
                return Ok(CountedWorld { simulation, ending, census: Some(census) });
            }
            stop *= 2;
        }
    }
}

/// Returns `None` if it is cancelled.
pub fn fate_of(soup: &CatagolueSoup, rule: &Rule, go_on: &mut dyn FnMut() -> bool) -> Option<Fate> {
    forecast(soup, rule).expect("a soup has only a few nodes").fate(go_on)
}

fn forecast(soup: &CatagolueSoup, rule: &Rule) -> Result<Forecast, Halt> {
    let cells: CellSet = soup.cells().into_iter().collect();
    let bounds = cells.bounds().unwrap_or(Rect::of_cell(Point::default()));
    Forecast::new(rule, &cells.to_grid(bounds), bounds.corner())
}
