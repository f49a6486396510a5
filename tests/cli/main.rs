//! Drives the real binary, each test in a fresh folder.

mod bad_input;
mod bench;
mod census;
#[cfg(target_os = "linux")]
mod demo;
#[cfg(target_os = "linux")]
mod desktop;
mod golly;
mod output;
mod presets;
mod render;
mod run;
mod snapshots;
mod support;
mod sweep;
#[cfg(target_os = "linux")]
mod window;
