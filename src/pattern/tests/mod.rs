//! Tests of the readers and writers through the module's public items.

mod arrays;
mod boards;
mod formats;
mod messy;
mod pictures;
mod refusals;
mod round_trip;
mod streaming;
mod tables;
mod writing;

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::writer::Format;
use super::*;

const LIMITS: Limits = Limits { memory: 64 << 20, cells: u64::MAX };

/// A cell's column, row and state.
type Cell = (i64, i64, u8);

const GLIDER: [Cell; 5] = [(1, 0, 1), (2, 1, 1), (0, 2, 1), (1, 2, 1), (2, 2, 1)];

/// Any error, so that the closures which the API takes can fail in both reading and writing.
type Failure = Box<dyn std::error::Error>;

#[track_caller]
fn open(bytes: impl AsRef<[u8]>) -> Pattern {
    match Pattern::from_reader(bytes.as_ref(), LIMITS, &RuleFinder::default()) {
        Ok(pattern) => pattern,
        Err(error) => panic!("{error}\n{:.400}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let limits = Limits { cells: 1 << 41, ..LIMITS };
    let said = Pattern::from_reader(bytes.as_ref(), limits, &RuleFinder::default()).map(|pattern| pattern.bounds);
    assert!(said.as_ref().is_err_and(|error| error.to_string().contains(cause)), "{said:?} lacks {cause:?}");
}

/// Returns the cells row by row, after checking them against the pattern's `bounds` and `highest_state`.
#[track_caller]
fn cells_of(pattern: &Pattern) -> Vec<Cell> {
    let mut cells = Vec::new();
    let collect = |corner: Point, band: &BitGrid| {
        cells.extend(band.cells().map(|(x, y, state)| (corner.x + i64::from(x), corner.y + i64::from(y), state)));
        Ok::<(), ReadError>(())
    };
    pattern.stream((pattern.highest_state | 1).ilog2() + 1, collect).unwrap();
    assert_eq!(pattern.bounds, bounds_of(&cells));
    assert_eq!(pattern.highest_state, cells.iter().map(|cell| cell.2).max().unwrap_or(0));
    cells
}

fn bounds_of(cells: &[Cell]) -> Option<Rect> {
    cells.iter().map(|&(x, y, _)| Rect::of_cell(Point { x, y })).reduce(Rect::union)
}

fn glider_at(left: i64, top: i64) -> Vec<Cell> {
    GLIDER.iter().map(|&(x, y, state)| (left + x, top + y, state)).collect()
}

fn rule_of(pattern: &Pattern) -> Option<String> {
    pattern.header.rule.as_ref().map(ToString::to_string)
}

fn header(rule: &str) -> Header {
    Header { rule: Some(rule.parse().unwrap()), generation: 0, notes: Notes::default(), soup: None }
}

/// Writes `cells`, and returns the bytes of the file and the notices about it.
fn written(encoding: Encoding, header: &Header, cells: &[Cell]) -> (Vec<u8>, Vec<String>) {
    let bounds = bounds_of(cells);
    let planes = header.rule.as_ref().unwrap().rule.planes();
    let mut next_row = bounds.map(|bounds| bounds.top);
    let read = |part: Rect| {
        assert!(bounds.unwrap().contains(part));
        assert_eq!(next_row.replace(part.bottom), Some(part.top));
        let mut band = BitGrid::new(part.size()?, planes);
        for &(x, y, state) in cells.iter().filter(|cell| (part.top..part.bottom).contains(&cell.1)) {
            band.set_state((x - part.left) as u32, (y - part.top) as u32, state);
        }
        Ok::<BitGrid, Failure>(band)
    };
    let mut bytes = Vec::new();
    let notices = write(&mut bytes, encoding, header, bounds, read).unwrap();
    (bytes, notices)
}

fn plain(format: Format) -> Encoding {
    Encoding { format, gzip: false }
}

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A reader that returns at most the given number of bytes in each call, as a slow pipe does.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read(&mut buffer[..count])
    }
}
