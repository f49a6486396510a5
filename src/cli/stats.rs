//! `run --stats`: the population and activity of a run, as CSV.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::gpu::Pending;
use crate::life::Rect;
use crate::pattern::OutputFile;
use crate::running::RunError;
use crate::simulation::{Population, Simulation, SimulationError};

#[derive(serde::Serialize)]
struct Row {
    generation: u64,
    population: u128,
    /// The share of cells that will differ six generations later.
    active: f64,
}

pub struct StatsLog {
    path: PathBuf,
    writer: csv::Writer<OutputFile>,
    every: u64,
    /// The generation of the latest row.
    last: Option<u64>,
    /// Rows that a GPU is still measuring, oldest first.
    requested: VecDeque<Pending<Row>>,
    /// Rows that wait, since a run that settles is taken back to an earlier generation.
    held: Vec<Row>,
    may_rewind: bool,
}

impl StatsLog {
    pub fn open(path: &Path, every: u64, may_rewind: bool) -> anyhow::Result<Self> {
        let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
        let writer = csv::Writer::from_writer(file);
        Ok(Self {
            path: path.into(),
            writer,
            every,
            last: None,
            requested: VecDeque::new(),
            held: Vec::new(),
            may_rewind,
        })
    }

    /// Adds a row if one is due, and returns the generation of the next.
    pub fn visit(&mut self, simulation: &mut dyn Simulation) -> Result<u64, RunError> {
        let now = simulation.generation();
        if self.last.is_none_or(|last| now - last >= self.every) {
            self.measure(simulation)?;
            while let Some(row) = self.requested.pop_front_if(|row| row.is_ready()) {
                self.held.push(row.wait().map_err(SimulationError::from)?);
            }
            if !self.may_rewind {
                self.write_held().map_err(|error| RunError::Observer(error.into()))?;
            }
        }
        Ok(self.last.unwrap_or(now).saturating_add(self.every))
    }

    /// Ends the log with a row for the present generation.
    pub fn finish(mut self, simulation: &mut dyn Simulation) -> anyhow::Result<()> {
        let now = simulation.generation();
        self.collect_all()?;
        self.held.retain(|row| row.generation <= now);
        if self.held.last().map(|row| row.generation).or(self.last) != Some(now) {
            match self.measure(simulation) {
                // A pattern that has run out of room cannot be looked ahead at, but its log is still good.
                Err(SimulationError::NoRoom { .. }) => {}
                other => other?,
            }
        }
        self.collect_all()?;
        self.write_held()?;
        let finish = || anyhow::Ok(self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?);
        finish().with_context(|| self.path.display().to_string())
    }

    fn measure(&mut self, simulation: &mut dyn Simulation) -> Result<(), SimulationError> {
        let (generation, grid) = (simulation.generation(), simulation.topology().bounds());
        let row = move |(active, population): (u128, Population)| {
            let cells = grid.or(population.bounds).map_or(1.0, Rect::cells);
            // On the open plane, cells can be born outside the bounding box.
            Row { generation, population: population.count, active: (active as f64 / cells).min(1.0) }
        };
        self.requested.push_back(simulation.request_active_cells()?.zip(simulation.request_population()?).map(row));
        self.last = Some(generation);
        Ok(())
    }

    fn collect_all(&mut self) -> Result<(), SimulationError> {
        self.held.extend(Pending::all(self.requested.drain(..).collect()).wait()?);
        Ok(())
    }

    fn write_held(&mut self) -> anyhow::Result<()> {
        let written = self.held.drain(..).try_for_each(|row| self.writer.serialize(row));
        written.with_context(|| self.path.display().to_string())
    }
}
