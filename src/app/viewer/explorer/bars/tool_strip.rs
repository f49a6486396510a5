//! The strip of icons at the left: the tools, undo, and the camera.

use egui::{Align, Layout, Ui};
use lucide_icons::Icon;

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::command::{Command, HelpPage, Tool};
use crate::app::viewer::explorer::tools;
use crate::app::viewer::theme::GAP;

const SIDE: f32 = 32.0;

pub fn show(ui: &mut Ui, actions: &mut Actions<'_>) {
    ui.spacing_mut().item_spacing.y = 2.0;
    for tool in [Tool::Draw, Tool::Scatter, Tool::Select, Tool::Pan, Tool::Identify] {
        let appearance = tools::appearance_of(tool);
        actions.sized_icon_button(ui, appearance.icon, Command::Pick(tool), SIDE).on_hover_text(appearance.hint);
    }
    for group in [
        &[(Icon::Undo2, Command::Undo), (Icon::Redo2, Command::Redo)][..],
        &[(Icon::ZoomIn, Command::ZoomIn), (Icon::ZoomOut, Command::ZoomOut), (Icon::Expand, Command::Fit)],
    ] {
        ui.add(egui::Separator::default().spacing(GAP));
        for (icon, command) in group {
            actions.sized_icon_button(ui, *icon, command.clone(), SIDE);
        }
    }
    ui.with_layout(Layout::bottom_up(Align::LEFT), |ui| {
        actions.sized_icon_button(ui, Icon::CircleQuestionMark, Command::Help(HelpPage::Basics), SIDE);
    });
}
