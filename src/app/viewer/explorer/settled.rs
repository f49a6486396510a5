//! Says that the world has settled, marks its rarest objects, and offers what to do next.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::census::{Counted, WorldCensus};
use super::command::Command;
use super::overlay::{NARROW_VIEW, Overlay};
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
const KINDS_OFFERED: usize = 3;

/// A mark goes round this many cells each way from an object's middle, and is never smaller than this many points.
const MARK_CELLS: i64 = 6;
const SMALLEST_MARK: f32 = 11.0;

pub struct SettledCard(pub Settling);

impl SettledCard {
    /// An edit or a rewind makes it untrue.
    pub fn holds(&self, status: &WorldStatus) -> bool {
        status.revision == self.0.revision && status.generation >= self.0.generation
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
        let is_empty = self.0.is_empty;
        overlay.card("settled", Align2::LEFT_TOP, corner, WIDTH, true, |ui| {
            ui.spacing_mut().item_spacing.y = TIGHT;
            let title = if is_empty { "No cells are left" } else { "It has settled" };
            egui::Sides::new().show(
                ui,
                |ui| widgets::title(ui, title),
                |ui| actions.icon_button(ui, Icon::X, Command::DismissSettled),
            );
            match &mut *census {
                _ if is_empty => drop(ui.weak("Go back to the start and change something, or try a soup.")),
                WorldCensus::Done(census) => {
                    ui.weak(format!("The rarest of its {}:", counted(census.total(), "object")));
                    // In a narrow view, a longer list would hide the marks.
                    let listed = if overlay.canvas().width() < NARROW_VIEW { 1 } else { KINDS_OFFERED };
                    for index in offered(census, status).into_iter().take(listed) {
                        tabs::show_kind(ui, census, index, thumbnails, actions);
                    }
                }
                census if census.is_busy() => tabs::show_progress(ui, census),
                _ => drop(ui.weak("From here on it only repeats.")),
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

/// The rarest kinds that are still where they were counted.
fn offered(census: &Counted, status: &WorldStatus) -> Vec<usize> {
    let is_there = |index: &usize| match census.kinds[*index].kind.class() {
        ObjectClass::StillLife | ObjectClass::Oscillator => true,
        ObjectClass::Ship => census.is_current(status),
        ObjectClass::Unnamed => false,
    };
    census.by_rarity.iter().copied().filter(is_there).take(KINDS_OFFERED).collect()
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
        let radius = (around.width() / 2.0).max(SMALLEST_MARK);
        let is_close = radius > 2.0 * SMALLEST_MARK;
        if !overlay.canvas().contains(centre) || is_close && matches!(actions.state.target, Target::Object { .. }) {
            continue;
        }
        let text = painter.layout_no_wrap(
            counted.name().chars().take(32).collect(),
            FontId::proportional(SMALL),
            colours.on_accent,
        );
        let size = text.size() + vec2(MARGIN, TIGHT);
        let [above, below] = [-1.0, 1.0]
            .map(|side| Rect::from_center_size(centre + side * vec2(0.0, radius + size.y / 2.0 + TIGHT), size));
        let label = if labels.iter().any(|other: &Rect| other.intersects(above.expand(WIDE))) { below } else { above };
        let label = label.translate(
            overlay.canvas().shrink2(size / 2.0 + Vec2::splat(TIGHT)).clamp(label.center()) - label.center(),
        );
        labels.push(label);
        // From close up the ring is large, and the tools must still reach the cells within it.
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
