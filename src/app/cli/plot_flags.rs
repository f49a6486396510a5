//! `--plot`, which `run`, `sweep` and `bench` share.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::console::UsageError;
use crate::app::plot::{Figure, PlotFormat};
use crate::support::output::OutputFile;

#[derive(clap::Args)]
pub struct PlotFlags {
    /// Draw the results as a chart, in an .svg or a .png
    #[arg(id = "plot", long, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The line under the chart's title
    #[arg(long, value_name = "TEXT", requires = "plot", allow_hyphen_values = true)]
    caption: Option<String>,
}

/// A file for a plot, known to be writable before any work starts.
pub struct PlotFile {
    name: String,
    format: PlotFormat,
    caption: Option<String>,
    file: OutputFile,
}

impl PlotFlags {
    pub fn open(&self) -> anyhow::Result<Option<PlotFile>> {
        let Some(path) = &self.path else { return Ok(None) };
        let name = path.display().to_string();
        let unknown =
            || UsageError(format!("--plot {name}: the name must end in .svg or .png, which chooses the format"));
        let format = PlotFormat::of_path(path).ok_or_else(unknown)?;
        let file = OutputFile::create(path).context(name.clone())?;
        Ok(Some(PlotFile { name, format, caption: self.caption.clone(), file }))
    }
}

impl PlotFile {
    pub fn write(mut self, figure: Figure) -> anyhow::Result<()> {
        let figure = Figure { caption: self.caption.unwrap_or(figure.caption), ..figure };
        let write = || {
            self.file.write_all(&figure.encode(self.format)?)?;
            anyhow::Ok(self.file.finish()?)
        };
        write().context(self.name)
    }
}
