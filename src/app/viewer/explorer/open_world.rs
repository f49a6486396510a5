//! The world that is open, and how the view is set up for each new one.

use std::path::Path;

use super::auto_camera::AutoCamera;
use super::playback::Playback;
use super::unsaved::UnsavedDrawings;
use crate::app::viewer::runner::{Seek, Speed, WorldCommand, WorldStatus};
use crate::app::viewer::world_view::WorldView;
use crate::census::{ObjectClass, names};
use crate::engine::Grid;
use crate::life::{Density, Point, Rect, Size, Soup, Symmetry, Topology};
use crate::pattern::{Notes, Preset, PresetKind, is_apgcode};
use crate::render::{Camera, CellShape, Motion, Palette, View, WorldPosition};
use crate::world::history::Change;
use crate::world::{Start, WorldSpec};

/// A speed, in generations a second, at which single cells can be followed by eye.
pub const CLOSE_SPEED: f64 = 12.0;

/// The speed of a new world that is seen from afar.
const FAR_SPEED: f64 = 60.0;

/// A new world counts as seen from afar if it fits the view at no more than this many pixels a cell.
const MAX_FAR_ZOOM: f64 = 4.0;

/// The minimum zoom if the start options give a centre but no zoom.
const MIN_CENTRED_ZOOM: f64 = 8.0;

/// One of Catagolue's soups takes about ten seconds to settle at this speed.
const FIND_SPEED: f64 = 150.0;

/// The cells that are shown on each side of one of Catagolue's soups. Such a soup mostly stays within this margin.
const FIND_MARGIN: i64 = 64;

/// If an empty board is seen at fewer than `MIN_DRAWING_ZOOM` pixels a cell, the camera moves in to `DRAWING_ZOOM`.
const MIN_DRAWING_ZOOM: f64 = 4.0;
const DRAWING_ZOOM: f64 = 16.0;

/// The size of a new soup if neither the topology nor the previous soup gives one.
const FALLBACK_SOUP_SIZE: Size = Size::square(256);

/// The maximum number of characters of a file's comments that are laid out.
const MAX_COMMENT_CHARS: usize = 20_000;

/// How the viewer shows its first world.
#[derive(Clone, Copy, Default)]
pub struct StartOptions {
    pub generation: Option<u64>,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
    pub view: Option<View>,
    pub palette: Option<Palette>,
    pub cells: Option<CellShape>,
}

/// How a world came to be the open one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    New,
    /// The world was reached by undo, redo or clearing.
    Resumed,
    /// The world was restored from the history after the GPU device was lost.
    Recovered,
}

/// How the world that was last asked for is to be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// The whole world is fitted into the view. A soup starts to play, and a pattern waits.
    Usual,
    /// Like `Usual`, but for a large soup the camera starts close to the cells and then pulls back.
    WithIntro,
    /// The world is a new soup from the Randomize command.
    Randomized { keeps_camera: bool, plays: bool },
    /// The world is a small soup from the search. It plays, with a margin round it.
    Find,
    /// The world is one of the soups of exploring. It runs until it settles.
    Explored,
    /// The world is the soup of a find in the collection. It waits, since the visit to that find takes it on.
    Replayed,
}

/// The text that introduces a world to the user.
pub struct Description {
    pub name: String,
    pub author: Option<String>,
    pub comments: String,
}

pub struct OpenWorld {
    /// What the world was started from.
    pub spec: WorldSpec,
    pub description: Description,
    /// The number that the history gives this world, as of the last status.
    pub number: u64,
    pub unsaved: UnsavedDrawings,
    /// A change that is too large to undo. It waits here while the user is asked whether to make it.
    pub unconfirmed_change: Option<Change>,
    pub opening: Opening,
    /// The options for the first world. They are reset once they have been used.
    start_options: StartOptions,
    /// How the world arrived. It is `None` once the world's first status has been handled.
    arrival: Option<Arrival>,
    /// The topology, the generation and the population of the last status.
    topology: Topology,
    generation: u64,
    population: u128,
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
            generation: 0,
            population: 0,
            unconfirmed_change: None,
            opening: if is_aimed { Opening::Usual } else { Opening::WithIntro },
            start_options,
            arrival: None,
        }
    }

    /// Opens the world that is restored after the GPU device was lost.
    pub fn recovered(spec: WorldSpec) -> Self {
        Self { arrival: Some(Arrival::Recovered), ..Self::new(spec, StartOptions::default()) }
    }

    /// Whether the next status is the first of a world that has just been started.
    pub fn is_arriving(&self) -> bool {
        self.arrival == Some(Arrival::New)
    }

    pub fn is_recovering(&self) -> bool {
        self.arrival == Some(Arrival::Recovered)
    }

    /// Returns the file that the world was read from, if it came from one.
    pub fn file(&self) -> Option<&Path> {
        let Start::Pattern { source, .. } = &self.spec.start else { return None };
        let path = Path::new(source);
        if source != "-" && path.is_file() { Some(path) } else { None }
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

    /// Returns a soup with the present topology and rule.
    pub fn next_soup(&self, status: &WorldStatus, seed: u64, density: Density) -> WorldSpec {
        // The open plane has no size of its own, so the previous soup's size is used. A pattern's size is too small.
        let last_soup = self.spec.soup();
        let fallback_size = if last_soup.is_some() { self.spec.size } else { FALLBACK_SOUP_SIZE };
        let size = status.topology.nominal_size().unwrap_or(fallback_size);
        let symmetry = match last_soup {
            Some(soup) if size == self.spec.size && soup.region.is_none() => soup.symmetry,
            _ => Symmetry::C1,
        };
        let grid = Grid { size, edges: status.topology.edges(), rule: status.rule.clone() };
        WorldSpec::of_soup(Soup { seed, density, symmetry, region: None }, grid)
    }

    /// Returns the number of live cells that a new size has cut off since the last status. Returns `None` if no cells
    /// were cut off, or if the world has also changed in another way, so that the number is unknown.
    pub fn cells_cut_off(&self, status: &WorldStatus) -> Option<u128> {
        let is_only_resized =
            self.arrival.is_none() && self.topology != status.topology && self.generation == status.generation;
        if is_only_resized && self.population > status.population.count {
            Some(self.population - status.population.count)
        } else {
            None
        }
    }

    /// Records a status, and places the camera if the world or its size is new. It must be called with every status.
    /// Returns the `View` to draw the world in, or `None` to keep the present one.
    pub fn set_up_view(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) -> Option<View> {
        let is_resized = self.topology.bounds() != status.topology.bounds();
        self.topology = status.topology;
        self.number = status.world_number;
        self.generation = status.generation;
        self.population = status.population.count;
        let default_view = self.start_options.view.unwrap_or(View::default_for(self.spec.is_random(), &status.rule));
        match (self.arrival.take(), self.opening) {
            (Some(Arrival::New), Opening::Randomized { keeps_camera, plays }) => {
                if !keeps_camera {
                    self.show_new_world(status, view, playback, auto_camera);
                }
                if plays {
                    playback.play(view);
                } else {
                    playback.pause(view);
                }
                if keeps_camera { None } else { Some(default_view) }
            }
            (Some(Arrival::New), _) => {
                self.show_new_world(status, view, playback, auto_camera);
                Some(default_view)
            }
            (Some(Arrival::Recovered), _) => {
                view.motion = Motion::new(view.fitted(status));
                if status.can_undo {
                    self.unsaved.add(status.world_number);
                }
                Some(default_view)
            }
            (Some(Arrival::Resumed), _) => {
                if is_resized || are_cells_out_of_view(status, view) {
                    jump_to_fit(status, view, auto_camera);
                }
                if status.population.count == 0 && view.camera().zoom < MIN_DRAWING_ZOOM {
                    view.motion = Motion::new(Camera { zoom: DRAWING_ZOOM, ..view.fitted(status) });
                }
                None
            }
            (None, _) => {
                if is_resized {
                    jump_to_fit(status, view, auto_camera);
                }
                None
            }
        }
    }

    /// Sets the camera and the speed for a new world, and plays it or seeks in it if its opening calls for that.
    fn show_new_world(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) {
        let StartOptions { generation, centre, zoom, .. } = std::mem::take(&mut self.start_options);
        let mut camera = view.fitted(status);
        let is_soup = self.spec.soup().is_some();
        *auto_camera = AutoCamera::default();
        auto_camera.follows_cells = self.is_known_ship() && centre.is_none() && zoom.is_none();
        playback.speed = Speed::new(if camera.zoom > MAX_FAR_ZOOM { CLOSE_SPEED } else { FAR_SPEED });
        match self.opening {
            Opening::WithIntro if is_soup => auto_camera.start_intro(camera),
            Opening::Find => {
                camera = Camera::fitted(status.subject().grown(FIND_MARGIN), camera.viewport, 1.0);
                playback.speed = Speed::new(FIND_SPEED);
            }
            _ => {}
        }
        if let Some(cell) = centre {
            camera.centre = WorldPosition::middle_of(Rect::of_cell(cell));
            camera.zoom = camera.zoom.max(MIN_CENTRED_ZOOM);
        }
        view.motion = Motion::new(Camera { zoom: zoom.unwrap_or(camera.zoom), ..camera });
        let plays = match self.opening {
            Opening::Usual | Opening::WithIntro => is_soup,
            Opening::Find => true,
            // `set_up_view` plays or pauses such a soup.
            Opening::Randomized { .. } => false,
            Opening::Explored | Opening::Replayed => false,
        };
        if let Some(generation) = generation {
            playback.seek(view, Seek::To(generation));
        } else if self.opening == Opening::Explored {
            playback.run_until_settled(view);
        } else if plays {
            playback.play(view);
        }
    }

    /// Returns whether the world is a built-in spaceship with endless edges. The camera follows such a ship, since it
    /// would be out of view within seconds.
    fn is_known_ship(&self) -> bool {
        let Start::Pattern { source, .. } = &self.spec.start else { return false };
        let code = names::find(source).map_or(source.as_str(), |(code, _)| code);
        let is_ship = match Preset::named(source) {
            Some(preset) => preset.kind == PresetKind::Spaceship,
            None => is_apgcode(code) && ObjectClass::of(code) == ObjectClass::Ship,
        };
        self.spec.edges.is_endless() && is_ship
    }
}

/// Returns whether an endless world has live cells, and their bounding box is wholly outside the view.
fn are_cells_out_of_view(status: &WorldStatus, view: &WorldView) -> bool {
    let Some(bounds) = status.population.bounds else { return false };
    status.topology.is_endless() && view.camera().visible().intersection(bounds).is_none()
}

/// Shows the whole world at once. The camera does not fly there, because a flight to a much smaller torus would start
/// over a wallpaper of its copies.
fn jump_to_fit(status: &WorldStatus, view: &mut WorldView, auto_camera: &mut AutoCamera) {
    view.motion = Motion::new(view.fitted(status));
    *auto_camera = AutoCamera::default();
}

fn describe(world: &WorldSpec) -> Description {
    let Notes { name, author, comments } = world.provenance().notes;
    Description {
        name: name.unwrap_or_else(|| fallback_name(&world.start)),
        author,
        comments: join_comments(&comments),
    }
}

/// Returns a name for a world whose notes give none.
fn fallback_name(start: &Start) -> String {
    match start {
        Start::Soup(Soup::EMPTY) => "Your board".into(),
        Start::Soup(_) => "Random soup".into(),
        Start::Pattern { source, .. } => match Path::new(source).file_name().and_then(|name| name.to_str()) {
            None | Some("-") => "Untitled pattern".into(),
            Some(name) => name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |(stem, _)| stem).into(),
        },
    }
}

/// Joins lines of comments into paragraphs. Files break their comments into lines of about 70 characters, which would
/// wrap raggedly in a narrow panel.
fn join_comments(lines: &[String]) -> String {
    /// A line of fewer bytes is taken to end where its author meant it to.
    const MIN_FULL_LINE: usize = 50;
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1).map_or("", String::as_str);
        let runs_on = line.len() >= MIN_FULL_LINE && next.trim_start().starts_with(char::is_alphanumeric);
        text += line.trim();
        text.push(if runs_on { ' ' } else { '\n' });
    }
    text.trim().chars().take(MAX_COMMENT_CHARS).map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}
