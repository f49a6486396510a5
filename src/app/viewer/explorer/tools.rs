//! The pointer over the world: the tool that it holds, and what a press or a drag does.

use egui::{CursorIcon, PointerButton, Sense};
use glam::DVec2;
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Tool;
use super::focus::Focus;
use super::overlay::Overlay;
use super::paste::PastePreview;
use super::state::can_name_objects;
use super::{identify, states, widgets};
use crate::app::viewer::runner::{StrokeKind, WorldCommand};
use crate::app::viewer::theme::{self, BODY};
use crate::app::viewer::world_view::{Steering, WorldView};
use crate::census::IdentifiedObject;
use crate::life::{Point, Rect, Rule};
use crate::render::{Camera, WorldPosition};
use crate::world::fresh_seed;

const WIDEST_BRUSH: u32 = 512;

/// From afar, scatter's brush widens to this many pixels, so that its mark can be seen.
const NARROWEST_SCATTER_PIXELS: f64 = 8.0;

/// From afar, the keyboard's cursor moves by this many pixels instead of by a cell.
const CURSOR_STEP_PIXELS: f64 = 6.0;

pub struct ToolLook {
    pub icon: Icon,
    pub pointer: CursorIcon,
    pub hint: &'static str,
}

pub fn look_of(tool: Tool) -> ToolLook {
    let (icon, pointer, hint) = match tool {
        Tool::Pan => (Icon::Hand, CursorIcon::Grab, "Drag to move about, and scroll to zoom."),
        Tool::Draw => (Icon::Pencil, CursorIcon::Crosshair, "Click or drag to draw; from a live cell, to erase."),
        Tool::Scatter => (Icon::SprayCan, CursorIcon::Default, "Click or drag to scatter random cells."),
        Tool::Select => (Icon::SquareDashed, CursorIcon::Cell, "Drag to select a rectangle."),
        Tool::Identify => (Icon::ScanSearch, CursorIcon::Help, "Point at an object for its name; click to keep it."),
    };
    ToolLook { icon, pointer, hint }
}

pub struct Tools {
    pub tool: Tool,
    /// What the draw tool paints.
    state: u8,
    /// Whether Draw was picked for an empty board, and not by the user.
    is_automatic: bool,
    /// A pattern that waits to be placed. Until then, it takes the tool's clicks.
    pub paste: Option<PastePreview>,
    /// The cell under the pointer, and its state once the runner has told it.
    pub pointed: Option<(Point, Option<u8>)>,
    /// The object at the pointer.
    pub hovered: Option<IdentifiedObject>,
    /// The keyboard's stand-in for the pointer, until the pointer moves.
    cursor: Option<Point>,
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
            is_automatic: false,
            cursor: None,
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
        self.tool = tool;
        self.paste = None;
        self.drag = None;
        self.is_automatic = false;
    }

    /// An empty board is for drawing on. The next world gets the Pan tool back.
    pub fn note_world(&mut self, is_empty: bool) {
        self.hovered = None;
        if is_empty && self.tool == Tool::Pan || !is_empty && self.is_automatic {
            self.tool = if is_empty { Tool::Draw } else { Tool::Pan };
            self.is_automatic = is_empty;
        }
    }

    pub fn note_rule(&mut self, rule: &Rule) {
        if u16::from(self.state) >= rule.states() {
            self.state = 1;
        }
    }

    /// Places the pattern that waits, where it is shown.
    pub fn place_paste(&mut self, view: &WorldView) {
        if let Some(paste) = self.paste.take() {
            view.runner.ask(paste.stamp(self.aim(view)));
        }
    }

    /// The cell at the pointer or the cursor, or else in the middle of the view.
    fn aim(&self, view: &WorldView) -> Point {
        self.cursor.or(self.pointed_cell()).unwrap_or(view.camera().centre.cell)
    }

    /// The view follows it.
    pub fn move_cursor(&mut self, direction: Point, view: &mut WorldView, focus: &mut Focus) {
        let camera = view.camera();
        let cells = (CURSOR_STEP_PIXELS / camera.zoom).max(1.0).floor();
        let place =
            WorldPosition::corner_of(self.aim(view)).moved(DVec2::new(direction.x as f64, direction.y as f64) * cells);
        self.cursor = Some(place.cell);
        self.drag_to(place.cell, view, focus);
        if !camera.visible().contains(Rect::of_cell(place.cell).grown(cells as i64)) {
            view.motion.fly_to(Camera { centre: place, ..camera });
        }
    }

    /// A click for the keyboard. With the Select tool, one starts a rectangle and the next ends it.
    pub fn click_at_cursor(&mut self, view: &WorldView, focus: &mut Focus) {
        let cell = *self.cursor.insert(self.aim(view));
        if self.drag.take().is_none() {
            self.press(cell, false, view, focus);
            self.drag.take_if(|_| self.tool != Tool::Select);
        }
    }

    /// Returns whether there was one.
    pub fn hide_cursor(&mut self) -> bool {
        self.drag.take_if(|_| self.cursor.is_some());
        self.cursor.take().is_some()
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
        widgets::describe(&canvas, egui::Role::Canvas, "The world", None);
        let buttons = [PointerButton::Secondary, PointerButton::Middle, PointerButton::Primary];
        let is_pinching = ui.input(|input| input.multi_touch().is_some());
        let pans = self.tool == Tool::Pan && self.paste.is_none() || is_pinching;

        // Strokes come first, while the camera is still the one that drew what the user saw.
        let pointer = canvas.hover_pos().or(canvas.interact_pointer_pos());
        if ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::PointerMoved(_)))) {
            self.hide_cursor();
        }
        let cell = self.cursor.or(pointer.map(|position| view.cell_at(position)));
        self.pointed = cell.map(|cell| self.pointed.filter(|pointed| pointed.0 == cell).unwrap_or((cell, None)));
        if pans {
            self.drag = None;
            if let Some(cell) =
                cell.filter(|_| canvas.drag_stopped() && ui.input(|input| input.pointer.primary_clicked()))
            {
                self.press(cell, false, view, focus);
                self.drag = None;
            }
            canvas.clone().on_hover_cursor(if canvas.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab });
        } else {
            self.follow_pointer(&canvas, view, focus);
            canvas.clone().on_hover_cursor(if self.paste.is_some() {
                CursorIcon::Copy
            } else {
                look_of(self.tool).pointer
            });
        }
        if view.status.is_none() {
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                "Starting…",
                egui::FontId::proportional(theme::TITLE),
                ui.visuals().weak_text_color(),
            );
        }
        view.steer(&canvas, &buttons[..2 + usize::from(pans)], takes_keys)
    }

    /// Marks what the tool would act on. The selection or the pinned object has the bar, if there is one.
    pub fn show(&mut self, overlay: &mut Overlay, view: &WorldView, focus: &Focus, actions: &mut Actions<'_>) {
        if let Some(paste) = &self.paste {
            return paste.show(overlay, view, self.aim(view), actions);
        }
        let ink = widgets::colour(actions.state.style.palette.heat[2]);
        let cursor = self.cursor.map(|cell| view.rect_of(Rect::of_cell(cell)).expand(2.0));
        cursor.inspect(|&rect| overlay.outline(rect, 1.0));
        let pointer = cursor.map(|rect| rect.center()).or(overlay.painter.ctx().pointer_hover_pos());
        let is_pinned =
            |object: &IdentifiedObject| focus.pinned().is_some_and(|pinned| pinned.identified.cells == object.cells);
        match (self.tool, self.pointed_cell().zip(pointer), &self.hovered) {
            (Tool::Identify, Some((_, pointer)), Some(hovered)) if !is_pinned(hovered) => {
                identify::show_hovered(overlay, view, pointer, hovered)
            }
            (Tool::Draw | Tool::Scatter, Some((cell, _)), _) => self.outline_brush(&overlay.painter, view, ink, cell),
            _ => {}
        }
        if let Some(pointer) =
            pointer.filter(|_| self.pointed.is_some() && matches!(self.tool, Tool::Draw | Tool::Scatter))
        {
            // No system has a pointer for these two, so their icons go beside a plain one.
            let centre = pointer + egui::vec2(16.0, -16.0);
            let palette = actions.state.style.palette;
            overlay.painter.circle_filled(centre, 11.0, widgets::colour(palette.background).gamma_multiply(0.7));
            widgets::paint_icon(&overlay.painter, centre, look_of(self.tool).icon, BODY, widgets::colour(palette.live));
        }
        focus.show(overlay, view, self.is_dragging(), actions);
        let has_options = matches!(self.tool, Tool::Draw | Tool::Scatter);
        if actions.state.shows_controls && (matches!(focus, Focus::Nothing) || has_options) {
            overlay.stack(&format!("{:?}", self.tool), has_options && !self.is_dragging(), |ui| {
                self.show_hint(ui, actions)
            });
        }
    }

    /// A line that says what the tool does, and its options.
    fn show_hint(&mut self, ui: &mut egui::Ui, actions: &Actions<'_>) {
        let (Some(status), look) = (&actions.state.status, look_of(self.tool)) else { return };
        if self.tool == Tool::Draw && status.rule.states() > 2 {
            states::show_swatches(ui, &status.rule, actions.state.style.palette, &mut self.state);
        }
        ui.spacing_mut().interact_size = egui::vec2(32.0, 18.0);
        ui.spacing_mut().button_padding.y = 1.0;
        ui.horizontal(|ui| {
            ui.label(widgets::icon(look.icon, BODY).color(theme::colours(ui).accent));
            let is_useless = self.tool == Tool::Identify && !can_name_objects(status);
            let hint = egui::RichText::new(if is_useless { identify::UNSUPPORTED_RULE } else { look.hint });
            ui.add(egui::Label::new(hint.small()).truncate());
            let brush = match self.tool {
                Tool::Draw => &mut self.draw_brush,
                Tool::Scatter => &mut self.scatter_brush,
                _ => return,
            };
            let label = ui.label(egui::RichText::new("Brush").small().weak());
            ui.add(egui::DragValue::new(brush).range(1..=WIDEST_BRUSH).speed(0.3))
                .labelled_by(label.id)
                .on_hover_text("Its width in cells");
        });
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
        if view.status.as_ref().is_some_and(|status| status.population.count == 0) {
            self.note_world(true);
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
            Tool::Identify if view.status.as_ref().is_some_and(can_name_objects) => {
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

    fn outline_brush(&self, painter: &egui::Painter, view: &WorldView, ink: egui::Color32, cell: Point) {
        let camera = view.camera();
        let diameter = self.brush_diameter(view);
        let middle =
            WorldPosition::corner_of(cell).moved(DVec2::splat(if diameter.is_multiple_of(2) { 1.0 } else { 0.5 }));
        let centre = view.to_points(view.corner + camera.pixel_of(middle)).to_pos2();
        let size = view.to_points(DVec2::splat(f64::from(diameter) * camera.zoom));
        let line = egui::Stroke::new(1.0, ink);
        if diameter <= 3 {
            painter.rect_stroke(egui::Rect::from_center_size(centre, size), 0.0, line, egui::StrokeKind::Outside);
        } else {
            painter.circle_stroke(centre, size.x / 2.0, line);
        }
    }
}
