//! Writes the lines of a macrocell file, and numbers its nodes.

use std::io::{self, Write};

use foldhash::HashMap;

use crate::life::Family;
use crate::pattern::Header;

/// The table of written nodes is cleared at this size. That bounds memory, but some nodes are then written twice.
const REMEMBERED_NODES: usize = 900_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeLine {
    /// A byte for each of eight rows.
    Bitmap(u64),
    /// A level, and its quarters' numbers or, at level 1, their states.
    Quarters(u8, [u64; 4]),
}

pub struct LineWriter<'a> {
    out: &'a mut dyn Write,
    /// That of a bitmap, or that of four cells.
    pub leaf_level: u8,
    numbers: HashMap<NodeLine, u64>,
    written: u64,
}

impl<'a> LineWriter<'a> {
    /// Writes the header.
    pub fn start(out: &'a mut dyn Write, header: &Header) -> io::Result<Self> {
        let rule = header.rule.as_ref().map(|line| format!("#R {line}\n")).unwrap_or_default();
        let generation = if header.generation == 0 { String::new() } else { format!("#G {}\n", header.generation) };
        write!(out, "[M2] (ashfield {})\n{rule}{generation}{}", env!("CARGO_PKG_VERSION"), header.notes.hash_lines())?;
        Ok(Self { out, leaf_level: if takes_bitmaps(header) { 3 } else { 1 }, numbers: HashMap::default(), written: 0 })
    }

    /// Writes the node unless it has been written before. An empty one has the number 0.
    pub fn number_of(&mut self, node: NodeLine) -> io::Result<u64> {
        if matches!(node, NodeLine::Bitmap(0) | NodeLine::Quarters(_, [0, 0, 0, 0])) {
            return Ok(0);
        }
        if self.numbers.len() == REMEMBERED_NODES {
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

/// Of Golly's algorithms, only the one for rules of two states in the 3x3 block reads bitmaps.
fn takes_bitmaps(header: &Header) -> bool {
    header.rule.as_ref().is_none_or(|line| line.rule.states() == 2 && matches!(line.rule.family(), Family::Block(_)))
}

/// Dead cells at the end of a row, and empty rows at the bottom, are left out.
fn bitmap_line(cells: u64) -> Vec<u8> {
    let mut line = Vec::with_capacity(8 * 9 + 1);
    for row in &cells.to_le_bytes()[..8 - cells.leading_zeros() as usize / 8] {
        line.extend((0..8 - row.leading_zeros()).map(|x| if row >> x & 1 == 0 { b'.' } else { b'*' }));
        line.push(b'$');
    }
    line.push(b'\n');
    line
}
