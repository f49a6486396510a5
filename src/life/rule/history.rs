//! The table of a History rule, such as LifeHistory, made from its plain rule. Only a pattern with walls needs one.
//!
//! The states are Golly's. Odd ones are live: 1 is plain, 3 is marked and 5 has lived since the start. 2 was once
//! live, 4 is marked and dead, and 6 is a wall, which never changes and kills the live cells beside it.

use std::fmt::Write;
use std::sync::Arc;

use super::Rule;
use super::table::{CENTRE, FULL};
use crate::life::Family;
use crate::life::rule_table::{RuleTable, TREE_INPUTS};

const STATES: usize = 7;
const WALL: usize = 6;

const APPEARANCE: &str = "\
@COLORS
1 0 255 0
2 0 0 128
3 216 255 216
4 255 0 0
5 255 255 0
6 96 96 96
@NAMES
0 dead
1 live
2 once live
3 marked live
4 marked dead
5 live from the start
6 wall
";

/// Returns `None` unless `plain` is a rule of two states, without B0, that goes by all eight neighbours and is
/// spelled with B and S. For the others, Golly's versions do not agree on what a wall does, or no name fits a table.
pub fn with_walls(plain: &Rule) -> Option<Rule> {
    let Family::Block(table) = plain.family() else { return None };
    let spelling = plain.to_string();
    if plain.states() != 2 || plain.has_b0() || !spelling.starts_with('B') || spelling.ends_with(['H', 'V']) {
        return None;
    }
    let name = format!("{}History", if plain.is_life() { "Life".into() } else { spelling.replace('/', "") });
    let mut tree = TreeWriter { table: &table[..], nodes: Vec::new(), numbers: foldhash::HashMap::default() };
    tree.node(0, 0, false);
    let mut text =
        format!("@RULE {name}\n@TREE\nnum_states={STATES}\nnum_neighbors=8\nnum_nodes={}\n", tree.nodes.len());
    for node in &tree.nodes {
        writeln!(text, "{node}").expect("a string takes any text");
    }
    text += APPEARANCE;
    Some(Arc::new(RuleTable::parse(&name, &text).expect("the tree is valid")).into())
}

struct TreeWriter<'a> {
    /// Whether the middle cell of each block lives next.
    table: &'a [bool],
    /// The lines of the `@TREE`.
    nodes: Vec<String>,
    numbers: foldhash::HashMap<(usize, usize, bool), usize>,
}

impl TreeWriter<'_> {
    /// The number of the node that is reached after `asked` neighbours, of which `block` holds the live ones.
    fn node(&mut self, asked: usize, block: usize, has_wall: bool) -> usize {
        if let Some(&number) = self.numbers.get(&(asked, block, has_wall)) {
            return number;
        }
        let level = TREE_INPUTS.len() - asked;
        let bit = (FULL + 1) >> (TREE_INPUTS[asked] + 1);
        let mut line = level.to_string();
        for state in 0..STATES {
            let block = block | (state % 2 * bit);
            let entry = match bit {
                CENTRE => next_state(state, self.table[block], has_wall),
                _ => self.node(asked + 1, block, has_wall || state == WALL),
            };
            line += &format!(" {entry}");
        }
        self.nodes.push(line);
        self.numbers.insert((asked, block, has_wall), self.nodes.len() - 1);
        self.nodes.len() - 1
    }
}

fn next_state(state: usize, lives_by_rule: bool, has_wall: bool) -> usize {
    match state {
        0 | 2 if lives_by_rule => 1,
        4 if lives_by_rule => 3,
        1 if has_wall || !lives_by_rule => 2,
        3 | 5 if has_wall || !lives_by_rule => 4,
        _ => state,
    }
}
