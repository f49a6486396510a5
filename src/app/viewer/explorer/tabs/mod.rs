//! The side panel, and its four tabs.

mod collection;
mod field;
mod folder_index;
mod library;
mod look;
mod named_objects;
mod objects;
mod rule_editor;
mod world;

use egui::{Align2, Frame, Margin, Panel, RichText, Role, Sense, Ui, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::{Command, KeyTarget, Tab};
use super::widgets;
use crate::app::viewer::theme::{self, CONTROL_HEIGHT, GAP, MARGIN};
pub use library::LibraryTab;
pub use look::show as show_look;
pub use objects::{ObjectsPage, ObjectsTab, show_kind};
pub use world::WorldTab;

/// The panel is `WIDTH` points wide, or `WIDE_WIDTH` in a window that is at least `WIDE_WINDOW` points wide.
const WIDTH: f32 = 296.0;
const WIDE_WIDTH: f32 = 344.0;
const WIDE_WINDOW: f32 = 1500.0;
const HEADER_HEIGHT: f32 = 38.0;

/// Shows the side panel with its row of tabs. `contents` fills it with the tab that is chosen.
pub fn show_panel(ui: &mut Ui, actions: &mut Actions<'_>, contents: impl FnOnce(&mut Ui, &mut Actions<'_>)) {
    let width = if ui.content_rect().width() < WIDE_WINDOW { WIDTH } else { WIDE_WIDTH };
    let frame = Frame::new().fill(theme::colours(ui).panel);
    Panel::right("side panel").exact_size(width).resizable(false).frame(frame).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        show_header(ui, actions);
        ui.spacing_mut().item_spacing.y = GAP;
        widgets::scrolled(ui, &format!("{:?}", actions.state.tab), |ui| {
            Frame::new().inner_margin(Margin::from(MARGIN)).show(ui, |ui| contents(ui, actions));
        });
    });
}

/// Shows the narrow strip that stands in for the hidden panel, with a button that brings the panel back.
pub fn show_opener(ui: &mut Ui, actions: &mut Actions<'_>) {
    let frame = Frame::new().fill(theme::colours(ui).panel).inner_margin(Margin::symmetric(4, 6));
    Panel::right("side panel opener").exact_size(CONTROL_HEIGHT + 10.0).resizable(false).frame(frame).show(ui, |ui| {
        actions.sized_icon_button(ui, Icon::PanelRight, Command::ToggleSidePanel, CONTROL_HEIGHT);
    });
}

fn show_header(ui: &mut Ui, actions: &mut Actions<'_>) {
    let colours = theme::colours(ui);
    let (id, header) = ui.allocate_space(vec2(ui.available_width(), HEADER_HEIGHT));
    ui.painter().hline(header.x_range(), header.bottom() - 0.5, (1.0, colours.line));
    let (tabs, rest) = header.split_left_right_at_x(header.right() - HEADER_HEIGHT);
    let size = vec2(tabs.width() / 4.0, tabs.height());
    for (index, tab) in [Tab::World, Tab::Library, Tab::Objects, Tab::Look].into_iter().enumerate() {
        let rect = egui::Rect::from_min_size(tabs.min + vec2(index as f32 * size.x, 0.0), size);
        let name = format!("{tab:?}");
        let is_on = actions.state.tab == Some(tab);
        let response = ui.interact(rect, id.with(index), Sense::click());
        widgets::describe(&response, Role::Tab, &name, Some(is_on));
        let ink = if response.hovered() { colours.strong_text } else { colours.weak_text };
        let text = if is_on { widgets::strong(ui, name) } else { RichText::new(name).color(ink) };
        let placed = widgets::paint_text(ui, rect, Align2::CENTER_CENTER, text, 1);
        if is_on {
            ui.painter().hline(placed.x_range(), rect.bottom() - 1.0, (2.0, colours.accent));
        }
        if is_on && actions.state.wants_keys == Some(KeyTarget::SidePanel) {
            response.request_focus();
        }
        actions.attach(response, Command::ShowTab(tab));
    }
    let mut corner = ui.new_child(egui::UiBuilder::new().max_rect(rest.shrink((HEADER_HEIGHT - CONTROL_HEIGHT) / 2.0)));
    let hide = widgets::icon_button(&mut corner, Icon::ChevronRight, "Hide the side panel", None, CONTROL_HEIGHT);
    if hide.on_hover_text("Hide the side panel").clicked() {
        actions.give(Command::ToggleSidePanel);
    }
}
