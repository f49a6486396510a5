//! A rule as a decision tree over the states of the 3x3 block, in which equal nodes are shared.

use foldhash::HashMap;

/// The block's cells are numbered in reading order, from the north-west.
pub const CENTRE: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct RuleTree {
    pub states: usize,
    /// The cell that each level asks about, from the root down.
    pub inputs: Vec<usize>,
    /// A node is a run of these, one for each state, and is known by where that starts. An entry is a node of the next
    /// level or, on the last level, the middle cell's next state.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl RuleTree {
    pub fn next_state(&self, block: &[u8; 9]) -> u8 {
        self.inputs.iter().fold(self.root, |node, &cell| self.children(node)[usize::from(block[cell])]) as u8
    }

    pub fn children(&self, node: u32) -> &[u32] {
        &self.entries[node as usize..][..self.states]
    }
}

/// Makes a tree from its leaves up.
#[derive(Default)]
pub struct TreeBuilder {
    entries: Vec<u32>,
    nodes: HashMap<Box<[u32]>, u32>,
}

impl TreeBuilder {
    pub fn node(&mut self, children: &[u32]) -> u32 {
        if let Some(&node) = self.nodes.get(children) {
            return node;
        }
        let node = self.entries.len() as u32;
        self.entries.extend(children);
        self.nodes.insert(children.into(), node);
        node
    }

    pub fn finish(self, states: usize, inputs: Vec<usize>, root: u32) -> RuleTree {
        RuleTree { states, inputs, entries: self.entries, root }
    }
}
