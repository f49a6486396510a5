//! What the controls show of the viewer, as it is at the start of a frame.

use super::command::{Command, KeyTarget, OnSelection, Tab, Tool};
use crate::app::viewer::runner::{Speed, WorldStatus};
use crate::census::IsotropicRule;
use crate::life::Point;
use crate::render::CellShape;
use crate::render::Style;

pub struct ViewerState {
    /// The runner's last status, or `None` until the first world has started.
    pub status: Option<WorldStatus>,
    pub is_running: bool,
    pub speed: Speed,
    pub style: Style,
    pub tool: Tool,
    pub follows_cells: bool,
    pub shows_graph: bool,
    pub shows_controls: bool,
    /// The tab that is shown, or `None` while the side panel is hidden.
    pub tab: Option<Tab>,
    pub is_searching: bool,
    pub is_exploring: bool,
    /// The number of generations in a big step.
    pub big_step: u64,
    /// The generation from which the world is settled, if that is known.
    pub settled_at: Option<u64>,
    pub target: Target,
    /// The control that is to take the keyboard in this frame.
    pub wants_keys: Option<KeyTarget>,
}

/// The cell under the pointer or the keyboard's cursor.
#[derive(Clone, Copy)]
pub struct PointedCell {
    pub cell: Point,
    /// The cell's state, once the runner has reported it.
    pub state: Option<u8>,
}

/// What the commands of the Edit menu would act on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Nothing,
    Paste,
    Selection,
    Object { is_periodic: bool, is_ship: bool, is_followed: bool },
}

impl Target {
    /// Whether the arrow keys nudge this, instead of panning the view.
    pub fn can_be_moved(self) -> bool {
        matches!(self, Self::Paste | Self::Selection)
    }
}

impl ViewerState {
    /// Returns whether the controls that give this command are enabled.
    pub fn allows(&self, command: &Command) -> bool {
        let world = |holds: fn(&WorldStatus) -> bool| self.status.as_ref().is_some_and(holds);
        match (command, self.target) {
            (Command::Undo, _) => world(|status| status.can_undo),
            (Command::Redo, _) => world(|status| status.can_redo),
            (Command::Count(_) | Command::StartOrStopExploring, _) => world(can_name_objects),
            (
                Command::Selection(OnSelection::Turn(_) | OnSelection::Nudge(_) | OnSelection::Advance),
                Target::Paste,
            ) => true,
            (Command::Selection(OnSelection::Copy | OnSelection::Save), Target::Object { .. }) => true,
            (Command::Selection(_), target) => target == Target::Selection,
            (Command::FindOrigin, target) => matches!(target, Target::Object { is_periodic: true, .. }),
            (Command::ToggleFollowShip, target) => matches!(target, Target::Object { is_ship: true, .. }),
            _ => true,
        }
    }

    /// Returns whether the thing that a command switches is on, or `None` if the command switches nothing.
    pub fn is_on(&self, command: &Command) -> Option<bool> {
        Some(match *command {
            Command::Pick(tool) => self.tool == tool,
            Command::ShowTab(tab) => self.tab == Some(tab),
            Command::ToggleSidePanel => self.tab.is_some(),
            Command::ToggleFollowCells => self.follows_cells,
            Command::ToggleFollowShip => matches!(self.target, Target::Object { is_followed: true, .. }),
            Command::ToggleSoftCells => self.style.cells == CellShape::Soft,
            Command::ToggleGridLines => self.style.grid_lines,
            Command::ToggleGraph => self.shows_graph,
            Command::StartOrStopSearch => self.is_searching,
            Command::StartOrStopExploring => self.is_exploring,
            _ => return None,
        })
    }
}

/// Returns whether the world is one that the census can work on.
pub fn can_name_objects(status: &WorldStatus) -> bool {
    IsotropicRule::of_world(&status.rule, status.topology.edges()).is_ok()
}
