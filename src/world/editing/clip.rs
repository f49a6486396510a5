//! Cells on their way to or from the clipboard.

use std::io::{Cursor, Write};
use std::sync::Arc;

use super::error::check_holdable;
use super::{EditError, Selection};
use crate::census::CellSet;
use crate::life::{BitGrid, Orientation, Point, Rect, Rule};
use crate::pattern::{self, Encoding, Header, Notes, Pattern, WriteError};
use crate::world::SimulationError;
use crate::world::WorldError;
use crate::world::simulation::Simulation;

/// Longer texts choke the programs that they are pasted into.
pub const MAX_CLIPBOARD_BYTES: usize = 8 << 20;

/// A pattern to stamp on a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub cells: Arc<BitGrid>,
    pub rule: Rule,
}

impl Clip {
    /// A pattern that names no rule is taken to be of `rule`.
    pub fn of(pattern: &Pattern, rule: &Rule) -> Result<Self, EditError> {
        let rule = pattern.header.rule.as_ref().map_or(rule, |line| &line.rule).clone();
        let bounds = pattern.bounds.ok_or(EditError::NoCells)?;
        if u16::from(pattern.highest_state_in(rule.planes())) >= rule.states() {
            return Err(WorldError::too_many_states(pattern, rule).into());
        }
        let mut cells = BitGrid::new(check_holdable(bounds)?, rule.planes());
        pattern.stream(rule.planes(), |corner, band| {
            cells.paste(band, corner - bounds.corner());
            Ok::<(), EditError>(())
        })?;
        Ok(Self { cells: Arc::new(cells), rule })
    }

    /// Adds its cells to a world. If the two rules differ in their number of states, it adds only live ones.
    pub(super) fn stamp(
        &self,
        simulation: &mut Simulation,
        corner: Point,
        orientation: Orientation,
    ) -> Result<(), EditError> {
        let mut cells = orientation.of_cells(&self.cells);
        if self.rule.states() != simulation.rule().states() {
            cells = cells.live_only(simulation.rule().planes());
        }
        Selection::new(simulation, cells.size().area().at(corner)).overlay(&cells)
    }
}

/// The live cells of a rectangle as RLE, or `None` if that is too long for the clipboard.
pub fn rle_of_rect(simulation: &mut Simulation, rect: Rect) -> Result<Option<String>, EditError> {
    let bounds = simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
    // Under B0, odd and even generations follow different rules.
    let generation = if simulation.rule().has_b0() { simulation.generation() % 2 } else { 0 };
    Ok(text(&simulation.rule().clone(), generation, |out, header| match simulation.cells_as_tree(Some(rect))? {
        Some(tree) => Ok(pattern::write_tree(out, Encoding::RLE, header, tree)?),
        None => pattern::write(out, Encoding::RLE, header, Some(bounds), |band| simulation.read(band)),
    })?)
}

/// The same for one object of a world of two states.
pub fn rle_of_cells(cells: &CellSet, rule: &Rule) -> Result<Option<String>, SimulationError> {
    text(rule, 0, |out, header| {
        pattern::write(out, Encoding::RLE, header, cells.bounds(), |rect| Ok(cells.to_grid(rect)))
    })
}

/// What `write` gives as RLE, without its position.
fn text(
    rule: &Rule,
    generation: u64,
    write: impl FnOnce(&mut dyn Write, &Header) -> Result<Vec<String>, SimulationError>,
) -> Result<Option<String>, SimulationError> {
    let header = Header { rule: Some(rule.clone().into()), generation, notes: Notes::default(), soup: None };
    let mut out = Cursor::new(vec![0; MAX_CLIPBOARD_BYTES].into_boxed_slice());
    match write(&mut out, &header) {
        Err(SimulationError::Write(WriteError::Io(_))) => return Ok(None),
        written => written?,
    };
    let text = String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]);
    let (_, pattern) = text.split_once('\n').expect("the position has a line of its own");
    Ok(Some(if generation == 0 { pattern.into() } else { format!("#CXRLE Pos=0,0 Gen={generation}\n{pattern}") }))
}
