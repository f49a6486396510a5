//! A rule as a decision tree over the states of the 3x3 block, in which equal nodes are shared.

use foldhash::HashMap;

/// The number of the middle cell. The block's cells are numbered in reading order, from the north-west.
pub const CENTRE: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct RuleTree {
    pub states: usize,
    /// The cell that each level asks about, from the root down.
    pub inputs: Vec<usize>,
    /// The entries of all the nodes. A node is a run of one entry for each state, and is identified by the index at
    /// which that run starts. An entry is a node of the next level or, on the last level, the middle cell's next state.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl RuleTree {
    pub fn next_state(&self, block: &[u8; 9]) -> u8 {
        self.inputs.iter().fold(self.root, |node, &cell| self.children(node)[usize::from(block[cell])]) as u8
    }

    /// Returns the rule as a table of next states, indexed by a cell's state and then by its number of neighbours in
    /// state 1.
    ///
    /// Returns `None` if the next state depends on anything else, or if empty space does not stay empty. It also does
    /// so for more than four states, because it has to try every possible block.
    pub fn by_count(&self) -> Option<Vec<[u8; 9]>> {
        if self.states > 4 {
            return None;
        }
        let last_state = (self.states - 1) as u8;
        let mut found = vec![[None; 9]; self.states];
        // A rule that fills empty space will conflict with this entry.
        found[0][0] = Some(0);
        // Two bits of `digits` give the state of each of the nine cells.
        for digits in 0..1u32 << 18 {
            let block = std::array::from_fn(|cell| last_state.min((digits >> (2 * cell)) as u8 & 3));
            let count = block.iter().filter(|&&state| state == 1).count() - usize::from(block[CENTRE] == 1);
            let next = self.next_state(&block);
            if *found[usize::from(block[CENTRE])][count].get_or_insert(next) != next {
                return None;
            }
        }
        Some(found.into_iter().map(|row| row.map(|next| next.expect("every count was tried"))).collect())
    }

    pub fn children(&self, node: u32) -> &[u32] {
        &self.entries[node as usize..][..self.states]
    }
}

/// Makes a tree from its leaves up.
#[derive(Default)]
pub struct RuleTreeBuilder {
    entries: Vec<u32>,
    nodes: HashMap<Box<[u32]>, u32>,
}

impl RuleTreeBuilder {
    /// Returns the identifier of the node with these children, which is added unless it already exists.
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
