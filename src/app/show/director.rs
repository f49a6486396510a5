//! Plays one scene: moves its camera, sets the speed of its world, and fades it in and out.

use glam::DVec2;

use super::scene::{Scene, SceneCamera};
use super::story::Story;
use super::title::{Captions, TitleText};
use crate::engine::Backend;
use crate::life::Rect;
use crate::render::{ActivityMap, Camera, Chase, DrawParams, Flight, PullBack, Tour, WorldPosition, smoothstep};
use crate::support::wording::{grouped, shortened};
use crate::world::store::Summary;

/// A scene's title has faded away after this time, so that nothing covers the picture.
const TITLE_SECONDS: f64 = 14.0;
const TITLE_FADE_SECONDS: f64 = 2.0;

/// How long a scene takes to fade in or out.
const FADE_SECONDS: f64 = 1.2;

/// A toured scene ends early once it has been dull (only ash and a few ships) for this long.
const MAX_DULL_SECONDS: f64 = 5.0;

/// A dull scene is still shown for at least this long, so that it can be seen.
const MIN_SCENE_SECONDS: f64 = 12.0;

/// A scene that pulls back stays at its last generation for about this long.
const PULLED_BACK_SECONDS: f64 = 4.0;

/// The camera steers itself again this long after the user last moved it, and takes `RETURN_SECONDS` to fly back.
const MANUAL_SECONDS: f64 = 5.0;
const RETURN_SECONDS: f64 = 2.5;

/// The age at which a tour's activity map is replaced, if the tour has not needed a new one sooner.
const MAP_INTERVAL_SECONDS: f64 = 2.0;

/// The margin, in cells, that a scene's first view of the whole world leaves on each side.
const WHOLE_VIEW_MARGIN: i64 = 16;

/// Each step of the search for live cells magnifies the view by this factor.
const SEEKING_MAGNIFICATION: f64 = 6.0;

/// What a director needs to know of its world.
#[derive(Clone, Copy)]
pub struct WorldFacts {
    pub generation: u64,
    pub population: u128,
    /// The grid, or on an endless surface the box round the live cells.
    pub subject: Rect,
}

/// What moves the camera while the user does not.
enum CameraPath {
    /// The scene has not begun. Its camera is looking for live cells to begin on, a step closer with each activity map.
    Seeking,
    Tour,
    Chase(Chase),
    PullBack(PullBack),
    /// The view widens by this factor in the course of the scene.
    Widen(f64),
    Story(Box<Story>),
}

enum Control {
    Automatic,
    /// The user has taken the camera, and has since left it alone for `idle_seconds`. It was at `left_at` before.
    Manual {
        left_at: Camera,
        idle_seconds: f64,
    },
    Returning(Flight),
}

pub struct Director {
    scene: Scene,
    backend: Backend,
    camera: Camera,
    /// The camera at the scene's beginning.
    opening: Camera,
    path: CameraPath,
    /// The tour moves the camera only on its own path, but on most others too it turns the zoom into a speed.
    tour: Tour,
    control: Control,
    facts: WorldFacts,
    /// The seconds for which the scene has played.
    age: f64,
    dull_since: Option<f64>,
    /// The age at which an activity map was last received, or `None` while a request for one is unanswered.
    map_received_at: Option<f64>,
    /// How far the scene has faded in, from 0 to 1, before easing.
    brightness: f64,
    is_ending: bool,
}

impl Director {
    /// Begins a scene whose world has been run to the scene's first generation.
    pub fn new(scene: Scene, facts: WorldFacts, viewport: DVec2, backend: &Backend) -> Self {
        let topology = scene.world.topology();
        let whole = Camera::fitted(facts.subject.grown(WHOLE_VIEW_MARGIN), viewport, 1.0).limited_to(topology);
        let close_zoom = scene.close_zoom(viewport);
        let mut director = Self {
            backend: backend.clone(),
            camera: whole,
            opening: whole,
            path: CameraPath::Seeking,
            tour: Tour::from_afar(whole, close_zoom),
            control: Control::Automatic,
            facts,
            age: 0.0,
            dull_since: None,
            map_received_at: Some(0.0),
            brightness: 0.0,
            is_ending: false,
            scene,
        };
        if let Some(cell) = director.scene.centre {
            director.begin_at(WorldPosition::corner_of(cell));
        } else if !director.scene.starts_close() {
            director.path = CameraPath::Tour;
        } else if whole.zoom >= close_zoom || matches!(director.scene.camera, SceneCamera::Chase) {
            director.begin_at(whole.centre);
        }
        director
    }

    /// Begins the camera's path with a close view of this place.
    fn begin_at(&mut self, centre: WorldPosition) {
        let scene = &self.scene;
        let close = Camera { centre, zoom: scene.close_zoom(self.camera.viewport), ..self.camera };
        self.camera = close;
        self.opening = close;
        self.tour = Tour::from_close(close);
        self.path = match scene.camera {
            SceneCamera::Tour => CameraPath::Tour,
            SceneCamera::Chase => {
                CameraPath::Chase(Chase::new(scene.world.size.area().at(scene.world.origin), close.zoom))
            }
            SceneCamera::PullBack { generations, max_widening } => {
                let seconds = (scene.seconds - PULLED_BACK_SECONDS).max(1.0);
                let pull_back = PullBack::new(close, self.facts.generation, generations, seconds, scene.close_speed);
                CameraPath::PullBack(pull_back.widening_by_at_most(max_widening).paced_for(self.facts.subject))
            }
            SceneCamera::Widen(factor) => CameraPath::Widen(factor),
            SceneCamera::Story => CameraPath::Story(Box::new(Story::new(scene, close, &self.backend))),
        };
        if let CameraPath::Chase(chase) = &self.path {
            self.camera = chase.goal(0.0, self.facts.subject, close.viewport);
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Whether there is anything to show yet. Until there is, the director needs only activity maps.
    pub fn has_begun(&self) -> bool {
        !matches!(self.path, CameraPath::Seeking)
    }

    /// Returns the camera for which an activity map is to be made now, if one is. `receive_map` must follow.
    pub fn take_map_request(&mut self) -> Option<Camera> {
        let received_at = self.map_received_at?;
        let is_due = match self.path {
            CameraPath::Seeking => true,
            CameraPath::Tour => self.tour.is_choosing() || self.age - received_at > MAP_INTERVAL_SECONDS,
            _ => false,
        };
        if !is_due || !matches!(self.control, Control::Automatic) {
            return None;
        }
        self.map_received_at = None;
        Some(self.camera)
    }

    pub fn receive_map(&mut self, map: &ActivityMap) {
        // A map that was not asked for is of an earlier scene.
        if self.map_received_at.replace(self.age).is_some() {
            return;
        }
        if !self.has_begun() {
            let path = map.path_to_live_cells(self.camera).unwrap_or_default();
            self.camera.centre = self.camera.centre.moved(path);
            self.camera.zoom *= SEEKING_MAGNIFICATION;
            if self.camera.zoom >= self.scene.close_zoom(self.camera.viewport) {
                self.begin_at(self.camera.centre);
            }
            return;
        }
        if map.is_dull() {
            self.dull_since.get_or_insert(self.age);
        } else {
            self.dull_since = None;
        }
        self.tour.choose(map);
    }

    /// Lets the user have the camera for a while. The scene does not run out of time meanwhile.
    pub fn steer(&mut self, camera: Camera) {
        if !self.has_begun() || self.replayed_summary().is_some() {
            return;
        }
        let left_at = match self.control {
            Control::Automatic => self.camera,
            Control::Manual { left_at, .. } => left_at,
            Control::Returning(flight) => flight.goal(),
        };
        self.control = Control::Manual { left_at, idle_seconds: 0.0 };
        self.camera = camera;
    }

    pub fn is_steered_by_user(&self) -> bool {
        matches!(self.control, Control::Manual { .. })
    }

    /// Whether the scene stands still until work on another thread is done.
    pub fn is_waiting(&mut self) -> bool {
        match &mut self.path {
            CameraPath::Story(story) => story.is_waiting(self.age),
            _ => false,
        }
    }

    /// Moves the scene on by `seconds`.
    pub fn advance(&mut self, seconds: f64, facts: WorldFacts, viewport: DVec2) {
        self.facts = facts;
        self.camera.viewport = viewport;
        match &mut self.control {
            Control::Automatic => self.follow_path(seconds),
            Control::Manual { left_at, idle_seconds } => {
                *idle_seconds += seconds;
                if *idle_seconds < MANUAL_SECONDS {
                    return;
                }
                if matches!(self.path, CameraPath::Tour) {
                    self.tour.resume(self.camera);
                    self.control = Control::Automatic;
                } else {
                    self.control = Control::Returning(Flight::new(self.camera, *left_at, RETURN_SECONDS));
                }
            }
            Control::Returning(flight) => {
                self.camera = flight.advance(seconds, viewport);
                if flight.is_over() {
                    self.control = Control::Automatic;
                }
            }
        }
    }

    fn follow_path(&mut self, seconds: f64) {
        let viewport = self.camera.viewport;
        let mut age = self.age + seconds;
        match &mut self.path {
            CameraPath::Seeking => return,
            CameraPath::Tour => {
                self.tour.advance(seconds, viewport);
                self.camera = self.tour.camera;
                let is_dull = self.dull_since.is_some_and(|since| age - since > MAX_DULL_SECONDS);
                self.is_ending |= is_dull && age > MIN_SCENE_SECONDS;
            }
            CameraPath::Chase(chase) => {
                self.camera = self.camera.following(chase.goal(age, self.facts.subject, viewport), seconds);
            }
            CameraPath::PullBack(pull_back) => {
                self.camera = self.camera.following(pull_back.goal(age, self.facts.subject, viewport), seconds);
            }
            CameraPath::Widen(factor) => {
                let zoom = self.opening.zoom / factor.powf(age / self.scene.seconds);
                self.camera = Camera { zoom, viewport, ..self.opening }.limited_to(self.scene.world.topology());
            }
            CameraPath::Story(story) => {
                if story.must_stay(self.age, self.facts.generation) {
                    age = self.age;
                }
                self.camera = story.camera(age, viewport);
                self.is_ending |= story.is_cut_short(age);
            }
        }
        self.age = age;
        self.is_ending |= age > self.scene.seconds - FADE_SECONDS;
    }

    /// Fades the scene in or out by `seconds`.
    pub fn fade(&mut self, seconds: f64) {
        let step = seconds / FADE_SECONDS;
        if self.is_ending {
            self.brightness = (self.brightness - step).max(0.0);
        } else if self.has_begun() {
            self.brightness = (self.brightness + step).min(1.0);
        }
    }

    pub fn skip_fading_in(&mut self) {
        self.brightness = 1.0;
    }

    /// Makes the scene fade out.
    pub fn end(&mut self) {
        self.is_ending = true;
    }

    pub fn is_over(&self) -> bool {
        self.is_ending && self.brightness == 0.0
    }

    /// Returns the speed at which the world should run, in generations a second. It is 0 if the world should stand still.
    pub fn speed(&self) -> f64 {
        match &self.path {
            CameraPath::Seeking => 0.0,
            CameraPath::PullBack(pull_back) => {
                pull_back.speed(self.age, self.facts.generation).clamp(0.0, self.scene.top_speed)
            }
            CameraPath::Story(story) => story.speed(self.age, self.facts.generation),
            CameraPath::Tour | CameraPath::Chase(_) | CameraPath::Widen(_) => {
                self.tour.speed(self.camera, self.scene.close_speed).min(self.scene.top_speed)
            }
        }
    }

    /// Returns the picture of an earlier generation, if that is to be shown in place of the world's.
    pub fn replayed_summary(&self) -> Option<&Summary> {
        match &self.path {
            CameraPath::Story(story) => story.replayed_summary(self.age),
            _ => None,
        }
    }

    pub fn opacity(&self) -> f32 {
        smoothstep(self.brightness) as f32
    }

    pub fn draw_params(&self) -> DrawParams {
        let mut params = DrawParams { opacity: self.opacity(), ..DrawParams::new(self.camera, self.scene.style) };
        if let CameraPath::Story(story) = &self.path {
            params.ground_opacity = story.ground_opacity(self.age);
            params.spotlight = story.spotlight(self.age);
        }
        params
    }

    /// Returns the words that are shown over the scene. `measured_speed` is in generations a second.
    pub fn title(&self, captions: Captions, measured_speed: f64) -> Option<TitleText> {
        let mut text = TitleText { heading: self.scene.title.clone(), note: String::new(), opacity: 1.0 };
        if let CameraPath::Story(story) = &self.path {
            text = story.title(self.age, text);
        }
        text.opacity *= self.opacity();
        match captions {
            Captions::None => return None,
            Captions::Titles if text.heading == self.scene.title => {
                text.opacity *= smoothstep((TITLE_SECONDS - self.age) / TITLE_FADE_SECONDS) as f32;
            }
            Captions::WithStatistics if text.note.is_empty() => {
                let population = shortened(self.facts.population);
                let generation = grouped(self.facts.generation);
                let speed = grouped(measured_speed.round() as u64);
                text.note = format!("population {population}   generation {generation}   {speed} a second");
            }
            Captions::Titles | Captions::WithStatistics => {}
        }
        Some(text)
    }
}
