//! Says that the world has settled, marks its rarest objects, and offers what to do next.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::census::{Counted, WorldCensus};
use super::command::Command;
use super::overlay::{NARROW_VIEW, Overlay};
use super::thumbnails::Thumbnails;
use super::{tabs, widgets};
use crate::census::ObjectClass;
use crate::life::Rect as Cells;
use crate::viewer::runner::{Settling, WorldStatus};
use crate::viewer::theme::{self, MARGIN, SMALL, TIGHT};
use crate::viewer::world_view::WorldView;
use crate::wording::{counted, shortened};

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
        let (corner, is_empty) = (overlay.canvas().min + Vec2::splat(MARGIN), self.0.is_empty);
        overlay.card("settled", Align2::LEFT_TOP, corner, WIDTH, true, |ui| {
            ui.spacing_mut().item_spacing.y = TIGHT;
            egui::Sides::new().show(
                ui,
                |ui| widgets::title(ui, if is_empty { "No cells are left" } else { "It has settled" }),
                |ui| actions.icon_button(ui, Icon::X, Command::DismissSettled),
            );
            let since = format!("Nothing new happens after generation {}.", shortened(self.0.generation.into()));
            match &mut *census {
                _ if is_empty => drop(ui.weak("Go back to the start and change something, or try a soup.")),
                // In a narrow view, a list would hide the marks.
                WorldCensus::Done(census) if overlay.canvas().width() >= NARROW_VIEW => {
                    ui.weak(format!("{since} The rarest of its {}:", counted(census.total(), "object")));
                    offered(census, status)
                        .into_iter()
                        .for_each(|index| tabs::show_kind(ui, census, index, thumbnails, actions));
                }
                WorldCensus::Done(_) => drop(ui.weak(format!("{since} Its rarest objects are marked."))),
                census => {
                    ui.weak(since);
                    if census.is_busy() {
                        tabs::show_progress(ui, census);
                    }
                }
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
    let (painter, colours) = (&overlay.painter, theme::colours(ui));
    for counted in offered(census, status).into_iter().map(|index| &census.kinds[index]) {
        let place = counted.kind.places[0];
        let around = view.rect_of(view.nearest_copy(Cells::of_cell(place).grown(MARK_CELLS)));
        let (centre, radius) = (around.center(), (around.width() / 2.0).max(SMALLEST_MARK));
        if !overlay.canvas().contains(centre) {
            continue;
        }
        let text = painter.layout_no_wrap(
            counted.name().chars().take(32).collect(),
            FontId::proportional(SMALL),
            colours.on_accent,
        );
        let size = text.size() + vec2(MARGIN, TIGHT);
        let label = Rect::from_center_size(centre - vec2(0.0, radius + size.y / 2.0 + TIGHT), size);
        let label = label.translate(
            overlay.canvas().shrink2(size / 2.0 + Vec2::splat(TIGHT)).clamp(label.center()) - label.center(),
        );
        // From close up the ring is large, and the tools must still reach the cells within it.
        let target = if radius > 2.0 * SMALLEST_MARK {
            label
        } else {
            label.union(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)))
        };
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
