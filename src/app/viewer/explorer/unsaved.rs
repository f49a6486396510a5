//! Which worlds have drawing that is not saved. Undo can go back to an earlier world, so that counts too.

use std::collections::BTreeSet;

use super::dialogs::Question;

#[derive(Default)]
pub struct UnsavedDrawings {
    /// By the history's numbers.
    worlds: BTreeSet<u64>,
    /// The file browser was opened from the question about quitting.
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

    /// What to ask before quitting from the `present` world, if anything.
    pub fn question(&self, present: u64) -> Option<Question> {
        let question = if self.has(present) { Question::Quit } else { Question::QuitWithEarlierDrawing };
        (!self.worlds.is_empty()).then_some(question)
    }
}
