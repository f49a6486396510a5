//! Pictures of a world, for a window or a file.
//!
//! A simulation makes a `Summary` of what a `Camera` sees. The `Renderer` keeps the latest summaries, and
//! draws them from any camera, so the view moves smoothly however seldom they come.

mod activity_map;
mod camera;
mod caption;
#[cfg(feature = "app")]
mod chase;
mod cycle;
mod drawing_device;
mod error;
mod export;
mod fade;
mod field;
mod film;
mod flash_limiter;
mod flight;
mod gif_frames;
mod ground;
mod layer;
pub mod lettering;
#[cfg(feature = "app")]
mod motion;
mod offscreen;
mod painter;
mod palette;
#[cfg(feature = "app")]
mod pull_back;
mod recording;
mod renderer;
mod style;
#[cfg(test)]
mod tests;
mod tour;
mod view_request;

pub use activity_map::ActivityMap;
pub use camera::{Camera, WorldPosition};
pub use caption::Caption;
#[cfg(feature = "app")]
pub use chase::Chase;
pub use drawing_device::DrawingDevice;
pub use error::RenderError;
pub use export::{Export, ExportOptions, MediaFormat};
pub use field::DrawParams;
#[cfg(feature = "app")]
pub use field::Spotlight;
pub use film::{FilmOptions, FrameDrawer};
pub use flash_limiter::FlashLimiter;
pub use flight::{Flight, smoothstep};
#[cfg(feature = "app")]
pub use layer::marks_oscillators;
#[cfg(feature = "app")]
pub use motion::Motion;
pub use offscreen::{Image, Offscreen};
pub use painter::FramePainter;
pub use palette::{Colour, Palette};
#[cfg(feature = "app")]
pub use pull_back::PullBack;
pub use recording::{FilmLength, record};
pub use renderer::Renderer;
pub use style::{CellShape, Style, View};
pub use tour::{Tour, close_zoom};
pub use view_request::ViewRequest;
