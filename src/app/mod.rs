//! The `ashfield` program: its command line, its window and its benchmarks. This folder is the cargo feature `app`.

mod algorithms_used;
mod bench;
pub mod cli;
mod invocation;
mod object_text;
mod plot;
mod show;
mod usage;
mod viewer;
