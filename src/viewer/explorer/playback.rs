//! Whether the world is playing, and how fast.

use super::command::Command;
use super::widgets;
use crate::viewer::runner::{Request, Seek, Speed, WorldStatus};
use crate::viewer::world_view::WorldView;

pub struct Playback {
    pub is_playing: bool,
    pub speed: Speed,
    /// The share that is done of a long replay.
    replay: Option<f32>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { is_playing: false, speed: Speed::new(30.0), replay: None }
    }
}

impl Playback {
    /// Whether it is playing, or far from a generation that it was sent to.
    pub fn is_running(&self, view: &WorldView) -> bool {
        let is_far =
            |status: &WorldStatus| status.goal.is_some_and(|goal| goal > status.generation.saturating_add(1000));
        self.is_playing || self.is_replaying() || view.status.as_ref().is_some_and(is_far)
    }

    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    pub fn play(&mut self, view: &WorldView) {
        self.is_playing = true;
        view.runner.send(Request::Play(self.speed));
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
        (self.is_playing, self.replay) = (status.is_playing, None);
    }

    pub fn show_replay(&self, painter: &egui::Painter, commands: &mut Vec<Command>) {
        let Some(done) = self.replay else { return };
        widgets::bar(painter, true, |ui| {
            ui.horizontal(|ui| {
                ui.add(
                    egui::ProgressBar::new(done).desired_width(300.0).text(format!("Rewinding: {:.0}%", 100.0 * done)),
                );
                widgets::button(ui, "Stop here", Command::PlayOrPause, commands);
            });
        });
    }
}

/// The highest speed that a world is offered, short of unlimited.
pub fn fastest(status: Option<&WorldStatus>) -> f64 {
    Speed::fastest(status.is_some_and(|status| status.can_use_hashlife))
}
