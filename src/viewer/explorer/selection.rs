//! The selected rectangle, and what can be done with it.

use super::command::{Command, OnSelection};
use super::dialogs::Purpose;
use super::widgets::{self, button};
use super::{Explorer, Focus};
use crate::life::{Edges, Orientation, Point, Rect, Soup, grouped};
use crate::universe::{Change, Edit, fresh_seed};
use crate::viewer::runner::{Errand, Source, Status};

/// While it is being dragged out, a larger selection is not counted.
const MOST_CELLS_COUNTED_LIVE: f64 = 3e7;

pub struct Selection {
    /// On a torus it may cross a seam, but it never laps itself.
    pub rect: Rect,
    pub population: Option<u64>,
}

/// The part of a rectangle that a world has. On a torus, it is the part that is nearest to `anchor`.
fn confined(rect: Rect, anchor: Point, status: &Status) -> Option<Rect> {
    let (width, height) = (status.extent.width() as i64, status.extent.height() as i64);
    let Point { x, y } = anchor;
    match status.edges {
        Edges::Open => Some(rect),
        Edges::Dead => rect.intersection(status.extent),
        Edges::Wrap => {
            rect.intersection(Rect { left: x + 1 - width, top: y + 1 - height, right: x + width, bottom: y + height })
        }
    }
}

impl Explorer {
    pub(super) fn selected(&self) -> Option<Rect> {
        if let Focus::Selection(selection) = &self.focus { Some(selection.rect) } else { None }
    }

    /// The selection, if it should be counted now.
    pub(super) fn selection_to_count(&self) -> Option<Rect> {
        self.selected().filter(|rect| self.pressed.is_none() || rect.cells() <= MOST_CELLS_COUNTED_LIVE)
    }

    pub(super) fn select(&mut self, rect: Rect) {
        self.select_from(rect.corner(), rect);
    }

    pub(super) fn select_from(&mut self, anchor: Point, rect: Rect) {
        let rect = self.stage.status.as_ref().and_then(|status| confined(rect, anchor, status));
        if rect != self.selected() {
            self.focus = rect.map_or(Focus::Nothing, |rect| Focus::Selection(Selection { rect, population: None }));
        }
    }

    pub(super) fn act_on_selection(&mut self, action: OnSelection) {
        let Some(rect) = self.selected() else {
            return self
                .dialogs
                .show_notice("Nothing is selected. Drag with the Select tool (F4), or press Ctrl+A.".into());
        };
        let edit = |edit| Errand::Change(Change::Edit(edit));
        self.stage.runner.ask(match action {
            OnSelection::Copy => Errand::Copy(rect),
            OnSelection::Cut => Errand::Cut(rect),
            OnSelection::ClearInside => edit(Edit::Fill(rect, Soup::EMPTY)),
            OnSelection::ClearOutside => edit(Edit::ClearOutside(rect)),
            OnSelection::Fill => edit(Edit::Fill(rect, Soup::new(fresh_seed(), self.fields.density()))),
            OnSelection::Turn(orientation) => edit(Edit::Turn(rect, orientation)),
            OnSelection::Shrink => Errand::Shrink(rect),
            OnSelection::OpenAsWorld => Errand::Open(Source::Selection(rect)),
            OnSelection::Save => return self.dialogs.ask_for_file(Purpose::SavePart(rect)),
            OnSelection::Census => return self.take_census(Some(rect)),
            OnSelection::Deselect => return self.focus = Focus::Nothing,
        });
        if let (OnSelection::Turn(orientation), Some(status)) = (action, &self.stage.status) {
            let turned = orientation.of_rect(rect);
            // One that does not fit is refused, and stays as it is.
            if confined(turned, turned.corner(), status) == Some(turned) {
                self.select(turned);
            }
        }
    }

    pub(super) fn show_selection(&mut self, painter: &egui::Painter) {
        let (Focus::Selection(Selection { rect, population }), Some(status)) = (&self.focus, &self.stage.status) else {
            return;
        };
        let (nearest, laps) = (self.stage.nearest_copy(*rect), i64::from(status.edges == Edges::Wrap));
        for (x, y) in (-laps..=laps).flat_map(|x| (-laps..=laps).map(move |y| (x, y))) {
            let copy =
                nearest.moved(Point { x: x * status.extent.width() as i64, y: y * status.extent.height() as i64 });
            painter.rect_filled(
                self.stage.rect_of(copy),
                0.0,
                widgets::colour(self.style.palette.live).gamma_multiply(0.08),
            );
            widgets::outline(painter, self.stage.rect_of(copy), self.style.palette);
        }
        let count = population.map(|count| format!(", population {}", grouped(count))).unwrap_or_default();
        let heading = format!("Selection: {} × {}{count}", grouped(rect.width()), grouped(rect.height()));
        let commands = &mut self.commands;
        widgets::bar(painter, self.pressed.is_none(), |ui| {
            ui.strong(heading);
            ui.horizontal(|ui| {
                for (name, action) in [
                    ("Copy", OnSelection::Copy),
                    ("Cut", OnSelection::Cut),
                    ("Clear inside", OnSelection::ClearInside),
                    ("Clear outside", OnSelection::ClearOutside),
                    ("Fill at random", OnSelection::Fill),
                    ("Shrink to fit", OnSelection::Shrink),
                    ("Deselect", OnSelection::Deselect),
                ] {
                    button(ui, name, Command::Selection(action), commands);
                }
            });
            ui.horizontal(|ui| {
                turn_buttons(ui, commands);
                button(ui, "Count objects", Command::Selection(OnSelection::Census), commands);
                button(ui, "Save it…", Command::Selection(OnSelection::Save), commands);
                button(ui, "Open as world", Command::Selection(OnSelection::OpenAsWorld), commands);
            });
        });
    }
}

pub fn turn_buttons(ui: &mut egui::Ui, commands: &mut Vec<Command>) {
    for (name, orientation) in [
        ("Flip X", Orientation::FLIP_X),
        ("Flip Y", Orientation::FLIP_Y),
        ("Turn <", Orientation::ANTICLOCKWISE),
        ("Turn >", Orientation::CLOCKWISE),
    ] {
        button(ui, name, Command::Selection(OnSelection::Turn(orientation)), commands);
    }
}
