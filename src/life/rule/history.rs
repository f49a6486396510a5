//! Builds the table of a History rule, such as LifeHistory, from its plain rule. Only a pattern with walls needs one.
//!
//! The states are Golly's. Odd ones are live: 1 is plain, 3 is marked and 5 has lived since the start. 2 was once live,
//! 4 is marked and dead, and 6 is a wall, which never changes and kills the live cells beside it.

use std::fmt::Write;
use std::sync::Arc;

use super::Rule;
use super::table::{BlockBits, CENTRE, FULL};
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

/// Returns the History version of `plain`, as a rule table.
///
/// Returns `None` unless `plain` has two states, has no B0, uses all eight neighbours and is spelled with B and S. For
/// other rules, either Golly's versions do not agree on what a wall does, or the spelling cannot serve as a table's
/// name.
pub fn with_walls(plain: &Rule) -> Option<Rule> {
    let Family::Block(table) = plain.family() else { return None };
    let spelling = plain.to_string();
    if plain.states() != 2 || plain.has_b0() || !spelling.starts_with('B') || spelling.ends_with(['H', 'V']) {
        return None;
    }
    let name = format!("{}History", if plain.is_life() { "Life".into() } else { spelling.replace('/', "") });
    let mut tree = TreeWriter { table: &table[..], nodes: Vec::new(), numbers: foldhash::HashMap::default() };
    tree.node(KnownCells::default());
    let mut text =
        format!("@RULE {name}\n@TREE\nnum_states={STATES}\nnum_neighbors=8\nnum_nodes={}\n", tree.nodes.len());
    for node in &tree.nodes {
        writeln!(text, "{node}").expect("a string takes any text");
    }
    text += APPEARANCE;
    Some(Arc::new(RuleTable::parse(&name, &text).expect("the tree is valid")).into())
}

/// What a path from the root of the tree has found out about the block.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct KnownCells {
    /// The number of cells that have been asked about.
    count: usize,
    /// Which of those cells are live.
    live: BlockBits,
    /// Whether any of the neighbours among them is a wall.
    has_wall: bool,
}

/// Writes the nodes of a `@TREE`, each after its children.
struct TreeWriter<'a> {
    /// The plain rule's transition table.
    table: &'a [bool],
    /// The line of each node that has been written.
    nodes: Vec<String>,
    /// The number of each node that has been written, which is its index in `nodes`.
    numbers: foldhash::HashMap<KnownCells, usize>,
}

impl TreeWriter<'_> {
    /// Returns the number of the node that `known` leads to, and writes that node and its descendants if they are new.
    fn node(&mut self, known: KnownCells) -> usize {
        if let Some(&number) = self.numbers.get(&known) {
            return number;
        }
        let level = TREE_INPUTS.len() - known.count;
        // The tree numbers the cells from the north-west, which is the highest bit of a block.
        let bit = (FULL + 1) >> (TREE_INPUTS[known.count] + 1);
        let mut line = level.to_string();
        for state in 0..STATES {
            let live = if state % 2 == 1 { known.live | bit } else { known.live };
            // The middle cell is asked about last, so its entries are states instead of nodes.
            let entry = if bit == CENTRE {
                self.next_state(state, KnownCells { live, ..known })
            } else {
                self.node(KnownCells { count: known.count + 1, live, has_wall: known.has_wall || state == WALL })
            };
            line += &format!(" {entry}");
        }
        let number = self.nodes.len();
        self.nodes.push(line);
        self.numbers.insert(known, number);
        number
    }

    /// Returns the next state of a middle cell that is in `state`, given its whole block.
    fn next_state(&self, state: usize, block: KnownCells) -> usize {
        let lives_by_rule = self.table[block.live];
        let dies = block.has_wall || !lives_by_rule;
        match state {
            0 | 2 if lives_by_rule => 1,
            4 if lives_by_rule => 3,
            1 if dies => 2,
            3 | 5 if dies => 4,
            _ => state,
        }
    }
}
