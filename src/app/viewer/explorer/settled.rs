//! Says that the world has settled, marks its rarest objects, and offers what to do next.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::census::{Counted, WorldCensus};
use super::command::Command;
use super::overlay::{Interaction, NARROW_VIEW, Overlay};
use super::state::Target;
use super::thumbnails::Thumbnails;
use super::{tabs, widgets};
use crate::app::viewer::runner::{Settling, WorldStatus};
use crate::app::viewer::theme::{self, MARGIN, SMALL, TIGHT, WIDE};
use crate::app::viewer::world_view::WorldView;
use crate::census::ObjectClass;
use crate::life::Rect as Cells;
use crate::support::wording::counted;

const WIDTH: f32 = 300.0;
const MAX_KINDS_OFFERED: usize = 3;

/// The radius of the ring that marks an object, in cells.
const MARK_CELLS: i64 = 6;

/// The minimum radius of that ring, in points.
const MIN_MARK_RADIUS: f32 = 11.0;

const MAX_LABEL_CHARS: usize = 32;

pub struct SettledCard {
    pub settling: Settling,
}

impl SettledCard {
    /// Returns whether the world is still settled. An edit, or a rewind to before it settled, ends that.
    pub fn is_still_true(&self, status: &WorldStatus) -> bool {
        status.revision == self.settling.revision && status.generation >= self.settling.generation
    }

    pub fn show(
        &self,
        overlay: &Overlay,
        census: &mut WorldCensus,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let Some(status) = &actions.state.status else { return };
        let corner = overlay.canvas().min + Vec2::splat(MARGIN);
        let is_empty = self.settling.is_empty;
        overlay.card("settled", Align2::LEFT_TOP, corner, WIDTH, Interaction::Clickable, |ui| {
            ui.spacing_mut().item_spacing.y = TIGHT;
            let title = if is_empty { "No cells are left" } else { "It has settled" };
            egui::Sides::new().show(
                ui,
                |ui| widgets::title(ui, title),
                |ui| actions.icon_button(ui, Icon::X, Command::DismissSettled),
            );
            if is_empty {
                ui.weak("Go back to the start and change something, or try a soup.");
            } else if let WorldCensus::Done(census) = census {
                ui.weak(format!("The rarest of its {}:", counted(census.total(), "object")));
                // In a narrow view, a longer list would hide the marks.
                let listed = if overlay.canvas().width() < NARROW_VIEW { 1 } else { MAX_KINDS_OFFERED };
                for index in offered(census, status).into_iter().take(listed) {
                    tabs::show_kind(ui, census, index, thumbnails, actions);
                }
            } else if census.is_busy() {
                tabs::show_progress(ui, census);
            } else {
                ui.weak("From here on it only repeats.");
            }

            ui.add_space(TIGHT);
            ui.horizontal(|ui| {
                if is_empty {
                    actions.button(ui, Some(Icon::SkipBack), "Start again", Command::BackToStart);
                } else if matches!(census, WorldCensus::Done(_)) {
                    actions.button(ui, Some(Icon::Shapes), "All objects", Command::ShowRarest);
                }
                actions.button(ui, Some(Icon::Flame), "Another soup", Command::AnotherSoup);
            });
            ui.add_space(TIGHT);
        });
    }
}

/// Returns the indexes in `census.kinds` of the rarest kinds whose objects are still where they were counted.
fn offered(census: &Counted, status: &WorldStatus) -> Vec<usize> {
    let is_there = |index: &usize| match census.kinds[*index].kind.class() {
        ObjectClass::StillLife | ObjectClass::Oscillator => true,
        ObjectClass::Ship => census.is_current(status),
        ObjectClass::Unnamed => false,
    };
    census.by_rarity.iter().copied().filter(is_there).take(MAX_KINDS_OFFERED).collect()
}

/// Returns the rectangle for the label of a ring. The label goes above the ring, or below it if one of the `others` is
/// in the way, and is then moved into the canvas.
fn place_label(size: Vec2, ring_centre: egui::Pos2, ring_radius: f32, others: &[Rect], canvas: Rect) -> Rect {
    let offset = vec2(0.0, ring_radius + size.y / 2.0 + TIGHT);
    let above = Rect::from_center_size(ring_centre - offset, size);
    let below = Rect::from_center_size(ring_centre + offset, size);
    let is_crowded = others.iter().any(|other| other.intersects(above.expand(WIDE)));
    let label = if is_crowded { below } else { above };
    let allowed_centres = canvas.shrink2(size / 2.0 + Vec2::splat(TIGHT));
    label.translate(allowed_centres.clamp(label.center()) - label.center())
}

/// Rings one object of each kind that the card offers. A click on a ring flies there.
pub fn show_marks(ui: &Ui, overlay: &Overlay, view: &WorldView, census: &Counted, actions: &mut Actions<'_>) {
    let Some(status) = &actions.state.status else { return };
    let painter = &overlay.painter;
    let colours = theme::colours(ui);
    let mut labels = Vec::new();
    for counted in offered(census, status).into_iter().map(|index| &census.kinds[index]) {
        let place = counted.kind.places[0];
        let around = view.rect_of(view.nearest_copy(Cells::of_cell(place).grown(MARK_CELLS)));
        let centre = around.center();
        let radius = (around.width() / 2.0).max(MIN_MARK_RADIUS);
        let is_close = radius > 2.0 * MIN_MARK_RADIUS;
        let has_pinned_object = matches!(actions.state.target, Target::Object { .. });
        if !overlay.canvas().contains(centre) || (is_close && has_pinned_object) {
            continue;
        }
        let text = painter.layout_no_wrap(
            counted.name().chars().take(MAX_LABEL_CHARS).collect(),
            FontId::proportional(SMALL),
            colours.on_accent,
        );
        let size = text.size() + vec2(MARGIN, TIGHT);
        let label = place_label(size, centre, radius, &labels, overlay.canvas());
        labels.push(label);
        // From close up the ring is large, so only the label takes clicks, and the tools still reach the cells inside.
        let target =
            if is_close { label } else { label.union(Rect::from_center_size(centre, Vec2::splat(2.0 * radius))) };
        let response = ui.interact(
            target.intersect(overlay.canvas()),
            ui.scope_id().with(&counted.kind.code),
            Sense::CLICK | Sense::DRAG,
        );
        widgets::describe(&response, egui::Role::Button, &format!("Go to the {}", counted.name()), None);
        painter.circle_stroke(centre, radius, (5.0, Color32::from_black_alpha(160)));
        painter.circle_stroke(centre, radius, (2.0, colours.accent));
        painter.rect_filled(label, size.y / 2.0, colours.accent);
        painter.galley(label.center() - text.size() / 2.0, text, colours.on_accent);
        actions.attach(response.on_hover_cursor(egui::CursorIcon::PointingHand), Command::Visit(place));
    }
}
