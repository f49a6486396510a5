//! The demo's scenes, and the order and soups that a seed gives them.

use crate::life::{Point, Soup, threefry};
use crate::render::Style;
use crate::world::{Start, WorldSpec};

/// A scene, ready to be shown.
#[derive(Clone)]
pub struct Scene {
    pub title: String,
    pub world: WorldSpec,
    /// Whether its soup is the same each time that it is shown.
    pub keeps_seed: bool,
    pub style: Style,
    /// The longest that it lasts.
    pub seconds: f64,
    /// Generations a second close up, and at most however far out the camera is.
    pub close_speed: f64,
    pub top_speed: f64,
    pub camera: SceneCamera,
}

#[derive(Clone, Copy)]
pub enum SceneCamera {
    Tour,
    /// It keeps the front of a growing pattern in view.
    Chase,
    /// Through so many generations, from a cell or from the middle.
    PullBack(u64, Option<Point>),
}

pub struct Playlist {
    /// There is at least one.
    pub scenes: Vec<Scene>,
    pub seed: u64,
    pub is_shuffled: bool,
}

impl Playlist {
    /// Every round shows each scene once. The first always opens a round, so none comes twice running.
    pub fn scene(&self, turn: u64) -> Scene {
        let count = self.scenes.len() as u64;
        let mut order: Vec<usize> = (0..self.scenes.len()).collect();
        if self.is_shuffled {
            order[1..].sort_by_key(|&index| threefry(self.seed, [index as u32, (turn / count) as u32]));
        }
        let mut scene = self.scenes[order[(turn % count) as usize]].clone();
        if let Some(soup) = scene.world.soup().filter(|_| !scene.keeps_seed) {
            scene.world.start = Start::Soup(Soup { seed: self.seed.wrapping_add(turn), ..soup });
        }
        scene
    }
}
