//! Undo, redo and rewind.
//!
//! A `Change` is an edit, or the start of another world. Undo and redo go from change to change, and rewind goes to an
//! earlier generation. Life cannot be run backwards, so the history keeps a `record` of each change, in the list
//! `records`, and reaches an earlier state by running again from a start, or from a checkpoint on the way. Rewinding
//! keeps the later edits, which happen again when their generations come. A new edit discards them. The oldest records
//! are dropped when they pass the `budget` of memory.

mod budget;
mod change;
mod checkpoints;
mod past;
mod record;
mod records;
#[cfg(test)]
mod tests;
mod timeline;

pub use budget::HistoryBudget;
pub use change::Change;
pub use past::Past;
pub use timeline::History;
