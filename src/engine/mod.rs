//! Engines: each holds one bounded grid and steps it. All give the same cells.

mod backend;
mod blocks;
mod cpu;
mod defaults;
mod error;
mod fallback;
mod gpu;
mod grid;
mod interface;
mod kind;
mod reference;
mod skipping;
#[cfg(test)]
mod tests;

#[cfg(feature = "app")]
pub use backend::DetachedBackend;
pub use backend::{Backend, BackendOptions, MemoryLimits};
#[cfg(feature = "app")]
pub use backend::{Notifier, tuning};
pub use blocks::{AgeBlocks, SummaryBlocks};
pub use cpu::boards::{BoardGroup, BoardKernel, GroupWidth, NotBinary};
pub use defaults::Defaults;
pub use error::{EngineError, TooLarge};
pub use fallback::Fallback;
#[cfg(feature = "app")]
pub use gpu::KernelConfig;
pub use gpu::{Tuned, one_word_rule, unroll};
pub use grid::{Grid, Mismatch};
pub use interface::{ADVANCE_BUDGET, GridEngine};
pub use kind::{Algorithm, AlgorithmChoice, Engine};
pub use skipping::{SKIP_SPAN, Skipping};
