//! Long work on a terminal: a progress bar, and Ctrl+C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Status;
use crate::life::{abbreviated, grouped};
use crate::universe::{Universe, UniverseError};

/// How long an engine works between looks at the clock and at Ctrl+C.
const SLICE: Duration = Duration::from_millis(25);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl+C, SIGTERM and SIGHUP ask the work to stop, and a second one quits at once.
pub fn catch_interrupts() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::Interrupted as i32);
        }
    })?)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A bar that counts in `unit`s. It is drawn only if standard error is a terminal.
pub fn bar(unit: &str, length: u64) -> ProgressBar {
    let template = format!("{unit} {{prefix}} {{wide_bar}} {{msg}}{{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Steps to `goal`, unless it is interrupted or `may_go_on` says no. That is asked between slices.
pub fn advance(universe: &mut Universe, goal: u64, mut may_go_on: impl FnMut() -> bool) -> Result<(), UniverseError> {
    let (first, updates_before, started) = (universe.generation(), universe.cell_updates(), Instant::now());
    let bar = bar("generation", goal - first);
    while universe.generation() < goal && !is_interrupted() && may_go_on() {
        universe.advance(goal, SLICE)?;
        let rate = (universe.cell_updates() - updates_before) / started.elapsed().as_secs_f64();
        bar.set_prefix(format!("{} of {}", grouped(universe.generation()), grouped(goal)));
        bar.set_message(format!("{} cell updates/s, ", abbreviated(rate)));
        bar.set_position(universe.generation() - first);
    }
    universe.synchronise()
}
