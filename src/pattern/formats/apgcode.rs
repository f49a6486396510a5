//! Catagolue's apgcodes, such as `xq4_153`: a prefix, then strips five rows tall, with one character for each column.

use crate::life::Point;
use crate::pattern::shared::cell_list::CellList;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::text::{LOOKAHEAD, TextPosition, after};
use crate::pattern::{Limits, ReadError};
use crate::support::wording::grouped;

const STRIP_ROWS: i64 = 5;

/// Each character is a digit in base 36. A digit below 32 holds the five cells of a column as bits, and the last four
/// digits have special meanings.
const BASE: u32 = 36;
/// The letter w stands for two empty columns.
const DIGIT_W: u32 = 32;
/// The letter x stands for three empty columns.
const DIGIT_X: u32 = 33;
/// The letter y stands for four empty columns, plus the value of the digit after it.
const DIGIT_Y: u32 = 34;

/// Whether `text` has the form of an apgcode, even one that names a class of objects and holds no cells.
pub fn is_apgcode(text: &str) -> bool {
    let Some((prefix, rest)) = text.split_once('_') else { return text == "PATHOLOGICAL" };
    let is_class = ["ov", "zz", "methuselah", "messless", "megasized"].contains(&prefix);
    let has_prefix = is_class || ["xs", "xp", "xq", "yl"].iter().any(|kind| number_after(prefix, kind).is_some());
    has_prefix && !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn number_after(prefix: &str, kind: &str) -> Option<u64> {
    after(prefix, kind)?.parse().ok()
}

/// Reads the cells of `code`, which `is_apgcode` must have accepted. `position` is where the code starts in the text.
pub fn read(code: &str, position: TextPosition, limits: Limits) -> Result<ParsedCells, ReadError> {
    let (prefix, strips) = code
        .split_once('_')
        .filter(|(prefix, _)| prefix.starts_with(['x', 'X']))
        .ok_or_else(|| ReadError::CodeWithoutCells(code.into()))?;
    if code.len() >= LOOKAHEAD {
        return Err(position.error(format!("the limit for an apgcode is {} characters", grouped(LOOKAHEAD as u64 - 1))));
    }
    let mut list = CellList::new(limits);
    let mut corner = Point::default();
    let mut population = 0;
    let mut digits = strips.char_indices().map(|(index, symbol)| (index, symbol.to_digit(BASE)));
    while let Some((index, digit)) = digits.next() {
        let fault = |cause: &str| position.of(&strips[index..], code).error(cause);
        match digit.ok_or_else(|| fault("an apgcode with two states has only one underscore"))? {
            column @ 0..DIGIT_W => {
                for y in (0..STRIP_ROWS).filter(|y| column >> y & 1 != 0) {
                    list.add(corner + Point { x: 0, y }, 1)?;
                    population += 1;
                }
                corner.x += 1;
            }
            DIGIT_W => corner.x += 2,
            DIGIT_X => corner.x += 3,
            DIGIT_Y => {
                let more = digits.next().and_then(|(_, digit)| digit);
                corner.x += 4 + i64::from(more.ok_or_else(|| fault("a y in an apgcode needs a digit or letter next"))?);
            }
            // The letter z starts the next strip.
            _ => corner = Point { x: 0, y: corner.y + STRIP_ROWS },
        }
    }
    // The prefix of a still life states its population.
    if let Some(stated) = number_after(prefix, "xs")
        && stated != population
    {
        let cause = format!("{prefix} means {stated} cells, but the code holds {population}; copy it again");
        return Err(position.error(cause));
    }
    Ok(ParsedCells::of_list(list))
}
