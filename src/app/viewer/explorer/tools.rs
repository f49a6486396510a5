//! The pointer over the world: the tool that it holds, and what a press or a drag does.

use egui::{CursorIcon, Modifiers, PointerButton, Sense};
use glam::DVec2;
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Tool;
use super::focus::Focus;
use super::keyboard::KeyOwner;
use super::overlay::{Interaction, Overlay};
use super::paste::PastePreview;
use super::state::PointedCell;
use super::{cell_states, identify, widgets};
use crate::app::viewer::runner::{Request, SelectionChange, StrokeKind, WorldCommand};
use crate::app::viewer::theme::{self, BODY};
use crate::app::viewer::world_view::{PanKeys, Steering, WorldView};
use crate::census::IdentifiedObject;
use crate::life::{Point, Rect, Rule};
use crate::render::{Camera, Palette, WorldPosition};
use crate::world::fresh_seed;

/// The maximum diameter of a brush, in cells.
const MAX_BRUSH: u32 = 512;

/// A brush of up to this diameter is outlined as a square, and a larger one as a circle.
const MAX_SQUARE_BRUSH: u32 = 3;

/// From afar, scatter's brush widens to this many pixels, so that its mark can be seen.
const MIN_SCATTER_PIXELS: f64 = 8.0;

/// From afar, the keyboard's cursor moves by this many pixels instead of by a cell.
const CURSOR_STEP_PIXELS: f64 = 6.0;

pub struct ToolAppearance {
    pub icon: Icon,
    pub pointer: CursorIcon,
    pub hint: &'static str,
}

pub fn appearance_of(tool: Tool) -> ToolAppearance {
    let (icon, pointer, hint) = match tool {
        Tool::Pan => (Icon::Hand, CursorIcon::Grab, "Drag to move about, and scroll to zoom."),
        Tool::Draw => (Icon::Pencil, CursorIcon::Crosshair, "Click or drag to draw; from a live cell, to erase."),
        Tool::Scatter => (Icon::SprayCan, CursorIcon::Default, "Click or drag to scatter random cells."),
        Tool::Select => {
            (Icon::SquareDashed, CursorIcon::Cell, "Drag to select a rectangle, and then drag that to move it.")
        }
        Tool::Identify => (Icon::ScanSearch, CursorIcon::Help, "Point at an object for its name; click to learn more."),
    };
    ToolAppearance { icon, pointer, hint }
}

/// The cell at which a drag began, and the cell that it has reached.
#[derive(Clone, Copy)]
struct Drag {
    start: Point,
    reached: Point,
    /// Whether the drag moves the selection, instead of making one.
    moves_selection: bool,
}

pub struct Tools {
    pub tool: Tool,
    /// The cell state that the Draw tool paints.
    state: u8,
    /// Whether Draw was picked automatically for an empty board, and not by the user.
    is_automatic: bool,
    /// A pattern that waits to be placed. Until then, it takes the tool's clicks.
    pub paste: Option<PastePreview>,
    pub pointed: Option<PointedCell>,
    /// The object at the pointer.
    pub hovered: Option<IdentifiedObject>,
    /// The cursor, which is the keyboard's stand-in for the pointer. It disappears when the pointer moves.
    cursor: Option<Point>,
    drag: Option<Drag>,
    /// The tools that have been used, whose hints are no longer shown.
    used: Vec<Tool>,
    /// The diameters of the two brushes, in cells.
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
            used: Vec::new(),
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

    /// Switches from Pan to Draw, since an empty board is for drawing on.
    pub fn note_empty_board(&mut self) {
        self.hovered = None;
        if self.tool == Tool::Pan {
            self.tool = Tool::Draw;
            self.is_automatic = true;
        }
    }

    /// Switches back to Pan, if Draw was picked automatically for an empty board.
    pub fn note_populated_world(&mut self) {
        self.hovered = None;
        if self.is_automatic {
            self.tool = Tool::Pan;
            self.is_automatic = false;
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

    /// Returns the cell at the cursor, or else at the pointer, or else in the middle of the view.
    pub fn aim(&self, view: &WorldView) -> Point {
        self.cursor.or(self.pointed_cell()).unwrap_or(view.camera().centre.cell)
    }

    /// Moves the cursor one step. If that takes it to the edge of the view, the camera flies to it.
    pub fn move_cursor(&mut self, direction: Point, view: &mut WorldView, focus: &mut Focus) {
        let camera = view.camera();
        let cells = (CURSOR_STEP_PIXELS / camera.zoom).max(1.0).floor();
        let step = DVec2::new(direction.x as f64, direction.y as f64) * cells;
        let place = WorldPosition::corner_of(self.aim(view)).moved(step);
        self.cursor = Some(place.cell);
        if let Some(paste) = &mut self.paste {
            paste.pick_up();
        }
        self.drag_to(place.cell, view, focus);
        if !camera.visible().contains(Rect::of_cell(place.cell).grown(cells as i64)) {
            view.motion.fly_to(Camera { centre: place, ..camera });
        }
    }

    /// Clicks at the cursor. With the Select tool, one click starts a rectangle and the next ends it.
    pub fn click_at_cursor(&mut self, view: &WorldView, focus: &mut Focus) {
        let cell = self.aim(view);
        self.cursor = Some(cell);
        if self.is_dragging() {
            self.end_drag();
            return;
        }
        self.press(cell, Modifiers::NONE, view, focus);
        if self.tool != Tool::Select {
            self.end_drag();
        }
    }

    pub fn has_cursor(&self) -> bool {
        self.cursor.is_some()
    }

    /// Hides the cursor, and ends any drag that it was making.
    pub fn hide_cursor(&mut self) {
        if self.has_cursor() {
            self.cursor = None;
            self.end_drag();
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn end_drag(&mut self) {
        self.drag = None;
    }

    pub fn pointed_cell(&self) -> Option<Point> {
        self.pointed.map(|pointed| pointed.cell)
    }

    pub fn note_cell_state(&mut self, cell: Point, state: u8) {
        if self.pointed_cell() == Some(cell) {
            self.pointed = Some(PointedCell { cell, state: Some(state) });
        }
    }

    /// Returns how far from the pointer, in cells, to search for an object, or `None` unless the tool is Identify.
    pub fn identify_radius(&self, view: &WorldView) -> Option<u32> {
        if self.tool == Tool::Identify { Some(identify::search_radius(view)) } else { None }
    }

    /// Takes one frame's input over `rect`, which shows the world.
    pub fn use_canvas(
        &mut self,
        ui: &egui::Ui,
        rect: egui::Rect,
        key_owner: KeyOwner,
        view: &mut WorldView,
        focus: &mut Focus,
    ) -> Steering {
        let canvas = ui.interact(rect, ui.scope_id().with("canvas"), Sense::DRAG);
        widgets::describe(&canvas, egui::Role::Canvas, "The world", None);
        let is_pinching = ui.input(|input| input.multi_touch().is_some());
        let primary_pans = (self.tool == Tool::Pan && self.paste.is_none()) || is_pinching;

        // The tools act before the camera moves, so that a stroke lands on the cells that the user saw.
        let pointer = canvas.hover_pos().or(canvas.interact_pointer_pos());
        if ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::PointerMoved(_)))) {
            self.hide_cursor();
        }
        let cell = self.cursor.or(pointer.map(|position| view.cell_at(position)));
        if self.pointed_cell() != cell {
            self.pointed = cell.map(|cell| PointedCell { cell, state: None });
        }
        if primary_pans {
            self.end_drag();
            // A click without a drag still counts as a press, so that it can draw on an empty board.
            let is_clicked = canvas.drag_stopped() && ui.input(|input| input.pointer.primary_clicked());
            if is_clicked && let Some(cell) = cell {
                self.press(cell, Modifiers::NONE, view, focus);
                self.end_drag();
            }
            if canvas.dragged_by(PointerButton::Primary) && canvas.drag_delta() != egui::Vec2::ZERO {
                self.note_use(Tool::Pan);
            }
            canvas.clone().on_hover_cursor(if canvas.dragged() { CursorIcon::Grabbing } else { CursorIcon::Grab });
        } else {
            self.follow_pointer(&canvas, view, focus);
            let icon = if self.paste.is_some() {
                CursorIcon::Copy
            } else if cell.is_some_and(|cell| self.would_move_selection(cell, view, focus)) {
                CursorIcon::Move
            } else {
                appearance_of(self.tool).pointer
            };
            canvas.clone().on_hover_cursor(icon);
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
        let pan_buttons: &[PointerButton] = if primary_pans {
            &[PointerButton::Secondary, PointerButton::Middle, PointerButton::Primary]
        } else {
            &[PointerButton::Secondary, PointerButton::Middle]
        };
        let pan_keys = if key_owner != KeyOwner::World {
            PanKeys::None
        } else if self.paste.is_some() || focus.selected().is_some() {
            PanKeys::Letters
        } else {
            PanKeys::LettersAndArrows
        };
        view.steer(&canvas, pan_buttons, pan_keys)
    }

    fn would_move_selection(&self, cell: Point, view: &WorldView, focus: &Focus) -> bool {
        // A selection of the whole grid has nowhere to go, and must not keep the user from making another.
        let can_move = |rect: &Rect| view.topology().bounds().is_none_or(|grid| rect.cells() < grid.cells());
        let is_inside = |rect: Rect| view.topology().overlap(rect, Rect::of_cell(cell));
        self.tool == Tool::Select && focus.selected().filter(can_move).is_some_and(is_inside)
    }

    fn note_use(&mut self, tool: Tool) {
        if !self.used.contains(&tool) {
            self.used.push(tool);
        }
    }

    /// Shows the pattern that is being pasted, if there is one. Otherwise it marks what the tool would act on, and
    /// shows the bar of the selection or the pinned object. A tool shows its hint until it has been used, and one
    /// without a brush only if there is no such bar.
    pub fn show(&mut self, overlay: &mut Overlay, view: &WorldView, focus: &mut Focus, actions: &mut Actions<'_>) {
        if let Some(paste) = &self.paste {
            paste.show(overlay, view, self.aim(view), actions);
            return;
        }
        self.mark_pointer(overlay, view, focus, &actions.state.style.palette);

        // The bars must not catch the pointer in the middle of a drag.
        let interaction = if self.is_dragging() { Interaction::PassThrough } else { Interaction::Clickable };
        focus.show(overlay, view, interaction, actions);
        let needs_hint = !self.used.contains(&self.tool) && matches!(focus, Focus::Nothing);
        if actions.state.shows_controls && (needs_hint || self.has_brush()) {
            let hint_interaction = if self.has_brush() { interaction } else { Interaction::PassThrough };
            overlay.stack(&format!("{:?}", self.tool), hint_interaction, |ui| self.show_hint(ui, actions));
        }
    }

    fn has_brush(&self) -> bool {
        matches!(self.tool, Tool::Draw | Tool::Scatter)
    }

    /// Outlines the cursor, and shows the brush or the identified object at the cursor or the pointer.
    fn mark_pointer(&self, overlay: &Overlay, view: &WorldView, focus: &Focus, palette: &Palette) {
        let mut pointer = overlay.painter.ctx().pointer_hover_pos();
        if let Some(cursor) = self.cursor {
            let rect = view.rect_of(Rect::of_cell(cursor)).expand(2.0);
            overlay.outline(rect, 1.0);
            pointer = Some(rect.center());
        }
        let Some(pointer) = pointer else { return };
        let Some(cell) = self.pointed_cell() else { return };
        if self.has_brush() {
            self.outline_brush(&overlay.painter, view, widgets::colour(palette.heat[2]), cell);
            // No system has a pointer for Draw or Scatter, so the tool's icon is painted beside a plain pointer.
            let centre = pointer + egui::vec2(16.0, -16.0);
            let icon = appearance_of(self.tool).icon;
            overlay.painter.circle_filled(centre, 11.0, widgets::colour(palette.background).gamma_multiply(0.7));
            widgets::paint_icon(&overlay.painter, centre, icon, BODY, widgets::colour(palette.live));
        } else if self.tool == Tool::Identify
            && let Some(hovered) = &self.hovered
        {
            identify::show_hovered(overlay, view, pointer, hovered, focus.pinned());
        }
    }

    /// Shows a line that says what the tool does, and the tool's options.
    fn show_hint(&mut self, ui: &mut egui::Ui, actions: &Actions<'_>) {
        let Some(status) = &actions.state.status else { return };
        let appearance = appearance_of(self.tool);
        if self.tool == Tool::Draw && status.rule.states() > 2 {
            cell_states::show_swatches(ui, &status.rule, &actions.state.style.palette, &mut self.state);
        }
        ui.spacing_mut().interact_size = egui::vec2(32.0, 18.0);
        ui.spacing_mut().button_padding.y = 1.0;
        ui.horizontal(|ui| {
            ui.label(widgets::icon(appearance.icon, BODY).color(theme::colours(ui).accent));
            if !self.used.contains(&self.tool) {
                ui.add(egui::Label::new(egui::RichText::new(appearance.hint).small()).truncate());
            }
            let brush = match self.tool {
                Tool::Draw => &mut self.draw_brush,
                Tool::Scatter => &mut self.scatter_brush,
                _ => return,
            };
            let label = ui.label(egui::RichText::new("Brush").small().weak());
            ui.add(egui::DragValue::new(brush).range(1..=MAX_BRUSH).speed(0.3))
                .labelled_by(label.id)
                .on_hover_text("Its width in cells");
        });
    }

    fn brush_diameter(&self, view: &WorldView) -> u32 {
        match self.tool {
            Tool::Scatter => {
                let min_diameter = (MIN_SCATTER_PIXELS / view.camera().zoom) as u32;
                self.scatter_brush.max(min_diameter).min(MAX_BRUSH)
            }
            _ => self.draw_brush,
        }
    }

    /// Applies the pointer's presses and moves to the tool. It goes through the frame's events one by one, since a
    /// quick click or a fast curve can begin and end within one frame.
    fn follow_pointer(&mut self, canvas: &egui::Response, view: &WorldView, focus: &mut Focus) {
        let is_ours = canvas.hovered() || canvas.drag_started() || canvas.dragged() || canvas.drag_stopped();
        for event in canvas.ctx.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers }
                    if is_ours && canvas.rect.contains(pos) =>
                {
                    self.press(view.cell_at(pos), modifiers, view, focus);
                }
                egui::Event::PointerMoved(position) => self.drag_to(view.cell_at(position), view, focus),
                egui::Event::PointerButton { button: PointerButton::Primary, pressed: false, .. }
                | egui::Event::WindowFocused(false) => self.drag = None,
                _ => {}
            }
        }
    }

    /// Starts to use the tool at a cell, or places the pattern that is being pasted. With Shift held, the pattern stays
    /// to be placed again.
    fn press(&mut self, cell: Point, modifiers: Modifiers, view: &WorldView, focus: &mut Focus) {
        let runner = &view.runner;
        if let Some(paste) = &mut self.paste {
            runner.ask(paste.stamp(cell));
            paste.pick_up();
            if !modifiers.shift {
                self.paste = None;
            }
            return;
        }
        if view.status.as_ref().is_some_and(|status| status.population.count == 0) {
            self.note_empty_board();
        }
        let moves_selection = self.would_move_selection(cell, view, focus);
        self.drag = Some(Drag { start: cell, reached: cell, moves_selection });
        if self.tool != Tool::Pan {
            self.note_use(self.tool);
        }
        match self.tool {
            Tool::Draw => {
                runner.ask(WorldCommand::Press(cell, StrokeKind::Draw(self.state), self.brush_diameter(view)))
            }
            Tool::Scatter => {
                runner.ask(WorldCommand::Press(cell, StrokeKind::Scatter(fresh_seed()), self.brush_diameter(view)))
            }
            Tool::Select if !moves_selection => *focus = Focus::Nothing,
            Tool::Identify => runner.ask(WorldCommand::Identify(cell, identify::search_radius(view))),
            Tool::Select | Tool::Pan => {}
        }
    }

    fn drag_to(&mut self, cell: Point, view: &WorldView, focus: &mut Focus) {
        let Some(Drag { start, reached, moves_selection }) = self.drag else { return };
        if reached == cell {
            return;
        }
        self.drag = Some(Drag { start, reached: cell, moves_selection });
        match (self.tool, focus.selection()) {
            (Tool::Draw | Tool::Scatter, _) => view.runner.ask(WorldCommand::DragTo(cell)),
            (Tool::Select, Some(selection)) if moves_selection => {
                // The world stands still while a part of it is moved.
                view.runner.send(Request::Pause);
                let by = cell - reached;
                selection.change(
                    if reached == start { SelectionChange::Move(by) } else { SelectionChange::DragOn(by) },
                    view,
                );
            }
            (Tool::Select, _) => focus.select(Rect::of_cell(start).union(Rect::of_cell(cell)), start, view.topology()),
            (Tool::Identify | Tool::Pan, _) => {}
        }
    }

    fn outline_brush(&self, painter: &egui::Painter, view: &WorldView, ink: egui::Color32, cell: Point) {
        let camera = view.camera();
        let diameter = self.brush_diameter(view);
        // A brush of even diameter is centred on the cell's far corner, and one of odd diameter on its middle.
        let offset = if diameter.is_multiple_of(2) { 1.0 } else { 0.5 };
        let middle = WorldPosition::corner_of(cell).moved(DVec2::splat(offset));
        let centre = view.to_points(view.corner + camera.pixel_of(middle)).to_pos2();
        let size = view.to_points(DVec2::splat(f64::from(diameter) * camera.zoom));
        let line = egui::Stroke::new(1.0, ink);
        if diameter <= MAX_SQUARE_BRUSH {
            painter.rect_stroke(egui::Rect::from_center_size(centre, size), 0.0, line, egui::StrokeKind::Outside);
        } else {
            painter.circle_stroke(centre, size.x / 2.0, line);
        }
    }
}
