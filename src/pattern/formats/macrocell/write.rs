//! Writes macrocell from the bottom up, as strips of leaves come in from the top.
//!
//! Each level holds one row of unfinished parents. When a node arrives for the next row, those
//! parents are written and move up a level. Only the table of nodes already written takes memory.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::lines::{LineWriter, NodeLine, STATES_LEVEL};
use crate::life::{BitGrid, Rect};
use crate::pattern::shared::bands::bands;
use crate::pattern::shared::node_list::root_corner;
use crate::pattern::{Header, WriteError};

/// The minimum level of a written root. Golly 3 reads a tree that is a lone leaf as empty.
const MIN_FILE_ROOT_LEVEL: u8 = 4;

/// A root of this level holds every cell whose coordinates fit in an `i64`.
const MAX_FILE_ROOT_LEVEL: u8 = 65;

/// Returns the bands that `write` asks for. They start where leaves do, so that no leaf lies in two of them.
pub fn parts(bounds: Rect, header: &Header) -> impl Iterator<Item = Rect> + use<> {
    // Bitmaps are 8 rows tall, and one of them starts at row 1, because Golly's rows are off centre by one.
    let above = (bounds.top - 1).rem_euclid(8);
    let aligned = bands(Rect { top: bounds.top - above, ..bounds }, header, 8);
    aligned.map(move |part| Rect { top: part.top.max(bounds.top), ..part })
}

pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let lines = LineWriter::start(out, header).map_err(WriteError::from)?;
    let Some(bounds) = bounds else { return Ok(()) };
    let mut writer = QuadtreeWriter::new(lines, bounds);
    for part in parts(bounds, header) {
        writer.add_band(part, &read(part)?).map_err(WriteError::from)?;
    }
    Ok(writer.finish().map_err(WriteError::from)?)
}

/// The unfinished nodes of one row, by column.
#[derive(Default)]
struct ParentRow {
    row: i128,
    children: BTreeMap<i128, [u64; 4]>,
}

struct QuadtreeWriter<'a> {
    lines: LineWriter<'a>,
    root_level: u8,
    /// The unfinished parents of each level, indexed by the level of their children.
    parents: Vec<ParentRow>,
}

impl<'a> QuadtreeWriter<'a> {
    fn new(lines: LineWriter<'a>, bounds: Rect) -> Self {
        let holds_bounds = |level: u8| {
            let [left, top] = root_corner(level);
            let side = 1 << level;
            let spans = |start: i128, from: i64, to: i64| start <= from.into() && i128::from(to) <= start + side;
            spans(left, bounds.left, bounds.right) && spans(top, bounds.top, bounds.bottom)
        };
        let root_level = (MIN_FILE_ROOT_LEVEL..MAX_FILE_ROOT_LEVEL)
            .find(|&level| holds_bounds(level))
            .unwrap_or(MAX_FILE_ROOT_LEVEL);
        let parents = (0..root_level).map(|_| ParentRow::default()).collect();
        Self { lines, root_level, parents }
    }

    /// Cuts `band`, which holds the cells of `part`, into leaves, and adds those that are not empty.
    fn add_band(&mut self, part: Rect, band: &BitGrid) -> io::Result<()> {
        let side: i64 = 1 << self.lines.leaf_level;
        let [root_left, root_top] = root_corner(self.root_level);
        let left = i128::from(part.left) - root_left;
        let top = i128::from(part.top) - root_top;
        let width = i64::from(band.size().width());
        let height = i64::from(band.size().height());
        // Leaves can overhang the band above, below and to the left, where the cells count as dead.
        let occupied = |x: i64, y: i64| {
            if (0..height).contains(&y) { band.occupied(x.max(0) as u32, y as u32) << (-x).max(0) } else { 0 }
        };
        let state = |x: i64, y: i64| if occupied(x, y) & 1 == 0 { 0 } else { band.state(x as u32, y as u32).into() };
        // These are the coordinates of the first leaf's corner, relative to the band.
        let first_x = -((left % i128::from(side)) as i64);
        let first_y = -((top % i128::from(side)) as i64);
        for y in (first_y..height).step_by(side as usize) {
            for start in (first_x..width).step_by(64) {
                let rows: [u64; 8] =
                    std::array::from_fn(|row| if (row as i64) < side { occupied(start, y + row as i64) } else { 0 });
                let mut columns = rows.iter().fold(0, |columns, row| columns | row);
                while columns != 0 {
                    let shift = i64::from(columns.trailing_zeros()) / side * side;
                    columns &= !(BitGrid::low_bits(side as u32) << shift);
                    let x = start + shift;
                    let level = self.lines.leaf_level;
                    let leaf = if level == STATES_LEVEL {
                        let states = [state(x, y), state(x + 1, y), state(x, y + 1), state(x + 1, y + 1)];
                        NodeLine::Quarters(STATES_LEVEL, states)
                    } else {
                        NodeLine::Bitmap(u64::from_le_bytes(rows.map(|row| (row >> shift) as u8)))
                    };
                    self.add(leaf, level, (left + i128::from(x)) >> level, (top + i128::from(y)) >> level)?;
                }
            }
        }
        Ok(())
    }

    /// Writes a node and records it in its parent. `column` and `row` count nodes of this level from the root's corner.
    fn add(&mut self, node: NodeLine, level: u8, column: i128, row: i128) -> io::Result<()> {
        if level == self.root_level {
            self.lines.number_of(node)?;
            return Ok(());
        }
        if self.parents[usize::from(level)].row != row / 2 {
            self.finish_parents(level)?;
        }
        let number = self.lines.number_of(node)?;
        let parents = &mut self.parents[usize::from(level)];
        parents.row = row / 2;
        let quarter = (row % 2 * 2 + column % 2) as usize;
        parents.children.entry(column / 2).or_default()[quarter] = number;
        Ok(())
    }

    /// Writes the unfinished parents of the nodes of this level, and adds them to the level above.
    fn finish_parents(&mut self, level: u8) -> io::Result<()> {
        let ParentRow { row, children } = std::mem::take(&mut self.parents[usize::from(level)]);
        for (column, quarters) in children {
            self.add(NodeLine::Quarters(level + 1, quarters), level + 1, column, row)?;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        for level in self.lines.leaf_level..self.root_level {
            self.finish_parents(level)?;
        }
        Ok(())
    }
}
