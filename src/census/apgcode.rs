//! Catagolue's codes for objects, such as `xs4_33` for the block.
//!
//! A code is a prefix that gives the object's class, and then a *body*, which is the shortest encoding of any phase in
//! any orientation. The encoding cuts the cells into strips of five rows, and writes each column of a strip as a digit.

use super::{CellSet, PeriodicObject, Velocity};
use crate::life::{Point, Rect};

/// Catagolue's code for cells that do not repeat.
pub const PATHOLOGICAL: &str = "PATHOLOGICAL";

/// Our own code for cells that repeat only because they touch a dead border.
pub const AGAINST_BORDER: &str = "zz_BORDER";

/// Catagolue's prefix for an object too large to encode. The window's Identify tool uses it alone, for an object that
/// reaches beyond the cells that the tool has read.
pub const OVERSIZED: &str = "ov_";

/// Catagolue's code for a soup that fills the plane.
pub const EXPLOSIVE: &str = "zz_EXPLOSIVE";

/// Catagolue's code for a soup that grows by making copies of itself.
pub const REPLICATOR: &str = "zz_REPLICATOR";

/// Catagolue's code for a gun or a puffer that could not be given a code of its own.
pub const LINEAR: &str = "zz_LINEAR";

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// An object is encoded in strips of this many rows, with a digit for each column and a `z` between strips.
const STRIP_ROWS: i64 = 5;

/// A `y` and a digit stand for four blank columns plus the digit's value. This is the longest such run, `yz`.
const MAX_BLANK_RUN: usize = 39;

/// Catagolue's limit on the area, in cells, of an object's bounding box with a border of one cell.
const MAX_ENCODED_AREA: u64 = 40_000;

/// Catagolue's limit on the number of characters in a code's body.
const MAX_BODY_LENGTH: usize = 1280;

/// Returns the apgcode of `object`. It starts with `xs` and the population for a still life, and with `xp` or `xq` and
/// the period for an oscillator or a ship.
pub fn of(object: &PeriodicObject) -> String {
    let mut code = CodeBuilder::new(object.velocity(), object.phases()[0].cells().len() as u64);
    for phase in object.phases() {
        code.add_phase(phase);
    }
    code.finish()
}

/// Makes an apgcode from an object's phases, which need not all be held at once.
pub struct CodeBuilder {
    prefix: String,
    /// The shortest body so far, and the first in alphabetical order if several are equally short.
    body: Option<String>,
}

impl CodeBuilder {
    /// `cells` is the population, which only the code of a still life has.
    pub fn new(velocity: Velocity, cells: u64) -> Self {
        let period = velocity.period;
        Self {
            prefix: if velocity.moves() { format!("q{period}") } else { stationary_prefix(period, cells) },
            body: None,
        }
    }

    /// Whether a phase with this bounding box is small enough to be encoded.
    pub fn can_encode(bounds: Rect) -> bool {
        bounds.grown(1).cells() <= MAX_ENCODED_AREA as f64
    }

    pub fn add_phase(&mut self, phase: &CellSet) {
        for body in (0..8).filter_map(|orientation| encode_body(&oriented(phase, orientation))) {
            if self.body.as_ref().is_none_or(|best| (body.len(), &body) < (best.len(), best)) {
                self.body = Some(body);
            }
        }
    }

    pub fn finish(self) -> String {
        match self.body {
            Some(body) => format!("x{}_{body}", self.prefix),
            None => format!("{OVERSIZED}{}", self.prefix),
        }
    }
}

/// Returns the code of a still life or an oscillator that is too large to encode.
pub fn oversized(period: u64, cells: u64) -> String {
    format!("{OVERSIZED}{}", stationary_prefix(period, cells))
}

/// Returns `s` and the population for a still life, or `p` and the period for an oscillator.
fn stationary_prefix(period: u64, cells: u64) -> String {
    if period == 1 { format!("s{cells}") } else { format!("p{period}") }
}

/// Returns `cells` in one of the eight orientations of a square. Bit 2 of `orientation` swaps the axes. After that,
/// bit 0 mirrors x and bit 1 mirrors y.
fn oriented(cells: &CellSet, orientation: u8) -> CellSet {
    let transform = |&Point { mut x, mut y }: &Point| {
        if orientation & 4 != 0 {
            std::mem::swap(&mut x, &mut y);
        }
        if orientation & 1 != 0 {
            x = -x;
        }
        if orientation & 2 != 0 {
            y = -y;
        }
        Point { x, y }
    };
    cells.cells().iter().map(transform).collect()
}

/// Encodes `cells` as they lie. Returns `None` if there are none, or if they exceed one of Catagolue's limits.
fn encode_body(cells: &CellSet) -> Option<String> {
    let bounds = cells.bounds()?;
    if !CodeBuilder::can_encode(bounds) {
        return None;
    }
    let width = bounds.width() as usize;
    let strip_count = bounds.height().div_ceil(STRIP_ROWS as u64) as usize;
    let mut columns = vec![0usize; width * strip_count];
    for &cell in cells.cells() {
        let Point { x, y } = cell - bounds.corner();
        columns[(y / STRIP_ROWS) as usize * width + x as usize] |= 1 << (y % STRIP_ROWS);
    }
    let strips: Vec<String> = columns.chunks(width).map(encode_strip).collect();
    let body = strips.join("z");
    (body.len() <= MAX_BODY_LENGTH).then_some(body)
}

/// Encodes one strip, given a bit mask of the live cells in each column. Blank columns at the end are left out.
fn encode_strip(columns: &[usize]) -> String {
    let mut text = String::new();
    let mut blanks = 0;
    for &column in columns {
        if column == 0 {
            blanks += 1;
            continue;
        }
        while blanks > 0 {
            let run = blanks.min(MAX_BLANK_RUN);
            match run {
                1 => text.push('0'),
                2 => text.push('w'),
                3 => text.push('x'),
                _ => text.extend(['y', char::from(DIGITS[run - 4])]),
            }
            blanks -= run;
        }
        text.push(char::from(DIGITS[column]));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_columns_are_written_as_runs() {
        let after = |blanks: usize| encode_strip(&[vec![0; blanks], vec![31, 0]].concat());
        assert_eq!([1, 2, 3, 4, 39, 40, 82].map(after), ["0v", "wv", "xv", "y0v", "yzv", "yz0v", "yzyzy0v"]);
    }
}
