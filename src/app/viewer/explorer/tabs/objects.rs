//! The Objects tab: the census of the open world, and the search of many soups.

use egui::Ui;
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::cards::{ListRow, ROW_HEIGHT};
use crate::app::viewer::explorer::census::{Counted, WorldCensus};
use crate::app::viewer::explorer::command::Command;
use crate::app::viewer::explorer::soup_search::{Find, Findings, SoupSearch};
use crate::app::viewer::explorer::state::can_name_objects;
use crate::app::viewer::explorer::thumbnails::Thumbnails;
use crate::app::viewer::explorer::{identify, widgets};
use crate::app::viewer::runner::WorldStatus;
use crate::census::{apgcode, names};
use crate::life::CatagolueSymmetry;
use crate::soups::rarity::Rarity;
use crate::support::wording::{counted, grouped};

/// A row gives an object's rarity only if it is at most one in this many objects. For a commoner object, the list's own
/// counts say more.
const MIN_ONE_IN_SHOWN: f64 = 10_000.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ObjectsPage {
    #[default]
    Census,
    Search,
}

#[derive(Default)]
pub struct ObjectsTab {
    pub page: ObjectsPage,
    pub is_rarest_first: bool,
    pub census: WorldCensus,
    pub search: SoupSearch,
    /// The finds that are listed. The list is not updated while the pointer is on it, so that a click gets what it was
    /// aimed at.
    shown_finds: Vec<Find>,
}

impl ObjectsTab {
    pub fn show(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
        let pages = [(ObjectsPage::Census, "In this world"), (ObjectsPage::Search, "Search soups")];
        self.page = widgets::segments(ui, &pages, self.page).unwrap_or(self.page);
        let Some(status) = &actions.state.status else { return };
        match self.page {
            ObjectsPage::Census => self.show_census(ui, status, thumbnails, actions),
            ObjectsPage::Search => self.show_search(ui, status, thumbnails, actions),
        }
    }

    fn show_census(
        &mut self,
        ui: &mut Ui,
        status: &WorldStatus,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        if let WorldCensus::Done(census) = &mut self.census {
            show_summary(ui, census, status, actions);
            let orders = [(false, "Commonest first"), (true, "Rarest first")];
            self.is_rarest_first = widgets::segments(ui, &orders, self.is_rarest_first).unwrap_or(self.is_rarest_first);
            widgets::long_list(ui, census.kinds.len(), ROW_HEIGHT, |ui, place| {
                let index = if self.is_rarest_first { census.by_rarity[place] } else { place };
                show_kind(ui, census, index, thumbnails, actions);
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
        widgets::note(ui, "C1 has none. The C and D soups turn or mirror, and leave rarer objects.");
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
        widgets::heading(ui, "Rarest finds");
        let is_pointed_at = ui.rect_contains_pointer(ui.available_rect_before_wrap().with_max_y(f32::INFINITY));
        if !is_pointed_at || self.shown_finds.is_empty() || findings.finds.is_empty() {
            self.shown_finds.clone_from(&findings.finds);
        }
        widgets::long_list(ui, self.shown_finds.len(), ROW_HEIGHT, |ui, index| {
            show_find(ui, &self.shown_finds[index], findings, thumbnails, actions);
        });
    }
}

pub fn show_progress(ui: &mut Ui, census: &WorldCensus) {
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
    widgets::note(ui, &format!("In {place}, at generation {}", grouped(census.generation)));
    // The buttons are always there, so that the list does not move when the world runs on.
    ui.add_enabled_ui(!census.is_current(status), |ui| {
        ui.horizontal(|ui| {
            actions.button(ui, Some(Icon::RefreshCw), "Count again", Command::Count(census.part));
            ui.add_enabled_ui(census.is_of_same_history(status), |ui| {
                actions
                    .button(ui, None, "Go back to it", Command::GoTo(census.generation))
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
    thumbnails: &mut Thumbnails,
    actions: &mut Actions<'_>,
) {
    let counted = &mut census.kinds[index];
    let kind = &counted.kind;
    let visits = counted.visits;
    let visited = if visits == 0 || kind.count == 1 {
        String::new()
    } else {
        format!("{} of ", (visits - 1) % kind.places.len() + 1)
    };
    let row = ListRow {
        picture: thumbnails.of_object(&kind.code),
        title: counted.name(),
        detail: &detail(&kind.code, counted.rarity),
        figure: &(visited + &grouped(kind.count)),
    };
    let hover_text = format!("{}\nClick to go to the next one.", tooltip(&kind.code, counted.rarity));
    if row.show(ui, ROW_HEIGHT).on_hover_text(hover_text).clicked() {
        actions.give(Command::Visit(counted.visit()));
    }
}

fn show_find(ui: &mut Ui, find: &Find, findings: &Findings, thumbnails: &mut Thumbnails, actions: &mut Actions<'_>) {
    let Find { code, count, soup } = find;
    let rule = findings.series.rule();
    let title = names::of(code).unwrap_or(code);
    let rarity = Rarity::of(rule, code);
    let row =
        ListRow { picture: thumbnails.of_object(code), title, detail: &detail(code, rarity), figure: &grouped(*count) };
    let row = row
        .show(ui, ROW_HEIGHT)
        .on_hover_text(format!("{}\nClick to watch it come out of {soup}.", tooltip(code, rarity)));
    actions.attach(row, Command::OpenFind { soup: soup.clone(), rule: rule.clone(), name: title.into() });
}

/// Returns the second line of an object's row: its class, as its apgcode gives it, and its rarity if it is rare.
fn detail(code: &str, rarity: Option<Rarity>) -> String {
    let (prefix, number) = code.split('_').next().and_then(|start| start.split_at_checked(2)).unwrap_or_default();
    let class = match prefix {
        "xs" => "still life".into(),
        "xp" => format!("period {number}"),
        "xq" => "spaceship".into(),
        _ if code == apgcode::PATHOLOGICAL => "still changing".into(),
        _ => code.to_owned(),
    };
    match rarity {
        Some(rarity) if rarity.one_in() >= MIN_ONE_IN_SHOWN => format!("{class}, {rarity} objects"),
        _ => class,
    }
}

fn tooltip(code: &str, rarity: Option<Rarity>) -> String {
    match rarity {
        Some(rarity) => format!("{code}\nAmong the objects of Catagolue's census, it is {rarity}."),
        None => code.into(),
    }
}
