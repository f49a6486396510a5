//! Writes RLE, from the bands of a grid or from a quadtree.

use std::io::{self, Write};

use super::encoder::{Alphabet, Encoder};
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
            // A single plane has a call of its own, so that the inlined encoder is specialised for it.
            let outcome = if band.planes() == 1 {
                encoder.row(&[band.row(y, 0)])
            } else {
                encoder.row(&(0..band.planes()).map(|plane| band.row(y, plane)).collect::<Vec<_>>())
            };
            outcome.map_err(WriteError::from)?;
        }
    }
    encoder.finish().map_err(WriteError::from)?;
    Ok(write_embedded_table(out, header).map_err(WriteError::from)?)
}

/// Writes a quadtree. The cost is proportional to the number of its leaves that are not empty.
pub fn write_tree(out: &mut dyn Write, header: &Header, tree: Tree<'_>, bounds: Rect) -> io::Result<()> {
    let mut encoder = start(out, header, Some(bounds))?;
    // These are the first cell, the length and the state of the run that has not been written yet.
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
                let extends_run = cell.x == first.x + length && cell.y == first.y && found == state;
                if !extends_run {
                    let written_to = if cell.y == first.y { first.x + length } else { bounds.left };
                    encoder.cells(length as u64, state)?;
                    encoder.end_rows(cell.y.abs_diff(first.y))?;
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
    if let Some(table) = header.embedded_table() {
        out.write_all(table.text.as_bytes())?;
    }
    Ok(())
}

/// Writes the header, and returns an encoder for the cells.
fn start<'a>(out: &'a mut dyn Write, header: &Header, bounds: Option<Rect>) -> io::Result<Encoder<'a>> {
    let Point { x, y } = bounds.map(Rect::corner).unwrap_or_default();
    let width = bounds.map_or(0, |bounds| bounds.width());
    let height = bounds.map_or(0, |bounds| bounds.height());
    let rule = header.rule.as_ref().map(|line| format!(", rule = {line}")).unwrap_or_default();
    let generation = header.generation;
    let notes = header.notes.hash_lines();
    writeln!(out, "#CXRLE Pos={x},{y} Gen={generation}\n{notes}x = {width}, y = {height}{rule}")?;
    let alphabet = if header.planes() == 1 { Alphabet::TwoState } else { Alphabet::MultiState };
    Ok(Encoder::new(out, alphabet))
}
