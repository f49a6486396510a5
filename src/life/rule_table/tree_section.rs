//! Reads a `@TREE`.

use super::sections::{Section, TableError};
use super::tree::{RuleTree, TreeBuilder};

/// North, west, east, south and the middle. With eight neighbours, the four corners come first.
pub const INPUTS: [usize; 9] = [0, 2, 6, 8, 1, 3, 5, 7, 4];

pub fn read(section: &Section<'_>) -> Result<RuleTree, TableError> {
    let mut states = None;
    let mut levels = None;
    let mut promised = None;
    // Each has its height above the states, and its place in the tree.
    let mut nodes = Vec::<(usize, u32)>::new();
    let mut builder = TreeBuilder::default();
    for &line in &section.lines {
        let value_of = |keys: &[&str]| line.value_of(keys).filter(|_| nodes.is_empty());
        if let Some(value) = value_of(&["num_states"]) {
            states = Some(line.number_of_states(value)?);
        } else if let Some(value) = value_of(&["num_neighbors", "num_neighbours"]) {
            let neighbours = value.parse().ok().filter(|count: &usize| matches!(count, 4 | 8));
            levels = Some(1 + neighbours.ok_or_else(|| line.error("num_neighbors is 4 or 8"))?);
        } else if let Some(value) = value_of(&["num_nodes"]) {
            promised = Some((line, value.parse::<usize>().map_err(|_| line.error("num_nodes is a whole number"))?));
        } else {
            let (states, levels) =
                states.zip(levels).ok_or_else(|| line.error("num_states and num_neighbors come before the nodes"))?;
            let numbers: Option<Vec<usize>> = line.words().map(|word| word.parse().ok()).collect();
            let numbers = numbers.filter(|numbers| numbers.len() == states + 1 && (1..=levels).contains(&numbers[0]));
            let misshapen = || line.error(format!("a node is its level, from 1 to {levels}, and {states} numbers"));
            let numbers = numbers.ok_or_else(misshapen)?;
            let child = |&number: &usize| match (numbers[0], nodes.get(number)) {
                (1, _) if number < states => Ok(number as u32),
                (1, _) => Err(line.error(format!("there is no state {number}, since num_states is {states}"))),
                (height, Some(&(below, node))) if below == height - 1 => Ok(node),
                _ => Err(line.error(format!("{number} is not an earlier node of the level below"))),
            };
            let children: Vec<u32> = numbers[1..].iter().map(child).collect::<Result<_, _>>()?;
            nodes.push((numbers[0], builder.node(&children)));
        }
    }
    if let Some((line, promised)) = promised.filter(|&(_, promised)| promised != nodes.len()) {
        return Err(line.error(format!("num_nodes is {promised}, but {} follow", nodes.len())));
    }
    match (states, levels, nodes.last()) {
        (Some(states), Some(levels), Some(&(height, root))) if height == levels => {
            Ok(builder.finish(states, INPUTS[INPUTS.len() - levels..].into(), root))
        }
        _ => Err(section.lines.last().unwrap_or(&section.heading).error("the tree ends before its root")),
    }
}
