//! The window, and what is shown in it.
//!
//! `shell` owns the window and draws a `Screen`. The world lives on a `runner`'s thread, so a frame
//! never waits for the engine.

mod background_job;
mod demo;
mod demo_window;
mod desktop;
mod error;
mod explorer;
mod offscreen_run;
mod runner;
mod shell;
mod surface;
mod theme;
mod windows_input;
mod world_view;

pub use demo::demonstrate;
pub use demo_window::DemoOptions;
pub use desktop::Desktop;
pub use error::ViewerError;
pub use explorer::{StartOptions, explore};
pub use offscreen_run::time_offscreen;
