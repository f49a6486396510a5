//! The pointer over the world: the tool that it holds, and what a press or a drag does.

use egui::{CursorIcon, PointerButton, Sense};
use glam::DVec2;

use super::command::{Command, Tool};
use super::focus::Focus;
use super::paste::PastePreview;
use super::{identify, widgets};
use crate::census::IdentifiedObject;
use crate::life::{Point, Rect};
use crate::render::{Palette, WorldPosition};
use crate::viewer::runner::{StrokeKind, WorldCommand};
use crate::viewer::world_view::{Steering, WorldView};
use crate::world::fresh_seed;

pub const WIDEST_BRUSH: u32 = 512;

/// From afar, scatter's brush widens to this many pixels, so that its mark can be seen.
const NARROWEST_SCATTER_PIXELS: f64 = 8.0;

pub struct Tools {
    pub tool: Tool,
    /// What the draw tool paints.
    pub state: u8,
    /// A pattern that waits to be placed. Until then, it takes the tool's clicks.
    pub paste: Option<PastePreview>,
    /// The cell under the pointer, and its state once the runner has told it.
    pub pointed: Option<(Point, Option<u8>)>,
    /// The object at the pointer.
    pub hovered: Option<IdentifiedObject>,
    /// The cells at which a drag began, and that it has reached.
    drag: Option<[Point; 2]>,
    draw_brush: u32,
    scatter_brush: u32,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Pan,
            state: 1,
            paste: None,
            pointed: None,
            hovered: None,
            drag: None,
            draw_brush: 1,
            scatter_brush: 12,
        }
    }
}

impl Tools {
    pub fn pick(&mut self, tool: Tool) {
        (self.tool, self.paste, self.drag) = (tool, None, None);
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn end_drag(&mut self) {
        self.drag = None;
    }

    pub fn pointed_cell(&self) -> Option<Point> {
        self.pointed.map(|(cell, _)| cell)
    }

    pub fn note_cell_state(&mut self, cell: Point, state: u8) {
        if self.pointed_cell() == Some(cell) {
            self.pointed = Some((cell, Some(state)));
        }
    }

    /// How far from the pointer to look for an object, if the tool wants one.
    pub fn identify_radius(&self, view: &WorldView) -> Option<u32> {
        (self.tool == Tool::Identify).then(|| identify::search_radius(view))
    }

    /// The width of the present tool's brush, in cells.
    pub fn brush_mut(&mut self) -> &mut u32 {
        if self.tool == Tool::Scatter { &mut self.scatter_brush } else { &mut self.draw_brush }
    }

    /// Takes one frame's input over `rect`, which shows the world.
    pub fn use_canvas(
        &mut self,
        ui: &egui::Ui,
        rect: egui::Rect,
        takes_keys: bool,
        view: &mut WorldView,
        focus: &mut Focus,
    ) -> Steering {
        let canvas = ui.interact(rect, ui.scope_id().with("canvas"), Sense::DRAG);
        let buttons = [PointerButton::Secondary, PointerButton::Middle, PointerButton::Primary];
        let is_pinching = ui.input(|input| input.multi_touch().is_some());
        let pans = self.tool == Tool::Pan && self.paste.is_none() || is_pinching;

        // Strokes come first, while the camera is still the one that drew what the user saw.
        let pointer = canvas.hover_pos().or(canvas.interact_pointer_pos());
        let cell = pointer.map(|position| view.cell_at(position));
        self.pointed = cell.map(|cell| self.pointed.filter(|pointed| pointed.0 == cell).unwrap_or((cell, None)));
        if pans {
            self.drag = None;
            canvas.clone().on_hover_cursor(if canvas.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab });
        } else {
            self.follow_pointer(&canvas, view, focus);
            canvas.clone().on_hover_cursor(CursorIcon::Crosshair);
        }
        if view.status.is_none() {
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                "Starting…",
                egui::FontId::proportional(18.0),
                ui.visuals().weak_text_color(),
            );
        }
        view.steer(&canvas, &buttons[..2 + usize::from(pans)], takes_keys)
    }

    pub fn show(&self, painter: &egui::Painter, view: &WorldView, palette: &Palette, commands: &mut Vec<Command>) {
        match (&self.paste, self.tool, self.pointed_cell()) {
            (Some(paste), _, cell) => paste.show(painter, view, palette, cell, commands),
            (None, Tool::Identify, Some(_)) => identify::show_hovered(painter, view, palette, self.hovered.as_ref()),
            (None, Tool::Draw | Tool::Scatter, Some(cell)) => self.outline_brush(painter, view, palette, cell),
            _ => {}
        }
    }

    fn brush_diameter(&self, view: &WorldView) -> u32 {
        match self.tool {
            Tool::Scatter => {
                self.scatter_brush.max((NARROWEST_SCATTER_PIXELS / view.camera().zoom) as u32).min(WIDEST_BRUSH)
            }
            _ => self.draw_brush,
        }
    }

    /// Goes by events, since a quick click or a fast curve can begin and end within one frame.
    fn follow_pointer(&mut self, canvas: &egui::Response, view: &WorldView, focus: &mut Focus) {
        let is_ours = canvas.hovered() || canvas.drag_started() || canvas.dragged() || canvas.drag_stopped();
        for event in canvas.ctx.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                    if is_ours && canvas.rect.contains(pos) =>
                {
                    self.press(view.cell_at(pos), modifiers.shift, view, focus);
                }
                egui::Event::PointerMoved(position) => self.drag_to(view.cell_at(position), view, focus),
                egui::Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | egui::Event::WindowFocused(false) => self.drag = None,
                _ => {}
            }
        }
    }

    fn press(&mut self, cell: Point, is_shifted: bool, view: &WorldView, focus: &mut Focus) {
        let runner = &view.runner;
        if let Some(paste) = &self.paste {
            runner.ask(paste.stamp(cell));
            return drop(self.paste.take_if(|_| !is_shifted));
        }
        self.drag = Some([cell; 2]);
        match self.tool {
            Tool::Draw => {
                runner.ask(WorldCommand::Press(cell, StrokeKind::Draw(self.state), self.brush_diameter(view)))
            }
            Tool::Scatter => {
                runner.ask(WorldCommand::Press(cell, StrokeKind::Scatter(fresh_seed()), self.brush_diameter(view)))
            }
            Tool::Select => *focus = Focus::Nothing,
            Tool::Identify if identify::can_name_objects(view) => {
                runner.ask(WorldCommand::Identify(cell, identify::search_radius(view)))
            }
            Tool::Identify | Tool::Pan => {}
        }
    }

    fn drag_to(&mut self, cell: Point, view: &WorldView, focus: &mut Focus) {
        let Some([first, _]) = self.drag.filter(|&[_, last]| last != cell) else { return };
        self.drag = Some([first, cell]);
        match self.tool {
            Tool::Draw | Tool::Scatter => view.runner.ask(WorldCommand::DragTo(cell)),
            Tool::Select => focus.select(Rect::of_cell(first).union(Rect::of_cell(cell)), first, view.topology()),
            Tool::Identify | Tool::Pan => {}
        }
    }

    fn outline_brush(&self, painter: &egui::Painter, view: &WorldView, palette: &Palette, cell: Point) {
        let (camera, diameter) = (view.camera(), self.brush_diameter(view));
        let middle =
            WorldPosition::corner_of(cell).moved(DVec2::splat(if diameter.is_multiple_of(2) { 1.0 } else { 0.5 }));
        let centre = view.to_points(view.corner + camera.pixel_of(middle)).to_pos2();
        let size = view.to_points(DVec2::splat(f64::from(diameter) * camera.zoom));
        let line = egui::Stroke::new(1.0, widgets::colour(palette.heat[2]));
        if diameter <= 3 {
            painter.rect_stroke(egui::Rect::from_center_size(centre, size), 0.0, line, egui::StrokeKind::Outside);
        } else {
            painter.circle_stroke(centre, size.x / 2.0, line);
        }
    }
}
