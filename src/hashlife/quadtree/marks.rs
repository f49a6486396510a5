//! Which nodes a garbage collection keeps, and their numbers afterwards.

use super::{Node, NodeCounts};

/// The indices of the two kinds of node in the arrays below. They are the values of `usize::from(node.is_leaf())`.
const BRANCHES: usize = 0;
const LEAVES: usize = 1;

/// Whether marking a branch also marks the result that HashLife has computed for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    Keep,
    Discard,
}

/// A bit for each branch and each leaf of a store. A marked node's descendants are marked too.
pub struct Marks {
    /// The bit sets for `BRANCHES` and for `LEAVES`.
    bits: [Vec<u64>; 2],
    pub(super) results: Results,
}

impl Marks {
    /// Creates marks for a store with these numbers of nodes. The empty node is marked from the start, because it must
    /// keep its number.
    pub(super) fn with_counts(counts: NodeCounts, results: Results) -> Self {
        let mut bits = [counts.branches, counts.leaves].map(|count| vec![0; count.div_ceil(64)]);
        for bits in &mut bits {
            bits[0] = 1;
        }
        Self { bits, results }
    }

    /// Marks one node, and returns whether it was unmarked.
    #[inline]
    pub(super) fn insert(&mut self, node: Node) -> bool {
        let word = &mut self.bits[usize::from(node.is_leaf())][node.index() / 64];
        let bit = 1 << (node.index() % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Returns the numbers of marked branches and leaves.
    pub fn node_counts(&self) -> NodeCounts {
        NodeCounts { branches: count_set_bits(&self.bits[BRANCHES]), leaves: count_set_bits(&self.bits[LEAVES]) }
    }

    pub(super) fn renumbering(self) -> Renumbering {
        let marks_before = self.bits.each_ref().map(|words| set_bits_before_each(words));
        Renumbering { marks_before, bits: self.bits }
    }
}

/// A map from the numbers that nodes had before a garbage collection to those that they have after it. The marked nodes
/// keep their order, so a node's new index is the number of marks before it.
pub struct Renumbering {
    bits: [Vec<u64>; 2],
    /// The number of marks before each word of `bits`.
    marks_before: [Vec<u32>; 2],
}

impl Renumbering {
    /// Returns a node's new number, or `None` if the node was freed.
    pub fn get(&self, old: Node) -> Option<Node> {
        let kind = usize::from(old.is_leaf());
        let word = old.index() / 64;
        let bit = 1u64 << (old.index() % 64);
        let bits = self.bits[kind][word];
        let index = (self.marks_before[kind][word] + (bits & (bit - 1)).count_ones()) as usize;
        if bits & bit == 0 {
            return None;
        }
        Some(if old.is_leaf() { Node::leaf(index) } else { Node::branch(index) })
    }

    /// Returns the new number of a node that is known to have been marked.
    pub fn of(&self, marked: Node) -> Node {
        self.get(marked).expect("it was marked")
    }

    /// Returns the old indices of the marked branches, in order.
    pub(super) fn old_branches(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.bits[BRANCHES])
    }

    /// Returns the old indices of the marked leaves, in order.
    pub(super) fn old_leaves(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.bits[LEAVES])
    }
}

fn count_set_bits(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// Returns, for each word, the number of set bits in the words before it.
fn set_bits_before_each(words: &[u64]) -> Vec<u32> {
    let mut counts = Vec::with_capacity(words.len());
    let mut total = 0;
    for word in words {
        counts.push(total);
        total += word.count_ones();
    }
    counts
}

/// Returns the positions of the set bits, in ascending order.
fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}
