//! Pictures of a world, for a window or a file.
//!
//! The engine summarises what a `Camera` sees into a `Picture`. The `Renderer` keeps the latest
//! ones, and draws them from any camera, so the view moves smoothly however seldom they come.

mod camera;
mod cycle;
mod export;
mod film;
mod layer;
mod lookout;
mod motion;
mod offscreen;
mod palette;
mod picture;
mod renderer;
mod steady;
#[cfg(test)]
mod tests;
mod tour;

pub use camera::{Camera, Place};
pub use export::{Details, Export, Medium};
pub use film::{Direction, Film};
pub use lookout::Lookout;
pub use motion::{Flight, Motion, smoothstep};
pub use offscreen::{Image, Offscreen};
pub use palette::{Colour, Palette, Style, View};
pub use picture::{Picture, Sight};
pub use renderer::{Renderer, Shot};
pub use steady::Steady;
pub use tour::Tour;
