//! The four rules in pictures, and the keys.

use egui::{Rect, Sense, vec2};

use super::command::BINDINGS;
use super::widgets::colour;
use crate::render::Palette;

/// Each is a name, its meaning, a 3x3 block read row by row, and whether its middle cell lives next.
const RULES: [(&str, &str, u16, bool); 4] = [
    ("Underpopulation", "A live cell with fewer than two live neighbours dies.", 0b100_010_000, false),
    ("Survival", "A live cell with two or three lives on.", 0b100_011_000, true),
    ("Overpopulation", "A live cell with more than three dies.", 0b110_011_100, false),
    ("Reproduction", "A dead cell with exactly three comes to life.", 0b100_001_010, true),
];

const POINTER: [(&str, &str); 5] = [
    ("< or >", "Turn the selection or the paste"),
    ("Arrows or WASD", "Pan"),
    ("Right or middle drag", "Pan, with any tool"),
    ("Two fingers", "Pan, or pinch to zoom"),
    ("Wheel", "Zoom at the pointer"),
];

pub fn show(context: &egui::Context, is_open: &mut bool, palette: &Palette) {
    let is_cramped = context.content_rect().width() < 1000.0 || context.content_rect().height() < 680.0;
    let window = egui::Window::new("How it works").open(is_open).collapsible(false).resizable(false).scroll(is_cramped);
    window.anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO).show(context, |ui| {
        ui.label("Every cell has eight neighbours. In each generation, all cells follow four rules at once.");
        ui.add_space(6.0);
        egui::Grid::new("rules").spacing([14.0, 8.0]).show(ui, |ui| {
            for (name, meaning, block, lives) in RULES {
                picture(ui, block, lives, palette);
                ui.strong(name);
                ui.label(meaning);
                ui.end_row();
            }
        });
        ui.separator();
        let keys = BINDINGS.iter().map(|binding| (binding.key_names(context), binding.meaning));
        let rows: Vec<(String, &str)> = keys.chain(POINTER.map(|(name, meaning)| (name.into(), meaning))).collect();
        let lines = rows.len().div_ceil(3);
        egui::Grid::new("keys").spacing([14.0, 2.0]).show(ui, |ui| {
            for line in 0..lines {
                for (names, meaning) in rows.iter().skip(line).step_by(lines) {
                    ui.strong(names);
                    ui.label(*meaning);
                }
                ui.end_row();
            }
        });
    });
}

/// A block, an arrow, and the block with its middle cell's next state.
fn picture(ui: &mut egui::Ui, block: u16, lives: bool, palette: &Palette) {
    const CELL: f32 = 12.0;
    let (response, painter) = ui.allocate_painter(vec2(8.5 * CELL, 3.0 * CELL), Sense::hover());
    for (left, cells) in [(0.0, block), (5.5, block & !16 | u16::from(lives) << 4)] {
        for index in 0..9u8 {
            let fill = match (cells >> (8 - index) & 1 == 1, index == 4) {
                (false, _) => palette.background,
                (true, false) => palette.ash,
                (true, true) => palette.heat[2],
            };
            let corner = response.rect.min + vec2(left + f32::from(index % 3), f32::from(index / 3)) * CELL;
            painter.rect_filled(Rect::from_min_size(corner, egui::Vec2::splat(CELL - 1.0)), 1.0, colour(fill));
        }
    }
    painter.arrow(
        response.rect.center() - vec2(0.8 * CELL, 0.0),
        vec2(1.6 * CELL, 0.0),
        (1.5, ui.visuals().text_color()),
    );
}
