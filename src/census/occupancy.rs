//! Finds the cells of a patch that are ever live within `ACTIVITY_SPAN` generations, and those that are active.
//!
//! Nearly all of ash repeats after two generations. So the whole patch is stepped only that far, and just the few
//! places that have not repeated by then are stepped for the whole span.

use std::collections::BTreeSet;

use super::patch::merge_into;
use super::{CensusContext, Patch, cluster};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, BitGrid, Rect};

/// The period after which nearly all of ash has repeated.
const COMMON_PERIOD: u32 = 2;

/// A cell that has not repeated after `COMMON_PERIOD` can affect others at this distance before the span ends.
const INFLUENCE: u32 = ACTIVITY_SPAN - COMMON_PERIOD;

/// The side of the blocks that are stepped for the whole span. A block's row is one word.
const BLOCK_SIDE: u32 = u64::BITS;

/// Stepping a block alone costs about as much as stepping this many blocks as a part of the whole patch.
const COST_OF_SEPARATE_BLOCK: u64 = 16;

pub struct Occupancy {
    pub ever_live: BitGrid,
    /// The cells that will differ after the span. There is no grid if there are known to be none.
    pub active: Option<BitGrid>,
}

impl Occupancy {
    /// The result covers the patch, and is correct within `exact`. The patch must have a margin of `ACTIVITY_SPAN`
    /// cells round that rectangle, except at a dead border.
    pub fn of(context: &CensusContext, patch: &Patch, exact: Rect) -> Self {
        let next = patch.next();
        let watched = patch.area(exact.grown(INFLUENCE.into())).expect("a patch holds its own middle");
        let blocks = differing_blocks(&patch.cells, &next.next().cells, watched);
        if blocks.len() as u64 * COST_OF_SEPARATE_BLOCK * u64::from(BLOCK_SIDE).pow(2) > patch.cells.size().cells() {
            return Self::over_whole_span(patch.clone());
        }

        let mut occupancy = Self { ever_live: next.cells, active: None };
        merge_into(&mut occupancy.ever_live, &patch.cells, |a, b| a | b);
        for block in blocks {
            if let Some(affected) = block.at(patch.rect.corner()).grown(INFLUENCE.into()).intersection(exact) {
                occupancy.correct(context, patch, affected);
            }
        }
        occupancy
    }

    fn over_whole_span(patch: Patch) -> Self {
        let phases = patch.phases(ACTIVITY_SPAN + 1);
        let mut active = phases[0].cells.clone();
        merge_into(&mut active, &phases[ACTIVITY_SPAN as usize].cells, |a, b| a ^ b);
        let has_activity = active.words().iter().any(|&word| word != 0);
        Self { ever_live: cluster::ever_live(&phases), active: has_activity.then_some(active) }
    }

    /// Steps one rectangle of the patch for the whole span, and replaces what is known of it.
    fn correct(&mut self, context: &CensusContext, patch: &Patch, rect: Rect) {
        let part = patch.part(context.with_margin(rect, ACTIVITY_SPAN));
        let area = part.area(rect).expect("a patch holds its own middle");
        let corner = rect.corner() - patch.rect.corner();
        let Self { ever_live, active } = Self::over_whole_span(part);
        self.ever_live.paste(&ever_live.cropped(area), corner);
        if let Some(active) = active.map(|active| active.cropped(area))
            && active.words().iter().any(|&word| word != 0)
        {
            self.active.get_or_insert_with(|| BitGrid::new(patch.cells.size(), 1)).paste(&active, corner);
        }
    }
}

/// Returns the blocks in which two grids differ within `area`.
fn differing_blocks(a: &BitGrid, b: &BitGrid, area: Area) -> Vec<Area> {
    let first_word = (area.x / BLOCK_SIDE) as usize;
    let last_word = ((area.right() - 1) / BLOCK_SIDE) as usize;
    let mut masks = vec![0; a.stride()];
    masks[first_word..=last_word].fill(u64::MAX);
    masks[first_word] &= !BitGrid::low_bits(area.x % BLOCK_SIDE);
    masks[last_word] &= BitGrid::low_bits((area.right() - 1) % BLOCK_SIDE + 1);

    let mut blocks = BTreeSet::new();
    for y in area.rows() {
        let differences = || a.row(y, 0).iter().zip(b.row(y, 0)).zip(&masks).map(|((a, b), mask)| (a ^ b) & mask);
        // This test of the whole row is vectorised, and nearly every row passes it.
        if differences().fold(0, |all, word| all | word) == 0 {
            continue;
        }
        for (column, _) in differences().enumerate().filter(|&(_, word)| word != 0) {
            blocks.insert((y / BLOCK_SIDE, column as u32));
        }
    }
    let block =
        |(row, column)| Area { x: column * BLOCK_SIDE, y: row * BLOCK_SIDE, width: BLOCK_SIDE, height: BLOCK_SIDE };
    blocks.into_iter().map(block).collect()
}
