//! Checks where a command's files go, saves a world to one, and chooses the stream for the command's summary.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};
use same_file::Handle;

use super::console::{UsageError, notice, print};
use crate::api::World;
use crate::pattern::Encoding;
use crate::support::output::{OutputFile, final_path, is_stdout};
use crate::world::WorldSpec;

/// A file to save a world to, known to be writable before any work starts.
pub struct Destination<'a> {
    path: &'a Path,
    encoding: Encoding,
    file: OutputFile,
}

impl<'a> Destination<'a> {
    pub fn open(path: &'a Path) -> anyhow::Result<Self> {
        let name = || path.display().to_string();
        let encoding = Encoding::of_path(path).with_context(name)?;
        let file = OutputFile::create(path).with_context(name)?;
        Ok(Self { path, encoding, file })
    }

    /// Returns an error if the file's format cannot hold the states of the world's rule, or the size of its bounded
    /// grid. It also returns an error if saving would replace `input`, the pattern's file, and lose a part of it.
    pub fn check(&self, world: &WorldSpec, input: Option<&Path>) -> anyhow::Result<()> {
        let name = self.path.display();
        if let Some(loss) = world.loss_on_replacing(self.encoding)
            && is_input(input, self.path)
        {
            bail!(
                "{name} is the input, and replacing it would lose what was not read ({loss}); save under another name"
            );
        }
        self.encoding.check(&world.rule).with_context(|| name.to_string())?;
        if let Some(grid) = world.topology().bounds() {
            self.encoding.check_frame(grid).with_context(|| name.to_string())?;
        }
        Ok(())
    }

    /// Writes the world to the file, and prints a notice of each thing that the format loses.
    pub fn save(mut self, world: &mut World) -> anyhow::Result<()> {
        let name = || self.path.display().to_string();
        for loss in world.write_encoded(&mut self.file, self.encoding).with_context(name)? {
            notice(loss);
        }
        self.file.finish().with_context(name)
    }
}

/// A flag that names an output file.
#[derive(Clone, Copy)]
pub struct OutputFlag<'a> {
    /// The flag as the user types it, such as `--out`.
    pub name: &'static str,
    /// The flag's value, or `None` if the flag was not given.
    pub path: Option<&'a Path>,
}

/// Whether an output file may be written to standard output, by giving `-` as its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StdoutUse {
    Available,
    ReservedForJson,
}

/// The stream on which a command prints its summary.
#[derive(Clone, Copy)]
pub enum SummaryStream {
    Stdout,
    /// The summary goes to standard error because an output file is written to standard output.
    Stderr,
}

/// Checks that no two outputs would go to the same place, and returns the stream that is left for the summary.
pub fn check_outputs(stdout: StdoutUse, outputs: &[OutputFlag<'_>]) -> Result<SummaryStream, UsageError> {
    let mut summary_stream = SummaryStream::Stdout;
    for (index, output) in outputs.iter().enumerate() {
        let Some(path) = output.path else { continue };
        let flag = output.name;
        if is_stdout(path) {
            if stdout == StdoutUse::ReservedForJson {
                return Err(UsageError(format!("--json and {flag} - both need standard output; give {flag} a file")));
            }
            summary_stream = SummaryStream::Stderr;
        }
        for earlier in &outputs[..index] {
            if earlier.path.is_some_and(|earlier_path| is_same_place(earlier_path, path)) {
                let message =
                    format!("{} and {flag} both name {}; give each its own file", earlier.name, path.display());
                return Err(UsageError(message));
            }
        }
    }
    Ok(summary_stream)
}

/// Returns whether two outputs would overwrite each other, under any name or link, even if neither file exists yet.
fn is_same_place(a: &Path, b: &Path) -> bool {
    if is_stdout(a) || is_stdout(b) {
        return is_stdout(a) && is_stdout(b);
    }
    final_path(a) == final_path(b) || (a.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}

/// Returns whether `output` is the file that the pattern is read from, under any name or link.
fn is_input(pattern: Option<&Path>, output: &Path) -> bool {
    let Some(pattern) = pattern else { return false };
    let input = if pattern == "-" { Handle::stdin().ok() } else { regular_file_handle(pattern) };
    output != "-" && input.is_some() && regular_file_handle(output) == input
}

/// Opens `path` only if it is a regular file, since opening a pipe would wait for its other end.
fn regular_file_handle(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Returns an error if `output` would replace the file that the pattern is read from. It is meant for outputs that are
/// not patterns themselves, such as a table or a plot.
pub fn check_input(pattern: Option<&Path>, output: OutputFlag<'_>) -> Result<(), UsageError> {
    if let Some(path) = output.path
        && is_input(pattern, path)
    {
        return Err(UsageError(format!(
            "{} {} would replace the pattern that is being read; give it another name",
            output.name,
            path.display()
        )));
    }
    Ok(())
}

pub fn print_summary(summary: &str, stream: SummaryStream) -> std::io::Result<()> {
    match stream {
        SummaryStream::Stdout => print(summary),
        SummaryStream::Stderr => writeln!(std::io::stderr(), "{summary}"),
    }
}
