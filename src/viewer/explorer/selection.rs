//! The selected rectangle, and what can be done with it.

use super::command::{Command, OnSelection};
use super::widgets::{self, button};
use crate::editing::{Edit, MOST_CELLS_HELD};
use crate::history::Change;
use crate::life::{Density, Orientation, Rect, Soup};
use crate::render::Palette;
use crate::viewer::runner::{PatternSource, WorldCommand};
use crate::viewer::world_view::WorldView;
use crate::wording::grouped;
use crate::world::fresh_seed;

pub struct SelectedRect {
    /// On a torus it may cross a seam, but it holds no cell twice.
    pub rect: Rect,
    pub population: Option<u128>,
}

impl SelectedRect {
    /// Passes on an action that is the runner's to carry out. `density` is for a random fill.
    pub fn apply(&mut self, action: OnSelection, view: &WorldView, density: Density) {
        let (rect, edit) = (self.rect, |edit| WorldCommand::Change(Change::Edit(edit)));
        view.runner.ask(match action {
            OnSelection::Copy => WorldCommand::Copy(rect),
            OnSelection::Cut => WorldCommand::Cut(rect),
            OnSelection::ClearInside => edit(Edit::Fill(rect, Soup::EMPTY)),
            OnSelection::ClearOutside => edit(Edit::ClearOutside(rect)),
            OnSelection::Fill => edit(Edit::Fill(rect, Soup::new(fresh_seed(), density))),
            OnSelection::Turn(orientation) => edit(Edit::Turn(rect, orientation)),
            OnSelection::Shrink => WorldCommand::Shrink(rect),
            OnSelection::OpenAsWorld => WorldCommand::Open(PatternSource::Selection(rect)),
            OnSelection::Save | OnSelection::Census | OnSelection::Deselect => return,
        });
        if let OnSelection::Turn(orientation) = action {
            let turned = orientation.of_rect(rect);
            // The runner refuses a turn that does not fit, so the selection then stays as it is.
            let is_holdable = rect.cells() <= MOST_CELLS_HELD as f64;
            if turned != rect && is_holdable && view.topology().clip(turned, turned.corner()) == Some(turned) {
                *self = Self { rect: turned, population: None };
            }
        }
    }

    pub fn show(
        &self,
        painter: &egui::Painter,
        view: &WorldView,
        palette: &Palette,
        is_dragging: bool,
        commands: &mut Vec<Command>,
    ) {
        let Self { rect, population } = *self;
        for copy in view.topology().adjacent_copies(view.nearest_copy(rect)) {
            painter.rect_filled(view.rect_of(copy), 0.0, widgets::colour(palette.live).gamma_multiply(0.08));
            widgets::outline(painter, view.rect_of(copy), palette);
        }
        let count = population.map(|count| format!(", population {}", grouped(count))).unwrap_or_default();
        let heading = format!("Selection: {} × {}{count}", grouped(rect.width()), grouped(rect.height()));
        widgets::bar(painter, !is_dragging, |ui| {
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
