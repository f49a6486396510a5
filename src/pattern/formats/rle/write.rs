//! Writes RLE. Runs are found a word at a time, from the bits where a cell differs from the one before.

use std::io::{self, Write};

use crate::hashlife::quadtree::{self, LEAF_LEVEL, Tree};
use crate::life::{BitGrid, Point, Rect};
use crate::pattern::shared::bands::bands;
use crate::pattern::{Header, WriteError};

pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let mut encoder = start(out, header, bounds).map_err(WriteError::from)?;
    for part in bounds.into_iter().flat_map(|bounds| bands(bounds, header, 1)) {
        let band = read(part)?;
        for y in band.size().area().rows() {
            if band.planes() == 1 {
                encoder.row(&[band.row(y, 0)])
            } else {
                encoder.row(&(0..band.planes()).map(|plane| band.row(y, plane)).collect::<Vec<_>>())
            }
            .map_err(WriteError::from)?;
        }
    }
    encoder.finish().map_err(WriteError::from)?;
    Ok(write_embedded_table(out, header).map_err(WriteError::from)?)
}

/// It costs the leaves that hold anything.
pub fn write_tree(out: &mut dyn Write, header: &Header, tree: Tree<'_>, bounds: Rect) -> io::Result<()> {
    let mut encoder = start(out, header, Some(bounds))?;
    // The run that is not written yet, as its first cell, its length and its state.
    let mut first = bounds.corner();
    let mut length = 0;
    let mut state = 0;
    for strip in quadtree::strips(tree, LEAF_LEVEL) {
        strip.try_for_each_word(tree.store, |start, planes| {
            let mut occupied = planes.iter().fold(0, |cells, plane| cells | plane);
            while occupied != 0 {
                let bit = occupied.trailing_zeros();
                occupied &= occupied - 1;
                let cell = start + Point { x: bit.into(), y: 0 };
                let found = planes.iter().rev().fold(0, |state: u8, plane| state << 1 | (plane >> bit) as u8 & 1);
                if (cell.x, cell.y, found) != (first.x + length, first.y, state) {
                    let written_to = if cell.y == first.y { first.x + length } else { bounds.left };
                    encoder.cells(length as u64, state)?;
                    encoder.run(cell.y.abs_diff(first.y), Token::new(b"$"))?;
                    encoder.cells(cell.x.abs_diff(written_to), 0)?;
                    first = cell;
                    length = 0;
                    state = found;
                }
                length += 1;
            }
            io::Result::Ok(())
        })?;
    }
    encoder.cells(length as u64, state)?;
    encoder.finish()?;
    write_embedded_table(out, header)
}

fn write_embedded_table(out: &mut dyn Write, header: &Header) -> io::Result<()> {
    header.embedded_table().map_or(Ok(()), |table| out.write_all(table.text.as_bytes()))
}

/// Writes the header.
fn start<'a>(out: &'a mut dyn Write, header: &Header, bounds: Option<Rect>) -> io::Result<Encoder<'a>> {
    let Point { x, y } = bounds.map(Rect::corner).unwrap_or_default();
    let (width, height) = bounds.map_or((0, 0), |bounds| (bounds.width(), bounds.height()));
    let rule = header.rule.as_ref().map(|line| format!(", rule = {line}")).unwrap_or_default();
    let generation = header.generation;
    let notes = header.notes.hash_lines();
    writeln!(out, "#CXRLE Pos={x},{y} Gen={generation}\n{notes}x = {width}, y = {height}{rule}")?;
    Ok(Encoder::new(out, header.planes() == 1))
}

/// A few characters, packed so that appending them takes no branch.
#[derive(Clone, Copy)]
struct Token {
    bytes: u64,
    length: usize,
}

impl Token {
    fn new(text: &[u8]) -> Self {
        Self { bytes: text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), length: text.len() }
    }

    fn of_state(state: u8, is_two_state: bool) -> Self {
        match state {
            0 => Self::new(if is_two_state { b"b" } else { b"." }),
            1 if is_two_state => Self::new(b"o"),
            1..=24 => Self::new(&[b'A' + state - 1]),
            _ => Self::new(&[b'p' + (state - 25) / 24, b'A' + (state - 25) % 24]),
        }
    }
}

const LINE_LENGTH: usize = 70;

/// Longer runs are rare enough to be formatted one by one.
const SHORT_RUNS: usize = 1000;

struct Encoder<'a> {
    out: &'a mut dyn Write,
    counts: Vec<Token>,
    symbols: [Token; 256],
    /// It has room for a whole token's eight bytes past the end.
    line: [u8; LINE_LENGTH + 8],
    column: usize,
    /// Row ends are held back until a cell follows them.
    row_ends: u64,
}

impl<'a> Encoder<'a> {
    fn new(out: &'a mut dyn Write, is_two_state: bool) -> Self {
        let digits = |count: usize| if count > 1 { count.to_string() } else { String::new() };
        let counts = (0..SHORT_RUNS).map(|count| Token::new(digits(count).as_bytes())).collect();
        let symbols = std::array::from_fn(|state| Token::of_state(state as u8, is_two_state));
        Self { out, counts, symbols, line: [0; LINE_LENGTH + 8], column: 0, row_ends: 0 }
    }

    /// Inlined, so that the loops over a single plane disappear.
    #[inline(always)]
    fn row(&mut self, planes: &[&[u64]]) -> io::Result<()> {
        if let Some(last) = planes.iter().filter_map(|plane| plane.iter().rposition(|&word| word != 0)).max() {
            let row_ends = std::mem::take(&mut self.row_ends);
            self.run(row_ends, Token::new(b"$"))?;
            let mut start = 0;
            let mut state = 0;
            for index in 0..=last {
                let changes_in = |plane: &[u64]| {
                    let before = index.checked_sub(1).map_or(0, |before| plane[before] >> 63);
                    plane[index] ^ (plane[index] << 1 | before)
                };
                let mut changes = planes.iter().fold(0, |changes, plane| changes | changes_in(plane));
                while changes != 0 {
                    let bit = changes.trailing_zeros();
                    let x = index as u64 * 64 + u64::from(bit);
                    self.cells(x - start, state)?;
                    state =
                        planes.iter().rev().fold(0, |state: u8, plane| state << 1 | (plane[index] >> bit) as u8 & 1);
                    start = x;
                    changes &= changes - 1;
                }
            }
            if state != 0 {
                self.cells((last as u64 + 1) * 64 - start, state)?;
            }
        }
        self.row_ends += 1;
        Ok(())
    }

    #[inline(always)]
    fn cells(&mut self, length: u64, state: u8) -> io::Result<()> {
        self.run(length, self.symbols[usize::from(state)])
    }

    #[inline(always)]
    fn run(&mut self, length: u64, symbol: Token) -> io::Result<()> {
        let Some(count) = self.counts.get(length as usize).filter(|_| length > 0) else {
            return self.rare_run(length, symbol);
        };
        let bytes = count.bytes | symbol.bytes << (8 * count.length);
        let length = count.length + symbol.length;
        self.make_room(length)?;
        self.line[self.column..][..8].copy_from_slice(&bytes.to_le_bytes());
        self.column += length;
        Ok(())
    }

    #[cold]
    fn rare_run(&mut self, length: u64, symbol: Token) -> io::Result<()> {
        if length > 0 {
            let text = [length.to_string().as_bytes(), &symbol.bytes.to_le_bytes()[..symbol.length]].concat();
            self.make_room(text.len())?;
            self.line[self.column..][..text.len()].copy_from_slice(&text);
            self.column += text.len();
        }
        Ok(())
    }

    #[inline(always)]
    fn make_room(&mut self, length: usize) -> io::Result<()> {
        if self.column + length > LINE_LENGTH { self.end_line() } else { Ok(()) }
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line[self.column] = b'\n';
        self.out.write_all(&self.line[..=std::mem::take(&mut self.column)])
    }

    fn finish(mut self) -> io::Result<()> {
        self.run(1, Token::new(b"!"))?;
        self.end_line()
    }
}
