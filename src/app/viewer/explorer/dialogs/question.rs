//! Asks before something is lost.

use bytesize::ByteSize;

use super::button_row;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::GAP;

#[derive(Clone, Copy)]
pub enum Question {
    Quit,
    QuitWithEarlierDrawing,
    /// With the bytes that history may take.
    TooLargeToUndo(u64),
}

impl Question {
    pub fn show(self, ui: &mut egui::Ui, actions: &mut Actions<'_>) {
        let (title, text, verb, command) = match self {
            Self::Quit => {
                ("Discard your drawing?", "You have changed cells that are not saved.".into(), "Discard", Command::Quit)
            }
            Self::QuitWithEarlierDrawing => {
                let text = "You drew on an earlier world, and did not save it. Undo goes back to that world.".into();
                ("Discard an earlier drawing?", text, "Discard", Command::Quit)
            }
            Self::TooLargeToUndo(budget) => {
                let text = format!(
                    "This step is too large for the {} that history may take (--history). If you go on, neither it nor \
                     anything before it can be undone or rewound. Where the grid is too large as well, the same goes for \
                     all later steps in this world.",
                    ByteSize(budget)
                );
                ("This cannot be undone", text, "Go on", Command::ForceChange)
            }
        };
        widgets::title(ui, title);
        ui.label(text);
        ui.add_space(GAP);
        button_row(ui, |ui| {
            let (careful, its_command) = match self {
                Self::Quit => ("Save first…", Command::AskToSaveAndQuit),
                Self::QuitWithEarlierDrawing => ("Undo", Command::Undo),
                Self::TooLargeToUndo(_) => ("Save first…", Command::AskToSave),
            };
            let answers = [
                actions.main_button(ui, careful, its_command),
                actions.button(ui, None, verb, command),
                ui.button("Cancel"),
            ];
            if answers.iter().any(egui::Response::clicked) {
                ui.close();
            }
        });
    }
}
