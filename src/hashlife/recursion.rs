//! Gosper's recursion. A node's *result* is its middle half, some generations later. In a *full* step, the number of
//! generations is a quarter of the node's side, which is the most that its own cells determine. A shorter step is
//! *partial*.
//!
//! A node is cut into nine overlapping squares of half its side. Their results are combined into four more such
//! squares, and the results of those four are the quarters of the node's result. A step therefore has two stages, each
//! of which covers up to half the generations of a full step.

use std::time::Instant;

use super::block::{BLOCK_LEVEL, MARGIN};
use super::block_stepper::BlockStepper;
use super::partial::{PartialResults, Span};
use crate::hashlife::quadtree::{LEAF_SIDE, LeafPlane, Node, NodeCounts, Store};

/// The reason why a step was interrupted. Every result that it computed is remembered, so calling it again quickly gets
/// back to the same point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Deadline,
    MemoryFull,
}

/// The numbers of full and partial results that were computed, as opposed to looked up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub full: u64,
    pub partial: u64,
}

impl Work {
    pub fn total(self) -> u64 {
        self.full + self.partial
    }
}

/// The maximum number of nodes that computing one result adds to the store, not counting its recursive calls.
const MAX_NODES_PER_RESULT: NodeCounts = NodeCounts { branches: 19, leaves: 9 };

/// The maximum number of results that are computed between checks of the clock and the memory. It is about a third of
/// a millisecond of work, and far more than it takes to get back to where a step was paused.
const MAX_RESULTS_PER_CHECK: u64 = 1024;

/// The number of results between checks is at most the memory limit divided by this. Each check reserves memory for the
/// worst case, which must be only a small part of the limit even when the limit is small.
const LIMIT_BYTES_PER_UNCHECKED_RESULT: u64 = 1 << 16;

/// The state of one attempt at a step.
pub struct Recursion<'a> {
    pub store: &'a mut Store,
    pub partial_results: &'a mut PartialResults,
    pub stepper: &'a mut BlockStepper,
    /// After a pause, the nodes and results that the unfinished calls held. If they are kept, no work is lost.
    pub unfinished: &'a mut Vec<Node>,
    pub work: Work,
    pub deadline: Option<Instant>,
    pub max_bytes: u64,
    /// The number of results that may be computed before the clock and the memory are checked again.
    pub results_until_check: usize,
    /// A scratch buffer for the cells of one leaf.
    pub middle: Vec<LeafPlane>,
}

impl Recursion<'_> {
    /// Returns the middle half of `node` after `span`, which must be no longer than the node's full step.
    pub fn step(&mut self, node: Node, level: u32, span: Span) -> Result<Node, Pause> {
        if node.is_empty() || u128::from(span.generations) == 1 << (level - 2) {
            return self.full_step(node, level);
        }
        if let Some(result) = self.partial_results.get(node, span) {
            return Ok(result);
        }
        self.count_result()?;
        self.work.partial += 1;
        let result = match level {
            BLOCK_LEVEL => self.step_block(node, span),
            _ => self.partial_stages(node, level, span)?,
        };
        self.partial_results.insert(node, span, result);
        Ok(result)
    }

    /// Computes the result of a partial step. If the span is longer than half a full step, the first stage is a full
    /// step of each ninth. Otherwise the first stage only takes the middle of each ninth. The second stage covers the
    /// generations that remain.
    fn partial_stages(&mut self, node: Node, level: u32, span: Span) -> Result<Node, Pause> {
        let ninths = self.ninths(node);
        let half = 1u64.checked_shl(level - 3).unwrap_or(u64::MAX);
        let (first, generations) = if span.generations > half {
            (self.full_steps(ninths, level - 1)?, span.generations - half)
        } else {
            (ninths.map(|ninth| self.middle_of(ninth, level - 1)), span.generations)
        };
        let quarters = self.quarters(first);
        let mut second = [Node::EMPTY; 4];
        for index in 0..4 {
            second[index] = self
                .step(quarters[index], level - 1, Span { generations, ..span })
                .inspect_err(|_| self.unfinished.extend([&ninths[..], &quarters, &second].concat()))?;
        }
        Ok(self.store.branch(second))
    }

    /// Returns the result of a node's full step, and computes it only if it is not remembered.
    #[inline(always)]
    fn full_step(&mut self, node: Node, level: u32) -> Result<Node, Pause> {
        match self.store.result(node) {
            Some(result) => Ok(result),
            None => self.full_stages(node, level),
        }
    }

    /// Computes and remembers the result of a node's full step.
    #[inline(never)]
    fn full_stages(&mut self, node: Node, level: u32) -> Result<Node, Pause> {
        self.count_result()?;
        self.work.full += 1;
        let result = if level == BLOCK_LEVEL {
            self.step_block(node, Span { generations: MARGIN as u64, is_odd: false })
        } else {
            let ninths = self.ninths(node);
            let first = self.full_steps(ninths, level - 1)?;
            let quarters = self.quarters(first);
            let second = self.full_steps(quarters, level - 1).inspect_err(|_| self.unfinished.extend(ninths))?;
            self.store.branch(second)
        };
        self.store.set_result(node, result);
        Ok(result)
    }

    /// Returns the full results of several nodes. It first prefetches the children of those that must be computed, so
    /// that their cache misses overlap.
    #[inline(always)]
    fn full_steps<const N: usize>(&mut self, nodes: [Node; N], level: u32) -> Result<[Node; N], Pause> {
        for node in nodes.into_iter().filter(|&node| self.store.result(node).is_none()) {
            for child in self.store.children(node) {
                if level == BLOCK_LEVEL { self.store.prefetch_leaf(child) } else { self.store.prefetch_branch(child) }
            }
        }
        let mut results = [Node::EMPTY; N];
        for index in 0..N {
            match self.full_step(nodes[index], level) {
                Ok(result) => results[index] = result,
                Err(pause) => {
                    self.unfinished.extend(nodes.into_iter().chain(results));
                    return Err(pause);
                }
            }
        }
        Ok(results)
    }

    /// Returns the nine overlapping squares of half the node's side, row by row.
    #[inline(always)]
    fn ninths(&mut self, node: Node) -> [Node; 9] {
        let [nw, ne, sw, se] = self.store.children(node);
        let a = self.store.children(nw);
        let b = self.store.children(ne);
        let c = self.store.children(sw);
        let d = self.store.children(se);
        let [north, west, middle, east, south] = self.store.branches([
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ]);
        [nw, north, ne, west, middle, east, sw, south, se]
    }

    /// Combines a 3x3 grid of nodes into its four overlapping 2x2 squares.
    #[inline(always)]
    fn quarters(&mut self, [a, b, c, d, e, f, g, h, i]: [Node; 9]) -> [Node; 4] {
        self.store.branches([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]])
    }

    /// Returns the middle half of a node, without stepping it.
    fn middle_of(&mut self, node: Node, level: u32) -> Node {
        let children = self.store.children(node);
        if level > BLOCK_LEVEL {
            // Quarter `3 - quarter` is diagonally opposite, so it is the grandchild that touches the centre.
            return self
                .store
                .branch(std::array::from_fn(|quarter| self.store.children(children[quarter])[3 - quarter]));
        }
        if node.is_empty() {
            return Node::EMPTY;
        }
        let [nw, ne, sw, se] = children.map(|leaf| self.store.cells(leaf));
        for (plane, rows) in self.middle.iter_mut().enumerate() {
            for y in 0..MARGIN {
                rows[y] = nw[plane][y + MARGIN] >> MARGIN | ne[plane][y + MARGIN] << MARGIN;
                rows[y + LEAF_SIDE / 2] = sw[plane][y] >> MARGIN | se[plane][y] << MARGIN;
            }
        }
        self.store.leaf(&self.middle)
    }

    #[inline(never)]
    fn step_block(&mut self, node: Node, span: Span) -> Node {
        let block = self.store.children(node).map(|leaf| self.store.cells(leaf));
        self.stepper.step(block, span.generations as usize, span.is_odd, &mut self.middle);
        self.store.leaf(&self.middle)
    }

    /// Counts one result towards the next check of the limits, and makes that check if it is due.
    #[inline(always)]
    fn count_result(&mut self) -> Result<(), Pause> {
        if self.results_until_check == 0 {
            self.check_limits()?;
        }
        self.results_until_check -= 1;
        Ok(())
    }

    /// Pauses the step if its time or memory has run out. Otherwise reserves memory for the next batch of results.
    #[cold]
    fn check_limits(&mut self) -> Result<(), Pause> {
        if self.work.total() >= MAX_RESULTS_PER_CHECK && self.deadline.is_some_and(|time| Instant::now() >= time) {
            return Err(Pause::Deadline);
        }
        let results = (self.max_bytes / LIMIT_BYTES_PER_UNCHECKED_RESULT).clamp(1, MAX_RESULTS_PER_CHECK) as usize;
        let more = NodeCounts {
            branches: MAX_NODES_PER_RESULT.branches * results,
            leaves: MAX_NODES_PER_RESULT.leaves * results,
        };
        let bytes = self.store.bytes_with(more) + self.partial_results.bytes_with(results);
        if bytes > self.max_bytes || !self.store.reserve(more, self.max_bytes) {
            return Err(Pause::MemoryFull);
        }
        self.results_until_check = results;
        Ok(())
    }
}
