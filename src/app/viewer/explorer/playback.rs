//! Whether the world is playing, and how fast.

use super::actions::Actions;
use super::command::Command;
use super::overlay::Overlay;
use super::widgets;
use crate::app::viewer::runner::{Request, Seek, Speed, WorldStatus};
use crate::app::viewer::world_view::WorldView;
use crate::support::wording::shortened;

/// A shorter way to go counts as a few steps, and not as a jump.
const SHORTEST_JUMP: u64 = 1000;

pub struct Playback {
    pub is_playing: bool,
    pub speed: Speed,
    plays_until_settled: bool,
    /// The share that is done of a long replay.
    replay: Option<f32>,
    jump: Option<Jump>,
}

#[derive(Clone, Copy)]
struct Jump {
    from: u64,
    reached: u64,
    goal: u64,
}

impl Default for Playback {
    fn default() -> Self {
        Self { is_playing: false, speed: Speed::new(30.0), plays_until_settled: false, replay: None, jump: None }
    }
}

impl Playback {
    pub fn is_running(&self) -> bool {
        self.is_playing || self.is_travelling()
    }

    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether it is far from a generation that it was sent to, backwards or forwards.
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

    /// If the engine falls far short of the speed that is set, this halves what it manages, so that the change shows.
    pub fn halve_speed(&mut self, view: &WorldView) {
        let measured = view.status.as_ref().map_or(0.0, |status| status.generations_per_second);
        let set = self.speed.per_second().min(2.0 * fastest(view.status.as_ref()));
        self.set_speed(view, Speed::new(if measured > 0.0 && measured < set / 2.0 { measured } else { set } / 2.0));
    }

    pub fn note_replay(&mut self, done: f32) {
        self.replay = Some(done);
    }

    pub fn note_status(&mut self, status: &WorldStatus) {
        self.is_playing = status.is_playing;
        self.plays_until_settled = status.plays_until_settled;
        self.replay = None;
        let reached = status.generation;
        let from = self.jump.map_or(status.generation, |jump| jump.from.min(status.generation));
        self.jump = status.goal.filter(|goal| goal.saturating_sub(from) > SHORTEST_JUMP).map(|goal| Jump {
            from,
            reached,
            goal,
        });
    }

    /// Shows how far a rewind or a jump has got.
    pub fn show_travel(&self, overlay: &mut Overlay, actions: &mut Actions<'_>) {
        let (text, done) = match (self.replay, self.jump) {
            (Some(done), _) => ("Rewinding".into(), Some(done)),
            (_, Some(Jump { from, reached, goal })) => (
                format!("Going to generation {}", shortened(goal.into())),
                Some((reached - from) as f32 / (goal - from) as f32),
            ),
            _ => ("Running until it settles".into(), None),
        };
        overlay.stack("travel", true, |ui| {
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

/// The highest speed that a world is offered, short of unlimited.
pub fn fastest(status: Option<&WorldStatus>) -> f64 {
    Speed::fastest(status.is_some_and(|status| status.can_use_hashlife))
}
