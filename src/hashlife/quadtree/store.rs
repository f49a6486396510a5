//! `Store`: holds each distinct node once.

use super::index::{HashIndex, mix};
use super::marks::{Marks, Renumbering};
use super::{LEAF_SIDE, LeafPlane, Node, NodeCounts, huge_pages};
use crate::support::prefetch::prefetch;

#[derive(Clone, Copy)]
struct Branch {
    children: [Node; 4],
    /// The result of the branch's full HashLife step, or `Node::NONE` if that has not been computed. It is stored next
    /// to the children so that one cache miss fetches both.
    result: Node,
}

/// The nodes of one or more trees. Branches and leaves are numbered separately, each in the order in which they were
/// made, so a branch has a higher number than the branches among its children. The first branch and the first leaf both
/// stand for `Node::EMPTY`, which is the empty square of every level.
pub struct Store {
    /// The number of bits in a cell's state. A leaf has one bitmap for each.
    planes: usize,
    branches: Vec<Branch>,
    branch_index: HashIndex,
    /// Each leaf's planes, one after another.
    leaves: Vec<LeafPlane>,
    leaf_count: usize,
    leaf_index: HashIndex,
}

impl Store {
    /// The maximum size of a store. A larger one could hold more nodes than a `Node` can number.
    pub const MAX_BYTES: u64 = 32 << 30;

    pub fn new(planes: u32) -> Self {
        Self {
            planes: planes as usize,
            branches: vec![Branch { children: [Node::EMPTY; 4], result: Node::EMPTY }],
            branch_index: HashIndex::new(),
            leaves: vec![[0; LEAF_SIDE]; planes as usize],
            leaf_count: 1,
            leaf_index: HashIndex::new(),
        }
    }

    pub fn planes(&self) -> u32 {
        self.planes as u32
    }

    pub fn node_counts(&self) -> NodeCounts {
        NodeCounts { branches: self.branches.len(), leaves: self.leaf_count }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_with(NodeCounts::default())
    }

    /// Returns the memory that the store would use with `more` further nodes.
    pub fn bytes_with(&self, more: NodeCounts) -> u64 {
        let counts =
            NodeCounts { branches: self.branches.len() + more.branches, leaves: self.leaf_count + more.leaves };
        let index_bytes = self.branch_index.bytes_with(counts.branches) + self.leaf_index.bytes_with(counts.leaves);
        self.bytes_of_nodes(counts) + index_bytes
    }

    /// Returns the memory that the store would use after `retain` with these marks.
    pub fn bytes_retaining(&self, marks: &Marks) -> u64 {
        let counts = marks.node_counts();
        let new_index = HashIndex::new();
        self.bytes_of_nodes(counts) + new_index.bytes_with(counts.branches) + new_index.bytes_with(counts.leaves)
    }

    fn bytes_of_nodes(&self, counts: NodeCounts) -> u64 {
        (counts.branches * size_of::<Branch>() + counts.leaves * self.planes * size_of::<LeafPlane>()) as u64
    }

    /// Allocates capacity for `more` further nodes, but not for their entries in the indexes, and returns `false` if
    /// the system refuses. `max_bytes` is the size that the store will never exceed, which limits the spare
    /// capacity.
    pub fn reserve(&mut self, more: NodeCounts, max_bytes: u64) -> bool {
        huge_pages::reserve(&mut self.branches, more.branches, max_bytes)
            && huge_pages::reserve(&mut self.leaves, more.leaves * self.planes, max_bytes)
    }

    /// Returns a branch's quarters: north-west, north-east, south-west and south-east.
    #[inline(always)]
    pub fn children(&self, branch: Node) -> [Node; 4] {
        self.branches[branch.index()].children
    }

    #[inline(always)]
    pub fn cells(&self, leaf: Node) -> &[LeafPlane] {
        &self.leaves[leaf.index() * self.planes..][..self.planes]
    }

    /// Returns a bit for each cell of a leaf, which is set if the cell is not in state 0.
    pub fn occupied(&self, leaf: Node) -> LeafPlane {
        let either = |rows: LeafPlane, plane: &LeafPlane| std::array::from_fn(|y| rows[y] | plane[y]);
        self.cells(leaf).iter().fold([0; LEAF_SIDE], either)
    }

    /// Returns a bit for each cell of a leaf, which is set if its state differs between `a` and `b`.
    pub fn differences(&self, a: Node, b: Node) -> LeafPlane {
        let planes = self.cells(a).iter().zip(self.cells(b));
        planes.fold([0; LEAF_SIDE], |rows, (a, b)| std::array::from_fn(|y| rows[y] | a[y] ^ b[y]))
    }

    /// Returns the result of the branch's full step, or `None` if it has not been computed.
    #[inline(always)]
    pub fn result(&self, branch: Node) -> Option<Node> {
        let result = self.branches[branch.index()].result;
        if result != Node::NONE { Some(result) } else { None }
    }

    #[inline(always)]
    pub fn set_result(&mut self, branch: Node, result: Node) {
        self.branches[branch.index()].result = result;
    }

    #[inline(always)]
    pub fn prefetch_branch(&self, branch: Node) {
        prefetch(&self.branches[branch.index()]);
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Node) {
        let rows = &self.leaves[leaf.index() * self.planes];
        for y in [0, LEAF_SIDE / 2, LEAF_SIDE - 1] {
            prefetch(&rows[y]);
        }
    }

    /// Returns the branch with these quarters, and adds it if it is new.
    #[inline(always)]
    pub fn branch(&mut self, children: [Node; 4]) -> Node {
        self.branches([children])[0]
    }

    /// Does the same as `branch` for several branches at once, so that their cache misses overlap.
    #[inline(always)]
    pub fn branches<const N: usize>(&mut self, wanted: [[Node; 4]; N]) -> [Node; N] {
        if !self.branch_index.has_room_for(self.branches.len() + N) {
            self.rebuild_branch_index(N);
        }
        let mut hashes = [0; N];
        let mut nodes = [Node::EMPTY; N];
        for (hash, &children) in hashes.iter_mut().zip(&wanted) {
            *hash = branch_hash(children);
            self.branch_index.prefetch(*hash);
        }
        for (index, &children) in wanted.iter().enumerate().filter(|(_, children)| **children != [Node::EMPTY; 4]) {
            let new = self.branches.len();
            let branches = &mut self.branches;
            let found = self.branch_index.find_or_add(hashes[index], |known| branches[known].children == children, new);
            if found.is_none() {
                branches.push(Branch { children, result: Node::NONE });
            }
            nodes[index] = Node::branch(found.unwrap_or(new));
        }
        nodes
    }

    /// Returns the leaf with these cells, and adds it if it is new. `cells` must have as many planes as the store.
    #[inline(always)]
    pub fn leaf(&mut self, cells: &[LeafPlane]) -> Node {
        if cells.as_flattened().iter().fold(0, |any, row| any | row) == 0 {
            return Node::EMPTY;
        }
        if !self.leaf_index.has_room_for(self.leaf_count + 1) {
            self.rebuild_leaf_index(1);
        }
        let leaves = &self.leaves;
        let planes = self.planes;
        let new = self.leaf_count;
        let found =
            self.leaf_index.find_or_add(leaf_hash(cells), |known| &leaves[known * planes..][..planes] == cells, new);
        if found.is_none() {
            self.leaves.extend_from_slice(cells);
            self.leaf_count += 1;
        }
        Node::leaf(found.unwrap_or(new))
    }

    fn rebuild_branch_index(&mut self, more: usize) {
        let branches = &self.branches;
        let count = self.branches.len();
        self.branch_index.rebuild(count, count + more, |index| branch_hash(branches[index].children));
    }

    fn rebuild_leaf_index(&mut self, more: usize) {
        let leaves = &self.leaves;
        let planes = self.planes;
        let count = self.leaf_count;
        self.leaf_index.rebuild(count, count + more, |index| leaf_hash(&leaves[index * planes..][..planes]));
    }

    /// Frees every node that is not marked, and moves the others together. A result is kept if it is marked too.
    pub fn retain(&mut self, marks: Marks) -> Renumbering {
        let kept = marks.node_counts();
        let numbers = marks.renumbering();
        for (new, old) in numbers.old_branches().enumerate() {
            let Branch { children, result } = self.branches[old];
            let result = if result != Node::NONE { numbers.get(result) } else { None };
            self.branches[new] =
                Branch { children: children.map(|child| numbers.of(child)), result: result.unwrap_or(Node::NONE) };
        }
        for (new, old) in numbers.old_leaves().enumerate() {
            self.leaves.copy_within(old * self.planes..(old + 1) * self.planes, new * self.planes);
        }
        self.branches.truncate(kept.branches);
        self.branches.shrink_to_fit();
        self.leaves.truncate(kept.leaves * self.planes);
        self.leaves.shrink_to_fit();
        self.leaf_count = kept.leaves;
        self.rebuild_branch_index(0);
        self.rebuild_leaf_index(0);
        numbers
    }
}

#[inline(always)]
fn branch_hash([a, b, c, d]: [Node; 4]) -> u32 {
    let hash = mix(a.bits() | b.bits() << 32, c.bits() | d.bits() << 32);
    (hash >> 32) as u32 ^ hash as u32
}

#[inline(always)]
fn leaf_hash(cells: &[LeafPlane]) -> u32 {
    let word = |rows: &[u32]| u64::from(rows[0]) | u64::from(rows[1]) << 32;
    let fours = cells.as_flattened().as_chunks::<4>().0;
    // The rotation makes the hash depend on where the rows are.
    let sum =
        fours.iter().fold(0, |sum: u64, rows| sum.rotate_left(23).wrapping_add(mix(word(rows), word(&rows[2..]))));
    mix(sum, 0) as u32
}
