//! The Objects tab's page for the collection of finds.

use egui::Ui;
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{ListRow, ROW_HEIGHT};
use crate::app::viewer::explorer::collection::{Collection, Entry};
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::thumbnails::Thumbnails;
use crate::app::viewer::explorer::widgets;
use crate::census::ObjectClass;
use crate::support::wording::counted;

#[derive(Default)]
pub struct CollectionPage {
    /// The only class that is listed, if the user has chosen one.
    filter: Option<ObjectClass>,
}

impl CollectionPage {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        collection: &mut Collection,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        widgets::note(
            ui,
            "The rare objects of your settled soups and searches are kept here. Click one to see it born.",
        );
        actions.button(ui, Some(Icon::Telescope), "Keep exploring", Command::StartOrStopExploring);
        let filters =
            [(None, "All"), (Some(ObjectClass::Ship), "Ships"), (Some(ObjectClass::Oscillator), "Oscillators")];
        self.filter = widgets::segments(ui, &filters, self.filter).unwrap_or(self.filter);
        let is_listed = |entry: &&mut Entry| self.filter.is_none_or(|class| class == ObjectClass::of(&entry.find.code));
        let mut listed: Vec<&mut Entry> = collection.entries.iter_mut().filter(is_listed).collect();
        ui.label(widgets::strong(ui, counted(listed.len() as u64, "find")));
        widgets::long_list(ui, listed.len(), ROW_HEIGHT, |ui, index| {
            show_entry(ui, listed[index], thumbnails, actions)
        });
    }
}

fn show_entry(ui: &mut Ui, entry: &mut Entry, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    let rule = widgets::rule_title(&entry.find.rule);
    let source = format!("From {}, under {rule}.", entry.find.origin.description());
    let is_new = entry.is_new;
    let text = entry.text();
    let detail = format!("{rule}, {}", text.detail);
    let picture = thumbnails.of_object(&text.code);
    let row = ListRow { picture, title: &text.title, detail: &detail, figure: "", is_new };
    let row = row.show(ui, ROW_HEIGHT);
    if row.on_hover_text(format!("{}\n{source}", text.tooltip())).clicked() {
        actions.give(Command::ReplayFind(entry.find.clone()));
    }
}
