//! Decides whether a key is for the world or for a control.
//!
//! Tab, Enter, Space and the arrows run and pan the world, so a control has the focus only if the user gives it.

use egui::{Event, Key};

use super::bindings;
use super::command::Command;
use super::dialogs::Dialogs;
use crate::app::viewer::theme::{self, CORNER};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum KeyOwner {
    #[default]
    World,
    /// A focused control takes the keys that move the focus or press a button. Other keys are still commands.
    Control,
    /// A field, a menu or a dialog takes every key.
    Typing,
}

impl KeyOwner {
    /// Returns what has the keyboard at this moment. Esc makes egui drop the focus before a frame starts, so each frame
    /// must use the owner that was found at the end of the previous frame.
    pub fn now(context: &egui::Context, dialogs: &Dialogs) -> Self {
        if dialogs.is_open() || context.text_edit_focused() || egui::Popup::is_any_open(context) {
            Self::Typing
        } else if context.memory(|memory| memory.focused().is_some()) {
            Self::Control
        } else {
            Self::World
        }
    }

    /// Returns the commands that this frame's keys give. While the world has the keyboard, it also stops those keys
    /// from moving egui's focus.
    pub fn take_commands(self, context: &egui::Context) -> Vec<Command> {
        if self == Self::World {
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        let is_command = |event: &&Event| match self {
            Self::World => true,
            Self::Control => !is_for_control(event),
            Self::Typing => false,
        };
        context.input(|input| input.events.iter().filter(is_command).filter_map(bindings::command_for).collect())
    }
}

fn is_for_control(event: &Event) -> bool {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape, Space, Tab};
    matches!(event, Event::Key { key: Tab | Enter | Space | Escape | ArrowLeft | ArrowRight | ArrowUp | ArrowDown, .. })
}

/// Returns whether the user has pressed, clicked or scrolled in this frame.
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
