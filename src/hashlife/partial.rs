//! Remembers the results of steps that are shorter than a node's full one.

use crate::hashlife::quadtree::{HashIndex, Node, Renumbering, mix};

/// The length of a step, and the parity of the generation that it starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub generations: u64,
    /// Whether the step starts from an odd generation. This is set only under a rule that alternates between even and
    /// odd generations, and only for a span that is shorter than the smallest node's full step.
    pub is_odd: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    result: Node,
    /// The span, as packed by `pack`.
    packed_span: u64,
}

/// A map from a node and a span to the result. Spans of all lengths are kept together, so no result is lost when the
/// length of the steps changes.
pub struct PartialResults {
    /// The first entry is a placeholder, because the index numbers its items from 1.
    entries: Vec<Entry>,
    index: HashIndex,
}

impl PartialResults {
    pub fn new() -> Self {
        Self {
            entries: vec![Entry { node: Node::EMPTY, result: Node::EMPTY, packed_span: 0 }],
            index: HashIndex::new(),
        }
    }

    /// Returns the memory that the map would use with `more` further entries.
    pub fn bytes_with(&self, more: usize) -> u64 {
        let count = self.entries.len() + more;
        (count * size_of::<Entry>()) as u64 + self.index.bytes_with(count)
    }

    pub fn get(&self, node: Node, span: Span) -> Option<Node> {
        let entries = &self.entries;
        let span = pack(span);
        let found = self
            .index
            .find(hash(node, span), |known| (entries[known].node, entries[known].packed_span) == (node, span));
        found.map(|known| entries[known].result)
    }

    /// Remembers a result. The map must not already hold one for this node and span.
    pub fn insert(&mut self, node: Node, span: Span, result: Node) {
        if !self.index.has_room_for(self.entries.len() + 1) {
            self.rebuild_index(1);
        }
        // The entry is known to be new, so it matches none of those that the index has.
        self.index.find_or_add(hash(node, pack(span)), |_| false, self.entries.len());
        self.entries.push(Entry { node, result, packed_span: pack(span) });
    }

    /// Updates the map after a garbage collection. An entry is kept if its node and its result both survived, and
    /// `is_wanted` accepts the node's new number.
    pub fn retain(&mut self, numbers: &Renumbering, is_wanted: impl Fn(Node) -> bool) {
        self.entries.retain_mut(|entry| {
            let Some(node) = numbers.get(entry.node) else { return false };
            let Some(result) = numbers.get(entry.result) else { return false };
            entry.node = node;
            entry.result = result;
            // The placeholder is the entry with the empty node, and it must stay.
            node.is_empty() || is_wanted(node)
        });
        self.entries.shrink_to_fit();
        self.rebuild_index(0);
    }

    fn rebuild_index(&mut self, more: usize) {
        let entries = &self.entries;
        let count = self.entries.len();
        self.index.rebuild(count, count + more, |index| hash(entries[index].node, entries[index].packed_span));
    }
}

/// Packs a span into one word. No step is as long as 2^63 generations, which leaves a bit for the parity.
fn pack(span: Span) -> u64 {
    span.generations << 1 | u64::from(span.is_odd)
}

fn hash(node: Node, span: u64) -> u32 {
    // The second round spreads the span's bits into the low half, which is all that is kept.
    mix(mix(node.bits(), span), 0) as u32
}
