//! Long work on a terminal: a progress bar, and stepping that Ctrl+C can stop.

use std::time::Instant;

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::signals::is_interrupted;
use crate::engine::Algorithm;
use crate::support::wording::{abbreviated, grouped};
use crate::world::running::{Driver, Ending, Observer, While};
use crate::world::simulation::{Simulation, Task};

/// A bar that counts in `unit`s. It is drawn only if standard error is a terminal.
pub fn bar(unit: &str, length: u64) -> ProgressBar {
    let template = format!("{unit} {{prefix}} {{wide_bar}} {{msg}}{{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Steps to `goal` with a bar of its own, unless it is interrupted or the `deadline` passes.
pub fn run_to(simulation: &mut dyn Simulation, goal: u64, deadline: Option<Instant>) -> anyhow::Result<()> {
    let mut progress = RunProgress { deadline, ..RunProgress::towards(simulation, goal) };
    run_observed(simulation, goal, &mut progress)
}

/// Steps to `goal` unless it is interrupted, for a caller that shows progress itself.
pub fn run_without_bar_to(simulation: &mut dyn Simulation, goal: u64) -> anyhow::Result<()> {
    run_observed(simulation, goal, &mut While(|| !is_interrupted()))
}

fn run_observed(simulation: &mut dyn Simulation, goal: u64, observer: &mut dyn Observer) -> anyhow::Result<()> {
    match Driver::new(simulation, observer).run_to(goal)? {
        Ending::NoRoom(error) => Err(error.into()),
        _ => Ok(()),
    }
}

/// Shows how a run goes, and stops it on Ctrl+C.
pub struct RunProgress {
    bar: ProgressBar,
    /// The last generation, if that is known beforehand.
    goal: Option<u64>,
    first: u64,
    deadline: Option<Instant>,
}

impl RunProgress {
    pub fn towards(simulation: &dyn Simulation, goal: u64) -> Self {
        let first = simulation.generation();
        Self { bar: bar("generation", goal - first), goal: Some(goal), first, deadline: None }
    }

    /// Nobody knows how long settling takes, so there is no bar to fill.
    pub fn until_settled() -> Self {
        let style = ProgressStyle::with_template("{spinner} generation {prefix}, {msg}{elapsed}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), goal: None, first: 0, deadline: None }
    }
}

impl Observer for RunProgress {
    fn before_slice(&mut self, simulation: &mut dyn Simulation) -> bool {
        let of_goal = self.goal.map_or(String::new(), |goal| format!(" of {}", grouped(goal)));
        self.bar.set_prefix(grouped(simulation.generation()) + &of_goal);
        self.bar.set_message(match simulation.algorithm() {
            Algorithm::Dense => format!("{} cell updates/s, ", abbreviated(simulation.work_done().rate())),
            Algorithm::HashLife => format!("HashLife in {}, ", ByteSize(simulation.host_bytes())),
        });
        self.bar.set_position(simulation.generation() - self.first);
        !is_interrupted() && self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    fn on_task(&mut self, task: Task, done: f64) -> bool {
        self.bar.set_message(format!("{task}: {:.0}%, ", 100.0 * done));
        !is_interrupted()
    }
}
