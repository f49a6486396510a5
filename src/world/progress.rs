//! The one way in which long work reports its progress and is cancelled.
//!
//! Every function that can take long is given a `Reporter`. It reports now and then, and stops with `Cancelled` as soon
//! as a report is answered that way. Work on other threads watches a `StopSignal`, which the reporting thread sets.

use std::error::Error;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::wording::with_causes;

/// How far long work has got. A callback gets one of these about every 25 milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The kind of work that is being done.
    pub stage: Stage,
    /// The generation at which stepping was last reported. It is 0 in a sweep, a search, a batch or a run in tiles.
    pub generation: u64,
    /// The fraction of this stage that is done, from 0 to 1, if that is known.
    pub done: Option<f64>,
    /// The number of soups, tiles, boards or frames that are finished. It is 0 in the stages that have none of those.
    pub finished: u64,
    /// The rate of stepping so far, while a grid is being stepped.
    pub cell_updates_per_second: Option<f64>,
    /// The memory that HashLife has taken, while HashLife is stepping.
    pub hashlife_bytes: Option<u64>,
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
    /// Running the soups of a sweep or a search.
    RunningSoups,
    /// Drawing the frames of a film.
    Drawing,
    /// Running the tiles of a soup.
    RunningTiles,
    /// Running the boards of a batch.
    RunningBoards,
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Stepping => "stepping",
            Self::Inspecting => "following ships and oscillators",
            Self::Replaying => "running again to find when it settled",
            Self::Counting => "counting objects",
            Self::RunningSoups => "running soups",
            Self::RunningTiles => "running tiles",
            Self::RunningBoards => "running boards",
            Self::Drawing => "drawing frames",
        })
    }
}

/// The caller has asked for the work to stop.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

/// Something that the user should hear of while the work goes on.
pub enum Notice<'a> {
    /// A discovery, such as a rare object.
    Find(String),
    /// The work goes on, but not as it was meant to.
    Warning(String),
    /// One part of the work has failed, and the rest goes on. The error's message follows the part's name.
    Failure { part: &'a str, error: &'a (dyn Error + 'static) },
}

/// Passes progress and notices from long work to its caller.
pub struct Reporter<'a> {
    on_progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
    on_notice: Box<dyn FnMut(Notice<'_>) + 'a>,
    /// The generation that reports carry, which is where stepping last stood.
    generation: u64,
    /// Once the callback has cancelled the work, it is not called again.
    is_cancelled: bool,
}

impl<'a> Reporter<'a> {
    /// Reports to a callback, which returns `Break` to cancel the work. Notices go to the log.
    pub fn new(on_progress: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        Self { on_progress: Box::new(on_progress), on_notice: Box::new(log_notice), generation: 0, is_cancelled: false }
    }

    /// Never cancels the work.
    pub fn silent() -> Self {
        Self::new(|_| ControlFlow::Continue(()))
    }

    /// Cancels the work as soon as `should_stop` returns true.
    pub fn until(should_stop: impl Fn() -> bool + 'a) -> Self {
        Self::new(move |_| if should_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    /// Sends notices to `on_notice` instead of the log.
    #[cfg(feature = "app")]
    pub fn with_notices(self, on_notice: impl FnMut(Notice<'_>) + 'a) -> Self {
        Self { on_notice: Box::new(on_notice), ..self }
    }

    /// Sets the generation that the following reports carry.
    pub fn set_generation(&mut self, generation: u64) {
        self.generation = generation;
    }

    /// Returns a report of this stage that says nothing more, for the caller to fill in and `send`.
    pub fn progress(&self, stage: Stage) -> Progress {
        Progress {
            stage,
            generation: self.generation,
            done: None,
            finished: 0,
            cell_updates_per_second: None,
            hashlife_bytes: None,
        }
    }

    /// Reports the fraction of a stage that is done.
    pub fn report(&mut self, stage: Stage, done: f64) -> Result<(), Cancelled> {
        self.send(Progress { done: Some(done), ..self.progress(stage) })
    }

    pub fn send(&mut self, progress: Progress) -> Result<(), Cancelled> {
        if !self.is_cancelled {
            self.is_cancelled = (self.on_progress)(progress).is_break();
        }
        if self.is_cancelled { Err(Cancelled) } else { Ok(()) }
    }

    pub fn notify(&mut self, notice: Notice<'_>) {
        (self.on_notice)(notice);
    }
}

fn log_notice(notice: Notice<'_>) {
    match notice {
        Notice::Find(text) => log::info!("{text}"),
        Notice::Warning(text) => log::warn!("{text}"),
        Notice::Failure { part, error } => log::warn!("{part} {}", with_causes(error)),
    }
}

/// Tells work on other threads to stop.
#[derive(Default)]
pub struct StopSignal(AtomicBool);

impl StopSignal {
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Returns a reporter that cancels its work once this signal is set.
    pub fn reporter(&self) -> Reporter<'_> {
        Reporter::until(|| self.is_stopped())
    }
}
