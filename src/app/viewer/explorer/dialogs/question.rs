//! Asks before something is lost.

use bytesize::ByteSize;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::GAP;

#[derive(Clone, Copy)]
pub enum Question {
    Quit,
    QuitWithEarlierDrawing,
    /// A change is too large for the history's budget, which is given in bytes.
    TooLargeToUndo(u64),
}

/// The words of a question, and the two answers that it has besides Cancel.
struct Prompt {
    title: &'static str,
    text: String,
    /// The answer that loses nothing. It gets the main button.
    careful: Answer,
    /// The answer that accepts the loss.
    destructive: Answer,
}

struct Answer {
    label: &'static str,
    command: Command,
}

impl Question {
    pub fn show(self, ui: &mut egui::Ui, actions: &mut Actions<'_>) {
        let Prompt { title, text, careful, destructive } = self.prompt();
        widgets::title(ui, title);
        ui.label(text);
        ui.add_space(GAP);
        widgets::button_row(ui, |ui| {
            let buttons = [
                actions.main_button(ui, careful.label, careful.command),
                actions.button(ui, None, destructive.label, destructive.command),
                ui.button("Cancel"),
            ];
            if buttons.iter().any(egui::Response::clicked) {
                ui.close();
            }
        });
    }

    fn prompt(self) -> Prompt {
        match self {
            Self::Quit => Prompt {
                title: "Discard your drawing?",
                text: "You have changed cells that are not saved.".into(),
                careful: Answer { label: "Save first…", command: Command::AskToSaveAndQuit },
                destructive: Answer { label: "Discard", command: Command::Quit },
            },
            Self::QuitWithEarlierDrawing => Prompt {
                title: "Discard an earlier drawing?",
                text: "You drew on an earlier world, and did not save it. Undo goes back to that world.".into(),
                careful: Answer { label: "Undo", command: Command::Undo },
                destructive: Answer { label: "Discard", command: Command::Quit },
            },
            Self::TooLargeToUndo(budget) => Prompt {
                title: "This cannot be undone",
                text: format!(
                    "This step is too large for the {} that history may take (--history). If you go on, neither it nor \
                     anything before it can be undone or rewound. Where the grid is too large as well, the same goes \
                     for all later steps in this world.",
                    ByteSize(budget)
                ),
                careful: Answer { label: "Save first…", command: Command::AskToSave },
                destructive: Answer { label: "Go on", command: Command::ForceChange },
            },
        }
    }
}
