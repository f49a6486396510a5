//! Handles the events that the runner sends, by passing each one to the parts of the viewer that it concerns.

use std::path::Path;

use egui::ViewportCommand;

use super::census::WorldCensus;
use super::dialogs::{Purpose, Question};
use super::focus::Focus;
use super::open_world::Arrival;
use super::paste::PastePreview;
use super::settled::SettledCard;
use super::{Explorer, state};
use crate::app::viewer::runner::{Event, Settling, Speed, WorldStatus};
use crate::life::Soup;
use crate::support::wording::{counted, grouped};
use crate::world::WorldSpec;

/// A speed, in generations a second, that is slow enough to watch an object form.
const WATCHING_SPEED: f64 = 8.0;

impl Explorer {
    pub(super) fn receive(&mut self, event: Event, context: &egui::Context) {
        let messages = &mut self.messages;
        match event {
            Event::Loaded(spec) => self.change_world(spec, Arrival::New),
            Event::Resumed(spec) => self.change_world(spec, Arrival::Resumed),
            Event::Status(status) => self.take_status(&status),
            Event::Replaying(done) => self.playback.note_replay(done),
            Event::Settled(settling) => self.announce(settling),
            Event::CellState(cell, state) => self.tools.note_cell_state(cell, state),
            Event::Hovered(object) => self.tools.hovered = object,
            Event::Identified(object) => self.focus.pin(object, &self.view),
            Event::Watched(is_there) => {
                if let Some(pinned) = self.focus.pinned_mut() {
                    pinned.is_there = is_there;
                }
            }
            Event::Counted(rect, count) => self.focus.note_population(rect, count),
            Event::Shrunk(rect) => self.focus.select(rect, rect.corner(), self.view.topology()),
            Event::Formed(object, generation) => {
                self.auto_camera.fly_close_to(&mut self.view, object.bounds_at(generation));
                self.playback.speed = Speed::new(WATCHING_SPEED);
                self.settled_card = None;
                messages.notice(format!("It is there from generation {}. Press Play to watch.", grouped(generation)));
            }
            Event::LoadedForPaste(source, clip) => self.tools.paste = Some(PastePreview::new(source, clip, context)),
            Event::Copied(text) => {
                messages.notice("Copied as RLE.");
                context.copy_text(text);
            }
            Event::TooLongToCopy => match self.focus.selected() {
                Some(rect) => {
                    self.controls.dialogs.ask_for_file(Purpose::SaveLongPart(rect), "selection", &self.world.spec)
                }
                None => messages.error("That is too large for the clipboard; save it instead."),
            },
            Event::Captured(capture, revision) => self.controls.objects.census.count(*capture, revision, context),
            Event::TooLargeToUndo(change, budget) => {
                self.world.unconfirmed_change = Some(change);
                self.tools.end_drag();
                self.controls.dialogs.ask(Question::TooLargeToUndo(budget));
            }
            Event::Drawn(world) => self.world.unsaved.add(world),
            Event::Saved(path, world) => self.note_saved(&path, world, context),
            Event::Notice(text) => messages.notice(text),
            Event::Refused(text) => {
                self.controls.objects.census.give_up();
                messages.error(text);
            }
            Event::Detail(_) | Event::Overview(_) | Event::ActivityMap(_) | Event::Failed(_) => {}
        }
    }

    /// Reports a saved file. `world` is the number of the world, or `None` if only a part of it was saved.
    fn note_saved(&mut self, path: &Path, world: Option<u64>, context: &egui::Context) {
        if let Some(world) = world {
            self.world.unsaved.remove(world);
            if std::mem::take(&mut self.world.unsaved.quits_after_saving) {
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        self.messages.notice(format!("Saved {}", path.display()));
        self.window.settings.add_recent_file(path);
        self.controls.note_saved(path);
    }

    fn change_world(&mut self, spec: WorldSpec, arrival: Arrival) {
        self.messages.dismiss_errors();
        self.controls.note_world(&spec);
        if spec.soup() == Some(Soup::EMPTY) {
            self.tools.note_empty_board();
        } else {
            self.tools.note_populated_world();
        }
        self.auto_camera.end_intro();
        self.focus = Focus::Nothing;
        self.settled_card = None;
        self.world.replace(spec, arrival);
        if arrival == Arrival::New {
            self.tools.paste = None;
            // The number is still that of the previous world, until the first status of the new one comes.
            if self.world.unsaved.has(self.world.number) {
                self.messages.notice("Undo brings your drawing back.");
            }
            if let Some(file) = self.world.file() {
                self.window.settings.add_recent_file(file);
            }
        }
    }

    fn take_status(&mut self, status: &WorldStatus) {
        self.controls.note_status(status);
        self.playback.note_status(status);
        self.focus.note_status(status);
        self.tools.note_rule(&status.rule);
        if let Some(lost) = self.world.cells_cut_off(status) {
            self.messages.notice(format!("The new size cut off {}. Undo goes back.", counted(lost, "cell")));
        }
        if self.settled_card.as_ref().is_some_and(|card| !card.is_still_true(status)) {
            self.settled_card = None;
        }
        if self.world.is_recovering() {
            let generation = grouped(status.generation);
            let news = format!(
                "GPU stopped working, so the world has gone back to its last checkpoint, at generation {generation}"
            );
            (self.warn)(format!("the {news}"));
            self.messages.error(format!("The {news}."));
        }
        if let Some(view) = self.world.set_up_view(status, &mut self.view, &mut self.playback, &mut self.auto_camera) {
            self.style.view = view;
        }
    }

    /// Shows the card that says that the world has settled, and starts the census that the card reports.
    fn announce(&mut self, settling: Settling) {
        if settling.pauses {
            // The runner has paused already, but the intro may have asked it to play again since then.
            self.auto_camera.end_intro();
            self.playback.pause(&self.view);
            // The rarest objects, which are about to be marked, may be anywhere on a grid, so all of it is shown. On
            // the open plane, fitting the view would show only the gliders that have escaped.
            if !self.view.topology().is_endless() {
                self.view.fly_to_fit();
            }
        }
        self.controls.objects.is_rarest_first = true;
        if !settling.is_empty && self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, None);
        }
        self.settled_card = Some(SettledCard { settling });
    }
}
