//! What the runner is doing with the world's generation.

use std::time::Instant;

use crate::app::viewer::runner::clock::Clock;
use crate::app::viewer::runner::origin::OriginSearch;

pub enum Mode {
    Paused,
    Playing(Clock),
    PlayingUntilSettled(Clock),
    /// Steps forwards to this generation, showing those on the way, and then pauses.
    GoingTo(u64),
    Replaying(HistoryReplay),
}

impl Mode {
    pub fn is_paused(&self) -> bool {
        matches!(self, Self::Paused)
    }

    pub fn is_playing(&self) -> bool {
        matches!(self, Self::Playing(_) | Self::PlayingUntilSettled(_))
    }

    pub fn is_replaying(&self) -> bool {
        matches!(self, Self::Replaying(_))
    }
}

/// A run from a state that history has restored to the goal of a rewind, an undo or a redo. The generations on the way
/// are not shown.
pub struct HistoryReplay {
    /// The generation at which the replay started.
    pub from: u64,
    pub goal: u64,
    /// The time at which the window is next told of the replay's progress.
    pub report_at: Instant,
    /// The search that wants to check the goal, if the replay is one step of a search.
    pub search: Option<OriginSearch>,
}

impl HistoryReplay {
    /// Returns how far the replay has got at `generation`, from 0 to 1.
    pub fn fraction_done(&self, generation: u64) -> f32 {
        (generation - self.from) as f32 / (self.goal - self.from).max(1) as f32
    }
}
