//! The part of the world that the user has picked out: a selection, or an object that was clicked. Either one has a bar
//! of buttons at the foot of the view.

use super::actions::Actions;
use super::identify::Pinned;
use super::overlay::{Interaction, Overlay};
use super::selection::SelectedRect;
use super::state::Target;
use crate::app::viewer::runner::WorldStatus;
use crate::app::viewer::world_view::WorldView;
use crate::census::IdentifiedObject;
use crate::life::{Point, Rect, Topology};

/// The maximum area, in cells, of a selection whose population is counted while the user is still dragging it out.
const MAX_CELLS_COUNTED_LIVE: f64 = 3e7;

pub enum Focus {
    Nothing,
    Selection(SelectedRect),
    Object(Pinned),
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
                Some(rect) => Self::Selection(SelectedRect { rect, population: None }),
                None => Self::Nothing,
            };
        }
    }

    pub fn select_all(&mut self, view: &WorldView) {
        if let Some(all) = view.status.as_ref().map(WorldStatus::subject) {
            self.select(all, all.corner(), view.topology());
        }
    }

    /// Pins an object that the runner has identified, or clears the focus if it found none.
    pub fn pin(&mut self, object: Option<IdentifiedObject>, view: &WorldView) {
        *self = match (object, &view.status) {
            (Some(object), Some(status)) => Self::Object(Pinned::new(object, status.rule.clone())),
            _ => Self::Nothing,
        };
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
            Self::Object(Pinned { periodic, is_followed, .. }) => Target::Object {
                is_periodic: periodic.is_some(),
                is_ship: periodic.as_ref().is_some_and(|object| object.is_ship()),
                is_followed: *is_followed,
            },
        }
    }

    /// Shows the outline and the bar. `interaction` applies only to a selection's bar.
    pub fn show(&self, overlay: &mut Overlay, view: &WorldView, interaction: Interaction, actions: &mut Actions<'_>) {
        match self {
            Self::Nothing => {}
            Self::Selection(selection) => selection.show(overlay, view, interaction, actions),
            Self::Object(pinned) => pinned.show(overlay, view, actions),
        }
    }
}
