//! Controls that give a command. Each takes its name, its keys and whether it is enabled from that command.

use std::fmt::Display;

use egui::{Button, Response, Ui, vec2};
use lucide_icons::Icon;

use super::bindings;
use super::command::Command;
use super::state::ViewerState;
use super::widgets;
use crate::app::viewer::theme::{self, BODY, CONTROL_HEIGHT};

/// Collects one frame's commands.
pub struct Actions<'a> {
    pub state: &'a ViewerState,
    commands: &'a mut Vec<Command>,
}

impl<'a> Actions<'a> {
    pub fn new(state: &'a ViewerState, commands: &'a mut Vec<Command>) -> Self {
        Self { state, commands }
    }

    pub fn give(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Returns the value that a field's text was parsed to. If parsing failed, it shows the error and returns `None`.
    pub fn parsed<T>(&mut self, field: &str, result: Result<T, impl Display>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.give(Command::ShowError(format!("{field}: {error}")));
                None
            }
        }
    }

    /// Makes any widget give a command when it is clicked, and name that command's key in its tooltip.
    pub fn attach(&mut self, response: Response, command: Command) -> Response {
        let binding = bindings::of(&command);
        if response.clicked() {
            self.give(command);
        }
        let Some(binding) = binding else { return response };
        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.label(binding.name);
                if let Some(key) = binding.keys.first() {
                    widgets::key_cap(ui, &key.name(ui.ctx()));
                }
            });
        })
    }

    fn add(&mut self, ui: &mut Ui, button: Button<'_>, name: &str, command: Command) -> Response {
        let response = ui.add_enabled(self.state.allows(&command), button).accessible_name(name);
        self.attach(response, command)
    }

    /// Marks the button as on or off, if its command switches something.
    fn with_state<'b>(&self, button: Button<'b>, command: &Command) -> Button<'b> {
        match self.state.is_on(command) {
            Some(is_on) => button.selected(is_on),
            None => button,
        }
    }

    pub fn button(&mut self, ui: &mut Ui, icon: Option<Icon>, label: &str, command: Command) -> Response {
        let button = match icon {
            Some(icon) => Button::new((widgets::icon(icon, BODY), label)),
            None => Button::new(label),
        };
        self.add(ui, self.with_state(button, &command), label, command)
    }

    pub fn main_button(&mut self, ui: &mut Ui, label: &str, command: Command) -> Response {
        self.add(ui, widgets::main_button(ui, label), label, command)
    }

    /// Shows a square button with only an icon. It takes the command's name from the menus, or else is named "Close".
    pub fn icon_button(&mut self, ui: &mut Ui, icon: Icon, command: Command) -> Response {
        self.sized_icon_button(ui, icon, command, CONTROL_HEIGHT + 2.0)
    }

    pub fn sized_icon_button(&mut self, ui: &mut Ui, icon: Icon, command: Command, side: f32) -> Response {
        let name = bindings::of(&command).map_or("Close", |binding| binding.name);
        let is_on = self.state.is_on(&command);
        let is_enabled = self.state.allows(&command);
        let response = ui.add_enabled_ui(is_enabled, |ui| widgets::icon_button(ui, icon, name, is_on, side)).inner;
        self.attach(response, command)
    }

    pub fn checkbox(&mut self, ui: &mut Ui, command: Command) {
        let name = bindings::of(&command).map_or("", |binding| binding.name);
        let response = ui.checkbox(&mut self.state.is_on(&command).unwrap_or(false), name);
        self.attach(response, command);
    }

    pub fn menu_item(&mut self, ui: &mut Ui, command: &Command) {
        let Some(binding) = bindings::of(command) else { return };
        let is_on = self.state.is_on(command);
        let keys = binding.keys.first().map(|key| key.name(ui.ctx())).unwrap_or_default();
        let item = Button::new((widgets::tick(ui, is_on == Some(true)), binding.name)).shortcut_text(keys);
        let response = ui.add_enabled(self.state.allows(command), item.min_size(vec2(0.0, theme::MENU_ROW)));
        let role = if is_on.is_some() { egui::Role::MenuItemCheckBox } else { egui::Role::MenuItem };
        widgets::describe(&response, role, binding.name, is_on);
        if response.clicked() {
            self.give(command.clone());
            ui.close();
        }
    }
}
