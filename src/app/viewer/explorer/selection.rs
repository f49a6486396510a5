//! The selected rectangle, and what can be done with it.

use egui::containers::menu::{MenuButton, MenuConfig};
use lucide_icons::Icon;

use super::actions::Actions;
use super::analysis::Analysis;
use super::command::{Command, OnSelection};
use super::overlay::{Interaction, Overlay};
use super::{identify, widgets};
use crate::app::viewer::runner::{PatternSource, SelectionChange, SelectionId, WorldCommand};
use crate::app::viewer::world_view::WorldView;
use crate::life::{Density, Orientation, Rect, Soup};
use crate::support::wording::grouped;
use crate::world::editing::{Edit, MAX_CELLS_HELD};
use crate::world::fresh_seed;
use crate::world::history::Change;

pub struct SelectedRect {
    /// The selected cells. On a torus the rectangle may cross a seam, but it holds no cell twice.
    pub rect: Rect,
    /// The population of the rectangle, once the runner has counted it.
    pub population: Option<u128>,
    pub id: SelectionId,
    /// Whether the selection has been moved or advanced, and so counts as being placed.
    pub is_being_placed: bool,
    /// What the selected cells are, if the user has asked.
    pub analysis: Option<Analysis>,
}

impl SelectedRect {
    pub fn new(rect: Rect) -> Self {
        Self { rect, population: None, id: SelectionId::new(), is_being_placed: false, analysis: None }
    }

    /// Asks the runner to move or advance the selection. The rectangle follows when the runner has done that.
    pub fn change(&self, change: SelectionChange, view: &WorldView) {
        view.runner.ask(WorldCommand::ChangeSelection(self.id, self.rect, change));
    }

    pub fn note_move(&mut self, rect: Rect) {
        self.rect = rect;
        self.is_being_placed = true;
        self.analysis = None;
    }

    /// Asks the runner to carry out an action, and turns the rectangle along with its cells. It ignores the actions
    /// that the window carries out itself. `density` is for a random fill.
    pub fn apply(&mut self, action: OnSelection, view: &WorldView, density: Density) {
        let rect = self.rect;
        let edit = |edit| WorldCommand::Change(Change::Edit(edit));
        view.runner.ask(match action {
            OnSelection::Copy => WorldCommand::Copy(rect),
            OnSelection::Cut => WorldCommand::Cut(rect),
            OnSelection::ClearInside => edit(Edit::Fill(rect, Soup::EMPTY)),
            OnSelection::ClearOutside => edit(Edit::ClearOutside(rect)),
            OnSelection::Fill => edit(Edit::Fill(rect, Soup::new(fresh_seed(), density))),
            OnSelection::Turn(orientation) => edit(Edit::Turn(rect, orientation)),
            OnSelection::Nudge(by) => WorldCommand::ChangeSelection(self.id, rect, SelectionChange::Move(by)),
            OnSelection::Advance => WorldCommand::ChangeSelection(self.id, rect, SelectionChange::Advance),
            OnSelection::Identify => WorldCommand::CaptureSelection(rect),
            OnSelection::Shrink => WorldCommand::Shrink(rect),
            OnSelection::OpenAsWorld => WorldCommand::Open(PatternSource::Selection(rect)),
            OnSelection::Save | OnSelection::Census | OnSelection::Deselect => return,
        });
        if let OnSelection::Turn(orientation) = action {
            let turned = orientation.of_rect(rect);
            // The runner refuses a turn that does not fit, so the selection then stays as it is.
            let is_holdable = rect.cells() <= MAX_CELLS_HELD as f64;
            if turned != rect && is_holdable && view.topology().clip(turned, turned.corner()) == Some(turned) {
                *self = Self { is_being_placed: self.is_being_placed, ..Self::new(turned) };
            }
        }
    }

    pub fn show(
        &mut self,
        overlay: &mut Overlay,
        view: &WorldView,
        interaction: Interaction,
        actions: &mut Actions<'_>,
    ) {
        let Self { rect, population, .. } = *self;
        let tint = widgets::colour(actions.state.style.palette.live).gamma_multiply(0.1);
        for copy in view.topology().adjacent_copies(view.nearest_copy(rect)) {
            overlay.paint_around_minimap(egui::Shape::rect_filled(view.rect_of(copy), 0.0, tint));
            overlay.dashed_outline(view.rect_of(copy));
        }
        let count = population.map(|count| format!(", population {}", grouped(count))).unwrap_or_default();
        let heading = format!("Selection: {} × {}{count}", grouped(rect.width()), grouped(rect.height()));
        overlay.stack("selection", interaction, |ui| {
            ui.add(egui::Label::new(widgets::strong(ui, heading)).truncate());
            widgets::note(ui, "Drag it to move it, or nudge it with the arrow keys.");
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for (icon, action) in [
                    (Icon::Copy, OnSelection::Copy),
                    (Icon::Scissors, OnSelection::Cut),
                    (Icon::Eraser, OnSelection::ClearInside),
                ] {
                    actions.icon_button(ui, icon, Command::Selection(action));
                }
                placing_buttons(ui, actions);
                actions.icon_button(ui, Icon::ScanSearch, Command::Selection(OnSelection::Identify));
                actions.icon_button(ui, Icon::Save, Command::Selection(OnSelection::Save));
                ui.add_space(4.0);
                MenuButton::new("More…").config(MenuConfig::new().style(widgets::menu_style)).ui(ui, |ui| {
                    use OnSelection::{Census, ClearOutside, Fill, OpenAsWorld, Shrink};
                    for action in [ClearOutside, Fill, Shrink, Census, OpenAsWorld] {
                        actions.menu_item(ui, &Command::Selection(action));
                    }
                });
                actions.icon_button(ui, Icon::X, Command::Selection(OnSelection::Deselect));
            });
        });
        if let Some(analysis) = &mut self.analysis {
            overlay.stack("analysis", interaction, |ui| {
                ui.set_width(identify::BAR_WIDTH.min(ui.available_width()));
                if let (Some(title), Some(identity)) = (analysis.title(), analysis.identity()) {
                    let motion = identity.velocity.map(|velocity| identify::motion_of(identity.kind, velocity));
                    identify::show_description(ui, &title, identity.apgcode.as_deref(), &motion.unwrap_or_default());
                }
                analysis.show(ui, actions);
            });
        }
    }
}

/// Shows the buttons that flip, turn and advance a selection or a paste.
pub fn placing_buttons(ui: &mut egui::Ui, actions: &mut Actions<'_>) {
    for (icon, orientation) in [
        // A flip's icon is named after its mirror line, so the "vertical" icon flips left to right.
        (Icon::FlipVertical2, Orientation::FLIP_X),
        (Icon::FlipHorizontal2, Orientation::FLIP_Y),
        (Icon::RotateCcw, Orientation::ANTICLOCKWISE),
        (Icon::RotateCw, Orientation::CLOCKWISE),
    ] {
        actions.icon_button(ui, icon, Command::Selection(OnSelection::Turn(orientation)));
    }
    actions.icon_button(ui, Icon::StepForward, Command::Selection(OnSelection::Advance));
}
