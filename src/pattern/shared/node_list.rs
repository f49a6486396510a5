//! The nodes of a macrocell file, as they were read. They are measured, streamed or loaded without being expanded.

use std::ops::Range;

use super::sink::CellSink;
use super::text::TextPosition;
use crate::hashlife::quadtree::{self, LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Root, Store};
use crate::life::{Point, Rect};
use crate::pattern::{Limits, ReadError};

/// A node of level `k` is 2^k cells a side. Coordinates in the largest still fit an `i128`.
pub const MAX_LEVEL: u8 = 126;

/// The column and row of the root's top-left cell. Golly's rows are off centre by one.
pub fn root_corner(level: u8) -> [i128; 2] {
    let half = 1 << (level - 1);
    [-half, 1 - half]
}

/// Quarters are in the order north-west, north-east, south-west, south-east.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Eight rows of live and dead cells, each with its leftmost in bit 0.
    Bitmap([u8; 8]),
    /// Two rows of two cells in any states.
    States([u8; 4]),
    /// Its children are numbered from 1, and 0 is an empty one.
    Branch { level: u8, children: [u32; 4] },
}

impl Node {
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

    /// A bit for each column (axis 0) or row (axis 1) of a leaf that has a cell in it.
    fn occupied_lines(self, axis: usize) -> u8 {
        let rows = match self {
            Self::Bitmap(rows) => rows,
            Self::States([a, b, c, d]) => [a.min(1) | b.min(1) << 1, c.min(1) | d.min(1) << 1, 0, 0, 0, 0, 0, 0],
            Self::Branch { .. } => [0; 8],
        };
        rows.iter().enumerate().fold(0, |lines, (y, &row)| lines | if axis == 0 { row } else { row.min(1) << y })
    }
}

/// No branch in it refers to an empty node, so every path down ends at a cell.
#[derive(Debug)]
pub struct NodeList {
    nodes: Vec<Node>,
    is_used: Vec<bool>,
    leaf_level: Option<u8>,
    limits: Limits,
}

impl NodeList {
    /// An estimate for a node, its `is_used` flag, and its share of the lists that `extent` makes.
    const BYTES_A_NODE: u64 = size_of::<Node>() as u64 + 8;

    pub fn new(limits: Limits) -> Self {
        Self { nodes: Vec::new(), is_used: Vec::new(), leaf_level: None, limits }
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.len() as u64 * Self::BYTES_A_NODE
    }

    pub fn has_nodes(&self) -> bool {
        !self.nodes.is_empty()
    }

    pub fn has_unused_nodes(&self) -> bool {
        self.is_used.iter().rev().skip(1).any(|is_used| !is_used)
    }

    pub fn level_of(&self, number: u32) -> Option<u8> {
        self.nodes.get(number.checked_sub(1)? as usize).map(|node| node.level())
    }

    fn node(&self, number: u32) -> Node {
        self.nodes[number as usize - 1]
    }

    /// Adds a node whose children are already there, one level down.
    pub fn push(&mut self, mut node: Node, position: TextPosition) -> Result<(), ReadError> {
        if let Node::Branch { children, .. } = &mut node {
            for child in children.iter_mut().filter(|child| **child != 0) {
                self.is_used[*child as usize - 1] = true;
                if self.node(*child).is_empty() {
                    *child = 0;
                }
            }
        } else if *self.leaf_level.get_or_insert(node.level()) != node.level() {
            return Err(position.error("a file's leaves are either all pictures or all nodes of level 1"));
        }
        let limit = self.limits.memory.min(u64::from(u32::MAX) * Self::BYTES_A_NODE);
        if self.bytes() + Self::BYTES_A_NODE > limit || self.nodes.try_reserve(1).is_err() {
            return Err(ReadError::Memory(limit));
        }
        self.nodes.push(node);
        self.is_used.push(false);
        Ok(())
    }

    fn root(&self) -> Option<Node> {
        self.nodes.last().copied().filter(|root| !root.is_empty())
    }

    /// The box around the cells, in the world.
    pub fn extent(&self) -> Result<Option<Rect>, ReadError> {
        let Some(root) = self.root() else { return Ok(None) };
        let corner = root_corner(root.level());
        let [left, top] = [0, 1].map(|axis| corner[axis] + self.outermost(root, axis, false));
        let [right, bottom] = [0, 1].map(|axis| corner[axis] + self.outermost(root, axis, true) + 1);
        let (width, height) = (right - left, bottom - top);
        if width.max(height) > (2 * Point::LIMIT + 1).into() {
            return Err(ReadError::TooLarge { width, height });
        }
        if [left, top, right - 1, bottom - 1].iter().any(|side| side.abs() > Point::LIMIT.into()) {
            return Err(ReadError::TooFar);
        }
        Ok(Some(Rect { left: left as i64, top: top as i64, right: right as i64, bottom: bottom as i64 }))
    }

    /// The first or last column (axis 0) or row (axis 1) with a cell in it, from the root's corner.
    ///
    /// It goes down a level at a time, with only the distinct nodes that lie along that edge.
    fn outermost(&self, root: Node, axis: usize, is_last: bool) -> i128 {
        let mut edge = vec![self.nodes.len() as u32];
        let mut offset = 0;
        for level in (self.leaf_level.unwrap_or(1)..root.level()).rev() {
            let in_half = |is_second: bool| -> Vec<u32> {
                let children = edge.iter().flat_map(|&number| match self.node(number) {
                    Node::Branch { children, .. } => children.into_iter().enumerate(),
                    _ => [0; 4].into_iter().enumerate(),
                });
                let in_half =
                    children.filter(|&(quarter, child)| child != 0 && (quarter >> axis & 1 != 0) == is_second);
                in_half.map(|(_, child)| child).collect()
            };
            let outer = in_half(is_last);
            let is_second = is_last != outer.is_empty();
            edge = if outer.is_empty() { in_half(!is_last) } else { outer };
            edge.sort_unstable();
            edge.dedup();
            offset += i128::from(is_second) << level;
        }
        let lines = edge.iter().fold(0, |lines, &number| lines | self.node(number).occupied_lines(axis));
        offset + i128::from(if is_last { (lines | 1).ilog2() } else { lines.trailing_zeros() })
    }

    /// Makes the same tree in `store`. Returns `None` if it is too small to line up with the store's leaves.
    pub fn add_to(&self, store: &mut Store) -> Option<Root> {
        let level = self.nodes.last().map(|root| root.level().into()).filter(|&level| level > LEAF_LEVEL)?;
        let mut made = vec![quadtree::Node::EMPTY];
        for &node in &self.nodes {
            made.push(match node {
                Node::Branch { level, children } if u32::from(level) > LEAF_LEVEL => {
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

    /// Adds the cells of a node to a leaf, from this column and row.
    fn paint(&self, node: Node, [x, y]: [usize; 2], cells: &mut [LeafPlane; MAX_PLANES]) {
        match node {
            Node::Branch { level, children } => {
                for (quarter, child) in (0..).zip(children).filter(|&(_, child)| child != 0) {
                    let corner = [x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1))];
                    self.paint(self.node(child), corner, cells);
                }
            }
            Node::Bitmap(rows) => {
                cells[0][y..].iter_mut().zip(rows).for_each(|(row, bits)| *row |= u32::from(bits) << x)
            }
            Node::States(states) => {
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
        self.root().map_or(Ok(()), |root| self.feed_node(root, root_corner(root.level()), &rows, sink))
    }

    fn feed_node<S: CellSink>(
        &self,
        node: Node,
        corner: [i128; 2],
        rows: &Range<i64>,
        sink: &mut S,
    ) -> Result<(), S::Error> {
        let [x, y] = corner;
        if y >= rows.end.into() || y + (1 << node.level()) <= rows.start.into() {
            return Ok(());
        }
        match node {
            Node::Branch { level, children } => {
                for (quarter, child) in (0..).zip(children).filter(|&(_, child)| child != 0) {
                    let corner = [x + ((quarter % 2) << (level - 1)), y + ((quarter / 2) << (level - 1))];
                    self.feed_node(self.node(child), corner, rows, sink)?;
                }
            }
            Node::Bitmap(cells) => {
                for (y, cells) in (y as i64..).zip(cells).filter(|(y, cells)| *cells != 0 && rows.contains(y)) {
                    sink.word(Point { x: x as i64, y }, &[cells.into()])?;
                }
            }
            Node::States(states) => {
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
