//! Cells on their way to or from the clipboard.

use std::io::{Cursor, Write};
use std::sync::Arc;

use super::error::check_holdable;
use super::{EditError, Selection};
use crate::engine::Backend;
use crate::life::{BitGrid, Orientation, Point, Rect, Rule};
use crate::pattern::{self, Encoding, Header, Notes, Pattern, WriteError};
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::WorldError;
use crate::world::simulation::{Capture, Simulation};

/// The maximum length of a text that is copied. Longer texts choke the programs that they are pasted into.
pub const MAX_CLIPBOARD_BYTES: usize = 8 << 20;

/// A pattern to stamp on a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub cells: Arc<BitGrid>,
    pub rule: Rule,
}

impl Clip {
    /// Reads a pattern's cells into memory. If the pattern names no rule, it is taken to be of `default_rule`.
    pub fn of(pattern: &Pattern, default_rule: &Rule) -> Result<Self, EditError> {
        let rule = match &pattern.header.rule {
            Some(line) => line.rule.clone(),
            None => default_rule.clone(),
        };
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

    /// Returns the next generation of these cells alone, with its corner, if this one lies at `corner`. Returns `None`
    /// if no cell is left.
    pub fn next_generation(&self, corner: Point) -> Result<Option<(Point, Self)>, EditError> {
        if self.rule.alternates() || self.rule.fills_empty_space() {
            return Err(EditError::CannotAdvanceAlone);
        }
        let capture = Capture::of_cells(BitGrid::clone(&self.cells), corner, &self.rule, 0);
        let mut simulation = capture.to_simulation(&Backend::cpu(Threads::SINGLE))?;
        simulation.run_to(1)?;
        let Some(bounds) = simulation.population()?.bounds else { return Ok(None) };
        Ok(Some((bounds.corner(), Self { cells: Arc::new(simulation.read(bounds)?), rule: self.rule.clone() })))
    }

    /// Adds the clip's cells to a world. If the two rules differ in their number of states, it adds only live cells.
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

/// Returns the live cells of a rectangle as RLE, or `None` if the text is too long for the clipboard.
pub fn rle_of_rect(simulation: &mut Simulation, rect: Rect) -> Result<Option<String>, EditError> {
    let bounds = simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
    let rule = simulation.rule().clone();
    // Under B0, odd and even generations follow different rules, so the text must say which of them it holds.
    let generation = if rule.has_b0() { simulation.generation() % 2 } else { 0 };
    let text = clipboard_text(&rule, generation, |out, header| match simulation.cells_as_tree(Some(rect))? {
        Some(tree) => Ok(pattern::write_tree(out, Encoding::RLE, header, tree)?),
        None => pattern::write(out, Encoding::RLE, header, Some(bounds), |band| simulation.read(band)),
    })?;
    Ok(text)
}

/// Returns the RLE that `write_rle` writes, without the pattern's position, or `None` if it is too long for the
/// clipboard.
fn clipboard_text(
    rule: &Rule,
    generation: u64,
    write_rle: impl FnOnce(&mut dyn Write, &Header) -> Result<Vec<String>, SimulationError>,
) -> Result<Option<String>, SimulationError> {
    let header = Header { rule: Some(rule.clone().into()), generation, notes: Notes::default(), soup: None };
    let mut out = Cursor::new(vec![0; MAX_CLIPBOARD_BYTES].into_boxed_slice());
    match write_rle(&mut out, &header) {
        Ok(_notices) => {}
        // The buffer cannot grow, so an I/O error means that it is full.
        Err(SimulationError::Write(WriteError::Io(_))) => return Ok(None),
        Err(error) => return Err(error),
    }
    let text = String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]);
    let (_position, pattern) = text.split_once('\n').expect("the position has a line of its own");
    if generation == 0 {
        return Ok(Some(pattern.into()));
    }
    // The line that was cut off also held the generation.
    Ok(Some(format!("#CXRLE Pos=0,0 Gen={generation}\n{pattern}")))
}
