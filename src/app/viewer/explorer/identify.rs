//! The identify tool: a card for the object at the pointer, and a bar for one that was clicked.

use std::sync::Arc;

use egui::{Align2, RichText, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::{Command, OnSelection};
use super::overlay::{Interaction, Overlay};
use super::widgets;
use crate::app::viewer::runner::Request;
use crate::app::viewer::world_view::WorldView;
use crate::census::{IdentifiedObject, PeriodicObject};
use crate::life::Rule;
use crate::support::wording::counted;

pub const UNSUPPORTED_RULE: &str =
    "Objects have names only under a Life-like or isotropic rule without B0, such as B3/S23.";

/// The tool finds an object within this many pixels of the pointer.
const SEARCH_PIXELS: f64 = 12.0;

/// The limits on that distance, in cells, whatever the zoom.
const MIN_SEARCH_CELLS: f64 = 2.0;
const MAX_SEARCH_CELLS: f64 = 48.0;

/// The bar has a fixed width, so that its Close button stays put.
const BAR_WIDTH: f32 = 400.0;

/// An object that was clicked, and so stays marked.
pub struct Pinned {
    pub identified: IdentifiedObject,
    /// The rule under which the object was identified.
    pub rule: Rule,
    pub periodic: Option<Arc<PeriodicObject>>,
    /// Whether the object is there in the present generation.
    pub is_there: bool,
    pub is_followed: bool,
}

impl Pinned {
    pub fn new(identified: IdentifiedObject, rule: Rule) -> Self {
        let periodic = identified.periodic.clone().map(Arc::new);
        Self { is_followed: identified.velocity().is_some(), identified, rule, periodic, is_there: true }
    }

    /// Returns the request that rewinds to when the object formed, or `None` if the object does not repeat.
    pub fn origin_request(&self) -> Option<Request> {
        Some(Request::FindOrigin(self.identified.periodic.clone()?, self.identified.generation))
    }

    pub fn name(&self) -> &str {
        self.identified.common_name().unwrap_or(&self.identified.code)
    }

    /// Shows the object's outline and its bar. The bar has the same buttons for every object, even if some are
    /// disabled, so that no button moves under the pointer.
    pub fn show(&self, overlay: &mut Overlay, view: &WorldView, actions: &mut Actions<'_>) {
        outline(overlay, view, &self.identified, if self.is_there { 1.0 } else { 0.4 });
        overlay.stack("object", Interaction::Clickable, |ui| {
            ui.set_width(BAR_WIDTH.min(ui.available_width()));
            let caption =
                if self.is_there { facts_of(&self.identified) } else { "It is not there in this generation.".into() };
            show_description(ui, &self.identified, &caption);
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                actions.main_button(ui, "Save…", Command::Selection(OnSelection::Save));
                actions.button(ui, None, "Copy", Command::Selection(OnSelection::Copy));
                actions
                    .button(ui, Some(Icon::Rewind), "Watch it form", Command::FindOrigin)
                    .on_hover_text("Rewind to just before it appeared");
                actions.button(ui, Some(Icon::LocateFixed), "Follow it", Command::ToggleFollowShip);
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    actions.icon_button(ui, Icon::X, Command::Unpin)
                });
            });
        });
    }
}

/// Returns how far from the pointer, in cells, the tool searches for an object.
pub fn search_radius(view: &WorldView) -> u32 {
    (SEARCH_PIXELS / view.camera().zoom).clamp(MIN_SEARCH_CELLS, MAX_SEARCH_CELLS) as u32
}

/// Shows a card beside the pointer.
pub fn show_hovered(overlay: &Overlay, view: &WorldView, pointer: egui::Pos2, hovered: &IdentifiedObject) {
    outline(overlay, view, hovered, 1.0);
    overlay.card("hovered", Align2::LEFT_TOP, pointer + vec2(24.0, 24.0), BAR_WIDTH, Interaction::PassThrough, |ui| {
        show_description(ui, hovered, &facts_of(hovered))
    });
}

/// Returns a line such as "oscillator, period 2, 3 cells".
fn facts_of(identified: &IdentifiedObject) -> String {
    let period = identified.periodic.as_ref().map(PeriodicObject::period);
    let kind = match (period, identified.velocity()) {
        (None, _) => String::new(),
        (Some(1), None) => "still life, period 1, ".into(),
        (Some(period), None) => format!("oscillator, period {period}, "),
        (Some(period), Some(velocity)) => format!("spaceship, period {period}, {velocity}, "),
    };
    let bound = if identified.is_whole() { "" } else { "at least " };
    format!("{kind}{bound}{}", counted(identified.cells.cells().len() as u64, "cell"))
}

/// Shows the object's name and code, with a caption under them.
fn show_description(ui: &mut egui::Ui, identified: &IdentifiedObject, caption: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal(|ui| {
            ui.label(widgets::strong(ui, identified.common_name().unwrap_or("(no common name)")));
            ui.add(egui::Label::new(RichText::new(&identified.code).monospace().weak()).truncate());
        });
        ui.add(egui::Label::new(caption).truncate());
    });
}

fn outline(overlay: &Overlay, view: &WorldView, identified: &IdentifiedObject, opacity: f32) {
    let now = identified.periodic.as_ref().map(|object| object.bounds_at(view.shown_generation));
    if let Some(cells) = now.or(identified.cells.bounds()) {
        overlay.outline(view.rect_of(view.nearest_copy(cells)).expand(6.0), opacity);
    }
}
