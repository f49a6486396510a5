//! Clickable pictures with a name: rows for lists, and tiles for grids.

use egui::{Align2, Rect, Response, RichText, Role, Sense, Ui, Vec2, vec2};

use super::thumbnails::Picture;
use super::widgets::{self, paint_text};
use crate::app::viewer::theme::{self, CORNER, GAP, TIGHT, TITLE};

pub const ROW_HEIGHT: f32 = 44.0;
pub const SHORT_ROW_HEIGHT: f32 = 30.0;
pub const TILE_HEIGHT: f32 = 88.0;
pub const COLUMNS: usize = 3;
const NEW_BADGE_SIZE: Vec2 = vec2(26.0, 13.0);

impl Picture<'_> {
    pub fn paint(self, ui: &Ui, rect: Rect, is_hovered: bool) {
        let colours = theme::colours(ui);
        let ink = if is_hovered { colours.accent } else { colours.text };
        match self {
            Self::Icon(icon) => widgets::paint_icon(ui.painter(), rect.center(), icon, TITLE, ink),
            Self::Cells(thumbnail) => thumbnail.paint(ui.painter(), rect, ink),
        }
    }
}

pub struct ListRow<'a> {
    pub picture: Picture<'a>,
    pub title: &'a str,
    /// A second line under the title. If it is empty, the title is centred in the row.
    pub detail: &'a str,
    /// A count or a size, shown at the right end of the title's line.
    pub figure: &'a str,
    /// Whether a badge beside the title says that the row's object is new to the collection.
    pub is_new: bool,
}

impl ListRow<'_> {
    pub fn show(self, ui: &mut Ui, height: f32) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
        let name = if self.figure.is_empty() { self.title.into() } else { format!("{}: {}", self.title, self.figure) };
        widgets::describe(&response, Role::Button, &name, None);
        if response.hovered() {
            ui.painter().rect_filled(rect, CORNER, theme::colours(ui).button);
        }
        let (picture, text) = rect.split_left_right_at_x(rect.left() + height);
        if height == ROW_HEIGHT || matches!(self.picture, Picture::Cells(_)) {
            ui.painter().rect_filled(picture.shrink(2.0), CORNER, theme::colours(ui).sunken);
        }
        self.picture.paint(ui, picture.shrink(height / 8.0), response.hovered());
        let text = text.shrink2(vec2(GAP, TIGHT + 1.0));
        let (first, second) =
            if self.detail.is_empty() { (text, text) } else { text.split_top_bottom_at_fraction(0.52) };
        let figure = paint_text(ui, first, Align2::RIGHT_CENTER, RichText::new(self.figure).weak(), 1);
        let mut title = first.with_max_x(figure.left() - TIGHT);
        if self.is_new {
            let badge = Align2::RIGHT_CENTER.align_size_within_rect(NEW_BADGE_SIZE, title);
            show_new_badge(ui, badge);
            title = title.with_max_x(badge.left() - TIGHT);
        }
        paint_text(ui, title, Align2::LEFT_CENTER, RichText::new(self.title), 1);
        paint_text(ui, second, Align2::LEFT_CENTER, RichText::new(self.detail).small().weak(), 1);
        response
    }
}

fn show_new_badge(ui: &Ui, badge: Rect) {
    let colours = theme::colours(ui);
    ui.painter().rect_filled(badge, TIGHT, colours.accent);
    paint_text(ui, badge, Align2::CENTER_CENTER, RichText::new("new").size(9.5).color(colours.on_accent), 1);
    let id = ui.auto_id_with((badge.min.x.to_bits(), badge.min.y.to_bits()));
    let response = ui.interact(badge, id, Sense::hover());
    widgets::describe(&response, Role::Label, "New to your collection", None);
}

/// Shows a picture over a caption of at most two lines.
pub fn tile(ui: &mut Ui, size: Vec2, picture: Picture<'_>, caption: &str) -> Response {
    let colours = theme::colours(ui);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    widgets::describe(&response, Role::Button, caption, None);
    let is_action = matches!(picture, Picture::Icon(_));
    let resting_fill = if is_action { colours.button } else { colours.sunken };
    let hovered_fill = if is_action { colours.hovered } else { colours.button };
    ui.painter().rect_filled(rect, CORNER, if response.contains_pointer() { hovered_fill } else { resting_fill });
    let caption_height = if size.y < TILE_HEIGHT { 18.0 } else { 28.0 };
    let inside = rect.shrink2(vec2(2.0, TIGHT));
    let (top, bottom) = inside.split_top_bottom_at_y(inside.bottom() - caption_height);
    picture.paint(ui, top.shrink2(vec2(GAP, TIGHT)), response.contains_pointer());
    paint_text(ui, bottom, Align2::CENTER_CENTER, RichText::new(caption).size(theme::SMALL - 0.5), 2);
    response
}

/// Lays items out in equal columns. `show` is called with each item and the size that it may take.
pub fn grid<T>(ui: &mut Ui, items: &[T], height: f32, mut show: impl FnMut(&mut Ui, &T, Vec2)) {
    let width = (ui.available_width() - (COLUMNS - 1) as f32 * TIGHT) / COLUMNS as f32;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(TIGHT);
        for row in items.chunks(COLUMNS) {
            ui.horizontal(|ui| {
                for item in row {
                    show(ui, item, vec2(width.floor(), height));
                }
            });
        }
    });
}
