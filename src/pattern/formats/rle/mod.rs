//! Run-length encoding: `x = 3, y = 3, rule = B3/S23`, then cells such as `bo$2bo$3o!`.

mod encoder;
mod header;
mod write;

use crate::pattern::shared::parsed::{CellStorage, FilePlacement, ParsedCells};
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::run_decoder::{Dialect, RunDecoder};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::text::{Text, is_blank};
use crate::support::wording::grouped;

use header::ClaimedSize;

pub use header::is_header;
pub use write::{write, write_tree};

/// Reads from the header, or from the first cells if there is none, to just past the `!`.
pub fn read<S: CellSink>(text: &mut Text, preamble: &mut Preamble, sink: &mut S) -> Result<ParsedCells, S::Error> {
    let size = header::read(text, preamble)?;
    let placement = if let Some(corner) = preamble.position.or(preamble.corner) {
        FilePlacement::At(corner)
    } else if let Some(ClaimedSize { width, height }) = size {
        FilePlacement::ByHeader { width, height }
    } else {
        FilePlacement::Unspecified
    };
    let mut decoder = RunDecoder::new(Dialect::Rle, preamble.state_converter());
    let has_end_mark = decoder.read(text, preamble, sink)?;
    if !has_end_mark
        && let Some(ClaimedSize { height, .. }) = size
        && decoder.rows() < height
    {
        let found = grouped(decoder.rows());
        let height = grouped(height);
        preamble.notice(format!("it may be cut short: it has no closing ! and only {found} of its {height} rows"));
    }
    Ok(ParsedCells { highest_state: decoder.finish(text, preamble, sink)?, placement, cells: CellStorage::Streamed })
}

fn before_end_mark(line: &str) -> &str {
    line.split('!').next().unwrap_or(line)
}

fn is_two_state_symbol(symbol: char) -> bool {
    matches!(symbol, '0'..='9' | 'b' | 'o' | '$')
}

fn is_multi_state_symbol(symbol: char) -> bool {
    matches!(symbol, '0'..='9' | '.' | 'A'..='X' | 'p'..='y' | '$')
}

/// Whether `line` is cells and nothing else, up to its `!`.
fn is_all_cells(line: &str) -> bool {
    let cells = before_end_mark(line);
    let is_two_state = cells.chars().all(|symbol| is_two_state_symbol(symbol) || is_blank(symbol));
    // A word in capitals also consists of state symbols, so a multi-state line needs a count or a row end as well.
    let is_multi_state = cells.chars().all(is_multi_state_symbol)
        && cells.contains(|symbol: char| symbol.is_ascii_uppercase())
        && (cells.contains('$') || (cells.contains(char::is_numeric) && line.contains(['.', '!'])));
    (is_two_state && cells.contains(['b', 'o'])) || is_multi_state
}

/// Whether `line` is cells in more than one row, which prose never is.
pub fn is_certainly_cells(line: &str) -> bool {
    before_end_mark(line).contains('$') && is_all_cells(line)
}

/// Whether `line` is meant as cells, so that a stray character in it is an error and not prose.
pub fn resembles_cells(line: &str) -> bool {
    let cells = before_end_mark(line);
    let symbols = cells.chars().filter(|&symbol| is_two_state_symbol(symbol) || matches!(symbol, '.' | 'A'..='X'));
    // At least three quarters of the characters must be symbols of RLE.
    let is_mostly_symbols = || 4 * symbols.count() >= 3 * cells.chars().count();
    is_all_cells(line) || (cells.contains(['$', 'b']) && cells.contains(['$', 'o']) && is_mostly_symbols())
}
