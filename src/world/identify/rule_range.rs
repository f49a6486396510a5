//! Finds the isotropic rules under which a pattern behaves the same. Those are the rules that agree with its own on
//! every 3x3 block that occurs in it.

use foldhash::HashSet;

use super::snapshot::{PADDING, PaddedSquare, Snapshot};
use crate::hashlife::quadtree::LEAF_SIDE;
use crate::life::{BitGrid, Rule};

/// The squares that have been looked at are forgotten once there are so many, which bounds the memory.
const MAX_KNOWN_SQUARES: usize = 1 << 16;

pub struct SeenBlocks {
    /// Whether each block has occurred, by its nine cells in reading order.
    seen: [bool; 512],
    /// Most of a pattern is the same in every generation, and need not be looked at again.
    known_squares: HashSet<PaddedSquare>,
}

impl SeenBlocks {
    pub fn new() -> Self {
        let mut seen = [false; 512];
        // Every pattern is surrounded by empty space.
        seen[0] = true;
        Self { seen, known_squares: HashSet::default() }
    }

    pub fn add(&mut self, snapshot: &Snapshot) {
        if self.known_squares.len() > MAX_KNOWN_SQUARES {
            self.known_squares.clear();
        }
        for (corner, _) in snapshot.squares() {
            let rows = snapshot.padded(corner);
            if self.known_squares.insert(rows) {
                self.add_square(&rows);
            }
        }
    }

    /// Notes every block that overlaps a square and is not empty.
    fn add_square(&mut self, rows: &PaddedSquare) {
        let first = PADDING - 2;
        let left_columns = BitGrid::low_bits(LEAF_SIDE as u32 + 2) << first;
        for three in rows[first..PADDING + LEAF_SIDE + 2].windows(3) {
            let any = three[0] | three[1] | three[2];
            let mut rest = (any | any >> 1 | any >> 2) & left_columns;
            while rest != 0 {
                let x = rest.trailing_zeros();
                rest &= rest - 1;
                let block = three.iter().rfold(0, |block, row| block << 3 | row >> x & 7);
                self.seen[block as usize] = true;
            }
        }
    }

    /// Returns the smallest and the largest isotropic rule that treat the blocks that were seen as `rule` does.
    pub fn rule_range(&self, rule: &Rule) -> [Rule; 2] {
        let seen_with_outcome = |outcome: bool| {
            (0..self.seen.len()).filter(move |&block| self.seen[block] && rule.is_live_next(block, 0) == outcome)
        };
        [Rule::isotropic_with(seen_with_outcome(true)), Rule::isotropic_without(seen_with_outcome(false))]
    }
}
