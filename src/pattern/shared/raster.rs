//! The code that arrays and pictures have in common. Both list every cell of a rectangle, in reading order.

use super::bands::bands;
use super::parsed::{CellStorage, FilePlacement, Frame, ParsedCells};
use super::sink::CellSink;
use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::{Header, Limits, ReadError};

/// Returns the size that a file's header claims, or an error if no grid could hold it or it exceeds `limits.cells`.
pub fn claimed_size(width: u64, height: u64, limits: Limits) -> Result<Size, ReadError> {
    let size = Size::new(width, height).ok().filter(|size| size.cells() <= limits.cells);
    size.ok_or(ReadError::HugeClaim { width, height, limit: limits.cells })
}

/// Converts rows that have a byte for each cell into words of bit planes, and passes those to a sink.
pub struct StateRows<'a, S> {
    sink: &'a mut S,
    highest_state: u8,
    /// The first cell that has the highest state.
    highest_at: Point,
    /// Whether any cell is neither 0 nor 255.
    has_other_states: bool,
}

impl<'a, S: CellSink> StateRows<'a, S> {
    pub fn new(sink: &'a mut S) -> Self {
        Self { sink, highest_state: 0, highest_at: Point::default(), has_other_states: false }
    }

    /// Adds a row, or a part of one, whose first cell is at `start`.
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

    /// Does the same as `finish` for an array in Fortran (column-major) order, where each row that was added is a
    /// column of the pattern.
    pub fn finish_as_columns(mut self, size: Size) -> ParsedCells {
        self.highest_at = Point { x: self.highest_at.y, y: self.highest_at.x };
        ParsedCells { cells: CellStorage::Columns, ..self.finish(size) }
    }

    pub fn finish(self, size: Size) -> ParsedCells {
        let is_mask = self.highest_state == u8::MAX && !self.has_other_states;
        let placement = FilePlacement::Framed(Frame { size, highest_at: self.highest_at, is_mask, is_centred: true });
        ParsedCells { highest_state: self.highest_state, placement, cells: CellStorage::Streamed }
    }
}

/// Returns bit number `bit` of each of eight states, with that of the first state in bit 0. The multiplication moves
/// all eight bits into the product's top byte.
fn gather(states: [u8; 8], bit: usize) -> u8 {
    ((u64::from_le_bytes(states) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Calls `on_row` for each row of `bounds` from the top, with the band that holds the row and the row's index in that
/// band.
pub fn for_each_row<E>(
    header: &Header,
    bounds: Rect,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
    mut on_row: impl FnMut(&BitGrid, u32) -> Result<(), E>,
) -> Result<(), E> {
    for part in bands(bounds, header, 1) {
        let band = read(part)?;
        for y in band.size().area().rows() {
            on_row(&band, y)?;
        }
    }
    Ok(())
}

/// Returns a row of a two-state grid as pictures store it: eight cells to a byte, with the leftmost in the top bit.
pub fn packed_row(band: &BitGrid, y: u32) -> Vec<u8> {
    let bytes: &[u8] = bytemuck::cast_slice(band.row(y, 0));
    bytes[..band.size().width().div_ceil(8) as usize].iter().map(|byte| byte.reverse_bits()).collect()
}
