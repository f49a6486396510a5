//! Macrocell (.mc): a quadtree whose equal nodes are shared. Each line is one node, and the root is last.

mod lines;
mod write;
mod write_tree;

use std::collections::HashSet;

use crate::life::Point;
use crate::pattern::shared::history_states::StateConverter;
use crate::pattern::shared::node_list::{MAX_MACROCELL_LEVEL, MacrocellNode, NodeList};
use crate::pattern::shared::parsed::{CellStorage, FilePlacement, ParsedCells};
use crate::pattern::shared::preamble::{Preamble, RuleText, split_tag};
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::text::{Text, TextPosition, is_blank, trimmed};
use crate::pattern::{Limits, ReadError};

pub use write::{parts, write};
pub use write_tree::write_tree;

/// The maximum number of nodes that the reader remembers in order to notice a text that only repeats itself.
const MAX_RECENT_NODES: usize = 1 << 16;

/// Reads from the line after `[M2]`.
pub fn read(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    limits: Limits,
) -> Result<ParsedCells, ReadError> {
    let mut tree = NodeList::new(limits);
    let mut recent = HashSet::new();
    let mut states = None;
    let mut has_timeline = false;
    while let Some((position, line)) = text.peek_content()? {
        if let Some((tag, rest)) = split_tag(&line) {
            match tag.as_str() {
                "g" => preamble.set_generation(position.of(rest, &line), rest)?,
                "frames" | "frame" => has_timeline = true,
                "r" if tree.has_nodes() => return Err(position.error("a rule must come before the nodes")),
                "r" => preamble.set_rule(RuleText::new(position.line, rest)),
                _ => preamble.note_hash_line(&line),
            }
        } else if line.starts_with(|first| matches!(first, '0'..='9' | '.' | '*' | '$')) {
            prose.refuse_before_cells()?;
            let line = trimmed(line.split(['`', '[']).next().unwrap_or(&line));
            let states = match &mut states {
                Some(states) => states,
                None => states.insert(preamble.state_converter()),
            };
            let node = parse_node(position, line, &tree, states)?;
            tree.push(node, position)?;
            if recent.len() == MAX_RECENT_NODES {
                recent.clear();
            }
            if recent.insert(node) {
                text.reset_idle_count();
            }
        } else if !line.is_empty() && prose.ends_pattern(position, &line) {
            break;
        }
        text.skip_line()?;
    }
    if has_timeline {
        preamble.leave_unread("it holds a timeline, of which only the last frame is read");
    } else if tree.has_unused_nodes() {
        preamble.leave_unread("it may be cut short: some of its nodes are not part of the last one");
    }
    let states = states.unwrap_or_else(|| preamble.state_converter());
    preamble.flattened = states.flattened;
    let highest_state = states.highest();
    Ok(ParsedCells { highest_state, placement: FilePlacement::At(Point::default()), cells: CellStorage::Nodes(tree) })
}

/// Parses a line that is either a bitmap, or a level followed by four quarters. The quarters are states at level 1, and
/// the numbers of earlier nodes at any other level.
fn parse_node(
    position: TextPosition,
    line: &str,
    tree: &NodeList,
    states: &mut StateConverter,
) -> Result<MacrocellNode, ReadError> {
    if !line.starts_with(|first: char| first.is_ascii_digit()) {
        let cells = parse_bitmap(position, line)?;
        // The converter tracks the highest state, so it is told whether the bitmap has a live cell.
        states.convert((cells != 0).into());
        return Ok(MacrocellNode::Bitmap(cells.to_le_bytes()));
    }
    let fault = |word: &str, cause: String| position.of(word, line).error(cause);
    let misshapen = |word: &str| fault(word, "a node is five whole numbers: its level and its four quarters".into());
    let mut words = line.split(is_blank).filter(|word| !word.is_empty());
    // Each number is kept with its word, so that an error can point at it.
    let mut numbers = [("", 0); 5];
    for number in &mut numbers {
        let word = words.next().unwrap_or(&line[line.len()..]);
        *number = (word, word.parse::<u64>().map_err(|_| misshapen(word))?);
    }
    if let Some(extra) = words.next() {
        return Err(misshapen(extra));
    }
    let [(_, level), quarters @ ..] = numbers;
    let level = u8::try_from(level).ok().filter(|level| (1..=MAX_MACROCELL_LEVEL).contains(level));
    let level = level
        .ok_or_else(|| position.error(format!("a node's level is at least 1 and at most {MAX_MACROCELL_LEVEL}")))?;
    if level == 1 {
        let mut cells = [0; 4];
        for (cell, (word, state)) in cells.iter_mut().zip(quarters) {
            let state = state.try_into().map_err(|_| fault(word, format!("state {state} is past the limit of 255")))?;
            *cell = states.convert(state);
        }
        return Ok(MacrocellNode::States(cells));
    }
    let mut children = [0; 4];
    for (child, (word, number)) in children.iter_mut().zip(quarters).filter(|(_, (_, number))| *number != 0) {
        let known = u32::try_from(number).ok().and_then(|number| Some((number, tree.level_of(number)?)));
        let (number, found) =
            known.ok_or_else(|| fault(word, format!("node {number} is not defined above this line")))?;
        if found != level - 1 {
            return Err(fault(word, format!("node {number} has level {found}, where {} is needed", level - 1)));
        }
        *child = number;
    }
    Ok(MacrocellNode::Branch { level, children })
}

/// Parses an 8x8 leaf, such as `.*$..*$***$`, into a byte for each row.
fn parse_bitmap(position: TextPosition, line: &str) -> Result<u64, ReadError> {
    let mut cells = 0;
    let mut x = 0;
    let mut y = 0;
    for (index, symbol) in line.bytes().enumerate() {
        let fault = |cause: &str| TextPosition { column: position.column + index as u64, ..position }.error(cause);
        match symbol {
            b'$' => {
                x = 0;
                y += 1;
            }
            b'.' | b'*' if x < 8 && y < 8 => {
                cells |= u64::from(symbol == b'*') << (8 * y + x);
                x += 1;
            }
            b'.' | b'*' => return Err(fault("a leaf has at most 8 rows of 8 cells")),
            _ => return Err(fault("a leaf has only . for dead cells, * for live ones and $ after a row")),
        }
    }
    Ok(cells)
}
