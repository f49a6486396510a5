//! Writes the lines of a macrocell file, and numbers its nodes.

use std::io::{self, Write};

use foldhash::HashMap;

use crate::life::Family;
use crate::pattern::Header;

/// The table of written nodes is cleared at this size. That bounds memory, but some nodes are then written twice.
const MAX_REMEMBERED_NODES: usize = 900_000;

/// The level of a leaf that is a bitmap of 8x8 cells.
pub const BITMAP_LEVEL: u8 = 3;

/// The level of a leaf that lists the states of 2x2 cells.
pub const STATES_LEVEL: u8 = 1;

/// A node, as one line of the file describes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeLine {
    /// A leaf of 8x8 cells, with a byte for each row.
    Bitmap(u64),
    /// A level, and its quarters' numbers or, at level 1, their states.
    Quarters(u8, [u64; 4]),
}

pub struct LineWriter<'a> {
    out: &'a mut dyn Write,
    /// The level of the file's leaves, which is `BITMAP_LEVEL` or `STATES_LEVEL`.
    pub leaf_level: u8,
    /// The numbers of the nodes that have been written recently.
    numbers: HashMap<NodeLine, u64>,
    /// The number of nodes that have been written, which is also the number of the last one.
    written: u64,
}

impl<'a> LineWriter<'a> {
    /// Writes the header.
    pub fn start(out: &'a mut dyn Write, header: &Header) -> io::Result<Self> {
        let rule = header.rule.as_ref().map(|line| format!("#R {line}\n")).unwrap_or_default();
        let generation = if header.generation == 0 { String::new() } else { format!("#G {}\n", header.generation) };
        write!(out, "[M2] (ashfield {})\n{rule}{generation}{}", env!("CARGO_PKG_VERSION"), header.notes.hash_lines())?;
        let leaf_level = if takes_bitmaps(header) { BITMAP_LEVEL } else { STATES_LEVEL };
        Ok(Self { out, leaf_level, numbers: HashMap::default(), written: 0 })
    }

    /// Returns a node's number in the file, after writing the node if it is new. An empty node has the number 0.
    pub fn number_of(&mut self, node: NodeLine) -> io::Result<u64> {
        if matches!(node, NodeLine::Bitmap(0) | NodeLine::Quarters(_, [0, 0, 0, 0])) {
            return Ok(0);
        }
        if self.numbers.len() == MAX_REMEMBERED_NODES {
            self.numbers.clear();
        }
        let number = *self.numbers.entry(node).or_insert(self.written + 1);
        if number > self.written {
            self.written = number;
            match node {
                NodeLine::Quarters(level, [a, b, c, d]) => writeln!(self.out, "{level} {a} {b} {c} {d}")?,
                NodeLine::Bitmap(cells) => self.out.write_all(&bitmap_line(cells))?,
            }
        }
        Ok(number)
    }
}

/// Whether the leaves may be bitmaps. Golly reads bitmaps only in its algorithm for two-state rules on the 3x3 block.
fn takes_bitmaps(header: &Header) -> bool {
    header.rule.as_ref().is_none_or(|line| line.rule.states() == 2 && matches!(line.rule.family(), Family::Block(_)))
}

/// Returns the line for a bitmap. Dead cells at the end of a row, and empty rows at the bottom, are left out.
fn bitmap_line(cells: u64) -> Vec<u8> {
    let mut line = Vec::with_capacity(8 * 9 + 1);
    for row in &cells.to_le_bytes()[..8 - cells.leading_zeros() as usize / 8] {
        line.extend((0..8 - row.leading_zeros()).map(|x| if row >> x & 1 == 0 { b'.' } else { b'*' }));
        line.push(b'$');
    }
    line.push(b'\n');
    line
}
