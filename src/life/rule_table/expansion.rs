//! Turns a table's transitions into a tree, without ever listing all the blocks that they match.
//!
//! A *tail* is what a transition still asks of the neighbours that have not been looked at, with its result. A node of the
//! tree is a list of the tails that still match, first one first. Equal lists give equal nodes, and are worked out once.

use std::rc::Rc;

use foldhash::HashMap;

use super::tree::{RuleTree, TreeBuilder};
use crate::support::wording::grouped;

/// This bounds both time and memory. A step is about one state of one transition at one node.
const MAX_STEPS: usize = 100_000_000;

/// The steps that are charged for something that is kept in a hash map.
const STEPS_TO_KEEP: usize = 16;

pub struct TooLarge;

impl From<TooLarge> for String {
    fn from(_: TooLarge) -> Self {
        let limit = grouped(MAX_STEPS);
        format!("the table would expand past the limit of {limit} steps; repeat fewer variables, or use a @TREE")
    }
}

/// A set of states. Those below 256 hold just that state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId(u32);

impl SetId {
    pub fn of_state(state: u8) -> Self {
        Self(state.into())
    }

    pub fn only_state(self) -> Option<u8> {
        self.0.try_into().ok()
    }
}

/// Those below 256 ask for nothing more, and have that result.
type TailId = u32;

struct Tail {
    first: SetId,
    rest: TailId,
    output: u8,
    matches_all: bool,
    /// Each set that the next neighbour may be in, with what is then left. They are worked out when first needed.
    steps: Option<Rc<[(SetId, TailId)]>>,
    /// The latest list that had it.
    seen_in: usize,
}

pub struct Expansion {
    states: usize,
    neighbours: usize,
    /// Whether the neighbours may come in any order.
    permutes: bool,
    sets: Vec<Rc<[u8]>>,
    set_ids: HashMap<Rc<[u8]>, SetId>,
    tails: Vec<Tail>,
    tail_ids: HashMap<(SetId, TailId), TailId>,
    /// For each state of the middle cell.
    transitions: Vec<Vec<TailId>>,
    nodes: HashMap<Box<[TailId]>, u32>,
    builder: TreeBuilder,
    steps: usize,
}

impl Expansion {
    pub fn new(states: usize, neighbours: usize, permutes: bool) -> Self {
        let sets: Vec<Rc<[u8]>> = (0..=u8::MAX).map(|state| [state].into()).collect();
        let end = |output| Tail { first: SetId(0), rest: 0, output, matches_all: true, steps: None, seen_in: 0 };
        Self {
            states,
            neighbours,
            permutes,
            set_ids: sets.iter().cloned().zip((0..).map(SetId)).collect(),
            sets,
            tails: (0..=u8::MAX).map(end).collect(),
            tail_ids: HashMap::default(),
            transitions: vec![Vec::new(); states],
            nodes: HashMap::default(),
            builder: TreeBuilder::default(),
            steps: 0,
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooLarge> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(TooLarge) } else { Ok(()) }
    }

    pub fn set(&mut self, mut members: Vec<u8>) -> Result<SetId, TooLarge> {
        self.spend(STEPS_TO_KEEP)?;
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
        if self.permutes {
            neighbours.sort_unstable();
        }
        let tail = self.tail(&neighbours, output)?;
        for state in self.members(centre)? {
            self.transitions[usize::from(state)].push(tail);
        }
        Ok(())
    }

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

    fn tail(&mut self, sets: &[SetId], output: u8) -> Result<TailId, TooLarge> {
        let known = self.tails.len();
        let tail = sets.iter().rfold(output.into(), |rest: TailId, &first| {
            *self.tail_ids.entry((first, rest)).or_insert_with(|| {
                let matches_all =
                    self.tails[rest as usize].matches_all && self.sets[first.0 as usize].len() == self.states;
                self.tails.push(Tail { first, rest, output, matches_all, steps: None, seen_in: 0 });
                self.tails.len() as TailId - 1
            })
        });
        self.spend(2 * sets.len() + 2 * STEPS_TO_KEEP * (self.tails.len() - known)).map(|()| tail)
    }

    fn steps_of(&mut self, id: TailId, length: usize) -> Result<Rc<[(SetId, TailId)]>, TooLarge> {
        let Tail { first, rest, output, ref steps, .. } = self.tails[id as usize];
        if let Some(steps) = steps {
            return Ok(steps.clone());
        }
        let mut steps = vec![(first, rest)];
        if self.permutes {
            let parts = std::iter::successors(Some(id), |&id| Some(self.tails[id as usize].rest));
            let sets: Vec<SetId> = parts.take(length).map(|id| self.tails[id as usize].first).collect();
            for place in (1..length).filter(|&place| sets[place] != sets[place - 1]) {
                steps.push((sets[place], self.tail(&[&sets[..place], &sets[place + 1..]].concat(), output)?));
            }
        }
        Ok(self.tails[id as usize].steps.insert(steps.into()).clone())
    }

    /// The node for tails of this length, or with none left the result. One of them matches everything.
    fn node(&mut self, list: &mut Vec<TailId>, length: usize) -> Result<u32, TooLarge> {
        if length == 0 {
            return Ok(list[0]);
        }
        self.spend(4)?;
        self.simplify(list);
        if let Some(&node) = self.nodes.get(&list[..]) {
            return Ok(node);
        }
        let mut steps = Vec::new();
        for &tail in list.iter() {
            steps.extend_from_slice(&self.steps_of(tail, length)?);
        }
        let (class_of, classes) = self.classes(&steps)?;
        let mut lists = vec![Vec::new(); classes];
        let mut classes_in_set: HashMap<SetId, Vec<u8>> = HashMap::default();
        for &(set, rest) in &steps {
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

    /// Sorts the states into classes that none of the steps' sets tells apart, so that one child serves each class.
    /// Returns each state's class, and the number of classes.
    fn classes(&mut self, steps: &[(SetId, TailId)]) -> Result<(Vec<u8>, usize), TooLarge> {
        let mut sets: Vec<SetId> = steps.iter().map(|&(set, _)| set).collect();
        sets.sort_unstable();
        sets.dedup();
        // The members of each set move to new classes. The numbers that fall out of use are closed up afterwards.
        let mut class_of = vec![0; self.states];
        let mut moved_to: Vec<(usize, usize)> = vec![(usize::MAX, 0)];
        for (index, set) in sets.iter().enumerate() {
            for &state in self.sets[set.0 as usize].iter() {
                let class = class_of[usize::from(state)];
                if moved_to[class].0 != index {
                    moved_to[class] = (index, moved_to.len());
                    moved_to.push((usize::MAX, 0));
                }
                class_of[usize::from(state)] = moved_to[class].1;
            }
        }
        let members: usize = sets.iter().map(|set| self.sets[set.0 as usize].len()).sum();
        self.spend(STEPS_TO_KEEP + 4 * self.states + members)?;

        let mut numbers: Vec<Option<u8>> = vec![None; moved_to.len()];
        let mut count = 0;
        let mut closed_up = Vec::with_capacity(self.states);
        for class in class_of {
            if numbers[class].is_none() {
                numbers[class] = Some(count as u8);
                count += 1;
            }
            closed_up.extend(numbers[class]);
        }
        Ok((closed_up, count))
    }

    /// Drops the tails that make no difference, and sorts those whose order makes none, so that more lists are equal.
    fn simplify(&mut self, list: &mut Vec<TailId>) {
        let tails = &mut self.tails;
        let this_list = self.steps;
        let last = list.iter().position(|&id| tails[id as usize].matches_all).expect("one matches everything");
        let default = list[last];
        let differs = |&id: &TailId| tails[id as usize].output != tails[default as usize].output;
        list.truncate(list[..last].iter().rposition(differs).map_or(0, |place| place + 1));
        list.retain(|&id| std::mem::replace(&mut tails[id as usize].seen_in, this_list) != this_list);
        list.chunk_by_mut(|&a, &b| tails[a as usize].output == tails[b as usize].output).for_each(<[_]>::sort_unstable);
        list.push(default);
    }
}
