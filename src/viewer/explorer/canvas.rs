//! The pointer over the world: steering, and the tools.

use egui::{CursorIcon, PointerButton, Sense};
use glam::DVec2;

use super::command::{Command, Tool};
use super::{Explorer, Focus, widgets};
use crate::life::{Point, Rect};
use crate::render::Place;
use crate::universe::fresh_seed;
use crate::viewer::runner::{Errand, Pen};

pub const WIDEST_BRUSH: u32 = 512;

/// From afar, scatter's brush widens to this many pixels, so that its mark can be seen.
const NARROWEST_SCATTER_PIXELS: f64 = 8.0;

impl Explorer {
    pub(super) fn use_canvas(&mut self, ui: &mut egui::Ui, rect: egui::Rect, takes_keys: bool) {
        let canvas = ui.interact(rect, ui.scope_id().with("canvas"), Sense::DRAG);
        let buttons = [PointerButton::Secondary, PointerButton::Middle, PointerButton::Primary];
        let is_pinching = ui.input(|input| input.multi_touch().is_some());
        let pans = self.tool == Tool::Pan && self.floating.is_none() || is_pinching;

        // Strokes come first, while the camera is still the one that drew what the user saw.
        let pointer = canvas.hover_pos().or(canvas.interact_pointer_pos());
        let cell = pointer.map(|position| self.stage.cell_at(position));
        self.pointed = cell.map(|cell| self.pointed.filter(|pointed| pointed.0 == cell).unwrap_or((cell, None)));
        if pans {
            self.pressed = None;
            canvas.clone().on_hover_cursor(if canvas.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab });
        } else {
            self.follow_pointer(&canvas);
            canvas.clone().on_hover_cursor(CursorIcon::Crosshair);
        }
        if self.stage.steer(&canvas, &buttons[..2 + usize::from(pans)], takes_keys).has_panned {
            self.is_following = false;
            if let Focus::Object(pinned) = &mut self.focus {
                pinned.is_followed = false;
            }
        }

        if self.stage.status.is_none() {
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                "Starting…",
                egui::FontId::proportional(18.0),
                ui.visuals().weak_text_color(),
            );
        }
        if !self.settings.shows_panel
            && ui.input(|input| input.pointer.hover_pos()).is_some_and(|position| position.x < 80.0)
        {
            let corner = egui::Rect::from_min_size(rect.min + egui::vec2(8.0, 8.0), egui::vec2(60.0, 24.0));
            ui.scope_builder(egui::UiBuilder::new().max_rect(corner), |ui| {
                widgets::button(ui, "Panel", Command::Panel, &mut self.commands)
            });
        }
    }

    /// Draws the tools' marks, once the camera has its place for this frame.
    pub(super) fn show_marks(&mut self, painter: &egui::Painter) {
        if let Some(done) = self.replay {
            let commands = &mut self.commands;
            return widgets::bar(painter, true, |ui| {
                ui.horizontal(|ui| {
                    ui.add(
                        egui::ProgressBar::new(done)
                            .desired_width(300.0)
                            .text(format!("Rewinding: {:.0}%", 100.0 * done)),
                    );
                    widgets::button(ui, "Stop here", Command::PlayOrPause, commands);
                });
            });
        }
        if self.floating.is_some() {
            return self.show_floating(painter);
        }
        self.show_selection(painter);
        self.show_pinned(painter);
        self.show_noticed(painter);
        if let (Tool::Draw | Tool::Scatter, Some((cell, _))) = (self.tool, self.pointed) {
            self.outline_brush(painter, cell);
        }
    }

    fn brush_diameter(&self) -> u32 {
        match self.tool {
            Tool::Scatter => self
                .fields
                .scatter_brush
                .max((NARROWEST_SCATTER_PIXELS / self.stage.camera().zoom) as u32)
                .min(WIDEST_BRUSH),
            _ => self.fields.draw_brush,
        }
    }

    /// Goes by events, since a quick click or a fast curve can begin and end within one frame.
    fn follow_pointer(&mut self, canvas: &egui::Response) {
        let is_ours = canvas.hovered() || canvas.drag_started() || canvas.dragged() || canvas.drag_stopped();
        for event in canvas.ctx.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                    if is_ours && canvas.rect.contains(pos) =>
                {
                    self.press(self.stage.cell_at(pos), modifiers.shift);
                }
                egui::Event::PointerMoved(position) => self.drag_to(self.stage.cell_at(position)),
                egui::Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | egui::Event::WindowFocused(false) => self.pressed = None,
                _ => {}
            }
        }
    }

    fn press(&mut self, cell: Point, is_shifted: bool) {
        let runner = &self.stage.runner;
        if let Some(floating) = &self.floating {
            runner.ask(floating.stamp(cell));
            return drop(self.floating.take_if(|_| !is_shifted));
        }
        self.pressed = Some([cell; 2]);
        match self.tool {
            Tool::Draw => runner.ask(Errand::Press(cell, Pen::Draw, self.brush_diameter())),
            Tool::Scatter => runner.ask(Errand::Press(cell, Pen::Scatter(fresh_seed()), self.brush_diameter())),
            Tool::Select => self.focus = Focus::Nothing,
            Tool::Identify if self.can_name_objects() => runner.ask(Errand::Identify(cell, self.identify_radius())),
            Tool::Identify | Tool::Pan => {}
        }
    }

    fn drag_to(&mut self, cell: Point) {
        let Some([first, _]) = self.pressed.filter(|&[_, last]| last != cell) else { return };
        self.pressed = Some([first, cell]);
        match self.tool {
            Tool::Draw | Tool::Scatter => self.stage.runner.ask(Errand::DragTo(cell)),
            Tool::Select => self.select_from(first, Rect::of_cell(first).union(Rect::of_cell(cell))),
            Tool::Identify | Tool::Pan => {}
        }
    }

    fn outline_brush(&self, painter: &egui::Painter, cell: Point) {
        let (camera, diameter) = (self.stage.camera(), self.brush_diameter());
        let middle = Place::corner_of(cell).moved(DVec2::splat(if diameter.is_multiple_of(2) { 1.0 } else { 0.5 }));
        let centre = self.stage.to_points(self.stage.corner + camera.pixel_of(middle)).to_pos2();
        let size = self.stage.to_points(DVec2::splat(f64::from(diameter) * camera.zoom));
        let line = egui::Stroke::new(1.0, widgets::colour(self.style.palette.heat[2]));
        if diameter <= 3 {
            painter.rect_stroke(egui::Rect::from_center_size(centre, size), 0.0, line, egui::StrokeKind::Outside);
        } else {
            painter.circle_stroke(centre, size.x / 2.0, line);
        }
    }
}
