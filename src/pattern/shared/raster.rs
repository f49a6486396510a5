//! What arrays and pictures share: they give every cell of a rectangle, in reading order.

use super::bands::bands;
use super::parsed::{CellStorage, FilePlacement, Frame, ParsedCells};
use super::sink::CellSink;
use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::{Header, Limits, ReadError};

/// Refuses a header that claims more than any grid could hold.
pub fn claimed_size(width: u64, height: u64, limits: Limits) -> Result<Size, ReadError> {
    let size = Size::new(width, height).ok().filter(|size| size.cells() <= limits.cells);
    size.ok_or(ReadError::HugeClaim { width, height, limit: limits.cells })
}

/// Passes rows of states to a sink.
pub struct StateRows<'a, S> {
    sink: &'a mut S,
    highest_state: u8,
    highest_at: Point,
    /// Whether any cell is neither 0 nor 255.
    has_other_states: bool,
}

impl<'a, S: CellSink> StateRows<'a, S> {
    pub fn new(sink: &'a mut S) -> Self {
        Self { sink, highest_state: 0, highest_at: Point::default(), has_other_states: false }
    }

    /// `states` is a row, or a part of one.
    pub fn add(&mut self, start: Point, states: &[u8]) -> Result<(), S::Error> {
        for (x, part) in (start.x..).step_by(64).zip(states.chunks(64)) {
            let Some(highest) = part.iter().copied().max().filter(|&highest| highest > 0) else { continue };
            if highest > self.highest_state {
                let offset = part.iter().take_while(|&&state| state < highest).count() as i64;
                self.highest_state = highest;
                self.highest_at = Point { x: x + offset, ..start };
            }
            let mut bytes = [0; 64];
            let mut planes = [0; 8];
            bytes[..part.len()].copy_from_slice(part);
            let planes = &mut planes[..=highest.ilog2() as usize];
            for (bit, plane) in planes.iter_mut().enumerate() {
                *plane = u64::from_le_bytes(std::array::from_fn(|at| gather(bytes.as_chunks().0[at], bit)));
            }
            self.has_other_states |= highest != u8::MAX || planes.iter().any(|&plane| plane != planes[0]);
            self.sink.word(Point { x, ..start }, planes)?;
        }
        Ok(())
    }

    /// Like `finish`, where each row that was added is a column of the pattern, as in Fortran's order.
    pub fn finish_as_columns(self, size: Size) -> ParsedCells {
        let highest_at = Point { x: self.highest_at.y, y: self.highest_at.x };
        ParsedCells { cells: CellStorage::Columns, ..Self { highest_at, ..self }.finish(size) }
    }

    pub fn finish(self, size: Size) -> ParsedCells {
        let is_mask = self.highest_state == u8::MAX && !self.has_other_states;
        let placement = FilePlacement::Framed(Frame { size, highest_at: self.highest_at, is_mask, is_centred: true });
        ParsedCells { highest_state: self.highest_state, placement, cells: CellStorage::Streamed }
    }
}

/// One bit of each of eight states. The product moves them all to its top byte.
fn gather(states: [u8; 8], bit: usize) -> u8 {
    ((u64::from_le_bytes(states) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Calls `on_row` with each row of `bounds` from the top, as a band and the row's place in it.
pub fn for_each_row<E>(
    header: &Header,
    bounds: Rect,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
    mut on_row: impl FnMut(&BitGrid, u32) -> Result<(), E>,
) -> Result<(), E> {
    bands(bounds, header, 1).try_for_each(|part| {
        let band = read(part)?;
        band.size().area().rows().try_for_each(|y| on_row(&band, y))
    })
}

/// A row of a two-state grid as pictures hold it: eight cells to a byte, with the leftmost in the top bit.
pub fn packed_row(band: &BitGrid, y: u32) -> Vec<u8> {
    let bytes: &[u8] = bytemuck::cast_slice(band.row(y, 0));
    bytes[..band.size().width().div_ceil(8) as usize].iter().map(|byte| byte.reverse_bits()).collect()
}
