//! All that surrounds the world: the bars, the side panel, the graph and the dialogs.

use std::path::{Path, PathBuf};

use super::actions::Actions;
use super::bars::{self, StatusBar, Transport};
use super::census::WorldCensus;
use super::collection::Collection;
use super::command::Tab;
use super::dialogs::Dialogs;
use super::graph::Graph;
use super::open_world::Description;
use super::state::PointedCell;
use super::tabs::{self, LibraryTab, ObjectsTab, WorldTab};
use super::thumbnails::Thumbnails;
use super::window_state::Settings;
use crate::app::viewer::runner::WorldStatus;
use crate::engine::Backend;
use crate::pattern::RuleFinder;
use crate::world::WorldSpec;

pub struct Controls {
    /// The side panel's tab, which is remembered while the panel is hidden.
    pub tab: Tab,
    pub world_tab: WorldTab,
    pub library: LibraryTab,
    pub objects: ObjectsTab,
    pub collection: Collection,
    pub graph: Graph,
    pub dialogs: Dialogs,
    pub thumbnails: Thumbnails,
    /// The buttons that play, pause and step, and the speed slider.
    transport: Transport,
    backend: Backend,
}

/// What the controls show besides the `ViewerState`.
pub struct DisplayData<'a> {
    pub description: &'a Description,
    pub settings: &'a Settings,
    pub zoom: f64,
    pub pointed: Option<PointedCell>,
}

impl Controls {
    pub fn new(
        context: &egui::Context,
        backend: &Backend,
        rules: &RuleFinder,
        collection_path: Option<PathBuf>,
    ) -> Self {
        Self {
            tab: Tab::World,
            world_tab: WorldTab::new(rules),
            library: LibraryTab::default(),
            objects: ObjectsTab::default(),
            collection: Collection::open(collection_path),
            graph: Graph::default(),
            dialogs: Dialogs::default(),
            thumbnails: Thumbnails::new(context, rules),
            transport: Transport::default(),
            backend: backend.clone(),
        }
    }

    pub fn note_world(&mut self, world: &WorldSpec) {
        self.world_tab.note_world(world);
        self.graph.clear();
        self.objects.census = WorldCensus::NotTaken;
    }

    pub fn note_status(&mut self, status: &WorldStatus) {
        self.graph.add(status.generation, status.population.count, status.revision);
        self.world_tab.note_status(status);
    }

    pub fn note_saved(&mut self, path: &Path) {
        self.thumbnails.forget(path);
        self.library.refresh();
    }

    /// Collects the results that other threads have sent. Returns the soup search's new error message, if it has one.
    pub fn take_reports(&mut self) -> Option<String> {
        self.thumbnails.take_answers();
        self.objects.census.take_reports();
        self.objects.search.take_reports()
    }

    /// Whether a short background job is under way. The soup search is left out, since it runs until it is stopped.
    pub fn is_busy(&self) -> bool {
        self.objects.census.is_busy() || self.thumbnails.is_busy() || self.dialogs.is_busy()
    }

    /// Shows the bars and the side panel unless they are hidden, and then the graph and the dialogs. The space that
    /// they leave free in `ui` is where the world is drawn.
    pub fn show(&mut self, ui: &mut egui::Ui, data: DisplayData<'_>, actions: &mut Actions<'_>) {
        let DisplayData { description, settings, zoom, pointed } = data;
        if actions.state.shows_controls {
            let status = StatusBar { name: &description.name, zoom, pointed, backend: &self.backend };
            bars::show(ui, &mut self.transport, status, actions);
            match actions.state.tab {
                None => tabs::show_opener(ui, actions),
                Some(tab) => tabs::show_panel(ui, actions, |ui, actions| match tab {
                    Tab::World => self.world_tab.show(ui, description, actions),
                    Tab::Library => self.library.show(ui, settings, &mut self.thumbnails, actions),
                    Tab::Objects => self.objects.show(ui, &mut self.collection, &mut self.thumbnails, actions),
                    Tab::Look => tabs::show_look(ui, actions),
                }),
            }
        }
        if actions.state.shows_graph {
            self.graph.show(ui, actions);
        }
        self.dialogs.show(ui.ctx(), &mut self.thumbnails, actions);
    }
}
