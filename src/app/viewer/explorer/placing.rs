//! Acts on the pattern that is being pasted, on the selection and on the pinned object, and previews what is being
//! placed.

use std::path::PathBuf;

use super::command::OnSelection;
use super::dialogs::Purpose;
use super::focus::Focus;
use super::open_world::Opening;
use super::{Explorer, outlook};
use crate::app::usage::{self, with_advice};
use crate::app::viewer::runner::WorldCommand;
use crate::life::Rect;
use crate::pattern::Notes;

impl Explorer {
    /// Applies an action to the pattern that is being pasted, the pinned object or the selection.
    pub(super) fn act_on_focus(&mut self, action: OnSelection, context: &egui::Context) {
        let aim = self.tools.aim(&self.view);
        match (action, &mut self.tools.paste, &mut self.focus) {
            (OnSelection::Turn(next), Some(paste), _) => paste.orientation = paste.orientation.then(next),
            (OnSelection::Nudge(by), Some(paste), _) => paste.nudge(aim, by),
            (OnSelection::Advance, Some(paste), _) => {
                if let Err(error) = paste.advance(aim, context) {
                    self.messages.error(format!("It cannot be advanced: {}", with_advice(&error)));
                }
            }
            (OnSelection::Copy, _, Focus::Object(pinned)) => match pinned.cells.clone() {
                Some(cells) => self.view.runner.ask(WorldCommand::CopyObject(cells)),
                None => self.messages.notice("Its cells are not known yet."),
            },
            (OnSelection::Save, _, Focus::Object(pinned)) => {
                self.controls.dialogs.ask_for_file(Purpose::SaveObject, &pinned.name(), &self.world.spec)
            }
            (OnSelection::Save, _, Focus::Selection(selection)) => {
                self.controls.dialogs.ask_for_file(Purpose::SavePart(selection.rect), "selection", &self.world.spec)
            }
            (OnSelection::Census, _, Focus::Selection(_)) => self.count(self.focus.selected()),
            (OnSelection::Deselect, _, Focus::Selection(_)) => self.focus = Focus::Nothing,
            (_, _, Focus::Selection(selection)) => {
                match action {
                    OnSelection::OpenAsWorld => self.world.opening = Opening::Usual,
                    // The world stands still while a part of it is moved.
                    OnSelection::Nudge(_) | OnSelection::Advance if self.playback.is_playing => {
                        self.playback.pause(&self.view)
                    }
                    _ => {}
                }
                selection.apply(action, &self.view, self.controls.world_tab.density());
            }
            _ => self.messages.notice("Nothing is selected. Drag with the Select tool, or press Ctrl+A."),
        }
    }

    /// Saves the pinned object. If it comes from a soup that has had no edit, the file says how to see it there.
    pub(super) fn save_object(&mut self, path: PathBuf) {
        let Some((pinned, cells)) = self.focus.pinned().and_then(|pinned| Some((pinned, pinned.cells.clone()?))) else {
            self.messages.error("Nothing was saved, since the object has gone. Click it again with Identify.");
            return;
        };
        let mut comments: Vec<String> = pinned.code().map(String::from).into_iter().collect();
        let is_unedited = self.view.status.as_ref().is_some_and(|status| !status.is_edited);
        let mut flags = vec!["--gens".into(), cells.generation().to_string()];
        flags.extend(usage::close_up_arguments(pinned.bounds.middle()));
        if self.world.spec.is_random() && is_unedited {
            comments.extend(usage::command(&self.world.spec, "view", &flags));
        }
        let notes = Notes { name: Some(pinned.name()), author: None, comments };
        self.view.runner.ask(WorldCommand::SaveObject(path, cells, notes));
    }

    /// Keeps the outlook up to date while something is being placed in a paused world. Returns the part of the world
    /// that it needs.
    pub(super) fn update_outlook(&mut self, context: &egui::Context) -> Option<Rect> {
        let aim = self.tools.aim(&self.view);
        let placed = match (&self.tools.paste, self.focus.selection_mut()) {
            (Some(paste), _) => Some(paste.rect_centred_on(aim)),
            (None, Some(selection)) => {
                selection.is_being_placed &= !self.playback.is_running();
                selection.is_being_placed.then_some(selection.rect)
            }
            (None, None) => None,
        };
        let placed = placed.filter(|_| !self.playback.is_running());
        let surroundings = placed.and_then(|placed| outlook::surroundings_of(placed, self.view.topology()));
        if surroundings.is_some() {
            let paste = self.tools.paste.as_ref().map(|paste| paste.edit(aim));
            self.outlook.get_or_insert_default().update(paste, context);
        } else {
            self.outlook = None;
        }
        surroundings
    }
}
