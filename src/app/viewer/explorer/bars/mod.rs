//! The bars round the world: menus and transport above it, tools at its left, and the status below.

mod menus;
mod status;
mod tool_strip;
mod transport;

use egui::{Frame, Margin, Panel, Ui, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use crate::app::viewer::theme::{self, GAP};
pub use menus::show as show_menus;
pub use status::{StatusBar, width_by_height};
pub use transport::Transport;

const TOP_HEIGHT: f32 = 44.0;
const STRIP_WIDTH: f32 = 44.0;
const STATUS_HEIGHT: f32 = 26.0;

/// The button that brings hidden controls back appears when the pointer is within this many points of the view's top or
/// left edge.
const OPENER_DISTANCE: f32 = 120.0;

pub fn show(ui: &mut Ui, transport: &mut Transport, status: StatusBar<'_>, actions: &mut Actions<'_>) {
    let fill = theme::colours(ui).panel;
    let bar = |panel: Panel, size: f32, margin: Margin| {
        panel.exact_size(size).resizable(false).frame(Frame::new().fill(fill).inner_margin(margin))
    };
    bar(Panel::top("top"), TOP_HEIGHT, Margin::symmetric(8, 0)).show(ui, |ui| {
        ui.horizontal_centered(|ui| {
            show_menus(ui, actions);
            transport.show(ui, actions);
        });
    });
    bar(Panel::bottom("status"), STATUS_HEIGHT, Margin::symmetric(12, 0)).show(ui, |ui| status.show(ui, actions.state));
    bar(Panel::left("tools"), STRIP_WIDTH, Margin { left: 6, right: 4, top: 8, bottom: 8 })
        .show(ui, |ui| tool_strip::show(ui, actions));
}

/// Shows the button that brings the hidden controls back, if the pointer is near.
pub fn show_opener(ui: &mut Ui, canvas: egui::Rect, actions: &mut Actions<'_>) {
    let Some(pointer) = ui.input(|input| input.pointer.hover_pos()) else { return };
    if (pointer - canvas.min).min_elem() < OPENER_DISTANCE {
        let corner = egui::Rect::from_min_size(canvas.min + vec2(GAP, GAP), vec2(2.0 * OPENER_DISTANCE, TOP_HEIGHT));
        ui.scope_builder(egui::UiBuilder::new().max_rect(corner), |ui| {
            actions.button(ui, Some(Icon::Menu), "Show the controls", Command::ToggleControls)
        });
    }
}
