//! Runs a copy of a pattern, and shows it at any *age*, which is the number of generations since its start.

use std::collections::VecDeque;
use std::rc::Rc;

use super::snapshot::Snapshot;
use crate::engine::{ADVANCE_BUDGET, AlgorithmChoice, Backend, MemoryLimits};
use crate::life::Rule;
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::progress::{Reporter, Stage};
use crate::world::simulation::{Capture, Simulation};

/// The number of snapshots that are kept. Sampling compares each generation with the one two later.
const KEPT_SNAPSHOTS: usize = 4;

/// A snapshot takes up to 130 bytes for each live cell, so there must be a limit even when the user sets none.
const MAX_POPULATION: u128 = 1 << 23;

pub struct Probe<'a, 'r> {
    simulation: Simulation,
    first_generation: u64,
    start: Capture,
    /// A later state from which to run again, with its age.
    bookmark: Option<(u64, Capture)>,
    /// The latest snapshots, with their ages.
    recent: VecDeque<(u64, Rc<Snapshot>)>,
    /// The highest age that has been reached.
    pub farthest_age: u64,
    pub reporter: &'a mut Reporter<'r>,
}

impl<'a, 'r> Probe<'a, 'r> {
    /// The pattern runs on HashLife wherever its rule allows, because it is mostly asked for ages that are far apart.
    pub fn new(
        pattern: &Capture,
        memory: MemoryLimits,
        reporter: &'a mut Reporter<'r>,
    ) -> Result<Self, SimulationError> {
        let backend = if pattern.rule().suits_hashlife() { Backend::hashlife() } else { Backend::cpu(Threads::SINGLE) };
        let mut simulation = pattern.to_simulation(&backend.with_memory(memory))?;
        Ok(Self {
            first_generation: simulation.generation(),
            start: capture(&mut simulation)?,
            simulation,
            bookmark: None,
            recent: VecDeque::new(),
            farthest_age: 0,
            reporter,
        })
    }

    pub fn rule(&self) -> &Rule {
        self.simulation.rule()
    }

    pub fn generation_at(&self, age: u64) -> u64 {
        self.first_generation.saturating_add(age)
    }

    /// Returns a new copy of the pattern's start, on an engine that suits settling.
    pub fn copy_of_start(&self) -> Result<Simulation, SimulationError> {
        let backend = Backend::cpu(Threads::SINGLE).with_algorithms(AlgorithmChoice::Automatic);
        self.start.to_simulation(&backend.with_memory(self.simulation.backend().memory()))
    }

    /// Makes it cheap to come back to this age, and to any later one.
    pub fn bookmark(&mut self, age: u64) -> Result<(), SimulationError> {
        self.go_to(age)?;
        self.bookmark = Some((age, capture(&mut self.simulation)?));
        Ok(())
    }

    pub fn snapshot(&mut self, age: u64) -> Result<Rc<Snapshot>, SimulationError> {
        if let Some((_, snapshot)) = self.recent.iter().find(|(known_age, _)| *known_age == age) {
            return Ok(snapshot.clone());
        }
        self.go_to(age)?;
        if self.simulation.population()?.count > MAX_POPULATION {
            return Err(SimulationError::TooLargeToSearch);
        }
        let snapshot = Rc::new(Snapshot::take(&mut self.simulation)?);
        self.recent.push_front((age, snapshot.clone()));
        self.recent.truncate(KEPT_SNAPSHOTS);
        Ok(snapshot)
    }

    fn go_to(&mut self, age: u64) -> Result<(), SimulationError> {
        let goal = self.generation_at(age);
        if self.simulation.generation() > goal {
            match &self.bookmark {
                Some((marked_age, capture)) if *marked_age <= age => capture.restore(&mut self.simulation)?,
                _ => self.start.restore(&mut self.simulation)?,
            }
        }
        loop {
            self.farthest_age = self.farthest_age.max(self.simulation.generation() - self.first_generation);
            self.reporter.set_generation(self.generation_at(self.farthest_age));
            self.reporter.send(self.reporter.progress(Stage::Stepping))?;
            if self.simulation.generation() == goal {
                return Ok(());
            }
            self.simulation.advance(goal, ADVANCE_BUDGET)?;
        }
    }
}

fn capture(simulation: &mut Simulation) -> Result<Capture, SimulationError> {
    let max_bytes = simulation.backend().memory().grid_bytes;
    Capture::take(simulation, None, max_bytes)?.ok_or(SimulationError::TooLargeToSearch)
}
