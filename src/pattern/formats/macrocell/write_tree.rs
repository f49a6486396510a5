//! Writes a quadtree as macrocell. The two line up, so only the leaves have to be cut smaller.

use std::io::{self, Write};

use foldhash::HashMap;

use super::lines::{LineWriter, NodeLine};
use crate::hashlife::quadtree::{LEAF_LEVEL, LeafPlane, Node, Store, Tree};
use crate::pattern::Header;

pub fn write_tree(out: &mut dyn Write, header: &Header, Tree { store, root }: Tree<'_>) -> io::Result<()> {
    let numbers = HashMap::from_iter([(Node::EMPTY, 0)]);
    TreeWriter { lines: LineWriter::start(out, header)?, store, numbers }.write(root.node, root.level).map(drop)
}

struct TreeWriter<'a> {
    lines: LineWriter<'a>,
    store: &'a Store,
    numbers: HashMap<Node, u64>,
}

impl TreeWriter<'_> {
    /// Returns the node's number in the file.
    fn write(&mut self, node: Node, level: u32) -> io::Result<u64> {
        if let Some(&number) = self.numbers.get(&node) {
            return Ok(number);
        }
        let number = if level == LEAF_LEVEL {
            self.write_square(self.store.cells(node), [0, 0], LEAF_LEVEL as u8)?
        } else {
            let children = self.store.children(node);
            self.write_quarters(level as u8, |writer, quarter| writer.write(children[quarter], level - 1))?
        };
        self.numbers.insert(node, number);
        Ok(number)
    }

    /// The same for a square of a leaf, from this column and row. A single cell's number is its state.
    fn write_square(&mut self, cells: &[LeafPlane], [x, y]: [usize; 2], level: u8) -> io::Result<u64> {
        match level {
            0 => Ok(cells.iter().rev().fold(0, |state, rows| state << 1 | u64::from(rows[y] >> x & 1))),
            3 if self.lines.leaf_level == 3 => {
                let rows = std::array::from_fn(|row| (cells[0][y + row] >> x) as u8);
                self.lines.number_of(NodeLine::Bitmap(u64::from_le_bytes(rows)))
            }
            _ => self.write_quarters(level, |writer, quarter| {
                let half = 1 << (level - 1);
                writer.write_square(cells, [x + quarter % 2 * half, y + quarter / 2 * half], level - 1)
            }),
        }
    }

    fn write_quarters(&mut self, level: u8, write: impl Fn(&mut Self, usize) -> io::Result<u64>) -> io::Result<u64> {
        let quarters = [write(self, 0)?, write(self, 1)?, write(self, 2)?, write(self, 3)?];
        self.lines.number_of(NodeLine::Quarters(level, quarters))
    }
}
