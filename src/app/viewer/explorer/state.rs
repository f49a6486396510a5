//! What the controls show of the viewer, as it is at the start of a frame.

use super::command::{Command, KeyTarget, OnSelection, Tab, Tool};
use crate::app::viewer::runner::{Speed, WorldStatus};
use crate::census::IsotropicRule;
use crate::render::Style;

pub struct ViewerState {
    /// It is `None` until the first world has started.
    pub status: Option<WorldStatus>,
    pub is_running: bool,
    pub speed: Speed,
    pub style: Style,
    pub tool: Tool,
    pub follows_cells: bool,
    pub shows_graph: bool,
    pub shows_controls: bool,
    /// It is `None` while the side panel is hidden.
    pub tab: Option<Tab>,
    pub is_searching: bool,
    pub target: Target,
    /// The control that is to take the keyboard in this frame.
    pub wants_keys: Option<KeyTarget>,
}

/// What the commands of the Edit menu would act on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Nothing,
    Paste,
    Selection,
    Object { is_periodic: bool, is_ship: bool, is_followed: bool },
}

impl ViewerState {
    pub fn allows(&self, command: &Command) -> bool {
        let world = |holds: fn(&WorldStatus) -> bool| self.status.as_ref().is_some_and(holds);
        match (command, self.target) {
            (Command::Undo, _) => world(|status| status.can_undo),
            (Command::Redo, _) => world(|status| status.can_redo),
            (Command::Count(_), _) => world(can_name_objects),
            (Command::Selection(OnSelection::Turn(_)), Target::Paste) => true,
            (Command::Selection(OnSelection::Copy | OnSelection::Save), Target::Object { .. }) => true,
            (Command::Selection(_), target) => target == Target::Selection,
            (Command::FindOrigin, target) => matches!(target, Target::Object { is_periodic: true, .. }),
            (Command::FollowShip, target) => matches!(target, Target::Object { is_ship: true, .. }),
            _ => true,
        }
    }

    /// Returns `None` for a command that switches nothing on or off.
    pub fn is_on(&self, command: &Command) -> Option<bool> {
        Some(match *command {
            Command::Pick(tool) => self.tool == tool,
            Command::ShowTab(tab) => self.tab == Some(tab),
            Command::SidePanel => self.tab.is_some(),
            Command::Follow => self.follows_cells,
            Command::FollowShip => matches!(self.target, Target::Object { is_followed: true, .. }),
            Command::GridLines => self.style.grid_lines,
            Command::Graph => self.shows_graph,
            Command::StartOrStopSearch => self.is_searching,
            _ => return None,
        })
    }
}

/// Whether the world is one that the census can work on.
pub fn can_name_objects(status: &WorldStatus) -> bool {
    IsotropicRule::of_world(&status.rule, status.topology.edges()).is_ok()
}
