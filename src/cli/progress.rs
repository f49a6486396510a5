//! Long work on a terminal: a progress bar, and stepping that Ctrl+C can stop.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::signals::is_interrupted;
use crate::engine::SLICE;
use crate::life::{abbreviated, grouped};
use crate::universe::{Task, Universe, UniverseError};

/// A bar that counts in `unit`s. It is drawn only if standard error is a terminal.
pub fn bar(unit: &str, length: u64) -> ProgressBar {
    let template = format!("{unit} {{prefix}} {{wide_bar}} {{msg}}{{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// `Meter::advance`, with a bar of its own.
pub fn advance(universe: &mut Universe, goal: u64, mut may_go_on: impl FnMut() -> bool) -> Result<(), UniverseError> {
    Meter::towards(universe, goal).advance(universe, goal, |_| may_go_on())
}

/// Steps a universe in slices, and shows how it goes.
pub struct Meter {
    bar: ProgressBar,
    /// The last generation, if that is known beforehand.
    goal: Option<u64>,
    first: u64,
}

impl Meter {
    pub fn towards(universe: &Universe, goal: u64) -> Self {
        let first = universe.generation();
        Self { bar: bar("generation", goal - first), goal: Some(goal), first }
    }

    /// Nobody knows how long settling takes, so there is no bar to fill.
    pub fn until_settled() -> Self {
        let style = ProgressStyle::with_template("{spinner} generation {prefix}, {msg}{elapsed}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), ..Self::hidden() }
    }

    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), goal: None, first: 0 }
    }

    /// Steps to `goal`, unless it is interrupted or `may_go_on` says no. That is asked between slices.
    /// Some of the work may still be queued when it returns.
    pub fn advance(
        &mut self,
        universe: &mut Universe,
        goal: u64,
        mut may_go_on: impl FnMut(&mut Universe) -> bool,
    ) -> Result<(), UniverseError> {
        while universe.generation() < goal && !is_interrupted() && may_go_on(universe) {
            universe.advance(goal, SLICE)?;
            let (generation, seconds) = (universe.generation(), universe.stepping_time().as_secs_f64());
            let of_goal = self.goal.map_or(String::new(), |goal| format!(" of {}", grouped(goal)));
            self.bar.set_prefix(grouped(generation) + &of_goal);
            self.bar
                .set_message(format!("{} cell updates/s, ", abbreviated(universe.cell_updates() / seconds.max(1e-9))));
            self.bar.set_position(generation - self.first);
        }
        Ok(())
    }

    /// Returns whether to go on.
    pub fn show_task(&self, task: Task, done: f64) -> bool {
        self.bar.set_message(format!("{task}: {:.0}%, ", 100.0 * done));
        !is_interrupted()
    }
}
