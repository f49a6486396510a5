//! The dialogs, of which at most one is open at a time.

mod file_browser;
mod help;
mod listing;
mod question;
mod rule_gallery;

use std::path::PathBuf;

use super::actions::Actions;
use super::command::HelpPage;
use super::thumbnails::Thumbnails;
use crate::app::viewer::theme::WIDE;
use crate::world::WorldSpec;
use file_browser::FileBrowser;
pub use file_browser::Purpose;
pub use question::Question;
use rule_gallery::RuleGallery;

enum Dialog {
    Question(Question),
    Files(FileBrowser),
    Help(HelpPage),
    Rules(RuleGallery),
}

#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    /// The folder that the file browser showed last. Until there is one, the browser starts in the working folder.
    last_folder: Option<PathBuf>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn ask(&mut self, question: Question) {
        self.open = Some(Dialog::Question(question));
    }

    /// Opens the file browser. If it is for saving, it offers a file name that is made from `title`.
    pub fn ask_for_file(&mut self, purpose: Purpose, title: &str, world: &WorldSpec) {
        let folder = self.last_folder.clone().or_else(|| std::env::current_dir().ok()).or_else(dirs::home_dir);
        self.open = Some(Dialog::Files(FileBrowser::new(purpose, folder.unwrap_or_default(), title, world)));
    }

    pub fn show_help(&mut self, page: HelpPage) {
        self.open = Some(Dialog::Help(page));
    }

    pub fn show_rule_gallery(&mut self, context: &egui::Context) {
        self.open = Some(Dialog::Rules(RuleGallery::new(context)));
    }

    pub fn is_busy(&self) -> bool {
        matches!(&self.open, Some(Dialog::Rules(gallery)) if gallery.is_busy())
    }

    pub fn show(&mut self, context: &egui::Context, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let Some(dialog) = &mut self.open else { return };
        // A height of 0 lets the dialog be as tall as its contents.
        let (name, wanted) = match dialog {
            Dialog::Question(_) => ("question", egui::vec2(400.0, 0.0)),
            Dialog::Files(_) => ("files", egui::vec2(680.0, 500.0)),
            Dialog::Help(HelpPage::Basics) => ("help", egui::vec2(720.0, 490.0)),
            Dialog::Help(HelpPage::Keys) => ("keys", egui::vec2(720.0, 960.0)),
            Dialog::Rules(_) => ("rules", egui::vec2(836.0, 600.0)),
        };
        let size = wanted.min(context.content_rect().size() - egui::Vec2::splat(4.0 * WIDE)).max(egui::Vec2::ZERO);
        let frame = egui::Frame::window(&context.global_style());
        let modal =
            egui::Modal::new(egui::Id::unique(name)).frame(frame).backdrop_color(egui::Color32::from_black_alpha(140));
        let shown = modal.show(context, |ui| {
            ui.set_width(size.x);
            if size.y > 0.0 {
                ui.set_height(size.y);
            }
            match dialog {
                Dialog::Question(question) => question.show(ui, actions),
                Dialog::Files(browser) => browser.show(ui, thumbnails, actions),
                Dialog::Help(page) => help::show(ui, page, thumbnails, actions),
                Dialog::Rules(gallery) => gallery.show(ui, actions),
            }
        });
        if shown.should_close() {
            if let Some(Dialog::Files(browser)) = self.open.take() {
                self.last_folder = Some(browser.into_folder());
            }
            context.request_repaint();
        }
    }
}
