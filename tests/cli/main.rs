//! Drives the real binary, each test in a fresh folder.

#[cfg(target_os = "linux")]
mod arrays;
#[cfg(target_os = "linux")]
mod backends;
mod bad_input;
#[cfg(target_os = "linux")]
mod bad_shaders;
mod bench;
mod census;
#[cfg(target_os = "linux")]
mod demo;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod docs;
#[cfg(target_os = "linux")]
mod drains;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod faulty_vulkan;
mod findings;
mod golly;
mod hashlife;
mod identify;
mod library;
mod library_batches;
#[cfg(target_os = "linux")]
mod loader;
#[cfg(target_os = "linux")]
mod lost_work;
mod output;
mod presets;
mod render;
mod rules;
mod run;
#[cfg(target_os = "linux")]
mod scenes;
mod search;
#[cfg(target_os = "linux")]
mod signals;
mod snapshots;
mod support;
mod sweep;
mod tiles;
#[cfg(target_os = "linux")]
mod validation;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod window;
