//! The rules under which objects can be counted.

use super::totalistic::{TotalisticRule, Wrapping};
use crate::life::{BitGrid, Edges, Family, Rule};

/// The bit of a 3x3 block that is the cell itself. The bits are in reading order.
const CENTRE: usize = 16;

/// The bits of two opposite corners of a 3x3 block.
const TOP_LEFT: usize = 1;
const BOTTOM_RIGHT: usize = 1 << 8;

/// The number of different 3x3 blocks.
const BLOCKS: usize = 512;

/// Two symmetries of a 3x3 block, each given as the position to which every bit moves. Together they generate all
/// eight orientations.
const FLIP: [usize; 9] = [2, 1, 0, 5, 4, 3, 8, 7, 6];
const TRANSPOSE: [usize; 9] = [0, 3, 6, 1, 4, 7, 2, 5, 8];

/// A rule of two states, without B0, that treats all directions alike: Life-like, or in Hensel's notation.
///
/// Its range is 1, so nothing moves faster than one cell a generation. All the census's margins rely on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsotropicRule {
    /// A bit for each 3x3 block, which is set if its centre lives next.
    table: [u64; 8],
    /// The neighbour counts at which a cell lives next, wherever those neighbours are.
    always: TotalisticRule,
    /// The neighbour counts at which the outcome depends on where the neighbours are, so that `table` is needed.
    sometimes: TotalisticRule,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnsupportedRule {
    #[error(
        "the rule {rule} {fault}, but settling and counting need a Life-like or isotropic rule without B0, such as B3/S23"
    )]
    Rule { rule: String, fault: &'static str },
    #[error("this world is a {0}, but settling and counting need a plain torus, a dead border or the open plane")]
    Surface(Edges),
}

impl IsotropicRule {
    /// Converts a world's rule as `of` does, and also fails if the census does not support the world's edges.
    pub fn of_world(rule: &Rule, edges: Edges) -> Result<Self, UnsupportedRule> {
        if edges.is_plain() { Self::of(rule) } else { Err(UnsupportedRule::Surface(edges)) }
    }

    /// Converts `rule`, or returns the reason why the census does not support it.
    pub fn of(rule: &Rule) -> Result<Self, UnsupportedRule> {
        let refuse = |fault| Err(UnsupportedRule::Rule { rule: rule.to_string(), fault });
        match rule.family() {
            Family::Block(_) => {}
            Family::Larger(_) => return refuse("is Larger than Life"),
            Family::Table(_) => return refuse("is a rule table"),
        }
        if rule.states() > 2 {
            return refuse("has more than two states");
        }
        if rule.has_b0() {
            return refuse("has B0");
        }
        let lives = |block: usize| rule.is_live_next(block, 0);
        let is_symmetric = |symmetry| (0..BLOCKS).all(|block| lives(permuted(block, symmetry)) == lives(block));
        if !is_symmetric(FLIP) || !is_symmetric(TRANSPOSE) {
            return refuse("does not treat all directions of the square grid alike");
        }

        let mut table = [0; BLOCKS / 64];
        // These collect the neighbour counts at which some block's centre lives next, and at which some block's dies.
        let mut can_live = TotalisticRule::default();
        let mut can_die = TotalisticRule::default();
        for block in 0..BLOCKS {
            let counts = if lives(block) {
                table[block / 64] |= 1 << (block % 64);
                &mut can_live
            } else {
                &mut can_die
            };
            let neighbours = (block & !CENTRE).count_ones();
            if block & CENTRE == 0 {
                counts.birth |= 1 << neighbours;
            } else {
                counts.survival |= 1 << neighbours;
            }
        }
        Ok(Self {
            table,
            always: TotalisticRule {
                birth: can_live.birth & !can_die.birth,
                survival: can_live.survival & !can_die.survival,
            },
            sometimes: TotalisticRule {
                birth: can_live.birth & can_die.birth,
                survival: can_live.survival & can_die.survival,
            },
        })
    }

    /// Returns whether the centre of a 3x3 block is live in the next generation. `block` has a bit for each cell, in
    /// reading order.
    pub(super) fn is_live_next(&self, block: usize) -> bool {
        self.table[block / 64] >> (block % 64) & 1 != 0
    }

    /// Returns the maximum horizontal distance at which two cells can interact, if they are `rows` (0 to 2) apart.
    ///
    /// Two cells at opposite corners of a dead cell interact only if one or both alone give birth there. Otherwise a
    /// birth needs a third neighbour, which is near them both and so links them anyway.
    pub fn interaction_width(&self, rows: u32) -> u32 {
        if rows == 2 && !self.is_live_next(TOP_LEFT) && !self.is_live_next(TOP_LEFT | BOTTOM_RIGHT) { 1 } else { 2 }
    }

    /// Returns the next generation of `cells`. `wraps` says for x and for y whether the grid wraps round. If it does
    /// not, it has a dead border.
    pub(super) fn step(&self, cells: &BitGrid, wrapping: Wrapping) -> BitGrid {
        let mut next = self.always.step(cells, wrapping);
        if self.sometimes == TotalisticRule::default() {
            return next;
        }
        let undecided = self.sometimes.step(cells, wrapping);
        for y in cells.size().area().rows() {
            for (left, &word) in (0..).step_by(64).zip(undecided.row(y, 0)) {
                let mut rest = word;
                let mut live = 0;
                while rest != 0 {
                    let bit = rest.trailing_zeros();
                    rest &= rest - 1;
                    live |= u64::from(self.is_live_next(block_at(cells, left + bit, y, wrapping))) << bit;
                }
                next.row_mut(y, 0)[left as usize / 64] |= live;
            }
        }
        next
    }
}

/// Returns `block` with each bit moved to the position that `destinations` gives for it.
fn permuted(block: usize, destinations: [usize; 9]) -> usize {
    (0..9).map(|bit| (block >> bit & 1) << destinations[bit]).sum()
}

/// Returns the 3x3 block round `(x, y)`, with a bit for each cell in reading order.
#[inline(always)]
fn block_at(cells: &BitGrid, x: u32, y: u32, wrapping: Wrapping) -> usize {
    if x == 0 || y == 0 || x + 1 == cells.size().width() || y + 1 == cells.size().height() {
        return block_at_edge(cells, x, y, wrapping);
    }
    let three_cells = |y: u32| BitGrid::bits_at(cells.row(y, 0), x - 1) as usize & 7;
    three_cells(y - 1) | three_cells(y) << 3 | three_cells(y + 1) << 6
}

/// Like `block_at`, for a block that may reach beyond the grid.
fn block_at_edge(cells: &BitGrid, x: u32, y: u32, wrapping: Wrapping) -> usize {
    // Returns the coordinates before, at and after `at` along one axis. One that is beyond a dead border is `None`.
    let beside = |at: u32, length: u32, wraps: bool| {
        let before = if at > 0 { Some(at - 1) } else { wraps.then_some(length - 1) };
        let after = if at + 1 < length { Some(at + 1) } else { wraps.then_some(0) };
        [before, Some(at), after]
    };
    let columns = beside(x, cells.size().width(), wrapping.across);
    let mut block = 0;
    for (row, y) in beside(y, cells.size().height(), wrapping.down).into_iter().enumerate() {
        let Some(y) = y else { continue };
        let words = cells.row(y, 0);
        for (column, x) in columns.into_iter().enumerate() {
            let bit = x.map_or(0, |x| (words[x as usize / 64] >> (x % 64)) as usize & 1);
            block |= bit << (3 * row + column);
        }
    }
    block
}
