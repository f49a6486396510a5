//! How a measurement tells its caller what it is doing.

use std::path::Path;

use crate::api::Engine;
use crate::engine::{KernelConfig, TooLarge};

pub trait Listener {
    /// Announces a piece of work that has so many parts. The piece before it, if there was one, is over.
    fn begin(&mut self, parts: usize);

    /// Names what is being measured, such as `gpu at 1024x1024`.
    fn working_on(&mut self, subject: String);

    fn part_done(&mut self);

    fn left_out(&mut self, omission: Omission<'_>);
}

/// Something that could not be measured. The rest of the measurement goes on without it.
pub enum Omission<'a> {
    /// One of the usual grids is too large for an engine.
    Grid(TooLarge),
    /// An engine could not run a pattern.
    Pattern { source: &'a Path, engine: Engine, error: anyhow::Error },
    /// A kernel configuration failed while it was being tried.
    Kernel { config: KernelConfig, error: anyhow::Error },
}
