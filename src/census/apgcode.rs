//! Catagolue's names for objects: a prefix, then the shortest of all the object's pictures as text.

use super::{Orbit, Shape};
use crate::life::Point;

/// Catagolue's code for cells that do not repeat.
pub const RESTLESS: &str = "PATHOLOGICAL";

/// Cells that repeat only because a dead border holds them.
pub const AGAINST_BORDER: &str = "zz_BORDER";

/// Catagolue's prefix for what is too large to draw. Alone, it stands for what was not even seen whole.
pub const OVERSIZED: &str = "ov_";

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP_ROWS: i64 = 5;

/// Catagolue's limits: on a picture's cells with a border of one, and on its text.
const LARGEST_PICTURE: u64 = 40_000;
const LONGEST_BODY: usize = 1280;

pub fn of(orbit: &Orbit) -> String {
    let pictures = orbit.phases().iter().flat_map(|phase| (0..8).map(|orientation| turned(phase, orientation)));
    let best = pictures.filter_map(|picture| body(&picture)).min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let class = class(orbit.is_ship(), orbit.period(), orbit.phases()[0].cells().len() as u64);
    best.map_or_else(|| format!("{OVERSIZED}{class}"), |body| format!("x{class}_{body}"))
}

/// The code of something that stays in place, and is too large to draw.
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

fn turned(shape: &Shape, orientation: u8) -> Shape {
    let turn = |cell: &Point| {
        let (x, y) = if orientation & 4 == 0 { (cell.x, cell.y) } else { (cell.y, cell.x) };
        Point { x: if orientation & 1 == 0 { x } else { -x }, y: if orientation & 2 == 0 { y } else { -y } }
    };
    shape.cells().iter().map(turn).collect()
}

fn body(picture: &Shape) -> Option<String> {
    let bounds = picture.bounds().filter(|bounds| (bounds.width() + 2) * (bounds.height() + 2) <= LARGEST_PICTURE)?;
    let width = bounds.width() as usize;
    let mut columns = vec![0usize; width * bounds.height().div_ceil(STRIP_ROWS as u64) as usize];
    for &cell in picture.cells() {
        let Point { x, y } = cell - bounds.corner();
        columns[(y / STRIP_ROWS) as usize * width + x as usize] |= 1 << (y % STRIP_ROWS);
    }
    let strips: Vec<String> = columns.chunks(width).map(strip).collect();
    Some(strips.join("z")).filter(|body| body.len() <= LONGEST_BODY)
}

fn strip(columns: &[usize]) -> String {
    let (mut text, mut blanks) = (String::new(), 0);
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
