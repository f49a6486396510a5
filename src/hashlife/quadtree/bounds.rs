//! Finds the bounding box of a tree, from only the distinct nodes that lie along each of its edges.

use super::{LEAF_LEVEL, LeafPlane, Node, Store, Tree};
use crate::life::Rect;

/// Returns the smallest rectangle that holds every cell that is not in state 0, or `None` if there is no such cell.
pub fn bounding_box(tree: Tree<'_>) -> Option<Rect> {
    let corner = tree.root.square().corner;
    if tree.root.node.is_empty() {
        return None;
    }
    Some(Rect {
        left: corner.x.wrapping_add_unsigned(outermost(tree, Axis::X, End::First)),
        top: corner.y.wrapping_add_unsigned(outermost(tree, Axis::Y, End::First)),
        right: corner.x.wrapping_add_unsigned(outermost(tree, Axis::X, End::Last)) + 1,
        bottom: corner.y.wrapping_add_unsigned(outermost(tree, Axis::Y, End::Last)) + 1,
    })
}

#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
}

/// One end of an axis. The first end has the lower coordinates.
#[derive(Clone, Copy)]
enum End {
    First,
    Last,
}

impl End {
    fn opposite(self) -> Self {
        match self {
            Self::First => Self::Last,
            Self::Last => Self::First,
        }
    }
}

/// Returns the first or last coordinate along `axis` that has a cell, counted from the root's corner. The tree must not
/// be empty.
///
/// The search goes down one level at a time, and keeps only the distinct nodes that lie along that edge of the pattern.
fn outermost(Tree { store, root }: Tree<'_>, axis: Axis, end: End) -> u64 {
    let mut edge = vec![root.node];
    let mut offset: u64 = 0;
    for level in (LEAF_LEVEL..root.level).rev() {
        let mut half = end;
        let mut children = occupied_children(store, &edge, axis, half);
        if children.is_empty() {
            half = end.opposite();
            children = occupied_children(store, &edge, axis, half);
        }
        if matches!(half, End::Last) {
            offset += 1 << level;
        }
        edge = children;
        edge.sort_unstable();
        edge.dedup();
    }
    let mut lines = 0;
    for leaf in edge {
        lines |= occupied_lines(store.occupied(leaf), axis);
    }
    let line = match end {
        End::First => lines.trailing_zeros(),
        End::Last => lines.ilog2(),
    };
    offset + u64::from(line)
}

/// Returns the children that are not empty in one half of each branch: the half at that end of `axis`.
fn occupied_children(store: &Store, branches: &[Node], axis: Axis, half: End) -> Vec<Node> {
    let mut occupied = Vec::new();
    for &branch in branches {
        let [nw, ne, sw, se] = store.children(branch);
        let children = match (axis, half) {
            (Axis::X, End::First) => [nw, sw],
            (Axis::X, End::Last) => [ne, se],
            (Axis::Y, End::First) => [nw, ne],
            (Axis::Y, End::Last) => [sw, se],
        };
        occupied.extend(children.into_iter().filter(|child| !child.is_empty()));
    }
    occupied
}

/// Returns a bit for each column (`Axis::X`) or row (`Axis::Y`) of a leaf, which is set if that line has a cell.
fn occupied_lines(rows: LeafPlane, axis: Axis) -> u32 {
    let mut lines = 0;
    for (y, row) in rows.into_iter().enumerate() {
        lines |= match axis {
            Axis::X => row,
            Axis::Y => u32::from(row != 0) << y,
        };
    }
    lines
}
