//! A rule's states in the panel: their names, and swatches that pick the one to draw.

use egui::{Ui, vec2};

use super::command::Tool;
use super::tools::Tools;
use super::widgets;
use crate::life::Rule;
use crate::render::Palette;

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

fn colour(rule: &Rule, palette: &Palette, state: u8) -> egui::Color32 {
    match (rule.table(), state) {
        (Some(table), _) => widgets::colour(table.colours.others[usize::from(state) - 1]),
        (None, 1) => widgets::colour(palette.live),
        (None, _) => {
            let age = f32::from(state - 1) / f32::from(rule.states() - 1);
            widgets::colour(palette.heat[2]).lerp_to_gamma(widgets::colour(palette.heat[0]), age)
        }
    }
}

/// A rule of two states has none.
pub fn show_swatches(ui: &mut Ui, rule: &Rule, palette: &Palette, tools: &mut Tools) {
    if u16::from(tools.state) >= rule.states() {
        tools.state = 1;
    }
    if rule.states() == 2 {
        return;
    }
    ui.label(format!("Draws: {}", name(rule, tools.state)));
    egui::ScrollArea::vertical().id_salt("states").max_height(66.0).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            for state in 1..=(rule.states() - 1) as u8 {
                let (rect, response) = ui.allocate_exact_size(vec2(20.0, 20.0), egui::Sense::CLICK);
                response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name(rule, state)));
                let outline = match state == tools.state {
                    true => egui::Stroke::new(2.0, ui.visuals().strong_text_color()),
                    false => egui::Stroke::new(1.0, ui.visuals().weak_text_color()),
                };
                ui.painter().rect(
                    rect.shrink(3.0),
                    2.0,
                    colour(rule, palette, state),
                    outline,
                    egui::StrokeKind::Outside,
                );
                if response.on_hover_text(name(rule, state)).clicked() {
                    tools.state = state;
                    tools.pick(Tool::Draw);
                }
            }
        });
    });
}
