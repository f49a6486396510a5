//! The menus, which hold every command with its key.

use egui::containers::menu::{MenuBar, MenuButton, MenuConfig, SubMenuButton};
use egui::{Ui, vec2};

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::bindings::{Group, MENUS};
use crate::app::viewer::explorer::command::KeyTarget;
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::{CONTROL_HEIGHT, GAP};

const MENU_WIDTH: f32 = 220.0;

pub fn show(ui: &mut Ui, actions: &mut Actions<'_>) {
    // With no width of its own, the bar takes only what its titles need.
    ui.allocate_ui(vec2(0.0, CONTROL_HEIGHT), |ui| {
        MenuBar::new().style(widgets::menu_style).config(MenuConfig::new().style(widgets::menu_style)).ui(ui, |ui| {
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
