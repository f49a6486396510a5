//! Where a command's files and its summary go.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use super::{UsageError, notice, print};
use crate::life::Rule;
use crate::pattern::{Encoding, OutputFile};
use crate::universe::Universe;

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

    /// Refuses a format that cannot hold the rule's states.
    pub fn check(&self, rule: &Rule) -> anyhow::Result<()> {
        self.encoding.check(rule).with_context(|| self.path.display().to_string())
    }

    pub fn save(mut self, universe: &mut Universe) -> anyhow::Result<()> {
        let context = || self.path.display().to_string();
        universe.save(&mut self.file, self.encoding).with_context(context)?.iter().for_each(notice);
        self.file.finish().with_context(context)
    }
}

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

/// Refuses flags whose outputs would go to one place, and returns whether one takes standard output.
pub fn check_outputs(json: bool, outputs: &[(&str, Option<&Path>)]) -> Result<bool, UsageError> {
    let given: Vec<(&str, &Path)> = outputs.iter().filter_map(|&(flag, path)| Some((flag, path?))).collect();
    let place = |path: &Path| if is_stdout(path) { None } else { std::path::absolute(path).ok() };
    for (index, &(flag, path)) in given.iter().enumerate() {
        if json && is_stdout(path) {
            return Err(UsageError(format!("--json and {flag} - both need standard output; give {flag} a file")));
        }
        if let Some((other, _)) = given[..index].iter().find(|other| place(other.1) == place(path)) {
            return Err(UsageError(format!("{other} and {flag} both name {}; give each its own file", path.display())));
        }
    }
    Ok(given.iter().any(|&(_, path)| is_stdout(path)))
}

/// A summary gives way to a file on standard output.
pub fn print_summary(summary: &str, is_stdout_taken: bool) -> std::io::Result<()> {
    if is_stdout_taken { writeln!(std::io::stderr(), "{summary}") } else { print(summary) }
}
