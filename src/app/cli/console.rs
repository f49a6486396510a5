//! What a command tells its caller: results on standard output, notices on standard error, and an exit status.

use std::fmt::Display;
use std::io::Write;

use crate::app::usage::all_causes;

/// The process's exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    BadUsage = 2,
    NotSettled = 3,
    Interrupted = 130,
}

/// The error for flags that are invalid or make no sense together. It leads to `Status::BadUsage`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// Returns the message of a clap error and its tips on one line, without the usage text that follows them.
pub fn in_one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let mut lines = Vec::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with("Usage:") || line.starts_with("For more") {
            break;
        }
        if !line.is_empty() {
            lines.push(line);
        }
    }
    let message = lines.join(" ").trim_start_matches("error: ").replace(" tip:", ";");
    format!("{message} (see --help)")
}

/// Prints a message that is not a result on standard error. A failure to write is ignored, since there is nowhere left
/// to report it.
pub fn notice(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "ashfield: {message}");
}

/// Returns whether an error was caused by the reader of a pipe closing it, which does not count as a failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = all_causes(error.as_ref()).filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Prints a result. Unlike `println!`, it makes a closed pipe an error instead of a panic.
pub fn print(result: impl Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{result}")
}

/// Prints a command's results as text or as one line of JSON, and returns the status of a command that has succeeded.
pub fn print_results(results: &(impl Display + serde::Serialize), as_json: bool) -> anyhow::Result<Status> {
    let text = if as_json { serde_json::to_string(results)? } else { results.to_string() };
    print(text)?;
    Ok(Status::Done)
}
