//! `Root` and `Square`, which give nodes a position in the world.

use super::{LEAF_LEVEL, Node, Store};
use crate::life::{Point, Rect};

/// The level of the smallest root that holds every cell within `Point::LIMIT`. Only roots up to it have coordinates.
pub const MAX_ROOT_LEVEL: u32 = 63;

/// The minimum level of a root. It is the lowest level at which a node's grandchildren are nodes too.
const MIN_ROOT_LEVEL: u32 = LEAF_LEVEL + 2;

/// A node that holds a whole pattern, and is centred on `Root::CENTRE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub node: Node,
    pub level: u32,
}

impl Root {
    pub const EMPTY: Self = Self { node: Node::EMPTY, level: MIN_ROOT_LEVEL };

    /// The top-left cell of a root's south-east quarter. Golly uses the same centre, so the nodes of a macrocell file
    /// line up with the nodes of a tree.
    pub const CENTRE: Point = Point { x: 0, y: 1 };

    /// Returns a root of at least this level, with the same cells in its middle.
    pub fn grown_to(mut self, store: &mut Store, level: u32) -> Self {
        const EMPTY: Node = Node::EMPTY;
        while self.level < level {
            let [a, b, c, d] = store.children(self.node);
            let quarters = store.branches([
                [EMPTY, EMPTY, EMPTY, a],
                [EMPTY, EMPTY, b, EMPTY],
                [EMPTY, c, EMPTY, EMPTY],
                [d, EMPTY, EMPTY, EMPTY],
            ]);
            self = Self { node: store.branch(quarters), level: self.level + 1 };
        }
        self
    }

    /// Returns a root with the same cells that also covers `rect`, or as much of it as the largest root can.
    pub fn covering(mut self, store: &mut Store, rect: Rect) -> Self {
        while self.level < MAX_ROOT_LEVEL && !self.square().rect().contains(rect) {
            self = self.grown_to(store, self.level + 1);
        }
        self
    }

    /// Returns the smallest root that holds the same cells.
    pub fn shrunk(mut self, store: &mut Store) -> Self {
        while self.level > MIN_ROOT_LEVEL {
            let mut quarters = store.children(self.node).map(|quarter| store.children(quarter));
            // This takes out the four grandchildren that touch the centre. The root can shrink if the rest are empty.
            let middle = std::array::from_fn(|quarter| std::mem::take(&mut quarters[quarter][3 - quarter]));
            if quarters != [[Node::EMPTY; 4]; 4] {
                break;
            }
            self = Self { node: store.branch(middle), level: self.level - 1 };
        }
        self.grown_to(store, MIN_ROOT_LEVEL)
    }

    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { node: self.node, level: self.level, corner: Self::CENTRE - Point { x: half, y: half } }
    }

    /// Returns the smallest rectangle that holds `rect` and consists of whole squares of this level.
    pub fn aligned(rect: Rect, level: u32) -> Rect {
        let mask = (1 << level) - 1;
        let rect = rect.moved(Point::default() - Self::CENTRE);
        let right = (rect.right + mask) & !mask;
        let bottom = (rect.bottom + mask) & !mask;
        Rect { left: rect.left & !mask, top: rect.top & !mask, right, bottom }.moved(Self::CENTRE)
    }
}

/// A root, with the store that its nodes are in.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub store: &'a Store,
    pub root: Root,
}

/// A node at a place in the world.
#[derive(Clone, Copy, Debug)]
pub struct Square {
    pub node: Node,
    pub level: u32,
    pub corner: Point,
}

impl Square {
    pub fn rect(self) -> Rect {
        let Point { x: left, y: top } = self.corner;
        let beyond = |start: i64| start.wrapping_add_unsigned(1 << self.level);
        Rect { left, top, right: beyond(left), bottom: beyond(top) }
    }

    /// Returns the square's quarters: north-west, north-east, south-west and south-east.
    pub fn quarters(self, store: &Store) -> [Self; 4] {
        let children = store.children(self.node);
        let level = self.level - 1;
        std::array::from_fn(|quarter| {
            let offset = Point { x: (quarter as i64 % 2) << level, y: (quarter as i64 / 2) << level };
            Self { node: children[quarter], level, corner: self.corner + offset }
        })
    }

    /// Calls `on_square` with each square of this level inside `self` that is not empty and overlaps `rect`.
    pub fn visit(self, store: &Store, level: u32, rect: Rect, on_square: &mut impl FnMut(Self)) {
        if self.node.is_empty() || self.rect().intersection(rect).is_none() {
            return;
        }
        if self.level <= level {
            return on_square(self);
        }
        for quarter in self.quarters(store) {
            quarter.visit(store, level, rect, on_square);
        }
    }
}
