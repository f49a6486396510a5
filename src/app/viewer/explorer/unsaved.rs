//! Tracks which worlds have a drawing that is not saved. Earlier worlds count too, since Undo can go back to them.

use std::collections::BTreeSet;

use super::dialogs::Question;

#[derive(Default)]
pub struct UnsavedDrawings {
    /// The numbers that the history gives to the worlds with an unsaved drawing.
    worlds: BTreeSet<u64>,
    /// Whether the file browser was opened from the question about quitting, so that the viewer quits after the save.
    pub quits_after_saving: bool,
}

impl UnsavedDrawings {
    pub fn add(&mut self, world: u64) {
        self.worlds.insert(world);
    }

    pub fn remove(&mut self, world: u64) {
        self.worlds.remove(&world);
    }

    pub fn has(&self, world: u64) -> bool {
        self.worlds.contains(&world)
    }

    /// Returns what to ask before quitting from the `present` world, if anything.
    pub fn question(&self, present: u64) -> Option<Question> {
        if self.has(present) {
            Some(Question::Quit)
        } else if self.worlds.is_empty() {
            None
        } else {
            Some(Question::QuitWithEarlierDrawing)
        }
    }
}
