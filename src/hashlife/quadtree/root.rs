//! Where a tree lies in the world.

use super::{LEAF_LEVEL, Node, Store};
use crate::life::{Point, Rect};

/// The level of the smallest root that holds every cell within `Point::LIMIT`. Only roots up to it have coordinates.
pub const MAX_LEVEL: u32 = 63;

/// A root's grandchildren are whole nodes from this level up.
const MIN_LEVEL: u32 = LEAF_LEVEL + 2;

/// A node that holds a whole pattern, and is centred on `Root::CENTRE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub node: Node,
    pub level: u32,
}

impl Root {
    pub const EMPTY: Self = Self { node: Node::EMPTY, level: MIN_LEVEL };

    /// The top-left cell of the south-east quarter. It is Golly's, so the nodes of a macrocell file line up with ours.
    pub const CENTRE: Point = Point { x: 0, y: 1 };

    /// The same cells in the middle of a root of at least this level.
    pub fn grown_to(mut self, store: &mut Store, level: u32) -> Self {
        const NONE: Node = Node::EMPTY;
        while self.level < level {
            let [a, b, c, d] = store.children(self.node);
            let quarters = store.branches([
                [NONE, NONE, NONE, a],
                [NONE, NONE, b, NONE],
                [NONE, c, NONE, NONE],
                [d, NONE, NONE, NONE],
            ]);
            self = Self { node: store.branch(quarters), level: self.level + 1 };
        }
        self
    }

    /// The same cells in a root that also covers `rect`, as far as any can.
    pub fn covering(mut self, store: &mut Store, rect: Rect) -> Self {
        while self.level < MAX_LEVEL && !self.square().rect().contains(rect) {
            self = self.grown_to(store, self.level + 1);
        }
        self
    }

    /// The same cells in the smallest root.
    pub fn shrunk(mut self, store: &mut Store) -> Self {
        while self.level > MIN_LEVEL {
            let mut quarters = store.children(self.node).map(|quarter| store.children(quarter));
            let middle = std::array::from_fn(|quarter| std::mem::take(&mut quarters[quarter][3 - quarter]));
            if quarters != [[Node::EMPTY; 4]; 4] {
                break;
            }
            self = Self { node: store.branch(middle), level: self.level - 1 };
        }
        self.grown_to(store, MIN_LEVEL)
    }

    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { node: self.node, level: self.level, corner: Self::CENTRE - Point { x: half, y: half } }
    }

    /// The smallest rectangle of whole squares of this level that holds `rect`.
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

    /// North-west, north-east, south-west and south-east.
    pub fn quarters(self, store: &Store) -> [Self; 4] {
        let children = store.children(self.node);
        let level = self.level - 1;
        std::array::from_fn(|quarter| {
            let offset = Point { x: (quarter as i64 % 2) << level, y: (quarter as i64 / 2) << level };
            Self { node: children[quarter], level, corner: self.corner + offset }
        })
    }

    /// Visits its squares of this level that are not empty, and that overlap `rect`.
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
