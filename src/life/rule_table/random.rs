//! Random rule tables for the tests. Each can also compute next states straight from its transitions, without a tree.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::RuleTable;
use crate::life::{BitGrid, Rule, Size, threefry};

const VARIABLES: usize = 12;

const MOORE: &[usize] = &[1, 2, 5, 8, 7, 6, 3, 0];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    State(u8),
    Variable(usize),
}

#[derive(Clone, Debug)]
pub struct RandomTable {
    pub states: u16,
    neighbourhood: &'static str,
    /// The neighbours' numbers in the 3x3 block, clockwise.
    neighbours: &'static [usize],
    symmetry: &'static str,
    variables: Vec<Vec<u8>>,
    /// Each transition lists the middle cell, the neighbours and the result.
    transitions: Vec<Vec<Term>>,
}

impl RandomTable {
    pub fn any() -> impl Strategy<Value = Self> {
        let kinds: [(&str, &[usize], &str); 4] = [
            ("vonNeumann", &[1, 5, 7, 3], "none permute rotate4 rotate4reflect reflect_horizontal"),
            ("Moore", MOORE, "none rotate4 rotate8 rotate4reflect rotate8reflect"),
            ("hexagonal", &[1, 5, 8, 7, 3, 0], "none permute rotate2 rotate3 rotate6 rotate6reflect"),
            ("oneDimensional", &[3, 5], "none permute"),
        ];
        let kinds = kinds.into_iter().flat_map(|(name, cells, all)| all.split(' ').map(move |one| (name, cells, one)));
        let states = select(&[2u16, 3, 4, 5, 9, 17, 256][..]);
        (select(kinds.collect::<Vec<_>>()), states).prop_flat_map(|((neighbourhood, neighbours, symmetry), states)| {
            let state = select(common_states(states));
            let term = prop_oneof![state.clone().prop_map(Term::State), (0..VARIABLES).prop_map(Term::Variable)];
            let transition = (vec(term, neighbours.len() + 1), state.clone(), 0..2 * neighbours.len());
            let transition = transition.prop_map(|(mut terms, state, copied)| {
                terms.push(terms.get(copied).copied().unwrap_or(Term::State(state)));
                terms
            });
            (vec(vec(state, 2..7), VARIABLES), vec(transition, 1..14)).prop_map(move |(variables, transitions)| Self {
                states,
                neighbourhood,
                neighbours,
                symmetry,
                variables,
                transitions,
            })
        })
    }

    /// Generates tables that depend only on a cell's state and its number of neighbours in state 1, as WireWorld does.
    pub fn counting() -> impl Strategy<Value = Self> {
        (2..=4u8).prop_flat_map(|states| vec(0..states, 9 * usize::from(states))).prop_map(|mut results| {
            results[0] = 0;
            let states = results.len() as u8 / 9;
            let transition = |(index, &result): (usize, &u8)| {
                let neighbours =
                    (0..8).map(|place| if place < index % 9 { Term::State(1) } else { Term::Variable(place) });
                [Term::State(index as u8 / 9)].into_iter().chain(neighbours).chain([Term::State(result)]).collect()
            };
            Self {
                states: states.into(),
                neighbourhood: "Moore",
                neighbours: MOORE,
                symmetry: "permute",
                variables: vec![(0..states).filter(|&state| state != 1).collect(); 8],
                transitions: results.iter().enumerate().map(transition).collect(),
            }
        })
    }

    pub fn rule(&self) -> Rule {
        let Self { states, neighbourhood, symmetry, .. } = self;
        let mut text = format!("@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n");
        for (index, members) in self.variables.iter().enumerate() {
            text += &format!("var v{index}={members:?}\n").replace('[', "{").replace(']', "}");
        }
        for terms in &self.transitions {
            let words = terms.iter().map(|term| match term {
                Term::State(state) => state.to_string(),
                Term::Variable(index) => format!("v{index}"),
            });
            text += &(words.collect::<Vec<_>>().join(",") + "\n");
        }
        Arc::new(RuleTable::parse("Random", &text).unwrap()).into()
    }

    /// Returns the results that the first matching transition allows. There are several if the transition's images bind
    /// a variable differently.
    pub fn next_states(&self, block: &[u8; 9]) -> Vec<u8> {
        let images = self.images(self.neighbours.iter().map(|&cell| block[cell]).collect());
        let results = |terms: &Vec<Term>| -> Vec<u8> {
            images.iter().filter_map(|image| self.result(terms, &[&[block[4]], &image[..]].concat())).collect()
        };
        self.transitions.iter().map(results).find(|results| !results.is_empty()).unwrap_or(vec![block[4]])
    }

    /// Returns a transition's result if it matches `cells`, which are the middle cell and then the neighbours.
    fn result(&self, terms: &[Term], cells: &[u8]) -> Option<u8> {
        let value = |term: Term| match term {
            Term::State(state) => state,
            Term::Variable(_) => cells[terms.iter().position(|&other| other == term).unwrap()],
        };
        let allows = |term: Term, cell: &u8| !matches!(term, Term::Variable(at) if !self.variables[at].contains(cell));
        let matches = terms.iter().zip(cells).all(|(&term, cell)| value(term) == *cell && allows(term, cell));
        matches.then(|| value(terms[cells.len()]))
    }

    /// Returns the images of a ring of neighbours under the table's symmetry.
    fn images(&self, ring: Vec<u8>) -> Vec<Vec<u8>> {
        let count = ring.len();
        let mut images = vec![ring];
        if self.symmetry == "permute" {
            for (a, earlier) in (1..count).map(|a| (a, 0..=a)) {
                let swapped = |image: &Vec<u8>, b: usize| {
                    let mut image = image.clone();
                    image.swap(a, b);
                    image
                };
                images = earlier.flat_map(|b| images.iter().map(move |image| swapped(image, b))).collect();
            }
        }
        if self.symmetry.contains("reflect") {
            images.push((0..count).map(|place| images[0][(count - place) % count]).collect());
        }
        let turns = self.symmetry.chars().find_map(|digit| digit.to_digit(10)).unwrap_or(1) as usize;
        let turned = |image: &Vec<u8>, by: usize| [&image[by..], &image[..by]].concat();
        images.iter().flat_map(|image| (0..turns).map(move |turn| turned(image, turn * count / turns))).collect()
    }
}

/// Returns the few states that random tables and cells use. With only a few, transitions often match.
pub fn common_states(states: u16) -> Vec<u8> {
    [0, 1, states / 2, states - 1].map(|state| state as u8).into()
}

pub fn random_states(size: Size, rule: &Rule, seed: u64) -> BitGrid {
    let mut cells = BitGrid::new(size, rule.planes());
    let states = common_states(rule.states());
    for (x, y) in (0..size.height()).flat_map(|y| (0..size.width()).map(move |x| (x, y))) {
        cells.set_state(x, y, states[threefry(seed, [x, y]) as usize % states.len()]);
    }
    cells
}
