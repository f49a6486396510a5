//! Steps a tile of 64x64 cells under any rule of the 3x3 block. HashLife and the CPU's general path share it.

use std::sync::Arc;

use super::Rule;
use super::circuit::rows::{EMPTY_ROWS, MAX_ROWS, RowCircuit, Rows};
use super::circuit::{Circuit, TreeCircuit};
use super::rule_table::RuleTree;

#[derive(Clone)]
pub enum TileRule {
    /// For even and for odd generations, or one for both.
    Circuits(Vec<RowCircuit>),
    Lookup(Box<TreeLookup>),
}

impl TileRule {
    /// A rule table whose circuit would have more than `most_gates` is looked up cell by cell.
    pub fn new(rule: &Rule, most_gates: usize) -> Self {
        let Some(table) = rule.table().filter(|_| !rule.has_circuit()) else {
            return Self::Circuits(Circuit::phases(rule).into_iter().map(RowCircuit::new).collect());
        };
        match TreeCircuit::new(&table.tree, most_gates) {
            Some(circuit) => Self::Circuits(vec![RowCircuit::of_tree(circuit)]),
            None => Self::Lookup(Box::new(TreeLookup::new(table.tree.clone()))),
        }
    }

    /// Works out the first `side` rows of the next generation, and of those at least the middle `side` columns. Each
    /// row is written where the one above it was. Unless `is_new`, the tile is the one from the last call.
    #[inline(always)]
    pub fn step(&mut self, planes: &mut [Rows], side: usize, is_odd: bool, is_new: bool) {
        match self {
            Self::Circuits(circuits) => {
                let phase = usize::from(is_odd) % circuits.len();
                circuits[phase].step(planes, side);
            }
            Self::Lookup(lookup) => lookup.step(planes, side, is_new),
        }
    }
}

/// Walks the tree only for the cells beside those that changed in the last generation.
#[derive(Clone)]
pub struct TreeLookup {
    tree: Arc<RuleTree>,
    fills_empty_space: bool,
    /// For each level of the tree, how far its cell is in `states` from the block's first.
    offsets: Vec<usize>,
    changed: Rows,
    /// A byte for each cell, in the rows that have been needed.
    states: [[u64; 8]; MAX_ROWS],
}

impl TreeLookup {
    fn new(tree: Arc<RuleTree>) -> Self {
        let offsets = tree.inputs.iter().map(|cell| 64 * (cell / 3) + cell % 3).collect();
        let fills_empty_space = tree.next_state(&[0; 9]) != 0;
        Self { tree, fills_empty_space, offsets, changed: EMPTY_ROWS, states: [[0; 8]; MAX_ROWS] }
    }

    #[inline(always)]
    fn step(&mut self, planes: &mut [Rows], side: usize, is_new: bool) {
        if is_new {
            let in_empty_space = if self.fills_empty_space { u64::MAX } else { 0 };
            self.changed = std::array::from_fn(|y| planes.iter().fold(in_empty_space, |any, plane| any | plane[y]));
        }
        let columns = u64::MAX >> (64 - side) << (32 - side / 2);
        let mut unpacked = 0;
        for y in 0..side {
            let near = self.changed[y] | self.changed[y + 1] | self.changed[y + 2];
            let mut unsure = (near << 1 | near | near >> 1) & columns;
            if unsure != 0 {
                for y in unpacked.max(y)..y + 3 {
                    self.states[y] = unpack(planes, y);
                }
                unpacked = y + 3;
            }
            for plane in planes.iter_mut() {
                plane[y] = plane[y + 1];
            }
            self.changed[y] = 0;
            while unsure != 0 {
                let x = unsure.trailing_zeros() as usize;
                unsure &= unsure - 1;
                let block: &[u8] = &bytemuck::cast_slice(&self.states)[64 * y + x - 1..];
                let ask = |node: u32, &offset: &usize| self.tree.entries[node as usize + usize::from(block[offset])];
                let flips = self.offsets.iter().fold(self.tree.root, ask) ^ u32::from(block[65]);
                if flips != 0 {
                    self.changed[y] |= 1 << x;
                    for (bit, plane) in (0..).zip(&mut *planes) {
                        plane[y] ^= u64::from(flips >> bit & 1) << x;
                    }
                }
            }
        }
    }
}

/// A row's states, a byte each.
#[inline(always)]
fn unpack(planes: &[Rows], y: usize) -> [u64; 8] {
    /// Bit `i` of a byte goes to the lowest bit of byte `i`.
    static SPREAD: [u64; 256] = {
        let mut table = [0; 256];
        let mut index = 1;
        while index < 256 {
            table[index] = table[index >> 1] << 8 | index as u64 & 1;
            index += 1;
        }
        table
    };
    let mut states = [0; 8];
    for (bit, plane) in planes.iter().enumerate() {
        for (states, byte) in states.iter_mut().zip(plane[y].to_le_bytes()) {
            *states |= SPREAD[usize::from(byte)] << bit;
        }
    }
    states
}
