//! `HashLife`: a quadtree that moves through time, within a limit on its memory.

use std::time::{Duration, Instant};

use fearless_simd::Level;
use foldhash::HashSet;

use super::block::MARGIN;
use super::block_stepper::BlockStepper;
use super::pace::{Pace, StepCost};
use super::partial::{PartialResults, Span};
use super::recursion::{Pause, Recursion, Work};
use crate::hashlife::quadtree::{
    self, Counter, LEAF_SIDE, MAX_LEVEL, Marks, Node, OutOfMemory, Quadtree, Root, Store, Tree,
};
use crate::life::{Point, Rect, Rule};
use crate::support::wording::grouped;

/// A step that has filled the memory this often is working the same things out again, and is given up.
const MAX_FILLS: f64 = 3.0;

/// About what the program takes before it has any cells.
const PROGRAM_BYTES: u64 = 16 << 20;

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeMemory {
    /// Garbage is collected at this size, unless the pattern itself is large.
    pub usual: u64,
    pub most: u64,
}

/// Why a pattern cannot go one generation further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoRoom {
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

pub struct HashLife {
    quadtree: Quadtree,
    generation: u64,
    rule: Rule,
    stepper: BlockStepper,
    partial_results: PartialResults,
    counter: Counter,
    memory: TreeMemory,
    /// What the last collection left.
    kept_bytes: u64,
    pace: Pace,
    step: Option<Step>,
    /// The nodes that `step` needs, to go on where it was paused.
    unfinished: Vec<Node>,
}

impl HashLife {
    /// An empty plane at generation 0.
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

    /// The generations of the step that is under way.
    pub fn pending_generations(&self) -> u64 {
        self.step.as_ref().map_or(0, |step| step.generations)
    }

    pub fn tree(&self) -> Tree<'_> {
        self.quadtree.tree()
    }

    pub fn bytes(&self) -> u64 {
        self.quadtree.store.bytes() + self.partial_results.bytes_with(0) + self.counter.bytes()
    }

    /// The most that it will take. Some of the memory is left for the work of collecting, and for the program.
    pub fn most_bytes(&self) -> u64 {
        let most = self.memory.most.min(Store::MAX_BYTES);
        most - most / 8 - PROGRAM_BYTES.min(most / 8)
    }

    fn collection_threshold(&self) -> u64 {
        self.memory.usual.max(4 * self.kept_bytes).min(self.most_bytes())
    }

    /// Changes the cells. If there is no memory for the new ones, the old ones stay.
    pub fn edit(&mut self, change: impl FnOnce(&mut Store, Root) -> Root) -> Result<(), OutOfMemory> {
        self.abandon_step();
        let old = self.quadtree.root;
        self.quadtree.root = change(&mut self.quadtree.store, old);
        let mut kept = [old.node];
        if self.bytes() > self.collection_threshold() && !self.collect(&mut kept) {
            self.quadtree.root = Root { node: kept[0], ..old };
            return Err(OutOfMemory(self.memory.most));
        }
        Ok(())
    }

    /// Replaces the cells with those that `load` puts in an empty tree, which may take so many bytes. The full
    /// results are kept as far as there is room. After an error, only a part of the new cells is there.
    pub fn load<E>(&mut self, load: impl FnOnce(&mut Quadtree, u64) -> Result<(), E>) -> Result<(), E> {
        self.abandon_step();
        self.partial_results = PartialResults::new();
        self.counter = Counter::default();
        self.pace = Pace::new();
        self.quadtree.root = Root::EMPTY;
        let most_bytes = self.most_bytes();
        load(&mut self.quadtree, most_bytes)
    }

    /// For questions about the cells. The nodes that they add are garbage at the next call.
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

    /// Works towards `goal` for about `budget`, and never passes it.
    pub fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), NoRoom> {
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

    /// The cells within `rect`, or all of them, up to 15 generations from now. Those outside it are of no meaning.
    pub fn look_ahead(&mut self, rect: Option<Rect>, generations: u64) -> Result<Root, OutOfMemory> {
        let span = self.span_of(generations);
        let mut unfinished = Vec::new();
        assert_eq!(span.generations, generations, "it is short enough to start from an odd generation");
        for attempt in 0.. {
            let Quadtree { store, root } = &mut self.quadtree;
            // Whole leaves are kept, so that few new ones are made.
            let deciding = rect.map(|rect| Root::aligned(rect.grown(generations as i64), quadtree::LEAF_LEVEL + 1));
            let start = deciding.map_or(*root, |rect| quadtree::crop(store, *root, rect));
            match self.try_step(start, span, None, &mut unfinished) {
                (Ok(later), _) => return Ok(later),
                (Err(_), work) if (attempt == 0 || has_progressed(work)) && self.collect(&mut unfinished) => {}
                _ => break,
            }
        }
        Err(OutOfMemory(self.memory.most))
    }

    fn span_of(&self, generations: u64) -> Span {
        let is_odd = self.rule.alternates() && self.generation % 2 == 1;
        // A full result is for an even generation.
        Span { generations: if is_odd && generations >= MARGIN as u64 { 1 } else { generations }, is_odd }
    }

    fn abandon_step(&mut self) {
        self.step = None;
        self.unfinished.clear();
    }

    /// Goes on with the step that was paused, or starts the next. It may end, be paused or be given up.
    fn work_on_step(&mut self, goal: u64, budget: Duration, deadline: Option<Instant>) -> Result<(), NoRoom> {
        let paused = self.step.take().filter(|step| step.generations <= goal - self.generation);
        let Step { generations, mut cost } = paused.unwrap_or_else(|| Step {
            generations: self.span_of(self.pace.next(self.generation, goal)).generations,
            cost: StepCost::default(),
        });
        let started = Instant::now();
        let bytes = self.bytes();
        let is_fresh = cost.work.total() == 0 && cost.memory == 0.0;
        let mut unfinished = std::mem::take(&mut self.unfinished);
        let (outcome, work) = self.try_step(self.quadtree.root, self.span_of(generations), deadline, &mut unfinished);
        cost.work = Work { full: cost.work.full + work.full, partial: cost.work.partial + work.partial };
        cost.time += started.elapsed();
        cost.memory += self.bytes().saturating_sub(bytes) as f64 / self.collection_threshold() as f64;
        self.unfinished = unfinished;

        let obstacle = match outcome {
            Ok(root) if is_within_limit(Tree { root, ..self.tree() }) => {
                self.quadtree.root = root;
                self.generation += generations;
                self.pace.note(generations, goal, cost, budget.saturating_mul(4));
                return Ok(());
            }
            Ok(_) => Some(NoRoom::Coordinates),
            Err(Pause::Deadline) => None,
            Err(Pause::MemoryFull) => {
                let is_stuck = !is_fresh && !has_progressed(work) && bytes <= self.kept_bytes;
                let is_wasteful = cost.memory > MAX_FILLS && generations > MARGIN as u64;
                let has_room = self.collect(&mut []);
                cost.memory += f64::EPSILON;
                (is_stuck || is_wasteful || !has_room).then_some(OutOfMemory(self.memory.most).into())
            }
        };
        match obstacle {
            None => self.step = Some(Step { generations, cost }),
            Some(cause) => {
                self.abandon_step();
                self.pace.shorten(generations);
                return if generations == 1 { Err(cause) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// If it is paused, `unfinished` holds what it needs to go on.
    fn try_step(
        &mut self,
        root: Root,
        span: Span,
        deadline: Option<Instant>,
        unfinished: &mut Vec<Node>,
    ) -> (Result<Root, Pause>, Work) {
        let most_bytes = self.collection_threshold().saturating_sub(self.counter.bytes());
        let store = &mut self.quadtree.store;
        // The result is the middle half of this. The pattern must not grow beyond that.
        let padded = root.grown_to(store, (root.level + 2).max(span.generations.next_power_of_two().ilog2() + 3));
        let mut recursion = Recursion {
            middle: vec![[0; LEAF_SIDE]; store.planes() as usize],
            store,
            partial_results: &mut self.partial_results,
            stepper: &mut self.stepper,
            unfinished: &mut Vec::new(),
            work: Work::default(),
            deadline,
            most_bytes,
            until_check: 0,
        };
        let result = recursion.step(padded.node, padded.level, span);
        *unfinished = std::mem::take(recursion.unfinished);
        (result.map(|node| Root { node, level: padded.level - 1 }.shrunk(recursion.store)), recursion.work)
    }

    /// Frees what neither the cells, the paused step nor `others` need, and renumbers the rest. Results are kept too,
    /// if they leave half of the memory free. Returns whether there is room to go on.
    fn collect(&mut self, others: &mut [Node]) -> bool {
        self.counter = Counter::default();
        let threshold = self.collection_threshold();
        let Quadtree { store, root } = &mut self.quadtree;
        let mark = |keeps_results: bool| {
            let mut marks = Marks::new(store, keeps_results);
            self.unfinished.iter().chain(&*others).chain([&root.node]).for_each(|&node| marks.add(store, node));
            marks
        };
        let marks = Some(mark(true)).filter(|marks| store.bytes_retaining(marks) <= threshold / 2);
        let numbers = store.retain(marks.unwrap_or_else(|| mark(false)));
        self.unfinished
            .iter_mut()
            .chain(&mut *others)
            .chain([&mut root.node])
            .for_each(|node| *node = numbers.of(*node));
        let unfinished: HashSet<Node> = self.unfinished.iter().chain(&*others).copied().collect();
        self.partial_results.retain(&numbers, |node| unfinished.contains(&node));
        self.kept_bytes = self.bytes();
        // With less room than this, most of the time would go on collecting.
        self.kept_bytes <= self.most_bytes() - self.most_bytes() / 8
    }
}

/// Whether a step did more than find its way back to where it was paused.
fn has_progressed(work: Work) -> bool {
    work.total() > u64::from(MAX_LEVEL) + 4
}

fn is_within_limit(tree: Tree<'_>) -> bool {
    tree.root.level < MAX_LEVEL
        || tree.root.level == MAX_LEVEL && quadtree::bounding_box(tree).is_none_or(Rect::is_within_limit)
}
