//! The states that a rule gives to cells: their names and colours, and swatches that pick the one to draw.

use egui::{Ui, vec2};

use super::widgets;
use crate::life::Rule;
use crate::render::Palette;

const SWATCH: f32 = 26.0;

pub fn name(rule: &Rule, state: u8) -> String {
    match (rule.table(), state) {
        (Some(table), _) => {
            table.state_names.get(usize::from(state)).cloned().flatten().unwrap_or(format!("state {state}"))
        }
        (None, 0) => "dead".into(),
        (None, 1) => "live".into(),
        (None, _) => format!("dying, state {state}"),
    }
}

/// Returns the colour of a state, which must not be 0.
pub fn colour(rule: &Rule, palette: &Palette, state: u8) -> egui::Color32 {
    match (rule.table(), state) {
        (Some(table), _) => widgets::colour(table.colours.others[usize::from(state) - 1]),
        (None, 1) => widgets::colour(palette.live),
        (None, _) => {
            let age = f32::from(state - 1) / f32::from(rule.states() - 1);
            widgets::colour(palette.heat[2]).lerp_to_gamma(widgets::colour(palette.heat[0]), age)
        }
    }
}

/// Lets the user pick the state that is `chosen`.
pub fn show_swatches(ui: &mut Ui, rule: &Rule, palette: &Palette, chosen: &mut u8) {
    ui.weak(format!("Draws: {}", name(rule, *chosen)));
    egui::ScrollArea::vertical().id_salt("states").max_height(3.0 * SWATCH).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
            for state in 1..=(rule.states() - 1) as u8 {
                let (rect, response) = ui.allocate_exact_size(vec2(SWATCH, SWATCH), egui::Sense::click());
                widgets::describe(&response, egui::Role::RadioButton, &name(rule, state), Some(state == *chosen));
                let outline = if state == *chosen {
                    (2.0, ui.visuals().strong_text_color())
                } else {
                    (1.0, ui.visuals().weak_text_color())
                };
                ui.painter().rect(
                    rect.shrink(4.0),
                    2.0,
                    colour(rule, palette, state),
                    outline,
                    egui::StrokeKind::Outside,
                );
                if response.on_hover_text(name(rule, state)).clicked() {
                    *chosen = state;
                }
            }
        });
    });
}
