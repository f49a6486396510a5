//! A pattern that is being pasted. It follows the pointer until a click places it.

use egui::{Color32, pos2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use super::overlay::Overlay;
use super::{selection, widgets};
use crate::app::viewer::runner::{PatternSource, WorldCommand};
use crate::app::viewer::world_view::WorldView;
use crate::life::{BitGrid, Orientation, Point, Rect, Rule};
use crate::support::wording::grouped;
use crate::world::editing::{Clip, Edit};
use crate::world::history::Change;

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
        let corner = self.rect_centred_on(cell).corner();
        let clip = self.clip.clone();
        WorldCommand::Change(Change::Edit(Edit::Stamp { corner, clip, orientation: self.orientation }))
    }

    /// It is drawn faintly, so that it does not look placed already.
    pub fn show(&self, overlay: &mut Overlay, view: &WorldView, cell: Point, actions: &mut Actions<'_>) {
        let (Some(status), palette) = (&view.status, actions.state.style.palette) else { return };
        let cells = self.rect_centred_on(cell);
        let rect = view.rect_of(cells);
        let tint = widgets::colour(palette.background).gamma_multiply(0.5);
        overlay.paint_around_minimap(egui::Shape::rect_filled(rect, 0.0, tint));
        overlay.paint_around_minimap(self.mesh(rect, widgets::colour(palette.heat[2]).gamma_multiply(0.6)));
        overlay.dashed_outline(rect);

        overlay.stack("paste", true, |ui| {
            if self.clip.rule != status.rule {
                let pattern_rule = title_of(&self.clip.rule);
                let world_rule = title_of(&status.rule);
                ui.colored_label(
                    ui.visuals().warn_fg_color,
                    format!("It is made for {pattern_rule}, and this world runs {world_rule}."),
                );
                actions.button(ui, None, "Switch the rule", Command::SetRule(self.clip.rule.clone()));
            }
            let size = format!("{} × {}", grouped(cells.width()), grouped(cells.height()));
            let fits = status
                .topology
                .dead_border()
                .is_none_or(|board| cells.width() <= board.width() && cells.height() <= board.height());
            if fits {
                ui.label(format!("Click to place {size} cells, or Shift+click to place several."))
            } else {
                ui.colored_label(ui.visuals().warn_fg_color, format!("At {size} cells, it is larger than this board."))
            };
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.add_enabled_ui(fits, |ui| actions.main_button(ui, "Place it", Command::PlacePaste));
                selection::turn_buttons(ui, actions);
                actions.button(ui, None, "Open as world", Command::Open(self.source.clone()));
                actions.icon_button(ui, Icon::X, Command::CancelPaste);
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
