//! Which nodes a garbage collection keeps, and their numbers afterwards.

use super::Node;

/// A bit for each branch and each leaf of a store. A marked node's descendants are marked too.
pub struct Marks {
    /// For the branches, and then for the leaves.
    bits: [Vec<u64>; 2],
    pub(super) keeps_results: bool,
}

impl Marks {
    /// Only the empty node is marked at first, since it keeps its place. `counts` are those of a store's branches and leaves.
    pub(super) fn with_counts(counts: [usize; 2], keeps_results: bool) -> Self {
        let mut bits = counts.map(|count| vec![0; count.div_ceil(64)]);
        for bits in &mut bits {
            bits[0] = 1;
        }
        Self { bits, keeps_results }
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

    /// How many branches and how many leaves are marked.
    pub fn counts(&self) -> [usize; 2] {
        self.bits.each_ref().map(|bits| bits.iter().map(|word| word.count_ones() as usize).sum())
    }

    pub(super) fn renumbering(self) -> Renumbering {
        let running_sum = |sum: &mut u32, word: &u64| Some(std::mem::replace(sum, *sum + word.count_ones()));
        Renumbering {
            before: self.bits.each_ref().map(|bits| bits.iter().scan(0, running_sum).collect()),
            bits: self.bits,
        }
    }
}

/// The marked nodes keep their order, so a node's new number is the count of marks before it.
pub struct Renumbering {
    bits: [Vec<u64>; 2],
    /// The marks before each word of `bits`.
    before: [Vec<u32>; 2],
}

impl Renumbering {
    /// Returns `None` for a node that was freed.
    pub fn get(&self, old: Node) -> Option<Node> {
        let kind = usize::from(old.is_leaf());
        let word = old.index() / 64;
        let bit = 1u64 << (old.index() % 64);
        let bits = self.bits[kind][word];
        let index = (self.before[kind][word] + (bits & (bit - 1)).count_ones()) as usize;
        (bits & bit != 0).then(|| if old.is_leaf() { Node::leaf(index) } else { Node::branch(index) })
    }

    pub fn of(&self, marked: Node) -> Node {
        self.get(marked).expect("it was marked")
    }

    pub(super) fn old_branches(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.bits[0])
    }

    pub(super) fn old_leaves(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.bits[1])
    }
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}
