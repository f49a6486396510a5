//! What a progress callback is told.

use std::ops::ControlFlow;

use crate::world::running::Observer;
use crate::world::simulation::{Simulation, Task};

/// How far long work has got. While it steps, a callback gets one about every 25 milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The generation at which stepping was last reported.
    pub generation: u64,
    /// The share of this stage that is done, from 0 to 1, if that is known.
    pub done: Option<f64>,
}

/// The kinds of long work. Settling goes back and forth between the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Running generations.
    Stepping,
    /// Finding ships and slow oscillators, and whether the ships will hit anything.
    Inspecting,
    /// Running the world again, to find the generation at which it settled.
    Replaying,
    /// Naming and counting objects.
    Counting,
}

pub(super) struct Callback<F> {
    call: F,
    first_generation: u64,
    generation: u64,
    goal: Option<u64>,
}

impl<F> Callback<F> {
    pub(super) fn new(call: F, generation: u64, goal: Option<u64>) -> Self {
        Self { call, first_generation: generation, generation, goal }
    }
}

impl<F: FnMut(Progress) -> ControlFlow<()>> Observer for Callback<F> {
    fn before_slice(&mut self, simulation: &mut dyn Simulation) -> bool {
        self.generation = simulation.generation();
        let since_start = |generation: u64| (generation - self.first_generation) as f64;
        let done = self.goal.map(|goal| since_start(self.generation) / since_start(goal));
        (self.call)(Progress { stage: Stage::Stepping, generation: self.generation, done }).is_continue()
    }

    fn on_task(&mut self, task: Task, done: f64) -> bool {
        let stage = match task {
            Task::Inspecting => Stage::Inspecting,
            Task::Replaying => Stage::Replaying,
            Task::Counting => Stage::Counting,
        };
        (self.call)(Progress { stage, generation: self.generation, done: Some(done) }).is_continue()
    }
}
