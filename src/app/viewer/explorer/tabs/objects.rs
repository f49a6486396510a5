//! The Objects tab: the census of the open world, the search of many soups, and the collection.

use egui::Ui;
use lucide_icons::Icon;

use super::collection::CollectionPage;
use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{ListRow, ROW_HEIGHT};
use crate::app::viewer::explorer::census::{Counted, WorldCensus};
use crate::app::viewer::explorer::collection::Collection;
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::soup_search::{Findings, SearchFind, SoupSearch};
use crate::app::viewer::explorer::state::can_name_objects;
use crate::app::viewer::explorer::thumbnails::Thumbnails;
use crate::app::viewer::explorer::{identify, widgets};
use crate::app::viewer::runner::WorldStatus;
use crate::life::CatagolueSymmetry;
use crate::support::wording::{counted, grouped};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ObjectsPage {
    #[default]
    Census,
    Search,
    Collection,
}

#[derive(Default)]
pub struct ObjectsTab {
    pub page: ObjectsPage,
    pub is_rarest_first: bool,
    pub census: WorldCensus,
    pub search: SoupSearch,
    /// The finds that are listed. The list is not updated while the pointer is on it, so that a click gets what it was
    /// aimed at.
    shown_finds: Vec<SearchFind>,
    collection_page: CollectionPage,
}

impl ObjectsTab {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        collection: &mut Collection,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let pages = [
            (ObjectsPage::Census, "In this world"),
            (ObjectsPage::Search, "Search soups"),
            (ObjectsPage::Collection, "Collection"),
        ];
        self.page = widgets::segments(ui, &pages, self.page).unwrap_or(self.page);
        let Some(status) = &actions.state.status else { return };
        match self.page {
            ObjectsPage::Census => self.show_census(ui, status, collection, thumbnails, actions),
            ObjectsPage::Search => self.show_search(ui, status, collection, thumbnails, actions),
            ObjectsPage::Collection => self.collection_page.show(ui, collection, thumbnails, actions),
        }
    }

    fn show_census(
        &mut self,
        ui: &mut Ui,
        status: &WorldStatus,
        collection: &Collection,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        if let WorldCensus::Done(census) = &mut self.census {
            show_summary(ui, census, status, actions);
            let orders = [(false, "Commonest first"), (true, "Rarest first")];
            self.is_rarest_first = widgets::segments(ui, &orders, self.is_rarest_first).unwrap_or(self.is_rarest_first);
            widgets::long_list(ui, census.kinds.len(), ROW_HEIGHT, |ui, place| {
                let index = if self.is_rarest_first { census.by_rarity[place] } else { place };
                show_kind(ui, census, index, collection, thumbnails, actions);
            });
        } else if self.census.is_busy() {
            show_progress(ui, &self.census);
            actions.button(ui, None, "Stop counting", Command::StopCounting);
        } else if !can_name_objects(status) {
            ui.label(identify::UNSUPPORTED_RULE);
        } else {
            ui.label(match &self.census {
                WorldCensus::Failed(cause) => cause,
                _ => "Name and count every still life, oscillator and spaceship in this world.",
            });
            actions.main_button(ui, "Count the objects", Command::Count(None));
            ui.add_space(4.0);
            ui.label("A soup leaves its rarest objects at its end.");
            actions.button(ui, Some(Icon::FastForward), "Run until it settles", Command::RunUntilSettled);
        }
    }

    fn show_search(
        &mut self,
        ui: &mut Ui,
        status: &WorldStatus,
        collection: &Collection,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let search = &mut self.search;
        widgets::note(ui, "Runs small random soups to their end, and keeps the rarest things that they leave.");
        ui.add_enabled_ui(!search.is_running(), |ui| {
            widgets::labelled(ui, "Symmetry", |ui| {
                let list = egui::ComboBox::from_id_salt("symmetry").selected_text(search.symmetry.to_string());
                let list = list.width(ui.available_width()).height(widgets::MAX_LIST_HEIGHT).show_ui(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for symmetry in CatagolueSymmetry::ALL {
                        ui.selectable_value(&mut search.symmetry, symmetry, symmetry.to_string());
                    }
                });
                list.response.accessible_name("Symmetry");
            });
        });
        widgets::note(ui, "C1 soups are not symmetric. The others are, and leave rarer objects.");
        let label = if search.is_running() {
            "Stop searching"
        } else if search.can_go_on(&status.rule) {
            "Go on searching"
        } else {
            "Start searching"
        };
        actions.main_button(ui, label, Command::StartOrStopSearch);
        let Some(findings) = &search.findings else { return };
        ui.add_space(2.0);
        widgets::fact(ui, "Soups", &grouped(findings.soups));
        widgets::fact(ui, "Rate", &format!("{} a second", grouped(findings.soups_per_second as u64)));
        widgets::fact(ui, "Kinds found", &grouped(findings.kinds));
        widgets::fact(ui, "Ships", &counted(findings.kinds_of_ship as u64, "kind"));
        widgets::note(ui, "Rare ships and other rare finds are kept under Collection.");
        widgets::heading(ui, "Rarest finds");
        let is_pointed_at = ui.rect_contains_pointer(ui.available_rect_before_wrap().with_max_y(f32::INFINITY));
        if !is_pointed_at || self.shown_finds.is_empty() || findings.finds.is_empty() {
            self.shown_finds.clone_from(&findings.finds);
        }
        widgets::long_list(ui, self.shown_finds.len(), ROW_HEIGHT, |ui, index| {
            show_find(ui, &self.shown_finds[index], findings, collection, thumbnails, actions);
        });
    }
}

fn show_progress(ui: &mut Ui, census: &WorldCensus) {
    let (text, done) = match census {
        WorldCensus::Counting(_, task, done) => (format!("{task}: {:.0}%", 100.0 * done), *done),
        _ => ("copying the cells".into(), 0.0),
    };
    ui.weak(format!("Counting the objects; {text}"));
    widgets::progress_bar(ui, done, "Counting the objects");
}

fn show_summary(ui: &mut Ui, census: &Counted, status: &WorldStatus, actions: &mut Actions<'_>) {
    let objects = counted(census.total(), "object");
    let kinds = counted(census.kinds.len() as u64, "kind");
    ui.label(widgets::strong(ui, format!("{objects} of {kinds}")));
    let place = if census.part.is_some() { "the selection" } else { "the world" };
    let when = if census.has_looked_ahead { "once it settles at" } else { "at" };
    widgets::note(ui, &format!("In {place}, {when} generation {}", grouped(census.generation)));
    // The buttons are always there, so that the list does not move when the world runs on.
    ui.add_enabled_ui(!census.is_current(status), |ui| {
        ui.horizontal(|ui| {
            actions.button(ui, Some(Icon::RefreshCw), "Count again", Command::Count(census.part));
            ui.add_enabled_ui(census.is_of_same_history(status), |ui| {
                let label = if status.generation < census.generation { "Go on to it" } else { "Go back to it" };
                actions
                    .button(ui, None, label, Command::GoTo(census.generation))
                    .on_hover_text("Ships have moved since");
            });
        });
    });
}

/// Shows the row of the kind at `index` in the census. A click on it flies to the next object of that kind.
pub fn show_kind(
    ui: &mut Ui,
    census: &mut Counted,
    index: usize,
    collection: &Collection,
    thumbnails: &mut Thumbnails,
    actions: &mut Actions<'_>,
) {
    let Some(status) = &actions.state.status else { return };
    let counted = &census.kinds[index];
    let kind = &counted.kind;
    let visits = counted.visits;
    let visited = if visits == 0 || kind.count == 1 {
        String::new()
    } else {
        format!("{} of ", (visits - 1) % kind.places.len() + 1)
    };
    let row = ListRow {
        picture: thumbnails.of_object(&kind.code),
        title: &counted.text.title,
        detail: &counted.text.detail,
        figure: &(visited + &grouped(kind.count)),
        is_new: collection.is_new(&status.rule, &kind.code),
    };
    let row = row.show(ui, ROW_HEIGHT);
    if row.on_hover_text(format!("{}\nClick to go to the next one.", counted.text.tooltip())).clicked() {
        let place = census.kinds[index].visit();
        actions.give(census.visit_command(&census.kinds[index].kind, place, status));
    }
}

fn show_find(
    ui: &mut Ui,
    SearchFind { text, count, soup }: &SearchFind,
    findings: &Findings,
    collection: &Collection,
    thumbnails: &mut Thumbnails,
    actions: &mut Actions<'_>,
) {
    let rule = findings.series.rule();
    let picture = thumbnails.of_object(&text.code);
    let is_new = collection.is_new(rule, &text.code);
    let row = ListRow { picture, title: &text.title, detail: &text.detail, figure: &grouped(*count), is_new };
    let row = row.show(ui, ROW_HEIGHT);
    let row = row.on_hover_text(format!("{}\nClick to watch it come out of {soup}.", text.tooltip()));
    actions.attach(row, Command::OpenFind { soup: soup.clone(), rule: rule.clone(), name: text.title.clone() });
}
