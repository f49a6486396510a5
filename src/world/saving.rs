//! Writes a simulation's cells as a pattern.

use std::io::Write;
use std::path::Path;

use super::simulation::{ReadAhead, Simulation};
use super::{Provenance, SimulationError};
use crate::life::{Rect, RuleLine};
use crate::pattern::{self, Encoding, Header};
use crate::support::output::OutputFile;

/// A selection of more cells than this is written to an array or a picture as the box of its live cells only.
const MAX_RASTER_SELECTION_CELLS: f64 = (1u64 << 36) as f64;

/// The cells that are about to be saved. The methods that write them return notices of what the format cannot store.
pub struct Saver<'a> {
    simulation: &'a mut Simulation,
    header: Header,
    part: Option<Rect>,
}

impl<'a> Saver<'a> {
    /// Saves the whole world, with its topology.
    pub fn whole(simulation: &'a mut Simulation, provenance: Provenance) -> Self {
        let rule = RuleLine { topology: simulation.topology(), ..simulation.rule().clone().into() };
        let header = Header {
            rule: Some(rule),
            generation: simulation.generation(),
            notes: provenance.notes,
            // A snapshot names its soup by the seed alone, which does not describe a region of a larger soup.
            soup: provenance.soup.filter(|soup| soup.region.is_none()),
        };
        Self { simulation, header, part: None }
    }

    /// Saves a rectangle, as a pattern of the open plane.
    #[cfg(feature = "app")]
    pub fn part(simulation: &'a mut Simulation, rect: Rect) -> Self {
        let rule = Some(simulation.rule().clone().into());
        let header = Header { rule, generation: simulation.generation(), notes: Default::default(), soup: None };
        Self { simulation, header, part: Some(rect) }
    }

    /// Gives the saved pattern these notes, and leaves out its generation.
    #[cfg(feature = "app")]
    pub fn with_object_notes(mut self, notes: pattern::Notes) -> Self {
        self.header.notes = notes;
        // Under B0, odd and even generations follow different rules.
        self.header.generation = if self.simulation.rule().alternates() { self.header.generation % 2 } else { 0 };
        self
    }

    pub fn write(self, out: &mut dyn Write, encoding: Encoding) -> Result<Vec<String>, SimulationError> {
        let raster_frame = if encoding.format.is_raster() { self.raster_frame() } else { None };
        let Self { simulation, header, part } = self;
        let bounds = if raster_frame.is_some() {
            raster_frame
        } else if let Some(tree) = simulation.cells_as_tree(part)? {
            return Ok(pattern::write_tree(out, encoding, &header, tree)?);
        } else if let Some(rect) = part {
            simulation.population_in(rect)?.bounds
        } else {
            simulation.population()?.bounds
        };
        let mut reader = ReadAhead::new(pattern::parts(encoding.format, &header, bounds));
        pattern::write(out, encoding, &header, bounds, |rect| reader.read(simulation, rect))
    }

    /// Writes a file, in the format that its extension names.
    pub fn write_file(self, path: &Path) -> Result<Vec<String>, SimulationError> {
        let encoding = Encoding::of_path(path)?;
        let mut file = OutputFile::create(path)?;
        let notices = self.write(&mut file, encoding)?;
        file.finish()?;
        Ok(notices)
    }

    /// Returns the rectangle that an array or a picture holds, dead cells too: all of a bounded grid, or all of a
    /// selection that is not vast.
    fn raster_frame(&self) -> Option<Rect> {
        match self.part {
            Some(rect) => (rect.cells() <= MAX_RASTER_SELECTION_CELLS).then_some(rect),
            None => self.simulation.topology().bounds(),
        }
    }
}
