//! Decides whether a key is for the world or for a control.
//!
//! Tab, Enter, Space and the arrows run and pan the world, so no control has the focus until it is given it.

use egui::{Event, Key};

use super::bindings;
use super::command::Command;
use crate::app::viewer::theme::{self, CORNER};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum KeyOwner {
    #[default]
    World,
    /// It takes the keys that move the focus or press a button. Other keys are still commands.
    Control,
    /// A field, a menu or a dialog takes every key.
    Typing,
}

impl KeyOwner {
    /// egui drops the focus on Esc before a frame starts, so a frame goes by the owner at the end of the last.
    pub fn now(context: &egui::Context, has_dialog: bool) -> Self {
        if has_dialog || context.text_edit_focused() || egui::Popup::is_any_open(context) {
            Self::Typing
        } else if context.memory(|memory| memory.focused().is_some()) {
            Self::Control
        } else {
            Self::World
        }
    }

    /// The commands that this frame's keys give.
    pub fn take_commands(self, context: &egui::Context) -> Vec<Command> {
        if self == Self::World {
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        let is_command = |event: &&Event| self == Self::World || self == Self::Control && !is_for_control(event);
        context.input(|input| input.events.iter().filter(is_command).filter_map(bindings::command_for).collect())
    }
}

fn is_for_control(event: &Event) -> bool {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape, Space, Tab};
    matches!(event, Event::Key { key: Tab | Enter | Space | Escape | ArrowLeft | ArrowRight | ArrowUp | ArrowDown, .. })
}

/// Whether the user has pressed, clicked or scrolled in this frame.
pub fn has_deliberate_input(context: &egui::Context) -> bool {
    use Event::{Key, MouseWheel, PointerButton, Touch, Zoom};
    let is_deliberate = |event: &Event| {
        matches!(event, Key { pressed: true, .. } | PointerButton { .. } | MouseWheel { .. } | Zoom(_) | Touch { .. })
    };
    context.input(|input| input.events.iter().any(is_deliberate))
}

/// Marks the control that has the keyboard.
pub fn show_focus_ring(ui: &egui::Ui) {
    let Some(control) = ui.memory(|memory| memory.focused()).and_then(|id| ui.read_response(id)) else { return };
    if control.interact_rect.is_positive() {
        let painter = ui.layer_painter(control.layer_id);
        let ring = (1.5, theme::colours(ui).accent);
        painter.rect_stroke(control.interact_rect, CORNER, ring, egui::StrokeKind::Inside);
    }
}
