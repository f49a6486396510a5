//! A text field whose text may be refused.

use std::fmt::Display;

use egui::accesskit::Invalid;
use egui::{Response, StrokeKind, Ui};

use crate::app::viewer::explorer::actions::Actions;
use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::{self, CORNER};

pub struct Field {
    name: &'static str,
    pub text: String,
    /// The text that was last refused. The field is outlined for as long as it still holds that text.
    refused: Option<String>,
}

impl Field {
    pub fn new(name: &'static str) -> Self {
        Self { name, text: String::new(), refused: None }
    }

    pub fn show(&mut self, ui: &mut Ui, hint: &str) -> Response {
        let response = widgets::text_field(ui, self.name, &mut self.text, hint);
        if self.refused.as_ref() != Some(&self.text) {
            self.refused = None;
        }
        if self.refused.is_some() {
            ui.painter().rect_stroke(response.rect, CORNER, (1.5, theme::colours(ui).error), StrokeKind::Inside);
            ui.accesskit_node_builder(response.id, |node| node.set_invalid(Invalid::True));
        }
        response
    }

    /// Returns the value that the text was parsed to. If parsing failed, it outlines the field, shows the error, and
    /// returns `None`.
    pub fn parsed<T>(&mut self, result: Result<T, impl Display>, actions: &mut Actions<'_>) -> Option<T> {
        self.refused = if result.is_err() { Some(self.text.clone()) } else { None };
        actions.parsed(self.name, result)
    }
}
