//! Cells on their way to or from the clipboard.

use std::io::Cursor;
use std::sync::Arc;

use super::error::check_holdable;
use super::{EditError, Selection};
use crate::census::CellSet;
use crate::life::{BitGrid, Orientation, Point, Rect, Rule};
use crate::pattern::{self, Encoding, Header, Notes, Pattern};
use crate::simulation::{Simulation, SimulationError};
use crate::world::WorldError;

/// Longer texts choke the programs that they are pasted into.
pub const LONGEST_CLIPBOARD_TEXT: usize = 8 << 20;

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
        if u16::from(pattern.highest_state) >= rule.states() {
            return Err(WorldError::TooManyStates { state: pattern.highest_state, rule }.into());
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
        simulation: &mut dyn Simulation,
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
pub fn rle_of_rect(simulation: &mut dyn Simulation, rect: Rect) -> Result<Option<String>, EditError> {
    let bounds = simulation.population_in(rect)?.bounds.ok_or(EditError::NoCells)?;
    let rule = simulation.rule().clone();
    // Under B0, odd and even generations follow different rules.
    let generation = if rule.has_b0() { simulation.generation() % 2 } else { 0 };
    Ok(text(&rule, generation, Some(bounds), |band| simulation.read(band))?)
}

/// The same for one object of a world of two states.
pub fn rle_of_cells(cells: &CellSet, rule: &Rule) -> Result<Option<String>, SimulationError> {
    text(rule, 0, cells.bounds(), |rect| Ok(cells.to_grid(rect)))
}

fn text(
    rule: &Rule,
    generation: u64,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, SimulationError>,
) -> Result<Option<String>, SimulationError> {
    let header = Header { rule: Some(rule.clone().into()), generation, notes: Notes::default(), soup: None };
    let corner = bounds.map(Rect::corner).unwrap_or_default();
    let at_origin = bounds.map(|bounds| bounds.moved(Point::default() - corner));
    let mut out = Cursor::new(vec![0; LONGEST_CLIPBOARD_TEXT].into_boxed_slice());
    match pattern::write(&mut out, Encoding::RLE, &header, at_origin, |band| read(band.moved(corner))) {
        Err(SimulationError::Write(_)) => return Ok(None),
        written => written?,
    };
    let text = String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]);
    Ok(Some(text.trim_start_matches("#CXRLE Pos=0,0 Gen=0\n").into()))
}
