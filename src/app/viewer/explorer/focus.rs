//! What the bar at the foot of the view is about: a selection, or an object that was clicked.

use super::actions::Actions;
use super::identify::Pinned;
use super::overlay::Overlay;
use super::selection::SelectedRect;
use super::state::Target;
use crate::app::viewer::runner::WorldStatus;
use crate::app::viewer::world_view::WorldView;
use crate::census::IdentifiedObject;
use crate::life::{Point, Rect, Topology};

/// While it is being dragged out, a larger selection is not counted.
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

    /// The selection, if it should be counted now.
    pub fn selection_to_count(&self, is_dragging: bool) -> Option<Rect> {
        self.selected().filter(|rect| !is_dragging || rect.cells() <= MAX_CELLS_COUNTED_LIVE)
    }

    /// Selects as much of `rect` as the world has, keeping the corner `anchor`.
    pub fn select(&mut self, rect: Rect, anchor: Point, topology: Topology) {
        let rect = topology.clip(rect, anchor);
        if rect != self.selected() {
            *self = rect.map_or(Self::Nothing, |rect| Self::Selection(SelectedRect { rect, population: None }));
        }
    }

    pub fn select_all(&mut self, view: &WorldView) {
        if let Some(all) = view.status.as_ref().map(WorldStatus::subject) {
            self.select(all, all.corner(), view.topology());
        }
    }

    pub fn pin(&mut self, object: Option<IdentifiedObject>, view: &WorldView) {
        let pinned = object.zip(view.status.as_ref()).map(|(object, status)| Pinned::new(object, status.rule.clone()));
        *self = pinned.map_or(Self::Nothing, Self::Object);
    }

    pub fn note_population(&mut self, rect: Rect, count: u128) {
        if let Self::Selection(selection) = self
            && selection.rect == rect
        {
            selection.population = Some(count);
        }
    }

    /// The rule may have changed, or the grid may have shrunk under the selection.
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

    pub fn show(&self, overlay: &mut Overlay, view: &WorldView, is_dragging: bool, actions: &mut Actions<'_>) {
        match self {
            Self::Nothing => {}
            Self::Selection(selection) => selection.show(overlay, view, is_dragging, actions),
            Self::Object(pinned) => pinned.show(overlay, view, actions),
        }
    }
}
