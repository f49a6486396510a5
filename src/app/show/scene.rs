//! The demo's scenes. A seed decides their order and their soups.

use glam::DVec2;

use crate::life::{Point, Soup, threefry};
use crate::render::{Camera, Style, View, close_zoom};
use crate::world::{Start, WorldSpec};

/// A scene, ready to be shown.
#[derive(Clone)]
pub struct Scene {
    pub title: String,
    pub world: WorldSpec,
    /// Whether its soup is the same each time that it is shown.
    pub keeps_seed: bool,
    pub style: Style,
    /// How long the scene lasts, unless it ends early.
    pub seconds: f64,
    /// The speed while the camera is close to the cells, in generations a second.
    pub close_speed: f64,
    /// The maximum speed, however far out the camera is, in generations a second.
    pub top_speed: f64,
    pub camera: SceneCamera,
    /// The cell at which the camera starts. By default it finds live cells by itself.
    pub centre: Option<Point>,
    pub close_view: CloseView,
    /// The number of generations that are run before the scene is shown.
    pub generations_ahead: u64,
}

impl Scene {
    /// Returns the generation at which the scene is first shown.
    pub fn first_generation(&self) -> u64 {
        self.world.first_generation().saturating_add(self.generations_ahead)
    }

    /// Whether the world must stay on a grid, because HashLife would lose its age map.
    pub fn needs_grid(&self) -> bool {
        self.style.view == View::Age
    }

    pub(super) fn close_zoom(&self, viewport: DVec2) -> f64 {
        let zoom = match self.close_view {
            CloseView::Usual => close_zoom(viewport, self.world.rule.range()),
            CloseView::Zoom(zoom) => zoom,
            CloseView::Rows(rows) => viewport.min_element() / rows,
        };
        zoom.clamp(Camera::min_zoom_on(self.world.topology()), Camera::MAX_ZOOM)
    }

    /// Whether the scene begins with its close view. Only a tour of a pattern may begin with the whole world instead.
    pub(super) fn starts_close(&self) -> bool {
        !matches!((self.camera, self.close_view), (SceneCamera::Tour, CloseView::Usual)) || self.world.soup().is_some()
    }
}

/// The scale of a scene's closest view.
#[derive(Clone, Copy)]
pub enum CloseView {
    /// The eye can follow single cells, or the larger objects of a rule with a longer range.
    Usual,
    /// A cell is this many pixels wide.
    Zoom(f64),
    /// This many cells fit along the screen's shorter side, whatever its resolution.
    Rows(f64),
}

/// How the camera moves during a scene.
#[derive(Clone, Copy)]
pub enum SceneCamera {
    /// The camera visits the places where cells are active.
    Tour,
    /// The camera keeps the front of a growing pattern in view.
    Chase,
    /// The camera pulls back to the whole pattern while this many generations pass.
    PullBack {
        generations: u64,
        /// The camera stops short of the whole pattern once its view has widened by this factor.
        max_widening: f64,
    },
    /// The camera stays where it starts, and its view steadily widens by this factor.
    Widen(f64),
    /// The camera follows a soup's `Story`.
    Story,
}

pub struct Playlist {
    /// The list is never empty.
    pub scenes: Vec<Scene>,
    pub seed: u64,
    pub is_shuffled: bool,
}

impl Playlist {
    /// Returns the time that one round of the scenes takes, unless some end early.
    pub fn seconds(&self) -> f64 {
        self.scenes.iter().map(|scene| scene.seconds).sum()
    }

    /// Returns the scene that is shown after `turn` others.
    ///
    /// Every round shows each scene once. The first scene always opens a round, even in a shuffled playlist, so that no
    /// scene comes twice in a row.
    pub fn scene(&self, turn: u64) -> Scene {
        let count = self.scenes.len() as u64;
        let round = turn / count;
        let place_in_round = (turn % count) as usize;
        let mut order: Vec<usize> = (0..self.scenes.len()).collect();
        if self.is_shuffled {
            order[1..].sort_by_key(|&index| threefry(self.seed, [index as u32, round as u32]));
        }
        let mut scene = self.scenes[order[place_in_round]].clone();
        if !scene.keeps_seed
            && let Some(soup) = scene.world.soup()
        {
            scene.world.start = Start::Soup(Soup { seed: self.seed.wrapping_add(turn), ..soup });
        }
        scene
    }
}
