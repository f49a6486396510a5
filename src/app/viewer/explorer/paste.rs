//! A pattern that is being pasted. It follows the pointer until it is nudged or advanced, and a click places it.

use std::sync::Arc;

use egui::{Color32, pos2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::command::Command;
use super::overlay::{Interaction, Overlay};
use super::{selection, widgets};
use crate::app::viewer::runner::{PatternSource, WorldCommand};
use crate::app::viewer::world_view::WorldView;
use crate::life::{BitGrid, Orientation, Point, Rect};
use crate::support::wording::grouped;
use crate::world::editing::{Clip, Edit, EditError};
use crate::world::history::Change;

/// The maximum length of a side of the preview, in texels. A larger pattern is downsampled.
const MAX_PREVIEW_SIDE: u32 = 1024;

pub struct PastePreview {
    source: PatternSource,
    clip: Clip,
    pub orientation: Orientation,
    /// The cell on which the pattern is centred, once it has been nudged or advanced. It then stays there, so that the
    /// pointer can go to a button without spoiling the aim.
    resting_place: Option<Point>,
    preview: egui::TextureHandle,
}

impl PastePreview {
    pub fn new(source: PatternSource, clip: Clip, context: &egui::Context) -> Self {
        let preview = context.load_texture("floating", preview(&clip.cells), egui::TextureOptions::NEAREST);
        Self { source, clip, orientation: Orientation::default(), resting_place: None, preview }
    }

    /// Returns the cells that the pattern covers while the user aims at `cell`.
    pub fn rect_centred_on(&self, cell: Point) -> Rect {
        self.orientation.of_size(self.clip.cells.size()).centred().moved(self.resting_place.unwrap_or(cell))
    }

    pub fn nudge(&mut self, aim: Point, by: Point) {
        self.resting_place = Some(self.resting_place.unwrap_or(aim) + by);
    }

    /// Makes the pattern follow the pointer or the cursor again.
    pub fn pick_up(&mut self) {
        self.resting_place = None;
    }

    /// Steps the pattern by one generation, where it is.
    pub fn advance(&mut self, aim: Point, context: &egui::Context) -> Result<(), EditError> {
        let turned =
            Clip { cells: Arc::new(self.orientation.of_cells(&self.clip.cells)), rule: self.clip.rule.clone() };
        let (corner, next) = turned.next_generation(self.rect_centred_on(aim).corner())?.ok_or(EditError::WouldDie)?;
        let resting_place = Some(corner - next.cells.size().centred().corner());
        *self = Self { resting_place, ..Self::new(self.source.clone(), next, context) };
        Ok(())
    }

    /// Returns the edit that places the pattern while it follows `cell`.
    pub fn edit(&self, cell: Point) -> Edit {
        Edit::Stamp {
            corner: self.rect_centred_on(cell).corner(),
            clip: self.clip.clone(),
            orientation: self.orientation,
        }
    }

    pub fn stamp(&self, cell: Point) -> WorldCommand {
        WorldCommand::Change(Change::Edit(self.edit(cell)))
    }

    /// Shows the pattern, centred on `cell`, and its bar. The pattern is faint, so that it does not look placed
    /// already.
    pub fn show(&self, overlay: &mut Overlay, view: &WorldView, cell: Point, actions: &mut Actions<'_>) {
        let Some(status) = &view.status else { return };
        let palette = actions.state.style.palette;
        let cells = self.rect_centred_on(cell);
        let rect = view.rect_of(cells);
        let tint = widgets::colour(palette.background).gamma_multiply(0.5);
        overlay.paint_around_minimap(egui::Shape::rect_filled(rect, 0.0, tint));
        overlay.paint_around_minimap(self.mesh(rect, widgets::colour(palette.heat[2]).gamma_multiply(0.6)));
        overlay.dashed_outline(rect);

        overlay.stack("paste", Interaction::Clickable, |ui| {
            if self.clip.rule != status.rule {
                let pattern_rule = widgets::rule_title(&self.clip.rule);
                let world_rule = widgets::rule_title(&status.rule);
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
            if fits && self.resting_place.is_some() {
                ui.label("Click to place it where it is, or press Enter to place it and play.")
            } else if fits {
                ui.label(format!("Click to place {size} cells, or Shift+click to place several. Arrows nudge it."))
            } else {
                ui.colored_label(ui.visuals().warn_fg_color, format!("At {size} cells, it is larger than this board."))
            };
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.add_enabled_ui(fits, |ui| actions.main_button(ui, "Place it", Command::PlacePaste));
                selection::placing_buttons(ui, actions);
                actions.button(ui, None, "Open as world", Command::Open(self.source.clone()));
                actions.icon_button(ui, Icon::X, Command::CancelPaste);
            });
        });
    }

    /// Returns a rectangle that shows the preview, with its texture coordinates turned to the present orientation.
    fn mesh(&self, rect: egui::Rect, color: Color32) -> egui::Mesh {
        let Orientation { transposes, mirrors_x, mirrors_y } = self.orientation;
        let mut mesh = egui::Mesh::with_texture(self.preview.id());
        mesh.add_rect_with_uv(rect, egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), color);
        for egui::epaint::Vertex { uv, .. } in &mut mesh.vertices {
            let x = if mirrors_x { 1.0 - uv.x } else { uv.x };
            let y = if mirrors_y { 1.0 - uv.y } else { uv.y };
            *uv = if transposes { pos2(y, x) } else { pos2(x, y) };
        }
        mesh
    }
}

/// Returns an image in which a texel is white if any of the cells that it covers is occupied.
fn preview(cells: &BitGrid) -> egui::ColorImage {
    let width = cells.size().width();
    let height = cells.size().height();
    let scale = width.max(height).div_ceil(MAX_PREVIEW_SIDE);
    let size = [width, height].map(|side| side.div_ceil(scale) as usize);
    let mut image = egui::ColorImage::filled(size, Color32::TRANSPARENT);
    for y in 0..height {
        for left in (0..width).step_by(64) {
            let mut rest = cells.occupied(left, y);
            while rest != 0 {
                let column = (left + rest.trailing_zeros()) / scale;
                image[(column as usize, (y / scale) as usize)] = Color32::WHITE;
                // The other cells under the same texel cannot change it, so they are skipped.
                rest &= !BitGrid::low_bits((column + 1) * scale - left);
            }
        }
    }
    image
}
