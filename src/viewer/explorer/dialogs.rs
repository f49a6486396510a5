//! Messages, questions, and choosing a file.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use bytesize::ByteSize;

use super::command::Command;
use super::widgets;
use crate::editing::LONGEST_CLIPBOARD_TEXT;
use crate::life::Rect;
use crate::viewer::runner::PatternSource;

const NOTICE_TIME: Duration = Duration::from_secs(5);
const MOST_MESSAGES: usize = 4;
const FORMATS: &str = "The ending chooses the format: .rle, .cells or .mc, each also with .gz; .ash for a snapshot; .npy, .png or .pbm for other programs.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Save,
    SavePart(Rect),
    /// Instead of copying it.
    SaveLongPart(Rect),
}

#[derive(Clone, Copy)]
pub enum Question {
    Quit,
    /// With the bytes that history may take.
    TooLargeToUndo(u64),
}

struct Message {
    text: String,
    /// An error has none, and stays until it is dismissed.
    expiry: Option<Instant>,
}

/// What another thread sends when it is done.
enum Outcome {
    Browsed(Option<PathBuf>),
    Finished(Result<String, String>),
}

pub struct Dialogs {
    messages: Vec<Message>,
    question: Option<Question>,
    chooser: Option<Purpose>,
    path: String,
    outcomes: (Sender<Outcome>, Receiver<Outcome>),
    /// How many jobs are running `in_background`.
    jobs: usize,
}

impl Default for Dialogs {
    fn default() -> Self {
        Self { messages: Vec::new(), question: None, chooser: None, path: String::new(), outcomes: channel(), jobs: 0 }
    }
}

impl Dialogs {
    pub fn is_modal(&self) -> bool {
        self.question.is_some() || self.chooser.is_some()
    }

    pub fn show_notice(&mut self, text: String) {
        self.add(Message { text, expiry: Some(Instant::now() + NOTICE_TIME) });
    }

    pub fn show_error(&mut self, text: String) {
        self.add(Message { text, expiry: None });
    }

    fn add(&mut self, message: Message) {
        self.messages.retain(|older| older.text != message.text);
        self.messages.push(message);
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
    }

    /// Returns whether there were any. Notices go too.
    pub fn dismiss_errors(&mut self) -> bool {
        std::mem::take(&mut self.messages).iter().any(|message| message.expiry.is_none())
    }

    pub fn ask(&mut self, question: Question) {
        self.question = Some(question);
    }

    pub fn ask_for_file(&mut self, purpose: Purpose) {
        (self.chooser, self.path) = (Some(purpose), String::new());
    }

    /// Runs `job` on another thread, and shows its notice or its error.
    pub fn in_background(
        &mut self,
        context: &egui::Context,
        job: impl FnOnce() -> Result<String, String> + Send + 'static,
    ) {
        self.jobs += 1;
        self.spawn(context, move || Outcome::Finished(job()));
    }

    pub fn has_jobs(&self) -> bool {
        self.jobs > 0
    }

    fn spawn(&self, context: &egui::Context, job: impl FnOnce() -> Outcome + Send + 'static) {
        let (sender, context) = (self.outcomes.0.clone(), context.clone());
        std::thread::spawn(move || sender.send(job()).map(|()| context.request_repaint()));
    }

    /// Returns what the user has decided, if anything.
    pub fn show(&mut self, context: &egui::Context, canvas: egui::Rect) -> Option<Command> {
        let mut browsed = None;
        while let Ok(outcome) = self.outcomes.1.try_recv() {
            self.jobs -= usize::from(matches!(outcome, Outcome::Finished(_)));
            match outcome {
                Outcome::Browsed(path) => browsed = path,
                Outcome::Finished(Ok(notice)) => self.show_notice(notice),
                Outcome::Finished(Err(error)) => self.show_error(error),
            }
        }
        self.show_messages(context, canvas);
        self.show_question(context).or_else(|| self.show_chooser(context, browsed))
    }

    fn show_messages(&mut self, context: &egui::Context, canvas: egui::Rect) {
        let now = Instant::now();
        self.messages.retain(|message| message.expiry.is_none_or(|expiry| expiry > now));
        if self.messages.is_empty() {
            return;
        }
        self.messages
            .iter()
            .filter_map(|message| message.expiry)
            .for_each(|expiry| context.request_repaint_after(expiry - now));
        let area = egui::Area::new(egui::Id::unique("messages"))
            .pivot(egui::Align2::CENTER_TOP)
            .fixed_pos(canvas.center_top() + egui::vec2(0.0, 12.0));
        area.show(context, |ui| {
            ui.set_max_width((canvas.width() - 48.0).clamp(120.0, 560.0));
            self.messages.retain(|message| {
                let frame = egui::Frame::popup(ui.style()).inner_margin(10.0);
                let is_error = message.expiry.is_none();
                let frame = if is_error { frame.stroke((1.5, ui.visuals().error_fg_color)) } else { frame };
                let is_dismissed = frame.show(ui, |ui| {
                    ui.strong(&message.text);
                    is_error && ui.button("OK").clicked()
                });
                !is_dismissed.inner
            });
        });
    }

    fn show_question(&mut self, context: &egui::Context) -> Option<Command> {
        let (heading, text, verb, command) = match self.question? {
            Question::Quit => {
                ("Discard your drawing?", "You have changed cells that are not saved.".into(), "Discard", Command::Quit)
            }
            Question::TooLargeToUndo(budget) => {
                let text = format!(
                    "This step is too large for the {} that history may take (--history). If you go on, neither it nor \
                     anything before it can be undone or rewound. Where the grid is too large as well, the same goes for \
                     all later steps in this world.",
                    ByteSize(budget)
                );
                ("This cannot be undone", text, "Go on", Command::ForceChange)
            }
        };
        let mut answers = Vec::new();
        let modal = egui::Modal::new(egui::Id::unique("question")).show(context, |ui| {
            ui.set_max_width(420.0);
            ui.heading(heading);
            ui.label(text);
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                answers.extend(ui.button(verb).clicked().then_some(command));
                answers.extend(ui.button("Save first…").clicked().then_some(Command::AskToSave));
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
            });
        });
        self.question.take_if(|_| modal.should_close() || !answers.is_empty());
        answers.pop()
    }

    /// A path can always be typed, since not every desktop has a file browser to call on.
    fn show_chooser(&mut self, context: &egui::Context, mut chosen: Option<PathBuf>) -> Option<Command> {
        let purpose = self.chooser?;
        let modal = egui::Modal::new(egui::Id::unique("file")).show(context, |ui| {
            let (heading, hint) = match purpose {
                Purpose::Open => ("Open a pattern", "RLE, .cells, Life 1.05 or 1.06, macrocell, MCell, a snapshot, an array or a PNG. You can also drop a file on the window."),
                Purpose::Save => ("Save the world", FORMATS),
                Purpose::SavePart(_) | Purpose::SaveLongPart(_) => ("Save the selection", FORMATS),
            };
            ui.set_width(460.0);
            ui.heading(heading);
            if matches!(purpose, Purpose::SaveLongPart(_)) {
                ui.strong(format!("It is too large for the clipboard, which takes {}, but a file can hold it.", ByteSize(LONGEST_CLIPBOARD_TEXT as u64)));
            }
            ui.label(hint);
            ui.add_space(8.0);
            let field = ui.horizontal(|ui| widgets::text_field(ui, "File", &mut self.path, 420.0)).inner;
            let is_entered = widgets::is_entered(&field);
            if !field.has_focus() {
                field.request_focus();
            }
            let path = self.typed_path(purpose);
            // Enter alone never replaces a file.
            let replaces = purpose != Purpose::Open && path.as_ref().is_some_and(|path| path.exists());
            ui.horizontal(|ui| {
                let verb = if replaces { "Replace it" } else if purpose == Purpose::Open { "Open" } else { "Save" };
                if ui.add_enabled(path.is_some(), egui::Button::new(verb)).clicked() || is_entered && !replaces {
                    chosen = path;
                }
                if ui.button("Browse…").clicked() {
                    self.browse(context, purpose);
                }
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
            });
        });
        self.chooser.take_if(|_| chosen.is_some() || modal.should_close());
        chosen.map(|path| match purpose {
            Purpose::Open => {
                let is_in_folder = path.ancestors().skip(1).any(|folder| folder.is_dir());
                let soup = path.to_str().filter(|_| !is_in_folder).and_then(|text| text.parse().ok());
                Command::Open(soup.map_or(PatternSource::Named(path), PatternSource::CatagolueSoup))
            }
            Purpose::Save => Command::Save(path, None),
            Purpose::SavePart(rect) | Purpose::SaveLongPart(rect) => Command::Save(path, Some(rect)),
        })
    }

    fn typed_path(&self, purpose: Purpose) -> Option<PathBuf> {
        let typed = Some(self.path.trim()).filter(|typed| !matches!(*typed, "" | "-"))?;
        let in_home = typed.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let path = in_home.unwrap_or_else(|| typed.into());
        Some(if purpose != Purpose::Open && path.extension().is_none() { path.with_extension("rle") } else { path })
    }

    /// macOS wants the dialog made on this thread, though another may wait for it.
    fn browse(&self, context: &egui::Context, purpose: Purpose) {
        let dialog = rfd::AsyncFileDialog::new();
        let choice: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match purpose {
            Purpose::Open => Box::pin(dialog.pick_file()),
            _ => Box::pin(dialog.set_file_name("world.rle").save_file()),
        };
        self.spawn(context, move || Outcome::Browsed(pollster::block_on(choice).map(|file| file.path().into())));
    }
}
