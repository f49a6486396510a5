//! The rules under which objects can be counted.

use super::totalistic::TotalisticRule;
use crate::life::{BitGrid, Edges, Family, Rule};

/// The bit of a 3x3 block that is the cell itself. The bits are in reading order.
const CENTRE: usize = 16;

/// A rule of two states, without B0, that treats all directions alike: Life-like, or in Hensel's notation.
///
/// Its reach is 1, so nothing moves faster than one cell a generation. All the census's margins rely on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsotropicRule {
    /// A bit for each 3x3 block, which is set if its centre lives next.
    table: [u64; 8],
    /// The counts at which a cell lives, wherever its neighbours are.
    always: TotalisticRule,
    /// The counts at which that depends on where they are.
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
    /// Also refuses the surfaces that the census does not know.
    pub fn of_world(rule: &Rule, edges: Edges) -> Result<Self, UnsupportedRule> {
        if edges.is_plain() { Self::of(rule) } else { Err(UnsupportedRule::Surface(edges)) }
    }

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
        let moved = |block: usize, to: [usize; 9]| (0..9).map(|bit| (block >> bit & 1) << to[bit]).sum();
        // A flip and a transposition make all eight orientations between them.
        let mirrors = [[2, 1, 0, 5, 4, 3, 8, 7, 6], [0, 3, 6, 1, 4, 7, 2, 5, 8]];
        if (0..512).any(|block| mirrors.iter().any(|&to| lives(moved(block, to)) != lives(block))) {
            return refuse("does not treat all directions of the square grid alike");
        }
        let counts = |centre: usize, outcome: bool| {
            let blocks = (0..512).filter(|&block| block & CENTRE == centre && lives(block) == outcome);
            blocks.fold(0, |counts: u16, block| counts | 1 << (block & !CENTRE).count_ones())
        };
        let [born, unborn, kept, lost] =
            [(0, true), (0, false), (CENTRE, true), (CENTRE, false)].map(|(centre, outcome)| counts(centre, outcome));
        Ok(Self {
            table: std::array::from_fn(|word| (0..64).map(|bit| u64::from(lives(64 * word + bit)) << bit).sum()),
            always: TotalisticRule { birth: born & !unborn, survival: kept & !lost },
            sometimes: TotalisticRule { birth: born & unborn, survival: kept & lost },
        })
    }

    /// `block` has a bit for each of 3x3 cells, in reading order.
    pub(super) fn is_live_next(&self, block: usize) -> bool {
        self.table[block / 64] >> (block % 64) & 1 != 0
    }

    /// How many columns to each side a cell can interact with one that is `rows` (0 to 2) above or below it.
    ///
    /// Two cells at opposite corners of a dead cell interact only if one or both alone give birth there. Otherwise a
    /// birth needs a third neighbour, which is near them both and so links them anyway.
    pub fn interaction_width(&self, rows: u32) -> u32 {
        if rows == 2 && !self.is_live_next(1) && !self.is_live_next(1 | 1 << 8) { 1 } else { 2 }
    }

    /// The next generation. Along each axis the grid wraps, or has a dead border.
    pub(super) fn step(&self, cells: &BitGrid, wraps: [bool; 2]) -> BitGrid {
        let mut next = self.always.step(cells, wraps);
        if self.sometimes != TotalisticRule::default() {
            for (x, y, _) in self.sometimes.step(cells, wraps).cells() {
                if self.is_live_next(block_at(cells, x, y, wraps)) {
                    next.set_state(x, y, 1);
                }
            }
        }
        next
    }
}

fn block_at(cells: &BitGrid, x: u32, y: u32, [wraps_across, wraps_down]: [bool; 2]) -> usize {
    let beside = |at: u32, length: u32, wraps: bool| {
        let before = at.checked_sub(1).or(wraps.then_some(length - 1));
        [before, Some(at), if at + 1 < length { Some(at + 1) } else { wraps.then_some(0) }]
    };
    let columns = beside(x, cells.size().width(), wraps_across);
    let mut block = 0;
    for (row, y) in beside(y, cells.size().height(), wraps_down).into_iter().enumerate() {
        let Some(words) = y.map(|y| cells.row(y, 0)) else { continue };
        for (column, x) in columns.into_iter().enumerate() {
            block |= x.map_or(0, |x| (words[x as usize / 64] >> (x % 64)) as usize & 1) << (3 * row + column);
        }
    }
    block
}
