//! Remembers the results of steps that are shorter than a node's full one.

use crate::hashlife::quadtree::{HashIndex, Node, Renumbering, mix};

/// Some generations, on from an even or an odd one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub generations: u64,
    /// It is only ever set under a rule that alternates, and only for a span that is shorter than any full step.
    pub is_odd: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    result: Node,
    span: u64,
}

/// It holds spans of any lengths together, so a change of speed loses nothing.
pub struct PartialResults {
    /// The first is unused, since the index numbers its items from 1.
    entries: Vec<Entry>,
    index: HashIndex,
}

impl PartialResults {
    pub fn new() -> Self {
        Self { entries: vec![Entry { node: Node::EMPTY, result: Node::EMPTY, span: 0 }], index: HashIndex::new() }
    }

    pub fn bytes_with(&self, more: usize) -> u64 {
        let count = self.entries.len() + more;
        (count * size_of::<Entry>()) as u64 + self.index.bytes_with(count)
    }

    pub fn get(&self, node: Node, span: Span) -> Option<Node> {
        let entries = &self.entries;
        let span = key(span);
        let found =
            self.index.find(hash(node, span), |known| (entries[known].node, entries[known].span) == (node, span));
        found.map(|known| entries[known].result)
    }

    /// It must not be there yet.
    pub fn insert(&mut self, node: Node, span: Span, result: Node) {
        if !self.index.has_room_for(self.entries.len() + 1) {
            self.rebuild_index(1);
        }
        self.index.find_or_add(hash(node, key(span)), |_| false, self.entries.len());
        self.entries.push(Entry { node, result, span: key(span) });
    }

    /// Keeps those whose node and result both survived a collection, if the node `is_wanted` by its new number.
    pub fn retain(&mut self, numbers: &Renumbering, is_wanted: impl Fn(Node) -> bool) {
        self.entries.retain_mut(|entry| {
            let renumbered = numbers.get(entry.node).zip(numbers.get(entry.result));
            let kept = renumbered.filter(|&(node, _)| node.is_empty() || is_wanted(node));
            kept.inspect(|&pair| (entry.node, entry.result) = pair).is_some()
        });
        self.entries.shrink_to_fit();
        self.rebuild_index(0);
    }

    fn rebuild_index(&mut self, more: usize) {
        let entries = &self.entries;
        let count = self.entries.len();
        self.index.rebuild(count, count + more, |index| hash(entries[index].node, entries[index].span));
    }
}

/// No step is as long as 2^63 generations, which leaves a bit for the parity.
fn key(span: Span) -> u64 {
    span.generations << 1 | u64::from(span.is_odd)
}

fn hash(node: Node, span: u64) -> u32 {
    mix(mix(node.bits(), span), 0) as u32
}
