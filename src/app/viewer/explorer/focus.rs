//! The part of the world that the user has picked out: a selection, or an object that was clicked. Either one has a bar
//! of buttons at the foot of the view.

use super::actions::Actions;
use super::analysis::Analysis;
use super::identify::Pinned;
use super::overlay::{Interaction, Overlay};
use super::selection::SelectedRect;
use super::state::Target;
use crate::app::viewer::runner::{PickedCell, WorldStatus};
use crate::app::viewer::world_view::WorldView;
use crate::life::{Point, Rect, Topology};

/// The maximum area, in cells, of a selection whose population is counted while the user is still dragging it out.
const MAX_CELLS_COUNTED_LIVE: f64 = 3e7;

pub enum Focus {
    Nothing,
    Selection(SelectedRect),
    Object(Box<Pinned>),
}

impl Focus {
    pub fn selected(&self) -> Option<Rect> {
        if let Self::Selection(selection) = self { Some(selection.rect) } else { None }
    }

    pub fn pinned(&self) -> Option<&Pinned> {
        if let Self::Object(pinned) = self { Some(pinned) } else { None }
    }

    pub fn pinned_mut(&mut self) -> Option<&mut Pinned> {
        if let Self::Object(pinned) = self { Some(pinned) } else { None }
    }

    /// Returns the selection, if it is small enough to count while it is being dragged out.
    pub fn selection_to_count_live(&self) -> Option<Rect> {
        self.selected().filter(|rect| rect.cells() <= MAX_CELLS_COUNTED_LIVE)
    }

    /// Selects as much of `rect` as the world has, keeping the corner `anchor`.
    pub fn select(&mut self, rect: Rect, anchor: Point, topology: Topology) {
        let rect = topology.clip(rect, anchor);
        if rect != self.selected() {
            *self = match rect {
                Some(rect) => Self::Selection(SelectedRect::new(rect)),
                None => Self::Nothing,
            };
        }
    }

    pub fn select_all(&mut self, view: &WorldView) {
        if let Some(all) = view.status.as_ref().map(WorldStatus::subject) {
            self.select(all, all.corner(), view.topology());
        }
    }

    /// Pins what the runner has found at a click, or clears the focus if it found nothing.
    pub fn pin(&mut self, picked: Option<Box<PickedCell>>, context: &egui::Context) {
        *self = match picked {
            Some(picked) => Self::Object(Box::new(Pinned::new(*picked, context))),
            None => Self::Nothing,
        };
    }

    pub fn selection(&self) -> Option<&SelectedRect> {
        if let Self::Selection(selection) = self { Some(selection) } else { None }
    }

    pub fn selection_mut(&mut self) -> Option<&mut SelectedRect> {
        if let Self::Selection(selection) = self { Some(selection) } else { None }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        match self {
            Self::Nothing => None,
            Self::Selection(selection) => selection.analysis.as_ref(),
            Self::Object(pinned) => Some(&pinned.analysis),
        }
    }

    pub fn analysis_mut(&mut self) -> Option<&mut Analysis> {
        match self {
            Self::Nothing => None,
            Self::Selection(selection) => selection.analysis.as_mut(),
            Self::Object(pinned) => Some(&mut pinned.analysis),
        }
    }

    /// Takes in what an analysis has found. Call this once in each frame.
    pub fn take_reports(&mut self) {
        if let Some(pinned) = self.pinned_mut() {
            pinned.take_reports();
        } else if let Some(analysis) = self.analysis_mut() {
            analysis.take_reports();
        }
    }

    pub fn note_population(&mut self, rect: Rect, count: u128) {
        if let Self::Selection(selection) = self
            && selection.rect == rect
        {
            selection.population = Some(count);
        }
    }

    /// Unpins the object if the rule has changed, and clips the selection if the grid has shrunk.
    pub fn note_status(&mut self, status: &WorldStatus) {
        match *self {
            Self::Object(ref pinned) if pinned.rule != status.rule => *self = Self::Nothing,
            Self::Selection(SelectedRect { rect, .. }) => self.select(rect, rect.corner(), status.topology),
            _ => {}
        }
    }

    pub fn target(&self) -> Target {
        match self {
            Self::Nothing => Target::Nothing,
            Self::Selection(_) => Target::Selection,
            Self::Object(pinned) => Target::Object {
                is_periodic: pinned.periodic.is_some(),
                is_ship: pinned.periodic.as_ref().is_some_and(|object| object.is_ship()),
                is_followed: pinned.is_followed,
            },
        }
    }

    /// Shows the outline and the bar. `interaction` applies only to a selection's bar.
    pub fn show(
        &mut self,
        overlay: &mut Overlay,
        view: &WorldView,
        interaction: Interaction,
        actions: &mut Actions<'_>,
    ) {
        match self {
            Self::Nothing => {}
            Self::Selection(selection) => selection.show(overlay, view, interaction, actions),
            Self::Object(pinned) => pinned.show(overlay, view, actions),
        }
    }
}
