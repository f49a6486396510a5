//! What a command tells its caller: results on standard output, notices on standard error, and an exit status.

use std::fmt::Display;
use std::io::Write;

use crate::app::usage::all_causes;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    BadUsage = 2,
    NotSettled = 3,
    Interrupted = 130,
}

/// Flags that make no sense together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// clap's cause and its tips, without the usage text that follows them.
pub fn in_one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines =
        text.lines().map(str::trim).take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    format!("{} (see --help)", lines.join(" ").trim_start_matches("error: ").replace(" tip:", ";"))
}

/// Tells the user something that is not a result. With standard error closed, nobody is there to tell.
pub fn notice(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "ashfield: {message}");
}

/// Whether an error comes of a pipe's reader having left, which is no fault.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = all_causes(error.as_ref()).filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Prints a result. Unlike `println!`, it makes a closed pipe an error instead of a panic.
pub fn print(result: impl Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{result}")
}

pub fn print_results(results: &(impl Display + serde::Serialize), as_json: bool) -> anyhow::Result<Status> {
    print(if as_json { serde_json::to_string(results)? } else { results.to_string() })?;
    Ok(Status::Done)
}
