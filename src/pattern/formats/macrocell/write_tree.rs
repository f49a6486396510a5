//! Writes a quadtree as macrocell. The nodes of the two line up, so only the tree's leaves have to be cut smaller.

use std::io::{self, Write};

use foldhash::HashMap;

use super::lines::{BITMAP_LEVEL, LineWriter, NodeLine};
use crate::hashlife::quadtree::{LEAF_LEVEL, LeafPlane, Node, Store, Tree};
use crate::pattern::Header;

pub fn write_tree(out: &mut dyn Write, header: &Header, Tree { store, root }: Tree<'_>) -> io::Result<()> {
    let numbers = HashMap::from_iter([(Node::EMPTY, 0)]);
    let mut writer = TreeWriter { lines: LineWriter::start(out, header)?, store, numbers };
    writer.write(root.node, root.level)?;
    Ok(())
}

struct TreeWriter<'a> {
    lines: LineWriter<'a>,
    store: &'a Store,
    numbers: HashMap<Node, u64>,
}

impl TreeWriter<'_> {
    /// Writes a node and its descendants, unless they have been written. Returns the node's number in the file.
    fn write(&mut self, node: Node, level: u32) -> io::Result<u64> {
        if let Some(&number) = self.numbers.get(&node) {
            return Ok(number);
        }
        let number = if level == LEAF_LEVEL {
            self.write_square(self.store.cells(node), 0, 0, LEAF_LEVEL as u8)?
        } else {
            let children = self.store.children(node);
            self.write_quarters(level as u8, |writer, quarter| writer.write(children[quarter], level - 1))?
        };
        self.numbers.insert(node, number);
        Ok(number)
    }

    /// Writes the square of a leaf that starts at column `x` and row `y`, and returns its number in the file. For a
    /// single cell it returns the cell's state.
    fn write_square(&mut self, cells: &[LeafPlane], x: usize, y: usize, level: u8) -> io::Result<u64> {
        match level {
            0 => Ok(cells.iter().rev().fold(0, |state, rows| state << 1 | u64::from(rows[y] >> x & 1))),
            BITMAP_LEVEL if self.lines.leaf_level == BITMAP_LEVEL => {
                let rows = std::array::from_fn(|row| (cells[0][y + row] >> x) as u8);
                self.lines.number_of(NodeLine::Bitmap(u64::from_le_bytes(rows)))
            }
            _ => self.write_quarters(level, |writer, quarter| {
                let half = 1 << (level - 1);
                writer.write_square(cells, x + quarter % 2 * half, y + quarter / 2 * half, level - 1)
            }),
        }
    }

    fn write_quarters(&mut self, level: u8, write: impl Fn(&mut Self, usize) -> io::Result<u64>) -> io::Result<u64> {
        let quarters = [write(self, 0)?, write(self, 1)?, write(self, 2)?, write(self, 3)?];
        self.lines.number_of(NodeLine::Quarters(level, quarters))
    }
}
