//! Notices, which disappear by themselves, and errors, which stay until they are dismissed.

use std::time::{Duration, Instant};

use lucide_icons::Icon;

use super::overlay::{Interaction, Overlay};
use super::widgets;
use crate::app::viewer::background_job::BackgroundJob;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, TITLE, WIDE};

const NOTICE_TIME: Duration = Duration::from_secs(6);
const MAX_MESSAGES: usize = 3;

struct Message {
    text: String,
    /// The time at which a notice disappears. It is `None` for an error.
    expiry: Option<Instant>,
}

#[derive(Default)]
pub struct Messages {
    shown: Vec<Message>,
    /// The jobs that are running on other threads. Each sends a notice or an error when it is done.
    jobs: Vec<BackgroundJob<Result<String, String>>>,
}

impl Messages {
    pub fn notice(&mut self, text: impl Into<String>) {
        self.add(Message { text: text.into(), expiry: Some(Instant::now() + NOTICE_TIME) });
    }

    pub fn error(&mut self, text: impl Into<String>) {
        self.add(Message { text: text.into(), expiry: None });
    }

    pub fn withdraw(&mut self, text: &str) {
        self.shown.retain(|message| message.text != text);
    }

    fn add(&mut self, message: Message) {
        self.withdraw(&message.text);
        self.shown.push(message);
        self.shown.drain(..self.shown.len().saturating_sub(MAX_MESSAGES));
    }

    pub fn has_errors(&self) -> bool {
        self.shown.iter().any(Message::is_error)
    }

    pub fn dismiss_errors(&mut self) {
        self.shown.retain(|message| !message.is_error());
    }

    /// Runs `job` on another thread, and shows its notice or its error.
    pub fn in_background(
        &mut self,
        context: &egui::Context,
        job: impl FnOnce() -> Result<String, String> + Send + 'static,
    ) {
        self.jobs.push(BackgroundJob::for_result(context, job));
    }

    pub fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    fn take_job_results(&mut self) {
        for job in std::mem::take(&mut self.jobs) {
            let is_finished = job.is_finished();
            match job.next_message() {
                Some(Ok(notice)) => self.notice(notice),
                Some(Err(error)) => self.error(error),
                // A job that has ended without a result has panicked.
                None if is_finished => {}
                None => self.jobs.push(job),
            }
        }
    }

    pub fn show(&mut self, overlay: &mut Overlay) {
        self.take_job_results();
        let now = Instant::now();
        self.shown.retain(|message| message.expiry.is_none_or(|expiry| expiry > now));
        for (index, message) in std::mem::take(&mut self.shown).into_iter().enumerate() {
            // Only an error has a button.
            let interaction = if message.is_error() { Interaction::Clickable } else { Interaction::PassThrough };
            let mut is_dismissed = false;
            overlay.stack(&format!("message {}", index + 1), interaction, |ui| {
                if let Some(expiry) = message.expiry {
                    ui.request_repaint_after(expiry - now);
                }
                is_dismissed = message.show(ui);
            });
            if !is_dismissed {
                self.shown.push(message);
            }
        }
    }
}

impl Message {
    fn is_error(&self) -> bool {
        self.expiry.is_none()
    }

    /// Shows the message, and returns whether the user dismissed it.
    fn show(&self, ui: &mut egui::Ui) -> bool {
        let colours = theme::colours(ui);
        let is_error = self.is_error();
        let (icon, ink) = if is_error { (Icon::TriangleAlert, colours.error) } else { (Icon::Info, colours.accent) };
        let row = ui.horizontal(|ui| {
            ui.label(widgets::icon(icon, TITLE).color(ink));
            let width = ui.available_width() - CONTROL_HEIGHT - WIDE;
            let text = ui.painter().layout(
                self.text.clone(),
                egui::FontId::proportional(theme::BODY),
                colours.strong_text,
                width,
            );
            let label = ui.label(text);
            // A screen reader reads a live region aloud as soon as it appears.
            ui.accesskit_node_builder(label.id, |node| node.set_live(egui::accesskit::Live::Polite));
            is_error && widgets::icon_button(ui, Icon::X, "Dismiss", None, CONTROL_HEIGHT).clicked()
        });
        row.inner
    }
}
