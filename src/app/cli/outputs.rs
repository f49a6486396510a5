//! Where a command's files and its summary go.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};
use same_file::Handle;

use super::console::{UsageError, notice, print};
use crate::api::World;
use crate::pattern::Encoding;
use crate::support::output::{OutputFile, final_path, is_stdout};
use crate::world::WorldSpec;

/// A file to save to, known to be writable before any work starts.
pub struct Destination<'a> {
    path: &'a Path,
    encoding: Encoding,
    file: OutputFile,
}

impl<'a> Destination<'a> {
    pub fn open(path: &'a Path) -> anyhow::Result<Self> {
        let open = || anyhow::Ok(Self { path, encoding: Encoding::of_path(path)?, file: OutputFile::create(path)? });
        open().with_context(|| path.display().to_string())
    }

    /// Refuses a format that cannot hold the rule's states, or a bounded grid of that size. Also refuses to replace
    /// `input`, the pattern's file, if a part of that would be lost.
    pub fn check(&self, world: &WorldSpec, input: Option<&Path>) -> anyhow::Result<()> {
        let name = self.path.display();
        if let Some(loss) = world.loss_on_replacing(self.encoding).filter(|_| is_input(input, self.path)) {
            bail!(
                "{name} is the input, and replacing it would lose what was not read ({loss}); save under another name"
            );
        }
        let check_grid = || world.topology().bounds().map_or(Ok(()), |grid| self.encoding.check_frame(grid));
        self.encoding.check(&world.rule).and_then(|()| check_grid()).with_context(|| name.to_string())
    }

    pub fn save(mut self, world: &mut World) -> anyhow::Result<()> {
        let name = || self.path.display().to_string();
        for loss in world.write_encoded(&mut self.file, self.encoding).with_context(name)? {
            notice(loss);
        }
        self.file.finish().with_context(name)
    }
}

/// Refuses flags whose outputs would go to one place, and returns whether one takes standard output.
pub fn check_outputs(json: bool, outputs: &[(&str, Option<&Path>)]) -> Result<bool, UsageError> {
    let given: Vec<(&str, &Path)> = outputs.iter().filter_map(|&(flag, path)| Some((flag, path?))).collect();
    for (index, &(flag, path)) in given.iter().enumerate() {
        if json && is_stdout(path) {
            return Err(UsageError(format!("--json and {flag} - both need standard output; give {flag} a file")));
        }
        if let Some((other, _)) = given[..index].iter().find(|other| is_same_place(other.1, path)) {
            return Err(UsageError(format!("{other} and {flag} both name {}; give each its own file", path.display())));
        }
    }
    Ok(given.iter().any(|&(_, path)| is_stdout(path)))
}

/// Whether two outputs would land on each other, by any name or link, even if neither is there yet.
fn is_same_place(a: &Path, b: &Path) -> bool {
    if is_stdout(a) || is_stdout(b) {
        return is_stdout(a) && is_stdout(b);
    }
    final_path(a) == final_path(b) || a.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Whether an output is the file that the pattern is read from, under any name or link.
fn is_input(pattern: Option<&Path>, output: &Path) -> bool {
    // Only plain files are opened, since opening a pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = pattern.and_then(|path| if path == "-" { Handle::stdin().ok() } else { handle(path) });
    output != "-" && input.is_some() && handle(output) == input
}

/// Refuses an output that is no pattern, and would replace the file that the pattern is read from.
pub fn check_input(pattern: Option<&Path>, (flag, output): (&str, Option<&Path>)) -> Result<(), UsageError> {
    match output {
        Some(path) if is_input(pattern, path) => Err(UsageError(format!(
            "{flag} {} would replace the pattern that is being read; give it another name",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// A summary gives way to a file on standard output.
pub fn print_summary(summary: &str, is_stdout_taken: bool) -> std::io::Result<()> {
    if is_stdout_taken { writeln!(std::io::stderr(), "{summary}") } else { print(summary) }
}
