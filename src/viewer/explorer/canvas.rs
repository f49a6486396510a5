//! The pointer over the world: steering, drawing and scattering.

use egui::{CursorIcon, PointerButton, Sense};
use glam::DVec2;

use super::command::{Command, Tool};
use super::{Explorer, widgets};
use crate::life::Point;
use crate::render::Place;
use crate::universe::fresh_seed;
use crate::viewer::runner::{Edit, Pen, Request};

pub const WIDEST_BRUSH: u32 = 512;

/// From afar, scatter's brush widens to this many pixels, so that its mark can be seen.
const NARROWEST_SCATTER_PIXELS: f64 = 8.0;

impl Explorer {
    pub(super) fn use_canvas(&mut self, ui: &mut egui::Ui, rect: egui::Rect, takes_keys: bool) {
        let canvas = ui.interact(rect, ui.scope_id().with("canvas"), Sense::DRAG);
        let buttons = [PointerButton::Secondary, PointerButton::Middle, PointerButton::Primary];
        let is_pinching = ui.input(|input| input.multi_touch().is_some());
        let pans = self.tool == Tool::Pan || is_pinching;

        // Strokes come first, while the camera is still the one that drew what the user saw.
        let pointer = canvas.hover_pos().or(canvas.interact_pointer_pos());
        let cell = pointer.map(|position| self.stage.cell_at(position));
        self.pointed = cell.map(|cell| self.pointed.filter(|pointed| pointed.0 == cell).unwrap_or((cell, None)));
        if pans {
            self.stroke = None;
            canvas.clone().on_hover_cursor(if canvas.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab });
        } else {
            self.follow_stroke(&canvas);
            canvas.clone().on_hover_cursor(CursorIcon::Crosshair);
            cell.into_iter().for_each(|cell| self.outline_brush(&ui.painter_at(rect), cell));
        }
        if self.stage.steer(&canvas, &buttons[..2 + usize::from(pans)], takes_keys).has_panned {
            self.is_following = false;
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
    fn follow_stroke(&mut self, canvas: &egui::Response) {
        let is_ours = canvas.hovered() || canvas.drag_started() || canvas.dragged() || canvas.drag_stopped();
        for event in canvas.ctx.input(|input| input.events.clone()) {
            let edit = match event {
                egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. }
                    if is_ours && canvas.rect.contains(pos) =>
                {
                    let pen = if self.tool == Tool::Scatter { Pen::Scatter(fresh_seed()) } else { Pen::Draw };
                    Edit::Press(*self.stroke.insert(self.stage.cell_at(pos)), pen, self.brush_diameter())
                }
                egui::Event::PointerMoved(position)
                    if self.stroke.is_some_and(|last| last != self.stage.cell_at(position)) =>
                {
                    Edit::DragTo(*self.stroke.insert(self.stage.cell_at(position)))
                }
                egui::Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | egui::Event::WindowFocused(false) => {
                    self.stroke = None;
                    continue;
                }
                _ => continue,
            };
            let paused_at = self.stage.status.as_ref().filter(|status| !self.is_playing && status.goal.is_none());
            self.drawn_at = Some(paused_at.map_or(u64::MAX, |status| status.generation));
            self.stage.runner.send(Request::Edit(edit));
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
