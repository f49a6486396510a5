//! Catagolue's codes for objects: a prefix, then the shortest encoding of any phase in any orientation.

use super::{CellSet, PeriodicObject};
use crate::life::Point;

/// Catagolue's code for cells that do not repeat.
pub const PATHOLOGICAL: &str = "PATHOLOGICAL";

/// The code for cells that repeat only because they touch a dead border.
pub const AGAINST_BORDER: &str = "zz_BORDER";

/// Catagolue's prefix for an object too large to encode. Alone, it means that only part of the object was read.
pub const OVERSIZED: &str = "ov_";

/// Catagolue's codes for growth that has no code of its own.
pub const EXPLOSIVE: &str = "zz_EXPLOSIVE";
pub const REPLICATOR: &str = "zz_REPLICATOR";
pub const LINEAR: &str = "zz_LINEAR";

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: i64 = 5;

/// Catagolue's limits: on the area of the bounding box with a border of one cell, and on the length of the encoding.
const LARGEST_AREA: u64 = 40_000;
const LONGEST_BODY: usize = 1280;

pub fn of(object: &PeriodicObject) -> String {
    let orientations = object.phases().iter().flat_map(|phase| (0..8).map(|orientation| turned(phase, orientation)));
    let best = orientations.filter_map(|oriented| body(&oriented)).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let class = class(object.is_ship(), object.period(), object.phases()[0].cells().len() as u64);
    best.map_or_else(|| format!("{OVERSIZED}{class}"), |body| format!("x{class}_{body}"))
}

/// The code of a still life or an oscillator that is too large to encode.
pub fn oversized(period: u64, cells: u64) -> String {
    format!("{OVERSIZED}{}", class(false, period, cells))
}

fn class(is_ship: bool, period: u64, cells: u64) -> String {
    match (is_ship, period) {
        (true, _) => format!("q{period}"),
        (false, 1) => format!("s{cells}"),
        (false, _) => format!("p{period}"),
    }
}

fn turned(cells: &CellSet, orientation: u8) -> CellSet {
    let turn = |cell: &Point| {
        let (x, y) = if orientation & 4 == 0 { (cell.x, cell.y) } else { (cell.y, cell.x) };
        Point { x: if orientation & 1 == 0 { x } else { -x }, y: if orientation & 2 == 0 { y } else { -y } }
    };
    cells.cells().iter().map(turn).collect()
}

fn body(oriented: &CellSet) -> Option<String> {
    let bounds = oriented.bounds().filter(|bounds| (bounds.width() + 2) * (bounds.height() + 2) <= LARGEST_AREA)?;
    let width = bounds.width() as usize;
    let mut columns = vec![0usize; width * bounds.height().div_ceil(STRIP_ROWS as u64) as usize];
    for &cell in oriented.cells() {
        let Point { x, y } = cell - bounds.corner();
        columns[(y / STRIP_ROWS) as usize * width + x as usize] |= 1 << (y % STRIP_ROWS);
    }
    let strips: Vec<String> = columns.chunks(width).map(strip).collect();
    Some(strips.join("z")).filter(|body| body.len() <= LONGEST_BODY)
}

fn strip(columns: &[usize]) -> String {
    let mut text = String::new();
    let mut blanks = 0;
    for &column in columns {
        if column == 0 {
            blanks += 1;
            continue;
        }
        while blanks > 0 {
            let run = blanks.min(39);
            match run {
                1..=3 => text.push(['0', 'w', 'x'][run - 1]),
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
        let after = |blanks: usize| strip(&[vec![0; blanks], vec![31, 0]].concat());
        assert_eq!([1, 2, 3, 4, 39, 40, 82].map(after), ["0v", "wv", "xv", "y0v", "yzv", "yz0v", "yzyzy0v"]);
    }
}
