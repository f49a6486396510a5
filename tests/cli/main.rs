//! Drives the real binary, each test in a fresh folder.

mod bad_input;
mod bench;
mod census;
mod golly;
mod output;
mod presets;
mod run;
mod snapshots;
mod support;
mod sweep;
