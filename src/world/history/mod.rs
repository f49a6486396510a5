//! Undo, redo and rewind.
//!
//! Life cannot be run backwards, so history keeps each world's start and the edits made to it. Any
//! earlier state is reached by running again from there, or from a checkpoint on the way. Rewinding
//! keeps the later edits, which happen again when their generations come. A new edit discards them.

mod budget;
mod change;
mod checkpoints;
mod record;
mod records;
#[cfg(test)]
mod tests;
mod timeline;

pub use budget::HistoryBudget;
pub use change::Change;
pub use timeline::History;
