//! Changes to a tree. Each returns a new root, and leaves the old one as it was.

use foldhash::HashMap;

use super::{LEAF_LEVEL, LEAF_SIDE, LeafPlane, MAX_PLANES, Node, RUN_LEVEL, Root, Square, Store, Tree};
use crate::life::{Area, BitGrid, Point, Rect};

/// Overwrites a rectangle with `cells`, whose top-left cell goes at `corner`. The cost is proportional to its area.
pub fn write(store: &mut Store, root: Root, corner: Point, cells: &BitGrid) -> Root {
    let rect = cells.size().area().at(corner);
    let root = root.covering(store, rect);
    Root { node: write_square(store, root.square(), rect, cells), ..root }.shrunk(store)
}

fn write_square(store: &mut Store, square: Square, rect: Rect, cells: &BitGrid) -> Node {
    let Some(part) = rect.intersection(square.rect()) else { return square.node };
    let from = part.corner() - rect.corner();
    // Skipping a large square that is empty and stays empty saves visiting each of its leaves.
    if square.level == RUN_LEVEL && square.node.is_empty() && has_only_zero_words(cells, from, part) {
        return Node::EMPTY;
    }
    if square.level > LEAF_LEVEL {
        let children = square.quarters(store).map(|quarter| write_square(store, quarter, rect, cells));
        return store.branch(children);
    }
    let area = part.on_grid(square.rect()).expect("it is a part of the leaf");
    overwrite(store, square.node, area, |y, plane| BitGrid::bits_at(cells.row(from.y as u32 + y, plane), from.x as u32))
}

/// Returns whether the words of `cells` are all zero in an area that starts at `from` and has the size of `part`. Whole
/// words are checked, so a cell just beside the area can make this false.
fn has_only_zero_words(cells: &BitGrid, from: Point, part: Rect) -> bool {
    let words = from.x as usize / 64..(from.x as u64 + part.width()).div_ceil(64) as usize;
    let mut rows = from.y as u32..from.y as u32 + part.height() as u32;
    rows.all(|y| (0..cells.planes()).all(|plane| cells.row(y, plane)[words.clone()].iter().all(|&word| word == 0)))
}

/// Returns a copy of `leaf` in which the cells in `area` are replaced. `row(y, plane)` gives the new bits for one plane
/// of row `y` of the area.
fn overwrite(store: &mut Store, leaf: Node, area: Area, row: impl Fn(u32, u32) -> u64) -> Node {
    let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
    let cells = &mut cells[..store.planes() as usize];
    let mask = (BitGrid::low_bits(area.width) << area.x) as u32;
    cells.copy_from_slice(store.cells(leaf));
    for (plane, rows) in (0..).zip(cells.iter_mut()) {
        for (y, word) in (0..area.height).zip(&mut rows[area.y as usize..]) {
            *word = *word & !mask | (row(y, plane) << area.x) as u32 & mask;
        }
    }
    store.leaf(cells)
}

/// Sets every cell of a rectangle to `state`. The cost depends on the number of distinct nodes along its sides.
pub fn fill(store: &mut Store, root: Root, rect: Rect, state: u8) -> Root {
    let root = if state == 0 { root } else { root.covering(store, rect) };
    let node = Fill { store, rect, state, done: HashMap::default() }.apply(root.square());
    Root { node, ..root }.shrunk(store)
}

/// Keeps only the cells in a rectangle.
pub fn crop(store: &mut Store, root: Root, rect: Rect) -> Root {
    let all = root.square().rect();
    let outside = [
        Rect { bottom: rect.top, ..all },
        Rect { top: rect.bottom, ..all },
        Rect { right: rect.left, ..all },
        Rect { left: rect.right, ..all },
    ];
    outside.into_iter().fold(root, |root, side| fill(store, root, side, 0))
}

struct Fill<'a> {
    store: &'a mut Store,
    rect: Rect,
    state: u8,
    /// The filled version of each square that has been visited.
    done: HashMap<FillKey, Node>,
}

/// Everything that determines the filled version of a square.
#[derive(PartialEq, Eq, Hash)]
struct FillKey {
    node: Node,
    level: u32,
    /// The distance from each side of the square to the filled part. These are the same for all the squares along one
    /// side of the rectangle, so equal nodes there are filled only once.
    margins: [u64; 4],
}

impl Fill<'_> {
    fn apply(&mut self, mut square: Square) -> Node {
        let whole = square.rect();
        let state = self.state;
        let Some(part) = self.rect.intersection(whole) else { return square.node };
        if part == whole {
            // The old cells do not matter, so all such squares of one level can have the same key.
            square.node = Node::EMPTY;
        }
        if state == 0 && square.node.is_empty() {
            return Node::EMPTY;
        }
        let margins = [
            part.left.abs_diff(whole.left),
            part.top.abs_diff(whole.top),
            part.right.abs_diff(whole.right),
            part.bottom.abs_diff(whole.bottom),
        ];
        let key = FillKey { node: square.node, level: square.level, margins };
        if let Some(&node) = self.done.get(&key) {
            return node;
        }
        let node = if square.level == LEAF_LEVEL {
            let area = part.on_grid(whole).expect("it is a part of the leaf");
            overwrite(self.store, square.node, area, |_, plane| if state >> plane & 1 == 0 { 0 } else { u64::MAX })
        } else {
            let children = square.quarters(self.store).map(|quarter| self.apply(quarter));
            self.store.branch(children)
        };
        self.done.insert(key, node);
        node
    }
}

/// Copies a tree from another store. `convert` is given each leaf's cells, and blank planes for the copy's.
pub fn import(store: &mut Store, tree: Tree<'_>, convert: impl Fn(&[LeafPlane], &mut [LeafPlane])) -> Root {
    let mut copies = HashMap::from_iter([(Node::EMPTY, Node::EMPTY)]);
    Root { node: import_node(store, tree.store, tree.root.node, &mut copies, &convert), ..tree.root }
}

/// A conversion for `import` that keeps every state. If the copy has fewer planes, all states must fit in them.
pub fn same_states(cells: &[LeafPlane], copy: &mut [LeafPlane]) {
    for (copy, cells) in copy.iter_mut().zip(cells) {
        *copy = *cells;
    }
}

/// A conversion for `import` that keeps only the cells in state 1.
#[cfg(feature = "app")]
pub fn live_only(cells: &[LeafPlane], copy: &mut [LeafPlane]) {
    copy[0] = std::array::from_fn(|y| cells[1..].iter().fold(cells[0][y], |live, plane| live & !plane[y]));
}

fn import_node(
    store: &mut Store,
    source: &Store,
    node: Node,
    copies: &mut HashMap<Node, Node>,
    convert: &impl Fn(&[LeafPlane], &mut [LeafPlane]),
) -> Node {
    if let Some(&copy) = copies.get(&node) {
        return copy;
    }
    let copy = if node.is_leaf() {
        let mut cells = [[0; LEAF_SIDE]; MAX_PLANES];
        let cells = &mut cells[..store.planes() as usize];
        convert(source.cells(node), cells);
        store.leaf(cells)
    } else {
        let children = source.children(node).map(|child| import_node(store, source, child, copies, convert));
        store.branch(children)
    };
    copies.insert(node, copy);
    copy
}
