//! Turns a table's transitions into a tree, without ever listing all the blocks that they match.
//!
//! A *tail* is the remainder of a transition: its conditions on the neighbours that the tree has not yet asked about,
//! and its result. A node of the tree corresponds to the list of the tails that still match, in order of priority.
//! Equal lists give equal nodes, so each list is expanded only once.

use std::rc::Rc;

use foldhash::HashMap;

use super::tree::{RuleTree, RuleTreeBuilder};
use crate::support::wording::grouped;

/// The maximum work for one table, which bounds both time and memory. A step is about the work for one state of one
/// transition at one node. Each operation is charged a rough number of steps.
const MAX_STEPS: usize = 100_000_000;

/// The steps that are charged for storing something in a hash map.
const STEPS_PER_MAP_ENTRY: usize = 16;

/// The steps that are charged for each visit to a node, even if the node is already known.
const STEPS_PER_NODE: usize = 4;

/// The error for a table that takes more than `MAX_STEPS` to expand.
pub struct TooLarge;

impl From<TooLarge> for String {
    fn from(_: TooLarge) -> Self {
        let limit = grouped(MAX_STEPS);
        format!("the table would expand past the limit of {limit} steps; repeat fewer variables, or use a @TREE")
    }
}

/// Identifies a set of states. An identifier below 256 stands for the set that holds just that state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId(u32);

impl SetId {
    pub fn of_state(state: u8) -> Self {
        Self(state.into())
    }

    /// Returns the set's one state, or `None` if it has several.
    pub fn only_state(self) -> Option<u8> {
        self.0.try_into().ok()
    }
}

/// Identifies a tail. An identifier below 256 stands for the tail that has no conditions left and has that result.
type TailId = u32;

/// A linked list of conditions on neighbours, with the state that results if they all hold.
struct Tail {
    /// The set that the first neighbour's state must be in.
    first: SetId,
    /// The conditions on the remaining neighbours.
    rest: TailId,
    output: u8,
    /// Whether every condition allows every state.
    matches_all: bool,
    /// The ways in which the next neighbour can match. They are computed when they are first needed.
    branches: Option<Rc<[Branch]>>,
    /// The stamp of the latest list in which `simplify` met this tail. It serves to find duplicates.
    seen_in: usize,
}

/// One way for the next neighbour to match a tail: if its state is in `set`, then `rest` is left to match.
#[derive(Clone, Copy)]
struct Branch {
    set: SetId,
    rest: TailId,
}

/// How a transition's conditions are matched with a cell's neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NeighbourOrder {
    /// Each condition applies to one particular neighbour.
    Fixed,
    /// The neighbours may meet the conditions in any order, as under the symmetry `permute`.
    Any,
}

/// A partition of the states into classes.
struct StateClasses {
    /// The class of each state.
    class_of: Vec<u8>,
    count: usize,
}

/// Collects a table's transitions, and then expands them into a tree.
pub struct Expansion {
    states: usize,
    neighbours: usize,
    order: NeighbourOrder,
    /// The members of each set, indexed by `SetId`.
    sets: Vec<Rc<[u8]>>,
    set_ids: HashMap<Rc<[u8]>, SetId>,
    /// The tails, indexed by `TailId`.
    tails: Vec<Tail>,
    /// The identifier of each tail, by its `first` and `rest`.
    tail_ids: HashMap<(SetId, TailId), TailId>,
    /// For each state of the middle cell, the transitions that apply to it, in order of priority.
    transitions: Vec<Vec<TailId>>,
    /// The tree's node for each list of tails that has been expanded.
    nodes: HashMap<Box<[TailId]>, u32>,
    builder: RuleTreeBuilder,
    /// The steps that have been spent, out of `MAX_STEPS`.
    steps: usize,
}

impl Expansion {
    pub fn new(states: usize, neighbours: usize, order: NeighbourOrder) -> Self {
        let sets: Vec<Rc<[u8]>> = (0..=u8::MAX).map(|state| [state].into()).collect();
        let end = |output| Tail { first: SetId(0), rest: 0, output, matches_all: true, branches: None, seen_in: 0 };
        Self {
            states,
            neighbours,
            order,
            set_ids: sets.iter().cloned().zip((0..).map(SetId)).collect(),
            sets,
            tails: (0..=u8::MAX).map(end).collect(),
            tail_ids: HashMap::default(),
            transitions: vec![Vec::new(); states],
            nodes: HashMap::default(),
            builder: RuleTreeBuilder::default(),
            steps: 0,
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooLarge> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(TooLarge) } else { Ok(()) }
    }

    /// Returns the identifier of the set with these members, which is added if it is new.
    pub fn set(&mut self, mut members: Vec<u8>) -> Result<SetId, TooLarge> {
        self.spend(STEPS_PER_MAP_ENTRY)?;
        members.sort_unstable();
        members.dedup();
        Ok(*self.set_ids.entry(members.into()).or_insert_with_key(|members| {
            self.sets.push(members.clone());
            SetId(self.sets.len() as u32 - 1)
        }))
    }

    pub fn members(&mut self, set: SetId) -> Result<Vec<u8>, TooLarge> {
        self.spend(self.sets[set.0 as usize].len())?;
        Ok(self.sets[set.0 as usize].to_vec())
    }

    /// Adds a transition, which applies only where none of the earlier ones does.
    pub fn add(&mut self, centre: SetId, mut neighbours: Vec<SetId>, output: u8) -> Result<(), TooLarge> {
        if self.order == NeighbourOrder::Any {
            neighbours.sort_unstable();
        }
        let tail = self.tail(&neighbours, output)?;
        for state in self.members(centre)? {
            self.transitions[usize::from(state)].push(tail);
        }
        Ok(())
    }

    /// Builds the tree. `inputs` lists the cell that each level asks about: the middle one, and then the neighbours in
    /// the order in which `add` was given them.
    pub fn into_tree(mut self, inputs: Vec<usize>) -> Result<RuleTree, TooLarge> {
        let any = self.set((0..self.states).map(|state| state as u8).collect())?;
        let mut children = Vec::new();
        for (state, mut list) in std::mem::take(&mut self.transitions).into_iter().enumerate() {
            // A cell that no transition matches stays as it is.
            list.push(self.tail(&vec![any; self.neighbours], state as u8)?);
            children.push(self.node(&mut list, self.neighbours)?);
        }
        let root = self.builder.node(&children);
        Ok(self.builder.finish(self.states, inputs, root))
    }

    /// Returns the identifier of the tail with these conditions and this result, which is added if it is new.
    fn tail(&mut self, sets: &[SetId], output: u8) -> Result<TailId, TooLarge> {
        let tails_before = self.tails.len();
        let mut tail = TailId::from(output);
        for &first in sets.iter().rev() {
            let rest = tail;
            tail = *self.tail_ids.entry((first, rest)).or_insert_with(|| {
                let matches_all =
                    self.tails[rest as usize].matches_all && self.sets[first.0 as usize].len() == self.states;
                self.tails.push(Tail { first, rest, output, matches_all, branches: None, seen_in: 0 });
                self.tails.len() as TailId - 1
            });
        }
        let new_tails = self.tails.len() - tails_before;
        self.spend(2 * sets.len() + 2 * STEPS_PER_MAP_ENTRY * new_tails)?;
        Ok(tail)
    }

    /// Returns the ways in which the next neighbour can match a tail of `length` conditions. In a fixed order it has to
    /// meet the first condition, and otherwise it may meet any of them.
    fn branches_of(&mut self, id: TailId, length: usize) -> Result<Rc<[Branch]>, TooLarge> {
        let Tail { first, rest, output, ref branches, .. } = self.tails[id as usize];
        if let Some(branches) = branches {
            return Ok(branches.clone());
        }
        let mut branches = vec![Branch { set: first, rest }];
        if self.order == NeighbourOrder::Any {
            let parts = std::iter::successors(Some(id), |&id| Some(self.tails[id as usize].rest));
            let sets: Vec<SetId> = parts.take(length).map(|id| self.tails[id as usize].first).collect();
            // The sets are sorted, so equal ones are adjacent. Only the first of them needs a branch.
            for place in (1..length).filter(|&place| sets[place] != sets[place - 1]) {
                let other_sets = [&sets[..place], &sets[place + 1..]].concat();
                branches.push(Branch { set: sets[place], rest: self.tail(&other_sets, output)? });
            }
        }
        let branches: Rc<[Branch]> = branches.into();
        self.tails[id as usize].branches = Some(branches.clone());
        Ok(branches)
    }

    /// Returns the tree's node for a list of tails that have `length` conditions each. If `length` is 0, it returns the
    /// resulting state instead. One of the tails must match everything.
    fn node(&mut self, list: &mut Vec<TailId>, length: usize) -> Result<u32, TooLarge> {
        if length == 0 {
            return Ok(list[0]);
        }
        self.spend(STEPS_PER_NODE)?;
        self.simplify(list);
        if let Some(&node) = self.nodes.get(&list[..]) {
            return Ok(node);
        }
        let mut branches = Vec::new();
        for &tail in list.iter() {
            branches.extend_from_slice(&self.branches_of(tail, length)?);
        }
        let StateClasses { class_of, count } = self.classes(&branches)?;
        // For each class, this lists the tails that are left to match if the next neighbour's state is in that class.
        let mut lists = vec![Vec::new(); count];
        let mut classes_in_set: HashMap<SetId, Vec<u8>> = HashMap::default();
        for &Branch { set, rest } in &branches {
            let members = classes_in_set.entry(set).or_insert_with(|| {
                let mut members: Vec<u8> =
                    self.sets[set.0 as usize].iter().map(|&state| class_of[usize::from(state)]).collect();
                members.sort_unstable();
                members.dedup();
                members
            });
            for &class in members.iter() {
                lists[usize::from(class)].push(rest);
            }
            self.spend(2 + members.len())?;
        }
        let class_nodes: Vec<u32> =
            lists.iter_mut().map(|list| self.node(list, length - 1)).collect::<Result<_, _>>()?;
        let children: Vec<u32> = class_of.iter().map(|&class| class_nodes[usize::from(class)]).collect();
        let node = self.builder.node(&children);
        self.nodes.insert(list[..].into(), node);
        Ok(node)
    }

    /// Sorts the states into classes that none of the branches' sets tells apart, so that one child serves each class.
    fn classes(&mut self, branches: &[Branch]) -> Result<StateClasses, TooLarge> {
        /// The latest split of a class: the index of the set that split it, and the class that took those members.
        #[derive(Clone, Copy)]
        struct Split {
            by_set: usize,
            new_class: usize,
        }
        const NOT_SPLIT: Split = Split { by_set: usize::MAX, new_class: 0 };

        let mut sets: Vec<SetId> = branches.iter().map(|branch| branch.set).collect();
        sets.sort_unstable();
        sets.dedup();
        // All the states start in one class. Each set then moves its members out of their classes, into new ones.
        let mut class_of = vec![0; self.states];
        let mut splits = vec![NOT_SPLIT];
        for (index, set) in sets.iter().enumerate() {
            for &state in self.sets[set.0 as usize].iter() {
                let class = class_of[usize::from(state)];
                if splits[class].by_set != index {
                    splits[class] = Split { by_set: index, new_class: splits.len() };
                    splits.push(NOT_SPLIT);
                }
                class_of[usize::from(state)] = splits[class].new_class;
            }
        }
        let members: usize = sets.iter().map(|set| self.sets[set.0 as usize].len()).sum();
        self.spend(STEPS_PER_MAP_ENTRY + 4 * self.states + members)?;

        // Some classes have been left empty, so the others are renumbered from 0.
        let mut new_numbers: Vec<Option<u8>> = vec![None; splits.len()];
        let mut count = 0;
        let mut renumbered = Vec::with_capacity(self.states);
        for class in class_of {
            let number = *new_numbers[class].get_or_insert_with(|| {
                let unused = count as u8;
                count += 1;
                unused
            });
            renumbered.push(number);
        }
        Ok(StateClasses { class_of: renumbered, count })
    }

    /// Drops the tails that make no difference to the result, and sorts those whose order makes none, so that more
    /// lists are equal and share a node.
    fn simplify(&mut self, list: &mut Vec<TailId>) {
        let tails = &mut self.tails;
        // The count of steps rises before every call, so it is a unique stamp for this list.
        let stamp = self.steps;
        // The first tail that matches everything is the default. The tails after it never apply, and those just before
        // it are not needed if they have the same result.
        let last = list.iter().position(|&id| tails[id as usize].matches_all).expect("one matches everything");
        let default = list[last];
        let differs = |&id: &TailId| tails[id as usize].output != tails[default as usize].output;
        let needed = list[..last].iter().rposition(differs).map_or(0, |place| place + 1);
        list.truncate(needed);
        list.retain(|&id| {
            let tail = &mut tails[id as usize];
            let is_duplicate = tail.seen_in == stamp;
            tail.seen_in = stamp;
            !is_duplicate
        });
        for same_result in list.chunk_by_mut(|&a, &b| tails[a as usize].output == tails[b as usize].output) {
            same_result.sort_unstable();
        }
        list.push(default);
    }
}
