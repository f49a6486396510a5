//! What is drawn over the world: cards that float above it, and outlines of its cells.

use egui::{Align2, Color32, Id, Rect, Shape, Ui, vec2};

use crate::app::viewer::theme::{GAP, MARGIN};

/// A view of fewer points across counts as narrow. The minimap then moves to the top, to leave the foot to the bars.
pub const NARROW_VIEW: f32 = 720.0;

/// Whether a card takes the pointer's input, or lets it through to the world below.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interaction {
    Clickable,
    PassThrough,
}

/// Stacks cards upwards from the view's bottom-left corner. Their left and bottom edges stay put whatever they
/// hold, so that a bar's buttons do not move under the pointer.
pub struct Overlay {
    pub painter: egui::Painter,
    minimap: Option<Rect>,
    /// The y coordinate of the bottom edge of the next card in the stack.
    floor: f32,
}

impl Overlay {
    pub fn new(ui: &Ui, canvas: Rect, minimap: Option<Rect>) -> Self {
        Self { painter: ui.painter_at(canvas), minimap, floor: canvas.bottom() - MARGIN }
    }

    pub fn canvas(&self) -> Rect {
        self.painter.clip_rect()
    }

    /// Adds a card to the top of the stack.
    pub fn stack(&mut self, name: &str, interaction: Interaction, contents: impl FnOnce(&mut Ui)) {
        let corner = egui::pos2(self.canvas().left() + MARGIN, self.floor);
        let width = (self.canvas().width() - 2.0 * MARGIN).clamp(120.0, 520.0);
        let rect = self.card(name, Align2::LEFT_BOTTOM, corner, width, interaction, contents);
        // egui places a card by its size in the previous frame, so a card whose size has changed needs another frame.
        if (rect.bottom() - self.floor).abs() > 1.0 && rect.top() > self.canvas().top() + MARGIN {
            self.painter.ctx().request_repaint();
        }
        self.floor -= rect.height() + GAP;
    }

    /// Shows a card with its `pivot` corner at `position`, and returns its rectangle. `max_width` includes the margins.
    pub fn card(
        &self,
        name: &str,
        pivot: Align2,
        position: egui::Pos2,
        max_width: f32,
        interaction: Interaction,
        contents: impl FnOnce(&mut Ui),
    ) -> Rect {
        let is_clickable = interaction == Interaction::Clickable;
        let area = egui::Area::new(Id::unique(name)).pivot(pivot).fixed_pos(position).interactable(is_clickable);
        let shown = area.sense(egui::Sense::CLICK).fade_in(false).show(self.painter.ctx(), |ui| {
            ui.set_max_width(max_width);
            egui::Frame::popup(ui.style()).inner_margin(vec2(MARGIN, GAP)).show(ui, contents)
        });
        shown.response.rect
    }

    /// Paints a shape everywhere but on the minimap. egui paints after the minimap is drawn, so a shape would cover it
    /// unless it is clipped.
    pub fn paint_around_minimap(&self, shape: impl Into<Shape>) {
        let Some(map) = self.minimap else {
            self.painter.add(shape);
            return;
        };
        let shape = shape.into();
        let canvas = self.canvas();
        let beside = canvas.with_min_y(map.top()).with_max_y(map.bottom());
        for part in [
            canvas.with_max_y(map.top()),
            canvas.with_min_y(map.bottom()),
            beside.with_max_x(map.left()),
            beside.with_min_x(map.right()),
        ] {
            self.painter.with_clip_rect(part).add(shape.clone());
        }
    }

    /// Outlines a rectangle with white dashes on black, which show on any colours.
    pub fn dashed_outline(&self, rect: Rect) {
        let rect = rect.expand(1.0).intersect(self.canvas().expand(MARGIN));
        if rect.is_positive() {
            let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
            self.paint_around_minimap(Shape::rect_stroke(rect, 0.0, (4.0, Color32::BLACK), egui::StrokeKind::Middle));
            self.paint_around_minimap(Shape::dashed_line(&corners, (2.0, Color32::WHITE), 6.0, 4.0));
        }
    }

    /// Outlines an object with a solid white line on black.
    pub fn outline(&self, rect: Rect, opacity: f32) {
        for (width, colour) in [(4.0, Color32::BLACK), (1.5, Color32::WHITE)] {
            let stroke = (width, colour.gamma_multiply(opacity));
            self.paint_around_minimap(Shape::rect_stroke(rect, 4.0, stroke, egui::StrokeKind::Middle));
        }
    }
}
