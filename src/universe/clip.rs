//! Cells on their way to or from the clipboard.

use std::io::Cursor;
use std::sync::Arc;

use super::selection::check_holdable;
use super::{Universe, UniverseError, WorldError};
use crate::census::Shape;
use crate::life::{BitGrid, Point, Rect, Rule};
use crate::pattern::{self, Encoding, Header, Notes, Pattern};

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
    pub fn of(pattern: &Pattern, rule: &Rule) -> Result<Self, UniverseError> {
        let rule = pattern.header.rule.as_ref().map_or(rule, |line| &line.rule).clone();
        let bounds = pattern.bounds.ok_or(UniverseError::NoCells)?;
        if u16::from(pattern.highest_state) >= rule.states() {
            return Err(WorldError::TooManyStates { state: pattern.highest_state, rule }.into());
        }
        let mut cells = BitGrid::new(check_holdable(bounds)?, rule.planes());
        pattern.stream(rule.planes(), |corner, band| {
            cells.paste(band, corner - bounds.corner());
            Ok::<(), UniverseError>(())
        })?;
        Ok(Self { cells: Arc::new(cells), rule })
    }

    /// One object of a world of two states.
    pub fn text_of_shape(shape: &Shape, rule: &Rule) -> Result<Option<String>, UniverseError> {
        text(rule, 0, shape.bounds(), |rect| Ok(shape.to_grid(rect)))
    }
}

impl Universe {
    /// The live cells of a rectangle as RLE, or nothing if that is too long for the clipboard.
    pub fn clipboard_text(&mut self, rect: Rect) -> Result<Option<String>, UniverseError> {
        let bounds = self.population_in(rect)?.bounds.ok_or(UniverseError::NoCells)?;
        let rule = self.rule().clone();
        // Under B0, odd and even generations follow different rules.
        let generation = if rule.has_b0() { self.generation() % 2 } else { 0 };
        text(&rule, generation, Some(bounds), |band| self.read(band))
    }
}

fn text(
    rule: &Rule,
    generation: u64,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, UniverseError>,
) -> Result<Option<String>, UniverseError> {
    let header = Header { rule: Some(rule.clone().into()), generation, notes: Notes::default(), soup: None };
    let corner = bounds.map(Rect::corner).unwrap_or_default();
    let at_origin = bounds.map(|bounds| bounds.moved(Point::default() - corner));
    let mut out = Cursor::new(vec![0; LONGEST_CLIPBOARD_TEXT].into_boxed_slice());
    match pattern::write(&mut out, Encoding::RLE, &header, at_origin, |band| read(band.moved(corner))) {
        Err(UniverseError::Write(_)) => return Ok(None),
        written => written?,
    };
    let text = String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]);
    Ok(Some(text.trim_start_matches("#CXRLE Pos=0,0 Gen=0\n").into()))
}
