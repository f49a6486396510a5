//! A pattern that is being pasted. It follows the pointer until a click places it.

use egui::{Color32, pos2};

use super::command::Command;
use super::selection;
use super::widgets::{self, button};
use crate::editing::{Clip, Edit};
use crate::history::Change;
use crate::life::{BitGrid, Orientation, Point, Rect, Rule};
use crate::render::Palette;
use crate::viewer::runner::{PatternSource, WorldCommand};
use crate::viewer::world_view::WorldView;
use crate::wording::grouped;

/// The preview's longest side, in texels. A larger pattern is downsampled.
const PREVIEW_SIDE: u32 = 1024;

pub struct PastePreview {
    source: PatternSource,
    clip: Clip,
    pub orientation: Orientation,
    preview: egui::TextureHandle,
}

impl PastePreview {
    pub fn new(source: PatternSource, clip: Clip, context: &egui::Context) -> Self {
        let preview = context.load_texture("floating", preview(&clip.cells), egui::TextureOptions::NEAREST);
        Self { source, clip, orientation: Orientation::default(), preview }
    }

    fn rect_centred_on(&self, cell: Point) -> Rect {
        self.orientation.of_size(self.clip.cells.size()).centred().moved(cell)
    }

    pub fn stamp(&self, cell: Point) -> WorldCommand {
        let (corner, clip) = (self.rect_centred_on(cell).corner(), self.clip.clone());
        WorldCommand::Change(Change::Edit(Edit::Stamp { corner, clip, orientation: self.orientation }))
    }

    /// If the pointer is outside the view, it is drawn in the middle.
    pub fn show(
        &self,
        painter: &egui::Painter,
        view: &WorldView,
        palette: &Palette,
        pointed: Option<Point>,
        commands: &mut Vec<Command>,
    ) {
        let Some(status) = &view.status else { return };
        let cells = self.rect_centred_on(pointed.unwrap_or(view.camera().centre.cell));
        let rect = view.rect_of(cells);
        painter.rect_filled(rect, 0.0, widgets::colour(palette.background).gamma_multiply(0.5));
        painter.add(self.mesh(rect, widgets::colour(palette.heat[2])));
        widgets::outline(painter, rect, palette);

        widgets::bar(painter, true, |ui| {
            let size = format!("{} × {}", grouped(cells.width()), grouped(cells.height()));
            ui.strong(format!("Click to place {size} cells, or Shift+click to place several"));
            if self.clip.rule != status.rule {
                let (pattern_rule, world_rule) = (title_of(&self.clip.rule), title_of(&status.rule));
                ui.horizontal(|ui| {
                    ui.colored_label(
                        ui.visuals().warn_fg_color,
                        format!("It is made for {pattern_rule}, and this world runs {world_rule}."),
                    );
                    button(ui, "Switch the rule", Command::SetRule(self.clip.rule.clone()), commands);
                });
            }
            ui.horizontal(|ui| {
                selection::turn_buttons(ui, commands);
                button(ui, "Open as world", Command::Open(self.source.clone()), commands);
                button(ui, "Cancel", Command::CancelPaste, commands).on_hover_text("Esc");
            });
        });
    }

    fn mesh(&self, rect: egui::Rect, color: Color32) -> egui::Mesh {
        let Orientation { transposes, mirrors_x, mirrors_y } = self.orientation;
        let mut mesh = egui::Mesh::with_texture(self.preview.id());
        mesh.add_rect_with_uv(rect, egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), color);
        for egui::epaint::Vertex { uv, .. } in &mut mesh.vertices {
            let (x, y) = (if mirrors_x { 1.0 - uv.x } else { uv.x }, if mirrors_y { 1.0 - uv.y } else { uv.y });
            *uv = if transposes { pos2(y, x) } else { pos2(x, y) };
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
