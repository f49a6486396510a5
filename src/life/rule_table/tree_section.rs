//! Reads the `@TREE` section of a `.rule` file: its three settings, and then one node on each line.

use super::sections::{Line, Section, TableError};
use super::tree::{RuleTree, RuleTreeBuilder};

/// The cells of the 3x3 block in the order in which a `@TREE` asks about them: the four corners, and then north, west,
/// east, south and the middle. A tree of four neighbours leaves out the corners.
pub const INPUTS: [usize; 9] = [0, 2, 6, 8, 1, 3, 5, 7, 4];

/// A node that has been read from the file.
#[derive(Clone, Copy)]
struct ListedNode {
    /// The node's height above the states. The entries of a node of level 1 are states.
    level: usize,
    /// The node's identifier in the `RuleTree`.
    id: u32,
}

pub fn read(section: &Section<'_>) -> Result<RuleTree, TableError> {
    let mut states = None;
    let mut levels = None;
    // The `num_nodes` line and its value.
    let mut declared_nodes = None;
    let mut nodes: Vec<ListedNode> = Vec::new();
    let mut builder = RuleTreeBuilder::default();
    for &line in &section.lines {
        // Settings are recognised only above the first node.
        let setting = |keys: &[&str]| if nodes.is_empty() { line.value_of(keys) } else { None };
        if let Some(value) = setting(&["num_states"]) {
            states = Some(line.number_of_states(value)?);
        } else if let Some(value) = setting(&["num_neighbors", "num_neighbours"]) {
            let Ok(neighbours @ (4 | 8)) = value.parse::<usize>() else {
                return Err(line.error("num_neighbors is 4 or 8"));
            };
            levels = Some(neighbours + 1);
        } else if let Some(value) = setting(&["num_nodes"]) {
            let count = value.parse::<usize>().map_err(|_| line.error("num_nodes is a whole number"))?;
            declared_nodes = Some((line, count));
        } else {
            let (Some(states), Some(levels)) = (states, levels) else {
                return Err(line.error("num_states and num_neighbors come before the nodes"));
            };
            let node = read_node(line, states, levels, &nodes, &mut builder)?;
            nodes.push(node);
        }
    }
    if let Some((line, count)) = declared_nodes
        && count != nodes.len()
    {
        return Err(line.error(format!("num_nodes is {count}, but {} follow", nodes.len())));
    }
    match (states, levels, nodes.last()) {
        (Some(states), Some(levels), Some(root)) if root.level == levels => {
            Ok(builder.finish(states, INPUTS[INPUTS.len() - levels..].into(), root.id))
        }
        _ => Err(section.lines.last().unwrap_or(&section.heading).error("the tree ends before its root")),
    }
}

/// Reads one node and adds it to `builder`. Its line holds its level, and then an entry for each state. An entry is a
/// state on level 1, and an index into `earlier` on the other levels.
fn read_node(
    line: Line<'_>,
    states: usize,
    levels: usize,
    earlier: &[ListedNode],
    builder: &mut RuleTreeBuilder,
) -> Result<ListedNode, TableError> {
    let misshapen = || line.error(format!("a node is its level, from 1 to {levels}, and {states} numbers"));
    let numbers: Vec<usize> = line.words().map(str::parse).collect::<Result<_, _>>().map_err(|_| misshapen())?;
    if numbers.len() != states + 1 || !(1..=levels).contains(&numbers[0]) {
        return Err(misshapen());
    }
    let level = numbers[0];
    let mut children = Vec::with_capacity(states);
    for &number in &numbers[1..] {
        if level == 1 {
            if number >= states {
                return Err(line.error(format!("there is no state {number}, since num_states is {states}")));
            }
            children.push(number as u32);
        } else {
            match earlier.get(number) {
                Some(child) if child.level == level - 1 => children.push(child.id),
                _ => return Err(line.error(format!("{number} is not an earlier node of the level below"))),
            }
        }
    }
    Ok(ListedNode { level, id: builder.node(&children) })
}
