//! The population and activity of a run, for `--stats` and `--plot`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::console::{is_closed_pipe, notice};
use crate::app::plot::{Panel, Sample, Scale, Series};
use crate::app::usage::with_advice;
use crate::engine::SKIP_SPAN;
use crate::gpu::Pending;
use crate::life::Rect;
use crate::support::output::{OutputError, OutputFile};

use crate::world::SimulationError;
use crate::world::simulation::Simulation;
use crate::world::store::Population;

#[derive(serde::Serialize)]
struct Row {
    generation: u64,
    population: u128,
    /// The share of cells that will differ six generations later.
    active: f64,
    #[serde(skip)]
    active_cells: u128,
}

/// How many generations lie between rows.
#[derive(Clone, Copy)]
pub enum Interval {
    Every(u64),
    /// For a run of unknown length: a small share of the time that has passed.
    Growing,
}

pub struct StatsLog {
    table: Option<(PathBuf, csv::Writer<OutputFile>)>,
    /// The rows for a plot. They thin out as the run goes on.
    plotted: Vec<Row>,
    interval: Interval,
    /// The generation of the first row.
    first: Option<u64>,
    /// The generation of the latest row.
    last: Option<u64>,
    /// Rows that a GPU is still measuring, oldest first.
    requested: VecDeque<Pending<Row>>,
    /// Rows that wait, since a run that settles is taken back to an earlier generation.
    held: Vec<Row>,
    may_rewind: bool,
    /// Why the table could not be written. The run goes on without it, since its other results would be lost too.
    failure: Option<anyhow::Error>,
    /// Whether the run is only for the table's reader, so that it ends when that closes the pipe.
    pub is_only_output: bool,
}

impl StatsLog {
    pub fn open(path: Option<&Path>, interval: Interval, may_rewind: bool) -> anyhow::Result<Self> {
        let open = |path: &Path| {
            let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
            anyhow::Ok((path.into(), csv::Writer::from_writer(file)))
        };
        let table = path.map(open).transpose()?;
        let (plotted, first, last, requested, held) = Default::default();
        Ok(Self {
            table,
            plotted,
            interval,
            first,
            last,
            requested,
            held,
            may_rewind,
            failure: None,
            is_only_output: false,
        })
    }

    /// The generation at which the next row is due.
    fn due(&self) -> u64 {
        let (Some(first), Some(last)) = (self.first, self.last) else { return 0 };
        last.saturating_add(match self.interval {
            Interval::Every(generations) => generations,
            Interval::Growing => rounded_interval((last - first) / 100),
        })
    }

    /// Adds a row if one is due, and returns the generation of the next.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError> {
        let now = simulation.generation();
        if now >= self.due() && self.last != Some(now) {
            self.measure(simulation)?;
            while let Some(row) = self.requested.pop_front_if(|row| row.is_ready()) {
                self.held.push(row.wait()?);
            }
            if !self.may_rewind {
                self.write_held();
            }
            if self.has_lost_its_reader() {
                return Err(SimulationError::Cancelled);
            }
        }
        Ok(self.due())
    }

    /// Whether the run has no more purpose, because this log was its only output and the pipe has been closed.
    pub fn has_lost_its_reader(&self) -> bool {
        self.is_only_output && self.failure.as_ref().is_some_and(is_closed_pipe)
    }

    /// Ends the log with a row for the present generation, and returns the panels of a plot. Those are good
    /// even if the table could not be written, which the inner result says.
    pub fn finish(mut self, simulation: &mut Simulation) -> anyhow::Result<([Panel; 2], anyhow::Result<()>)> {
        let now = simulation.generation();
        self.collect_all()?;
        self.held.retain(|row| row.generation <= now);
        if self.held.last().map(|row| row.generation).or(self.last) != Some(now) {
            match self.measure(simulation) {
                // A pattern that has run out of room cannot be looked ahead at, but its log is still good.
                Err(SimulationError::CannotGrow { .. }) => {}
                other => other?,
            }
        }
        self.collect_all()?;
        self.write_held();
        if let Some((path, writer)) = self.table {
            let finish = || anyhow::Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?);
            self.failure = finish().with_context(|| path.display().to_string()).err();
        }
        let panel = |y_label: &str, value: fn(&Row) -> f64| {
            let samples =
                self.plotted.iter().map(|row| Sample { x: row.generation as f64, y: value(row), spread: None });
            let series = vec![Series { name: y_label.into(), samples: samples.collect() }];
            Panel {
                x_label: "generation".into(),
                y_label: y_label.into(),
                x_scale: Scale::Linear,
                y_scale: Scale::Linear,
                series,
            }
        };
        let panels = [
            panel("population (cells)", |row| row.population as f64),
            panel("activity (cells)", |row| row.active_cells as f64),
        ];
        Ok((panels, self.failure.map_or(Ok(()), Err)))
    }

    fn measure(&mut self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        let generation = simulation.generation();
        let grid = simulation.topology().bounds();
        let row = move |(active, population): (u128, Population)| {
            let cells = grid.or(population.bounds).map_or(1.0, Rect::cells);
            // On the open plane, cells can be born outside the bounding box.
            Row {
                generation,
                population: population.count,
                active: (active as f64 / cells).min(1.0),
                active_cells: active,
            }
        };
        self.requested.push_back(simulation.request_active_cells()?.zip(simulation.request_population()?).map(row));
        self.first = self.first.or(Some(generation));
        self.last = Some(generation);
        Ok(())
    }

    fn collect_all(&mut self) -> Result<(), SimulationError> {
        self.held.extend(Pending::all(self.requested.drain(..).collect()).wait()?);
        Ok(())
    }

    fn write_held(&mut self) {
        for row in self.held.drain(..) {
            if let Some((path, writer)) = &mut self.table
                && let Err(error) = writer.serialize(&row)
            {
                let error =
                    anyhow::Error::from(OutputError::Io(io_error_of(error))).context(path.display().to_string());
                if !is_closed_pipe(&error) {
                    notice(format!("{}; the run goes on without its log", with_advice(error.as_ref())));
                }
                self.failure = Some(error);
                self.table = None;
            }
            // The latest row is always kept, until the next shows that it was too near the one before.
            if let [first, .., earlier, latest] = &self.plotted[..]
                && latest.generation - earlier.generation < (latest.generation - first.generation) / 1000
            {
                self.plotted.pop();
            }
            self.plotted.push(row);
        }
    }
}

fn io_error_of(error: csv::Error) -> std::io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => cause.kind().into(),
        _ => error.into(),
    }
}

/// About so many generations, and at least one. Stopping between whole skipping passes wakes no tile.
pub fn rounded_interval(generations: u64) -> u64 {
    let pass = u64::from(SKIP_SPAN);
    if generations < pass { generations.max(1) } else { generations / pass * pass }
}
