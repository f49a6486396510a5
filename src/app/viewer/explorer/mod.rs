//! The interactive viewer: a world to fly over and play with.
//!
//! Keys, bars, tabs and dialogs all produce `Command`s. `Explorer` passes each command (in `perform.rs`), and each
//! event from the runner (in `events.rs`), to the part that it concerns. `frame.rs` has the order of the work within a
//! frame. The parts own their state, and know nothing of `Explorer`.

mod actions;
mod analysis;
mod auto_camera;
mod bars;
mod bindings;
mod cards;
mod cell_states;
mod census;
mod collection;
mod command;
mod controls;
mod dialogs;
mod events;
mod finding;
mod focus;
mod frame;
mod graph;
mod identify;
mod intro;
mod keyboard;
mod messages;
mod minimap;
mod new_worlds;
mod open_world;
mod outlook;
mod overlay;
mod paste;
mod perform;
mod placing;
mod playback;
mod recording;
mod rule_choice;
mod screenshot;
mod selection;
mod settled;
mod soup_search;
mod state;
mod tabs;
#[cfg(test)]
mod tests;
mod thumbnails;
mod tools;
mod unsaved;
mod visit;
mod widgets;
mod window_state;

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use winit::dpi::LogicalSize;
use winit::window::Window;

use super::runner::{Request, SharedHistory, WorldCommand};
use super::shell::{self, ScreenContext, WindowPlan};
use super::world_view::WorldView;
use super::{Desktop, ViewerError, theme};
use crate::engine::Backend;
use crate::pattern::RuleFinder;
use crate::render::{Style, View};
use crate::world::history::History;
use auto_camera::AutoCamera;
use command::KeyTarget;
use controls::Controls;
use finding::Exploring;
use focus::Focus;
use keyboard::KeyOwner;
use messages::Messages;
use minimap::Minimap;
use open_world::OpenWorld;
use outlook::Outlook;
use playback::Playback;
use recording::Recording;
use settled::SettledWorld;
use tools::Tools;
use visit::Visit;
use window_state::{Settings, WindowState, set_theme};

pub use open_world::StartOptions;

/// Shows the viewer until its window closes.
pub fn explore(
    desktop: Desktop,
    backend: Backend,
    history: History,
    start_options: StartOptions,
    rules: &RuleFinder,
) -> Result<(), ViewerError> {
    let settings_path = Settings::path();
    let [width, height] = settings_path.as_deref().map(Settings::load).unwrap_or_default().window;
    let history = Arc::new(history.into());
    let plan = WindowPlan {
        attributes: &|_| {
            Ok(Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(width, height)))
        },
        max_frames_per_second: None,
        upkeep: &|_| {},
        make_screen: &mut |screen_context| {
            Ok(Box::new(Explorer::new(
                &screen_context,
                Arc::clone(&history),
                start_options,
                settings_path.clone(),
                rules,
            )?))
        },
    };
    shell::show(desktop, backend, plan)
}

struct Explorer {
    view: WorldView,
    world: OpenWorld,
    playback: Playback,
    auto_camera: AutoCamera,
    style: Style,
    tools: Tools,
    focus: Focus,
    /// The preview of what is being placed. It exists only while something is.
    outlook: Option<Outlook>,
    settled: Option<SettledWorld>,
    visit: Option<Visit>,
    exploring: Option<Exploring>,
    controls: Controls,
    messages: Messages,
    minimap: Option<Minimap>,
    recording: Option<Recording>,
    /// Whether the runner has been told to keep the open plane on a grid, for the age view.
    stays_on_grid: bool,
    key_owner: KeyOwner,
    /// The control that is to be given the keyboard in the next frame.
    wants_keys: Option<KeyTarget>,
    window: WindowState,
    backend: Backend,
    /// Reports a warning outside the window.
    warn: fn(String),
}

impl Explorer {
    fn new(
        screen: &ScreenContext,
        history: SharedHistory,
        start_options: StartOptions,
        settings_path: Option<PathBuf>,
        rules: &RuleFinder,
    ) -> Result<Self, ViewerError> {
        let collection_path = settings_path.as_ref().map(|path| path.with_file_name("finds.json"));
        let window = WindowState::load(settings_path);
        let context = &screen.context;
        let backend = screen.backend.clone();
        theme::install(context);
        let style = Style {
            palette: start_options.palette.unwrap_or(window.palette()),
            cells: start_options.cells.unwrap_or(window.cell_shape()),
            ..Style::of_window(start_options.view.unwrap_or(View::Plain))
        };
        set_theme(context, &style.palette);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let spec = history.lock().unwrap_or_else(PoisonError::into_inner).world().clone();
        let view = WorldView::new(screen, history, 1.0)?;
        view.runner.ask(WorldCommand::FindRulesWith(rules.clone()));
        view.runner.send(Request::WatchForSettling);
        Ok(Self {
            view,
            world: if screen.losses == 0 { OpenWorld::new(spec, start_options) } else { OpenWorld::recovered(spec) },
            playback: Playback::default(),
            auto_camera: AutoCamera::default(),
            style,
            tools: Tools::default(),
            focus: Focus::Nothing,
            outlook: None,
            settled: None,
            visit: None,
            exploring: None,
            controls: Controls::new(context, &backend, rules, collection_path),
            messages: Messages::default(),
            minimap: None,
            recording: None,
            stays_on_grid: false,
            key_owner: KeyOwner::World,
            wants_keys: None,
            window,
            backend,
            warn: screen.warn,
        })
    }
}
