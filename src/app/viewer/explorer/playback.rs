//! Whether the world is playing, and how fast.

use super::actions::Actions;
use super::command::Command;
use super::overlay::{Interaction, Overlay};
use super::widgets;
use crate::app::viewer::runner::{Request, Seek, Speed, WorldStatus};
use crate::app::viewer::world_view::WorldView;
use crate::support::wording::shortened;

/// Going forwards by more than this many generations counts as a jump, whose progress is shown.
const JUMP_THRESHOLD: u64 = 1000;

pub struct Playback {
    pub is_playing: bool,
    pub speed: Speed,
    /// The number of generations in a big step.
    pub big_step: u64,
    plays_until_settled: bool,
    /// The fraction of a long replay that is done, while one is under way.
    replay: Option<f32>,
    jump: Option<Jump>,
}

/// The generations at which a jump forwards began, that it has reached, and at which it ends.
#[derive(Clone, Copy)]
struct Jump {
    from: u64,
    reached: u64,
    goal: u64,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_playing: false,
            speed: Speed::new(30.0),
            big_step: 100,
            plays_until_settled: false,
            replay: None,
            jump: None,
        }
    }
}

impl Playback {
    pub fn is_running(&self) -> bool {
        self.is_playing || self.is_travelling()
    }

    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    /// Returns whether the world is on a long way to some generation: rewinding, jumping, or running until it settles.
    pub fn is_travelling(&self) -> bool {
        self.is_replaying() || self.jump.is_some() || self.plays_until_settled
    }

    pub fn play(&mut self, view: &WorldView) {
        self.is_playing = true;
        view.runner.send(Request::Play(self.speed));
    }

    pub fn run_until_settled(&mut self, view: &WorldView) {
        self.is_playing = true;
        view.runner.send(Request::PlayUntilSettled);
    }

    pub fn pause(&mut self, view: &WorldView) {
        self.is_playing = false;
        view.runner.send(Request::Pause);
    }

    pub fn seek(&mut self, view: &WorldView, seek: Seek) {
        self.is_playing = false;
        view.runner.send(Request::Seek(seek));
    }

    pub fn set_speed(&mut self, view: &WorldView, speed: Speed) {
        self.speed = speed;
        if self.is_playing {
            self.play(view);
        }
    }

    pub fn double_speed(&mut self, view: &WorldView) {
        self.set_speed(view, Speed::up_to(self.speed.per_second() * 2.0, fastest(view.status.as_ref())));
    }

    /// Halves the speed. If the engine falls far short of the speed that is set, it halves the measured speed instead,
    /// so that the change can be seen.
    pub fn halve_speed(&mut self, view: &WorldView) {
        let measured = view.status.as_ref().map_or(0.0, |status| status.generations_per_second);
        // An unlimited speed counts as twice the fastest, so halving it gives the fastest.
        let requested = self.speed.per_second().min(2.0 * fastest(view.status.as_ref()));
        let falls_short = measured > 0.0 && measured < requested / 2.0;
        let present = if falls_short { measured } else { requested };
        self.set_speed(view, Speed::new(present / 2.0));
    }

    pub fn note_replay(&mut self, done: f32) {
        self.replay = Some(done);
    }

    pub fn note_status(&mut self, status: &WorldStatus) {
        self.is_playing = status.is_playing;
        self.plays_until_settled = status.plays_until_settled;
        self.replay = None;
        let reached = status.generation;
        let from = self.jump.map_or(reached, |jump| jump.from.min(reached));
        self.jump = match status.goal {
            Some(goal) if goal.saturating_sub(from) > JUMP_THRESHOLD => Some(Jump { from, reached, goal }),
            _ => None,
        };
    }

    /// Shows how far a rewind, a jump or a run until the world settles has got, with a button that stops it.
    pub fn show_travel(&self, overlay: &mut Overlay, actions: &mut Actions<'_>) {
        let (text, done) = if let Some(done) = self.replay {
            ("Rewinding".into(), Some(done))
        } else if let Some(Jump { from, reached, goal }) = self.jump {
            let done = (reached - from) as f32 / (goal - from) as f32;
            (format!("Going to generation {}", shortened(goal.into())), Some(done))
        } else {
            ("Running until it settles".into(), None)
        };
        overlay.stack("travel", Interaction::Clickable, |ui| {
            if done.is_some() {
                ui.set_width(ui.available_width().min(340.0));
            }
            ui.horizontal(|ui| {
                actions.button(ui, None, "Stop here", Command::Stop).on_hover_text("Esc");
                ui.add(egui::Label::new(&text).truncate());
            });
            if let Some(done) = done {
                widgets::progress_bar(ui, done, &text);
            }
        });
    }
}

/// Returns the highest finite speed that is offered for this world, in generations a second.
pub fn fastest(status: Option<&WorldStatus>) -> f64 {
    Speed::fastest(status.is_some_and(|status| status.can_use_hashlife))
}
