//! The look of the panel, and small widgets that its parts share.

use egui::{Color32, Rect, vec2};

use super::command::Command;
use crate::pattern::{Pattern, ReadError};
use crate::render::{Colour, Palette};

pub fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply_theme(context: &egui::Context, palette: &Palette) {
    let theme = if palette.is_light() { egui::Theme::Light } else { egui::Theme::Dark };
    context.set_theme(theme);
    context.style_mut_of(theme, |style| {
        let tint = |share: f32| colour(palette.background).lerp_to_gamma(colour(palette.ash), share);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (tint(0.13), tint(0.16), tint(0.0));
        (visuals.widgets.inactive.weak_bg_fill, visuals.widgets.inactive.bg_fill) = (tint(0.36), tint(0.36));
        (visuals.widgets.hovered.weak_bg_fill, visuals.widgets.hovered.bg_fill) = (tint(0.55), tint(0.55));
        visuals.widgets.noninteractive.bg_stroke.color = tint(0.33);
        visuals.widgets.noninteractive.fg_stroke.color = tint(0.0).lerp_to_gamma(colour(palette.live), 0.72);
        visuals.widgets.inactive.fg_stroke.color = tint(0.0).lerp_to_gamma(colour(palette.live), 0.88);
        visuals.selection.bg_fill = tint(0.2).lerp_to_gamma(colour(palette.heat[1]), 0.6);
        (visuals.selection.stroke.color, visuals.hyperlink_color) = (colour(palette.live), colour(palette.heat[2]));
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        style.spacing.button_padding.x = 6.0;
        style.spacing.item_spacing = vec2(5.0, 4.0);
        style.interaction.selectable_labels = false;
    });
}

/// Gives a widget its command's keys as a tooltip, and issues the command when it is clicked.
pub fn issue(response: egui::Response, command: Command, commands: &mut Vec<Command>) -> egui::Response {
    let hint = command.hint(&response.ctx);
    commands.extend(response.clicked().then_some(command));
    hint.into_iter().fold(response, egui::Response::on_hover_text)
}

pub fn button(ui: &mut egui::Ui, text: &str, command: Command, commands: &mut Vec<Command>) -> egui::Response {
    issue(ui.button(text), command, commands)
}

pub fn toggle(
    ui: &mut egui::Ui,
    text: &str,
    is_on: bool,
    command: Command,
    commands: &mut Vec<Command>,
) -> egui::Response {
    issue(ui.add(egui::Button::new(text).selected(is_on)), command, commands)
}

pub fn text_field(ui: &mut egui::Ui, label: &str, text: &mut String, width: f32) -> egui::Response {
    let label = ui.label(label);
    ui.add(egui::TextEdit::singleline(text).desired_width(width)).labelled_by(label.id)
}

/// Whether Enter was just pressed in a field.
pub fn is_entered(field: &egui::Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A line that shows on any ground.
pub fn outline(painter: &egui::Painter, rect: Rect, palette: &Palette) {
    painter.rect_stroke(rect, 0.0, (3.0, colour(palette.background)), egui::StrokeKind::Outside);
    painter.rect_stroke(rect, 0.0, (1.5, colour(palette.heat[2])), egui::StrokeKind::Outside);
}

/// The bar at the foot of the canvas that `painter` covers. A drag passes under one that is not `is_live`.
pub fn bar(painter: &egui::Painter, is_live: bool, contents: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique("bar")).pivot(egui::Align2::CENTER_BOTTOM).interactable(is_live);
    area.fixed_pos(painter.clip_rect().center_bottom() - vec2(0.0, 12.0)).show(painter.ctx(), |ui| {
        ui.set_max_width(620.0);
        egui::Frame::popup(ui.style()).inner_margin(8.0).show(ui, contents)
    });
}

/// For a small pattern of two states.
pub fn cells_of(pattern: &Pattern) -> Vec<(u32, u32)> {
    let mut cells = Vec::new();
    let streamed = pattern.stream(pattern.header.planes(), |_, band| {
        cells.extend(band.cells().map(|(x, y, _)| (x, y)));
        Ok::<(), ReadError>(())
    });
    streamed.map(|()| cells).unwrap_or_default()
}

/// Paints cells, each `(x, y)`, as large as fits in the middle of `rect`.
pub fn paint_cells(painter: &egui::Painter, rect: Rect, cells: &[(u32, u32)], fill: Color32) {
    let extent =
        cells.iter().fold(egui::Vec2::ZERO, |extent, &(x, y)| extent.max(vec2(x as f32 + 1.0, y as f32 + 1.0)));
    let side = (rect.size() / extent).min_elem().min(7.0);
    let side = if side >= 2.0 { side.floor() } else { side };
    let corner = (rect.center() - extent * side / 2.0).round();
    let filled = egui::Vec2::splat(if side >= 4.0 { side - 1.0 } else { side });
    for &(x, y) in cells {
        painter.rect_filled(Rect::from_min_size(corner + vec2(x as f32, y as f32) * side, filled), 0.0, fill);
    }
}
