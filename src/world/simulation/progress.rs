//! How long work reports its progress, and is cancelled.

use std::fmt;

/// Long work that does not step the world onwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Looking for ships and slow oscillators, and following the ships.
    Inspecting,
    /// Running the world again from its start, to find when it settled.
    Replaying,
    Counting,
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Inspecting => "following ships and oscillators",
            Self::Replaying => "running again to find when it settled",
            Self::Counting => "counting objects",
        })
    }
}

/// Is told what share of a task is done, from 0 to 1. It returns false to cancel the task.
pub type OnProgress<'a> = dyn FnMut(Task, f64) -> bool + 'a;
