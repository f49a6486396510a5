//! Handles the events that the runner sends, by passing each one to the parts of the viewer that it concerns.

use std::path::Path;
use std::sync::Arc;

use egui::ViewportCommand;

use super::Explorer;
use super::analysis::Analysis;
use super::command::Tool;
use super::dialogs::{Purpose, Question};
use super::focus::Focus;
use super::open_world::{Arrival, Opening};
use super::paste::PastePreview;
use super::selection::SelectedRect;
use crate::app::viewer::runner::{Event, WorldStatus};
use crate::life::Soup;
use crate::render::View;
use crate::support::wording::{counted, grouped};
use crate::world::WorldSpec;

impl Explorer {
    pub(super) fn receive(&mut self, event: Event, context: &egui::Context) {
        let messages = &mut self.messages;
        match event {
            Event::Loaded(spec) => self.change_world(spec, Arrival::New),
            Event::Resumed(spec) => self.change_world(spec, Arrival::Resumed),
            Event::Status(status) => self.take_status(&status),
            Event::Replaying(done) => self.playback.note_replay(done),
            Event::Settled(settling, past) => self.note_settling(settling, past, context),
            Event::CellState(cell, state) => self.tools.note_cell_state(cell, state),
            Event::Hovered(object) => self.tools.hovered = object,
            Event::Identified(picked) => self.focus.pin(picked, context),
            Event::SelectionCaptured(rect, cells) => {
                if let Some(selection) = self.focus.selection_mut().filter(|selection| selection.rect == rect) {
                    selection.analysis = Some(Analysis::of_cells(Arc::from(cells), context));
                }
            }
            Event::Surroundings(cells) => {
                if let Some(outlook) = &mut self.outlook {
                    outlook.note_surroundings(*cells);
                }
            }
            Event::Placed(id, rect) => {
                self.playback.pause(&self.view);
                self.tools.pick(Tool::Select);
                self.focus = Focus::Selection(SelectedRect { id, ..SelectedRect::new(rect) });
            }
            Event::SelectionMoved(id, rect) => {
                if let Some(selection) = self.focus.selection_mut().filter(|selection| selection.id == id) {
                    selection.note_move(rect);
                }
            }
            Event::Watched(is_there) => {
                if let Some(pinned) = self.focus.pinned_mut() {
                    pinned.is_there = is_there;
                }
            }
            Event::Counted(rect, count) => self.focus.note_population(rect, count),
            Event::Selected(rect) => self.focus.select(rect, rect.corner(), self.view.topology()),
            Event::Formed(object, generation) => self.play_birth(&object, generation),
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
                self.visit = None;
                self.exploring = None;
                messages.error(text);
            }
            Event::Ages(_) | Event::Detail(_) | Event::Overview(_) | Event::ActivityMap(_) | Event::Failed(_) => {}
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
        } else if !matches!(self.world.opening, Opening::Randomized { .. }) {
            self.tools.note_populated_world();
        }
        self.auto_camera.end_intro();
        self.focus = Focus::Nothing;
        self.settled = None;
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
        if self.settled.as_ref().is_some_and(|settled| !settled.is_still_true(status)) {
            self.settled = None;
            self.exploring = None;
        }
        if self.world.is_recovering() {
            let generation = grouped(status.generation);
            let news = format!(
                "GPU stopped working, so the world has gone back to its last checkpoint, at generation {generation}"
            );
            (self.warn)(format!("the {news}"));
            self.messages.error(format!("The {news}."));
        }
        let is_new_world = self.world.is_arriving();
        if let Some(view) = self.world.set_up_view(status, &mut self.view, &mut self.playback, &mut self.auto_camera) {
            // The age view is chosen in order to watch worlds in it, so a new world keeps it.
            if self.style.view != View::Age {
                self.style.view = view;
            }
        }
        if is_new_world {
            self.note_new_world_for_findings();
        }
    }
}
