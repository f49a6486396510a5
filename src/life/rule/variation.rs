//! Makes one isotropic rule from another, by changing what happens at some arrangements of neighbours.

use super::table::{BlockBits, CENTRE, FULL, Neighbourhood, TransitionTable};
use super::{Family, Rule, counts, hensel};

/// The two halves of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Birth,
    Survival,
}

/// For how many of the arrangements of some number of neighbours a cell lives next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    None,
    Some,
    All,
}

/// A rule of the 3x3 block that treats all directions alike, in a form that can be changed.
#[derive(Clone)]
pub struct EditableRule {
    table: TransitionTable,
    states: u16,
}

impl EditableRule {
    pub fn of(rule: &Rule) -> Option<Self> {
        let Family::Block(table) = rule.family() else { return None };
        let is_isotropic =
            |block: BlockBits| hensel::images(block).iter().all(|image| table[image | block & CENTRE] == table[block]);
        (0..=FULL).all(is_isotropic).then(|| Self { table: **table, states: rule.states() })
    }

    fn blocks(transition: Transition, neighbours: u32) -> impl Iterator<Item = BlockBits> {
        let centre = if transition == Transition::Birth { 0 } else { CENTRE };
        (0..=FULL).filter(move |block| block & CENTRE == centre && (block & !CENTRE).count_ones() == neighbours)
    }

    pub fn coverage(&self, transition: Transition, neighbours: u32) -> Coverage {
        if Self::blocks(transition, neighbours).all(|block| self.table[block]) {
            Coverage::All
        } else if Self::blocks(transition, neighbours).any(|block| self.table[block]) {
            Coverage::Some
        } else {
            Coverage::None
        }
    }

    /// Turns every arrangement of so many neighbours on, or turns them all off if they are all on. There must be at
    /// least one neighbour for a birth.
    pub fn toggle(&mut self, transition: Transition, neighbours: u32) {
        let lives = self.coverage(transition, neighbours) != Coverage::All;
        for block in Self::blocks(transition, neighbours) {
            self.table[block] = lives;
        }
    }

    /// Reverses what happens at one arrangement of so many neighbours, in all its orientations. Any number can be the
    /// `choice` of the arrangement.
    pub fn flip_arrangement(&mut self, transition: Transition, neighbours: u32, choice: u64) {
        let blocks: Vec<BlockBits> = Self::blocks(transition, neighbours).collect();
        let block = blocks[(choice % blocks.len() as u64) as usize];
        let lives = !self.table[block];
        for image in hensel::images(block) {
            self.table[image | block & CENTRE] = lives;
        }
    }

    pub fn to_rule(&self) -> Rule {
        let birth = std::array::from_fn(|block| self.table[block & !CENTRE]);
        let survival = std::array::from_fn(|block| self.table[block | CENTRE]);
        Rule::new(counts::of_parts(&birth, &survival, self.states, Neighbourhood::Moore)).expect("no change adds B0")
    }
}
