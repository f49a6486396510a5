//! Turns the samples of a run's population and activity into the CSV table of `--stats` and the panels of `--plot`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::console::{is_closed_pipe, notice};
use crate::app::plot::{Panel, Sample, Scale, Series};
use crate::app::usage::with_advice;
use crate::support::output::{OutputError, OutputFile};
use crate::world::SimulationError;
use crate::world::activity_log::{ActivityLog, ActivitySample, Rewind, SampleInterval};
use crate::world::simulation::Simulation;

/// A sample is left out of the plot if its distance from the one before is less than the run's length so far, divided
/// by this. So the points thin out as the run goes on.
const PLOT_SPACING_DIVISOR: u64 = 1000;

/// The log behind `--stats` and `--plot`.
pub struct StatsLog {
    activity: ActivityLog,
    table: StatsTable,
    plot: PlotPoints,
    /// Whether the table is the run's only output, so that the run should end when the table's reader closes the pipe.
    pub is_only_output: bool,
}

/// What a `StatsLog` leaves when it ends.
pub struct FinishedLog {
    /// The plot's panels of population and of activity. They are complete even if the table could not be written.
    pub panels: [Panel; 2],
    /// Whether the table was written, or else why not.
    pub table_written: anyhow::Result<()>,
}

impl StatsLog {
    /// Starts a log, and creates the file for its table if `path` is given.
    pub fn open(path: Option<&Path>, interval: SampleInterval, rewind: Rewind) -> anyhow::Result<Self> {
        let table = match path {
            Some(path) => StatsTable::create(path)?,
            None => StatsTable::NotWanted,
        };
        let activity = ActivityLog::new(interval, rewind);
        Ok(Self { activity, table, plot: PlotPoints::default(), is_only_output: false })
    }

    /// Takes a sample if one is due, and returns the generation at which the next is due. It cancels the run if the log
    /// has lost its reader.
    pub fn sample_if_due(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError> {
        if self.activity.is_due(simulation.generation()) {
            for sample in self.activity.sample(simulation)? {
                self.table.write(&sample);
                self.plot.add(sample);
            }
            if self.has_lost_its_reader() {
                return Err(SimulationError::Cancelled);
            }
        }
        Ok(self.activity.next_due())
    }

    /// Returns whether the run has no more purpose, because this log was its only output and the pipe has been closed.
    pub fn has_lost_its_reader(&self) -> bool {
        self.is_only_output && matches!(&self.table, StatsTable::Failed(error) if is_closed_pipe(error))
    }

    /// Ends the log with a sample of the present generation, and closes the table.
    pub fn finish(mut self, simulation: &mut Simulation) -> anyhow::Result<FinishedLog> {
        for sample in self.activity.finish(simulation)? {
            self.table.write(&sample);
            self.plot.add(sample);
        }
        let table_written = self.table.finish();
        let panels = [
            self.plot.panel("population (cells)", |sample| sample.population as f64),
            self.plot.panel("activity (cells)", |sample| sample.active_cells as f64),
        ];
        Ok(FinishedLog { panels, table_written })
    }
}

/// One row of the table. The fields' names are the columns' headings.
#[derive(serde::Serialize)]
struct StatsRow {
    generation: u64,
    population: u128,
    /// The fraction of cells that will differ six generations later.
    active: f64,
}

/// The CSV file of `--stats`.
enum StatsTable {
    NotWanted,
    Open {
        path: PathBuf,
        writer: Box<csv::Writer<OutputFile>>,
    },
    /// A write has failed with this error. The run goes on without the table, since ending the run would lose its other
    /// results too.
    Failed(anyhow::Error),
}

impl StatsTable {
    fn create(path: &Path) -> anyhow::Result<Self> {
        let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
        Ok(Self::Open { path: path.into(), writer: Box::new(csv::Writer::from_writer(file)) })
    }

    /// Writes a row if the table is open. If that fails, the user is told, unless the cause is a closed pipe.
    fn write(&mut self, sample: &ActivitySample) {
        let Self::Open { path, writer } = self else { return };
        let row =
            StatsRow { generation: sample.generation, population: sample.population, active: sample.active_fraction };
        if let Err(error) = writer.serialize(&row) {
            let error = anyhow::Error::from(OutputError::Io(io_error_of(error))).context(path.display().to_string());
            if !is_closed_pipe(&error) {
                notice(format!("{}; the run goes on without its log", with_advice(error.as_ref())));
            }
            *self = Self::Failed(error);
        }
    }

    /// Closes the file, or returns the error of the write that failed earlier.
    fn finish(self) -> anyhow::Result<()> {
        match self {
            Self::NotWanted => Ok(()),
            Self::Open { path, writer } => {
                let name = || path.display().to_string();
                let file = writer.into_inner().map_err(csv::IntoInnerError::into_error).with_context(name)?;
                file.finish().with_context(name)
            }
            Self::Failed(error) => Err(error),
        }
    }
}

/// Converts a CSV error, keeping the kind of an I/O error so that a closed pipe can still be recognised.
fn io_error_of(error: csv::Error) -> std::io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => cause.kind().into(),
        _ => error.into(),
    }
}

/// The samples that are kept for the plot, oldest first.
#[derive(Default)]
struct PlotPoints {
    samples: Vec<ActivitySample>,
}

impl PlotPoints {
    /// Appends a sample. The latest sample is always kept, so that the plot reaches the end of the run. When the next
    /// arrives, it is removed if it lies too close to the one before it.
    fn add(&mut self, sample: ActivitySample) {
        if let [first, .., previous, latest] = &self.samples[..] {
            let min_spacing = (latest.generation - first.generation) / PLOT_SPACING_DIVISOR;
            if latest.generation - previous.generation < min_spacing {
                self.samples.pop();
            }
        }
        self.samples.push(sample);
    }

    /// Makes a panel that plots each sample's `value` against its generation.
    fn panel(&self, y_label: &str, value: fn(&ActivitySample) -> f64) -> Panel {
        let to_point = |sample: &ActivitySample| Sample { x: sample.generation as f64, y: value(sample), spread: None };
        Panel {
            x_label: "generation".into(),
            y_label: y_label.into(),
            x_scale: Scale::Linear,
            y_scale: Scale::Linear,
            series: vec![Series { name: y_label.into(), samples: self.samples.iter().map(to_point).collect() }],
        }
    }
}
