//! The demo's scenes. A seed decides their order and their soups.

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
    /// How long the scene lasts, unless it ends early.
    pub seconds: f64,
    /// The speed while the camera is close to the cells, in generations a second.
    pub close_speed: f64,
    /// The maximum speed, however far out the camera is, in generations a second.
    pub top_speed: f64,
    pub camera: SceneCamera,
}

/// How the camera moves during a scene.
#[derive(Clone, Copy)]
pub enum SceneCamera {
    /// The camera visits the places where cells are active.
    Tour,
    /// The camera keeps the front of a growing pattern in view.
    Chase,
    /// The camera pulls back while the given number of generations pass. It starts at the given cell, or else at the
    /// middle of the world.
    PullBack(u64, Option<Point>),
}

pub struct Playlist {
    /// The list is never empty.
    pub scenes: Vec<Scene>,
    pub seed: u64,
    pub is_shuffled: bool,
}

impl Playlist {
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
