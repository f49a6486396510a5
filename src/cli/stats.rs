//! `run --stats`: the population and activity of a run, as CSV.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::life::Rect;
use crate::pattern::OutputFile;
use crate::universe::{Universe, UniverseError};

#[derive(serde::Serialize)]
struct Row {
    generation: u64,
    population: u64,
    /// The share of cells that will differ six generations later.
    active: f64,
}

pub struct StatsLog {
    path: PathBuf,
    writer: csv::Writer<OutputFile>,
    every: u64,
    /// The generation of the latest row.
    last: Option<u64>,
    /// Rows that wait, since a run that settles is taken back to an earlier generation.
    held: Vec<Row>,
    may_rewind: bool,
}

impl StatsLog {
    pub fn open(path: &Path, every: u64, may_rewind: bool) -> anyhow::Result<Self> {
        let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
        let writer = csv::Writer::from_writer(file);
        Ok(Self { path: path.into(), writer, every, last: None, held: Vec::new(), may_rewind })
    }

    /// Adds a row if one is due, and returns the generation of the next.
    pub fn visit(&mut self, universe: &mut Universe) -> anyhow::Result<u64> {
        let now = universe.generation();
        if self.last.is_none_or(|last| now - last >= self.every) {
            self.measure(universe)?;
            if !self.may_rewind {
                self.write_held()?;
            }
        }
        Ok(self.last.unwrap_or(now).saturating_add(self.every))
    }

    /// Ends the log with a row for the present generation.
    pub fn finish(mut self, universe: &mut Universe) -> anyhow::Result<()> {
        let now = universe.generation();
        self.held.retain(|row| row.generation <= now);
        if self.held.last().map(|row| row.generation).or(self.last) != Some(now) {
            match self.measure(universe) {
                // A pattern that has run out of room cannot be looked ahead at, but its log is still good.
                Err(UniverseError::NoRoom { .. }) => {}
                other => other?,
            }
        }
        self.write_held()?;
        let finish = || anyhow::Ok(self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?);
        finish().with_context(|| self.path.display().to_string())
    }

    fn measure(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        let (generation, population) = (universe.generation(), universe.population()?);
        let cells = universe.frame(population).map_or(1.0, Rect::cells);
        // On the open plane, cells can be born outside the bounding box.
        let active = (universe.active_cells()? as f64 / cells).min(1.0);
        self.held.push(Row { generation, population: population.count, active });
        self.last = Some(generation);
        Ok(())
    }

    fn write_held(&mut self) -> anyhow::Result<()> {
        let written = self.held.drain(..).try_for_each(|row| self.writer.serialize(row));
        written.with_context(|| self.path.display().to_string())
    }
}
