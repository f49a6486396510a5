//! Run-length encoding: `x = 3, y = 3, rule = B3/S23`, then cells such as `bo$2bo$3o!`.

mod body;
mod header;
mod write;

use super::document::{Cells, Contents, Placement};
use super::preamble::Preamble;
use super::sink::Sink;
use super::text::{Text, is_blank};
use crate::life::grouped;

pub use body::{Body, Dialect};
pub use header::is_header;
pub use write::write;

/// Reads from the header, or from the first cells if there is none, to just past the `!`.
pub fn read<S: Sink>(text: &mut Text, preamble: &mut Preamble, sink: &mut S) -> Result<Contents, S::Error> {
    let size = header::read(text, preamble)?;
    let placement = preamble.position.or(preamble.corner).map_or(Placement::ByHeader(size), Placement::At);
    let mut body = Body::new(Dialect::Rle, preamble.states()?);
    let has_end_mark = body.read(text, preamble, sink)?;
    if let Some((_, height)) = size.filter(|&(_, height)| !has_end_mark && body.rows() < height) {
        let (found, height) = (grouped(body.rows()), grouped(height));
        preamble.notice(format!("it may be cut short: it has no closing ! and only {found} of its {height} rows"));
    }
    Ok(Contents { highest_state: body.finish(text, preamble, sink)?, placement, cells: Cells::Streamed })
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
pub fn is_all_cells(line: &str) -> bool {
    let cells = before_end_mark(line);
    let is_two_state = cells.chars().all(|symbol| is_two_state_symbol(symbol) || is_blank(symbol));
    // Words in capitals are made of states too, so those need a count or a row end as well.
    let is_multi_state = cells.chars().all(is_multi_state_symbol)
        && cells.contains(|symbol: char| symbol.is_ascii_uppercase())
        && (cells.contains('$') || cells.contains(char::is_numeric) && line.contains(['.', '!']));
    is_two_state && cells.contains(['b', 'o']) || is_multi_state
}

/// Whether `line` is meant as cells, so that a stray character in it is an error and not prose.
pub fn resembles_cells(line: &str) -> bool {
    let cells = before_end_mark(line);
    let symbols = cells.chars().filter(|&symbol| is_two_state_symbol(symbol) || matches!(symbol, '.' | 'A'..='X'));
    let is_mostly_symbols = || 4 * symbols.count() >= 3 * cells.chars().count();
    is_all_cells(line) || cells.contains(['$', 'b']) && cells.contains(['$', 'o']) && is_mostly_symbols()
}
