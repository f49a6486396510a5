//! The world that is open, and how the view is set up for each new one.

use super::auto_camera::AutoCamera;
use super::playback::Playback;
use crate::history::Change;
use crate::life::{Density, Point, Rect, Size, Soup, Symmetry, Topology};
use crate::render::{Camera, Motion, View, WorldPosition};
use crate::viewer::runner::{Seek, Speed, WorldCommand, WorldStatus};
use crate::viewer::world_view::WorldView;
use crate::world::{Start, WorldSpec};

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
    /// By undo, redo or clearing, from a world of this topology.
    Resumed(Topology),
    /// After a lost device.
    Recovered,
}

pub struct OpenWorld {
    /// What it grew from.
    pub spec: WorldSpec,
    pub has_unsaved_drawing: bool,
    /// A change that could not be undone, while the user is asked about it.
    pub unconfirmed_change: Option<Change>,
    /// They serve the first world only.
    start_options: Option<StartOptions>,
    /// It is kept until the world's first status comes.
    arrival: Option<Arrival>,
    /// The next soup replaces one of the same size, so the camera stays.
    keeps_view: bool,
}

impl OpenWorld {
    pub fn new(spec: WorldSpec, start_options: StartOptions) -> Self {
        let start_options = Some(start_options);
        Self {
            spec,
            has_unsaved_drawing: false,
            unconfirmed_change: None,
            start_options,
            arrival: None,
            keeps_view: false,
        }
    }

    /// For the world that goes on after a lost device.
    pub fn recovered(spec: WorldSpec) -> Self {
        Self { start_options: None, arrival: Some(Arrival::Recovered), ..Self::new(spec, StartOptions::default()) }
    }

    pub fn is_recovering(&self) -> bool {
        self.arrival == Some(Arrival::Recovered)
    }

    pub fn replace(&mut self, spec: WorldSpec, arrival: Arrival) {
        self.spec = spec;
        if !self.is_recovering() {
            self.arrival = Some(arrival);
        }
    }

    /// The runner has refused something, which may have been the next soup.
    pub fn note_refusal(&mut self) {
        self.keeps_view = false;
    }

    pub fn confirm_change(&mut self, view: &WorldView) {
        if let Some(change) = self.unconfirmed_change.take() {
            view.runner.ask(WorldCommand::ForceChange(change));
        }
    }

    /// Asks for a soup with the present topology and rule.
    pub fn start_soup(&mut self, view: &WorldView, seed: u64, density: Density) {
        let (Some(status), last) = (&view.status, &self.spec) else { return };
        // The open plane has no size of its own, and a pattern's is too small for a soup.
        let size = status.topology.nominal_size().or(last.soup().map(|_| last.size)).unwrap_or(Size::square(256));
        let like_last = last.soup().filter(|_| size == last.size);
        let start = Start::Soup(Soup { seed, density, symmetry: like_last.map_or(Symmetry::C1, |soup| soup.symmetry) });
        self.keeps_view = like_last.is_some() && !status.topology.is_endless();
        let (origin, edges, rule) = (size.centred().corner(), status.topology.edges(), status.rule.clone());
        view.runner.ask(WorldCommand::Change(Change::Start(WorldSpec { start, size, origin, edges, rule })));
    }

    /// Call it with every status. At a world's first, it places the camera, and may return the view to draw it in.
    pub fn set_up_view(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) -> Option<View> {
        let is_soup = self.spec.soup().is_some();
        match self.arrival.take()? {
            Arrival::New if std::mem::take(&mut self.keeps_view) && is_soup => {
                playback.play(view);
                return None;
            }
            Arrival::New => self.show_new_world(status, view, playback, auto_camera),
            Arrival::Resumed(earlier) => {
                let is_in_view = |bounds| view.camera().visible().intersection(bounds).is_some();
                let stays = match status.topology.bounds() {
                    None => status.population.bounds.is_none_or(is_in_view),
                    grid => grid == earlier.bounds(),
                };
                if !stays {
                    view.fly_to_fit();
                }
                return None;
            }
            Arrival::Recovered => {
                (view.motion, self.has_unsaved_drawing) = (Motion::new(view.fitted(status)), status.can_undo)
            }
        }
        Some(View::default_for(is_soup, &status.rule))
    }

    /// A soup starts playing, and a pattern waits, fitted.
    fn show_new_world(
        &mut self,
        status: &WorldStatus,
        view: &mut WorldView,
        playback: &mut Playback,
        auto_camera: &mut AutoCamera,
    ) {
        let (is_soup, is_first) = (self.spec.soup().is_some(), self.start_options.is_some());
        let StartOptions { generation, centre, zoom } = self.start_options.take().unwrap_or_default();
        let mut camera = view.fitted(status);
        *auto_camera = AutoCamera::default();
        if is_soup && is_first && generation.is_none() && centre.is_none() && zoom.is_none() {
            auto_camera.start_intro(camera);
        }
        playback.speed = Speed::new(if camera.zoom > 4.0 { 12.0 } else { 60.0 });
        if let Some(cell) = centre {
            camera =
                Camera { centre: WorldPosition::middle_of(Rect::of_cell(cell)), zoom: camera.zoom.max(8.0), ..camera };
        }
        view.motion = Motion::new(Camera { zoom: zoom.unwrap_or(camera.zoom), ..camera });
        match generation {
            Some(generation) => playback.seek(view, Seek::To(generation)),
            None if is_soup => playback.play(view),
            None => {}
        }
    }
}
