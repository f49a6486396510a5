//! The identify tool: a card for the object at the pointer, and a bar for one that was clicked.

use std::sync::Arc;

use egui::{Align2, RichText, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::analysis::Analysis;
use super::command::{Command, OnSelection};
use super::overlay::{Interaction, Overlay};
use super::widgets;
use crate::app::object_text;
use crate::app::viewer::runner::{PickedCell, Request};
use crate::app::viewer::world_view::WorldView;
use crate::census::{IdentifiedObject, ObjectClass, PeriodicObject, Velocity};
use crate::life::{Rect, Rule};
use crate::support::wording::{counted, grouped};
use crate::world::identify::PatternKind;
use crate::world::simulation::Capture;

pub const UNSUPPORTED_RULE: &str =
    "Objects have names only under a Life-like or isotropic rule without B0, such as B3/S23.";

/// The tool finds an object within this many pixels of the pointer.
const SEARCH_PIXELS: f64 = 12.0;

/// The limits on that distance, in cells, whatever the zoom.
const MIN_SEARCH_CELLS: f64 = 2.0;
const MAX_SEARCH_CELLS: f64 = 48.0;

/// The bar has a fixed width, so that its Close button stays put.
pub const BAR_WIDTH: f32 = 400.0;

/// An object that was clicked, and so stays marked. It is first known only by the cells near the click, and the
/// analysis may then find that those are a part of something larger.
pub struct Pinned {
    /// The object's cells, once they are known, and their box.
    pub cells: Option<Arc<Capture>>,
    pub bounds: Rect,
    /// The generation at which the object was clicked.
    generation: u64,
    pub rule: Rule,
    /// The object as the census would name it, if that repeats and is the whole of it.
    first_impression: Option<IdentifiedObject>,
    pub periodic: Option<Arc<PeriodicObject>>,
    pub analysis: Analysis,
    /// The generation from which the object is there, once the user has asked to watch it form.
    pub birth: Option<u64>,
    /// Whether the object is there in the present generation.
    pub is_there: bool,
    pub is_followed: bool,
}

impl Pinned {
    pub fn new(picked: PickedCell, context: &egui::Context) -> Self {
        let rule = picked.surroundings.rule().clone();
        let generation = picked.surroundings.generation();
        let first_impression = picked.object.clone().filter(|object| object.periodic.is_some());
        let seen_bounds = picked.object.as_ref().and_then(|object| object.cells.bounds());
        let bounds = seen_bounds.unwrap_or(Rect::of_cell(picked.cell));
        let capture = |object: &IdentifiedObject| {
            Capture::of_cells(object.cells.to_grid(bounds), bounds.corner(), &rule, generation)
        };
        let cells = first_impression.as_ref().map(capture).map(Arc::new);
        let periodic = first_impression.as_ref().and_then(|object| object.periodic.clone()).map(Arc::new);
        Self {
            analysis: Analysis::of_picked(picked, cells.clone(), context),
            is_followed: periodic.as_ref().is_some_and(|object| object.is_ship()),
            cells,
            bounds,
            generation,
            rule,
            first_impression,
            periodic,
            birth: None,
            is_there: true,
        }
    }

    /// Takes in what the analysis has found. Call this once in each frame.
    pub fn take_reports(&mut self) {
        if let Some(whole) = self.analysis.take_reports() {
            self.cells = Some(whole.cells);
            self.bounds = whole.bounds;
            self.first_impression = None;
            self.periodic = whole.periodic.map(Arc::new);
            self.is_followed = self.periodic.as_ref().is_some_and(|object| object.is_ship());
            self.is_there = true;
        }
    }

    /// Returns the request that rewinds to when the object formed, or `None` if the object does not repeat.
    pub fn origin_request(&self) -> Option<Request> {
        Some(Request::FindOrigin(PeriodicObject::clone(self.periodic.as_ref()?), self.generation))
    }

    /// Returns the object's apgcode, if it has one that spells out its cells.
    pub fn code(&self) -> Option<&str> {
        let found = self.analysis.identity().and_then(|identity| identity.apgcode.as_deref());
        let seen = self.first_impression.as_ref().map(|object| &*object.code);
        found.or(seen).filter(|code| ObjectClass::of(code) != ObjectClass::Unnamed)
    }

    pub fn name(&self) -> String {
        let seen = || Some(object_text::title_of(&self.first_impression.as_ref()?.code));
        self.analysis.title().or_else(seen).unwrap_or("a changing pattern".into())
    }

    fn caption(&self) -> String {
        if !self.is_there {
            return match self.birth {
                Some(birth) => format!("It forms at generation {}.", grouped(birth)),
                None => "It is not there in this generation.".into(),
            };
        }
        let facts = match (&self.first_impression, self.analysis.identity()) {
            (Some(object), _) => facts_of(object),
            // The name of a gun is already its kind and its period.
            (None, Some(identity)) if identity.kind == PatternKind::Gun => String::new(),
            (None, Some(identity)) => {
                identity.velocity.map(|velocity| motion_of(identity.kind, velocity)).unwrap_or_default()
            }
            (None, None) => String::new(),
        };
        match self.birth {
            Some(birth) => format!("{facts}, formed at {}", grouped(birth)),
            None => facts,
        }
    }

    /// Shows the object's outline and its bar. The bar has the same buttons for every object, even if some are
    /// disabled, so that no button moves under the pointer.
    pub fn show(&mut self, overlay: &mut Overlay, view: &WorldView, actions: &mut Actions<'_>) {
        outline(overlay, view, self.periodic.as_deref(), self.bounds, if self.is_there { 1.0 } else { 0.4 });
        overlay.stack("object", Interaction::Clickable, |ui| {
            ui.set_width(BAR_WIDTH.min(ui.available_width()));
            show_description(ui, &self.name(), self.code(), &self.caption());
            self.analysis.show(ui, actions);
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                actions.main_button(ui, "Save…", Command::Selection(OnSelection::Save));
                actions.button(ui, None, "Copy", Command::Selection(OnSelection::Copy));
                let label = if self.birth.is_some() { "Watch it again" } else { "Watch it form" };
                actions
                    .button(ui, Some(Icon::Rewind), label, Command::FindOrigin)
                    .on_hover_text("Play the generations in which it appeared");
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

/// Shows a card beside the pointer, unless the object there is a part of the pinned one.
pub fn show_hovered(
    overlay: &Overlay,
    view: &WorldView,
    pointer: egui::Pos2,
    hovered: &IdentifiedObject,
    pinned: Option<&Pinned>,
) {
    let Some(bounds) = hovered.cells.bounds() else { return };
    let pinned_bounds = pinned.map(|pinned| bounds_now(view, pinned.periodic.as_deref(), pinned.bounds));
    if pinned_bounds.is_some_and(|pinned| pinned.contains(view.nearest_copy(bounds))) {
        return;
    }
    outline(overlay, view, hovered.periodic.as_ref(), bounds, 1.0);
    overlay.card("hovered", Align2::LEFT_TOP, pointer + vec2(24.0, 24.0), BAR_WIDTH, Interaction::PassThrough, |ui| {
        if hovered.periodic.is_some() {
            show_description(ui, &object_text::title_of(&hovered.code), Some(&hovered.code), &facts_of(hovered));
        } else {
            ui.label("Click to find out what this is.");
        }
    });
}

/// Returns a line such as "oscillator, period 2, 3 cells".
fn facts_of(object: &IdentifiedObject) -> String {
    let cells = counted(object.cells.cells().len() as u64, "cell");
    match object.periodic.as_ref().map(PeriodicObject::velocity) {
        Some(velocity) => format!("{}, {cells}", motion_of(PatternKind::of_periodic(velocity), velocity)),
        None => cells,
    }
}

/// Returns a line such as "spaceship, period 4, c/4 to the south-east".
pub fn motion_of(kind: PatternKind, velocity: Velocity) -> String {
    let heading = velocity.in_words().map(|words| format!(", {words}")).unwrap_or_default();
    format!("{kind}, period {}{heading}", grouped(velocity.period))
}

/// Shows an object's name and code, with a caption under them.
pub fn show_description(ui: &mut egui::Ui, name: &str, code: Option<&str>, caption: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal(|ui| {
            ui.label(widgets::strong(ui, name));
            if let Some(code) = code {
                ui.add(egui::Label::new(RichText::new(code).monospace().weak()).truncate());
            }
        });
        if !caption.is_empty() {
            ui.add(egui::Label::new(caption).truncate());
        }
    });
}

/// Returns where an object is in the generation that is shown. One that does not repeat stays where it was seen.
fn bounds_now(view: &WorldView, periodic: Option<&PeriodicObject>, seen_at: Rect) -> Rect {
    view.nearest_copy(periodic.map_or(seen_at, |object| object.bounds_at(view.shown_generation)))
}

fn outline(overlay: &Overlay, view: &WorldView, periodic: Option<&PeriodicObject>, seen_at: Rect, opacity: f32) {
    overlay.outline(view.rect_of(bounds_now(view, periodic, seen_at)).expand(6.0), opacity);
}
