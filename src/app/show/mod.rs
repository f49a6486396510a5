//! The demo's scenes, as both the fullscreen demo and `render --scene` show them.
//!
//! A `Director` plays one scene. In each frame it is told how far the world has got, and says where the camera is and how
//! fast the world should run. The demo runs that world on a thread of its own, and `filming` steps it between frames.

mod director;
mod filming;
mod research;
mod scene;
mod story;
#[cfg(test)]
mod tests;
mod title;

pub use director::{Director, WorldFacts};
pub use filming::{ShowFilm, ShowFilmOptions};
pub use scene::{CloseView, Playlist, Scene, SceneCamera};
pub use title::{Captions, TitleCard};
