//! Remembers where the plane has inactive cells, so that a large fleet's paths over empty space are read only once.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{CellReader, CensusContext, ObjectIndex};
use crate::life::Rect;

/// The side, in cells, of the squares in which the plane is read and remembered.
const SQUARE_SIDE: i64 = 256;

/// The minimum number of ships for which the map is used. The paths of fewer ships overlap too little to repay reading
/// whole squares.
const MIN_SHIPS: usize = 256;

pub(super) struct InactiveMap {
    /// Whether each square that has been read holds a cell that belongs to no active object. The key is the
    /// column and row of the square.
    squares: HashMap<(i64, i64), bool>,
    /// If this is `false`, nothing is read and every rectangle may have cells.
    is_used: bool,
}

impl InactiveMap {
    pub(super) fn new(context: &CensusContext, ships: usize) -> Self {
        Self { squares: HashMap::default(), is_used: ships >= MIN_SHIPS && context.topology.is_plane() }
    }

    /// Returns whether `rect` may have inactive cells. The answer `false` is certain, but `true` is not.
    pub(super) fn may_have_cells<R: CellReader>(
        &mut self,
        context: &CensusContext,
        reader: &mut R,
        active_objects: &ObjectIndex<'_>,
        rect: Rect,
    ) -> Result<bool, R::Error> {
        if !self.is_used {
            return Ok(true);
        }
        let squares_along = |start: i64, end: i64| start.div_euclid(SQUARE_SIDE)..=(end - 1).div_euclid(SQUARE_SIDE);
        for row in squares_along(rect.top, rect.bottom) {
            for column in squares_along(rect.left, rect.right) {
                let has_cells = match self.squares.entry((column, row)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => {
                        let left = column * SQUARE_SIDE;
                        let top = row * SQUARE_SIDE;
                        let square = Rect { left, top, right: left + SQUARE_SIDE, bottom: top + SQUARE_SIDE };
                        let mut patch = context.read(reader, square)?;
                        active_objects.erase_from(&mut patch);
                        *unknown.insert(patch.cells.words().iter().any(|&word| word != 0))
                    }
                };
                if has_cells {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
