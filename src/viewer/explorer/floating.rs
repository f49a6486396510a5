//! A pattern that follows the pointer until it is stamped.

use egui::{Color32, pos2};

use super::command::Command;
use super::widgets::{self, button};
use super::{Explorer, selection};
use crate::life::{BitGrid, Orientation, Point, Rect, Rule, grouped};
use crate::universe::{Change, Clip, Edit};
use crate::viewer::runner::{Errand, Source};

/// A wider pattern is previewed at several cells a texel.
const PREVIEW_SIDE: u32 = 1024;

pub struct Floating {
    source: Source,
    clip: Clip,
    pub orientation: Orientation,
    preview: egui::TextureHandle,
}

impl Floating {
    pub fn new(source: Source, clip: Clip, context: &egui::Context) -> Self {
        let preview = context.load_texture("floating", preview(&clip.cells), egui::TextureOptions::NEAREST);
        Self { source, clip, orientation: Orientation::default(), preview }
    }

    fn rect_round(&self, cell: Point) -> Rect {
        self.orientation.of_size(self.clip.cells.size()).centred().moved(cell)
    }

    pub fn stamp(&self, cell: Point) -> Errand {
        let (corner, clip) = (self.rect_round(cell).corner(), self.clip.clone());
        Errand::Change(Change::Edit(Edit::Stamp { corner, clip, orientation: self.orientation }))
    }

    fn mesh(&self, rect: egui::Rect, color: Color32) -> egui::Mesh {
        let Orientation { swaps, mirrors_x, mirrors_y } = self.orientation;
        let mut mesh = egui::Mesh::with_texture(self.preview.id());
        mesh.add_rect_with_uv(rect, egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), color);
        for egui::epaint::Vertex { uv, .. } in &mut mesh.vertices {
            let (x, y) = (if mirrors_x { 1.0 - uv.x } else { uv.x }, if mirrors_y { 1.0 - uv.y } else { uv.y });
            *uv = if swaps { pos2(y, x) } else { pos2(x, y) };
        }
        mesh
    }
}

fn preview(cells: &BitGrid) -> egui::ColorImage {
    let (width, height) = (cells.size().width(), cells.size().height());
    let scale = width.max(height).div_ceil(PREVIEW_SIDE);
    let mut image =
        egui::ColorImage::filled([width, height].map(|side| side.div_ceil(scale) as usize), Color32::TRANSPARENT);
    for (y, left) in (0..height).flat_map(|y| (0..width).step_by(64).map(move |left| (y, left))) {
        let mut rest = cells.occupied(left, y);
        while rest != 0 {
            let column = (left + rest.trailing_zeros()) / scale;
            image[(column as usize, (y / scale) as usize)] = Color32::WHITE;
            rest &= !BitGrid::low_bits((column + 1) * scale - left);
        }
    }
    image
}

fn title_of(rule: &Rule) -> String {
    rule.name().map_or_else(|| rule.to_string(), String::from)
}

impl Explorer {
    /// With the pointer elsewhere, it waits in the middle of the view.
    pub(super) fn show_floating(&mut self, painter: &egui::Painter) {
        let (Some(floating), Some(status)) = (&self.floating, &self.stage.status) else { return };
        let cells = floating.rect_round(self.pointed.map_or(self.stage.camera().centre.cell, |pointed| pointed.0));
        let (rect, palette) = (self.stage.rect_of(cells), self.style.palette);
        painter.rect_filled(rect, 0.0, widgets::colour(palette.background).gamma_multiply(0.5));
        painter.add(floating.mesh(rect, widgets::colour(palette.heat[2])));
        widgets::outline(painter, rect, palette);

        let commands = &mut self.commands;
        widgets::bar(painter, true, |ui| {
            let size = format!("{} × {}", grouped(cells.width()), grouped(cells.height()));
            ui.strong(format!("Click to place {size} cells, or Shift+click to place several"));
            if floating.clip.rule != status.rule {
                let (own, worlds) = (title_of(&floating.clip.rule), title_of(&status.rule));
                ui.horizontal(|ui| {
                    ui.colored_label(
                        ui.visuals().warn_fg_color,
                        format!("It is made for {own}, and this world runs {worlds}."),
                    );
                    button(ui, "Switch the rule", Command::SetRule(floating.clip.rule.clone()), commands);
                });
            }
            ui.horizontal(|ui| {
                selection::turn_buttons(ui, commands);
                button(ui, "Open as world", Command::Open(floating.source.clone()), commands);
                button(ui, "Cancel", Command::DropFloating, commands).on_hover_text("Esc");
            });
        });
    }
}
