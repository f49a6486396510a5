//! Shows what a measurement is doing on a progress bar, and what it leaves out as notices.

use indicatif::ProgressBar;

use crate::app::bench::listener::{Listener, Omission};
use crate::app::cli::console::notice;
use crate::app::cli::progress;
use crate::app::usage::with_advice;

/// Gives each piece of work a bar of its own. Dropping this clears the last bar, so drop it before printing results.
pub struct Bars {
    /// The word before each bar, such as "measuring".
    label: &'static str,
    current: ProgressBar,
}

impl Bars {
    pub fn new(label: &'static str) -> Self {
        Self { label, current: ProgressBar::hidden() }
    }
}

impl Listener for Bars {
    fn begin(&mut self, parts: usize) {
        self.current = progress::bar(self.label, parts as u64);
    }

    fn working_on(&mut self, subject: String) {
        self.current.set_prefix(subject);
    }

    fn part_done(&mut self) {
        self.current.inc(1);
    }

    fn left_out(&mut self, omission: Omission<'_>) {
        let message = match omission {
            Omission::Grid(too_large) => too_large.to_string(),
            Omission::Pattern { source, engine, error } => {
                format!("{} is left out on {engine}: {}", source.display(), with_advice(error.as_ref()))
            }
            Omission::Kernel { config, error } => {
                format!("the shape {config} is left out: {}", with_advice(error.as_ref()))
            }
        };
        self.current.suspend(|| notice(message));
    }
}
