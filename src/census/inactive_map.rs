//! Remembers where the plane has inactive cells, so that a large fleet's paths over empty space are read only once.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{CellReader, CensusContext, ObjectIndex};
use crate::life::Rect;

/// The side of the squares that are read.
const SQUARE: i64 = 256;

/// With fewer ships, their paths overlap too little to repay reading whole squares.
const MIN_SHIPS: usize = 256;

pub(super) struct InactiveMap {
    /// Whether each square that has been read holds a cell that belongs to no active object.
    squares: HashMap<(i64, i64), bool>,
    is_used: bool,
}

impl InactiveMap {
    pub(super) fn new(context: &CensusContext, ships: usize) -> Self {
        Self { squares: HashMap::default(), is_used: ships >= MIN_SHIPS && context.topology.is_plane() }
    }

    /// Returns `false` only if `rect` has no inactive cell.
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
        let squares_along = |start: i64, end: i64| start.div_euclid(SQUARE)..=(end - 1).div_euclid(SQUARE);
        for row in squares_along(rect.top, rect.bottom) {
            for column in squares_along(rect.left, rect.right) {
                let has_cells = match self.squares.entry((column, row)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => {
                        let (left, top) = (column * SQUARE, row * SQUARE);
                        let mut patch =
                            context.read(reader, Rect { left, top, right: left + SQUARE, bottom: top + SQUARE })?;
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
