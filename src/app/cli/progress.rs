//! Shows long work on a terminal, and lets Ctrl+C stop it.

use std::ops::ControlFlow;

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::console::notice;
use super::signals::is_interrupted;
use crate::api::{Progress, Stage};
use crate::app::usage::with_advice;
use crate::support::wording::{abbreviated, grouped};
use crate::world::progress::{Notice, Reporter};

/// Makes a bar that counts in `unit`s. It is drawn only if standard error is a terminal.
pub fn bar(unit: &str, length: u64) -> ProgressBar {
    let template = format!("{unit} {{prefix}} {{wide_bar}} {{msg}}{{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Makes a spinner, for work whose length nobody knows.
pub fn spinner(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Makes a reporter that passes progress to `show`, prints notices above `bar`, and cancels the work on Ctrl+C.
pub fn reporter<'a>(bar: &'a ProgressBar, mut show: impl FnMut(Progress) + 'a) -> Reporter<'a> {
    let on_progress = move |progress| {
        show(progress);
        unless_interrupted()
    };
    let on_notice = |news: Notice<'_>| {
        bar.suspend(|| match news {
            Notice::Find(text) | Notice::Warning(text) => notice(text),
            Notice::Failure { part, error } => notice(format!("{part} {}", with_advice(error))),
        });
    };
    Reporter::new(on_progress).with_notices(on_notice)
}

fn unless_interrupted() -> ControlFlow<()> {
    if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The progress line of one world. Dropping it clears the line.
pub struct WorldProgress {
    bar: ProgressBar,
    first_generation: u64,
    /// The last generation, if that is known beforehand.
    goal: Option<u64>,
}

impl WorldProgress {
    pub fn between(first_generation: u64, goal: u64) -> Self {
        Self { bar: bar("generation", goal - first_generation), first_generation, goal: Some(goal) }
    }

    pub fn until_settled() -> Self {
        Self { bar: spinner("{spinner} generation {prefix}, {msg}{elapsed}"), first_generation: 0, goal: None }
    }

    /// Shows a report, and says whether to go on. This is the callback for a world's `_with` methods.
    pub fn show(&self, progress: Progress) -> ControlFlow<()> {
        if progress.stage == Stage::Stepping {
            let of_goal = self.goal.map(|goal| format!(" of {}", grouped(goal))).unwrap_or_default();
            self.bar.set_prefix(grouped(progress.generation) + &of_goal);
            self.bar.set_position(progress.generation - self.first_generation);
        }
        self.bar.set_message(if let Some(rate) = progress.cell_updates_per_second {
            format!("{} cell updates/s, ", abbreviated(rate))
        } else if let Some(bytes) = progress.hashlife_bytes {
            format!("HashLife in {}, ", ByteSize(bytes))
        } else {
            format!("{}: {:.0}%, ", progress.stage, 100.0 * progress.done.unwrap_or(0.0))
        });
        unless_interrupted()
    }
}
