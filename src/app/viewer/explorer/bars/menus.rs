//! The menus, which hold every command with its key.

use bytesize::ByteSize;
use egui::containers::menu::{MenuBar, MenuButton, MenuConfig, SubMenuButton};
use egui::{Ui, vec2};

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::bindings::{Group, MENUS};
use crate::app::viewer::explorer::command::{Command, KeyTarget};
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::{CONTROL_HEIGHT, GAP};
use crate::life::parse_count;
use crate::support::wording::grouped;

const MENU_WIDTH: f32 = 220.0;
const ITEM_INDENT: f32 = 26.0;
const MAX_BIG_STEP: u64 = 1_000_000_000_000;

pub fn show(ui: &mut Ui, actions: &mut Actions<'_>) {
    // With no width of its own, the bar takes only what its titles need.
    ui.allocate_ui(vec2(0.0, CONTROL_HEIGHT), |ui| {
        // A menu holds a field too, so not every click in it may close it. Its items close it themselves.
        let config =
            MenuConfig::new().style(widgets::menu_style).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        MenuBar::new().style(widgets::menu_style).config(config).ui(ui, |ui| {
            for (index, &(title, groups)) in MENUS.iter().enumerate() {
                let (button, _) = MenuButton::new(title).ui(ui, |ui| show_menu(ui, groups, actions));
                if index == 0 && actions.state.wants_keys == Some(KeyTarget::Menus) {
                    button.request_focus();
                }
            }
        });
    });
}

fn show_menu(ui: &mut Ui, groups: &[Group], actions: &mut Actions<'_>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 && !groups[index - 1].is_submenu {
            ui.add(egui::Separator::default().spacing(GAP));
        }
        let mut items = |ui: &mut Ui| {
            ui.set_min_width(MENU_WIDTH);
            for binding in group.bindings {
                actions.menu_item(ui, &binding.command);
                match binding.command {
                    Command::BigStep => show_big_step(ui, actions),
                    Command::Redo => show_history_memory(ui, actions),
                    _ => {}
                }
            }
        };
        if group.is_submenu {
            let (button, _) = SubMenuButton::new((widgets::tick(ui, false), group.title)).ui(ui, items);
            widgets::describe(&button, egui::Role::MenuItem, group.title, None);
        } else {
            items(ui);
        }
    }
}

fn show_big_step(ui: &mut Ui, actions: &mut Actions<'_>) {
    indented(ui, |ui| {
        let mut generations = actions.state.big_step;
        let field = egui::DragValue::new(&mut generations).range(2..=MAX_BIG_STEP);
        let field = field.custom_formatter(|count, _| grouped(count as u64));
        let field = field.custom_parser(|text| Some(parse_count(text).ok()? as f64));
        if ui.add(field).accessible_name("Generations in a big step").changed() {
            actions.give(Command::SetBigStep(generations));
        }
        ui.weak("generations");
    });
}

fn show_history_memory(ui: &mut Ui, actions: &Actions<'_>) {
    let Some(status) = &actions.state.status else { return };
    let text = format!("History: {} of {}", ByteSize(status.history_bytes), ByteSize(status.history_budget));
    indented(ui, |ui| {
        ui.label(egui::RichText::new(text).small().weak());
    });
}

/// Shows a row that lines up with the names of the menu's items.
fn indented(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.add_space(ITEM_INDENT);
        contents(ui);
    });
}
