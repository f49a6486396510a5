//! A picture of an oscillator in which each cell has the colour of its own period.

use std::collections::BTreeSet;

use egui::ecolor::Hsva;
use egui::{Color32, ColorImage, RichText, Role, Sense, Ui, vec2};

use crate::app::viewer::explorer::widgets;
use crate::app::viewer::theme::{self, CORNER, GAP};
use crate::life::Rect;
use crate::support::wording::grouped;
use crate::world::identify::CellPeriod;

/// The space for the picture, in points, and the largest side of one cell in it.
const PICTURE_SIZE: egui::Vec2 = vec2(200.0, 120.0);
const MAX_CELL_SIDE: f32 = 12.0;

/// A larger oscillator is downsampled to this many texels a side.
const MAX_IMAGE_SIDE: u64 = 512;

const MAX_PERIODS_LISTED: usize = 6;
const STILL_COLOUR: Color32 = Color32::GRAY;

pub struct PeriodMap {
    image: ColorImage,
    /// The image on the GPU, from when it is first shown.
    texture: Option<egui::TextureHandle>,
    /// The periods that occur, the longest first.
    periods: Vec<u64>,
}

impl PeriodMap {
    pub fn of(cells: &[CellPeriod]) -> Option<Self> {
        let bounds = cells.iter().map(|mapped| Rect::of_cell(mapped.cell)).reduce(Rect::union)?;
        let periods: Vec<u64> =
            cells.iter().map(|mapped| mapped.period).collect::<BTreeSet<_>>().into_iter().rev().collect();
        let scale = bounds.width().max(bounds.height()).div_ceil(MAX_IMAGE_SIDE);
        let size = [bounds.width(), bounds.height()].map(|side| side.div_ceil(scale) as usize);
        let mut map = Self { image: ColorImage::filled(size, Color32::TRANSPARENT), texture: None, periods };
        for mapped in cells {
            let place = mapped.cell - bounds.corner();
            let texel = ((place.x as u64 / scale) as usize, (place.y as u64 / scale) as usize);
            map.image[texel] = map.colour_of(mapped.period);
        }
        Some(map)
    }

    /// The whole period is orange, and the shorter ones are spread round the circle of hues.
    fn colour_of(&self, period: u64) -> Color32 {
        const FIRST_HUE: f32 = 0.05;
        const HUE_STEP: f32 = 0.382;
        if period == 1 {
            return STILL_COLOUR;
        }
        let rank = self.periods.partition_point(|&longer| longer > period);
        Hsva::new((FIRST_HUE + HUE_STEP * rank as f32).fract(), 0.9, 0.85, 1.0).into()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let image_size = vec2(self.image.width() as f32, self.image.height() as f32);
        let cell_side = (PICTURE_SIZE / image_size).min_elem().min(MAX_CELL_SIDE);
        let is_enlarged = cell_side >= 1.0;
        let options = if is_enlarged { egui::TextureOptions::NEAREST } else { egui::TextureOptions::LINEAR };
        let texture =
            self.texture.get_or_insert_with(|| ui.load_texture("period map", self.image.clone(), options)).id();
        let size = image_size * if is_enlarged { cell_side.floor() } else { cell_side };
        ui.horizontal_top(|ui| {
            let (rect, response) = ui.allocate_exact_size(size + egui::Vec2::splat(2.0 * GAP), Sense::hover());
            widgets::describe(&response, Role::Image, "Map of each cell's period", None);
            ui.painter().rect_filled(rect, CORNER, theme::colours(ui).sunken);
            widgets::paint_texture(ui.painter(), texture, rect.shrink(GAP), Color32::WHITE);
            ui.vertical(|ui| self.show_legend(ui));
        });
    }

    fn show_legend(&self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for &period in self.periods.iter().take(MAX_PERIODS_LISTED) {
            ui.horizontal(|ui| {
                let (_, swatch) = ui.allocate_space(egui::Vec2::splat(10.0));
                ui.painter().rect_filled(swatch, 2.0, self.colour_of(period));
                let meaning =
                    if period == 1 { "Never changes".into() } else { format!("Cells of period {}", grouped(period)) };
                ui.label(RichText::new(meaning).small());
            });
        }
        if self.periods.len() > MAX_PERIODS_LISTED {
            ui.label(RichText::new("And shorter periods").small().weak());
        }
    }
}
