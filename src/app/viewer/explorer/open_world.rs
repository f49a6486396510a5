//! The world that is open, and how the view is set up for each new one.

use std::path::Path;

use super::auto_camera::AutoCamera;
use super::playback::Playback;
use super::unsaved::UnsavedDrawings;
use crate::app::viewer::runner::{Seek, Speed, WorldCommand, WorldStatus};
use crate::app::viewer::world_view::WorldView;
use crate::engine::Grid;
use crate::life::{Density, Point, Rect, Size, Soup, Symmetry, Topology};
use crate::pattern::{Notes, Preset, PresetKind};
use crate::render::{Camera, Motion, View, WorldPosition};
use crate::world::history::Change;
use crate::world::{Start, WorldSpec};

/// Generations a second at which single cells can be followed, and for a view from afar.
pub const CLOSE_SPEED: f64 = 12.0;
const FAR_SPEED: f64 = 60.0;

/// One of Catagolue's soups takes about ten seconds at this speed, and mostly stays within so many cells.
const FIND_SPEED: f64 = 150.0;
const FIND_ROOM: i64 = 64;

/// Pixels a cell. An empty board is seen from the second, unless it is already seen from the first or closer.
const DRAWING_ZOOMS: [f64; 2] = [4.0, 16.0];

/// Only so many characters of a file's comments are laid out.
const LONGEST_COMMENTS: usize = 20_000;

/// How the viewer shows its first world.
#[derive(Clone, Copy, Default)]
pub struct StartOptions {
    pub generation: Option<u64>,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
}

/// How a world came to be the open one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    New,
    /// By undo, redo or clearing.
    Resumed,
    /// After a lost device.
    Recovered,
}

/// How the world that was last asked for is to be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// Fitted. A soup plays, and a pattern waits.
    Usual,
    /// A large soup starts among its cells, and pulls back.
    WithIntro,
    Randomized {
        keeps_camera: bool,
        plays: bool,
    },
    /// A small soup plays, with room round it.
    Find,
}

/// What the user is told that a world is.
pub struct Description {
    pub name: String,
    pub author: Option<String>,
    pub comments: String,
}

pub struct OpenWorld {
    /// What it grew from.
    pub spec: WorldSpec,
    pub description: Description,
    /// The history's, as of the last status.
    pub number: u64,
    pub unsaved: UnsavedDrawings,
    /// A change that could not be undone, while the user is asked about it.
    pub unconfirmed_change: Option<Change>,
    pub opening: Opening,
    /// They serve the first world only.
    start_options: StartOptions,
    /// It is kept until the world's first status comes.
    arrival: Option<Arrival>,
    /// The topology, and the generation and the population, of the last status.
    topology: Topology,
    count: (u64, u128),
}

impl OpenWorld {
    pub fn new(spec: WorldSpec, start_options: StartOptions) -> Self {
        let is_aimed =
            start_options.generation.is_some() || start_options.centre.is_some() || start_options.zoom.is_some();
        Self {
            description: describe(&spec),
            topology: spec.topology(),
            spec,
            number: 0,
            unsaved: UnsavedDrawings::default(),
            count: (0, 0),
            unconfirmed_change: None,
            opening: if is_aimed { Opening::Usual } else { Opening::WithIntro },
            start_options,
            arrival: None,
        }
    }

    /// For the world that goes on after a lost device.
    pub fn recovered(spec: WorldSpec) -> Self {
        Self { arrival: Some(Arrival::Recovered), ..Self::new(spec, StartOptions::default()) }
    }

    pub fn is_recovering(&self) -> bool {
        self.arrival == Some(Arrival::Recovered)
    }

    /// The file that it was read from.
    pub fn file(&self) -> Option<&Path> {
        let Start::Pattern { source, .. } = &self.spec.start else { return None };
        Some(Path::new(source)).filter(|path| source != "-" && path.is_file())
    }

    pub fn replace(&mut self, spec: WorldSpec, arrival: Arrival) {
        self.description = describe(&spec);
        self.spec = spec;
        if !self.is_recovering() {
            self.arrival = Some(arrival);
        }
    }

    pub fn confirm_change(&mut self, view: &WorldView) {
        if let Some(change) = self.unconfirmed_change.take() {
            view.runner.ask(WorldCommand::ForceChange(change));
        }
    }

    pub fn start(&mut self, view: &WorldView, spec: WorldSpec, opening: Opening) {
        self.opening = opening;
        view.runner.ask(WorldCommand::Change(Change::Start(spec)));
    }

    /// A soup with the present topology and rule.
    pub fn next_soup(&self, status: &WorldStatus, seed: u64, density: Density) -> WorldSpec {
        // The open plane has no size of its own, and a pattern's is too small for a soup.
        let last = &self.spec;
        let size = status.topology.nominal_size().or(last.soup().map(|_| last.size)).unwrap_or(Size::square(256));
        let symmetry = last.soup().filter(|_| size == last.size).map_or(Symmetry::C1, |soup| soup.symmetry);
        let grid = Grid { size, edges: status.topology.edges(), rule: status.rule.clone() };
        WorldSpec::of_soup(Soup { seed, density, symmetry }, grid)
    }

    /// The cells that a new size has cut off since the last status, if that can be told.
    pub fn cells_cut_off(&self, status: &WorldStatus) -> Option<u128> {
        let (generation, population) = self.count;
        let is_resized = self.arrival.is_none() && self.topology != status.topology && generation == status.generation;
        population.checked_sub(status.population.count).filter(|&lost| is_resized && lost > 0)
    }

    /// Call it with every status. It places the camera for a new world or a new size, and may return the view to
    /// draw a new world in.
    pub fn set_up_view(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) -> Option<View> {
        let is_resized = std::mem::replace(&mut self.topology, status.topology).bounds() != status.topology.bounds();
        self.number = status.world_number;
        self.count = (status.generation, status.population.count);
        let is_in_view = |bounds| view.camera().visible().intersection(bounds).is_some();
        let is_lost = status.topology.is_endless() && !status.population.bounds.is_none_or(is_in_view);
        let mut chosen = Some(View::default_for(self.spec.is_random(), &status.rule));
        match (self.arrival.take(), self.opening) {
            (Some(Arrival::New), Opening::Randomized { keeps_camera, plays }) => {
                if keeps_camera {
                    chosen = None;
                } else {
                    self.show_new_world(status, view, playback, auto_camera);
                }
                if plays { playback.play(view) } else { playback.pause(view) }
            }
            (Some(Arrival::New), _) => self.show_new_world(status, view, playback, auto_camera),
            (Some(Arrival::Recovered), _) => {
                view.motion = Motion::new(view.fitted(status));
                if status.can_undo {
                    self.unsaved.add(status.world_number);
                }
            }
            (arrival, _) => {
                let is_resumed = arrival.is_some();
                // A flight to a much smaller torus would start over a wallpaper of its copies.
                if is_resized || is_resumed && is_lost {
                    view.motion = Motion::new(view.fitted(status));
                    *auto_camera = AutoCamera::default();
                }
                if is_resumed && status.population.count == 0 && view.camera().zoom < DRAWING_ZOOMS[0] {
                    view.motion = Motion::new(Camera { zoom: DRAWING_ZOOMS[1], ..view.fitted(status) });
                }
                chosen = None;
            }
        }
        chosen
    }

    fn show_new_world(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) {
        let StartOptions { generation, centre, zoom } = std::mem::take(&mut self.start_options);
        let mut camera = view.fitted(status);
        let is_soup = self.spec.soup().is_some();
        *auto_camera = AutoCamera::default();
        auto_camera.follows_cells = self.is_preset_ship() && centre.is_none() && zoom.is_none();
        playback.speed = Speed::new(if camera.zoom > 4.0 { CLOSE_SPEED } else { FAR_SPEED });
        match self.opening {
            Opening::WithIntro if is_soup => auto_camera.start_intro(camera),
            Opening::Find => {
                camera = Camera::fitted(status.subject().grown(FIND_ROOM), camera.viewport, 1.0);
                playback.speed = Speed::new(FIND_SPEED);
            }
            _ => {}
        }
        if let Some(cell) = centre {
            camera =
                Camera { centre: WorldPosition::middle_of(Rect::of_cell(cell)), zoom: camera.zoom.max(8.0), ..camera };
        }
        view.motion = Motion::new(Camera { zoom: zoom.unwrap_or(camera.zoom), ..camera });
        match (generation, self.opening) {
            (Some(generation), _) => playback.seek(view, Seek::To(generation)),
            (None, Opening::Randomized { .. }) => {}
            (None, opening) if is_soup || opening == Opening::Find => playback.play(view),
            (None, _) => {}
        }
    }

    /// A lone ship would be out of view within seconds.
    fn is_preset_ship(&self) -> bool {
        let Start::Pattern { source, .. } = &self.spec.start else { return false };
        self.spec.edges.is_endless() && Preset::named(source).is_some_and(|preset| preset.kind == PresetKind::Spaceship)
    }
}

fn describe(world: &WorldSpec) -> Description {
    let Notes { name, author, comments } = world.provenance().notes;
    let untitled = || match &world.start {
        Start::Soup(Soup::EMPTY) => "Your board".into(),
        Start::Soup(_) => "Random soup".into(),
        Start::Pattern { source, .. } => match Path::new(source).file_name().and_then(|name| name.to_str()) {
            None | Some("-") => "Untitled pattern".into(),
            Some(name) => name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |(stem, _)| stem).into(),
        },
    };
    Description { name: name.unwrap_or_else(untitled), author, comments: joined(&comments) }
}

/// Files break their comments into lines of about 70 characters, which would wrap raggedly in a narrow panel.
fn joined(lines: &[String]) -> String {
    const FULL_LINE: usize = 50;
    let mut text = String::new();
    for (line, next) in lines.iter().zip(lines.iter().map(String::as_str).skip(1).chain([""])) {
        let runs_on = line.len() >= FULL_LINE && next.trim_start().starts_with(char::is_alphanumeric);
        text += line.trim();
        text.push(if runs_on { ' ' } else { '\n' });
    }
    text.trim().chars().take(LONGEST_COMMENTS).map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}
