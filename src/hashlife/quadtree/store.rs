//! `Store`: holds each distinct node once.

use super::index::{HashIndex, mix};
use super::marks::{Marks, Renumbering};
use super::{LEAF_SIDE, LeafPlane, Node, huge_pages};
use crate::support::prefetch::prefetch;

#[derive(Clone, Copy)]
struct Branch {
    children: [Node; 4],
    /// What HashLife has worked out for it, or `Node::NONE`. It is here so that one cache miss fetches both.
    result: Node,
}

/// A node's children are always older than it is, and so have lower numbers.
pub struct Store {
    planes: usize,
    branches: Vec<Branch>,
    branch_index: HashIndex,
    /// Each leaf's planes, one after another.
    leaves: Vec<LeafPlane>,
    leaf_count: usize,
    leaf_index: HashIndex,
}

impl Store {
    /// More memory than this could hold more nodes than can be numbered.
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

    /// How many branches and how many leaves it holds.
    pub fn counts(&self) -> [usize; 2] {
        [self.branches.len(), self.leaf_count]
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_with([0, 0])
    }

    /// What it would take with so many more branches and leaves.
    pub fn bytes_with(&self, [branches, leaves]: [usize; 2]) -> u64 {
        let counts = [self.branches.len() + branches, self.leaf_count + leaves];
        self.bytes_of_nodes(counts) + self.branch_index.bytes_with(counts[0]) + self.leaf_index.bytes_with(counts[1])
    }

    /// What it would take after `retain`.
    pub fn bytes_retaining(&self, marks: &Marks) -> u64 {
        let counts = marks.counts();
        self.bytes_of_nodes(counts) + counts.iter().map(|&count| HashIndex::new().bytes_with(count)).sum::<u64>()
    }

    fn bytes_of_nodes(&self, [branches, leaves]: [usize; 2]) -> u64 {
        (branches * size_of::<Branch>() + leaves * self.planes * size_of::<LeafPlane>()) as u64
    }

    /// Allocates room for so many more branches and leaves, in a store that never passes `most_bytes`.
    /// Returns `false` if the system refuses.
    pub fn reserve(&mut self, [branches, leaves]: [usize; 2], most_bytes: u64) -> bool {
        huge_pages::reserve(&mut self.branches, branches, most_bytes)
            && huge_pages::reserve(&mut self.leaves, leaves * self.planes, most_bytes)
    }

    /// North-west, north-east, south-west and south-east.
    #[inline(always)]
    pub fn children(&self, branch: Node) -> [Node; 4] {
        self.branches[branch.index()].children
    }

    #[inline(always)]
    pub fn cells(&self, leaf: Node) -> &[LeafPlane] {
        &self.leaves[leaf.index() * self.planes..][..self.planes]
    }

    /// Which cells of a leaf are in any state but 0.
    pub fn occupied(&self, leaf: Node) -> LeafPlane {
        let either = |rows: LeafPlane, plane: &LeafPlane| std::array::from_fn(|y| rows[y] | plane[y]);
        self.cells(leaf).iter().fold([0; LEAF_SIDE], either)
    }

    /// Which cells of two leaves are in different states.
    pub fn differences(&self, a: Node, b: Node) -> LeafPlane {
        let planes = self.cells(a).iter().zip(self.cells(b));
        planes.fold([0; LEAF_SIDE], |rows, (a, b)| std::array::from_fn(|y| rows[y] | a[y] ^ b[y]))
    }

    #[inline(always)]
    pub fn result(&self, branch: Node) -> Option<Node> {
        Some(self.branches[branch.index()].result).filter(|&result| result != Node::NONE)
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

    /// The branch with these quarters.
    #[inline(always)]
    pub fn branch(&mut self, children: [Node; 4]) -> Node {
        self.branches([children])[0]
    }

    /// Several branches at once, so that their cache misses overlap.
    #[inline(always)]
    pub fn branches<const N: usize>(&mut self, wanted: [[Node; 4]; N]) -> [Node; N] {
        if !self.branch_index.has_room_for(self.branches.len() + N) {
            self.index_branches(N);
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

    /// The leaf with these cells, which have as many planes as the store.
    #[inline(always)]
    pub fn leaf(&mut self, cells: &[LeafPlane]) -> Node {
        if cells.as_flattened().iter().fold(0, |any, row| any | row) == 0 {
            return Node::EMPTY;
        }
        if !self.leaf_index.has_room_for(self.leaf_count + 1) {
            self.index_leaves(1);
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

    fn index_branches(&mut self, more: usize) {
        let branches = &self.branches;
        let count = self.branches.len();
        self.branch_index.rebuild(count, count + more, |index| branch_hash(branches[index].children));
    }

    fn index_leaves(&mut self, more: usize) {
        let leaves = &self.leaves;
        let planes = self.planes;
        let count = self.leaf_count;
        self.leaf_index.rebuild(count, count + more, |index| leaf_hash(&leaves[index * planes..][..planes]));
    }

    /// Frees every node that is not marked, and moves the others together. A result is kept if it is marked too.
    pub fn retain(&mut self, marks: Marks) -> Renumbering {
        let [branch_count, leaf_count] = marks.counts();
        let numbers = marks.renumbering();
        for (new, old) in numbers.old_branches().enumerate() {
            let Branch { children, result } = self.branches[old];
            let result = Some(result).filter(|&result| result != Node::NONE).and_then(|result| numbers.get(result));
            self.branches[new] =
                Branch { children: children.map(|child| numbers.of(child)), result: result.unwrap_or(Node::NONE) };
        }
        for (new, old) in numbers.old_leaves().enumerate() {
            self.leaves.copy_within(old * self.planes..(old + 1) * self.planes, new * self.planes);
        }
        self.branches.truncate(branch_count);
        self.branches.shrink_to_fit();
        self.leaves.truncate(leaf_count * self.planes);
        self.leaves.shrink_to_fit();
        self.leaf_count = leaf_count;
        self.index_branches(0);
        self.index_leaves(0);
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
