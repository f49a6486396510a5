//! `HashLife`: a quadtree that is stepped through the generations, within a limit on its memory.

use std::time::{Duration, Instant};

use fearless_simd::Level;
use foldhash::HashSet;

use super::block::MARGIN;
use super::block_stepper::BlockStepper;
use super::pace::{Pace, StepCost};
use super::partial::{PartialResults, Span};
use super::recursion::{Pause, Recursion, Work};
use crate::hashlife::quadtree::{
    self, Counter, LEAF_SIDE, MAX_ROOT_LEVEL, Marks, Node, OutOfMemory, Quadtree, Results, Root, Store, Tree,
};
use crate::life::{Point, Rect, Rule};
use crate::support::wording::grouped;

/// A step that has filled the memory more than this many times is recomputing results that were collected, so it is
/// abandoned in favour of a shorter one.
const MAX_MEMORY_FILLS: f64 = 3.0;

/// The approximate memory that the program uses before it has any cells.
const PROGRAM_BYTES: u64 = 16 << 20;

/// The memory may grow to this multiple of what the last garbage collection kept before the next one starts, so that a
/// large pattern is not collected over and over.
const GROWTH_BETWEEN_COLLECTIONS: u64 = 4;

/// The target time for one step is at least this multiple of the time budget that `advance` is given.
const MIN_BUDGETS_PER_STEP: u32 = 4;

/// The limits on the memory of a `HashLife`, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeMemory {
    /// The size at which garbage is collected, unless the pattern itself is large.
    pub usual: u64,
    /// The hard limit.
    pub max: u64,
}

/// Why a pattern cannot go one generation further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TreeLimit {
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
    #[error("coordinates are limited to ±{}", grouped(Point::LIMIT))]
    Coordinates,
}

/// A step that has been started.
struct Step {
    generations: u64,
    cost: StepCost,
}

/// A pattern on the open plane, with its rule, its generation and the results that have been remembered for it.
pub struct HashLife {
    quadtree: Quadtree,
    generation: u64,
    rule: Rule,
    stepper: BlockStepper,
    partial_results: PartialResults,
    counter: Counter,
    memory: TreeMemory,
    /// The number of bytes that were still in use after the last garbage collection.
    kept_bytes: u64,
    pace: Pace,
    /// The step that is paused, if there is one.
    step: Option<Step>,
    /// The nodes that the paused step needs in order to resume. A garbage collection keeps them.
    unfinished: Vec<Node>,
}

impl HashLife {
    /// Creates an empty plane at generation 0.
    pub fn new(rule: Rule, memory: TreeMemory, simd: Level) -> Self {
        Self {
            quadtree: Quadtree::new(rule.planes()),
            generation: 0,
            stepper: BlockStepper::new(&rule, simd),
            rule,
            partial_results: PartialResults::new(),
            counter: Counter::default(),
            memory,
            kept_bytes: 0,
            pace: Pace::new(),
            step: None,
            unfinished: Vec::new(),
        }
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn set_generation(&mut self, generation: u64) {
        self.abandon_step();
        self.generation = generation;
    }

    /// Returns the length of the paused step in generations, or 0 if no step is paused.
    pub fn pending_generations(&self) -> u64 {
        self.step.as_ref().map_or(0, |step| step.generations)
    }

    pub fn tree(&self) -> Tree<'_> {
        self.quadtree.tree()
    }

    pub fn bytes(&self) -> u64 {
        self.quadtree.store.bytes() + self.partial_results.bytes_with(0) + self.counter.bytes()
    }

    /// Returns the maximum that `bytes` may reach. This is less than the hard limit, because an eighth of that is left
    /// for the garbage collector's own data, and up to another eighth for the rest of the program.
    pub fn max_bytes(&self) -> u64 {
        let limit = self.memory.max.min(Store::MAX_BYTES);
        let for_collector = limit / 8;
        let for_program = PROGRAM_BYTES.min(limit / 8);
        limit - for_collector - for_program
    }

    /// Returns the size, in bytes, above which garbage is collected.
    fn collection_threshold(&self) -> u64 {
        self.memory.usual.max(GROWTH_BETWEEN_COLLECTIONS * self.kept_bytes).min(self.max_bytes())
    }

    /// Replaces the root with the one that `change` returns. If the new cells do not fit in memory, the old cells stay.
    pub fn edit(&mut self, change: impl FnOnce(&mut Store, Root) -> Root) -> Result<(), OutOfMemory> {
        self.abandon_step();
        let old = self.quadtree.root;
        self.quadtree.root = change(&mut self.quadtree.store, old);
        let mut kept = [old.node];
        if self.bytes() > self.collection_threshold() && !self.collect(&mut kept) {
            self.quadtree.root = Root { node: kept[0], ..old };
            return Err(OutOfMemory(self.memory.max));
        }
        Ok(())
    }

    /// Replaces the cells with those that `load` puts in an empty tree. `load` is also given the tree's memory limit,
    /// in bytes. The remembered full results are kept as far as memory allows. After an error, the tree holds only a
    /// part of the new cells.
    pub fn load<E>(&mut self, load: impl FnOnce(&mut Quadtree, u64) -> Result<(), E>) -> Result<(), E> {
        self.abandon_step();
        self.partial_results = PartialResults::new();
        self.counter = Counter::default();
        self.pace = Pace::new();
        self.quadtree.root = Root::EMPTY;
        let max_bytes = self.max_bytes();
        load(&mut self.quadtree, max_bytes)
    }

    /// Returns what a query about the cells needs, after collecting garbage if that is due. Any nodes that the query
    /// adds to the store may be freed by the next call.
    pub fn inspect(&mut self) -> (&mut Store, &mut Counter, Root) {
        if self.bytes() > self.collection_threshold() {
            self.collect(&mut []);
        }
        self.parts()
    }

    /// Like `inspect`, but it collects no garbage, so what `look_ahead` has just returned stays valid.
    pub fn parts(&mut self) -> (&mut Store, &mut Counter, Root) {
        (&mut self.quadtree.store, &mut self.counter, self.quadtree.root)
    }

    /// Steps towards the generation `goal` for about `budget`, and never passes it.
    pub fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), TreeLimit> {
        let deadline = Instant::now().checked_add(budget);
        while self.generation < goal {
            if self.quadtree.root.node.is_empty() {
                self.generation = goal;
                break;
            }
            self.work_on_step(goal, budget, deadline)?;
            if deadline.is_some_and(|time| Instant::now() >= time) {
                break;
            }
        }
        Ok(())
    }

    /// Returns the cells as they will be after `generations`, which is at most 15, without advancing the pattern. If
    /// `rect` is given, only the cells inside it are meaningful.
    pub fn look_ahead(&mut self, rect: Option<Rect>, generations: u64) -> Result<Root, OutOfMemory> {
        let span = self.span_of(generations);
        let mut unfinished = Vec::new();
        assert_eq!(span.generations, generations, "it is short enough to start from an odd generation");
        let mut is_first_attempt = true;
        loop {
            let Quadtree { store, root } = &mut self.quadtree;
            let mut start = *root;
            if let Some(rect) = rect {
                // Only these cells can influence `rect`. The crop keeps leaves whole, so that it makes few new ones.
                let influencing = Root::aligned(rect.grown(generations as i64), quadtree::LEAF_LEVEL + 1);
                start = quadtree::crop(store, start, influencing);
            }
            let (outcome, work) = self.try_step(start, span, None, &mut unfinished);
            if let Ok(later) = outcome {
                return Ok(later);
            }
            // There is no deadline, so the step was paused because the memory is full.
            let is_worth_retrying = is_first_attempt || has_progressed(work);
            if !is_worth_retrying || !self.collect(&mut unfinished) {
                return Err(OutOfMemory(self.memory.max));
            }
            is_first_attempt = false;
        }
    }

    /// Returns the span of a step of `generations` from the current generation, shortened if that is necessary.
    fn span_of(&self, generations: u64) -> Span {
        let is_odd = self.rule.alternates() && self.generation % 2 == 1;
        // Full results are valid only from an even generation. A step that is long enough to use one is therefore
        // replaced by a single generation, after which the generation is even.
        if is_odd && generations >= MARGIN as u64 {
            return Span { generations: 1, is_odd };
        }
        Span { generations, is_odd }
    }

    fn abandon_step(&mut self) {
        self.step = None;
        self.unfinished.clear();
    }

    /// Resumes the paused step, or starts the next one, and runs it until it is complete, paused or abandoned.
    fn work_on_step(&mut self, goal: u64, budget: Duration, deadline: Option<Instant>) -> Result<(), TreeLimit> {
        let Step { generations, mut cost } = self.take_next_step(goal);
        let started = Instant::now();
        let bytes_before = self.bytes();
        let is_first_attempt = cost.work.total() == 0 && cost.memory_fraction == 0.0;
        let mut unfinished = std::mem::take(&mut self.unfinished);
        let (outcome, work) = self.try_step(self.quadtree.root, self.span_of(generations), deadline, &mut unfinished);
        cost.work.full += work.full;
        cost.work.partial += work.partial;
        cost.time += started.elapsed();
        cost.memory_fraction += self.bytes().saturating_sub(bytes_before) as f64 / self.collection_threshold() as f64;
        self.unfinished = unfinished;

        match outcome {
            Ok(root) => {
                if !is_within_limit(Tree { root, ..self.tree() }) {
                    return self.fail_step(generations, TreeLimit::Coordinates);
                }
                self.quadtree.root = root;
                self.generation += generations;
                self.pace.record(generations, goal, cost, budget.saturating_mul(MIN_BUDGETS_PER_STEP));
                return Ok(());
            }
            Err(Pause::Deadline) => {}
            Err(Pause::MemoryFull) => {
                // A step is stuck if it made no progress even though garbage had just been collected.
                let is_stuck = !is_first_attempt && !has_progressed(work) && bytes_before <= self.kept_bytes;
                let is_thrashing = cost.memory_fraction > MAX_MEMORY_FILLS && generations > MARGIN as u64;
                let has_free_memory = self.collect(&mut []);
                if is_stuck || is_thrashing || !has_free_memory {
                    return self.fail_step(generations, OutOfMemory(self.memory.max).into());
                }
                // This keeps the next attempt from counting as the first, even if this one did no work.
                cost.memory_fraction += f64::EPSILON;
            }
        }
        self.step = Some(Step { generations, cost });
        Ok(())
    }

    /// Returns the paused step, or a new step if none is paused or the paused one would pass `goal`.
    fn take_next_step(&mut self, goal: u64) -> Step {
        if let Some(paused) = self.step.take()
            && paused.generations <= goal - self.generation
        {
            return paused;
        }
        let span = self.span_of(self.pace.next(self.generation, goal));
        Step { generations: span.generations, cost: StepCost::default() }
    }

    /// Abandons a step so that a shorter one is tried. Returns `cause` as an error if no step can be shorter.
    fn fail_step(&mut self, generations: u64, cause: TreeLimit) -> Result<(), TreeLimit> {
        self.abandon_step();
        self.pace.shorten(generations);
        if generations == 1 { Err(cause) } else { Ok(()) }
    }

    /// Steps `root` by `span`. Returns the new root or the reason for a pause, and the work that was done. After a
    /// pause, `unfinished` holds the nodes that the step needs in order to resume.
    fn try_step(
        &mut self,
        root: Root,
        span: Span,
        deadline: Option<Instant>,
        unfinished: &mut Vec<Node>,
    ) -> (Result<Root, Pause>, Work) {
        let max_bytes = self.collection_threshold().saturating_sub(self.counter.bytes());
        let store = &mut self.quadtree.store;
        // The result is the middle half of the padded root, and the pattern must not grow beyond that. So the pattern
        // is put in the middle quarter, and the side is made at least 8 times the number of generations.
        let level_for_growth = span.generations.next_power_of_two().ilog2() + 3;
        let padded = root.grown_to(store, (root.level + 2).max(level_for_growth));
        let mut recursion = Recursion {
            middle: vec![[0; LEAF_SIDE]; store.planes() as usize],
            store,
            partial_results: &mut self.partial_results,
            stepper: &mut self.stepper,
            unfinished: &mut Vec::new(),
            work: Work::default(),
            deadline,
            max_bytes,
            results_until_check: 0,
        };
        let result = recursion.step(padded.node, padded.level, span);
        *unfinished = std::mem::take(recursion.unfinished);
        let outcome = result.map(|node| Root { node, level: padded.level - 1 }.shrunk(recursion.store));
        (outcome, recursion.work)
    }

    /// Collects garbage: frees the nodes that neither the cells, the paused step nor `others` need, and renumbers the
    /// rest. Remembered results are kept too, if the store then takes at most half of the collection threshold. Returns
    /// whether enough memory is free to continue.
    fn collect(&mut self, others: &mut [Node]) -> bool {
        self.counter = Counter::default();
        let threshold = self.collection_threshold();
        let Quadtree { store, root } = &mut self.quadtree;
        let mark = |results: Results| {
            let mut marks = Marks::new(store, results);
            for &node in self.unfinished.iter().chain(&*others) {
                marks.add(store, node);
            }
            marks.add(store, root.node);
            marks
        };
        let mut marks = mark(Results::Keep);
        if store.bytes_retaining(&marks) > threshold / 2 {
            // The first marks are freed before the second are made, since memory is short.
            drop(marks);
            marks = mark(Results::Discard);
        }
        let numbers = store.retain(marks);
        for node in self.unfinished.iter_mut().chain(&mut *others) {
            *node = numbers.of(*node);
        }
        root.node = numbers.of(root.node);
        let unfinished: HashSet<Node> = self.unfinished.iter().chain(&*others).copied().collect();
        self.partial_results.retain(&numbers, |node| unfinished.contains(&node));
        self.kept_bytes = self.bytes();
        quadtree::leaves_enough_free(self.kept_bytes, self.max_bytes())
    }
}

/// Returns whether a step did more than find its way back to where it was paused. Finding the way back counts one
/// result for each level of the padded root, which can be a few levels above `MAX_ROOT_LEVEL`.
fn has_progressed(work: Work) -> bool {
    work.total() > u64::from(MAX_ROOT_LEVEL) + 4
}

/// Returns whether all of the tree's cells have coordinates within `Point::LIMIT`.
fn is_within_limit(tree: Tree<'_>) -> bool {
    tree.root.level < MAX_ROOT_LEVEL
        || (tree.root.level == MAX_ROOT_LEVEL && quadtree::bounding_box(tree).is_none_or(Rect::is_within_limit))
}
