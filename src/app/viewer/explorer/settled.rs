//! Says when the world has settled. If it holds something rare, it also marks that, and offers what to do next.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use super::actions::Actions;
use super::census::Counted;
use super::collection::Collection;
use super::command::Command;
use super::overlay::{Interaction, NARROW_VIEW, Overlay};
use super::state::Target;
use super::thumbnails::Thumbnails;
use super::{tabs, widgets};
use crate::app::viewer::background_job::BackgroundJob;
use crate::app::viewer::runner::{Settling, WorldStatus};
use crate::app::viewer::theme::{self, MARGIN, SMALL, TIGHT, WIDE};
use crate::app::viewer::world_view::WorldView;
use crate::census::ObjectClass;
use crate::engine::Backend;
use crate::life::Rect as Cells;
use crate::support::wording::{counted, grouped};
use crate::world::history::Past;

const WIDTH: f32 = 300.0;
const MAX_KINDS_OFFERED: usize = 3;

/// A ring's radius is this fraction of its object's side, which clears the corners, and `MARK_GAP_CELLS` more.
const MARK_RADIUS_PER_SIDE: f32 = 0.7;
const MARK_GAP_CELLS: f32 = 1.0;

/// The minimum radius of a ring, in points.
const MIN_MARK_RADIUS: f32 = 7.0;

/// From this radius on, a ring is seen from close up.
const CLOSE_MARK_RADIUS: f32 = 22.0;

const MAX_LABEL_CHARS: usize = 32;

/// What is known of a world that has been found settled.
pub struct SettledWorld {
    pub settling: Settling,

    /// Whether the census that was started for this has ended.
    pub is_counted: bool,
    pub shows_card: bool,
    /// The very generation from which the world is settled, once it is known.
    pub exact_generation: Option<u64>,
    /// The search for that generation.
    job: Option<BackgroundJob<Option<u64>>>,
    is_announced: bool,
}

impl SettledWorld {
    /// Starts to search the `past` for the exact generation, if there is one to search.
    pub fn new(settling: Settling, past: Option<Box<Past>>, backend: &Backend, context: &egui::Context) -> Self {
        let backend = backend.clone();
        let job = past.map(|past| {
            BackgroundJob::start(context, move |link| {
                // If there is no memory for a second copy of the world, only the later generation is known.
                let found = past.settling_generation(settling.generation, &backend, &mut link.stop_signal().reporter());
                link.send(found.ok().flatten());
            })
        });
        Self { settling, is_counted: false, shows_card: false, exact_generation: None, job, is_announced: false }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Returns whether the world still leads to the settled one. An edit ends that, but a rewind does not.
    pub fn is_still_true(&self, status: &WorldStatus) -> bool {
        status.revision == self.settling.revision
    }

    /// Takes in the search's result. Returns the notice that stands in for the card, once that is due.
    pub fn take_news(&mut self) -> Option<String> {
        if let Some(found) = self.job.as_ref().and_then(BackgroundJob::next_message) {
            self.exact_generation = found;
            self.job = None;
        }
        if self.is_announced || self.is_busy() || !self.is_counted {
            return None;
        }
        self.is_announced = true;
        if self.settling.is_empty {
            Some(format!("No cells are left. The last died {}.", self.when()))
        } else if self.shows_card {
            None
        } else {
            Some(format!("It has settled {}, and from there on it only repeats.", self.when()))
        }
    }

    fn when(&self) -> String {
        match self.exact_generation {
            Some(generation) => format!("at generation {}", grouped(generation)),
            None => format!("by generation {}", grouped(self.settling.generation)),
        }
    }

    pub fn show_card(
        &self,
        overlay: &Overlay,
        census: &mut Counted,
        collection: &Collection,
        thumbnails: &mut Thumbnails,
        actions: &mut Actions<'_>,
    ) {
        let corner = overlay.canvas().min + Vec2::splat(MARGIN);
        overlay.card("settled", Align2::LEFT_TOP, corner, WIDTH, Interaction::Clickable, |ui| {
            ui.spacing_mut().item_spacing.y = TIGHT;
            egui::Sides::new().show(
                ui,
                |ui| widgets::title(ui, &format!("Settled {}", self.when())),
                |ui| actions.icon_button(ui, Icon::X, Command::DismissSettled),
            );
            ui.weak(format!("The rarest of its {}:", counted(census.total(), "object")));
            // In a narrow view, a longer list would hide the marks.
            let listed = if overlay.canvas().width() < NARROW_VIEW { 1 } else { MAX_KINDS_OFFERED };
            for index in census.rare_kinds().take(listed).collect::<Vec<_>>() {
                tabs::show_kind(ui, census, index, collection, thumbnails, actions);
            }
            ui.add_space(TIGHT);
            ui.horizontal(|ui| {
                actions.button(ui, Some(Icon::Shapes), "All objects", Command::ShowRarest);
                actions.button(ui, Some(Icon::Flame), "Another soup", Command::AnotherSoup);
            });
            actions.button(ui, Some(Icon::Telescope), "Keep exploring", Command::StartOrStopExploring);
            ui.add_space(TIGHT);
        });
    }
}

impl Drop for SettledWorld {
    /// Waits for the job, because a lost device can be opened again only once the job has let go of it.
    fn drop(&mut self) {
        if let Some(job) = &mut self.job {
            job.stop_and_wait();
        }
    }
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

/// Rings one object of each kind that the card offers, except for a ship that has moved on. A click on a ring flies there.
pub fn show_marks(ui: &Ui, overlay: &Overlay, view: &WorldView, census: &Counted, actions: &mut Actions<'_>) {
    let Some(status) = &actions.state.status else { return };
    let painter = &overlay.painter;
    let colours = theme::colours(ui);
    let mut labels = Vec::new();
    let offered = census.rare_kinds().take(MAX_KINDS_OFFERED).map(|index| &census.kinds[index]);
    for counted in offered.filter(|counted| counted.kind.class() != ObjectClass::Ship || census.is_current(status)) {
        let place = counted.kind.places[0];
        let cell = view.rect_of(view.nearest_copy(Cells::of_cell(place)));
        let centre = cell.center();
        let radius_in_cells = MARK_RADIUS_PER_SIDE * counted.text.side as f32 + MARK_GAP_CELLS;
        let radius = (radius_in_cells * cell.width()).max(MIN_MARK_RADIUS);
        let is_close = radius > CLOSE_MARK_RADIUS;
        let has_pinned_object = matches!(actions.state.target, Target::Object { .. });
        if !overlay.canvas().contains(centre) || (is_close && has_pinned_object) {
            continue;
        }
        let text = painter.layout_no_wrap(
            counted.text.title.chars().take(MAX_LABEL_CHARS).collect(),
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
        widgets::describe(&response, egui::Role::Button, &format!("Go to the {}", counted.text.title), None);
        painter.circle_stroke(centre, radius, (5.0, Color32::from_black_alpha(160)));
        painter.circle_stroke(centre, radius, (2.0, colours.accent));
        painter.rect_filled(label, size.y / 2.0, colours.accent);
        painter.galley(label.center() - text.size() / 2.0, text, colours.on_accent);
        let visit = census.visit_command(&counted.kind, place, status);
        actions.attach(response.on_hover_cursor(egui::CursorIcon::PointingHand), visit);
    }
}
