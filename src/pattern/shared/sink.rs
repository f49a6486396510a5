//! The sinks that a parser gives its cells to: one finds their bounding box, one packs them into bands of rows, and
//! one adds them to a quadtree.

use std::ops::Range;

use crate::hashlife::quadtree::TreeBuilder;
use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::{Limits, ReadError};

/// Receives cells from a parser, in the file's own coordinates and from the top row down.
pub trait CellSink {
    type Error: From<ReadError>;

    /// Receives up to 64 cells of a row, as one word for each bit plane, with the cell at `start` in bit 0. At least
    /// one of the cells is not dead.
    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), Self::Error>;

    /// Receives a horizontal run of cells that all have `state`, which is not 0.
    fn run(&mut self, start: Point, length: i64, state: u8) -> Result<(), Self::Error> {
        for offset in (0..length).step_by(64) {
            let cells = BitGrid::low_bits((length - offset).min(64) as u32);
            let planes: [u64; 8] = std::array::from_fn(|plane| cells * u64::from(state >> plane & 1));
            self.word(start + Point { x: offset, y: 0 }, &planes)?;
        }
        Ok(())
    }
}

/// Passes on only the lowest bit of each state, which turns 255 into 1.
pub struct LowestBitSink<'a, S>(pub &'a mut S);

impl<S: CellSink> CellSink for LowestBitSink<'_, S> {
    type Error = S::Error;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), S::Error> {
        self.0.word(start, &planes[..1])
    }
}

/// Returns the bounding box of the cells of a word that are not dead.
#[inline]
fn word_extent(start: Point, planes: &[u64]) -> Rect {
    let occupied = planes.iter().fold(0, |cells, plane| cells | plane);
    let left = start.x + i64::from(occupied.trailing_zeros());
    Rect { left, right: start.x + 64 - i64::from(occupied.leading_zeros()), ..Rect::of_cell(start) }
}

/// Finds the box around the cells, and gives up as soon as neither a grid nor a quadtree could hold them.
pub struct ExtentSink {
    rect: Option<Rect>,
    /// The number of words and runs that have been received.
    words: u64,
    limits: Limits,
}

impl ExtentSink {
    pub fn new(limits: Limits) -> Self {
        Self { rect: None, words: 0, limits }
    }

    pub fn rect(&self) -> Option<Rect> {
        self.rect
    }

    pub fn words(&self) -> u64 {
        self.words
    }

    /// Converts the box from pixels to cells, for a picture that has `scale` pixels along the side of a cell.
    pub fn shrink(&mut self, scale: u32) {
        let scale = i64::from(scale);
        self.rect = self.rect.map(|Rect { left, top, right, bottom }| Rect {
            left: left / scale,
            top: top / scale,
            right: right / scale,
            bottom: bottom / scale,
        });
    }

    fn include(&mut self, cells: Rect) -> Result<(), ReadError> {
        let all = self.rect.map_or(cells, |before| before.union(cells));
        self.rect = Some(all);
        self.words += 1;
        let fits_grid = || all.size().is_ok_and(|size| size.cells() <= self.limits.cells);
        if self.words <= self.limits.memory / TREE_BYTES_PER_WORD || fits_grid() {
            Ok(())
        } else {
            Err(ReadError::TooManyCells(self.limits.cells))
        }
    }
}

/// An estimate of the bytes that a quadtree needs for a word of cells that is not a repeat of another.
const TREE_BYTES_PER_WORD: u64 = 16;

impl CellSink for ExtentSink {
    type Error = ReadError;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), ReadError> {
        self.include(word_extent(start, planes))
    }

    fn run(&mut self, start: Point, length: i64, _state: u8) -> Result<(), ReadError> {
        self.include(Rect { right: start.x + length, ..Rect::of_cell(start) })
    }
}

type BandCallback<'a, E> = &'a mut dyn FnMut(Point, &BitGrid) -> Result<(), E>;

/// Fills one band of rows at a time, and passes it to the callback when a cell arrives below it.
pub struct BandSink<'a, E> {
    extent: Rect,
    width: u32,
    planes: u32,
    rows_per_band: i64,
    /// The band being filled, and its first row.
    band: Option<(i64, BitGrid)>,
    on_cells: BandCallback<'a, E>,
}

impl<'a, E: From<ReadError>> BandSink<'a, E> {
    pub fn new(extent: Rect, planes: u32, on_cells: BandCallback<'a, E>) -> Result<Self, ReadError> {
        let width =
            extent.size().map_err(|_| ReadError::NoGrid { width: extent.width(), height: extent.height() })?.width();
        Ok(Self {
            extent,
            width,
            planes,
            rows_per_band: BitGrid::rows_per_band(width, planes).into(),
            band: None,
            on_cells,
        })
    }

    /// Returns the range of rows of each band. Within one band, cells may arrive in any order.
    pub fn rows(&self) -> impl Iterator<Item = Range<i64>> + use<E> {
        let Rect { top, bottom, .. } = self.extent;
        let rows_per_band = self.rows_per_band;
        (top..bottom).step_by(rows_per_band as usize).map(move |top| top..bottom.min(top + rows_per_band))
    }

    /// Passes the band that is being filled to the callback.
    pub fn finish(&mut self) -> Result<(), E> {
        if let Some((top, band)) = self.band.take() {
            (self.on_cells)(Point { x: self.extent.left, y: top }, &band)?;
        }
        Ok(())
    }

    /// Returns the band that holds `cells`, which lie in one row, and the column and row of their first cell in that
    /// band. Cells outside the extent or above the current band mean that the file has changed.
    #[inline]
    fn locate(&mut self, cells: Rect) -> Result<(&mut BitGrid, usize, u32), E> {
        if !self.extent.contains(cells) {
            return Err(ReadError::Changed.into());
        }
        if self.band.as_ref().is_none_or(|(top, _)| cells.top >= top + self.rows_per_band) {
            self.start_band(cells.top)?;
        }
        let (top, band) = self.band.as_mut().filter(|(top, _)| *top <= cells.top).ok_or(ReadError::Changed)?;
        Ok((band, (cells.left - self.extent.left) as usize, (cells.top - *top) as u32))
    }

    #[cold]
    fn start_band(&mut self, row: i64) -> Result<(), E> {
        self.finish()?;
        let top = row - (row - self.extent.top) % self.rows_per_band;
        let size = Size::of(self.width, self.rows_per_band.min(self.extent.bottom - top) as u32);
        self.band = Some((top, BitGrid::try_new(size, self.planes).ok_or(ReadError::RowMemory(self.width))?));
        Ok(())
    }
}

impl<E: From<ReadError>> CellSink for BandSink<'_, E> {
    type Error = E;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), E> {
        let cells = word_extent(start, planes);
        let (band, x, y) = self.locate(cells)?;
        for (plane, bits) in (0..band.planes()).zip(planes) {
            BitGrid::add_bits(band.row_mut(y, plane), x, bits >> (cells.left - start.x));
        }
        Ok(())
    }

    fn run(&mut self, start: Point, length: i64, state: u8) -> Result<(), E> {
        let (band, x, y) = self.locate(Rect { right: start.x + length, ..Rect::of_cell(start) })?;
        for plane in (0..band.planes()).filter(|&plane| state.unbounded_shr(plane) & 1 != 0) {
            let row = band.row_mut(y, plane);
            for done in (0..length as usize).step_by(64) {
                BitGrid::add_bits(row, x + done, BitGrid::low_bits((length as usize - done) as u32));
            }
        }
        Ok(())
    }
}

/// Adds cells to a quadtree.
pub struct TreeSink<'a> {
    pub builder: TreeBuilder<'a>,
    /// The bounding box that the first pass found, in the file's coordinates.
    pub extent: Rect,
    /// The position of the file's (0, 0) in the world.
    pub origin: Point,
}

impl CellSink for TreeSink<'_> {
    type Error = ReadError;

    fn word(&mut self, start: Point, planes: &[u64]) -> Result<(), ReadError> {
        if !self.extent.contains(word_extent(start, planes)) {
            return Err(ReadError::Changed);
        }
        Ok(self.builder.add_word(start + self.origin, planes)?)
    }

    fn run(&mut self, start: Point, length: i64, state: u8) -> Result<(), ReadError> {
        let run = Rect { right: start.x + length, ..Rect::of_cell(start) };
        if !self.extent.contains(run) {
            return Err(ReadError::Changed);
        }
        Ok(self.builder.add_run(start + self.origin, length, state)?)
    }
}
