//! The identify tool: a card for the object at the pointer, and a bar for one that was clicked.

use std::sync::Arc;

use super::command::{Command, OnSelection};
use super::widgets::{self, button, toggle};
use crate::census::{IdentifiedObject, IsotropicRule, PeriodicObject};
use crate::life::Rule;
use crate::render::Palette;
use crate::viewer::runner::Request;
use crate::viewer::world_view::WorldView;
use crate::wording::grouped;

pub const UNSUPPORTED_RULE: &str =
    "Objects have names only under a Life-like or isotropic rule without B0, such as B3/S23.";

/// An object is found from this many pixels away, within these many cells.
const REACH_PIXELS: f64 = 12.0;
const REACH_CELLS: std::ops::RangeInclusive<f64> = 2.0..=48.0;

/// An object that was clicked, and so stays marked.
pub struct Pinned {
    pub identified: IdentifiedObject,
    /// The rule under which it is that object.
    pub rule: Rule,
    pub periodic: Option<Arc<PeriodicObject>>,
    /// Whether it is there in the present generation.
    pub is_there: bool,
    pub is_followed: bool,
}

impl Pinned {
    pub fn new(identified: IdentifiedObject, rule: Rule) -> Self {
        let periodic = identified.periodic.clone().map(Arc::new);
        Self { is_followed: identified.velocity().is_some(), identified, rule, periodic, is_there: true }
    }

    /// Asks to go back to when it formed. There is no such time for what does not repeat.
    pub fn origin_request(&self) -> Option<Request> {
        Some(Request::FindOrigin(self.identified.periodic.clone()?, self.identified.generation))
    }

    pub fn show(&self, painter: &egui::Painter, view: &WorldView, palette: &Palette, commands: &mut Vec<Command>) {
        let mut faded = painter.clone();
        faded.set_opacity(if self.is_there { 1.0 } else { 0.4 });
        outline(&faded, view, palette, &self.identified);
        widgets::bar(painter, true, |ui| {
            describe(ui, &self.identified);
            ui.horizontal(|ui| {
                button(ui, "Copy", Command::Selection(OnSelection::Copy), commands);
                if let Some(periodic) = &self.periodic {
                    button(ui, "Watch it form", Command::FindOrigin, commands)
                        .on_hover_text("Rewind to just before it appeared");
                    if periodic.is_ship() {
                        toggle(ui, "Follow it", self.is_followed, Command::FollowShip, commands);
                    }
                }
                button(ui, "Close", Command::Unpin, commands).on_hover_text("Esc");
                if !self.is_there {
                    ui.weak("It is not there in this generation.");
                }
            });
        });
    }
}

pub fn can_name_objects(view: &WorldView) -> bool {
    view.status.as_ref().is_some_and(|status| IsotropicRule::of_world(&status.rule, status.topology.edges()).is_ok())
}

/// How far from the pointer an object is found, in cells.
pub fn search_radius(view: &WorldView) -> u32 {
    (REACH_PIXELS / view.camera().zoom).clamp(*REACH_CELLS.start(), *REACH_CELLS.end()) as u32
}

/// Shows a card beside the pointer.
pub fn show_hovered(painter: &egui::Painter, view: &WorldView, palette: &Palette, hovered: Option<&IdentifiedObject>) {
    let Some(pointer) = painter.ctx().pointer_hover_pos() else { return };
    let card = |contents: &dyn Fn(&mut egui::Ui)| {
        let area = egui::Area::new(egui::Id::unique("object")).interactable(false).order(egui::Order::Tooltip);
        area.fixed_pos(pointer + egui::vec2(20.0, 20.0)).show(painter.ctx(), |ui| {
            ui.set_max_width(420.0);
            egui::Frame::popup(ui.style()).show(ui, contents)
        });
    };
    if !can_name_objects(view) {
        card(&|ui| drop(ui.label(UNSUPPORTED_RULE)));
    } else if let Some(identified) = hovered {
        outline(painter, view, palette, identified);
        card(&|ui| describe(ui, identified));
    }
}

fn describe(ui: &mut egui::Ui, identified: &IdentifiedObject) {
    let period = identified.periodic.as_ref().map(PeriodicObject::period);
    let kind = match (period, identified.velocity()) {
        (None, _) => String::new(),
        (Some(1), None) => "still life, period 1, ".into(),
        (Some(period), None) => format!("oscillator, period {period}, "),
        (Some(period), Some(velocity)) => format!("spaceship, period {period}, {velocity}, "),
    };
    ui.horizontal(|ui| {
        ui.strong(identified.common_name().unwrap_or("(no common name)"));
        ui.add(egui::Label::new(egui::RichText::new(&identified.code).monospace()).truncate());
    });
    let bound = if identified.is_whole() { "" } else { "at least " };
    ui.label(format!("{kind}{bound}{} cells", grouped(identified.cells.cells().len() as u64)));
}

fn outline(painter: &egui::Painter, view: &WorldView, palette: &Palette, identified: &IdentifiedObject) {
    let generation = view.shown_generation;
    let now = identified.periodic.as_ref().map(|object| object.bounds_at(generation));
    if let Some(cells) = now.or(identified.cells.bounds()) {
        widgets::outline(painter, view.rect_of(view.nearest_copy(cells)).expand(4.0), palette);
    }
}
