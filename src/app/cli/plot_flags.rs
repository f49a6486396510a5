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
    /// Make the chart's vertical axes logarithmic
    #[arg(long, requires = "plot")]
    log_scale: bool,
}

/// A file for a plot, known to be writable before any work starts.
pub struct PlotFile {
    name: String,
    format: PlotFormat,
    caption: Option<String>,
    is_logarithmic: bool,
    file: OutputFile,
}

impl PlotFlags {
    /// Creates the plot's file, or returns `None` if `--plot` was not given.
    pub fn open(&self) -> anyhow::Result<Option<PlotFile>> {
        let Some(path) = &self.path else { return Ok(None) };
        let name = path.display().to_string();
        let Some(format) = PlotFormat::of_path(path) else {
            let message = format!("--plot {name}: the name must end in .svg or .png, which chooses the format");
            return Err(UsageError(message).into());
        };
        let file = OutputFile::create(path).context(name.clone())?;
        Ok(Some(PlotFile { name, format, caption: self.caption.clone(), is_logarithmic: self.log_scale, file }))
    }
}

impl PlotFile {
    /// Draws the figure into the file. `--caption`, if it was given, replaces the figure's own caption.
    pub fn write(mut self, mut figure: Figure) -> anyhow::Result<()> {
        if let Some(caption) = self.caption {
            figure.caption = caption;
        }
        if self.is_logarithmic {
            for panel in &mut figure.panels {
                panel.make_logarithmic();
            }
        }
        let name = || self.name.clone();
        let bytes = figure.encode(self.format).with_context(name)?;
        self.file.write_all(&bytes).with_context(name)?;
        self.file.finish().with_context(name)
    }
}
