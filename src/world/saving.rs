//! Writes a simulation's cells as a pattern.

use std::io::Write;
use std::path::Path;

use crate::census::IdentifiedObject;
use crate::life::{Rect, Rule, RuleLine};
use crate::pattern::{self, Encoding, Header, Notes};
use crate::support::output::OutputFile;
use crate::world::Provenance;
use crate::world::simulation::{ReadAhead, Simulation, SimulationError};

/// A selection of more cells is written to an array or a picture as the box of its live cells.
const LARGEST_FRAME: f64 = (1u64 << 36) as f64;

/// What is about to be saved. Its methods return notices of what the format had no room for.
pub struct Saver<'a> {
    simulation: &'a mut dyn Simulation,
    header: Header,
    part: Option<Rect>,
}

impl<'a> Saver<'a> {
    /// The whole world, with its topology.
    pub fn whole(simulation: &'a mut dyn Simulation, Provenance { notes, soup }: Provenance) -> Self {
        let rule = RuleLine { topology: simulation.topology(), ..simulation.rule().clone().into() };
        let header = Header { rule: Some(rule), generation: simulation.generation(), notes, soup };
        Self { simulation, header, part: None }
    }

    /// A rectangle, as a pattern of the open plane.
    pub fn part(simulation: &'a mut dyn Simulation, rect: Rect) -> Self {
        let rule = Some(simulation.rule().clone().into());
        let header = Header { rule, generation: simulation.generation(), notes: Default::default(), soup: None };
        Self { simulation, header, part: Some(rect) }
    }

    pub fn write(self, out: &mut dyn Write, encoding: Encoding) -> Result<Vec<String>, SimulationError> {
        let Self { simulation, header, part } = self;
        // An array or a picture holds all of a bounded grid, or of a selection that is not vast.
        let frame = part
            .filter(|rect| rect.cells() <= LARGEST_FRAME)
            .or(simulation.topology().bounds().filter(|_| part.is_none()));
        let frame = frame.filter(|_| encoding.format.is_raster());
        if frame.is_none()
            && let Some(tree) = simulation.tree(part)
        {
            return Ok(pattern::write_tree(out, encoding, &header, tree)?);
        }
        let bounds = match part {
            _ if frame.is_some() => frame,
            Some(rect) => simulation.population_in(rect)?.bounds,
            None => simulation.population()?.bounds,
        };
        let mut reader = ReadAhead::new(pattern::parts(encoding.format, &header, bounds));
        pattern::write(out, encoding, &header, bounds, |rect| reader.read(simulation, rect))
    }

    /// The file's extension chooses the format.
    pub fn write_file(self, path: &Path) -> Result<Vec<String>, SimulationError> {
        let encoding = Encoding::of_path(path)?;
        let mut file = OutputFile::create(path)?;
        let notices = self.write(&mut file, encoding)?;
        file.finish()?;
        Ok(notices)
    }
}

/// Writes one object, with its name and its code, as a pattern of the open plane.
pub fn write_object(path: &Path, object: &IdentifiedObject, rule: &Rule) -> Result<Vec<String>, SimulationError> {
    let name = object.periodic.as_ref().and(object.common_name()).map(String::from);
    let notes = Notes { name, author: None, comments: vec![object.code.clone()] };
    let header = Header { rule: Some(rule.clone().into()), generation: 0, notes, soup: None };
    let encoding = Encoding::of_path(path)?;
    let mut file = OutputFile::create(path)?;
    let read = |rect| Ok::<_, SimulationError>(object.cells.to_grid(rect));
    let notices = pattern::write(&mut file, encoding, &header, object.cells.bounds(), read)?;
    file.finish()?;
    Ok(notices)
}
