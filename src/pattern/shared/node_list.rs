//! The nodes of a macrocell file, as they were read. They are measured, streamed or loaded without being expanded.

use std::ops::Range;

use super::sink::CellSink;
use super::text::TextPosition;
use crate::hashlife::quadtree::{self, LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Root, Store};
use crate::life::{Axis, Point, Rect};
use crate::pattern::{Limits, ReadError};

/// The highest level of a node. A node of level `k` is 2^k cells a side, and coordinates at this level still fit an
/// `i128`.
pub const MAX_MACROCELL_LEVEL: u8 = 126;

/// Returns the column and row of the top-left cell of a root of this level. Golly's rows are off centre by one.
pub fn root_corner(level: u8) -> [i128; 2] {
    let half = 1 << (level - 1);
    [-half, 1 - half]
}

/// A node of a macrocell file. Its four quarters are in the order north-west, north-east, south-west, south-east.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MacrocellNode {
    /// Eight rows of eight live or dead cells. The leftmost cell of each row is in bit 0.
    Bitmap([u8; 8]),
    /// Two rows of two cells in any states.
    States([u8; 4]),
    /// Four nodes of the level below. Each child is the number of a node, counted from 1, or 0 for an empty quarter.
    Branch { level: u8, children: [u32; 4] },
}

impl MacrocellNode {
    fn level(self) -> u8 {
        match self {
            Self::Bitmap(_) => 3,
            Self::States(_) => 1,
            Self::Branch { level, .. } => level,
        }
    }

    fn is_empty(self) -> bool {
        matches!(self, Self::Bitmap([0, 0, 0, 0, 0, 0, 0, 0]) | Self::States([0, 0, 0, 0]))
            || matches!(self, Self::Branch { children: [0, 0, 0, 0], .. })
    }

    /// Returns a mask with a bit for each column (`Axis::X`) or row (`Axis::Y`) of a leaf that has a cell in it.
    fn occupied_lines(self, axis: Axis) -> u8 {
        let rows = match self {
            Self::Bitmap(rows) => rows,
            Self::States([a, b, c, d]) => [a.min(1) | b.min(1) << 1, c.min(1) | d.min(1) << 1, 0, 0, 0, 0, 0, 0],
            Self::Branch { .. } => [0; 8],
        };
        let mut lines = 0;
        for (y, row) in rows.into_iter().enumerate() {
            lines |= match axis {
                Axis::X => row,
                Axis::Y => row.min(1) << y,
            };
        }
        lines
    }
}

/// One of the two halves of a node along an axis.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    /// The left or top half.
    First,
    /// The right or bottom half.
    Second,
}

impl Half {
    /// Returns the indices of the two quarters that make up this half.
    fn quarters(self, axis: Axis) -> [usize; 2] {
        match (axis, self) {
            (Axis::X, Self::First) => [0, 2],
            (Axis::X, Self::Second) => [1, 3],
            (Axis::Y, Self::First) => [0, 1],
            (Axis::Y, Self::Second) => [2, 3],
        }
    }

    fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

/// The nodes in the order of the file, so the last one is the root. No branch refers to an empty node, so every path
/// down from a branch ends at a cell.
#[derive(Debug)]
pub struct NodeList {
    nodes: Vec<MacrocellNode>,
    /// For each node, whether a branch refers to it.
    is_used: Vec<bool>,
    /// The level of the file's leaves, once one has been read.
    leaf_level: Option<u8>,
    limits: Limits,
}

impl NodeList {
    /// An estimate of the memory for a node, its `is_used` flag, and its part of the lists that `extent` makes.
    const BYTES_PER_NODE: u64 = size_of::<MacrocellNode>() as u64 + 8;

    pub fn new(limits: Limits) -> Self {
        Self { nodes: Vec::new(), is_used: Vec::new(), leaf_level: None, limits }
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.len() as u64 * Self::BYTES_PER_NODE
    }

    pub fn has_nodes(&self) -> bool {
        !self.nodes.is_empty()
    }

    /// Returns whether there is a node, other than the root, that no branch refers to.
    pub fn has_unused_nodes(&self) -> bool {
        self.is_used.iter().rev().skip(1).any(|is_used| !is_used)
    }

    /// Returns the level of the node with this number, counted from 1, or `None` if there is no such node.
    pub fn level_of(&self, number: u32) -> Option<u8> {
        self.nodes.get(number.checked_sub(1)? as usize).map(|node| node.level())
    }

    fn node(&self, number: u32) -> MacrocellNode {
        self.nodes[number as usize - 1]
    }

    /// Adds a node. The caller must have checked that its children are already in the list and are one level lower.
    pub fn push(&mut self, mut node: MacrocellNode, position: TextPosition) -> Result<(), ReadError> {
        if let MacrocellNode::Branch { children, .. } = &mut node {
            for child in children.iter_mut().filter(|child| **child != 0) {
                self.is_used[*child as usize - 1] = true;
                if self.node(*child).is_empty() {
                    *child = 0;
                }
            }
        } else if *self.leaf_level.get_or_insert(node.level()) != node.level() {
            return Err(position.error("a file's leaves are either all pictures or all nodes of level 1"));
        }
        let limit = self.limits.memory.min(u64::from(u32::MAX) * Self::BYTES_PER_NODE);
        if self.bytes() + Self::BYTES_PER_NODE > limit || self.nodes.try_reserve(1).is_err() {
            return Err(ReadError::Memory(limit));
        }
        self.nodes.push(node);
        self.is_used.push(false);
        Ok(())
    }

    fn root(&self) -> Option<MacrocellNode> {
        self.nodes.last().copied().filter(|root| !root.is_empty())
    }

    /// Returns the bounding box of the cells in world coordinates, or `None` if there are no cells.
    pub fn extent(&self) -> Result<Option<Rect>, ReadError> {
        let Some(root) = self.root() else { return Ok(None) };
        let [root_left, root_top] = root_corner(root.level());
        let left = root_left + self.outermost(root, Axis::X, Half::First);
        let top = root_top + self.outermost(root, Axis::Y, Half::First);
        let right = root_left + self.outermost(root, Axis::X, Half::Second) + 1;
        let bottom = root_top + self.outermost(root, Axis::Y, Half::Second) + 1;
        let width = right - left;
        let height = bottom - top;
        if width.max(height) > (2 * Point::LIMIT + 1).into() {
            return Err(ReadError::TooLarge { width, height });
        }
        if [left, top, right - 1, bottom - 1].iter().any(|side| side.abs() > Point::LIMIT.into()) {
            return Err(ReadError::TooFar);
        }
        Ok(Some(Rect { left: left as i64, top: top as i64, right: right as i64, bottom: bottom as i64 }))
    }

    /// Returns the outermost column (`Axis::X`) or row (`Axis::Y`) that has a cell in it, counted from the root's
    /// corner. That is the first one if `outer_half` is `Half::First`, and otherwise the last.
    ///
    /// The search goes down one level at a time, and keeps only the distinct nodes that lie along that edge of the
    /// cells.
    fn outermost(&self, root: MacrocellNode, axis: Axis, outer_half: Half) -> i128 {
        let mut edge = vec![self.nodes.len() as u32];
        let mut offset: i128 = 0;
        for level in (self.leaf_level.unwrap_or(1)..root.level()).rev() {
            let mut half = outer_half;
            let mut children = self.children_in_half(&edge, axis, half);
            if children.is_empty() {
                half = outer_half.other();
                children = self.children_in_half(&edge, axis, half);
            }
            if half == Half::Second {
                offset += 1 << level;
            }
            edge = children;
            edge.sort_unstable();
            edge.dedup();
        }
        let lines = edge.iter().fold(0, |lines, &number| lines | self.node(number).occupied_lines(axis));
        let line_in_leaf = match outer_half {
            Half::First => lines.trailing_zeros(),
            Half::Second => (lines | 1).ilog2(),
        };
        offset + i128::from(line_in_leaf)
    }

    /// Returns the numbers of the non-empty children that lie in one half of each of `parents`.
    fn children_in_half(&self, parents: &[u32], axis: Axis, half: Half) -> Vec<u32> {
        let mut found = Vec::new();
        for &parent in parents {
            let MacrocellNode::Branch { children, .. } = self.node(parent) else { continue };
            for quarter in half.quarters(axis) {
                if children[quarter] != 0 {
                    found.push(children[quarter]);
                }
            }
        }
        found
    }

    /// Builds the same tree in `store`, and returns its root. Returns `None` if the tree is too small to line up with
    /// the store's leaves.
    pub fn add_to(&self, store: &mut Store) -> Option<Root> {
        let level = u32::from(self.nodes.last()?.level());
        if level <= LEAF_LEVEL {
            return None;
        }
        // This holds the store's node for each node number. A node that is smaller than a leaf has none, and is painted
        // into its leaf instead.
        let mut made = vec![quadtree::Node::EMPTY];
        for &node in &self.nodes {
            made.push(match node {
                MacrocellNode::Branch { level, children } if u32::from(level) > LEAF_LEVEL => {
                    store.branch(children.map(|child| made[child as usize]))
                }
                _ if u32::from(node.level()) == LEAF_LEVEL => {
                    let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
                    self.paint(node, [0, 0], &mut cells);
                    store.leaf(&cells[..store.planes() as usize])
                }
                _ => quadtree::Node::EMPTY,
            });
        }
        Some(Root { node: *made.last()?, level }.shrunk(store))
    }

    /// Adds the cells of `node` to a leaf, with its top-left cell at column `x` and row `y` of the leaf.
    fn paint(&self, node: MacrocellNode, [x, y]: [usize; 2], cells: &mut [LeafPlane; MAX_PLANES]) {
        match node {
            MacrocellNode::Branch { level, children } => {
                for (quarter, child) in (0..).zip(children).filter(|&(_, child)| child != 0) {
                    let corner = [x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1))];
                    self.paint(self.node(child), corner, cells);
                }
            }
            MacrocellNode::Bitmap(rows) => {
                for (row, bits) in cells[0][y..].iter_mut().zip(rows) {
                    *row |= u32::from(bits) << x;
                }
            }
            MacrocellNode::States(states) => {
                for (quarter, state) in states.into_iter().enumerate() {
                    for (plane, rows) in cells.iter_mut().enumerate() {
                        rows[y + quarter / 2] |= u32::from(state >> plane & 1) << (x + quarter % 2);
                    }
                }
            }
        }
    }

    /// Gives `sink` the cells in `rows`. Call `extent` first, which checks that their coordinates fit an `i64`.
    pub fn feed<S: CellSink>(&self, rows: Range<i64>, sink: &mut S) -> Result<(), S::Error> {
        let Some(root) = self.root() else { return Ok(()) };
        self.feed_node(root, root_corner(root.level()), &rows, sink)
    }

    fn feed_node<S: CellSink>(
        &self,
        node: MacrocellNode,
        corner: [i128; 2],
        rows: &Range<i64>,
        sink: &mut S,
    ) -> Result<(), S::Error> {
        let [x, y] = corner;
        if y >= rows.end.into() || y + (1 << node.level()) <= rows.start.into() {
            return Ok(());
        }
        match node {
            MacrocellNode::Branch { level, children } => {
                for (quarter, child) in (0..).zip(children).filter(|&(_, child)| child != 0) {
                    let corner = [x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1))];
                    self.feed_node(self.node(child), corner, rows, sink)?;
                }
            }
            MacrocellNode::Bitmap(cells) => {
                for (y, cells) in (y as i64..).zip(cells).filter(|(y, cells)| *cells != 0 && rows.contains(y)) {
                    sink.word(Point { x: x as i64, y }, &[cells.into()])?;
                }
            }
            MacrocellNode::States(states) => {
                for (quarter, state) in (0..).zip(states).filter(|&(_, state)| state != 0) {
                    let cell = Point { x: x as i64 + quarter % 2, y: y as i64 + quarter / 2 };
                    if rows.contains(&cell.y) {
                        sink.run(cell, 1, state)?;
                    }
                }
            }
        }
        Ok(())
    }
}
