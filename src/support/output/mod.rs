//! Writes files so that an old file is replaced only by a complete new one.

mod error;
mod file;
mod locked_file;
mod temp_file;
#[cfg(test)]
mod tests;

pub use error::OutputError;
pub use file::OutputFile;
#[cfg(feature = "app")]
pub use file::{final_path, is_stdout};
pub use locked_file::LockedFile;
