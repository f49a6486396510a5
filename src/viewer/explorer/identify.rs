//! The identify tool: a card for the object at the pointer, and a bar for one that was clicked.

use std::sync::Arc;

use super::command::{Command, OnSelection, Tool};
use super::widgets::{self, button, toggle};
use super::{Explorer, Focus};
use crate::census::{Law, Orbit, Sighting};
use crate::life::{Rect, Rule, grouped};
use crate::render::{Camera, Place};
use crate::viewer::stage::frame_seconds;

pub const UNSUPPORTED_RULE: &str = "Objects have names only under a Life-like rule without B0, such as B3/S23.";

/// An object is found from this many pixels away, within these many cells.
const REACH_PIXELS: f64 = 12.0;
const REACH_CELLS: std::ops::RangeInclusive<f64> = 2.0..=48.0;

/// The camera comes this close to an object that it is sent to.
const CLOSE_ZOOM: f64 = 12.0;

pub struct Pinned {
    pub sighting: Sighting,
    /// The rule under which it is that object.
    pub rule: Rule,
    pub orbit: Option<Arc<Orbit>>,
    /// Whether it is there in the present generation.
    pub is_there: bool,
    pub is_followed: bool,
}

impl Pinned {
    pub fn new(sighting: Sighting, rule: Rule) -> Self {
        let orbit = sighting.orbit.clone().map(Arc::new);
        Self { is_followed: sighting.velocity().is_some(), sighting, rule, orbit, is_there: true }
    }
}

fn describe(ui: &mut egui::Ui, sighting: &Sighting) {
    let period = sighting.orbit.as_ref().map(Orbit::period);
    let kind = match (period, sighting.velocity()) {
        (None, _) => String::new(),
        (Some(1), None) => "still life, period 1, ".into(),
        (Some(period), None) => format!("oscillator, period {period}, "),
        (Some(period), Some(velocity)) => format!("spaceship, period {period}, {velocity}, "),
    };
    ui.horizontal(|ui| {
        ui.strong(sighting.common_name().unwrap_or("(no common name)"));
        ui.add(egui::Label::new(egui::RichText::new(&sighting.code).monospace()).truncate());
    });
    let bound = if sighting.is_whole() { "" } else { "at least " };
    ui.label(format!("{kind}{bound}{} cells", grouped(sighting.cells.cells().len() as u64)));
}

impl Explorer {
    pub(super) fn can_name_objects(&self) -> bool {
        self.stage.status.as_ref().is_some_and(|status| Law::of(&status.rule).is_ok())
    }

    pub(super) fn identify_radius(&self) -> u32 {
        (REACH_PIXELS / self.stage.camera().zoom).clamp(*REACH_CELLS.start(), *REACH_CELLS.end()) as u32
    }

    pub(super) fn fly_close_to(&mut self, cells: Rect) {
        let camera = self.stage.camera();
        let centre = Place::middle_of(self.stage.nearest_copy(cells));
        self.stage.motion.fly_to(Camera { centre, zoom: camera.zoom.max(CLOSE_ZOOM), ..camera });
        self.is_following = false;
    }

    fn outline_object(&self, painter: &egui::Painter, sighting: &Sighting) {
        let generation = self.stage.shown_generation;
        let cells =
            sighting.orbit.as_ref().map(|orbit| orbit.swept(generation, generation)).or(sighting.cells.bounds());
        let outline = |cells| {
            widgets::outline(
                painter,
                self.stage.rect_of(self.stage.nearest_copy(cells)).expand(4.0),
                self.style.palette,
            )
        };
        cells.into_iter().for_each(outline);
    }

    pub(super) fn show_noticed(&self, painter: &egui::Painter) {
        let is_pointing = self.tool == Tool::Identify && self.pointed.is_some() && self.floating.is_none();
        let Some(pointer) = painter.ctx().pointer_hover_pos().filter(|_| is_pointing) else { return };
        let card = |contents: &dyn Fn(&mut egui::Ui)| {
            let area = egui::Area::new(egui::Id::unique("object")).interactable(false).order(egui::Order::Tooltip);
            area.fixed_pos(pointer + egui::vec2(20.0, 20.0)).show(painter.ctx(), |ui| {
                ui.set_max_width(420.0);
                egui::Frame::popup(ui.style()).show(ui, contents)
            });
        };
        if !self.can_name_objects() {
            card(&|ui| drop(ui.label(UNSUPPORTED_RULE)));
        } else if let Some(sighting) = &self.noticed {
            self.outline_object(painter, sighting);
            card(&|ui| describe(ui, sighting));
        }
    }

    pub(super) fn show_pinned(&mut self, painter: &egui::Painter) {
        let Focus::Object(pinned) = &self.focus else { return };
        let mut faded = painter.clone();
        faded.set_opacity(if pinned.is_there { 1.0 } else { 0.4 });
        self.outline_object(&faded, &pinned.sighting);
        let commands = &mut self.commands;
        widgets::bar(painter, true, |ui| {
            describe(ui, &pinned.sighting);
            ui.horizontal(|ui| {
                button(ui, "Copy", Command::Selection(OnSelection::Copy), commands);
                if let Some(orbit) = &pinned.orbit {
                    button(ui, "Watch it form", Command::FindOrigin, commands)
                        .on_hover_text("Rewind to just before it appeared");
                    if orbit.is_ship() {
                        toggle(ui, "Follow it", pinned.is_followed, Command::FollowShip, commands);
                    }
                }
                button(ui, "Close", Command::Unpin, commands).on_hover_text("Esc");
                if !pinned.is_there {
                    ui.weak("It is not there in this generation.");
                }
            });
        });
    }

    /// Keeps a followed ship in the middle, at any speed.
    pub(super) fn follow_ship(&mut self, context: &egui::Context) {
        let Focus::Object(Pinned { orbit: Some(orbit), is_there: true, is_followed: true, .. }) = &self.focus else {
            return;
        };
        let (generation, camera) = (self.stage.shown_generation, self.stage.camera());
        let middle = Place::middle_of(self.stage.nearest_copy(orbit.swept(generation, generation)));
        let goal = Camera { centre: middle.moved(orbit.drift(generation).into()), ..camera };
        let lag = camera.pixel_of(goal.centre).distance(camera.viewport / 2.0);
        if lag > 0.5 && !self.stage.motion.is_moving() {
            let eased = camera.following(goal, frame_seconds(context));
            self.stage.motion.camera =
                if lag > camera.viewport.min_element() / 3.0 && self.is_playing { goal } else { eased };
            context.request_repaint();
        }
    }
}
