//! Moves and advances the window's selection, and places a pattern on a small board as a new selection.

use super::{CommandHandler, LiftedSelection};
use crate::app::viewer::runner::{Event, SelectionChange, SelectionId};
use crate::life::{Point, Rect, Rule, Size};
use crate::pattern::Pattern;
use crate::world::editing::{Clip, EditError, Lift};
use crate::world::history::Change;
use crate::world::simulation::Simulation;

/// A grid within a dead border counts as a small board up to this size.
const MAX_SMALL_BOARD: Size = Size::square(128);

/// A pattern is placed with this many dead cells round it, if the board has such a place.
const CLEARANCE: i64 = 4;

impl CommandHandler<'_> {
    /// Changes a selection. The window may not have heard of its last change yet, so `rect` counts only for a selection
    /// that has not been changed before.
    pub(super) fn change_selection(
        &mut self,
        id: SelectionId,
        rect: Rect,
        change: SelectionChange,
    ) -> Result<(), EditError> {
        let (lift, is_lifted) = match self.lifted.take().filter(|lifted| lifted.id == id) {
            Some(lifted) if lifted.version == self.version() => (lifted.lift, true),
            Some(lifted) => (Lift::of(&mut self.simulation, lifted.lift.rect)?, false),
            None => (Lift::of(&mut self.simulation, rect)?, false),
        };
        let changed = match change {
            SelectionChange::Move(by) | SelectionChange::DragOn(by) => lift.moved(&mut self.simulation, by)?,
            SelectionChange::Advance => Some(lift.advanced(&mut self.simulation)?),
        };
        match changed {
            Some((edit, next)) if is_lifted && matches!(change, SelectionChange::DragOn(_)) => {
                self.make_lifted(id, Change::Continue(edit), next)
            }
            Some((edit, next)) => self.make_lifted(id, Change::Edit(edit), next),
            None => {
                self.lifted = Some(LiftedSelection { id, lift, version: self.version() });
                Ok(())
            }
        }
    }

    /// Adds a pattern to the world and selects it, if the world is a small board on which it fits and works. Returns
    /// whether it did.
    pub(super) fn place_on_small_board(&mut self, pattern: &Pattern, id: SelectionId) -> Result<bool, EditError> {
        let Some(board) = self.simulation.topology().dead_border() else { return Ok(false) };
        let fits =
            pattern.bounds.is_some_and(|bounds| bounds.width() <= board.width() && bounds.height() <= board.height());
        let rule = pattern.header.rule.clone().unwrap_or(Rule::life().into());
        if board.cells() > MAX_SMALL_BOARD.cells() as f64
            || !fits
            || !rule.topology.is_plane()
            || rule.rule != *self.simulation.rule()
        {
            return Ok(false);
        }
        let clip = Clip::of(pattern, &rule.rule)?;
        let size = clip.cells.size();
        let corner = free_place(&mut self.simulation, board, size)?;
        let (edit, lift) = Lift::of_new_cells(&mut self.simulation, corner, clip.cells)?;
        (self.send)(Event::Placed(id, lift.rect));
        self.make_lifted(id, Change::Edit(edit), lift)?;
        Ok(true)
    }

    fn make_lifted(&mut self, id: SelectionId, change: Change, lift: Lift) -> Result<(), EditError> {
        if self.make_or_ask(change)? {
            (self.send)(Event::SelectionMoved(id, lift.rect));
            self.lifted = Some(LiftedSelection { id, lift, version: self.version() });
        }
        Ok(())
    }
}

/// Returns the corner of the place on the board that is nearest to its middle, of those with the fewest cells in the way.
fn free_place(simulation: &mut Simulation, board: Rect, size: Size) -> Result<Point, EditError> {
    let cells = simulation.read(board)?;
    let live: Vec<Point> = cells.cells().map(|(x, y, _)| board.corner() + Point { x: x.into(), y: y.into() }).collect();
    let middle = size.centred().moved(board.middle()).corner();
    let cost = |corner: &Point| {
        let around = size.area().at(*corner).grown(CLEARANCE);
        let in_the_way = live.iter().filter(|&&cell| around.contains(Rect::of_cell(cell))).count();
        (in_the_way, (corner.x - middle.x).pow(2) + (corner.y - middle.y).pow(2))
    };
    let columns = board.left..=board.right - i64::from(size.width());
    let rows = board.top..=board.bottom - i64::from(size.height());
    Ok(rows.flat_map(|y| columns.clone().map(move |x| Point { x, y })).min_by_key(cost).expect("the pattern fits"))
}
