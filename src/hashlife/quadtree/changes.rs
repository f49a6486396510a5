//! Finds where two generations of a tree differ.

use super::{Counter, Node, Root, Store};
use crate::life::Rect;
use crate::life::summary::{BlockSummary, share};

/// Returns the squares of this level that differ between `now` and `later`, each with its summary, or `None` if there
/// are more than `max_squares` of them.
pub fn changed_squares(
    store: &mut Store,
    counter: &mut Counter,
    [now, later]: [Root; 2],
    level: u32,
    max_squares: usize,
) -> Option<Vec<(Rect, BlockSummary)>> {
    let root_level = now.level.max(later.level).max(level + 1);
    let now = now.grown_to(store, root_level);
    let later = later.grown_to(store, root_level);
    let mut stack = vec![(now.square(), later.node)];
    let mut changed = Vec::new();
    while let Some((now, later)) = stack.pop() {
        if now.node == later {
            continue;
        }
        if now.level > level {
            stack.extend(now.quarters(store).into_iter().zip(store.children(later)));
        } else if changed.len() == max_squares {
            return None;
        } else {
            changed.push((now.rect(), summary_of(store, counter, now.node, later, level)));
        }
    }
    Some(changed)
}

/// Returns how much of one square is occupied, and how much of it differs between `now` and `later`.
pub(super) fn summary_of(store: &Store, counter: &mut Counter, now: Node, later: Node, level: u32) -> BlockSummary {
    let occupied = share(counter.occupied(store, now), level);
    let active = share(counter.differences(store, now, later), level);
    BlockSummary { occupied, active }
}
