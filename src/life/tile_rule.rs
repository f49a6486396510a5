//! Steps a tile of 64x64 cells under any rule of the 3x3 block. HashLife and the CPU's general path share it.

use std::sync::Arc;

use super::Rule;
use super::circuit::rows::{EMPTY_ROWS, MAX_ROWS, RowCircuit, Rows};
use super::circuit::{Circuit, TreeCircuit};
use super::rule_table::RuleTree;

/// A rule in a form that can step a tile.
#[derive(Clone)]
pub enum TileRule {
    /// The circuits for even and for odd generations, or one circuit for both.
    Circuits(Vec<RowCircuit>),
    /// A rule table that has no small enough circuit.
    Lookup(Box<TreeLookup>),
}

impl TileRule {
    /// Prepares `rule` for stepping. A rule table whose circuit would need more than `max_gates` gates is looked up
    /// cell by cell instead.
    pub fn new(rule: &Rule, max_gates: usize) -> Self {
        let table = match rule.table() {
            Some(table) if !rule.has_circuit() => table,
            _ => return Self::Circuits(Circuit::phases(rule).into_iter().map(RowCircuit::new).collect()),
        };
        match TreeCircuit::new(&table.tree, max_gates) {
            Some(circuit) => Self::Circuits(vec![RowCircuit::of_tree(circuit)]),
            None => Self::Lookup(Box::new(TreeLookup::new(table.tree.clone()))),
        }
    }

    /// Steps the tile by one generation, in place. It computes `side` rows, and in them at least the middle `side`
    /// columns. The result moves up by a row: the new row `y` is the successor of the old row `y + 1`.
    ///
    /// `is_odd` says whether the present generation is odd. `is_new` must be set unless `planes` still holds the result
    /// of the last call.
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

/// Steps cells by looking them up in a rule's tree. Only the cells at or beside a change in the last generation are
/// looked up.
#[derive(Clone)]
pub struct TreeLookup {
    tree: Arc<RuleTree>,
    fills_empty_space: bool,
    /// For each level of the tree, the distance in bytes of `states` from a 3x3 block's north-west cell to the cell
    /// that the level asks about.
    offsets: Vec<usize>,
    /// A bit for each cell that changed in the last generation.
    changed: Rows,
    /// The cells' states, a byte each. A row is unpacked into this only when it is needed.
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
            // A new tile has no last generation, so every occupied cell counts as changed. So does every empty cell, if
            // the rule fills empty space.
            let in_empty_space = if self.fills_empty_space { u64::MAX } else { 0 };
            self.changed = std::array::from_fn(|y| planes.iter().fold(in_empty_space, |any, plane| any | plane[y]));
        }
        let columns = u64::MAX >> (64 - side) << (32 - side / 2);
        let mut unpacked_end = 0;
        for y in 0..side {
            let near = self.changed[y] | self.changed[y + 1] | self.changed[y + 2];
            let mut to_look_up = (near << 1 | near | near >> 1) & columns;
            if to_look_up != 0 {
                for y in unpacked_end.max(y)..y + 3 {
                    self.states[y] = unpack(planes, y);
                }
                unpacked_end = y + 3;
            }
            for plane in planes.iter_mut() {
                plane[y] = plane[y + 1];
            }
            self.changed[y] = 0;
            while to_look_up != 0 {
                let x = to_look_up.trailing_zeros() as usize;
                to_look_up &= to_look_up - 1;
                let block: &[u8] = &bytemuck::cast_slice(&self.states)[64 * y + x - 1..];
                let descend =
                    |node: u32, &offset: &usize| self.tree.entries[node as usize + usize::from(block[offset])];
                // Rows are 64 bytes apart, so the block's middle cell is at offset 65.
                let flipped_bits = self.offsets.iter().fold(self.tree.root, descend) ^ u32::from(block[65]);
                if flipped_bits != 0 {
                    self.changed[y] |= 1 << x;
                    for (bit, plane) in (0..).zip(&mut *planes) {
                        plane[y] ^= u64::from(flipped_bits >> bit & 1) << x;
                    }
                }
            }
        }
    }
}

/// Returns the states of row `y`, a byte for each cell.
#[inline(always)]
fn unpack(planes: &[Rows], y: usize) -> [u64; 8] {
    /// Maps a byte to a word in which bit `i` of the byte has become the lowest bit of byte `i`.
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
